"""Dice that are known by where they are rolled, so that a replay on another epoch can have a game's own rolls."""

import copy
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any, Self, TypeAlias

from fateline.core.kind import Context

OPENING = -1

Rolls: TypeAlias = dict[tuple[str, int], list[Any]]
"""What came up, by its site and its entry of the log."""

_LATER_ENTRIES = 3
"""A roll comes this much earlier if the beats before it have been cut."""


class Dice(Context):
    """The dice of one entry. Its stream is always drawn from, so an unknown site gets what it would in play."""

    __slots__ = ("_asked", "_entry", "_known", "made", "matter")

    def __init__(self, seed: str, entry: int, known: Rolls | None = None, *, seq: int | None = None) -> None:
        is_opening = entry == OPENING
        super().__init__(seed, max(0, entry) if seq is None else seq, None, "system:start:0" if is_opening else None)
        self._entry, self._known = entry, known
        self._asked: Counter[str] | None = None
        self.made: Rolls = {}
        self.matter = False
        """Whether a roll could have changed more than words."""

    def continued(self) -> Self:
        """For a beat that has been put into the same move."""
        other = copy.copy(self)
        other._rng, other._asked, other.made = copy.copy(self._rng), copy.copy(self._asked), {}
        return other

    def rolled(self, site: str, drawn: int, bound: int, *, matters: bool = True) -> int:
        known = self._recalled(site, drawn, matters)
        return known if isinstance(known, int) and known < bound else drawn

    def picked(self, site: str, drawn: int, outcomes: Sequence[tuple[Hashable, ...]]) -> int:
        """Of outcomes that may have been edited or reordered, the one that has the most in common with what came up."""
        known = self._recalled(site, (*outcomes[drawn], drawn), True)
        if not isinstance(known, tuple):
            return drawn
        shared = [[a == b for a, b in zip((*each, index), known, strict=True)] for index, each in enumerate(outcomes)]
        best = max(shared, key=lambda each: (sum(each[:-1]), each[-1]))
        return shared.index(best) if any(best) else drawn

    def _recalled(self, site: str, drawn: object, matters: bool) -> object:
        self.matter |= matters
        self.made.setdefault((site, self._entry), []).append(drawn)
        if self._known is None:
            return None
        self._asked = self._asked or Counter()
        self._asked[site] += 1
        index = self._asked[site] - 1
        for entry in range(self._entry, self._entry + _LATER_ENTRIES + 1):
            if index < len(known := self._known.get((site, entry), ())):
                return known[index]
            index -= len(known)
        return None
