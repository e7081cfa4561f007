"""Positions for a chart's boxes and bends for its arrows, by Sugiyama's layered method."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from fast_sugiyama import from_edges

from fateline.kinds.story.map.chart import Chart
from fateline.kinds.story.prover.graphs import components

Point: TypeAlias = tuple[int, int]

_COLUMN = 210
_ROW = 112
_GRID = 100
_BEND_WIDTH = 0.4


class Layout(NamedTuple):
    centres: dict[str, Point]
    bends: dict[tuple[str, str], list[Point]]
    """For each pair of boxes with a way between them, the points that its arrow passes through."""


def lay_out(chart: Chart) -> Layout:
    """The story runs downwards from its start. Only the arrows that close a loop point up."""
    groups = components([chart.start, *chart.boxes], lambda name: [way.to for way in reversed(chart.boxes[name].ways)])
    names = [name for group in groups for name in group]
    rank = {name: index for index, name in enumerate(names)}
    links = dict.fromkeys((box.id, way.to) for box in chart.boxes.values() for way in box.ways)
    edges = sorted({(min(pair), max(pair)) for one, other in links if len(pair := {rank[one], rank[other]}) > 1})
    # The library numbers bends from the count of vertices that it is given, so those must have no gaps.
    linked = sorted({vertex for edge in edges for vertex in edge})
    number = {vertex: index for index, vertex in enumerate(linked)}
    named = [names[vertex] for vertex in linked]
    centres: dict[str, Point] = {}
    bends: dict[tuple[str, str], list[Point]] = {}
    left = 0
    for points, onward in _parts([(number[upper], number[lower]) for upper, lower in edges]):
        points = {vertex: (left + x, y) for vertex, (x, y) in points.items()}
        left = max(x for x, _ in points.values()) + _COLUMN
        for upper in (vertex for vertex in points if vertex < len(named)):
            centres[named[upper]] = points[upper]
            for vertex in onward[upper]:
                chain = []
                while vertex >= len(named):
                    chain.append(points[vertex])
                    [vertex] = onward[vertex]
                bends[named[upper], named[vertex]], bends[named[vertex], named[upper]] = chain, chain[::-1]
    centres |= {name: (left, row * _ROW) for row, name in enumerate(name for name in names if name not in centres)}
    return Layout(centres, {link: bends.get(link, []) for link in links})


def _parts(edges: list[tuple[int, int]]) -> Iterator[tuple[dict[int, Point], dict[int, list[int]]]]:
    """Each connected part, largest first: the points of its vertices and bends, and the edges between them."""
    parts = from_edges(edges, vertex_spacing=_GRID, dummy_vertices=True, dummy_size=_BEND_WIDTH) if edges else ()
    for positions, _, _, links in sorted(parts, key=lambda part: -len(part[0])):
        least, top = min(x for _, (x, _) in positions), max(y for _, (_, y) in positions)
        onward: dict[int, list[int]] = defaultdict(list)
        for upper, lower in links or ():
            onward[int(upper)].append(int(lower))
        yield (
            {
                int(v): (round((x - least) * _COLUMN / _GRID), round((top - y) * _ROW / _GRID))
                for v, (x, y) in positions
            },
            onward,
        )
