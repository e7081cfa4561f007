"""Data derived from where the buildings stand, such as routes. It is computed on first use, once a map revision."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache, partial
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
    Rotation,
    Service,
    Support,
    Waste,
)
from fateline.kinds.world.rules.routes import UNREACHABLE, Costs
from fateline.kinds.world.rules.tables import NONE, Ints, Mask, ints
from fateline.kinds.world.rules.tilemap import Box, Cells, entrances_of

_CELLS_OF_CACHED_FIELDS = 2**23
_CELLS_OF_CACHED_LAYOUTS = 2**16


class PlacedBuilding(NamedTuple):
    """Where a building or a construction site stands. A site's building will have the next number."""

    number: int
    definition_id: str
    x: int
    y: int
    rotation: Rotation


Placements = tuple[PlacedBuilding, ...]


class Goal(NamedTuple):
    """The cells that one of the staff can be sent to, and the distance field that leads there."""

    cells: Cells
    field: Costs


class Layout:
    """Sequences about buildings are in the order of the building table, and those about offers of the offer table."""

    def __init__(self, catalog: Catalog, placements: Placements, sites: Placements) -> None:
        self.catalog, self.placements, self.sites = catalog, placements, sites
        tiles = catalog.tiles
        self.definitions = [catalog.buildings[placed.definition_id] for placed in placements]
        self.definition = ints(catalog.buildings.index[placed.definition_id] for placed in placements)
        self.built = Counter(placed.definition_id for placed in placements)
        self.row_of = {placed.number: row for row, placed in enumerate(placements)}

        defined = [(each, catalog.buildings[each.definition_id]) for each in (*placements, *sites)]
        self.boxes = {each.number: Box.of(entry, each.x, each.y, each.rotation) for each, entry in defined}
        self.entrances = {each.number: entrances_of(entry, each.x, each.y, each.rotation) for each, entry in defined}
        self.doors = {number: tiles.cells(entrances) for number, entrances in self.entrances.items()}
        self.covered = tiles.covered_by(self.boxes.values())
        self.passable = tiles.walkable & ~self.covered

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

        self.offer_defs = [offer_def for placed in placements for offer_def in catalog.offer_defs[placed.definition_id]]
        self.seller = ints(row for row, each in enumerate(placements) for _ in catalog.offer_defs[each.definition_id])
        self.service_ticks = ints(offer_def.service_ticks for offer_def in self.offer_defs)
        self.capacity = ints(offer_def.capacity for offer_def in self.offer_defs)
        self.offer_of = {
            (placements[row].number, offer_def.product_id): offer
            for offer, (row, offer_def) in enumerate(zip(self.seller.tolist(), self.offer_defs, strict=True))
        }
        # A plain dict, since a cache that pointed back here would keep old routes alive until the collector ran.
        self._goals: dict[Cells, Goal] = {}
        self._distance: Costs | None = None

    # Routes

    @cached_property
    def _table_goals(self) -> list[Cells]:
        doors = [self.doors[self.placements[row].number] for row in self.seller.tolist()]
        return doors + [(cell,) for cell in self.catalog.tiles.exits]

    @cached_property
    def _column_of(self) -> dict[Cells, int]:
        return {goal: column for column, goal in enumerate(self._table_goals)}

    @property
    def distance(self) -> Costs:
        """The cost from each cell (a row) to each offer and then to each exit (the columns)."""
        # Not a `cached_property`: Python 3.11's has one lock for all instances, so every game would wait for this one.
        if self._distance is None:
            distinct = {goal: column for column, goal in enumerate(self._column_of)}
            table = routes.fields(self.catalog.tiles, self.passable, list(distinct))
            if len(distinct) < len(self._table_goals):
                table = table.take([distinct[goal] for goal in self._table_goals], axis=1)
            self._distance = table
        return self._distance

    @property
    def is_routed(self) -> bool:
        """Whether `distance` has been computed yet."""
        return self._distance is not None

    @cached_property
    def exit_column(self) -> Ints:
        """For each cell, the column of `distance` for the cheapest exit, or NONE where none can be reached."""
        costs = self.distance[:, len(self.offer_defs) :]
        return np.where(costs.min(axis=1) < UNREACHABLE, len(self.offer_defs) + costs.argmin(axis=1), NONE)

    @cached_property
    def cut_off(self) -> Mask:
        """The cells from which some offer cannot be reached."""
        return np.asarray((self.distance[:, : len(self.offer_defs)] == UNREACHABLE).any(axis=1))

    @cached_property
    def farthest(self) -> int:
        """The cost of the most expensive route."""
        return int(self.distance.max(where=self.distance < UNREACHABLE, initial=0))

    def goal(self, cells: Cells) -> Goal:
        if (goal := self._goals.get(cells)) is None:
            tiles, column = self.catalog.tiles, self._column_of.get(cells)
            if len(self._goals) * tiles.size > _CELLS_OF_CACHED_FIELDS + tiles.size * len(self._table_goals):
                self._goals.clear()
            field = routes.search(tiles, self.passable, cells) if column is None else self.distance[:, column]
            goal = self._goals[cells] = Goal(cells, field)
        return goal

    def incident_goal(self, cell: int, building: int, zone: int) -> Goal | None:
        """Where staff go to work on an incident: its cell, or else its building's doors, or else its zone."""
        if cell != NONE and self.passable.item(cell):
            return self.goal((cell,))
        if building != NONE:
            return self.goal(self.doors[building])
        tiles = self.catalog.tiles
        return None if zone == NONE else self.goal(tiles.zone_cells[tiles.zone_ids[zone]])

    # Inputs to guests' scores

    @cached_property
    def surroundings(self) -> tuple[Ints, Ints]:
        """The footprint and entrance cells of all buildings in one array, and the index at which each one's start."""
        tiles = self.catalog.tiles
        numbered = np.arange(tiles.size, dtype=np.int64).reshape(tiles.height, tiles.width)
        owned = [[*numbered[self.boxes[number].area()].flat, *self.doors[number]] for number in self.row_of]
        sizes = ints(map(len, owned))
        # `reduceat` takes only the platform's index type, which in a browser has 32 bits.
        return ints(cell for cells in owned for cell in cells), (sizes.cumsum() - sizes).astype(np.intp)

    @cached_property
    def offer_groups(self) -> tuple[Ints, Ints, Ints]:
        """Groups the offers that raise the same needs and suit the same preferences, so that a group is scored once.

        Returns each offer's group, and for each group a row of ones and zeros over needs and another over preferences.
        """
        meters = self.catalog.meters
        traits = [(meters.raised_by(offer_def), meters.attracted_by(offer_def)) for offer_def in self.offer_defs]
        distinct = {trait: index for index, trait in enumerate(dict.fromkeys(traits))}
        raised, suited = ints(needs for needs, _ in distinct), ints(tastes for _, tastes in distinct)
        return ints(distinct[trait] for trait in traits), raised, suited

    @cached_property
    def gated_zones(self) -> list[tuple[Mask, int, Mask]]:
        """For each zone with an occupancy limit and an entrance in it: its cells, its limit and the offers there."""
        tiles = self.catalog.tiles
        gated = []
        for zone in tiles.zones.values():
            if zone.max_occupancy is not None:
                inside = tiles.of_zones([zone.id])
                behind = np.array(
                    [inside[list(self.doors[placed.number])].any() for placed in self.placements], dtype=np.bool_
                )
                if behind[self.seller].any():
                    gated.append((inside, zone.max_occupancy, behind[self.seller]))
        return gated

    # Adjacency

    def _sources(self) -> Iterator[tuple[int, Box, AdjacencyEffect]]:
        """Every adjacency effect in force, with the row of the building that it comes from, or NONE."""
        for piece in self.catalog.scenario.scenery_placements:
            scenery = self.catalog.scenery[piece.definition_id]
            for effect in scenery.adjacency_effects:
                yield NONE, Box.of(scenery, piece.x, piece.y, piece.rotation), effect
        for row, (placed, building) in enumerate(zip(self.placements, self.definitions, strict=True)):
            for effect in building.adjacency_effects:
                yield row, self.boxes[placed.number], effect

    @cached_property
    def nearby(self) -> dict[AdjacencyMetric, Ints]:
        """For each metric, the deltas that reach each building, added up."""
        metrics: tuple[AdjacencyMetric, ...] = ("attractiveness", "noise", "service_demand", "incident_risk")
        sums = {metric: np.zeros(len(self.placements), dtype=np.int64) for metric in metrics}
        doors = [
            (row, door.x, door.y)
            for row, placed in enumerate(self.placements)
            for door in self.entrances[placed.number]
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

    @cached_property
    def need_drift(self) -> Ints | None:
        """What the surroundings add to each need in a tick, by archetype and cell; None if nothing does."""
        tiles, archetypes = self.catalog.tiles, self.catalog.archetypes
        drift = None
        for _, box, effect in self._sources():
            if isinstance(effect.target, NearbyGuests) and effect.metric == "need_drift":
                if drift is None:
                    drift = np.zeros((len(archetypes), tiles.height, tiles.width), dtype=np.int64)
                wanted = effect.target.archetype_ids
                for archetype_id in set(archetypes.ids if wanted is None else wanted):
                    drift[archetypes.index[archetype_id]][box.area(effect.radius_tiles)] += effect.delta
        return None if drift is None else drift.reshape(len(archetypes), tiles.size)


LayoutCache = Callable[[Placements, Placements], Layout]


def layout_cache(catalog: Catalog) -> LayoutCache:
    """Recent layouts by their buildings and sites, so that a state that is decoded or previewed reuses its routes."""
    return lru_cache(max(2, _CELLS_OF_CACHED_LAYOUTS // max(catalog.tiles.size, 512)))(partial(Layout, catalog))
