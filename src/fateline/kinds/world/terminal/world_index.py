"""A view, indexed for drawing and inspecting."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from fateline.kinds.world.rules.view import (
    BuildingView,
    GuestView,
    IncidentView,
    Placed,
    SiteView,
    StaffView,
    TerrainView,
    WorldView,
)

Cell = tuple[int, int]


def cells_of(x: int, y: int, width: int, height: int) -> Iterator[Cell]:
    return ((x + across, y + down) for down in range(height) for across in range(width))


class WorldIndex:
    def __init__(self, view: WorldView) -> None:
        self.view = view
        self.options = {option.definition_id: option for option in view.build_options}
        self.roles = {option.definition_id: option for option in view.staff_options}
        self.products = {product.id: product for product in view.catalog.products}
        self.buildings = {building.id: building for building in view.buildings}
        self.zones = {zone.id: zone for zone in view.map.zone_areas}
        self._terrain = {terrain.id: terrain for terrain in view.catalog.terrain}

    def name_of(self, structure: Placed) -> str:
        return self.options[structure.definition_id].text.name

    def terrain_at(self, cell: Cell) -> TerrainView:
        return self._terrain[self._terrain_overrides.get(cell, self.view.map.default_terrain_id)]

    @cached_property
    def _terrain_overrides(self) -> dict[Cell, str]:
        return {(each.position.x, each.position.y): each.terrain_id for each in self.view.map.terrain_overrides}

    @cached_property
    def structures(self) -> dict[Cell, BuildingView | SiteView]:
        standing: list[BuildingView | SiteView] = [*self.view.buildings, *self.view.construction_sites]
        return {
            cell: structure
            for structure in standing
            for cell in cells_of(structure.x, structure.y, structure.width, structure.height)
        }

    @cached_property
    def doors(self) -> dict[Cell, BuildingView]:
        entered = (each for each in self.view.buildings if self.options[each.definition_id].operation == "service")
        return {(door.x, door.y): building for building in entered for door in building.entrances}

    @cached_property
    def scenery(self) -> dict[Cell, Placed]:
        return {cell: s for s in self.view.map.scenery for cell in cells_of(s.x, s.y, s.width, s.height)}

    @cached_property
    def gates(self) -> set[Cell]:
        return {(gate.x, gate.y) for gate in (*self.view.map.spawn_points, *self.view.map.exits)}

    @cached_property
    def guests(self) -> dict[Cell, list[GuestView]]:
        found = defaultdict(list)
        for guest in self.view.guests:
            found[guest.x, guest.y].append(guest)
        return dict(found)

    @cached_property
    def staff(self) -> dict[Cell, list[StaffView]]:
        found = defaultdict(list)
        for member in self.view.staff:
            found[member.x, member.y].append(member)
        return dict(found)

    @cached_property
    def incidents(self) -> dict[Cell, list[IncidentView]]:
        found = defaultdict(list)
        for incident in self.view.incidents:
            if spot := incident.position or self.buildings.get(incident.building_id or ""):
                found[spot.x, spot.y].append(incident)
        return dict(found)

    def building_at(self, cell: Cell) -> BuildingView | None:
        structure = self.structures.get(cell)
        return structure if isinstance(structure, BuildingView) else None
