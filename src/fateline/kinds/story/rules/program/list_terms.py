"""Lists as the prover sees them: for each item, the condition under which it is there."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from fateline.kinds.story.rules.program.values import Item, Items, Lists, rank
from fateline.kinds.story.rules.terms import (
    FALSE,
    TRUE,
    Term,
    all_of,
    any_of,
    arithmetic,
    choose,
    equal,
    less,
    negation,
    number,
    within,
)


class Members(NamedTuple):
    items: Mapping[Item, Term]
    families: Mapping[str, Term]
    doubt: Term = FALSE
    """When the list depends on the order in which items came in, which is not modelled."""

    @property
    def has_any(self) -> Term:
        return any_of(self.items.values())

    def has(self, item: Item) -> Term:
        return self.items.get(item, FALSE)


def members(items: Iterable[tuple[Item, Term]], origins: Mapping[str, Term] | None = None) -> Members:
    """`origins` are its families while it is empty."""
    found: dict[Item, list[Term]] = defaultdict(list)
    for item, term in items:
        if term is not FALSE:
            found[item].append(term)
    present = {item: any_of(terms) for item, terms in found.items()}
    families = {}
    for family in dict.fromkeys([*(item.family for item in present), *(origins or ())]):
        others = any_of(term for item, term in present.items() if item.family != family)
        own = (term for item, term in present.items() if item.family == family)
        families[family] = any_of([*own, all_of([(origins or {}).get(family, FALSE), negation(others)])])
    return Members(present, families)


def constant(value: Items) -> Members:
    return Members(dict.fromkeys(value.items, TRUE), dict.fromkeys(value.families, TRUE))


def union(left: Members, right: Members) -> Members:
    return members([*left.items.items(), *right.items.items()], left.families)


def without(left: Members, right: Members) -> Members:
    kept = ((item, all_of([term, negation(right.has(item))])) for item, term in left.items.items())
    return members(kept, left.families)


def common(left: Members, right: Members) -> Members:
    return members((item, all_of([term, right.has(item)])) for item, term in left.items.items())


def contains(left: Members, right: Members) -> Term:
    return all_of([right.has_any, *(any_of([negation(term), left.has(item)]) for item, term in right.items.items())])


def same(left: Members, right: Members) -> Term:
    return all_of(
        choose(right.has(item), left.has(item), negation(left.has(item))) for item in {**left.items, **right.items}
    )


def count(of: Members) -> Term:
    return total(list(of.items.values()))


def highest(of: Members) -> Term:
    return _first(sorted(of.items.items(), key=lambda pair: -pair[0].number))


def lowest(of: Members) -> Term:
    return _first(sorted(of.items.items(), key=lambda pair: pair[0].number))


def above(left: Members, right: Members) -> Term:
    return all_of([left.has_any, any_of([negation(right.has_any), less(highest(right), lowest(left))])])


def at_least(left: Members, right: Members) -> Term:
    is_lower = any_of([less(lowest(left), lowest(right)), less(highest(left), highest(right))])
    return all_of([left.has_any, any_of([negation(right.has_any), negation(is_lower)])])


def extreme(of: Members, sign: int) -> Members:
    """The lowest item, or with a `sign` of -1 the highest."""
    found, ties, passed = list[tuple[Item, Term]](), list[Term](), FALSE
    ordered = sorted(of.items.items(), key=lambda pair: sign * pair[0].number)
    for _, group in groupby(ordered, lambda pair: pair[0].number):
        equals = list(group)
        found += [(item, all_of([term, negation(passed)])) for item, term in equals]
        if len(equals) > 1:
            ties.append(all_of([within(total([term for _, term in equals]), low=2), negation(passed)]))
        passed = any_of([passed, *(term for _, term in equals)])
    return members(found)._replace(doubt=any_of(ties))


def everything(lists: Lists, of: Members) -> Members:
    return members((item, term) for family, term in of.families.items() for item in lists.families[family])


def inverted(lists: Lists, of: Members) -> Members:
    return members(without(everything(lists, of), of).items.items())


def shifted(lists: Lists, of: Members, step: Term) -> Members:
    return members(
        (other, all_of([term, equal(step, number(other.number - item.number))]))
        for item, term in of.items.items()
        for other in lists.families[item.family]
        if lists.numbered[other.family, other.number] == other
    )


def numbered(lists: Lists, family: str, value: Term) -> Members:
    items = (lists.numbered[family, item.number] for item in lists.families.get(family, ()))
    return members((item, equal(value, number(item.number))) for item in items)


def between(of: Members, low: Term, high: Term) -> Members:
    inside = (
        (item, all_of([term, within(low, high=item.number), within(high, low=item.number)]))
        for item, term in of.items.items()
    )
    return members(inside, {family: all_of([term, of.has_any]) for family, term in of.families.items()})


def nth(of: Members, position: Term) -> Members:
    ordered = sorted(of.items.items(), key=lambda pair: (rank(pair[0]), pair[0].name))
    terms = [term for _, term in ordered]
    return members(
        (item, all_of([term, equal(position, total(terms[: index + 1]))])) for index, (item, term) in enumerate(ordered)
    )


def total(terms: Sequence[Term]) -> Term:
    if len(terms) < 2:
        return terms[0] if terms else FALSE
    return arithmetic("add", total(terms[: len(terms) // 2]), total(terms[len(terms) // 2 :]))


def _first(pairs: Sequence[tuple[Item, Term]]) -> Term:
    """The number of the first item that is there, or 0."""
    if len(pairs) < 2:
        return choose(pairs[0][1], number(pairs[0][0].number), FALSE) if pairs else FALSE
    early, late = pairs[: len(pairs) // 2], pairs[len(pairs) // 2 :]
    return choose(any_of(term for _, term in early), _first(early), _first(late))
