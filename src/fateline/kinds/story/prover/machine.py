"""A story as the search sees it: places joined by guarded arcs that write integer slots."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from fateline.core.canonical import Trail
from fateline.kinds.story.prover.graphs import components
from fateline.kinds.story.prover.results import Subject
from fateline.kinds.story.prover.terms import TRUE, Term

MOVED = "moved"
"""Whether a choice has been made. The opening tests no achievements."""
STEPS = "steps"
"""The nodes that this move has entered, counted only where the settle guard could trip."""


class Slot(NamedTuple):
    """A field of the state, such as `var.gold` or `turn`, or the outcome of a draw."""

    low: int
    high: int
    initial: int = 0
    values: tuple[bool | str, ...] = ()
    """What each number stands for, unless the field is an integer."""
    drawn: bool = False


@dataclass(eq=False, slots=True, repr=False)
class Place:
    """A point in play.

    `passing` is a pass-through node. A choice or ending node is two places: `arrival` before the achievements are
    tested, and `rest` after. `taken` lies between a choice's conditions and its effects, and `origin` before the game.
    """

    role: Literal["origin", "taken", "passing", "arrival", "rest"]
    node: str
    ending: str | None = None
    risky: bool = False
    """Whether a move that comes through here might go on to trip the settle guard."""
    exits: list["Arc"] = field(default_factory=list)
    entries: list["Arc"] = field(default_factory=list)
    rank: int = -1
    """Its position in an order in which only the arcs that close a loop lead backwards."""
    component: int = -1

    @property
    def is_menu(self) -> bool:
        return self.role == "rest" and self.ending is None


@dataclass(eq=False, slots=True, repr=False)
class Arc:
    """All its writes happen at once, and each is then clamped to its slot."""

    source: Place
    target: Place
    guard: Term = TRUE
    writes: dict[str, Term] = field(default_factory=dict)
    trail: Trail = ()
    """Where the guard was written."""
    choice: str | None = None
    pick: int | None = None
    """The least draw that selects this transition of a random node."""
    rolls: tuple[tuple[str, Term], ...] = ()
    """For each roll among the effects, its slot and whether it draws at all."""


class Probe(NamedTuple):
    """A subject comes about if play can be at `place` with `test` true."""

    place: Place
    test: Term = TRUE


class Machine:
    def __init__(
        self, places: Sequence[Place], slots: Mapping[str, Slot], probes: Mapping[Subject, Sequence[Probe]]
    ) -> None:
        """The first place is the origin."""
        self.origin = places[0]
        self.slots = slots
        self.probes = probes
        self.names = list(slots)
        self.bit = {name: 1 << index for index, name in enumerate(slots)}
        self.places: list[Place] = []
        # Exits are walked last to first, which puts a menu's choices in authored order.
        for index, members in enumerate(
            components(places, lambda place: [arc.target for arc in reversed(place.exits)])
        ):
            for place in members:
                place.rank, place.component = len(self.places), index
                self.places.append(place)
        self.rests = {place.node: place for place in self.places if place.role == "rest"}
        self._masks: dict[Term, int] = {}

    def mask(self, names: Iterable[str]) -> int:
        """A set of slots as an integer with one bit for each."""
        mask = 0
        for name in names:
            mask |= self.bit[name]
        return mask

    def reads(self, term: Term) -> int:
        if (mask := self._masks.get(term)) is None:
            mask = self._masks[term] = self.mask(name for name in term.reads if not self.slots[name].drawn)
        return mask

    @cached_property
    def written(self) -> list[int]:
        """By rank, the slots that may have been written on the way to a place. The others hold their initial values."""
        inside: dict[int, int] = {}
        for place in self.places:
            for arc in place.entries:
                before = inside.get(arc.source.component, 0) | self.mask(arc.writes)
                inside[place.component] = inside.get(place.component, 0) | before
        return [inside.get(place.component, 0) for place in self.places]

    @cached_property
    def safe(self) -> set[Place]:
        """The places from which an ending can be reached whatever the state."""
        safe = {place for place in self.rests.values() if place.ending is not None}
        unsafe_exits = {place: len(place.exits) for place in self.places}
        frontier = list(safe)
        while frontier:
            for arc in frontier.pop().entries:
                place = arc.source
                unsafe_exits[place] -= 1
                always_leaves = place.role == "passing" and not place.risky
                if place not in safe and (arc.guard is TRUE or (always_leaves and not unsafe_exits[place])):
                    safe.add(place)
                    frontier.append(place)
        return safe


def join(arc: Arc) -> Arc:
    arc.source.exits.append(arc)
    arc.target.entries.append(arc)
    return arc
