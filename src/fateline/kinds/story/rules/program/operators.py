"""Every operator, once: the types that it takes, what it gives in play, and beside that what it gives to the prover.

The prover's body has a term for each whole number or truth, `Members` for each list, and any other value as it is.
Where there is no such body, or it gives None, the result is unknown unless the operands are constants.
An operator that has no row for the types of its operands is a fault.
"""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from decimal import Context, Decimal
from functools import partial, reduce
from itertools import chain, product
from typing import Any, NamedTuple, TypeAlias

from fateline.core.canonical import MAX_INTEGER
from fateline.kinds.story.rules import terms
from fateline.kinds.story.rules.model import ARITHMETIC
from fateline.kinds.story.rules.program import list_terms as bits
from fateline.kinds.story.rules.program.list_terms import Members
from fateline.kinds.story.rules.program.values import Item, Items, Lists, Target, Text, joined, rank, spelt
from fateline.kinds.story.rules.terms import Term, equal, less, negation, number

_Body: TypeAlias = Callable[..., Any]
_Types: TypeAlias = tuple[type, ...]
_Row: TypeAlias = tuple[str, Sequence[_Types], type, _Body, _Body | None]

WHOLE, FLOAT, STRING, LIST = (int, bool), (float,), (str, Text), (Items,)
NUMBER = WHOLE + FLOAT
ANY = (*NUMBER, *STRING, Items, Target, type(None))

_NUMBER_OF = operator.attrgetter("number")
_PRECISE = Context(prec=40, Emin=-400, Emax=400, traps=[])
_EMPTY = Items()


class Operator(NamedTuple):
    gives: type
    """`float` stands for any number. So does `int` where the prover's body gives None."""
    concrete: _Body
    symbolic: _Body | None


Operators: TypeAlias = dict[str, dict[_Types, Operator]]


def operators(lists: Lists) -> Operators:
    """By name, and then by the types of the operands. An earlier row wins."""
    table: Operators = {}
    for name, takes, gives, concrete, symbolic in (*_of_numbers(), *_of_lists(lists), *_of_others()):
        for types in product(*takes):
            table.setdefault(name, {}).setdefault(types, Operator(gives, concrete, symbolic))
    return table


def arity(table: Operators, name: str) -> int:
    return len(next(iter(table[name])))


def _of_numbers() -> Iterator[_Row]:
    arithmetic: list[tuple[str, terms.Arithmetic, _Body]] = [
        ("+", "add", operator.add),
        ("-", "subtract", operator.sub),
        ("*", "multiply", operator.mul),
        ("/", "divide", lambda a, b: a / b if b else 0),
        ("%", "remainder", lambda a, b: math.fmod(a, b) if b else 0),
        ("MIN", "min", min),
        ("MAX", "max", max),
    ]
    for name, op, of_floats in arithmetic:
        yield name, [WHOLE, WHOLE], int, partial(_apply, ARITHMETIC[op]), partial(_held, op)
        yield name, [NUMBER, NUMBER], float, partial(_apply, of_floats), None
    comparisons: list[tuple[str, _Body, _Body]] = [
        ("==", operator.eq, equal),
        ("!=", operator.ne, lambda a, b: negation(equal(a, b))),
        ("<", operator.lt, less),
        (">", operator.gt, lambda a, b: less(b, a)),
        ("<=", operator.le, lambda a, b: negation(less(b, a))),
        (">=", operator.ge, lambda a, b: negation(less(a, b))),
    ]
    for name, concrete, symbolic in comparisons:
        yield name, [WHOLE, WHOLE], bool, concrete, symbolic
        yield name, [NUMBER, NUMBER], bool, concrete, None
    yield "POW", [WHOLE, WHOLE], int, _power, _power_term
    yield "POW", [NUMBER, NUMBER], float, _power, None
    yield "negate", [WHOLE], int, operator.neg, partial(terms.arithmetic, "subtract", number(0))
    yield "negate", [FLOAT], float, lambda a: 0.0 - a, None
    for name in ("INT", "FLOOR", "CEILING"):
        yield name, [WHOLE], int, int, lambda a: a
    yield "INT", [FLOAT], float, math.floor, None
    yield "FLOOR", [FLOAT], float, lambda a: float(math.floor(a)), None
    yield "CEILING", [FLOAT], float, lambda a: float(math.ceil(a)), None
    yield "FLOAT", [NUMBER], float, float, None
    yield "!", [FLOAT], float, lambda a: float(not a), None


def _of_lists(lists: Lists) -> Iterator[_Row]:
    def numbered(family: str, value: float) -> Items:
        item = lists.numbered.get((family, value))  # type: ignore[arg-type]
        return _EMPTY if item is None else Items((item,))

    def shifted(of: Items, step: float) -> Items:
        found = (lists.numbered.get((item.family, item.number + step)) for item in of.items)  # type: ignore[arg-type]
        return Items(tuple(dict.fromkeys(filter(None, found))))

    def everything(of: Items) -> Items:
        families = of.families
        return Items(
            lists.families[families[0]]
            if len(families) == 1
            else tuple(chain(*map(lists.families.__getitem__, families)))
        )

    def shifted_back(of: Members, step: Term) -> Members:
        return bits.shifted(lists, of, terms.arithmetic("subtract", number(0), step))

    both = [LIST, LIST]
    yield "+", both, Items, lambda a, b: _kept(tuple(dict.fromkeys(a.items + b.items)), a), bits.union
    yield "-", both, Items, lambda a, b: _kept(_without(a, b), a), bits.without
    yield "^", both, Items, lambda a, b: Items(tuple(filter(set(b.items).__contains__, a.items))), bits.common
    yield "+", [LIST, WHOLE], Items, shifted, partial(bits.shifted, lists)
    yield "-", [LIST, WHOLE], Items, lambda a, b: shifted(a, -b), shifted_back
    yield "+", [LIST, FLOAT], Items, shifted, None
    yield "-", [LIST, FLOAT], Items, lambda a, b: shifted(a, -b), None
    yield "?", both, bool, _contains, bits.contains
    yield "!?", both, bool, lambda a, b: not _contains(a, b), lambda a, b: negation(bits.contains(a, b))
    yield "==", both, bool, lambda a, b: set(a.items) == set(b.items), bits.same
    yield "!=", both, bool, lambda a, b: set(a.items) != set(b.items), lambda a, b: negation(bits.same(a, b))
    yield ">", both, bool, _above, bits.above
    yield "<", both, bool, lambda a, b: _above(b, a), lambda a, b: bits.above(b, a)
    yield ">=", both, bool, _at_least, bits.at_least
    yield "<=", both, bool, lambda a, b: _at_least(b, a), lambda a, b: bits.at_least(b, a)
    yield "!", [LIST], int, lambda a: int(not a.items), lambda a: negation(a.has_any)
    yield "LIST_COUNT", [LIST], int, lambda a: len(a.items), bits.count
    yield "LIST_VALUE", [LIST], int, lambda a: _end(max, a), bits.highest
    yield "LIST_MIN", [LIST], Items, partial(_extreme, min), lambda a: bits.extreme(a, 1)
    yield "LIST_MAX", [LIST], Items, partial(_extreme, max), lambda a: bits.extreme(a, -1)
    yield "LIST_ALL", [LIST], Items, everything, partial(bits.everything, lists)
    yield "LIST_INVERT", [LIST], Items, lambda a: Items(_without(everything(a), a)), partial(bits.inverted, lists)
    yield "LIST_RANGE", [LIST, WHOLE + LIST, WHOLE + LIST], Items, _between, _between_terms
    yield "LIST_RANGE", [LIST, NUMBER + LIST, NUMBER + LIST], Items, _between, None
    yield "item", [STRING, WHOLE], Items, numbered, partial(bits.numbered, lists)
    yield "item", [STRING, FLOAT], Items, numbered, None
    yield "nth", [LIST, WHOLE], Items, _nth, bits.nth


def _of_others() -> Iterator[_Row]:
    for takes in ([STRING, STRING + NUMBER], [NUMBER, STRING]):
        yield "+", takes, str, joined, None
        yield "==", takes, bool, lambda a, b: spelt(a) == spelt(b), _same_words
        yield "!=", takes, bool, lambda a, b: spelt(a) != spelt(b), lambda a, b: _opposite(_same_words(a, b))
        yield "?", takes, bool, lambda a, b: spelt(b) in spelt(a), None
        yield "!?", takes, bool, lambda a, b: spelt(b) not in spelt(a), None
    yield "==", [(Target,), (Target,)], bool, operator.eq, None
    yield "!=", [(Target,), (Target,)], bool, operator.ne, None
    yield "truth", [ANY], bool, bool, _truth
    yield "!", [ANY], bool, operator.not_, lambda a: negation(_truth(a))
    yield "&&", [ANY, ANY], bool, lambda a, b: bool(a and b), lambda a, b: terms.all_of([_truth(a), _truth(b)])
    yield "||", [ANY, ANY], bool, lambda a, b: bool(a or b), lambda a, b: terms.any_of([_truth(a), _truth(b)])


def _apply(body: _Body, left: float, right: float) -> float:
    """As on inkjs, a result with no fraction is a whole number."""
    result: float = max(-MAX_INTEGER, min(MAX_INTEGER, body(left, right)))
    return int(result) if result == int(result) else result


def _held(op: terms.Arithmetic, left: Term, right: Term) -> Term:
    return terms.clamp(terms.arithmetic(op, left, right), -MAX_INTEGER, MAX_INTEGER)


def _power(base: float, exponent: float) -> float:
    """In decimal, because a platform's `pow` may differ from another's in the last bit."""
    if not base or not exponent:
        return int(not exponent)
    result = _PRECISE.power(_PRECISE.plus(Decimal(base)), Decimal(exponent))
    return 0 if result.is_nan() else _apply(lambda value, _: value, float(result), 0)


def _power_term(base: Term, exponent: Term) -> Term | None:
    if exponent.op != "number" or not 0 <= exponent.low <= MAX_INTEGER.bit_length():
        return None
    return reduce(partial(_held, "multiply"), [base] * exponent.low) if exponent.low else number(1)


def _truth(value: object) -> Term:
    if isinstance(value, Members):
        return value.has_any
    return negation(terms.within(value, 0, 0)) if isinstance(value, Term) else number(bool(value))


def _same_words(left: Any, right: Any) -> Term | None:
    """A whole number equals a string only if that is how the number is written."""
    term, words = (left, right) if isinstance(left, Term) else (right, left)
    if not isinstance(term, Term):
        return number(spelt(left) == spelt(right))
    is_written = words.removeprefix("-").isdecimal() and len(words) < 20 and str(int(words)) == words
    return equal(term, number(int(words))) if is_written else terms.FALSE


def _opposite(term: Term | None) -> Term | None:
    return None if term is None else negation(term)


def _kept(items: tuple[Item, ...], source: Items) -> Items:
    return Items(items) if items else Items((), source.families)


def _without(left: Items, right: Items) -> tuple[Item, ...]:
    gone = set(right.items)
    return tuple([item for item in left.items if item not in gone])


def _contains(left: Items, right: Items) -> bool:
    if len(right.items) == 1:
        return right.items[0] in left.items
    return bool(right.items) and set(left.items).issuperset(right.items)


def _end(pick: _Body, of: Items, default: int = 0) -> int:
    found: int = pick(map(_NUMBER_OF, of.items), default=default)
    return found


def _extreme(pick: _Body, of: Items) -> Items:
    return Items((pick(of.items, key=_NUMBER_OF),)) if of.items else _EMPTY


def _above(left: Items, right: Items) -> bool:
    return bool(left) and (not right or _end(min, left) > _end(max, right))


def _at_least(left: Items, right: Items) -> bool:
    return bool(left) and (not right or all(_end(pick, left) >= _end(pick, right) for pick in (min, max)))


def _between(of: Items, low: Items | float, high: Items | float) -> Items:
    least = _end(min, low) if isinstance(low, Items) else low
    most = _end(max, high, MAX_INTEGER) if isinstance(high, Items) else high
    inside = [item for item in of.items if least <= item.number <= most]
    return _kept(tuple(sorted(inside, key=rank) if len(inside) > 1 else inside), of) if of.items else _EMPTY


def _between_terms(of: Members, low: Members | Term, high: Members | Term) -> Members:
    if isinstance(high, Members):
        high = terms.choose(high.has_any, bits.highest(high), number(MAX_INTEGER))
    return bits.between(of, bits.lowest(low) if isinstance(low, Members) else low, high)


def _nth(of: Items, position: int) -> Items:
    ordered = sorted(of.items, key=lambda item: (rank(item), item.name))
    return Items((ordered[position - 1],)) if 0 < position <= len(ordered) else _EMPTY
