"""Values as the compiler sees them: expressions over the state, folded wherever they are constant.

A term is an `int`, a `bool` or a `string`, or one of four kinds that the story format has no expression for:
`loose` is an integer that may stand for a boolean, `text` can only be printed, `void` is what a function without a
result gives, and `cases` is whichever of several values has its guard true.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

from fateline.authoring.source import SourcePosition
from fateline.core.canonical import MAX_INTEGER
from fateline.kinds.story.rules.conditions import COMPARISONS
from fateline.kinds.story.rules.model import ARITHMETIC, Value

Kind: TypeAlias = Literal["int", "bool", "string", "loose", "text", "void", "cases"]

_OPPOSITE = {"equals": "not_equals", "less_than": "greater_or_equal", "greater_than": "less_or_equal"}
_OPPOSITE |= {second: first for first, second in _OPPOSITE.items()}
_MIRRORED = {"less_than": "greater_than", "less_or_equal": "greater_or_equal"}
_MIRRORED |= {second: first for first, second in _MIRRORED.items()}
_LEVELS = {"all": 2, "any": 2, "lines": 2, "line": 2, "cases": 4}


class Term:
    """`size` counts its parts as if none were shared, and `height` is how deep it nests as JSON."""

    __slots__ = ("height", "kind", "op", "parts", "reads", "size", "value")

    def __init__(self, op: str, kind: Kind, parts: tuple[Term, ...] = (), value: Any = None) -> None:
        self.op = op
        self.kind = kind
        self.parts = parts
        self.value = value
        self.size: int = 1 + sum(part.size for part in parts)
        self.height: int = _LEVELS.get(op, 1) + max((part.height for part in parts), default=0)
        self.reads: frozenset[str] = frozenset([value] if op == "read" else ()).union(*(part.reads for part in parts))

    @property
    def is_constant(self) -> bool:
        return self.op == "constant"


class Wording(NamedTuple):
    """What a line says. The term's parts are its condition, then an argument for each of `names`."""

    place: SourcePosition
    template: str = ""
    key: str | None = None
    names: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    is_open: bool = False
    needs_trim: bool = False
    """Whether it can be blank, or end in a space, of the kind that ink trims from a function's text."""

    @property
    def is_blank(self) -> bool:
        return not self.template.strip(" \t") and not self.tags


TRUE = Term("constant", "bool", value=True)
FALSE = Term("constant", "bool", value=False)
VOID = Term("void", "void")


def constant(value: Value) -> Term:
    if isinstance(value, bool):
        return TRUE if value else FALSE
    return Term("constant", "string" if isinstance(value, str) else "int", value=value)


ZERO, ONE = constant(0), constant(1)


def read(name: str, kind: Kind) -> Term:
    return Term("read", kind, value=name)


def calculated(op: str, left: Term, right: Term) -> Term:
    if left.is_constant and right.is_constant:
        return constant(max(-MAX_INTEGER, min(MAX_INTEGER, ARITHMETIC[op](left.value, right.value))))
    if op == "add" and left.is_constant:
        left, right = right, left
    if op in ("add", "subtract") and right.is_constant and right.value == 0 and left.kind == "int":
        return left
    return Term(op, "int", (left, right))


def compared(op: str, left: Term, right: Term) -> Term:
    if left.is_constant and right.is_constant:
        return constant(COMPARISONS[op](left.value, right.value))
    if left.is_constant:
        op, left, right = _MIRRORED.get(op, op), right, left
    if left.op == "if" and right.is_constant and left.parts[1].is_constant and left.parts[2].is_constant:
        return chosen(left.parts[0], compared(op, left.parts[1], right), compared(op, left.parts[2], right))
    return Term(op, "bool", (left, right))


def negated(test: Term) -> Term:
    if test.is_constant:
        return constant(not test.value)
    if test.op in _OPPOSITE:
        return Term(_OPPOSITE[test.op], "bool", test.parts)
    return test.parts[0] if test.op == "not" else Term("not", "bool", (test,))


def every(*tests: Term) -> Term:
    return _joined("all", tests, TRUE, FALSE)


def some(*tests: Term) -> Term:
    return _joined("any", tests, FALSE, TRUE)


def _joined(op: str, tests: Iterable[Term], neutral: Term, decisive: Term) -> Term:
    flat = (part for test in tests for part in (test.parts if test.op == op else (test,)))
    parts = tuple(dict.fromkeys(part for part in flat if part is not neutral))
    if decisive in parts:
        return decisive
    return Term(op, "bool", parts) if len(parts) > 1 else parts[0] if parts else neutral


def chosen(test: Term, then: Term, otherwise: Term) -> Term:
    if test.is_constant or then is otherwise:
        return otherwise if test is FALSE else then
    if then.kind != otherwise.kind or then.kind in ("text", "void", "cases"):
        return cases([(test, then), (negated(test), otherwise)])
    if then.kind == "bool" and then.is_constant:
        return some(test, otherwise) if then.value else every(negated(test), otherwise)
    if then.kind == "bool" and otherwise.is_constant:
        return some(negated(test), then) if otherwise.value else every(test, then)
    return Term("if", then.kind, (test, then, otherwise))


def cases(options: Iterable[tuple[Term, Term]]) -> Term:
    """Exactly one of the guards must hold."""
    possible = [option for option in options if option[0] is not FALSE]
    if len(possible) < 2:
        return possible[0][1] if possible else VOID
    return Term("cases", "cases", tuple(part for option in possible for part in option))


def options_of(term: Term) -> list[tuple[Term, Term]]:
    return list(zip(term.parts[::2], term.parts[1::2], strict=True))


def line(wording: Wording, when: Term = TRUE, arguments: Iterable[Term] = ()) -> Term:
    return Term("line", "text", (when, *arguments), wording)


def only_if(test: Term, said: Term) -> Term:
    return line(said.value, every(test, said.parts[0]), said.parts[1:])


def text(lines: Iterable[Term], *, trim: bool = False) -> Term:
    return Term("lines", "text", tuple(each for each in lines if each.parts[0] is not FALSE), trim)


def replaced(term: Term, values: Mapping[str, Term]) -> Term:
    """The term with other terms in place of the variables that it reads."""
    if term.reads.isdisjoint(values):
        return term
    if term.op == "read":
        return values[term.value]
    return Term(term.op, term.kind, tuple(replaced(part, values) for part in term.parts), term.value)


def results(term: Term) -> Iterator[Term]:
    """The terms that a conditional one may come to."""
    if term.op == "if":
        yield from results(term.parts[1])
        yield from results(term.parts[2])
    else:
        yield term
