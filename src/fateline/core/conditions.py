"""The condition tree that kinds share, and its compilation to closures.

A kind decides what a leaf reads. This module supplies the operators and `all`, `any` and `not`.
No test raises: an operand of the wrong type makes it false.
"""

import operator
from collections.abc import Callable, Iterator
from typing import Any, Literal, TypeAlias, TypeVar

import msgspec

from fateline.core.canonical import Trail
from fateline.core.decoding import StrictModel
from fateline.core.findings import Report

S = TypeVar("S")

ABSENT: Any = msgspec.UNSET
"""What a reader returns for a field that is not there, and the default of `value`."""

Operator: TypeAlias = Literal[
    "equals",
    "not_equals",
    "less_than",
    "less_or_equal",
    "greater_than",
    "greater_or_equal",
    "in",
    "not_in",
    "contains",
    "has_tag",
    "has_flag",
]
ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "less_than": operator.lt,
    "less_or_equal": operator.le,
    "greater_than": operator.gt,
    "greater_or_equal": operator.ge,
}


class Query(StrictModel, frozen=True):
    collection: str
    where: "Condition"


class Condition(StrictModel, frozen=True):
    """Exactly one of: a comparison of `field`, `all`, `any`, `not`, `exists`, or a comparison of `count`.

    A kind that has expressions also allows a comparison of `left` with `right`.
    """

    field: str | None = None
    operator: Operator | None = None
    value: Any = ABSENT
    all: "tuple[Condition, ...] | None" = None
    any: "tuple[Condition, ...] | None" = None
    not_: "Condition | None" = msgspec.field(default=None, name="not")
    exists: Query | None = None
    count: Query | None = None
    left: "Expression | None" = None
    right: "Expression | None" = None


class Formula(Condition, frozen=True, forbid_unknown_fields=True):
    """Exactly one of: a `read` of a field, `op` on `left` and `right`, `if` with `then` and `else`, or a condition."""

    read: str | None = None
    op: Literal["add", "subtract", "multiply", "divide", "remainder", "min", "max"] | None = None
    if_: Condition | None = msgspec.field(default=None, name="if")
    then: "Expression | None" = None
    else_: "Expression | None" = msgspec.field(default=None, name="else")


Expression: TypeAlias = bool | int | str | Formula


def leaves(
    condition: Condition, trail: Trail, report: Report, *, expressions: bool = False
) -> Iterator[tuple[Condition, Trail]]:
    """Each well-formed comparison, `exists` and `count`, with its trail. Malformed nodes are reported."""
    forms = (condition.field, condition.all, condition.any, condition.not_, condition.exists, condition.count)
    has_sides = condition.left is not None or condition.right is not None
    compares = condition.field is not None or condition.count is not None or has_sides
    if has_sides and (not expressions or condition.left is None):
        report.error("invalid_content", trail, "left and right go together, and only in a story.")
    elif sum(form is not None for form in forms) + has_sides != 1:
        report.error("invalid_content", trail, "a condition is exactly one of field, all, any, not, exists or count.")
    elif compares != (condition.operator is not None):
        report.error("invalid_content", trail, "an operator belongs with field or count, and they need one.")
    elif condition.not_ is not None:
        yield from leaves(condition.not_, (*trail, "not"), report, expressions=expressions)
    elif compares or condition.exists is not None:
        yield condition, trail
    else:
        name = "any" if condition.all is None else "all"
        for index, part in enumerate(condition.all or condition.any or ()):
            yield from leaves(part, (*trail, name, index), report, expressions=expressions)


def compile_condition(condition: Condition, leaf: Callable[[Condition], Callable[[S], bool]]) -> Callable[[S], bool]:
    """A test over some state. `all` and `any` stop at the first part that decides them."""
    if condition.not_ is not None:
        inner = compile_condition(condition.not_, leaf)
        return lambda state: not inner(state)
    if condition.all is not None:
        return short_circuit(False, [compile_condition(part, leaf) for part in condition.all])
    if condition.any is not None:
        return short_circuit(True, [compile_condition(part, leaf) for part in condition.any])
    return leaf(condition)


def comparison(name: str | None, expected: Any) -> Callable[[Any], bool]:
    """The test that an operator and its `value` make of a field's value."""
    if name in ORDERINGS:
        ordering = ORDERINGS[name]
        if not is_number(expected):
            return lambda actual: False
        return lambda actual: type(actual) in (int, float) and ordering(actual, expected)
    if name == "equals":
        return lambda actual: actual == expected and same(actual, expected)
    if name == "not_equals":
        return lambda actual: actual != expected or not same(actual, expected)
    if name == "in":
        return lambda actual: _contains(expected, actual)
    if name == "not_in":
        return lambda actual: isinstance(expected, list | tuple) and not _contains(expected, actual)
    if name == "contains" and isinstance(expected, str):
        return lambda actual: expected in actual if isinstance(actual, str) else _contains(actual, expected)
    return lambda actual: _contains(actual, expected)


def same(left: Any, right: Any) -> bool:
    """Equality under which `true` is not 1."""
    return bool(left == right) and (type(left) is bool) == (type(right) is bool)


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _contains(items: Any, wanted: Any) -> bool:
    return isinstance(items, list | tuple) and any(same(item, wanted) for item in items)


def short_circuit(decisive: bool, tests: list[Callable[[S], bool]]) -> Callable[[S], bool]:
    """`any` of the tests if `decisive` is true, and `all` of them if it is false."""
    if len(tests) == 1:
        return tests[0]

    def combined(state: S) -> bool:
        for test in tests:
            if test(state) == decisive:
                return decisive
        return not decisive

    return combined
