"""Each finding, by one edit to a sound world."""

import copy

import pytest

import fateline
from fateline.authoring import build
from tests.world.support import FAIRGROUND, Park, faults_of, world

DOCUMENT = build(FAIRGROUND)
WEAR = {"kind": "building_meter_delta", "meter": "wear", "delta": 1, "buildings": {"kind": "all"}}
WATER = {"x": 10, "y": 0}


def nested(depth):
    return {"kind": "not", "condition": nested(depth - 1)} if depth else {"kind": "constant", "value": False}


def edited(*edits):
    document = copy.deepcopy(DOCUMENT)
    for path, value in edits:
        *steps, last = [
            int(step) if step.isdigit() else step for step in path.replace("[", ".").replace("]", "").split(".")
        ]
        holder = document["campaign"]
        for step in ("content", *steps):
            holder = holder[step]
        holder[last] = value
    return document


@pytest.mark.parametrize(
    ("path", "value", "code", "inside"),
    [
        ("maps[0].width", "wide", "invalid_world_graph_content", ""),
        ("incidents[0].severity", "dire", "invalid_world_graph_content", ""),
        ("needs", {}, "invalid_array", ""),
        ("scenarios[0].guestSpawning.pool", [], "invalid_array", ""),
        ("guestArchetypes[0].priceResistance.points", [], "invalid_array", ""),
        ("products[0]", 3, "invalid_definition", ""),
        ("products[0].text", {}, "invalid_definition_text", ""),
        ("achievements[0].id", "a.b", "invalid_id", ""),
        ("startScenarioId", "", "invalid_id", ""),
        ("scenarios[0].guestSpawning.pool[1].archetypeId", "adult", "duplicate_id", ""),
        ("ticksPerDay", 0, "invalid_integer", ""),
        ("guestArchetypes[0].stayTicks", {"min": 2, "max": 1}, "invalid_integer", ""),
        ("products[0].price.defaultCents", 10**6, "invalid_integer", ""),
        ("products[0].unitCostCents", 0.5, "unsafe_integer", ""),
        ("maps[0].zones[0].text.nameKey", "nope", "missing_string_key", ""),
        ("startScenarioId", "nope", "unknown_reference", ""),
        ("buildings[5].operation.products[1].productId", "nope", "unknown_reference", ""),
        ("products[1].effects[0].definitionId", "mood", "unknown_reference", ""),
        ("scenarios[0].unlockedContent[0].id", "nope", "unknown_reference", ""),
        ("maps[0].zones[0].cells[0]", {"x": -1, "y": 0}, "position_out_of_bounds", ""),
        ("maps[0].spawnPoints", [], "missing_spawn", ""),
        ("maps[0].exits", [], "missing_exit", ""),
        ("maps[0].spawnPoints[0]", WATER, "spawn_not_traversable", ""),
        ("maps[0].exits[0]", WATER, "exit_not_traversable", ""),
        ("terrain[0].moveCost", 0, "invalid_edge_cost", ""),
        ("scenery[0].footprint.width", 0, "invalid_footprint", ""),
        ("buildings[2].entrances", [], "invalid_building_geometry", ""),
        ("policies[0].activationCostCents", -1, "invalid_cost", ""),
        ("buildings[5].operation.products[0].initialUnits", 7, "invalid_inventory", ""),
        ("staffRoles[0].workRates[0].effortPerTick", 0, "invalid_work_rate", ""),
        ("buildings[0].initialWear", 0, "invalid_initial_wear", ""),
        ("failures[0].condition", {}, "invalid_condition", ""),
        ("failures[0].condition", {"kind": "any", "conditions": []}, "invalid_condition", ".conditions"),
        ("failures[0].condition.op", "about", "invalid_condition", ""),
        ("failures[0].condition", nested(33), "condition_depth_exceeded", ".condition" * 33),
        ("failures[0].onTriggered", {}, "invalid_effect", ""),
        ("failures[0].onTriggered[0]", {"kind": "explode"}, "invalid_effect", ""),
        ("failures[0].onTriggered[0].amount", -1, "invalid_counter_increment", ""),
        ("failures[0].onTriggered[0].amount", "1", "invalid_counter_increment", ""),
        ("failures[0].onTriggered[0]", WEAR, "undeferrable_building_meter_effect", ""),
        ("scenarios[0].timeLimitFailureId", "ruin", "invalid_time_limit_pair", ""),
        ("maps[0].width", 10**9, "limit_exceeded", ""),
        ("scenarios[0].guestSpawning.maxActiveGuests", 20_001, "limit_exceeded", ""),
        ("maxTicksPerAction", 10_001, "limit_exceeded", ""),
    ],
)
def test_one_fault_gives_one_finding_at_its_path(path, value, code, inside):
    assert faults_of(edited((path, value))) == [(code, f"content.{path}{inside}")]


@pytest.mark.parametrize(
    ("x", "y", "code"),
    [(11, 0, "out_of_bounds"), (5, 0, "overlaps"), (0, 1, "terrain_unsuitable"), (0, 0, "unreachable")],
)
def test_a_scenarios_buildings_are_placed_by_the_rules_of_play(x, y, code):
    placed = {"definitionId": "cart", "x": x, "y": y, "rotation": 180, "open": True}
    path = "scenarios[0].buildingPlacements[1]"
    assert faults_of(edited((path, placed))) == [(f"placement_{code}", f"content.{path}")]


def test_every_fault_is_reported_unless_the_shape_is_past_reading():
    edits = [("ticksPerDay", 1.5), ("failures[0].condition", 3), ("buildings[0].initialWear", 0)]
    assert [code for code, _ in faults_of(edited(*edits))] == [
        "unsafe_integer",
        "invalid_condition",
        "invalid_initial_wear",
    ]
    assert "invalid_initial_wear" not in dict(faults_of(edited(*edits, ("needs", None))))
    assert faults_of(edited(("failures[0].condition", nested(32)))) == []


def test_warnings():
    legend = {"I": {"terrain": "path", "gate": "in"}, "O": {"terrain": "path", "gate": "out"}}
    warnings = fateline.load_registry([world("I~O", legend=legend, objectives={})]).warnings
    assert {finding.code for finding in warnings} == {"disconnected_map", "inert_scenario"}


def test_a_batch_past_the_limit_is_refused():
    park = Park.of(batch=50)
    assert (park.attempt("advance_ticks", ticks=10**15), park.view.tick) == ("tick_limit_reached", 0)
