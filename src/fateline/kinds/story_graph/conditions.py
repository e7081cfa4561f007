"""A story's conditions as closures over its state."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from fateline.core.conditions import ABSENT, ORDERINGS, Condition, comparison, compile_condition
from fateline.kinds.story_graph.state import StoryState

Test: TypeAlias = Callable[[StoryState], bool]


def compile_test(condition: Condition) -> Test:
    return compile_condition(condition, _leaf)


def traced_test(condition: Condition, state: StoryState, report: Callable[[bool], None], negated: bool = False) -> bool:
    """Decide a condition, reporting each leaf that is evaluated as its enclosing `not`s make it count."""
    if condition.not_ is not None:
        return not traced_test(condition.not_, state, report, not negated)
    if condition.all is not None:
        return all(traced_test(part, state, report, negated) for part in condition.all)
    if condition.any is not None:
        return any(traced_test(part, state, report, negated) for part in condition.any)
    result = _leaf(condition)(state)
    report(result != negated)
    return result


def fields_read(condition: Condition) -> Iterator[str]:
    if condition.field is not None:
        yield condition.field
    for part in (*(condition.all or ()), *(condition.any or ()), *filter(None, [condition.not_])):
        yield from fields_read(part)


def _leaf(leaf: Condition) -> Test:
    scope, _, name = (leaf.field or "").partition(".")
    expected = leaf.value
    # Validation has matched each comparison to its field's type, so the common ones need no type checks here.
    if scope == "var" and leaf.operator == "equals":
        return lambda state: bool(state.variables[name] == expected)
    if scope == "var" and leaf.operator in ORDERINGS:
        ordering = ORDERINGS[leaf.operator]
        return lambda state: ordering(state.variables[name], expected)
    read, test = _reader(scope, name), comparison(leaf.operator, expected)
    return lambda state: test(read(state))


def _reader(scope: str, name: str) -> Callable[[StoryState], Any]:
    readers: dict[str, Callable[[StoryState], Any]] = {
        "var": lambda state: state.variables[name],
        "visited": lambda state: state.visited.get(name, 0),
        "achieved": lambda state: name in state.unlocked,
        "turn": lambda state: state.turn,
        "ending": lambda state: ABSENT if state.ending_id is None else state.ending_id,
    }
    return readers[scope]
