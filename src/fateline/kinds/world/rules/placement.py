"""Whether a building or scenery may stand at a position, for both the `build` action and validation."""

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
from fateline.kinds.world.rules.tilemap import Box, TileMap, entrances_of


def scenery_fault(tiles: TileMap, definition: Placeable, x: int, y: int, rotation: int) -> str | None:
    """The reason code that refuses a piece of scenery, if any."""
    box = Box.of(definition, x, y, rotation)
    if fault := _fit_fault(tiles, definition, box, rotation):
        return fault
    return None if _obeys_rules(tiles, definition, box) else "placement_terrain_unsuitable"


def building_fault(
    tiles: TileMap, covered: Mask, definition: Building, x: int, y: int, rotation: int, reached: Mask | None = None
) -> str | None:
    """The first reason code that refuses a building, given the cells that others cover.

    `reached` spares the search for a route: it marks cells known to be reachable with this building standing.
    """
    box = Box.of(definition, x, y, rotation)
    if fault := _fit_fault(tiles, definition, box, rotation):
        return fault
    if tiles.in_rows(covered)[box.area()].any():
        return "placement_overlaps"
    if not tiles.in_rows(tiles.buildable)[box.area()].all() or not _obeys_rules(tiles, definition, box):
        return "placement_terrain_unsuitable"
    doors = tiles.cells(entrances_of(definition, x, y, rotation))
    if reached is not None and reached[list(doors)].any():
        return None
    passable = tiles.walkable & ~covered & ~tiles.covered_by([box])
    return None if connects(tiles, passable, tiles.spawn_points, doors) else "placement_unreachable"


def _fit_fault(tiles: TileMap, definition: Placeable, box: Box, rotation: int) -> str | None:
    if rotation not in definition.allowed_rotations:
        return "placement_terrain_unsuitable"
    return None if tiles.holds(box) else "placement_out_of_bounds"


def _obeys_rules(tiles: TileMap, definition: Placeable, box: Box) -> bool:
    return all(_obeys(tiles, rule, box) for rule in definition.placement_rules)


def _obeys(tiles: TileMap, rule: PlacementRule, box: Box) -> bool:
    rows, columns = box.area()
    match rule:
        case OnTerrain():
            return bool(tiles.in_rows(tiles.of_terrain(rule.terrain_ids))[rows, columns].all())
        case BesideTerrain():
            wanted = tiles.in_rows(tiles.of_terrain(rule.terrain_ids))
            taller, wider = box.area(margin=1)
            edges = count(wanted[taller, columns]) + count(wanted[rows, wider]) - 2 * count(wanted[rows, columns])
            return edges >= rule.minimum_edges
        case InZone():
            inside = tiles.in_rows(tiles.of_zones(rule.zone_ids))[rows, columns]
            return bool(inside.all() if rule.mode == "inside" else not inside.any())
        case DistanceFromZone():
            zones = tiles.of_zones(rule.zone_ids)
            if not zones.any():
                return False
            distance = int(tiles.tiles_from(zones).reshape(tiles.height, tiles.width)[rows, columns].min())
            return distance >= rule.minimum_tiles and (rule.maximum_tiles is None or distance <= rule.maximum_tiles)
