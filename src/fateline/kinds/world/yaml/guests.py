"""The forms of guests and their meters. A meter's entry holds defaults, which a kind of guest can override."""

from typing import Any

from fateline.authoring.draft import ID
from fateline.authoring.forms import COUNT, WHOLE, Cursor, Field, FieldType, Form, cents
from fateline.authoring.shapes import Fields, MapOf, Shorthand
from fateline.core.canonical import Json
from fateline.kinds.world.yaml.names import METERS
from fateline.kinds.world.yaml.values import (
    IDS,
    MONEY_SPAN,
    NAMED,
    SPAN,
    TAGGED,
    Points,
    curve,
    points_of,
    span,
)

_RANGES = {"needs": (0, 1000), "conditions": (0, 100), "opinions": (-100, 100), "tastes": (0, 100)}
_DRIFT, _URGENCY, _THRIFT = -2, 1000, 20
_HIGHEST_PRICE = 10**6

_START = {"start": Field(SPAN, "", 'Where it stands when a guest arrives, as in "600..900".')}
_NEED_KEYS = {
    **_START,
    "drift": Field(
        FieldType(Points()), "", f"Its change each tick ({_DRIFT}), or steps by its value: {{0: -1, 500: -3}}."
    ),
    "urgency": Field(
        FieldType(Points()), "", f"The pull of what raises it, when it is empty ({_URGENCY}), or a curve."
    ),
}


def _bounds(fields: Fields, section: str) -> tuple[int, int]:
    low, high = fields.get("range", _RANGES[section])
    return low, high


def _satisfied(fields: Fields) -> int:
    low, high = _bounds(fields, "needs")
    level: int = fields.get("satisfied", low + (high - low) * 7 // 10)
    return level


def _meter(noun: str, section: str, entries: dict[str, Field]) -> Form:
    def finish(fields: Fields, made: Json, cursor: Cursor) -> None:
        low, high = made["minimum"], made["maximum"] = _bounds(fields, section)
        if section == "needs":
            made.update(criticalBelow=fields.get("critical", low), satisfiedAtOrAbove=_satisfied(fields))
        elif section == "opinions":
            made["neutral"] = (low + high) // 2
        elif section == "tastes":
            made.setdefault("targetTags", [cursor.id])

    about = "Its least and its most; {}..{} if left out.".format(*_RANGES[section])
    return Form(noun, {**NAMED, "range": Field(SPAN, "", about), **entries}, finish)


NEED = _meter(
    "a need",
    "needs",
    {
        **_NEED_KEYS,
        "satisfied": Field(WHOLE, "", "From here up it pulls nobody. 70% of the way up if left out."),
        "critical": Field(WHOLE, "", "From here down a guest goes home unhappy. Its least if left out."),
    },
)
CONDITION = _meter("a condition", "conditions", _START)
OPINION = _meter("an opinion", "opinions", _START)
TASTE = _meter(
    "a taste", "tastes", {**_START, "for": Field(IDS, "targetTags", "The tags it is for; its own id if left out.")}
)


def _overrides(entries: dict[str, Field]) -> Field:
    shape = MapOf(Shorthand(Form("a meter", entries).record, "start", "start"), ID)
    return Field(FieldType(shape), "", "By id, where this kind of guest differs. A span alone is its start.")


def _price_resistance(written: Any, cursor: Cursor) -> Json:
    if isinstance(written, Fields):
        return curve("linear", points_of(written, cursor, cents))
    return curve("linear", {0: 0, _HIGHEST_PRICE: written * _HIGHEST_PRICE // 100})


def _profile(section: str, name: str, shared: Fields, own: Fields, cursor: Cursor) -> Json:
    written, (low, high) = shared | own, _bounds(shared, section)
    usual = {"needs": (low + (high - low) * 6 // 10, high), "conditions": (low, low), "tastes": (low, high)}
    initial = span(*written.get("start", usual.get(section, ((low + high) // 2,) * 2)))
    if "start" in written:
        cursor = cursor.inside("start", ("initial",), (own if "start" in own else shared).at("start"))
        if not low <= initial["min"] <= high or not low <= initial["max"] <= high:
            cursor.fault("invalid_value", f'"{name}" runs from {low} to {high}, so it can\'t start here.')
    if section != "needs":
        return {"definitionId": name, "initial": initial}
    drift, urgency = written.get("drift", _DRIFT), written.get("urgency", _URGENCY)
    pull = points_of(urgency, cursor) if isinstance(urgency, Fields) else {_satisfied(shared): 0, low: urgency}
    return {
        "needId": name,
        "initial": initial,
        "driftByCurrentValue": curve("step", points_of(drift, cursor) if isinstance(drift, Fields) else {low: drift}),
        "utilityByCurrentValue": curve("linear", pull),
    }


def _finish(fields: Fields, made: Json, cursor: Cursor) -> None:
    faults, without = cursor.draft.faults, fields.get("without", ())
    every = [name for section in METERS for name in cursor.source.section(section).written]
    for index, name in enumerate(without):
        faults.require("unknown_reference", without.at(index), "meter", name, every)
    for section, kind in METERS.items():
        shared, own, key = cursor.source.section(section), fields.section(section), f"{kind}s"
        for name in own.keys() - shared.written.keys():
            message = f'no "{name}" under {section}.{faults.suggest(name, shared.written)}'
            faults.add("unknown_reference", own.key_at(name), message)
        made[key] = [
            _profile(
                section, name, shared.section(name), own.section(name), cursor.inside(name, (key, n), shared.at(name))
            )
            for n, name in enumerate(name for name in shared.written if name not in without)
        ]
    wait = fields.get("waits", 10)
    made["fallback"] = {"kind": "wait", "ticks": wait} if wait else {"kind": "leave"}


GUEST = Form(
    "a kind of guest",
    {
        **TAGGED,
        "share": Field(COUNT, "", "How common this kind is beside the others; 1 if left out, and 0 for never."),
        "cash": Field(MONEY_SPAN, "cashCents", "What one brings to spend.", span(2000, 4000)),
        "stay": Field(SPAN, "stayTicks", "The ticks after which one goes home.", span(400, 600)),
        "patience": Field(SPAN, "patienceTicks", "The ticks that one will stand in a queue.", span(40, 80)),
        "satisfaction": Field(SPAN, "initialSatisfaction", "On arrival, out of 100.", span(50, 70)),
        "needs": _overrides(_NEED_KEYS),
        "conditions": _overrides(_START),
        "opinions": _overrides(_START),
        "tastes": _overrides(_START),
        "without": Field(IDS, "", "The meters that this kind does not have."),
        "thrift": Field(
            FieldType(Points(), _price_resistance),
            "priceResistance",
            f"The score lost for each 1.00 of a price ({_THRIFT}), or a curve by price.",
            lambda cursor: _price_resistance(_THRIFT, cursor),
        ),
        "taste": Field(WHOLE, "preferenceUtilityPerPoint", "The score for each point of a matching taste.", 1),
        "quality": Field(WHOLE, "qualityUtilityPerPoint", "For each point of cleanliness and repair.", 1),
        "looks": Field(WHOLE, "attractivenessUtilityPerPoint", "For each point of a building's surroundings.", 1),
        "walking": Field(WHOLE, "travelPenaltyPerCost", "Lost for each unit of the route's cost.", 2),
        "queueing": Field(WHOLE, "queuePenaltyPerTick", "Lost for each tick of waiting.", 4),
        "caution": Field(WHOLE, "safetyPenaltyPerPoint", "Lost for each point of danger at the door.", 3),
        "loyalty": Field(COUNT, "switchThresholdUtility", "The lead another offer needs to break up a queue.", 150),
        "waits": Field(COUNT, "", "The ticks to wait when nothing is on offer (10). With 0, one heads for the exit."),
    },
    _finish,
)
