"""The root of a world's source: its catalogues, its map, and the one scenario that they make."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from fateline.authoring.forms import (
    COUNT,
    MONEY,
    POSITIVE,
    REFERENCE,
    Cursor,
    Field,
    FieldType,
    Form,
    cents,
    many,
    table,
    word,
)
from fateline.authoring.renames import renamable
from fateline.authoring.shapes import Code, Fields, Number, Text
from fateline.core.canonical import Json
from fateline.core.kind import MIGRATION
from fateline.kinds.world.rules.updates.references import DOMAINS
from fateline.kinds.world.yaml.catalogues import DOMAIN_OF, DROPPED, SECTIONS
from fateline.kinds.world.yaml.conditions import ALWAYS, CONDITION, METRIC, NEVER
from fateline.kinds.world.yaml.definitions import TERRAIN
from fateline.kinds.world.yaml.effects import effects
from fateline.kinds.world.yaml.guests import GUEST
from fateline.kinds.world.yaml.text_map import BASE_TERRAIN, TextMap
from fateline.kinds.world.yaml.values import IDS, TAGGED

_OUT_OF_TIME = "out_of_time"
_DOMAINS = {section: domain for section, domain in DOMAIN_OF.items() if domain in DOMAINS}


def _tests_in(condition: Json) -> Iterator[Json]:
    if condition["kind"] in ("all", "any"):
        for each in condition["conditions"]:
            yield from _tests_in(each)
    else:
        yield condition


def _finish_objective(fields: Fields, made: Json, cursor: Cursor) -> None:
    """Unless the author gives `progress`, an objective's progress is the metric of its first comparison."""
    metric = next(_tests_in(made["completion"])).get("metric")
    counts_itself = metric == {"kind": "objective_progress", "objectiveId": cursor.id}
    made.setdefault("progressMetric", None if counts_itself else metric)
    is_money = (made["progressMetric"] or {}).get("kind") == "finance"
    if "target" in fields:
        inner, target = cursor.inside("target", ("target",), fields.at("target")), fields["target"]
        if not is_money and target != int(target):
            inner.fault("invalid_value", f"expected a whole number, found {target}.")
        made["target"] = cents(target, inner) if is_money else int(target)
    else:
        tests = (test for test in _tests_in(made["completion"]) if test["kind"] == "compare")
        test = next((test for test in tests if test["metric"] == (made["progressMetric"] or metric)), None)
        made["target"] = test["value"] + {"gt": 1, "lt": -1}.get(test["op"], 0) if test else 0


_FOR = Field(POSITIVE, "requiredDurationTicks", "For how many ticks running that must hold.", 1)
_OBJECTIVE = Form(
    "an objective",
    {
        **TAGGED,
        "when": Field(CONDITION, "completion", "What meets it, for good.", NEVER, required=True),
        "for": _FOR,
        "progress": Field(METRIC, "progressMetric", 'The figure shown. The first in "when" if left out.'),
        "target": Field(FieldType(Number()), "", 'What that figure is shown against. Taken from "when" if left out.'),
        "do": Field(effects(), "onCompleted", "What meeting it brings.", []),
    },
    _finish_objective,
)
_FAILURE = Form(
    "a failure",
    {
        **TAGGED,
        "when": Field(CONDITION, "condition", "What loses the game.", NEVER, required=True),
        "for": _FOR,
        "do": Field(effects(), "onTriggered", "What it does as it happens.", []),
    },
)
_CHANGE = Form(
    "a scheduled change",
    {
        "day": Field(COUNT, "", "The day it comes on. The first is day 0."),
        "tick": Field(COUNT, "", "How many ticks into that day."),
        "if": Field(CONDITION, "condition", "It is lost if this does not hold then.", ALWAYS),
        "do": Field(effects(), "effects", "What happens.", [], required=True),
    },
)
_ARRIVALS = Form(
    "the arrivals",
    {
        "every": Field(POSITIVE, "everyTicks", "The ticks from one guest to the next.", 5),
        "most": Field(COUNT, "maxActiveGuests", "Nobody arrives while this many are here.", 200),
    },
)
_LIMITS = Form(
    "the limits",
    {
        "buildings": Field(table(COUNT), "", "By id, the most there may be."),
        "staff": Field(table(COUNT), "", "By role, the most there may be."),
    },
)


def _finish_migration(fields: Fields, made: Json, cursor: Cursor) -> None:
    made["steps"] = []
    for key, op, field, shape in (
        ("renamed", "remap", "map", dict),
        ("removed", "remove", "ids", list),
        ("instead", "default", "id", str),
    ):
        for name, value in fields.section(key).items():
            cursor.inside(name, ("steps", len(made["steps"])), fields[key].at(name))
            made["steps"].append({"op": op, "domain": _DOMAINS[name], field: shape(value)})


_MIGRATION = Form(
    "a migration",
    {
        "from": Field(FieldType(Text()), "fromVersion", "The version whose saves it converts.", "", required=True),
        "renamed": Field(table(table(REFERENCE), tuple(_DOMAINS)), "", "Under buildings and so on, each old: new."),
        "removed": Field(table(many(REFERENCE), tuple(_DOMAINS)), "", "Under buildings and so on, the ids gone."),
        "instead": Field(
            table(REFERENCE, ("buildings", "guests", "staff", "incidents")), "", "What the removed ones turn into."
        ),
    },
    _finish_migration,
)


def _default_entry(form: Form, name: str, section: str, cursor: Cursor) -> Json:
    """A default entry, for one that the author left out."""
    inner = replace(cursor, name=f"{section}.{name}", id=name, trail=("supplied",))
    return {"id": name} | form.lower(cursor.source.section(""), inner)


def _mentioned_terrain(made: Json) -> set[str]:
    rules = [rule for entry in made["buildings"] + made["scenery"] for rule in entry["placementRules"]]
    return {name for rule in rules for name in rule.get("terrainIds", ())}


def _finish(source: Fields, made: Json, cursor: Cursor) -> None:
    draft, text_map = cursor.draft, TextMap(cursor, made)
    text = {"nameKey": draft.campaign["titleKey"], "descriptionKey": draft.description_key}
    made["maps"] = [
        {"id": "map", "text": text} | text_map.map_entry(cursor.inside("map", ("maps", 0), source.at("map")))
    ]
    wanted = text_map.base_terrain_used() | (BASE_TERRAIN.keys() & _mentioned_terrain(made))
    for name in sorted(wanted - source["terrain"].written.keys()):
        traits = dict(zip(("walkable", "buildable", "moveCost"), BASE_TERRAIN[name], strict=True))
        made["terrain"].append(_default_entry(TERRAIN, name, "terrain", cursor) | traits)
    if not made["guestArchetypes"]:
        made["guestArchetypes"] = [_default_entry(GUEST, "guest", "guests", cursor)]

    inner = replace(cursor, trail=(*cursor.trail, "scenarios", 0))
    scenario = {"id": "scenario", "text": text, "tags": [], "mapId": "map"} | _SCENARIO.lower(source, inner)
    for key, section in (("building", "buildings"), ("scenery", "scenery")):
        field = f"{key}Placements"
        scenario[field] = text_map.placements(key, section, inner.inside("", (field,), cursor.position))
    _add_clock(source, made, scenario, inner)
    _add_lists(source, made, scenario, inner)
    made |= {"startScenarioId": "scenario", "scenarios": [scenario]}
    if "migration" in source:
        inner = replace(cursor, trail=()).inside("migration", MIGRATION, source.at("migration"))
        draft.campaign.setdefault("migration", {}).update(_MIGRATION.lower(source["migration"], inner))


def _add_clock(source: Fields, made: Json, scenario: Json, cursor: Cursor) -> None:
    day, listed = made["ticksPerDay"], source.get("schedule", ())
    due = sorted((change.get("day", 0) * day + change.get("tick", 0), index) for index, change in enumerate(listed))
    scenario["scheduledChanges"] = [
        {"dueTick": tick, "priority": 0}
        | _CHANGE.lower(listed[n], cursor.inside("", ("scheduledChanges", at), listed.at(n)))
        for at, (tick, n) in enumerate(due)
    ]
    scenario["timeLimitTicks"] = source["days"] * day if "days" in source else None
    scenario["timeLimitFailureId"] = _OUT_OF_TIME if "days" in source else None
    if "days" in source and _OUT_OF_TIME not in source["failures"].written:
        made["failures"].append(_default_entry(_FAILURE, _OUT_OF_TIME, "failures", cursor))


def _add_lists(source: Fields, made: Json, scenario: Json, cursor: Cursor) -> None:
    faults, locked, buildings = cursor.draft.faults, source.get("locked", ()), source["buildings"].written
    for index, name in enumerate(locked):
        faults.require("unknown_reference", locked.at(index), "building", name, buildings)
    scenario["unlockedContent"] = [{"kind": "building", "id": name} for name in buildings if name not in locked]
    scenario["objectiveIds"] = [entry["id"] for entry in made["objectives"]]
    scenario["failureIds"] = sorted(entry["id"] for entry in made["failures"])
    shares = {e["id"]: source["guests"].section(e["id"]).get("share", 1) for e in made["guestArchetypes"]}
    cursor.inside("", ("guestSpawning", "pool"), source.at("guests"))
    scenario["guestSpawning"]["pool"] = [{"archetypeId": name, "weight": n} for name, n in shares.items() if n]
    for key, field in (("buildings", "buildingLimits"), ("staff", "staffLimits")):
        most = source.section("limits").section(key)
        scenario[field] = [{"definitionId": name, "maximum": most[name]} for name in sorted(most)]
        for index, name in enumerate(sorted(most)):
            cursor.inside("", (field, index), most.key_at(name))


def _arrivals(cursor: Cursor) -> Any:
    """The default of `arrivals`."""
    return _ARRIVALS.lower(cursor.source.section(""), cursor)


_SCENARIO = Form(
    "a scenario",
    {
        "cash": Field(MONEY, "startingCashCents", "What the player starts with.", 100_000),
        "arrivals": Field(_ARRIVALS.type, "guestSpawning", "How fast guests come, and how many fit.", _arrivals),
        "enacted": Field(IDS, "activePolicyIds", "The policies in force from the start.", []),
        "tie": Field(
            word("objectives_win", "failure_wins"),
            "resolutionPrecedence",
            "If the game is won and lost in one tick.",
            "objectives_win",
        ),
    },
)

GAME = Form(
    "a world",
    {
        "catalogue": Field(
            FieldType(Text()), "", "A file of sections that several worlds share. Entries here add to it."
        ),
        "map": Field(
            FieldType(Code()), "", 'After "|", a line for each row and a character for each cell.', required=True
        ),
        **{name: entry._replace(to="") for name, entry in _SCENARIO.entries.items()},
        "day": Field(POSITIVE, "ticksPerDay", "The ticks in a day.", 120),
        "days": Field(POSITIVE, "", f'The game is lost, to "{_OUT_OF_TIME}", after this many.'),
        "batch": Field(POSITIVE, "maxTicksPerAction", "The most ticks that one move may take.", 1000),
        "objectives": Field(renamable(_OBJECTIVE), "objectives", "By id. The game is won once all are met."),
        "failures": Field(renamable(_FAILURE), "failures", "By id. Any one loses the game."),
        "locked": Field(IDS, "", "The buildings that can't be built until an effect unlocks them."),
        "limits": Field(_LIMITS.type, "", "The most there may be of some buildings and staff."),
        "schedule": Field(many(_CHANGE.type), "", "What happens at fixed times."),
        **SECTIONS,
        "dropped": DROPPED,
        "migration": Field(_MIGRATION.type, "", "Converts saves whose buildings and so on are gone or renamed."),
    },
    _finish,
)
