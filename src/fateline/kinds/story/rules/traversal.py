"""Walks over a directed graph given as a function from a vertex to its successors. None of them recurses."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

V = TypeVar("V", bound=Hashable)


def closure(starts: Iterable[V], successors: Callable[[V], Iterable[V]]) -> set[V]:
    found = set(starts)
    frontier = list(found)
    while frontier:
        for vertex in successors(frontier.pop()):
            if vertex not in found:
                found.add(vertex)
                frontier.append(vertex)
    return found


def components(starts: Iterable[V], successors: Callable[[V], Iterable[V]]) -> list[list[V]]:
    """The strongly connected components, by Kosaraju's method. Edges lead only from earlier ones to later ones.

    Within each, vertices are in reverse postorder, so the only edges that lead backwards are those that close a loop.
    """
    order = _postorder(starts, successors)[::-1]
    backward: dict[V, list[V]] = {vertex: [] for vertex in order}
    for vertex in order:
        for successor in successors(vertex):
            backward[successor].append(vertex)
    root_of: dict[V, V] = {}
    members: dict[V, list[V]] = {}
    for vertex in order:
        if vertex not in root_of:
            free = closure([vertex], lambda each: (before for before in backward[each] if before not in root_of))
            root_of.update(dict.fromkeys(free, vertex))
        members.setdefault(root_of[vertex], []).append(vertex)
    return list(members.values())


def _postorder(starts: Iterable[V], successors: Callable[[V], Iterable[V]]) -> list[V]:
    order: list[V] = []
    seen: set[V] = set()
    for start in starts:
        stack = [] if start in seen else [(start, iter(successors(start)))]
        seen.add(start)
        while stack:
            for successor in stack[-1][1]:
                if successor not in seen:
                    seen.add(successor)
                    stack.append((successor, iter(successors(successor))))
                    break
            else:
                order.append(stack.pop()[0])
    return order


def bits_of(mask: int) -> list[int]:
    """The positions of the set bits of a number, lowest first."""
    positions = []
    while mask:
        lowest = mask & -mask
        positions.append(lowest.bit_length() - 1)
        mask ^= lowest
    return positions
