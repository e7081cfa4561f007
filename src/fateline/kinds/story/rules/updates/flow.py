"""Where play can go in a story, and what it reads and writes there, whatever the conditions say."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeAlias

from fateline.kinds.story.rules.traversal import closure

Vertex: TypeAlias = Hashable
THE_OPENING = ""
"""Stands among the ids of choices for the move that no choice makes."""
PASSAGE = "passage/"
"""Before the name of a scene or knot of nothing but text, the variable that reading it is taken to write."""


class Write(NamedTuple):
    at: Vertex
    gain: int | None = None
    """What it adds, if that is a fixed number."""


class FlowChoice(NamedTuple):
    body: Vertex
    menu: Hashable


@dataclass
class Flow:
    start: Vertex
    onward: dict[Vertex, list[Vertex]] = field(default_factory=dict)
    returns: dict[Vertex, list[Vertex]] = field(default_factory=dict)
    """The ways back from tunnels, which `onward` leaves out."""
    choices: dict[str, FlowChoice] = field(default_factory=dict)
    """Those that a player makes."""
    places: dict[str, Vertex] = field(default_factory=dict)
    writes: dict[str, list[Write]] = field(default_factory=lambda: defaultdict(list))
    reads: dict[str, set[Vertex]] = field(default_factory=lambda: defaultdict(set))
    """By `var.NAME` or `visited.PLACE`."""
    always: list[Vertex] = field(default_factory=list)
    """What is read after every move: stats, and the conditions of achievements."""
    _writers: dict[str, Counter[str]] = field(default_factory=dict)

    def add_passage(self, place: str) -> None:
        self.writes[PASSAGE + place].append(Write(self.places[place]))

    def after(self, starts: Iterable[Vertex], *, barred: Collection[Vertex] = ()) -> set[Vertex]:
        return closure(starts, lambda each: (other for other in self.onward.get(each, ()) if other not in barred))

    def before(self, ends: Iterable[Vertex]) -> set[Vertex]:
        return closure(ends, lambda each: (*self._ways_in.get(each, ()), *self._returns_to.get(each, ())))

    def writers(self, variable: str) -> Counter[str]:
        """For each choice, how many of the writes to a variable its move can pass."""
        if variable not in self._writers:
            made_by, found = self.made_by, Counter[str]()
            for write in self.writes.get(variable, ()):
                move = closure([write.at], lambda each: () if each in made_by else self._ways_in.get(each, ()))
                found.update(made_by[each] for each in move if each in made_by)
                found[THE_OPENING] += self.start in move
            self._writers[variable] = +found
        return self._writers[variable]

    @cached_property
    def made_by(self) -> dict[Vertex, str]:
        """The choice that leads to each of their bodies."""
        return {each.body: name for name, each in self.choices.items()}

    @cached_property
    def _ways_in(self) -> dict[Vertex, list[Vertex]]:
        return _reversed(self.onward)

    @cached_property
    def _returns_to(self) -> dict[Vertex, list[Vertex]]:
        return _reversed(self.returns)


def _reversed(edges: dict[Vertex, list[Vertex]]) -> dict[Vertex, list[Vertex]]:
    found: dict[Vertex, list[Vertex]] = {}
    for vertex, others in edges.items():
        for other in others:
            found.setdefault(other, []).append(vertex)
    return found
