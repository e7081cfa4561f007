"""A story's conditions and expressions as closures over its state."""

import operator
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

from fateline.core.canonical import MAX_INTEGER
from fateline.core.conditions import ABSENT, ORDERINGS, Condition, Expression, Formula, comparison, compile_condition
from fateline.kinds.story.rules.model import ARITHMETIC, Variable
from fateline.kinds.story.rules.state import StoryState

Test: TypeAlias = Callable[[StoryState], bool]
Reader: TypeAlias = Callable[[StoryState], Any]
Variables: TypeAlias = Mapping[str, Variable]

COMPARISONS: Mapping[str | None, Callable[[Any, Any], bool]] = {
    "equals": operator.eq,
    "not_equals": operator.ne,
    **dict(ORDERINGS.items()),
}


def compile_test(condition: Condition, variables: Variables) -> Test:
    return compile_condition(condition, lambda leaf: _leaf(leaf, variables))


def compile_value(expression: Expression | None, variables: Variables) -> Reader:
    if not isinstance(expression, Formula):
        return lambda state: expression
    if expression.read is not None:
        return _reader(expression.read, variables)
    if expression.op is not None:
        apply = ARITHMETIC[expression.op]
        left, right = compile_value(expression.left, variables), compile_value(expression.right, variables)
        return lambda state: max(-MAX_INTEGER, min(MAX_INTEGER, apply(left(state), right(state))))
    if expression.if_ is not None:
        test = compile_test(expression.if_, variables)
        then, otherwise = compile_value(expression.then, variables), compile_value(expression.else_, variables)
        return lambda state: then(state) if test(state) else otherwise(state)
    return compile_test(expression, variables)


def traced_test(
    condition: Condition, variables: Variables, state: StoryState, report: Callable[[bool], None], negated: bool = False
) -> bool:
    """Evaluate a condition, and report the result of each leaf that is evaluated, inverted by any enclosing `not`."""
    if condition.not_ is not None:
        return not traced_test(condition.not_, variables, state, report, not negated)
    if condition.all is not None:
        return all(traced_test(part, variables, state, report, negated) for part in condition.all)
    if condition.any is not None:
        return any(traced_test(part, variables, state, report, negated) for part in condition.any)
    result = _leaf(condition, variables)(state)
    report(result != negated)
    return result


def fields_read(term: Condition | Expression | None) -> Iterator[str]:
    """Every field that a condition or an expression reads."""
    if not isinstance(term, Condition):
        return
    parts = [*(term.all or ()), *(term.any or ()), term.not_, term.left, term.right]
    if term.field is not None:
        yield term.field
    if isinstance(term, Formula):
        parts += [term.if_, term.then, term.else_]
        if term.read is not None:
            yield term.read
    for part in parts:
        yield from fields_read(part)


def _leaf(leaf: Condition, variables: Variables) -> Test:
    # Validation has matched each comparison to its field's type, so the common ones need no type checks here.
    compare = COMPARISONS.get(leaf.operator)
    if leaf.field is None:
        left, right = compile_value(leaf.left, variables), compile_value(leaf.right, variables)
        between = COMPARISONS[leaf.operator]
        return lambda state: between(left(state), right(state))
    scope, _, name = leaf.field.partition(".")
    expected = leaf.value
    if scope == "var" and compare is not None:
        if not variables[name].internal:
            return lambda state: compare(state.variables[name], expected)
        initial = variables[name].initial
        return lambda state: compare(state.variables.get(name, initial), expected)
    read, test = _reader(leaf.field, variables), comparison(leaf.operator, expected)
    return lambda state: test(read(state))


def _reader(field: str, variables: Variables) -> Reader:
    scope, _, name = field.partition(".")
    initial = variables[name].initial if scope == "var" else None
    readers: dict[str, Reader] = {
        "var": lambda state: state.variables.get(name, initial),
        "visited": lambda state: state.visited.get(name, 0),
        "achieved": lambda state: name in state.unlocked,
        "turn": lambda state: state.turn,
        "ending": lambda state: ABSENT if state.ending_id is None else state.ending_id,
    }
    return readers[scope]
