"""Positions for a directed graph's vertices and bends for its edges, by Sugiyama's layered method.

Each vertex gets a row, and an edge gets a bend in every row that it crosses. Each row is then ordered so that few edges
cross. Lastly, vertices are lined up with their neighbours, as Brandes and Köpf describe.
"""

from bisect import bisect_right, insort
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from fateline.kinds.story.rules.traversal import components

Point: TypeAlias = tuple[int, int]
_Lists: TypeAlias = list[list[int]]

_BOX_WIDTH = 210
_BEND_WIDTH = 30
_ROW_HEIGHT = 112
_MAX_SWEEPS = 12
_SWEEP_BUDGET = 500_000
"""Sweeps times vertices. A huge graph gets fewer sweeps, so that it is still drawn in seconds."""


class Layout(NamedTuple):
    centres: dict[str, Point]
    bends: dict[tuple[str, str], list[Point]]
    """For each edge, the points that its arrow passes through."""


def lay_out(start: str, successors: Mapping[str, Sequence[str]]) -> Layout:
    """The graph runs downwards from `start`. Only the edges that close a loop point up."""
    names = [name for group in components([start, *successors], lambda name: successors[name][::-1]) for name in group]
    number = {name: index for index, name in enumerate(names)}
    links = {(one, other): (number[one], number[other]) for one in successors for other in successors[one]}
    edges = sorted({(min(pair), max(pair)) for pair in links.values() if pair[0] != pair[1]})
    grid = _Grid(len(names), edges)
    grid.reduce_crossings()
    points = [(x, row * _ROW_HEIGHT) for x, row in zip(grid.columns(), grid.row_of, strict=True)]
    bends = {}
    for link, (one, other) in links.items():
        passed = grid.bends.get((one, other)) or grid.bends.get((other, one), ())[::-1]
        bends[link] = [points[bend] for bend in passed]
    return Layout(dict(zip(names, points, strict=False)), bends)


def _assign_rows(count: int, edges: Sequence[tuple[int, int]]) -> list[int]:
    """Put each vertex just under its lowest predecessor, then shorten the edges by moving vertices down and up."""
    rows = [0] * count
    above: _Lists = [[] for _ in rows]
    below: _Lists = [[] for _ in rows]
    for upper, lower in edges:
        rows[lower] = max(rows[lower], rows[upper] + 1)
        above[lower].append(upper)
        below[upper].append(lower)
    # A vertex with as many edges in as out goes down too, which makes room for its predecessors, and then back up.
    for vertex in reversed(range(count)):
        if len(below[vertex]) >= max(1, len(above[vertex])):
            rows[vertex] = min([rows[lower] for lower in below[vertex]]) - 1
    for vertex in range(count):
        if len(above[vertex]) >= max(1, len(below[vertex])):
            rows[vertex] = max([rows[upper] for upper in above[vertex]]) + 1
    return rows


class _Grid:
    """Vertices in rows, with edges only between neighbouring rows. Bends are the vertices numbered from `count` up."""

    def __init__(self, count: int, edges: Sequence[tuple[int, int]]) -> None:
        """Each edge leads to a higher number, and they are sorted."""
        self._count = count
        self.row_of = row_of = _assign_rows(count, edges)
        self.bends: dict[tuple[int, int], Sequence[int]] = {}
        for upper, lower in edges:
            crossed = range(row_of[upper] + 1, row_of[lower])
            self.bends[upper, lower] = range(len(row_of), len(row_of) + len(crossed))
            row_of += crossed
        self._half_width = [_BOX_WIDTH // 2] * count + [_BEND_WIDTH // 2] * (len(row_of) - count)
        self._above: _Lists = [[] for _ in row_of]
        self._below: _Lists = [[] for _ in row_of]
        for (upper, lower), bends in self.bends.items():
            for one, other in pairwise([upper, *bends, lower]):
                self._below[one].append(other)
                self._above[other].append(one)
        # Depth first, which draws a tree without crossings and keeps choices in their authored order.
        self._rows: _Lists = [[] for _ in range(max(row_of) + 1)]
        self._position = [-1] * len(row_of)
        stack = list(reversed(range(count)))
        while stack:
            if self._position[vertex := stack.pop()] < 0:
                row = self._rows[row_of[vertex]]
                self._position[vertex] = len(row)
                row.append(vertex)
                stack += reversed(self._below[vertex])

    def reduce_crossings(self) -> None:
        """Sweep down and up, sorting each row by the mean position of its neighbours, and keep the best order."""
        fewest, best, stale = self._crossings(), [row[:] for row in self._rows], 0
        for sweep in range(min(_MAX_SWEEPS, 2 + _SWEEP_BUDGET // len(self.row_of))):
            if fewest == 0 or stale == 2:
                break
            rows, neighbours = (self._rows[::-1], self._below) if sweep % 2 else (self._rows, self._above)
            for row in rows:
                self._sort(row, neighbours)
            for row in rows:
                self._swap_neighbours(row)
            stale += 1
            if (crossings := self._crossings()) < fewest:
                fewest, best, stale = crossings, [row[:] for row in self._rows], 0
        self._rows = best
        for row in best:
            self._number(row)

    def _number(self, row: list[int]) -> None:
        for index, vertex in enumerate(row):
            self._position[vertex] = index

    def _sort(self, row: list[int], neighbours: _Lists) -> None:
        """A vertex without neighbours on that side stays where it is."""
        position = self._position.__getitem__
        means = {v: sum(map(position, near)) / len(near) for v in row if (near := neighbours[v])}
        ordered = iter(sorted(means, key=means.__getitem__))
        row[:] = [next(ordered) if vertex in means else vertex for vertex in row]
        self._number(row)

    def _swap_neighbours(self, row: list[int]) -> None:
        position = self._position
        for index in range(len(row) - 1):
            left, right, gain = row[index], row[index + 1], 0
            for side in (self._above, self._below):
                for one in side[left]:
                    for other in side[right]:
                        gain += (position[one] > position[other]) - (position[one] < position[other])
            if gain > 0:
                row[index : index + 2] = right, left
                position[left], position[right] = index + 1, index

    def _crossings(self) -> int:
        total, position = 0, self._position
        for row in self._rows:
            ends: list[int] = []
            for vertex in row:
                for lower in self._below[vertex]:
                    total += len(ends) - bisect_right(ends, position[lower])
                for lower in self._below[vertex]:
                    insort(ends, position[lower])
        return total

    def columns(self) -> list[int]:
        """Each vertex's x: the mean of four alignments, upwards and downwards, from the left and from the right."""
        sides = ((self._rows, self._above), (self._rows[::-1], self._below))
        layouts = [self._packed(self._aligned(*side, sign), sign) for side in sides for sign in (1, -1)]
        return [sum(xs) // len(xs) for xs in zip(*layouts, strict=True)]

    def _aligned(self, rows: _Lists, neighbours: _Lists, sign: int) -> list[int]:
        """For each vertex, the first of its block: a run of vertices, each in line with a median neighbour."""
        block, count = list(range(len(self.row_of))), self._count
        position = [sign * each for each in self._position]
        for row in (each[::sign] for each in rows):
            # Nothing is lined up across an edge between two bends, so that long arrows run straight.
            limits, limit = [], len(block)
            for vertex in reversed(row):
                limits.append(limit)
                if vertex >= count and neighbours[vertex][0] >= count:
                    limit = min(limit, position[neighbours[vertex][0]])
            taken = -len(block)
            for vertex, limit in zip(row, reversed(limits), strict=True):
                if len(near := neighbours[vertex]) > 1:
                    near = sorted(near, key=position.__getitem__)[(len(near) - 1) // 2 : len(near) // 2 + 1]
                for median in near:
                    if taken < position[median] < limit:
                        block[vertex], taken = block[median], position[median]
                        break
        return block

    def _packed(self, block: list[int], sign: int) -> list[int]:
        """Push the blocks as far to one side as they go, then draw each back towards those it has edges to."""
        following: list[list[tuple[int, int]]] = [[] for _ in block]
        unplaced_before, x = [0] * len(block), [0] * len(block)
        for row in self._rows:
            for one, other in pairwise(row[::sign]):
                following[block[one]].append((block[other], self._half_width[one] + self._half_width[other]))
                unplaced_before[block[other]] += 1
        placed = [first for first in set(block) if not unplaced_before[first]]
        for one in placed:
            for other, gap in following[one]:
                if x[one] + gap > x[other]:
                    x[other] = x[one] + gap
                unplaced_before[other] -= 1
                if not unplaced_before[other]:
                    placed.append(other)
        linked: _Lists = [[] for _ in block]
        for upper, lowers in enumerate(self._below):
            for lower in lowers:
                if block[upper] != block[lower]:
                    linked[block[upper]].append(block[lower])
                    linked[block[lower]].append(block[upper])
        for one in reversed(placed):
            if linked[one]:
                median = sorted([x[other] for other in linked[one]])[len(linked[one]) // 2]
                x[one] = max(x[one], min([median, *[x[other] - gap for other, gap in following[one]]]))
        return [sign * x[first] for first in block]
