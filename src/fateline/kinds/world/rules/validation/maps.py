"""What can only be checked on a map: positions, the cost of steps, the way out, and a scenario's placements."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from fateline.core.canonical import Trail
from fateline.core.findings import quoted
from fateline.core.kind import CONTENT
from fateline.kinds.world.rules import limits
from fateline.kinds.world.rules.catalog import Shelf
from fateline.kinds.world.rules.content import ExplicitEdges, Map, Placeable, Pos, Scenario, Service, Terrain
from fateline.kinds.world.rules.messages import REASONS
from fateline.kinds.world.rules.placement import building_fault, scenery_fault
from fateline.kinds.world.rules.routes import UNREACHABLE, reached_from, search
from fateline.kinds.world.rules.tilemap import Box, Ground
from fateline.kinds.world.rules.validation.checker import Checker


def check_maps(checker: Checker) -> None:
    content, terrain = checker.content, Shelf(checker.content.terrain)
    if len(content.maps) > limits.MAPS or len(content.scenarios) > limits.SCENARIOS:
        return
    grounds = {
        plan.id: _check_map(checker, plan, terrain, (*CONTENT, "maps", index))
        for index, plan in enumerate(content.maps)
    }
    for index, scenario in enumerate(content.scenarios):
        if ground := grounds.get(scenario.map_id):
            _check_placements(checker, scenario, ground, (*CONTENT, "scenarios", index))


def _positions(plan: Map) -> Iterator[tuple[Trail, Pos]]:
    for index, override in enumerate(plan.terrain_overrides):
        yield ("terrainOverrides", index, "position"), override.position
    for key, points in (("spawnPoints", plan.spawn_points), ("exits", plan.exits)):
        yield from (((key, index), point) for index, point in enumerate(points))
    for number, zone in enumerate(plan.zones):
        yield from ((("zones", number, "cells", index), cell) for index, cell in enumerate(zone.cells))
    for index, edge in enumerate(plan.topology.edges if isinstance(plan.topology, ExplicitEdges) else ()):
        yield ("topology", "edges", index, "from"), edge.source
        yield ("topology", "edges", index, "to"), edge.to


def _check_map(checker: Checker, plan: Map, terrain: Shelf[Terrain], trail: Trail) -> Ground | None:
    """The map's ground, if it is sound enough to place things on."""
    report, errors = checker.report, checker.report.error_count
    if not (0 < plan.width <= limits.MAP_SIDE and 0 < plan.height <= limits.MAP_SIDE):
        return None
    for steps, at in _positions(plan):
        if not (0 <= at.x < plan.width and 0 <= at.y < plan.height):
            message = f"({at.x}, {at.y}) is off the map, which is {plan.width} by {plan.height}."
            report.error("position_out_of_bounds", (*trail, *steps), message)
    painted = {override.position: override.terrain_id for override in plan.terrain_overrides}
    used = {plan.default_terrain_id, *(override.terrain_id for override in plan.terrain_overrides)}

    def terrain_at(position: Pos) -> Terrain | None:
        return terrain.get(painted.get(position, plan.default_terrain_id))

    for key, code, points in (("spawnPoints", "spawn", plan.spawn_points), ("exits", "exit", plan.exits)):
        for index, point in enumerate(points):
            if (under := terrain_at(point)) and not under.walkable:
                message = f"({point.x}, {point.y}) is {quoted(under.id)}, which can't be walked."
                report.error(f"{code}_not_traversable", (*trail, key, index), message)
    if isinstance(plan.topology, ExplicitEdges):
        _check_edges(checker, plan.topology, [terrain_at(edge.to) for edge in plan.topology.edges], trail)
    else:
        for index, entry in enumerate(checker.content.terrain):
            if entry.id in used and entry.walkable:
                checker.between(entry.move_cost, 1, (*CONTENT, "terrain", index, "moveCost"), "invalid_edge_cost")
    if report.error_count > errors or not used <= terrain.keys() or not plan.spawn_points:
        return None
    ground = Ground(plan, terrain)
    if ground.move_cost.max() > limits.STEP_COST or not 0 < len(plan.exits) <= limits.EXITS:
        return None
    _check_the_way_out(checker, ground, trail)
    return ground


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


def _check_the_way_out(checker: Checker, ground: Ground, trail: Trail) -> None:
    topology = ground.map.topology
    if isinstance(topology, ExplicitEdges) and not any(edge.allowed for edge in topology.edges):
        return
    costs = search(ground, ground.walkable, ground.exits)
    for index, point in enumerate(ground.map.spawn_points):
        if costs[ground.cell(point)] == UNREACHABLE:
            message = f"guests who arrive at ({point.x}, {point.y}) can't reach an exit."
            checker.report.warn("disconnected_map", (*trail, "spawnPoints", index), message)


def _can_be_placed(checker: Checker, entry: Placeable | None) -> bool:
    """Whether a definition is free of the faults that have been reported already and would mislead here."""
    if entry is None or not entry.allowed_rotations or min(entry.footprint.width, entry.footprint.height) < 1:
        return False
    named = [name for rule in entry.placement_rules for name in getattr(rule, "terrain_ids", ())]
    return all(name in checker.ids["terrain"] for name in named)


def _check_placements(checker: Checker, scenario: Scenario, ground: Ground, trail: Trail) -> None:
    buildings, scenery = Shelf(checker.content.buildings), Shelf(checker.content.scenery)
    entries = [buildings.get(placed.definition_id) for placed in scenario.building_placements]
    offers = sum(max(1, len(e.operation.products)) if e and isinstance(e.operation, Service) else 1 for e in entries)
    at = (*trail, "buildingPlacements")
    if not checker.within_limit(offers, limits.offers_on(ground.size), at, "the number of offers on this map"):
        return

    def refuse(code: str, steps: Trail, name: str, x: int, y: int) -> None:
        checker.report.error(code, (*trail, *steps), f"{quoted(name)} can't go at ({x}, {y}). {REASONS[code]}")

    # What can be reached with every building standing could be reached before the later ones were.
    planned = zip(scenario.building_placements, entries, strict=True)
    boxes = (Box.of(entry, placed.x, placed.y, placed.rotation) for placed, entry in planned if entry)
    reached = reached_from(
        ground, ground.walkable & ~ground.covered_by(filter(ground.holds, boxes)), ground.spawn_points
    )
    covered = np.zeros(ground.size, dtype=np.bool_)
    for index, (placed, entry) in enumerate(zip(scenario.building_placements, entries, strict=True)):
        if entry and entry.entrances and _can_be_placed(checker, entry):
            if code := building_fault(ground, covered, entry, placed.x, placed.y, placed.rotation, reached):
                refuse(code, ("buildingPlacements", index), entry.id, placed.x, placed.y)
            else:
                ground.in_rows(covered)[Box.of(entry, placed.x, placed.y, placed.rotation).area()] = True
    for index, each in enumerate(scenario.scenery_placements[: limits.SCENERY_PLACEMENTS]):
        piece = scenery.get(each.definition_id)
        sound = piece is not None and _can_be_placed(checker, piece)
        if piece and sound and (code := scenery_fault(ground, piece, each.x, each.y, each.rotation)):
            refuse(code, ("sceneryPlacements", index), piece.id, each.x, each.y)
