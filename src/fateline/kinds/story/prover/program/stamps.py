"""Variables that only note `TURNS()`, to be set against it later. The prover keeps each one's age instead."""

from collections import Counter
from typing import Any

from fateline.kinds.story.prover.program.facts import Facts, after_setting, instructions_of, parts_of
from fateline.kinds.story.rules.program import model

Stamp = tuple[str, str]
"""`var` or `temp`, and a name."""

TURNS = ["turns"]
_BY_DIFFERENCE = ("==", "!=", "<", ">", "<=", ">=", "-")


def against_turns(expression: list[Any]) -> tuple[Stamp, list[Any]] | None:
    """If it depends only on how far `TURNS()` is from a variable: the variable, and the same in terms of its age."""
    if expression[0] not in _BY_DIFFERENCE:
        return None
    sides = [_shifted(each) for each in expression[1:]]
    held = [base for base, _ in sides if isinstance(base, list) and base[0] in ("var", "temp")]
    if len(held) != 1 or TURNS not in (base for base, _ in sides):
        return None
    aged = (["+", held[0], shift] if base == TURNS else shift for base, shift in sides)
    return (held[0][0], held[0][1]), [expression[0], *aged]


def stamps_of(facts: Facts) -> set[Stamp]:
    """A temp counts only if it is set wherever it is read."""
    program, given, spoilt = facts.linked.program, set[Stamp](), set[Stamp]()
    reads: Counter[Stamp] = Counter()
    for block in facts.linked.blocks if "turns" in facts.uses else ():
        sure = facts.surely_set.get(block, frozenset())
        for each in instructions_of(block):
            for part in parts_of([each]):
                if part[0] in ("var", "temp", "ref"):
                    reads[part[-2], part[-1]] += 1
                    spoilt.update([("temp", part[1])] if part[0] == "temp" and part[1] not in sure else ())
                elif found := against_turns(part):
                    reads[found[0]] -= 1
            if isinstance(each, model.Assign) and each.holder[0] != "$":
                (given if each.value == TURNS else spoilt).add(stamp_of(each))
            elif isinstance(each, model.Offer) and each.input is not None:
                spoilt.add(("var", each.input))
            sure = after_setting(sure, each)
    spoilt |= {("temp", name) for each in program.procedures.values() for name in each.parameters}
    for name, variable in program.variables.items():
        if type(variable.initial) is not int or (variable.min, variable.max) != (None, None):
            spoilt.add(("var", name))
    return {each for each in given - spoilt if not reads[each]}


def stamp_of(assign: model.Assign) -> Stamp:
    return "var" if assign.holder[0] == "var" else "temp", str(assign.holder[1])


def _shifted(expression: Any) -> tuple[Any, int]:
    match expression:
        case ["+" | "-" as sign, base, int(shift)]:
            return base, shift if sign == "+" else -shift
    return expression, 0
