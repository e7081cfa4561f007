"""Whether something may stand at a place. The `build` action, validation and adoption all ask here."""

from __future__ import annotations

from fateline.kinds.world.rules.content import (
    BesideTerrain,
    Building,
    DistanceFromZone,
    InZone,
    OnTerrain,
    Placeable,
    PlacementRule,
)
from fateline.kinds.world.rules.routes import connects
from fateline.kinds.world.rules.tables import Mask, count
from fateline.kinds.world.rules.tilemap import Box, Ground, entrances_of


def scenery_fault(ground: Ground, definition: Placeable, x: int, y: int, rotation: int) -> str | None:
    """The reason code that refuses a piece of scenery, if any."""
    box = Box.of(definition, x, y, rotation)
    if fault := _fit_fault(ground, definition, box, rotation):
        return fault
    return None if _obeys_rules(ground, definition, box) else "placement_terrain_unsuitable"


def building_fault(
    ground: Ground, covered: Mask, definition: Building, x: int, y: int, rotation: int, reached: Mask | None = None
) -> str | None:
    """The first reason code that refuses a building, given the cells that others cover.

    `reached` spares the search for a route: it marks cells known to be reachable with this building standing.
    """
    box = Box.of(definition, x, y, rotation)
    if fault := _fit_fault(ground, definition, box, rotation):
        return fault
    if ground.in_rows(covered)[box.area()].any():
        return "placement_overlaps"
    if not ground.in_rows(ground.buildable)[box.area()].all() or not _obeys_rules(ground, definition, box):
        return "placement_terrain_unsuitable"
    doors = ground.cells(entrances_of(definition, x, y, rotation))
    if reached is not None and reached[list(doors)].any():
        return None
    passable = ground.walkable & ~covered & ~ground.covered_by([box])
    return None if connects(ground, passable, ground.spawn_points, doors) else "placement_unreachable"


def _fit_fault(ground: Ground, definition: Placeable, box: Box, rotation: int) -> str | None:
    if rotation not in definition.allowed_rotations:
        return "placement_terrain_unsuitable"
    return None if ground.holds(box) else "placement_out_of_bounds"


def _obeys_rules(ground: Ground, definition: Placeable, box: Box) -> bool:
    return all(_obeys(ground, rule, box) for rule in definition.placement_rules)


def _obeys(ground: Ground, rule: PlacementRule, box: Box) -> bool:
    rows, columns = box.area()
    match rule:
        case OnTerrain():
            return bool(ground.in_rows(ground.of_terrain(rule.terrain_ids))[rows, columns].all())
        case BesideTerrain():
            wanted = ground.in_rows(ground.of_terrain(rule.terrain_ids))
            taller, wider = box.area(margin=1)
            edges = count(wanted[taller, columns]) + count(wanted[rows, wider]) - 2 * count(wanted[rows, columns])
            return edges >= rule.minimum_edges
        case InZone():
            inside = ground.in_rows(ground.of_zones(rule.zone_ids))[rows, columns]
            return bool(inside.all() if rule.mode == "inside" else not inside.any())
        case DistanceFromZone():
            zones = ground.of_zones(rule.zone_ids)
            if not zones.any():
                return False
            tiles = int(ground.tiles_from(zones).reshape(ground.height, ground.width)[rows, columns].min())
            return tiles >= rule.minimum_tiles and (rule.maximum_tiles is None or tiles <= rule.maximum_tiles)
