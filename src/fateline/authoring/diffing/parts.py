"""The named parts of a document of any kind."""

import re
from collections.abc import Mapping
from itertools import chain, repeat
from typing import NamedTuple, TypeAlias

from fateline.core.canonical import Json, Trail

SETTING, TEXT = "setting", "text"

PartName: TypeAlias = tuple[str, str]
"""A noun and an id."""


class PartText(NamedTuple):
    """Replaces a string key in a part's body, so that parts are compared by their text."""

    text: str


class DocumentPart(NamedTuple):
    trail: Trail
    body: Json
    lines: tuple[tuple[Trail, Json], ...] = ()
    """What a long part is made of, in order, so that a change is reported where it begins."""

    def changed_from(self, old: "DocumentPart", renames: Mapping[str, str]) -> Trail:
        before = chain((with_renames(body, renames) for _, body in old.lines), repeat(None))
        return next((trail for (trail, body), was in zip(self.lines, before, strict=False) if body != was), self.trail)


Parts: TypeAlias = Mapping[PartName, DocumentPart]


def with_renames(data: Json, renames: Mapping[str, str]) -> Json:
    """`data` with its references renamed, whether they are bare ids or fields such as `var.coins`."""
    if not renames:
        return data
    if isinstance(data, dict):
        return {key: item if key in ("id", "kind", "op") else with_renames(item, renames) for key, item in data.items()}
    if isinstance(data, list):
        return [with_renames(item, renames) for item in data]
    if not isinstance(data, str):
        return data
    scope, dot, name = data.partition(".")
    return renames.get(data) or (f"{scope}.{renames[name]}" if dot and name in renames else data)


def members_of(key: str, value: Json) -> list[tuple[str | int, str, Json]] | None:
    """The step, id and body of each member, if this is a collection."""
    if isinstance(value, list) and all(isinstance(item, dict) and isinstance(item.get("id"), str) for item in value):
        return [(index, item["id"], item) for index, item in enumerate(value)]
    if isinstance(value, dict) and key.endswith("s") and all(isinstance(item, dict) for item in value.values()):
        return [(name, name, item) for name, item in value.items()]
    return None


def in_words(key: str) -> str:
    return re.sub("(?<=[a-z])(?=[A-Z])", " ", key.removesuffix("Key")).lower()
