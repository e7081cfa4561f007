"""Conditions and expressions as terms over a story's slots. Every value is an integer, and a truth is 0 or 1."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Literal, TypeAlias
from weakref import WeakValueDictionary

Arithmetic: TypeAlias = Literal["add", "subtract", "multiply", "divide", "remainder", "min", "max"]
Op: TypeAlias = Arithmetic | Literal["number", "get", "within", "clamp", "less", "equal", "not", "all", "any", "if"]

UNBOUNDED = 2**256
"""Stands for a missing bound."""

_TRUTHS = {"within", "less", "equal", "not", "all", "any"}


class Term:
    """An expression over slots. Equal terms are one object, so chained effects share subterms and do not blow up.

    A `number` is its `low`, a `get` reads the slot `name`, and `within` and `clamp` have the bounds `low` and `high`.
    """

    __slots__ = ("__weakref__", "high", "low", "name", "op", "opposite", "parts", "reads")

    def __init__(self, op: Op, parts: tuple["Term", ...], low: int, high: int, name: str) -> None:
        self.op, self.parts, self.low, self.high, self.name = op, parts, low, high, name
        self.opposite: Term | None = None
        self.reads: frozenset[str] = frozenset([name] if op == "get" else ()).union(*(part.reads for part in parts))


_made: WeakValueDictionary[tuple[object, ...], Term] = WeakValueDictionary()


def _term(op: Op, parts: tuple[Term, ...] = (), low: int = 0, high: int = 0, name: str = "") -> Term:
    key = op, parts, low, high, name
    term = _made.get(key)
    if term is None:
        term = _made[key] = Term(op, parts, low, high, name)
    return term


def number(value: int) -> Term:
    return _term("number", low=int(value))


FALSE, TRUE = number(0), number(1)


def get(name: str) -> Term:
    return _term("get", name=name)


def shifted(term: Term) -> tuple[Term, int]:
    """A term as another plus a constant."""
    if term.op == "add" and term.parts[1].op == "number":
        return term.parts[0], term.parts[1].low
    return term, 0


def plus(term: Term, amount: int) -> Term:
    if term.op == "number":
        return number(term.low + amount)
    base, before = shifted(term)
    return _term("add", (base, number(before + amount))) if before + amount else base


def arithmetic(op: Arithmetic, left: Term, right: Term) -> Term:
    """The exact result. The caller clamps it."""
    if op in ("add", "subtract") and right.op == "number":
        return plus(left, right.low if op == "add" else -right.low)
    if op == "add" and left.op == "number":
        return plus(right, left.low)
    return _term(op, (left, right))


def clamp(term: Term, low: int, high: int) -> Term:
    if term.op == "number":
        return number(max(low, min(high, term.low)))
    return _term("clamp", (unclamped(term, low, high),), low, high)


def unclamped(term: Term, low: int, high: int) -> Term:
    """The term without its outer clamp, if clamping to these bounds makes that redundant."""
    return term.parts[0] if term.op == "clamp" and term.low <= low and high <= term.high else term


def within(term: Term, low: int = -UNBOUNDED, high: int = UNBOUNDED) -> Term:
    if term.op == "number":
        return number(low <= term.low <= high)
    if low > high or (low, high) == (-UNBOUNDED, UNBOUNDED):
        return number(low <= high)
    if term.op in _TRUTHS:
        return choose(term, number(low <= 1 <= high), number(low <= 0 <= high))
    if term.op == "if" and "number" in (term.parts[1].op, term.parts[2].op):
        return either(term.parts[0], within(term.parts[1], low, high), within(term.parts[2], low, high))
    if term.op == "clamp":
        if high < term.low or low > term.high:
            return FALSE
        return within(term.parts[0], low if low > term.low else -UNBOUNDED, high if high < term.high else UNBOUNDED)
    base, amount = shifted(term)
    low, high = (bound if abs(bound) == UNBOUNDED else bound - amount for bound in (low, high))
    return _term("within", (base,), low, high)


def less(left: Term, right: Term) -> Term:
    if right.op == "number":
        return within(left, high=right.low - 1)
    return within(right, low=left.low + 1) if left.op == "number" else _term("less", (left, right))


def equal(left: Term, right: Term) -> Term:
    if right.op == "number":
        return within(left, right.low, right.low)
    return equal(right, left) if left.op == "number" else _term("equal", (left, right))


def negation(term: Term) -> Term:
    if term.op == "number":
        return number(not term.low)
    if term.op == "within" and term.high == UNBOUNDED:
        return within(term.parts[0], high=term.low - 1)
    if term.op == "within" and term.low == -UNBOUNDED:
        return within(term.parts[0], low=term.high + 1)
    if term.op in ("all", "any"):
        if term.opposite is None:  # Terms share their parts, and each is to be negated only once.
            term.opposite = (any_of if term.op == "all" else all_of)(map(negation, term.parts))
        return term.opposite
    return term.parts[0] if term.op == "not" else _term("not", (term,))


def all_of(terms: Iterable[Term]) -> Term:
    return _joined("all", terms, TRUE, FALSE)


def any_of(terms: Iterable[Term]) -> Term:
    return _joined("any", terms, FALSE, TRUE)


def _joined(op: Op, terms: Iterable[Term], neutral: Term, decisive: Term) -> Term:
    parts = dict.fromkeys(part for term in terms for part in (term.parts if term.op == op else (term,)))
    parts.pop(neutral, None)
    if decisive in parts:
        return decisive
    return _term(op, tuple(parts)) if len(parts) > 1 else next(iter(parts), neutral)


def choose(test: Term, then: Term, otherwise: Term) -> Term:
    if test.op == "number" or then is otherwise:
        return then if test is TRUE else otherwise
    if {then, otherwise} == {TRUE, FALSE}:
        return test if then is TRUE else negation(test)
    return _term("if", (test, then, otherwise))


def either(test: Term, then: Term, otherwise: Term) -> Term:
    """One of two truths."""
    if then.op == "number":
        return any_of([test, otherwise]) if then is TRUE else all_of([negation(test), otherwise])
    if otherwise.op == "number":
        return any_of([negation(test), then]) if otherwise is TRUE else all_of([test, then])
    return choose(test, then, otherwise)


def parts_of(terms: Iterable[Term], opaque: Callable[[Term], bool] = lambda term: False) -> Iterator[Term]:
    """Each of the terms and all their parts, once. The parts of an opaque term are left out."""
    waiting = list(dict.fromkeys(terms))
    seen = set(waiting)
    while waiting:
        term = waiting.pop()
        yield term
        for part in () if opaque(term) else term.parts:
            if part not in seen:
                seen.add(part)
                waiting.append(part)


def reader(written: Mapping[str, Term]) -> Callable[[str], Term]:
    """Reads slots as they stand after some writes."""
    return lambda name: written.get(name) or get(name)
