"""`was` and `dropped` in the sources of kinds that are written as forms."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from fateline.authoring.draft import Draft
from fateline.authoring.forms import REFERENCE, Field, FieldType, Form, many, table
from fateline.authoring.shapes import Fields
from fateline.authoring.source import SourcePosition
from fateline.core.canonical import Json
from fateline.core.kind import MIGRATION

WAS = Field(many(REFERENCE), "", "Its earlier id, or a list of them, so that games in progress keep it.")


def renamable(form: Form, id_field: str = "id") -> FieldType:
    """A map by id whose entries may say what they were called."""
    return replace(form, entries={**form.entries, "was": WAS}).by_id(id_field)


def dropped_field(sections: Iterable[str]) -> Field:
    about = "Under each section, the ids that earlier versions had and that are gone on purpose."
    return Field(table(many(REFERENCE), tuple(sections)), "", about)


class RenameWriter:
    """Writes a source's declarations into its document's `migration`, beside any steps that are there."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft

    def renamed(self, domain: str, entries: Fields, prefix: str = "") -> None:
        """Note the `was` of each entry of a section. In the document, their ids start with `prefix`."""
        for name, fields in entries.items():
            for index, old in enumerate(fields.get("was", ())):
                position = fields["was"].at(index)
                other = self._entry("was", domain, {}, position).setdefault(prefix + old, prefix + name)
                self._draft.mark((*MIGRATION, "was", domain, prefix + old), position)
                if other != prefix + name:
                    message = f'both "{other.removeprefix(prefix)}" and "{name}" say that they were "{old}".'
                    self._draft.faults.add("duplicate_id", position, message)

    def dropped(self, source: Fields, domains: Mapping[str, str]) -> None:
        """Note what a source has under `dropped`. `domains` gives the domain of each section."""
        for section, names in source.section("dropped").items():
            for index, name in enumerate(names):
                listed = self._entry("dropped", domains[section], [], names.at(index))
                self._draft.mark((*MIGRATION, "dropped", domains[section], len(listed)), names.at(index))
                listed.append(name)

    def _entry(self, key: str, domain: str, empty: Json, position: SourcePosition) -> Json:
        self._draft.mark((*MIGRATION, key, domain), position)
        return self._draft.campaign.setdefault("migration", {}).setdefault(key, {}).setdefault(domain, empty)
