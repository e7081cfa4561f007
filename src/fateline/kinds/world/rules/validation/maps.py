"""The checks that need a map: positions, step costs, a route to an exit, and a scenario's placements."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from fateline.core.canonical import Trail
from fateline.core.findings import quoted
from fateline.core.kind import CONTENT
from fateline.kinds.world.rules import limits
from fateline.kinds.world.rules.catalog import DefinitionIndex
from fateline.kinds.world.rules.content import ExplicitEdges, Map, Placeable, Pos, Scenario, Service, Terrain
from fateline.kinds.world.rules.messages import REASONS
from fateline.kinds.world.rules.placement import building_fault, scenery_fault
from fateline.kinds.world.rules.routes import UNREACHABLE, reached_from, search
from fateline.kinds.world.rules.tilemap import Box, TileMap
from fateline.kinds.world.rules.validation.checker import Checker


def check_maps(checker: Checker) -> None:
    content, terrain = checker.content, DefinitionIndex(checker.content.terrain)
    if len(content.maps) > limits.MAPS or len(content.scenarios) > limits.SCENARIOS:
        return
    tilemaps = {
        map_def.id: _check_map(checker, map_def, terrain, (*CONTENT, "maps", index))
        for index, map_def in enumerate(content.maps)
    }
    for index, scenario in enumerate(content.scenarios):
        if tiles := tilemaps.get(scenario.map_id):
            _check_placements(checker, scenario, tiles, (*CONTENT, "scenarios", index))


def _positions(map_def: Map) -> Iterator[tuple[Trail, Pos]]:
    for index, override in enumerate(map_def.terrain_overrides):
        yield ("terrainOverrides", index, "position"), override.position
    for key, points in (("spawnPoints", map_def.spawn_points), ("exits", map_def.exits)):
        yield from (((key, index), point) for index, point in enumerate(points))
    for number, zone in enumerate(map_def.zones):
        yield from ((("zones", number, "cells", index), cell) for index, cell in enumerate(zone.cells))
    for index, edge in enumerate(map_def.topology.edges if isinstance(map_def.topology, ExplicitEdges) else ()):
        yield ("topology", "edges", index, "from"), edge.source
        yield ("topology", "edges", index, "to"), edge.to


def _check_map(checker: Checker, map_def: Map, terrain: DefinitionIndex[Terrain], trail: Trail) -> TileMap | None:
    """The tile map, if it is valid enough to check placements on."""
    report, errors = checker.report, checker.report.error_count
    if not (0 < map_def.width <= limits.MAP_SIDE and 0 < map_def.height <= limits.MAP_SIDE):
        return None
    for steps, at in _positions(map_def):
        if not (0 <= at.x < map_def.width and 0 <= at.y < map_def.height):
            message = f"({at.x}, {at.y}) is off the map, which is {map_def.width} by {map_def.height}."
            report.error("position_out_of_bounds", (*trail, *steps), message)
    painted = {override.position: override.terrain_id for override in map_def.terrain_overrides}
    used = {map_def.default_terrain_id, *(override.terrain_id for override in map_def.terrain_overrides)}

    def terrain_at(position: Pos) -> Terrain | None:
        return terrain.get(painted.get(position, map_def.default_terrain_id))

    for key, code, points in (("spawnPoints", "spawn", map_def.spawn_points), ("exits", "exit", map_def.exits)):
        for index, point in enumerate(points):
            if (under := terrain_at(point)) and not under.walkable:
                message = f"({point.x}, {point.y}) is {quoted(under.id)}, which can't be walked."
                report.error(f"{code}_not_traversable", (*trail, key, index), message)
    if isinstance(map_def.topology, ExplicitEdges):
        _check_edges(checker, map_def.topology, [terrain_at(edge.to) for edge in map_def.topology.edges], trail)
    else:
        for index, entry in enumerate(checker.content.terrain):
            if entry.id in used and entry.walkable:
                checker.between(entry.move_cost, 1, (*CONTENT, "terrain", index, "moveCost"), "invalid_edge_cost")
    if report.error_count > errors or not used <= terrain.keys() or not map_def.spawn_points:
        return None
    tiles = TileMap(map_def, terrain)
    if tiles.move_cost.max() > limits.STEP_COST or not 0 < len(map_def.exits) <= limits.EXITS:
        return None
    _check_exits(checker, tiles, trail)
    return tiles


def _check_edges(checker: Checker, topology: ExplicitEdges, ends: Sequence[Terrain | None], trail: Trail) -> None:
    trail = (*trail, "topology", "edges")
    for index, (edge, end) in enumerate(zip(topology.edges, ends, strict=True)):
        least = max(1, 1 - end.move_cost) if end and end.walkable and edge.allowed else 1
        checker.between(edge.edge_cost, least, (*trail, index, "edgeCost"), "invalid_edge_cost")
    leaving = Counter(edge.source for edge in topology.edges if edge.allowed)
    most = max(leaving.values(), default=0)
    checker.within_limit(most, limits.EDGES_FROM_A_CELL, trail, "the number of edges from one cell")
    if not leaving:
        checker.report.warn("disconnected_map", trail, "no edge is allowed, so nobody can move.")


def _check_exits(checker: Checker, tiles: TileMap, trail: Trail) -> None:
    topology = tiles.map.topology
    if isinstance(topology, ExplicitEdges) and not any(edge.allowed for edge in topology.edges):
        return
    costs = search(tiles, tiles.walkable, tiles.exits)
    for index, point in enumerate(tiles.map.spawn_points):
        if costs[tiles.cell(point)] == UNREACHABLE:
            message = f"guests who arrive at ({point.x}, {point.y}) can't reach an exit."
            checker.report.warn("disconnected_map", (*trail, "spawnPoints", index), message)


def _can_be_placed(checker: Checker, entry: Placeable | None) -> bool:
    """False for a definition with errors that are already reported and would cause misleading ones here."""
    if entry is None or not entry.allowed_rotations or min(entry.footprint.width, entry.footprint.height) < 1:
        return False
    named = [name for rule in entry.placement_rules for name in getattr(rule, "terrain_ids", ())]
    return all(name in checker.ids["terrain"] for name in named)


def _check_placements(checker: Checker, scenario: Scenario, tiles: TileMap, trail: Trail) -> None:
    buildings, scenery = DefinitionIndex(checker.content.buildings), DefinitionIndex(checker.content.scenery)
    entries = [buildings.get(placed.definition_id) for placed in scenario.building_placements]
    offers = sum(max(1, len(e.operation.products)) if e and isinstance(e.operation, Service) else 1 for e in entries)
    at = (*trail, "buildingPlacements")
    if not checker.within_limit(offers, limits.offers_on(tiles.size), at, "the number of offers on this map"):
        return

    def refuse(code: str, steps: Trail, name: str, x: int, y: int) -> None:
        checker.report.error(code, (*trail, *steps), f"{quoted(name)} can't go at ({x}, {y}). {REASONS[code]}")

    # A cell that is reachable with every building placed is reachable with fewer, so one search serves for most.
    planned = zip(scenario.building_placements, entries, strict=True)
    boxes = (Box.of(entry, placed.x, placed.y, placed.rotation) for placed, entry in planned if entry)
    reached = reached_from(tiles, tiles.walkable & ~tiles.covered_by(filter(tiles.holds, boxes)), tiles.spawn_points)
    covered = np.zeros(tiles.size, dtype=np.bool_)
    for index, (placed, entry) in enumerate(zip(scenario.building_placements, entries, strict=True)):
        if entry and entry.entrances and _can_be_placed(checker, entry):
            if code := building_fault(tiles, covered, entry, placed.x, placed.y, placed.rotation, reached):
                refuse(code, ("buildingPlacements", index), entry.id, placed.x, placed.y)
            else:
                tiles.in_rows(covered)[Box.of(entry, placed.x, placed.y, placed.rotation).area()] = True
    for index, each in enumerate(scenario.scenery_placements[: limits.SCENERY_PLACEMENTS]):
        piece = scenery.get(each.definition_id)
        is_valid = piece is not None and _can_be_placed(checker, piece)
        if piece and is_valid and (code := scenery_fault(tiles, piece, each.x, each.y, each.rotation)):
            refuse(code, ("sceneryPlacements", index), piece.id, each.x, each.y)
