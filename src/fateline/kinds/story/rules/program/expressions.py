"""A program's expressions as closures over a run."""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from fateline.core.canonical import MAX_INTEGER
from fateline.kinds.story.rules.program.linking import Linked
from fateline.kinds.story.rules.program.model import Expression
from fateline.kinds.story.rules.program.run import Run
from fateline.kinds.story.rules.program.values import Fault, Items, Lists, Ref, Target, Text, Value, described

Reader: TypeAlias = Callable[[Run], Any]

CONSTANTS = ("float", "list", "empty", "->")
_QUICK: dict[str, Callable[[Any, Any], Any]] = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge,
}  # fmt: skip
_SHORT = 200
_SIGNS = {"negate": "-", "truth": "a condition", "item": "a list's name", "nth": "LIST_RANDOM"}
_COST_OF_POWER = 500
_WHOLE = (int, bool)
_SMALL = {int, bool, float, Target, type(None)}


def constant_of(expression: Expression, lists: Lists) -> Value:
    match expression:
        case ["float", digits]:
            return float(digits)
        case ["list", *ids]:
            return Items(tuple(lists.by_id[each] for each in dict.fromkeys(ids)))
        case ["empty", *families]:
            return Items((), tuple(dict.fromkeys(families)))
        case ["->", place]:
            return Target(place)
    plain: Value = expression
    return plain


def misuse(name: str, types: tuple[type, ...]) -> Fault:
    return Fault(f"{_SIGNS.get(name, name)} cannot be used on {' and '.join(map(described, types))}")


def place_of(value: object) -> str:
    if not isinstance(value, Target):
        raise Fault(f"a visit is counted for a divert, not for {described(type(value))}")
    return value.place


def compile_value(expression: Expression, linked: Linked) -> Reader:
    if not isinstance(expression, list) or expression[0] in CONSTANTS:
        value = constant_of(expression, linked.lists)
        return lambda run: value
    match expression:
        case ["var", name]:
            return lambda run: run.variables[name]
        case ["temp", name] if name in linked.refs:
            return lambda run: run.read(held) if type(held := run.temps.get(name, 0)) is Ref else held
        case ["temp", name]:
            return lambda run: run.temps.get(name, 0)
        case ["$", register]:
            return lambda run: run.scratch.get(register)
        case ["heard", register]:
            # It is taken, so that no piece can be said twice for the price of once.
            return lambda run: None if type(said := run.scratch.pop(~register, None)) is int else said
        case ["ref", "var", name]:
            ref = Ref(name)
            return lambda run: ref
        case ["ref", "temp", name]:
            return lambda run: run.ref_to(name)
        case ["turns"]:
            return lambda run: run.turn
        case ["choices"]:
            return _choice_count
        case ["visits" | "since" as name, place]:
            return _counted(_since if name == "since" else _visits, place, linked)
    name, *operands = expression
    return _operation(name, operands, linked)


def compile_test(expression: Expression, linked: Linked) -> Reader:
    """Gives something that is true where the expression is, and no more than that."""
    match expression:
        case ["visits", str(place)]:
            return lambda run: place in run.visits
        case ["!", operand]:
            inner = compile_test(operand, linked)
            return lambda run: not inner(run)
        case ["&&" | "||" as name, left, right]:
            first, second = compile_test(left, linked), compile_test(right, linked)
            # Both sides are worked out, as in ink, so that a fault in either is one.
            if name == "&&":
                return lambda run: (not first(run)) + (not second(run)) == 0
            return lambda run: (not first(run)) + (not second(run)) < 2
    return compile_value(expression, linked)


def _counted(count: Callable[[Run, str], int], place: Expression, linked: Linked) -> Reader:
    if isinstance(place, str):
        return lambda run: count(run, place)
    read = compile_value(place, linked)
    return lambda run: count(run, place_of(read(run)))


def _choice_count(run: Run) -> int:
    run.spend(len(run.choices) // 4)
    return len(run.fallback) + sum([each.is_open for each in run.choices])


def _visits(run: Run, place: str) -> int:
    return run.visits[place][0] if place in run.visits else 0


def _since(run: Run, place: str) -> int:
    return run.turn - run.visits[place][1] if place in run.visits else -1


def _operation(name: str, operands: list[Expression], linked: Linked) -> Reader:
    bodies = {types: each.concrete for types, each in linked.operators[name].items()}
    readers, cost = [compile_value(each, linked) for each in operands], _COST_OF_POWER if name == "POW" else 6

    def apply(run: Run, *values: Any) -> Any:
        types = tuple(map(type, values))
        if (body := bodies.get(types)) is None:
            raise misuse(name, types)
        result = body(*values)
        run.spend(cost if _SMALL.issuperset(types) else cost + _bulk((*values, result)))
        return result

    if len(readers) == 1:
        [only] = readers
        if name == "truth":
            return lambda run: bool(only(run))
        return lambda run: apply(run, only(run))
    if len(readers) > 2 or name == "POW":
        return lambda run: apply(run, *[read(run) for read in readers])
    left, right = readers
    if (quick := _QUICK.get(name)) is not None:

        def calculate(run: Run) -> Any:
            one, other = left(run), right(run)
            if type(one) is int is type(other) and -MAX_INTEGER <= (result := quick(one, other)) <= MAX_INTEGER:
                return result
            return apply(run, one, other)

        return calculate
    constant, compare = operands[1], _COMPARISONS.get(name)
    sort = type(constant)
    if compare and (sort in _WHOLE or (name in ("==", "!=") and sort is str and len(constant) < _SHORT)):
        return lambda run: compare(one, constant) if type(one := left(run)) is sort else apply(run, one, constant)

    def either(run: Run) -> Any:
        one, other = left(run), right(run)
        return compare(one, other) if compare and type(one) is type(other) in _WHOLE else apply(run, one, other)

    return either


def _bulk(values: tuple[Any, ...]) -> int:
    """The steps that handling large values counts as."""
    steps = 0
    for value in values:
        if type(value) is Items:
            steps += len(value.items or value.origins)
        elif isinstance(value, str):
            steps += len(value) // _SHORT + (value.weight // 20 if type(value) is Text else 0)
    return steps
