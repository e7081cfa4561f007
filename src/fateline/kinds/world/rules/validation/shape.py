"""Checks types. An invalid number, condition or effect is reported and replaced, so that the other checks run."""

from typing import Any

import msgspec

from fateline.core.canonical import Json, Trail
from fateline.core.decoding import decode
from fateline.core.findings import Report, quoted
from fateline.core.kind import CONTENT
from fateline.kinds.world.rules.content import WorldContent
from fateline.kinds.world.rules.language import Condition, Effect, Metric

CATALOGUES = {field.name: field.encode_name for field in msgspec.structs.fields(WorldContent)[3:]}
"""Each catalogue's attribute, and its key in a document."""

_CONDITIONS = frozenset({"completion", "condition", "triggerCondition", "resolutionCondition", "availableWhen"})
_OPTIONAL = frozenset({"triggerCondition", "resolutionCondition", "progressMetric"})
_EFFECTS = frozenset({"effects", "onStart", "onResolve", "onCompleted", "onTriggered", "whileActive"})
_MALFORMED = "invalid_world_graph_content"


def read_content(data: Json, report: Report) -> WorldContent | None:
    """None if the content is too malformed to be checked any further."""
    try:
        return msgspec.convert(data, WorldContent)
    except msgspec.ValidationError:
        pass
    if not isinstance(data, dict):
        report.error(_MALFORMED, CONTENT, "the content of a world is an object.")
        return None
    errors = report.error_count
    data = data | {key: _valid_entries(data.get(key), (*CONTENT, key), report) for key in CATALOGUES.values()}
    is_well_formed = report.error_count == errors
    patched = _patched(_with_integers(data, CONTENT, report), CONTENT, report)
    content = decode(patched, WorldContent, CONTENT, report, _MALFORMED)
    return content if is_well_formed else None


def _valid_entries(entries: Json, trail: Trail, report: Report) -> Json:
    """The catalogue if its entries are well formed; otherwise reports them and returns an empty one."""
    if not isinstance(entries, list):
        report.error("invalid_array", trail, f"{quoted(trail[-1])} must be a list, even if an empty one.")
        return []
    errors = report.error_count
    for index, entry in enumerate(entries):
        if not isinstance(entry, dict):
            report.error("invalid_definition", (*trail, index), "an entry of a catalogue is an object.")
        elif not isinstance(text := entry.get("text"), dict) or not all(
            isinstance(text.get(key), str) for key in ("nameKey", "descriptionKey")
        ):
            report.error("invalid_definition_text", (*trail, index, "text"), "it needs nameKey and descriptionKey.")
    return entries if report.error_count == errors else []


def _with_integers(data: Json, trail: Trail, report: Report) -> Json:
    if isinstance(data, dict):
        if data.get("kind") == "counter_increment" and type(data.get("amount")) is not int:
            report.error("invalid_counter_increment", (*trail, "amount"), "the amount is a whole number, 0 or more.")
            data = data if isinstance(data.get("amount"), float) else data | {"amount": 0}
        return {key: _with_integers(item, (*trail, key), report) for key, item in data.items()}
    if isinstance(data, list):
        return [_with_integers(item, (*trail, index), report) for index, item in enumerate(data)]
    if isinstance(data, float):
        report.error("unsafe_integer", trail, f"{data} is not a whole number, and a world has no others.")
        return max(1, round(data))
    return data


def _patched(data: Json, trail: Trail, report: Report) -> Json:
    key = trail[-1]
    if data is None and key in _OPTIONAL:
        return None
    if key in _CONDITIONS:
        is_valid = _fits(data, Condition, trail, report, "invalid_condition")
        return data if is_valid else {"kind": "constant", "value": True}
    if key == "progressMetric":
        return data if _fits(data, Metric, trail, report, "invalid_condition") else None
    if key in _EFFECTS:
        if not isinstance(data, list):
            report.error("invalid_effect", trail, "effects come in a list.")
            return []
        harmless = {"kind": "finance_delta", "field": "cashCents", "cents": 0}
        return [e if _fits(e, Effect, (*trail, n), report, "invalid_effect") else harmless for n, e in enumerate(data)]
    if isinstance(data, dict):
        return {name: _patched(item, (*trail, name), report) for name, item in data.items()}
    if isinstance(data, list):
        return [_patched(item, (*trail, index), report) for index, item in enumerate(data)]
    return data


def _fits(data: Json, shape: Any, trail: Trail, report: Report, code: str) -> bool:
    return decode(data, shape, trail, report, code) is not None
