"""Which parts of a state can still change what is read. Games that agree on those have the same future."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from fateline.kinds.story.rules.traversal import components

V = TypeVar("V", bound=Hashable)
Name: TypeAlias = tuple[str, str]
"""A part of a state, such as `("var", "coins")`."""


@dataclass(slots=True)
class Use:
    """All that a story does with one part of its state."""

    bit: int
    constants: tuple[int, int] | None = None
    """The least and the greatest number that it is compared with."""
    rises: bool = False
    falls: bool = False
    is_free: bool = False
    """Whether anything but those comparisons, printing, and steps of its own reads it."""

    @property
    def steers(self) -> bool:
        return self.is_free or self.constants is not None

    def compare(self, number: int) -> None:
        low, high = self.constants or (number, number)
        self.constants = min(low, number), max(high, number)

    def step(self, amount: int) -> None:
        self.rises |= amount > 0
        self.falls |= amount < 0

    def blurred(self, value: Any) -> Any:
        """The same for values that play cannot tell apart. Any number that is printed is one word."""
        if type(value) is not int:
            return type(value), value
        if self.is_free:
            return value
        if self.constants is None:
            return 0
        if not self.falls:
            value = min(value, self.constants[1] + 1)
        return value if self.rises else max(value, self.constants[0] - 1)


class Uses(dict[Name, Use]):
    """Notes what is read, as a bit for each name in `read`."""

    def __init__(self) -> None:
        self.read = 0

    def reading(self, name: Name) -> Use:
        if (use := self.get(name)) is None:
            use = self[name] = Use(1 << len(self), rises=name[0] != "var")
        self.read |= use.bit
        return use

    def taken(self) -> int:
        """What was read since the last call."""
        read, self.read = self.read, 0
        return read

    def of_sort(self, sort: str) -> dict[str, Use]:
        return {name: use for (each, name), use in self.items() if each == sort}


class Course(dict[Any, tuple[int, int]]):
    """For each vertex of a story, the number of its loop and its own. Only the way round a loop leads to lower ones."""

    def __init__(self, starts: Iterable[V], successors: Callable[[V], Iterable[V]]) -> None:
        for loop, group in enumerate(components(starts, successors)):
            for vertex in group:
                self[vertex] = loop, len(self)


def live_at(
    order: Sequence[V], successors: Mapping[V, Sequence[V]], reads: Mapping[V, int], overwrites: Mapping[V, int]
) -> dict[V, int]:
    """For each vertex, the bits that may be read from there on before they are overwritten."""
    before: dict[V, list[V]] = defaultdict(list)
    for vertex in order:
        for each in successors[vertex]:
            before[each].append(vertex)
    live, stale = dict.fromkeys(order, 0), set(order)
    while stale:
        for vertex in filter(stale.__contains__, reversed(order)):
            stale.remove(vertex)
            later = 0
            for each in successors[vertex]:
                later |= live[each]
            if (now := reads.get(vertex, 0) | (later & ~overwrites.get(vertex, 0))) != live[vertex]:
                live[vertex] = now
                stale.update(before[vertex])
    return live
