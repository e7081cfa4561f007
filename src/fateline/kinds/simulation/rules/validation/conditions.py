"""Conditions: their form, the paths they read and the collections they search."""

from fateline.core.canonical import Trail
from fateline.core.conditions import ORDERINGS, Condition, leaves
from fateline.core.findings import quoted
from fateline.kinds.simulation.rules.paths import COLLECTIONS, FIXED_PATHS, OPTIONAL_FIELDS, STAT_KEYS, reader
from fateline.kinds.simulation.rules.validation.checker import Checker

_COUNT_OPERATORS = ("equals", "not_equals", *ORDERINGS)
_OPTIONAL_OPERATORS = ("equals", "not_equals", "in", "not_in")
_KNOWN_PATHS = (*FIXED_PATHS, *(f"player.{group}.{key}" for group, keys in STAT_KEYS.items() for key in keys))


def check_condition(checker: Checker, condition: Condition, trail: Trail, within: str | None = None) -> None:
    """`within` is the collection whose `where` this is."""
    for leaf, at in leaves(condition, trail, checker.report):
        if leaf.field is None:
            _check_query(checker, leaf, at)
        elif within is not None:
            _check_record_field(checker, within, leaf.field, leaf, at)
        elif reader(leaf.field) is None:
            message = checker.absent("such path as", leaf.field, _KNOWN_PATHS)
            checker.warn("unknown_condition_field", leaf.field, (*at, "field"), f"{message} It reads as absent.")


def _check_query(checker: Checker, leaf: Condition, trail: Trail) -> None:
    query = leaf.exists or leaf.count
    assert query, "a leaf that reads no field is a query"
    if leaf.count and leaf.operator not in _COUNT_OPERATORS:
        checker.invalid((*trail, "operator"), f"a count is compared with one of: {', '.join(_COUNT_OPERATORS)}.")
    at = (*trail, "count" if leaf.count else "exists")
    if checker.one_of("unknown_collection", query.collection, (*at, "collection"), "collection", COLLECTIONS):
        check_condition(checker, query.where, (*at, "where"), query.collection)


def _check_record_field(checker: Checker, collection: str, field: str, leaf: Condition, trail: Trail) -> None:
    fields, subject = COLLECTIONS[collection].fields, f"{collection}.{field}"
    if field not in fields:
        message = checker.absent(f"field of {collection} is called", field, fields)
        checker.error("unknown_collection_field", subject, (*trail, "field"), message)
    elif field in OPTIONAL_FIELDS and leaf.operator not in _OPTIONAL_OPERATORS:
        message = f"{quoted(field)} may be absent, so it can be tested only with: {', '.join(_OPTIONAL_OPERATORS)}."
        checker.error("optional_field_operator", subject, (*trail, "operator"), message)
