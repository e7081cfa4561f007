"""What an update needs to know of a game's own epoch. A save carries it, since it may be opened without that epoch."""

from collections import deque
from collections.abc import Collection, Iterable
from typing import Literal, TypeAlias

from fateline.core.canonical import Json
from fateline.core.decoding import Model
from fateline.core.envelope import decode_stored
from fateline.kinds.story.rules.updates.flow import CUT_OFF, LATER, THE_OPENING, Flow, Vertex, Writers

Prospect: TypeAlias = Literal["found", "none", "unknown", "endless", "run out"]
"""What a search for an ending came to. With no endings it is `endless`, unless the game has `run out` of ways on."""

_NEAREST = 2_000
"""The choices ahead that a save lists."""


class Layout(Model, frozen=True):
    ahead: tuple[str, ...]
    """The choices that the game can come to."""
    beyond: int
    """How many of those, from the first, can be come to only through its menu."""
    way: tuple[str, ...]
    """The choices on a shortest way to its menu."""
    others: tuple[str, ...]
    """The choices that it cannot come to."""
    writers: dict[str, Writers]

    @property
    def choices(self) -> tuple[str, ...]:
        return self.ahead + self.others


class Outline(Model, frozen=True):
    logic: str
    """A digest of all but the prose."""
    prospect: Prospect
    layout: Layout
    fixed: tuple[str, ...] = ()
    """The variables that only stand for their starting values."""
    counted: tuple[str, ...] = ()
    """The places whose visits are read."""
    texts: dict[str, str] = {}
    """In a graph, a digest of the words of the scenes and choices that the game has been through."""
    items: tuple[str, ...] = ()
    """In a program, those of its lists."""
    threads: str = ""
    """In a program, a digest of what decides the order of a choice that several threads offer."""


def read_outline(data: Json) -> Outline | None:
    return None if data is None else decode_stored(data, Outline)


def layout_of(
    flow: Flow, waits_at: Iterable[Vertex], menu: Collection[str], behind: Collection[str] | None = None
) -> Layout:
    """A save gives the choices that may lie `behind` it. Of a long story it keeps only those, and the nearest ahead."""
    waiting, ahead = deque(dict.fromkeys(waits_at)), list[str]()
    seen = set(waiting)
    while waiting and (behind is None or len(ahead) < _NEAREST):
        vertex = waiting.popleft()
        if vertex in flow.made_by:
            ahead.append(flow.made_by[vertex])
        further = [each for each in dict.fromkeys(flow.onward.get(vertex, ())) if each not in seen]
        seen.update(further)
        waiting += further
    every = (*flow.choices, *flow.fallbacks.values())
    listed = {THE_OPENING, CUT_OFF, *ahead, *(every if behind is None or len(every) <= _NEAREST else behind)}
    writers = {name: {c: n for c, n in flow.writers(name).items() if c.rstrip(LATER) in listed} for name in flow.writes}
    others = tuple(sorted(listed.intersection(every).difference(ahead)))
    beyond = flow.only_through(menu).intersection(ahead)
    ahead.sort(key=lambda name: name not in beyond)
    way = tuple(flow.way_to(menu)[: None if behind is None else _NEAREST])
    return Layout(tuple(ahead), len(beyond), way, others, {name: each for name, each in writers.items() if each})
