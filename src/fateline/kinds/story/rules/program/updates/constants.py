"""Values that only stand for the names of constants, and so follow those names from one epoch to the next."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from fateline.core.canonical import Json
from fateline.kinds.story.rules.program.linking import Linked
from fateline.kinds.story.rules.program.state import Names, encode_value

TEMP = "temp/"
"""Before the name of a temp or parameter, among the holders of a constant."""


class Constants:
    def __init__(self, linked: Linked) -> None:
        self._declared = linked.program.constants
        self._computed = frozenset(linked.program.computed)
        self._held: dict[str, list[tuple[str, Json]]] = defaultdict(list)
        for name, constant in self._declared.items():
            for holder in constant.holders:
                self._held[holder].append((name, constant.value))

    def names_in(self, values: Mapping[str, Any], prefix: str = "") -> Names:
        """For each variable or temp, the constants that its value can stand for."""
        if not self._held or not values:
            return {}
        held = ((name, value) for name, value in values.items() if prefix + name in self._held)
        return {name: names for name, value in held if (names := self._names_of(prefix + name, encode_value(value)))}

    def candidates(self, holder: str, data: Json, stood_for: Sequence[str] | None) -> list[Json] | None:
        """What a stored value can be here. None if it stood for a name that is not known, and has a name here.

        `stood_for` is None for a game of a graph, which kept no names.
        """
        if stood_for is None:
            return None if holder in self._held and holder not in self._computed else [data]
        found = [self._declared[name].value for name in stood_for if name in self._declared]
        if stood_for and not found and self._names_of(holder, data):
            return None
        found += [data] if not found or holder in self._computed else []
        return [each for index, each in enumerate(found) if not any(_is(each, other) for other in found[:index])]

    def is_named(self, holder: str, data: Json) -> bool:
        return bool(self._names_of(holder, data))

    def _names_of(self, holder: str, data: Json) -> tuple[str, ...]:
        return tuple(name for name, value in self._held.get(holder, ()) if _is(value, data))


def _is(one: Json, other: Json) -> bool:
    return type(one) is type(other) and bool(one == other)
