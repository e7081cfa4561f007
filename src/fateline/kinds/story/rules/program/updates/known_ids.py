"""The ids of a program's choices, alternatives and tunnel calls, each with its origin and its sign."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple

from fateline.core.epochs import Pinned
from fateline.core.findings import quoted
from fateline.kinds.story.rules.matching.parts import Part, Sort
from fateline.kinds.story.rules.program.linking import Linked
from fateline.kinds.story.rules.program.updates.origins import PREFIXES, Origins
from fateline.kinds.story.rules.program.updates.outlines import SORTS, ProgramOutline
from fateline.kinds.story.rules.program.updates.renames import Renames
from fateline.kinds.story.rules.program.updates.signs import NOTHING, Sign, signs_of

_NOUNS: Mapping[Sort, str] = {"choices": "choice", "alternatives": "set of alternatives", "calls": "call of a tunnel"}


class Id(NamedTuple):
    sort: Sort
    name: str

    @classmethod
    def read(cls, prefixed: str) -> "Id":
        return next(cls(sort, prefixed[len(each) :]) for sort, each in PREFIXES.items() if prefixed.startswith(each))

    def at_its_word(self, renames: Renames) -> str | None:
        """What an old id is now, unless its meaning has changed."""
        lookups = {"choices": renames.choice, "alternatives": renames.sequence, "calls": renames.tunnel}
        return lookups[self.sort](self.name)

    def doubt(self) -> Pinned:
        return Pinned(
            f"the {_NOUNS[self.sort]} {quoted(self.name)} may now be another, "
            "as this version seems to have been built with a lost or older lock file",
            advice="restore the lock file that the earlier version was built with, and build again",
        )


class Neighbour(NamedTuple):
    part: Part
    sign: Sign


class KnownIds:
    def __init__(self, linked: Linked, strings: Mapping[str, str], origins: Origins) -> None:
        self.outline = ProgramOutline(linked, strings)
        self.builds = {origins.usual, *origins.others}
        """The lock file knew every id that these gave."""
        self._linked, self._usual = linked, origins.usual
        self._origins = {name: origin for origin, names in origins.others.items() for name in names}
        self._procedures: dict[tuple[Sort, str], dict[str, Neighbour]] = {}

    def __contains__(self, which: Id) -> bool:
        return which.name in self.outline.procedures[which.sort]

    def __getitem__(self, which: Id) -> Neighbour:
        return self._within(which.sort, self.outline.procedures[which.sort][which.name])[which.name]

    def origin(self, which: Id) -> str:
        return self._origins.get(PREFIXES[which.sort] + which.name, self._usual)

    def around(self, old: Id, renames: Renames) -> dict[str, Neighbour]:
        """What is in the procedure where an old id is, or would be."""
        now = old.at_its_word(renames)
        home = renames.place(old.name.rpartition(".")[0]) if now is None else self.outline.procedures[old.sort][now]
        return {} if home is None else self._within(old.sort, home)

    def is_declared(self, old: Id, renames: Renames) -> bool:
        """Whether a `was` tag says which labelled choice an old id has become."""
        now = old.at_its_word(renames)
        return old.sort == "choices" and now not in (None, old.name) and bool(self._linked.choices[str(now)].offer.name)

    def require_no_rival(self, old: Id, sign: Sign, renames: Renames, is_old: Callable[[Id], bool]) -> None:
        """An older lock file knows an id too, but may have given it to something else since. Raises `Pinned`."""
        if old.sort == "calls":  # The choices before a call and inside it speak for it.
            return
        now, neighbours = old.at_its_word(renames), self.around(old, renames)
        if now is not None and (neighbours[now].sign.lead == sign.lead or neighbours[now].part.label):
            return
        for name, (_, other) in neighbours.items():
            is_rival = other.lead == sign.lead != NOTHING
            if now is None:
                is_relabelled = other.body == sign.body != NOTHING and other.stands_as(sign)
                is_rival = (is_rival or is_relabelled or other.words == sign.words) and not is_old(Id(old.sort, name))
            if is_rival:
                raise old.doubt()

    @cached_property
    def by_digest(self) -> Mapping[tuple[Sort, str], list[str]]:
        """The ids, anywhere, that have each digest of a lead or a body."""
        found: dict[tuple[Sort, str], list[str]] = defaultdict(list)
        for sort in SORTS:
            for name in self.outline.procedures[sort]:
                sign = self[Id(sort, name)].sign
                for each in {sign.lead, sign.body} - {NOTHING}:
                    found[sort, each].append(name)
        return dict(found)

    def _within(self, sort: Sort, procedure: str) -> dict[str, Neighbour]:
        if (sort, procedure) not in self._procedures:
            parts = self.outline.parts(sort, procedure)
            self._procedures[sort, procedure] = {
                part.id: Neighbour(part, sign) for part, sign in zip(parts, signs_of(parts), strict=True)
            }
        return self._procedures[sort, procedure]
