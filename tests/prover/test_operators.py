"""Each operator's body for the prover gives what its body for play does, on every small input."""

from itertools import chain, combinations, product

import pytest

from fateline.core.canonical import MAX_INTEGER
from fateline.kinds.story.rules import terms
from fateline.kinds.story.rules.program.list_terms import Members
from fateline.kinds.story.rules.program.operators import operators
from fateline.kinds.story.rules.program.values import Items, Lists, Target, Text, typed

LISTS = Lists({"hue": [("red", 1), ("green", 2), ("blue", 4)], "Tool": [("saw", 2), ("awl", 2)]})
TABLE = operators(LISTS)
ITEMS = tuple(LISTS.by_id.values())
EMPTY = [Items((), families) for families in ((), ("hue",), ("Tool",), ("hue", "Tool"))]
FULL = [Items(some) for size in range(1, len(ITEMS) + 1) for some in combinations(ITEMS, size)]
SMALL = {
    int: [*range(-3, 6), MAX_INTEGER, -MAX_INTEGER],
    bool: [False, True],
    float: [0.0, 1.0, -2.5],
    str: ["", "hue", "Tool", "1", "-2", "01", "true"],
    Text: [typed("1"), typed("hue")],
    Items: EMPTY + FULL,
    Target: [Target("a")],
    type(None): [None],
}
MEANINGS = {
    "add": lambda a, b: a + b,
    "subtract": lambda a, b: a - b,
    "multiply": lambda a, b: a * b,
    "divide": lambda a, b: b and abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1),
    "remainder": lambda a, b: b and abs(a) % abs(b) * (-1 if a < 0 else 1),
    "min": min,
    "max": max,
    "less": lambda a, b: a < b,
    "equal": lambda a, b: a == b,
    "not": lambda a: not a,
    "all": lambda *parts: all(parts),
    "any": lambda *parts: any(parts),
    "if": lambda test, then, otherwise: then if test else otherwise,
}


def evaluated(term, slots):
    """`slots` also remembers the terms that have been worked out."""
    if term not in slots:
        parts = [evaluated(part, slots) for part in term.parts]
        match term.op:
            case "number":
                slots[term] = term.low
            case "within":
                slots[term] = term.low <= parts[0] <= term.high
            case "clamp":
                slots[term] = max(term.low, min(term.high, parts[0]))
            case op:
                slots[term] = MEANINGS[op](*parts)
    return slots[term]


def flag(name):
    return terms.within(terms.get(name), 1, 1)


def as_variable(name, value):
    """What the prover is given for a variable that holds the value, and the slots that say so."""
    if isinstance(value, Items):
        held = {
            **{each.id: each in value.items for each in ITEMS},
            **{of: of in value.families for of in LISTS.families},
        }
        items = {each: flag(name + each.id) for each in ITEMS}
        members = Members(items, {of: flag(name + of) for of in LISTS.families})
        return members, {terms.get(name + key): is_held for key, is_held in held.items()}
    if isinstance(value, int):
        return flag(name) if isinstance(value, bool) else terms.get(name), {terms.get(name): value}
    return value, {}


def as_constant(name, value):
    return (terms.number(value), {}) if isinstance(value, int) else as_variable(name, value)


def inputs(types):
    """Three operands take every fourth list, which keeps their product small."""
    return product(*(SMALL[kind][:: 4 if kind is Items and len(types) == 3 else 1] for kind in types))


@pytest.mark.parametrize(
    "name", sorted(name for name, rows in TABLE.items() if any(row.symbolic for row in rows.values()))
)
def test_both_bodies_agree(name):
    compared = 0
    for types, row in ((types, row) for types, row in TABLE[name].items() if row.symbolic):
        forms = (as_variable, as_constant) if types[-1] in (int, bool) and len(types) == 2 else (as_variable,)
        for values, last in product(inputs(types), forms):
            if bool in types and {str, Text} & set(types) and name in ("==", "!="):
                continue  # Beside a string, a truth is tried as each constant in turn, by the body for play.
            given = [*map(as_variable, "ab", values[:-1]), last("c", values[-1])]
            slots = dict(chain.from_iterable(held.items() for _, held in given))
            result, wanted = row.symbolic(*(operand for operand, _ in given)), row.concrete(*values)
            if result is None or (isinstance(result, Members) and evaluated(result.doubt, slots)):
                continue
            compared += 1
            if isinstance(result, Members):
                held = [{key for key, term in each.items() if evaluated(term, slots)} for each in result[:2]]
                assert held == [set(wanted.items), set(wanted.families)], values
            else:
                assert evaluated(result, slots) == wanted, values
    assert compared >= len(SMALL[int])


def test_a_body_for_play_gives_the_type_that_the_prover_is_told():
    for name, rows in TABLE.items():
        for types, row in rows.items():
            for values in product(*(SMALL[kind][1:4] or SMALL[kind] for kind in types)):
                is_unknown = row.gives is int and row.symbolic(*(as_constant("a", each)[0] for each in values)) is None
                allowed = {float: (int, float), str: (str, Text)}.get(float if is_unknown else row.gives, (row.gives,))
                assert type(row.concrete(*values)) in allowed, (name, values)
