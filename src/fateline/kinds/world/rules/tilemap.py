"""A map before anything is built on it. A cell is numbered `y * width + x`, so numeric order is row-major."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from fateline.kinds.world.rules.content import ExplicitEdges, Footprint, Grid, Map, Pos, Terrain
from fateline.kinds.world.rules.tables import Ints, Mask, ints, rows_where

Cells = tuple[int, ...]


class HasFootprint(Protocol):
    """A definition, or its build option in a view."""

    @property
    def footprint(self) -> Footprint: ...


class HasEntrances(HasFootprint, Protocol):
    @property
    def entrances(self) -> tuple[Pos, ...]: ...


class Box(NamedTuple):
    """The rectangle that a footprint covers on the map."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def of(cls, definition: HasFootprint, x: int, y: int, rotation: int) -> Box:
        size = definition.footprint
        return cls(x, y, size.height, size.width) if rotation % 180 else cls(x, y, size.width, size.height)

    def area(self, margin: int = 0) -> tuple[slice, slice]:
        """The box, grown on every side, as an index into an array of the map's rows."""
        top, left = max(0, self.y - margin), max(0, self.x - margin)
        return slice(top, self.y + self.height + margin), slice(left, self.x + self.width + margin)

    def gaps(self, x: int, y: int) -> tuple[int, int]:
        """How many columns and rows a cell is away."""
        return max(0, self.x - x, x - self.x - self.width + 1), max(0, self.y - y, y - self.y - self.height + 1)


def entrances_of(definition: HasEntrances, x: int, y: int, rotation: int) -> tuple[Pos, ...]:
    """Where a building's entrances fall, on the map or off it."""
    right, bottom = definition.footprint.width - 1, definition.footprint.height - 1

    def rotated(a: int, b: int) -> tuple[int, int]:
        return {0: (a, b), 90: (bottom - b, a), 180: (right - a, bottom - b), 270: (b, right - a)}[rotation]

    return tuple(Pos(x + a, y + b) for a, b in (rotated(door.x, door.y) for door in definition.entrances))


class TileMap:
    """Terrain, zones and the steps between cells."""

    def __init__(self, map_def: Map, terrain: Mapping[str, Terrain]) -> None:
        self.map = map_def
        self.width, self.height = map_def.width, map_def.height
        self.size = self.width * self.height
        self.is_grid = isinstance(map_def.topology, Grid)

        self._terrain_index = {terrain_id: index for index, terrain_id in enumerate(terrain)}
        self._terrain = np.full(self.size, self._terrain_index[map_def.default_terrain_id])
        for override in map_def.terrain_overrides:
            self._terrain[self.cell(override.position)] = self._terrain_index[override.terrain_id]
        self.walkable: Mask = np.array([entry.walkable for entry in terrain.values()])[self._terrain]
        self.buildable: Mask = np.array([entry.buildable for entry in terrain.values()])[self._terrain]
        self.move_cost: Ints = np.where(self.walkable, ints(e.move_cost for e in terrain.values())[self._terrain], 1)

        self.zones = {zone.id: zone for zone in sorted(map_def.zones, key=lambda zone: zone.id)}
        self.zone_ids = tuple(self.zones)
        self.zone_cells = {zone.id: self.cells(zone.cells) for zone in self.zones.values()}
        self.spawn_points: Cells = tuple(sorted(self.cell(point) for point in map_def.spawn_points))
        self.exits = self.cells(map_def.exits)
        self._service_areas: dict[str, Mask] = {}

    def contains(self, position: Pos) -> bool:
        return 0 <= position.x < self.width and 0 <= position.y < self.height

    def holds(self, box: Box) -> bool:
        return 0 <= box.x <= self.width - box.width and 0 <= box.y <= self.height - box.height

    def cell(self, position: Pos) -> int:
        return position.y * self.width + position.x

    def cells(self, positions: Iterable[Pos]) -> Cells:
        """The distinct cells among these that are on the map, row-major."""
        return tuple(sorted({self.cell(position) for position in positions if self.contains(position)}))

    def position(self, cell: int) -> Pos:
        return Pos(cell % self.width, cell // self.width)

    def in_rows(self, mask: Mask) -> Mask:
        """A flat mask of cells as a two-dimensional array, which shares its memory."""
        return mask.reshape(self.height, self.width)

    def covered_by(self, boxes: Iterable[Box]) -> Mask:
        covered = np.zeros(self.size, dtype=np.bool_)
        for box in boxes:
            self.in_rows(covered)[box.area()] = True
        return covered

    def of_terrain(self, terrain_ids: Iterable[str]) -> Mask:
        wanted = np.zeros(len(self._terrain_index), dtype=np.bool_)
        wanted[[self._terrain_index[terrain_id] for terrain_id in terrain_ids]] = True
        cells: Mask = wanted[self._terrain]
        return cells

    def of_zones(self, zone_ids: Iterable[str]) -> Mask:
        """The union of these zones. One that belongs to another map is empty."""
        inside = np.zeros(self.size, dtype=np.bool_)
        for zone_id in zone_ids:
            inside[list(self.zone_cells.get(zone_id, ()))] = True
        return inside

    def tiles_from(self, marked: Mask) -> Ints:
        """The Manhattan distance from each cell to the nearest marked one, of which there must be some."""
        distances = np.where(self.in_rows(marked), 0, self.size)
        for strips in (distances, distances[::-1], distances.T, distances.T[::-1]):
            steps = np.arange(len(strips))[:, None]
            strips[:] = np.minimum.accumulate(strips - steps) + steps
        return distances.ravel()

    def service_area(self, zone_id: str) -> Mask:
        """The cells that staff posted to a zone will work at."""
        if zone_id not in self._service_areas:
            inside = self.of_zones([zone_id])
            radius = self.zones[zone_id].service_radius
            self._service_areas[zone_id] = self.tiles_from(inside) <= radius if inside.any() else inside
        return self._service_areas[zone_id]

    def nearest(self, cell: int, allowed: Mask) -> int:
        """The allowed cell that is fewest tiles away, then row-major first; the cell itself if there is none."""
        if allowed[cell] or not allowed.any():
            return cell
        candidates = rows_where(allowed)
        ys, xs = np.divmod(candidates, self.width)
        return int(candidates[(np.abs(ys - cell // self.width) + np.abs(xs - cell % self.width)).argmin()])

    @cached_property
    def steps(self) -> tuple[Ints, Ints]:
        """For each cell, a row of the cells one step away (row-major) and a row of what those steps cost.

        Rows are padded with a step to the cell itself, which costs 1 and so is on no cheapest route.
        """
        own = np.arange(self.size, dtype=np.int64)[:, None]
        if isinstance(self.map.topology, ExplicitEdges):
            targets, edge_costs = self._listed_steps(self.map.topology, own)
        else:
            ys, xs = np.divmod(own, self.width)
            inside = np.hstack((ys > 0, xs > 0, xs < self.width - 1, ys < self.height - 1))
            targets = own + inside * ints((-self.width, -1, 1, self.width))
            edge_costs = np.zeros_like(targets)
        return targets, np.where(targets == own, 1, edge_costs + self.move_cost[targets])

    def _listed_steps(self, topology: ExplicitEdges, own: Ints) -> tuple[Ints, Ints]:
        listed: dict[int, list[tuple[int, int]]] = {}
        for edge in topology.edges:
            if edge.allowed:
                listed.setdefault(self.cell(edge.source), []).append((self.cell(edge.to), edge.edge_cost))
        targets = own.repeat(max(map(len, listed.values()), default=1), axis=1)
        edge_costs = np.zeros_like(targets)
        for source, edges in listed.items():
            targets[source, : len(edges)], edge_costs[source, : len(edges)] = zip(*sorted(edges), strict=True)
        return targets, edge_costs

    @cached_property
    def steps_from(self) -> Sequence[Sequence[tuple[int, int]]]:
        """`steps` for one walker at a time: each cell's (next cell, cost) pairs, onto walkable terrain only."""
        targets, costs = self.steps
        walkable = self.walkable.tolist()
        return [
            [(target, cost) for target, cost in zip(row, prices, strict=True) if target != cell and walkable[target]]
            for cell, (row, prices) in enumerate(zip(targets.tolist(), costs.tolist(), strict=True))
        ]

    @cached_property
    def steps_into(self) -> Sequence[Sequence[tuple[int, int]]]:
        """Each cell's (previous cell, cost) pairs."""
        arrivals: list[list[tuple[int, int]]] = [[] for _ in range(self.size)]
        for cell, steps in enumerate(self.steps_from):
            for target, cost in steps:
                arrivals[target].append((cell, cost))
        return arrivals
