"""Which build first gave each id. Two epochs that agree on it for an id took that id from the same lock file."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Annotated, TypeAlias

import msgspec

from fateline.core.canonical import Json
from fateline.core.decoding import StrictModel
from fateline.kinds.story.rules.matching.parts import Sort
from fateline.kinds.story.rules.program.model import CHOICE

Origin: TypeAlias = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{0,8}\Z")]
PREFIXES: Mapping[Sort, str] = {"choices": CHOICE, "alternatives": "alternatives/", "calls": "call/"}
"""Before an id, where all sorts are listed together."""


class Origins(StrictModel, frozen=True):
    usual: Origin = ""
    others: dict[Origin, tuple[str, ...]] = {}


def written_origins(origins: Mapping[str, str]) -> Json:
    """Takes the origin of each id, with its prefix."""
    groups: dict[str, list[str]] = defaultdict(list)
    for name, origin in sorted(origins.items()):
        groups[origin].append(name)
    usual = max(groups, key=lambda origin: len(groups[origin]))
    del groups[usual]
    return {"usual": usual} | ({"others": dict(groups)} if groups else {})
