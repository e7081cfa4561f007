"""Distance fields: for one goal, the least cost from every cell. Everyone bound for a goal shares its field."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from heapq import heappop, heappush

import numpy as np
from numpy.typing import NDArray

from fateline.kinds.world.rules.tables import Ints, Mask, rows_where
from fateline.kinds.world.rules.tilemap import Cells, Ground

Costs = NDArray[np.int32]

# Above the dearest possible route, and low enough that the sum of two still fits.
UNREACHABLE = 2**30 - 1

_FIELDS_PER_SWEEP = 128
_LEAST_SWEEP_ROUNDS = 8
# Mending one entry of a table takes about as long as sweeping this many, and each round as long as mending that many.
_SWEPT_PER_MENDED = 8
_MENDED_PER_ROUND = 300


def search(ground: Ground, passable: Mask, goal: Cells) -> Costs:
    """One field, by Dijkstra's method."""
    # A closed cell starts below any cost, so that no step improves on it.
    costs: list[int] = np.where(passable, UNREACHABLE, -1).tolist()
    frontier = [(0, cell) for cell in goal if passable[cell]]
    for _, cell in frontier:
        costs[cell] = 0
    steps_into = ground.steps_into
    while frontier:
        cost, cell = heappop(frontier)
        if cost == costs[cell]:
            for previous, step in steps_into[cell]:
                if cost + step < costs[previous]:
                    costs[previous] = cost + step
                    heappush(frontier, (cost + step, previous))
    return np.where(passable, costs, UNREACHABLE).astype(np.int32)


def fields(ground: Ground, passable: Mask, goals: Sequence[Cells]) -> Costs:
    """The fields of many goals, as one row for each cell and one column for each goal."""
    table = np.empty((ground.size, len(goals)), dtype=np.int32)
    for start in range(0, len(goals), _FIELDS_PER_SWEEP):
        some = goals[start : start + _FIELDS_PER_SWEEP]
        swept = _sweep(ground, passable, some) if ground.is_grid else None
        if swept is None:
            swept = np.stack([search(ground, passable, goal) for goal in some], axis=1)
        table[:, start : start + len(some)] = swept
    return table


def _sweep(ground: Ground, passable: Mask, goals: Sequence[Cells]) -> Costs | None:
    """Push costs down, up, right and left across a grid until nothing changes, for all goals at once.

    Each round follows the routes around a few more corners. In a maze that is slower than searching, so
    this gives up with None.
    """
    costs = np.full((ground.size, len(goals)), UNREACHABLE, dtype=np.int32)
    for column, goal in enumerate(goals):
        costs[[cell for cell in goal if passable[cell]], column] = 0
    rows = costs.reshape(ground.height, ground.width, -1)
    # Nothing passes through a closed cell, since stepping onto one costs more than any route.
    entry = np.where(passable, ground.move_cost, UNREACHABLE).astype(np.int32).reshape(ground.height, ground.width, 1)
    columns, column_entry = rows.swapaxes(0, 1), entry.swapaxes(0, 1)
    passes = ((rows, entry), (rows[::-1], entry[::-1]), (columns, column_entry), (columns[::-1], column_entry[::-1]))
    for _ in range(_LEAST_SWEEP_ROUNDS + min(len(goals), 32)):
        before = costs.copy()
        for lines, prices in passes:
            for near, price, far in zip(lines, prices, lines[1:], strict=False):
                np.minimum(far, near + price, out=far)
        if np.array_equal(before, costs):
            costs[~passable] = UNREACHABLE
            return costs
    return None


def mend(ground: Ground, before: Mask, passable: Mask, table: Costs) -> bool:
    """Bring a grid's fields up to date, in place, after some cells that are no goal have closed or opened.

    First the entries that have lost every cheapest route are cleared, and then costs flow back into them. Most changes
    touch few entries. If this one touches so many that a sweep would be quicker, it gives up and spoils the table.
    """
    (targets, prices), width, costs = ground.steps, table.shape[1], table.reshape(-1)
    allowance = costs.size // _SWEPT_PER_MENDED

    def entries_of(cells: Mask) -> Ints:
        return np.ravel(rows_where(cells)[:, None] * width + np.arange(width))

    def onward(entries: Ints) -> Ints:
        cells, columns = np.divmod(entries, width)
        return np.asarray(targets[cells] * width + columns[:, None])

    def cheapest(entries: Ints) -> Ints:
        return np.asarray((costs[onward(entries)] + prices[entries // width]).min(axis=1))

    def beside(entries: Ints) -> Ints:
        near = np.unique(onward(entries))
        return np.asarray(near[passable[near // width]])

    lost, unsettled = entries_of(before & ~passable), [entries_of(passable & ~before)]
    while len(lost):
        if (allowance := allowance - 4 * len(lost) - _MENDED_PER_ROUND) < 0:
            return False
        costs[lost] = UNREACHABLE
        near = beside(lost)
        own = costs[near]
        lost = near[(own > 0) & (own < UNREACHABLE) & (cheapest(near) > own)]
        unsettled.append(lost)
    near = np.concatenate(unsettled)
    while len(near):
        if (allowance := allowance - len(near) - _MENDED_PER_ROUND) < 0:
            return False
        offered = cheapest(near)
        is_cheaper = offered < costs[near]
        costs[near[is_cheaper]] = offered[is_cheaper]
        near = beside(near[is_cheaper])
    return True


def connects(ground: Ground, passable: Mask, starts: Iterable[int], goal: Cells) -> bool:
    """Whether a route leads from any of these cells to the goal."""
    unseen = bytearray(passable.tobytes())
    wanted = {cell for cell in starts if unseen[cell]}
    frontier = [cell for cell in goal if unseen[cell]]
    steps_into = ground.steps_into
    for cell in frontier:
        if cell in wanted:
            return True
        for previous, _ in steps_into[cell]:
            if unseen[previous]:
                unseen[previous] = False
                frontier.append(previous)
    return False


def reached_from(ground: Ground, passable: Mask, starts: Iterable[int]) -> Mask:
    """Every cell that a route leads to from any of these."""
    unseen = bytearray(passable.tobytes())
    frontier = [cell for cell in starts if unseen[cell]]
    for cell in frontier:
        for target, _ in ground.steps_from[cell]:
            if unseen[target]:
                unseen[target] = False
                frontier.append(target)
    reached = np.zeros(ground.size, dtype=np.bool_)
    reached[frontier] = True
    return reached


def next_cell(ground: Ground, field: Costs, cell: int) -> int:
    """The row-major first step on a cheapest route, from a cell that has a route and is not the goal."""
    here = field.item(cell)
    return next(target for target, cost in ground.steps_from[cell] if field.item(target) + cost == here)


def next_cells(ground: Ground, table: Costs, cells: Ints, columns: Ints) -> Ints:
    """`next_cell` for many walkers, each following its own column of a table of fields."""
    targets, costs = (rows.take(cells, axis=0) for rows in ground.steps)
    width = table.shape[1]
    onward = table.take(targets * width + columns[:, None]) + costs
    chosen: Ints = targets.take(np.arange(0, targets.size, targets.shape[1]) + onward.argmin(axis=1))
    return chosen
