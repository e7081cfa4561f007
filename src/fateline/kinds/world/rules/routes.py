"""Distance fields: for one goal, the least cost from every cell. Everyone bound for a goal shares its field."""

from collections.abc import Iterable, Sequence
from heapq import heappop, heappush

import numpy as np
from numpy.typing import NDArray

from fateline.kinds.world.rules.tables import Ints, Mask
from fateline.kinds.world.rules.tilemap import Cells, TileMap

Costs = NDArray[np.int32]

# Above the cost of any route, and low enough that the sum of two still fits.
UNREACHABLE = 2**30 - 1

_FIELDS_PER_SWEEP = 128
_LEAST_SWEEP_ROUNDS = 8


def search(tiles: TileMap, passable: Mask, goal: Cells) -> Costs:
    """The distance field of one goal, by Dijkstra's algorithm."""
    # A closed cell starts below any cost, so that no step improves on it.
    costs: list[int] = np.where(passable, UNREACHABLE, -1).tolist()
    frontier = [(0, cell) for cell in goal if passable[cell]]
    for _, cell in frontier:
        costs[cell] = 0
    steps_into = tiles.steps_into
    while frontier:
        cost, cell = heappop(frontier)
        if cost == costs[cell]:
            for previous, step in steps_into[cell]:
                if cost + step < costs[previous]:
                    costs[previous] = cost + step
                    heappush(frontier, (cost + step, previous))
    return np.where(passable, costs, UNREACHABLE).astype(np.int32)


def fields(tiles: TileMap, passable: Mask, goals: Sequence[Cells]) -> Costs:
    """The fields of many goals, as one row for each cell and one column for each goal."""
    table = np.empty((tiles.size, len(goals)), dtype=np.int32)
    for start in range(0, len(goals), _FIELDS_PER_SWEEP):
        some = goals[start : start + _FIELDS_PER_SWEEP]
        swept = _sweep(tiles, passable, some) if tiles.is_grid else None
        if swept is None:
            swept = np.stack([search(tiles, passable, goal) for goal in some], axis=1)
        table[:, start : start + len(some)] = swept
    return table


def _sweep(tiles: TileMap, passable: Mask, goals: Sequence[Cells]) -> Costs | None:
    """Computes the fields of many goals at once, by relaxing a grid down, up, right and left until nothing changes.

    Each round follows the routes around a few more corners. In a maze that is slower than `search`, so after a number
    of rounds this gives up and returns None.
    """
    costs = np.full((tiles.size, len(goals)), UNREACHABLE, dtype=np.int32)
    for column, goal in enumerate(goals):
        costs[[cell for cell in goal if passable[cell]], column] = 0
    rows = costs.reshape(tiles.height, tiles.width, -1)
    # Nothing passes through a closed cell, since stepping onto one costs more than any route.
    entry = np.where(passable, tiles.move_cost, UNREACHABLE).astype(np.int32).reshape(tiles.height, tiles.width, 1)
    columns, column_entry = rows.swapaxes(0, 1), entry.swapaxes(0, 1)
    passes = ((rows, entry), (rows[::-1], entry[::-1]), (columns, column_entry), (columns[::-1], column_entry[::-1]))
    for _ in range(_LEAST_SWEEP_ROUNDS + min(len(goals), 32)):
        before = costs.copy()
        for strips, step_costs in passes:
            for near, step_cost, far in zip(strips, step_costs, strips[1:], strict=False):
                np.minimum(far, near + step_cost, out=far)
        if np.array_equal(before, costs):
            costs[~passable] = UNREACHABLE
            return costs
    return None


def connects(tiles: TileMap, passable: Mask, starts: Iterable[int], goal: Cells) -> bool:
    """Whether a route leads from any of these cells to the goal."""
    unseen = bytearray(passable.tobytes())
    wanted = {cell for cell in starts if unseen[cell]}
    frontier = [cell for cell in goal if unseen[cell]]
    steps_into = tiles.steps_into
    for cell in frontier:
        if cell in wanted:
            return True
        for previous, _ in steps_into[cell]:
            if unseen[previous]:
                unseen[previous] = False
                frontier.append(previous)
    return False


def reached_from(tiles: TileMap, passable: Mask, starts: Iterable[int]) -> Mask:
    """Every cell that a route leads to from any of these."""
    unseen = bytearray(passable.tobytes())
    frontier = [cell for cell in starts if unseen[cell]]
    for cell in frontier:
        for target, _ in tiles.steps_from[cell]:
            if unseen[target]:
                unseen[target] = False
                frontier.append(target)
    reached = np.zeros(tiles.size, dtype=np.bool_)
    reached[frontier] = True
    return reached


def next_cell(tiles: TileMap, field: Costs, cell: int) -> int:
    """The next cell on a cheapest route, the first in row-major order. `cell` has a route and is not the goal."""
    here = field.item(cell)
    return next(target for target, cost in tiles.steps_from[cell] if field.item(target) + cost == here)


def next_cells(tiles: TileMap, table: Costs, cells: Ints, columns: Ints) -> Ints:
    """`next_cell` for many walkers, each following its own column of a table of fields."""
    targets, costs = (rows.take(cells, axis=0) for rows in tiles.steps)
    width = table.shape[1]
    onward = table.take(targets * width + columns[:, None]) + costs
    chosen: Ints = targets.take(np.arange(0, targets.size, targets.shape[1]) + onward.argmin(axis=1))
    return chosen
