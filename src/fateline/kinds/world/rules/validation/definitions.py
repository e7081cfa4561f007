"""The checks on each definition that do not depend on a map. Most are rows of a table, by field name."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import msgspec

from fateline.core.canonical import Trail
from fateline.core.findings import quoted
from fateline.core.kind import CONTENT
from fateline.core.rng import MAX_DRAW
from fateline.kinds.world.rules import content as c
from fateline.kinds.world.rules import language as lang
from fateline.kinds.world.rules import limits
from fateline.kinds.world.rules.validation.checker import Checker
from fateline.kinds.world.rules.validation.shape import CATALOGUES


def _each(value: Any, fields: str) -> dict[str, Any]:
    return dict.fromkeys(fields.split(), value)


# In these tables a key is a field's name, in any class, or `Class.field`, which takes precedence.
_REFERENCES: Mapping[str, str] = {
    **_each("terrain", "default_terrain_id terrain_id terrain_ids"),
    **_each("zones", "zone_id zone_ids"),
    **_each("buildings", "building_definition_id definition_ids BuildingPlacement.definition_id"),
    **_each("guest_archetypes", "archetype_id archetype_ids"),
    **_each("incidents", "incident_definition_id accepted_incident_ids"),
    **_each("objectives", "objective_id objective_ids"),
    **_each("policies", "policy_id active_policy_ids"),
    "product_id": "products",
    "role_id": "staff_roles",
    "need_id": "needs",
    "failure_ids": "failures",
    "map_id": "maps",
    "Placement.definition_id": "scenery",
}
_LEAST: Mapping[str, tuple[int, str]] = {
    **_each(
        (1, "invalid_integer"),
        """ticks_per_day max_ticks_per_action Map.width Map.height every_ticks weight move_ticks_per_tile
        required_duration_ticks""",
    ),
    **_each(
        (0, "invalid_integer"),
        """construction_work service_ticks base_service_ticks queue_max_length count units_per_service radius_tiles
        initial_cleanliness max_active_guests cooldown_ticks selection_weight""",
    ),
    **_each(
        (0, "invalid_cost"),
        """construction_cost_cents operating_cost_cents_per_day unit_cost_cents hire_cost_cents wage_cents_per_day
        minimum_cents maximum_cents default_cents activation_cost_cents deactivation_cost_cents""",
    ),
    **_each((0, "invalid_inventory"), "initial_units capacity"),
    **_each((1, "invalid_footprint"), "Footprint.width Footprint.height"),
    "effort_per_tick": (1, "invalid_work_rate"),
    "initial_wear": (1, "invalid_initial_wear"),
    "CounterIncrement.amount": (0, "invalid_counter_increment"),
    "StartIncident.amount": (0, "invalid_effect"),
}
_PERCENTAGES = frozenset({"initial_wear", "initial_cleanliness"})
_LIMITS: Mapping[str, int] = {
    **_each(
        limits.WEIGHT,
        """preference_utility_per_point quality_utility_per_point attractiveness_utility_per_point
        travel_penalty_per_cost queue_penalty_per_tick safety_penalty_per_point AdjacencyEffect.delta service_ticks
        base_service_ticks weight selection_weight""",
    ),
    **_each(
        limits.METER,
        """input output GuestMeterDelta.delta BuildingMeterDelta.delta StartIncident.amount units_per_service
        switch_threshold_utility""",
    ),
    **_each(limits.MAP_SIDE, "width height"),
    **_each(limits.STEP_COST, "move_cost edge_cost"),
    "max_ticks_per_action": limits.TICKS_PER_ACTION,
    "max_active_guests": limits.GUESTS,
    "count": limits.STAFF,
}
_LONGEST: Mapping[str, int] = {
    **{f"WorldContent.{name}": limits.CATALOGUE_ENTRIES for name in CATALOGUES},
    **{f"WorldContent.{n}": limits.METERS_OF_A_KIND for n in ("needs", "guest_conditions", "opinions", "preferences")},
    "WorldContent.maps": limits.MAPS,
    "WorldContent.scenarios": limits.SCENARIOS,
    "WorldContent.guest_archetypes": limits.ARCHETYPES,
    "zones": limits.ZONES,
    "exits": limits.EXITS,
    "entrances": limits.ENTRANCES,
    "adjacency_effects": limits.ADJACENCY_EFFECTS,
    "scenery_placements": limits.SCENERY_PLACEMENTS,
}
_NEVER_EMPTY: Mapping[str, tuple[str, str]] = {
    "points": ("invalid_array", "a curve needs at least one point."),
    "pool": ("invalid_array", "the pool needs at least one kind of guest."),
    "spawn_points": ("missing_spawn", "a map needs a cell where guests arrive."),
    "exits": ("missing_exit", "a map needs a cell where guests leave."),
    "entrances": ("invalid_building_geometry", "a building needs an entrance."),
    "allowed_rotations": ("invalid_building_geometry", "at least one rotation must be allowed."),
    **_each(("invalid_condition", "it needs at least one condition."), "AllOf.conditions AnyOf.conditions"),
}
_METERS = {"need": "needs", "condition": "guest_conditions", "opinion": "opinions", "preference": "preferences"}
_ENTITIES = {"building": "buildings", "guest": "guest_archetypes", "staff": "staff_roles"}

_FieldCheck = Callable[[Checker, Any, Trail], object]


def check_definitions(checker: Checker, part: Any, trail: Trail = CONTENT, depth: int = 0) -> None:
    """Check a part of the content and all within it. `depth` counts the conditions that this part is inside."""
    if isinstance(part, lang.Condition):
        if depth > limits.CONDITION_DEPTH:
            message = f"conditions may be nested {limits.CONDITION_DEPTH} deep at most."
            checker.report.error("condition_depth_exceeded", trail, message)
            return
        depth += 1
    shape: type = type(part)
    fields, rules = _checks_for(shape)
    for name, key, checks in fields:
        if (value := getattr(part, name)) is None:
            continue
        here = (*trail, key)
        if checks and not all(check(checker, value, here) for check in checks):
            continue
        if isinstance(value, msgspec.Struct) and not isinstance(value, c.Pos):
            check_definitions(checker, value, here, depth)
        elif isinstance(value, tuple) and value and not isinstance(value[0], str | int | c.Pos):
            for index, item in enumerate(value):
                check_definitions(checker, item, (*here, index), depth)
    for rule in rules:
        rule(checker, part, trail)


@cache
def _checks_for(shape: type[msgspec.Struct]) -> tuple[list[tuple[str, str, list[_FieldCheck]]], list[_FieldCheck]]:
    """The checks on each field of a class, and those on the whole of it."""
    names = zip(shape.__struct_fields__, shape.__struct_encode_fields__, strict=True)
    fields = [(name, key, _field_checks(shape, name)) for name, key in names]
    return fields, [rule for base, rule in _RULES if issubclass(shape, base)]


def _field_checks(shape: type, name: str) -> list[_FieldCheck]:
    def row(table: Mapping[str, Any]) -> Any:
        return table.get(f"{shape.__name__}.{name}", table.get(name))

    checks: list[_FieldCheck] = []
    if catalogue := row(_REFERENCES):
        checks.append(lambda checker, value, trail: _refer(checker, catalogue, value, trail))
    if least := row(_LEAST):
        checks.append(lambda checker, value, trail: checker.between(value, least[0], trail, least[1]))
    if name in _PERCENTAGES:
        checks.append(lambda checker, value, trail: checker.between(value, min(0, value), trail, most=100))
    if limit := row(_LIMITS):
        checks.append(lambda checker, value, trail: checker.within_limit(value, limit, trail))
    if longest := row(_LONGEST):
        checks.append(lambda checker, value, trail: checker.max_length(value, longest, trail))
    if empty := row(_NEVER_EMPTY):
        checks.append(lambda checker, value, trail: checker.non_empty(value, trail, *empty))
    return checks


def _refer(checker: Checker, catalogue: str, names: str | tuple[str, ...], trail: Trail) -> bool:
    if isinstance(names, str):
        return checker.refer(catalogue, names, trail)
    return sum(checker.refer(catalogue, name, (*trail, index)) for index, name in enumerate(names)) == len(names)


def _ordered(checker: Checker, low: int, high: int, trail: Trail) -> bool:
    if low > high:
        checker.report.error("invalid_integer", trail, f"the least, {low:,}, is above the most, {high:,}.")
    return low <= high


def _root(checker: Checker, content: c.WorldContent, trail: Trail) -> None:
    if checker.well_formed(content.start_scenario_id, (*trail, "startScenarioId")):
        checker.refer("scenarios", content.start_scenario_id, (*trail, "startScenarioId"))
    for name, key in CATALOGUES.items():
        checker.distinct((entry.id for entry in getattr(content, name)), (*trail, key))


def _entry(checker: Checker, entry: c.Definition, trail: Trail) -> None:
    checker.well_formed(entry.id, (*trail, "id"))
    for field, key in (("nameKey", entry.text.name_key), ("descriptionKey", entry.text.description_key)):
        checker.report.require("missing_string_key", (*trail, "text", field), "text for the key", key, checker.strings)


def _range(checker: Checker, values: c.Range, trail: Trail) -> None:
    if _ordered(checker, values.min, values.max, trail):
        checker.within_limit(values.max - values.min, MAX_DRAW - 1, trail, "the width of the range")
    if trail[-1] == "initial":
        checker.within_limit(max(values.min, values.max, key=abs), limits.METER, trail)
    elif trail[-1] in ("patienceTicks", "durationTicks"):
        checker.between(values.min, 0, (*trail, "min"))


def _meter(checker: Checker, meter: c.Meter, trail: Trail) -> None:
    _ordered(checker, meter.minimum, meter.maximum, (*trail, "minimum"))
    checker.within_limit(meter.minimum, limits.METER, (*trail, "minimum"))
    checker.within_limit(meter.maximum, limits.METER, (*trail, "maximum"))


def _curve(checker: Checker, curve: c.Curve, trail: Trail) -> None:
    if len({point.input for point in curve.points}) < len(curve.points):
        checker.report.error("invalid_integer", (*trail, "points"), "two points of the curve have the same input.")


def _price(checker: Checker, band: c.PriceBand, trail: Trail) -> None:
    if _ordered(checker, band.minimum_cents, band.maximum_cents, (*trail, "minimumCents")):
        checker.between(band.default_cents, band.minimum_cents, (*trail, "defaultCents"), most=band.maximum_cents)


def _stock(checker: Checker, sold: c.ServiceProduct, trail: Trail) -> None:
    if sold.initial_units is not None and sold.capacity is not None and sold.initial_units > sold.capacity >= 0:
        message = f"it starts with {sold.initial_units:,} units, but has room for {sold.capacity:,}."
        checker.report.error("invalid_inventory", (*trail, "initialUnits"), message)


def _archetype(checker: Checker, archetype: c.Archetype, trail: Trail) -> None:
    checker.distinct((need.need_id for need in archetype.needs), (*trail, "needs"), "needId")
    for kind in ("condition", "opinion", "preference"):
        names = [profile.definition_id for profile in getattr(archetype, f"{kind}s")]
        checker.distinct(names, (*trail, f"{kind}s"), "definitionId")
        for index, name in enumerate(names):
            checker.refer(_METERS[kind], name, (*trail, f"{kind}s", index, "definitionId"))


def _late_wear(checker: Checker, entry: c.Incident | c.Objective | c.Failure, trail: Trail) -> None:
    if isinstance(entry, c.Incident):
        lists = {"onStart": entry.on_start, "onResolve": entry.on_resolve if entry.duration_ticks else ()}
    elif isinstance(entry, c.Objective):
        lists = {"onCompleted": entry.on_completed}
    else:
        lists = {"onTriggered": entry.on_triggered}
    for key, effects in lists.items():
        for index, effect in enumerate(effects):
            if isinstance(effect, lang.BuildingMeterDelta) and effect.meter == "wear":
                message = (
                    "wear can't change this late in a tick. Change it in a sale, a policy, a scheduled change, "
                    "or when staff end an incident that has no duration."
                )
                checker.report.error("undeferrable_building_meter_effect", (*trail, key, index), message)


def _scenario(checker: Checker, scenario: c.Scenario, trail: Trail) -> None:
    for key, catalogue, listed in (
        ("buildingLimits", "buildings", scenario.building_limits),
        ("staffLimits", "staff_roles", scenario.staff_limits),
    ):
        for index, limit in enumerate(listed):
            checker.refer(catalogue, limit.definition_id, (*trail, key, index, "definitionId"))
    failure_id, at = scenario.time_limit_failure_id, (*trail, "timeLimitFailureId")
    if (scenario.time_limit_ticks is None) != (failure_id is None):
        checker.report.error(
            "invalid_time_limit_pair", at, "give both timeLimitTicks and timeLimitFailureId, or neither."
        )
    if failure_id is not None and failure_id not in scenario.failure_ids:
        checker.report.error("unknown_reference", at, f"{quoted(failure_id)} is not one of the scenario's failures.")
    if not scenario.objective_ids:
        checker.report.warn("inert_scenario", (*trail, "objectiveIds"), "with no objective, it can never be won.")


def _entity_count(checker: Checker, metric: lang.EntityCount, trail: Trail) -> None:
    if metric.definition_id is not None:
        checker.refer(_ENTITIES[metric.entity], metric.definition_id, (*trail, "definitionId"))


_RULES: tuple[tuple[Any, _FieldCheck], ...] = (
    (c.WorldContent, _root),
    (c.Definition, _entry),
    (c.Range, _range),
    (c.Meter, _meter),
    (c.Curve, _curve),
    (c.PriceBand, _price),
    (c.ServiceProduct, _stock),
    (c.Archetype, _archetype),
    (c.Incident | c.Objective | c.Failure, _late_wear),
    (c.Scenario, _scenario),
    (c.Map, lambda checker, map_def, trail: checker.distinct((zone.id for zone in map_def.zones), (*trail, "zones"))),
    (
        c.Service,
        lambda k, part, trail: k.distinct((p.product_id for p in part.products), (*trail, "products"), "productId"),
    ),
    (
        c.Spawning,
        lambda k, part, trail: k.distinct((p.archetype_id for p in part.pool), (*trail, "pool"), "archetypeId"),
    ),
    (lang.Ref, lambda checker, ref, trail: checker.refer(c.CATALOGUE_OF[ref.kind], ref.id, (*trail, "id"))),
    (lang.EntityCount, _entity_count),
    (
        lang.GuestMeterMetric | lang.GuestMeterDelta,
        lambda checker, part, trail: checker.refer(_METERS[part.meter], part.definition_id, (*trail, "definitionId")),
    ),
)
