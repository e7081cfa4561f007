"""A value as the prover sees it: the cases that it can be, each with the condition under which it is."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

from fateline.kinds.story.rules.program import list_terms
from fateline.kinds.story.rules.program.list_terms import Members
from fateline.kinds.story.rules.program.values import Items, Text
from fateline.kinds.story.rules.terms import FALSE, TRUE, Term, all_of, any_of, choose, either, number

_LONGEST_KNOWN = 200


class Holder(NamedTuple):
    """Where a value is kept: a `var`, a `temp` at a depth of tunnels, a `register` of a procedure, or a `count`.

    A function's `local` and `scratch` are kept by its depth of calls, and never reach a slot.
    """

    sort: str
    name: Any
    scope: int | str = 0


class Constant(NamedTuple):
    """A float, a string, a divert, a missing result, or a `Holder` that a ref stands for."""

    kind: type
    value: Any


class Unknown(NamedTuple):
    """Any value of a type. `float` stands for any number, and `object` for anything."""

    kind: type


TYPED = Unknown(Text)
"""Typed text that equals none of the strings that typed text is compared with."""
ANYTHING = Unknown(object)

Key: TypeAlias = Hashable
"""`int`, `bool` or `Items`, whose case has a term or `Members`; or a `Constant` or an `Unknown`, which needs none."""
Symbol: TypeAlias = dict[Key, tuple[Term, Any]]
Case: TypeAlias = tuple[Term, Key, Any]


def whole(term: Term) -> Symbol:
    return {int: (TRUE, term)}


def truth(term: Term) -> Symbol:
    return {bool: (TRUE, term)}


def only(key: Key) -> Symbol:
    return {key: (TRUE, None)}


ZERO = whole(FALSE)


def known(value: object) -> Symbol:
    if isinstance(value, int):
        return (truth if isinstance(value, bool) else whole)(number(value))
    if isinstance(value, Items):
        return {Items: (TRUE, list_terms.constant(value))}
    if isinstance(value, str):
        return only(Constant(str, str(value)) if len(value) <= _LONGEST_KNOWN else Unknown(str))
    return only(Constant(type(value), value))


def kind_of(key: Key) -> type:
    kind: type = key.kind if isinstance(key, Constant | Unknown) else key  # type: ignore[assignment]
    return kind


def cases_of(symbol: Symbol, given: Term = TRUE) -> Iterator[Case]:
    return ((all_of([given, when]), key, payload) for key, (when, payload) in symbol.items())


def gathered(cases: Iterable[Case]) -> Symbol:
    """The cases exclude each other, and one of them holds unless the move fails."""
    by_key: dict[Key, list[tuple[Term, Any]]] = defaultdict(list)
    for when, key, payload in cases:
        if when is not FALSE:
            by_key[key].append((when, payload))
    symbol = {
        key: (TRUE if len(by_key) == 1 else any_of(when for when, _ in alike), _one_of(key, alike))
        for key, alike in by_key.items()
    }
    return symbol or ZERO


def merged(options: list[tuple[Term, Symbol]]) -> Symbol:
    if all(symbol == options[0][1] for _, symbol in options):
        return options[0][1]
    return gathered(case for when, symbol in options for case in cases_of(symbol, when))


def _one_of(key: Key, alike: list[tuple[Term, Any]]) -> Any:
    if len(alike) == 1 or key not in (int, bool, Items):
        return alike[0][1]
    early, late = alike[: len(alike) // 2], alike[len(alike) // 2 :]
    test, then, otherwise = any_of(when for when, _ in early), _one_of(key, early), _one_of(key, late)
    if key is not Items:
        return (choose if key is int else either)(test, then, otherwise)

    def mixed(one: Any, other: Any) -> Any:
        pairs = ((name, one.get(name, FALSE), other.get(name, FALSE)) for name in {**one, **other})
        return {name: first if first is second else either(test, first, second) for name, first, second in pairs}

    return Members(mixed(then.items, otherwise.items), mixed(then.families, otherwise.families))
