"""A differ for the kinds that declare renames through `core.renames`."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from fateline.authoring.diffing.differ import Differ
from fateline.authoring.diffing.report import LikelyRename
from fateline.core.renames import Renames


class DeclaringDiffer(Differ):
    """The rules of such a kind have a `lineage`."""

    domains: Mapping[str, str] = {}
    """The domain of each noun that is not the same word, with "_" for a space."""

    @classmethod
    def domain_of(cls, noun: str) -> str:
        return cls.domains.get(noun, noun.replace(" ", "_"))

    @classmethod
    def rename_advice(cls, rename: LikelyRename) -> str:
        if rename.at and rename.at.file.lower().endswith(".json"):
            entry = f'{{"{cls.domain_of(rename.noun)}": {{"{rename.old}": "{rename.new}"}}}}'
            return f'add "was": {entry} to "migration"'
        return cls.source_advice(rename)

    @classmethod
    def source_advice(cls, rename: LikelyRename) -> str:
        return f'add "was: {rename.old}"'

    @cached_property
    def declared(self) -> Renames:
        old: Any = self.old.campaign.rules
        new: Any = self.new.campaign.rules
        renames: Renames = new.lineage.since(old.lineage.ancestry, [old.lineage.ancestry.version])
        return renames

    def renamed(self, noun: str, name: str) -> str | None:
        return self.declared(self.domain_of(noun), name)
