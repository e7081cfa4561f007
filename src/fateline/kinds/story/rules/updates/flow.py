"""Where play can go in a story, and what it reads and writes there, whatever the conditions say."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from fateline.core.canonical import hash_of
from fateline.kinds.story.rules.traversal import closure

Vertex: TypeAlias = Hashable
Gain: TypeAlias = int | str | None
"""What a write adds, if that is a fixed number; or a mark of the word or truth value that it sets."""
Writers: TypeAlias = dict[str, list[Gain]]
"""For each choice, the `gain` of each write to one variable that its move can pass."""
THE_OPENING = ""
"""Stands among the ids of choices for the move that no choice makes."""
CUT_OFF = "?"
"""Likewise for a write that no move leads to, though a game may have passed it on an earlier epoch."""
LATER = "+"
"""After a choice's id, once for each tunnel with choices of its own that is called before the write."""
_MOST_CALLS = 3
DICE = "dice/"
"""Before the name of a roll, the variable that making it is taken to write."""
PASSAGE = "passage/"
"""Before the name of a scene or knot of nothing but text, the variable that reading it is taken to write."""


class Write(NamedTuple):
    at: Vertex
    gain: Gain = None


def mark_of_value(value: object) -> Gain:
    return hash_of(value)[:6] if isinstance(value, str | bool) else None


class FlowChoice(NamedTuple):
    body: Vertex
    menu: Hashable


class Gate(NamedTuple):
    """A way that is open only while a test of these variables holds."""

    source: Vertex
    target: Vertex
    variables: Collection[str]
    holds: Callable[[Any], object]


@dataclass
class Flow:
    start: Vertex
    onward: dict[Vertex, list[Vertex]] = field(default_factory=dict)
    returns: dict[Vertex, list[Vertex]] = field(default_factory=dict)
    """The ways back from tunnels, which `onward` leaves out."""
    interrupted: dict[tuple[Vertex, Vertex], list[str]] = field(default_factory=dict)
    """The ways `onward` that stand for a tunnel with choices in it, each with those choices."""
    choices: dict[str, FlowChoice] = field(default_factory=dict)
    """Those that a player makes."""
    fallbacks: dict[Vertex, str] = field(default_factory=dict)
    """By their bodies, those that the story makes by itself."""
    places: dict[str, Vertex] = field(default_factory=dict)
    writes: dict[str, list[Write]] = field(default_factory=lambda: defaultdict(list))
    reads: dict[str, set[Vertex]] = field(default_factory=lambda: defaultdict(set))
    """By `var.NAME` or `visited.PLACE`."""
    always: list[Vertex] = field(default_factory=list)
    """What is read after every move: stats, and the conditions of achievements."""
    gates: list[Gate] = field(default_factory=list)
    endings: set[Vertex] = field(default_factory=set)
    _writers: dict[str, Writers] = field(default_factory=dict)

    def add_passage(self, place: str) -> None:
        self.writes[PASSAGE + place].append(Write(self.places[place]))

    def after(self, starts: Iterable[Vertex], *, barred: Collection[Vertex] = ()) -> set[Vertex]:
        return closure(starts, lambda each: (other for other in self.onward.get(each, ()) if other not in barred))

    def before(self, ends: Iterable[Vertex]) -> set[Vertex]:
        return closure(ends, lambda each: (*self._ways_in.get(each, ()), *self._returns_to.get(each, ())))

    def is_cut_off(self, starts: Collection[Vertex], state: object) -> bool:
        """Whether every way to an ending has a gate that is shut, and that nothing ahead can open."""
        ahead = self.after(starts)
        changing = {name for name, writes in self.writes.items() if any(each.at in ahead for each in writes)}
        gates = (each for each in self.gates if each.source in ahead and changing.isdisjoint(each.variables))
        shut = {(each.source, each.target) for each in gates if not each.holds(state)}
        reached = closure(starts, lambda at: (other for other in self.onward.get(at, ()) if (at, other) not in shut))
        return self.endings.isdisjoint(reached)

    def way_to(self, choices: Collection[str]) -> list[str]:
        """The choices of the menus on a shortest way from the start to any of these, with those of its tunnels."""
        goals = {self.choices[name].body for name in choices if name in self.choices}
        came_from: dict[Vertex, Vertex] = {self.start: None}
        for vertex in (order := [self.start]):
            if vertex in goals:
                break
            further = [each for each in self.onward.get(vertex, ()) if each not in came_from]
            came_from |= dict.fromkeys(further, vertex)
            order += further
        else:
            return []
        way = set[str]()
        while (before := came_from[vertex]) is not None:
            way.update(
                self.interrupted.get((before, vertex), ()), [self.made_by[before]] if before in self.made_by else ()
            )
            vertex = before
        menus = {self.choices[name].menu for name in way} - {
            self.choices[name].menu for name in choices if name in self.choices
        }
        return [name for name, each in self.choices.items() if each.menu in menus]

    def only_through(self, choices: Collection[str]) -> set[str]:
        """The other choices that play can come to, but only by the menu of these."""
        menus = {self.choices[name].menu for name in choices if name in self.choices}
        barred = {each.body for each in self.choices.values() if each.menu in menus}
        cut_off = self.after(barred) - self.after([self.start], barred=barred) - barred
        return {self.made_by[each] for each in cut_off if each in self.made_by}

    def writers(self, variable: str) -> Writers:
        if variable not in self._writers:
            found = defaultdict[str, list[Gain]](list)
            for write in self.writes.get(variable, ()):
                moves = [
                    (name or THE_OPENING) + later
                    for at, later in closure([(write.at, "")], self._just_before)
                    if (name := self.made_by.get(at) or self.fallbacks.get(at)) or at == self.start
                ]
                for move in moves or [CUT_OFF]:
                    found[move].append(write.gain)
            self._writers[variable] = {name: found[name] for name in sorted(found)}
        return self._writers[variable]

    def _just_before(self, point: tuple[Vertex, str]) -> list[tuple[Vertex, str]]:
        at, later = point
        ways = () if at in self.made_by or at in self.fallbacks else self._ways_in.get(at, ())
        return [(each, (later + LATER * ((each, at) in self.interrupted))[:_MOST_CALLS]) for each in ways]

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
