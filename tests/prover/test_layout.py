"""The map's layout, on graphs of every shape."""

import itertools
import random

import pytest

from fateline.kinds.story.map.layout import lay_out

BOX_WIDTH, ROW_HEIGHT = 180, 112


def random_graph(seed):
    """It may have loops, repeated edges, edges from a vertex to itself, and parts that nothing leads to."""
    dice = random.Random(seed)
    names = [f"v{number}" for number in range(dice.randint(1, 40))]
    return {name: dice.choices(names, k=dice.choice([0, 1, 1, 2, 4])) for name in names}


def paths(layout):
    centres = layout.centres
    return [[centres[one], *bends, centres[other]] for (one, other), bends in layout.bends.items() if one != other]


def crossings(layout):
    segments = [sorted(pair, key=lambda point: point[1]) for path in paths(layout) for pair in itertools.pairwise(path)]
    pairs = itertools.combinations(segments, 2)
    return sum(a[1] == c[1] and (a[0] - c[0]) * (b[0] - d[0]) < 0 for (a, b), (c, d) in pairs)


@pytest.mark.parametrize("seed", range(40))
def test_boxes_keep_apart_and_arrows_go_round_them(seed):
    graph = random_graph(seed)
    layout = lay_out("v0", graph)
    assert layout.centres.keys() == graph.keys()
    assert layout.bends.keys() == {(one, other) for one in graph for other in graph[one]}
    boxes = list(layout.centres.values())
    assert all(y != v or abs(x - u) > BOX_WIDTH for (x, y), (u, v) in itertools.combinations(boxes, 2))
    for path in paths(layout):
        assert {below[1] - above[1] for above, below in itertools.pairwise(path)} in ({ROW_HEIGHT}, {-ROW_HEIGHT})
        assert all(y != v or abs(x - u) > BOX_WIDTH / 2 for x, y in path[1:-1] for u, v in boxes)


def test_only_the_arrow_that_closes_a_loop_points_up():
    layout = lay_out("a", {"a": ["b", "d"], "b": ["c"], "c": ["a", "d"], "d": []})
    assert [link for link in layout.bends if layout.centres[link[0]][1] > layout.centres[link[1]][1]] == [("c", "a")]


def test_choices_spread_evenly_in_their_authored_order():
    centres = lay_out("top", {"top": ["z", "a"], "a": ["end"], "z": ["end"], "end": []}).centres
    top, z, a, end = (centres[name][0] for name in ("top", "z", "a", "end"))
    assert top == end
    assert top - z == a - top > 0


def test_rows_are_reordered_to_avoid_a_crossing():
    graph = {"top": ["a", "b", "c"], "a": ["x"], "b": ["y"], "c": ["x"], "x": [], "y": []}
    assert crossings(lay_out("top", graph)) == 0


def test_a_long_story_needs_no_recursion():
    graph = {str(number): [str(number + 1)] for number in range(5000)} | {"5000": []}
    assert {x for x, _ in lay_out("0", graph).centres.values()} == {0}
