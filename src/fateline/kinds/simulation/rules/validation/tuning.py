"""The tuning fields, which have codes of their own."""

from typing import Any

import msgspec

from fateline.core.canonical import Json, Trail
from fateline.core.findings import quoted
from fateline.core.kind import CONTENT
from fateline.kinds.simulation.rules.content import EVICTION_STAGES, Natural
from fateline.kinds.simulation.rules.defaults import ACTION_TIMES, NEED_DELTAS
from fateline.kinds.simulation.rules.document import Tuning
from fateline.kinds.simulation.rules.stats import NEEDS
from fateline.kinds.simulation.rules.validation.checker import Checker

_SHAPES = {field.encode_name: field.type for field in msgspec.structs.fields(Tuning)}
_MAPS: dict[str, tuple[tuple[str, ...], Any]] = {
    "actionTimeCosts": (tuple(name for name, time in ACTION_TIMES.items() if time is not None), Natural),
    **dict.fromkeys(NEED_DELTAS, (NEEDS, int)),
}
_CODES = {"attendanceTracking": "invalid_attendance_window", "evictionStages": "invalid_eviction_stages"}


def check_tuning(checker: Checker) -> set[str]:
    """Report what is wrong with the tuning, and return the names of the fields at fault."""
    faulty = set()
    for name in _SHAPES:
        before = checker.report.error_count
        if name in checker.content:
            _check_field(checker, name, checker.content[name])
        if checker.report.error_count > before:
            faulty.add(name)
    return faulty


def _check_field(checker: Checker, name: str, value: Json) -> None:
    trail = (*CONTENT, name)
    if name in _MAPS and isinstance(value, dict):
        keys, shape = _MAPS[name]
        for key, amount in value.items():
            if key in keys:
                _fits(checker, "invalid_tuning_value", f"{name}.{key}", (*trail, key), amount, shape)
            else:
                fixed = f"the time of {key} comes from its target." if key in ACTION_TIMES and shape is Natural else ""
                message = fixed or checker.absent("such key as", key, keys)
                checker.error("unknown_tuning_key", f"{name}.{key}", (*trail, key), message)
        return
    code = _CODES.get(name, "invalid_tuning_value")
    subject = f"{name}.windowWeeks" if name == "attendanceTracking" else name
    if _fits(checker, code, subject, trail, value, _SHAPES[name]) and name == "evictionStages":
        kept = [stage for stage in EVICTION_STAGES if stage in value or stage in ("none", "evicted")]
        if value != kept:
            order = ", ".join(EVICTION_STAGES)
            checker.error(code, name, trail, f"the stages keep the first, the last and the order of: {order}.")


def _fits(checker: Checker, code: str, subject: str, trail: Trail, value: Json, shape: Any) -> bool:
    if value is None:
        checker.error(code, subject, trail, "null is not a value; leave the field out to keep its default.")
        return False
    try:
        msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        checker.error(code, subject, trail, f"{quoted(value)} is not allowed. {str(error).replace('`', '')}.")
        return False
    return True
