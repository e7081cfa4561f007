"""All that follows from where the buildings stand. It is worked out on first use, once for each map revision."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fateline.core.canonical import MAX_INTEGER
from fateline.kinds.world.rules import routes
from fateline.kinds.world.rules.catalog import Catalog
from fateline.kinds.world.rules.content import (
    AdjacencyEffect,
    AdjacencyMetric,
    NearbyBuildings,
    NearbyGuests,
    Service,
    Support,
    Waste,
)
from fateline.kinds.world.rules.lazy import lazy
from fateline.kinds.world.rules.routes import UNREACHABLE, Costs
from fateline.kinds.world.rules.state import Lot
from fateline.kinds.world.rules.tables import NONE, Ints, Mask, ints
from fateline.kinds.world.rules.tilemap import Box, Cells, entrances_of

_CELLS_OF_CACHED_FIELDS = 2**23
_ENTRIES_WORTH_MENDING = 2**18


class Goal(NamedTuple):
    """Somewhere a member of staff can be sent."""

    cells: Cells
    field: Costs


class _Routed(NamedTuple):
    """The distances of an earlier revision of the map."""

    passable: Mask
    column_of: dict[Cells, int]
    distance: Costs


class Layout:
    """Sequences about buildings run parallel to the building table, and those about offers to the offer table."""

    def __init__(self, catalog: Catalog, placements: tuple[Lot, ...], sites: tuple[Lot, ...]) -> None:
        self.catalog, self.placements, self.sites = catalog, placements, sites
        ground = catalog.ground
        self.definitions = [catalog.buildings[lot.definition_id] for lot in placements]
        self.definition = ints(catalog.buildings.index[lot.definition_id] for lot in placements)
        self.built = Counter(lot.definition_id for lot in placements)
        self.row_of = {lot.number: row for row, lot in enumerate(placements)}

        placed = [(lot, catalog.buildings[lot.definition_id]) for lot in (*placements, *sites)]
        self.boxes = {lot.number: Box.of(entry, lot.x, lot.y, lot.rotation) for lot, entry in placed}
        self.entrances = {lot.number: entrances_of(entry, lot.x, lot.y, lot.rotation) for lot, entry in placed}
        self.doors = {number: ground.cells(entrances) for number, entrances in self.entrances.items()}
        self.covered = ground.covered_by(self.boxes.values())
        self.passable = ground.walkable & ~self.covered

        operations = [entry.operation for entry in self.definitions]
        self.services = {row: entry for row, entry in enumerate(operations) if isinstance(entry, Service)}
        self.bins = {row: entry for row, entry in enumerate(operations) if isinstance(entry, Waste)}
        self.supports = {row: entry for row, entry in enumerate(operations) if isinstance(entry, Support)}
        self.queue_limit = np.full(len(placements), MAX_INTEGER, dtype=np.int64)
        self.staff_needed = np.zeros(len(placements), dtype=np.int64)
        for row, service in self.services.items():
            self.staff_needed[row] = sum(need.count for need in service.staff_requirements)
            if service.queue_max_length is not None:
                self.queue_limit[row] = service.queue_max_length

        self.wares = [ware for lot in placements for ware in catalog.wares[lot.definition_id]]
        self.seller = ints(row for row, lot in enumerate(placements) for _ in catalog.wares[lot.definition_id])
        self.service_ticks = ints(ware.service_ticks for ware in self.wares)
        self.capacity = ints(ware.capacity for ware in self.wares)
        self.offer_of = {
            (placements[row].number, ware.product_id): offer
            for offer, (row, ware) in enumerate(zip(self.seller.tolist(), self.wares, strict=True))
        }
        # A plain dict, since a cache that pointed back here would keep old routes alive until the collector ran.
        self._goals: dict[Cells, Goal] = {}
        self._earlier: _Routed | None = None

    # Routes

    @lazy
    def _table_goals(self) -> list[Cells]:
        doors = [self.doors[self.placements[row].number] for row in self.seller.tolist()]
        return doors + [(cell,) for cell in self.catalog.ground.exits]

    @lazy
    def _column_of(self) -> dict[Cells, int]:
        return {goal: column for column, goal in enumerate(self._table_goals)}

    @lazy
    def distance(self) -> Costs:
        """The cost from each cell (a row) to each offer and then to each exit (the columns)."""
        earlier, self._earlier = self._earlier, None
        if earlier is not None and (mended := self._mended(earlier)) is not None:
            return mended
        distinct = {goal: column for column, goal in enumerate(self._column_of)}
        table = routes.fields(self.catalog.ground, self.passable, list(distinct))
        if len(distinct) == len(self._table_goals):
            return table
        return table.take([distinct[goal] for goal in self._table_goals], axis=1)

    def follow(self, earlier: Layout) -> None:
        """Let the distances be worked out from those of an earlier revision. They come out the same, sooner."""
        ground = self.catalog.ground
        if ground.is_grid and not self.is_routed and ground.size * len(self._table_goals) >= _ENTRIES_WORTH_MENDING:
            self._earlier = (
                _Routed(earlier.passable, earlier._column_of, earlier.distance)
                if earlier.is_routed
                else earlier._earlier
            )

    def _mended(self, earlier: _Routed) -> Costs | None:
        ground, goals, changed = self.catalog.ground, self._table_goals, earlier.passable != self.passable
        table = earlier.distance.take([earlier.column_of.get(goal, 0) for goal in goals], axis=1)
        if not routes.mend(ground, earlier.passable, self.passable, table):
            return None
        new = [n for n, goal in enumerate(goals) if goal not in earlier.column_of or changed[list(goal)].any()]
        table[:, new] = routes.fields(ground, self.passable, [goals[n] for n in new])
        return table

    @property
    def is_routed(self) -> bool:
        """Whether the distances have been worked out yet."""
        return "distance" in self.__dict__

    @lazy
    def exit_column(self) -> Ints:
        """For each cell, the column of `distance` for the cheapest exit, or NONE where none can be reached."""
        costs = self.distance[:, len(self.wares) :]
        return np.where(costs.min(axis=1) < UNREACHABLE, len(self.wares) + costs.argmin(axis=1), NONE)

    @lazy
    def cut_off(self) -> Mask:
        """The cells from which some offer cannot be reached."""
        return np.asarray((self.distance[:, : len(self.wares)] == UNREACHABLE).any(axis=1))

    @lazy
    def farthest(self) -> int:
        """The cost of the dearest route there is."""
        return int(self.distance.max(where=self.distance < UNREACHABLE, initial=0))

    def goal(self, cells: Cells) -> Goal:
        if (goal := self._goals.get(cells)) is None:
            ground, column = self.catalog.ground, self._column_of.get(cells)
            if len(self._goals) * ground.size > _CELLS_OF_CACHED_FIELDS + ground.size * len(self._table_goals):
                self._goals.clear()
            field = routes.search(ground, self.passable, cells) if column is None else self.distance[:, column]
            goal = self._goals[cells] = Goal(cells, field)
        return goal

    def incident_goal(self, cell: int, building: int, zone: int) -> Goal | None:
        """Where an incident with these links is worked on."""
        if cell != NONE and self.passable.item(cell):
            return self.goal((cell,))
        if building != NONE:
            return self.goal(self.doors[building])
        ground = self.catalog.ground
        return None if zone == NONE else self.goal(ground.zone_cells[ground.zone_ids[zone]])

    # What the score reads

    @lazy
    def surroundings(self) -> tuple[Ints, Ints]:
        """The cells of every building's footprint and entrances in one array, and where each building's begin."""
        ground = self.catalog.ground
        numbered = np.arange(ground.size, dtype=np.int64).reshape(ground.height, ground.width)
        owned = [[*numbered[self.boxes[lot.number].area()].flat, *self.doors[lot.number]] for lot in self.placements]
        sizes = ints(map(len, owned))
        # `reduceat` takes only the platform's index type, which in a browser has 32 bits.
        return ints(cell for cells in owned for cell in cells), (sizes.cumsum() - sizes).astype(np.intp)

    @lazy
    def appeals(self) -> tuple[Ints, Ints, Ints]:
        """Offers that raise the same needs and suit the same preferences have the same *appeal*.

        Gives each offer's appeal, and for each appeal a row of ones and zeros over needs and over preferences.
        """
        meters = self.catalog.meters
        traits = [(meters.raised_by(ware), meters.attracted_by(ware)) for ware in self.wares]
        distinct = {trait: index for index, trait in enumerate(dict.fromkeys(traits))}
        raised, suited = ints(needs for needs, _ in distinct), ints(tastes for _, tastes in distinct)
        return ints(distinct[trait] for trait in traits), raised, suited

    @lazy
    def gated_zones(self) -> list[tuple[Mask, int, Mask]]:
        """For each zone that limits its crowd and holds an entrance: its cells, its limit and the offers behind it."""
        ground = self.catalog.ground
        gated = []
        for zone in ground.zones.values():
            if zone.max_occupancy is not None:
                inside = ground.of_zones([zone.id])
                behind = np.array(
                    [inside[list(self.doors[lot.number])].any() for lot in self.placements], dtype=np.bool_
                )
                if behind[self.seller].any():
                    gated.append((inside, zone.max_occupancy, behind[self.seller]))
        return gated

    # Adjacency

    def _sources(self) -> Iterator[tuple[int, Box, AdjacencyEffect]]:
        """Every adjacency effect in force, with the row of the building that it comes from, or NONE."""
        for placed in self.catalog.scenario.scenery_placements:
            scenery = self.catalog.scenery[placed.definition_id]
            for effect in scenery.adjacency_effects:
                yield NONE, Box.of(scenery, placed.x, placed.y, placed.rotation), effect
        for row, (lot, building) in enumerate(zip(self.placements, self.definitions, strict=True)):
            for effect in building.adjacency_effects:
                yield row, self.boxes[lot.number], effect

    @lazy
    def nearby(self) -> dict[AdjacencyMetric, Ints]:
        """For each metric, the deltas that reach each building, added up."""
        metrics: tuple[AdjacencyMetric, ...] = ("attractiveness", "noise", "service_demand", "incident_risk")
        sums = {metric: np.zeros(len(self.placements), dtype=np.int64) for metric in metrics}
        doors = [
            (row, door.x, door.y) for row, lot in enumerate(self.placements) for door in self.entrances[lot.number]
        ]
        owners, xs, ys = ints(doors).reshape(-1, 3).T
        for source, box, effect in self._sources():
            if isinstance(effect.target, NearbyBuildings) and effect.metric in sums:
                across = np.maximum(box.x - xs, xs - (box.x + box.width - 1))
                down = np.maximum(box.y - ys, ys - (box.y + box.height - 1))
                wanted = effect.target.definition_ids
                for row in set(owners[np.maximum(across, down) <= effect.radius_tiles].tolist()) - {source}:
                    if wanted is None or self.placements[row].definition_id in wanted:
                        sums[effect.metric][row] += effect.delta
        return sums

    @lazy
    def need_drift(self) -> Ints | None:
        """What the surroundings add to each need in a tick, by archetype and cell; None if nothing does."""
        ground, archetypes = self.catalog.ground, self.catalog.archetypes
        drift = None
        for _, box, effect in self._sources():
            if isinstance(effect.target, NearbyGuests) and effect.metric == "need_drift":
                if drift is None:
                    drift = np.zeros((len(archetypes), ground.height, ground.width), dtype=np.int64)
                wanted = effect.target.archetype_ids
                for archetype_id in set(archetypes.ids if wanted is None else wanted):
                    drift[archetypes.index[archetype_id]][box.area(effect.radius_tiles)] += effect.delta
        return None if drift is None else drift.reshape(len(archetypes), ground.size)
