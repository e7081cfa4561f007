"""The values that variables can need to hold, which keeps a story small for the prover."""

from collections import defaultdict
from collections.abc import Iterable

from fateline.kinds.story.ink.blocks import Block
from fateline.kinds.story.ink.terms import Term, results
from fateline.kinds.story.ink.variables import Variables
from fateline.kinds.story.rules.conditions import COMPARISONS


def bound_counters(blocks: list[Block], others: Iterable[Term], variables: Variables) -> None:
    """A count that is only ever compared with constants stops at the first value that no test tells from the next."""
    counters = {name for name, variable in variables.items() if variable.is_counter}
    tops: dict[str, int | None] = dict.fromkeys(counters, 1)
    stack: list[tuple[Term, str]] = [(term, "") for term in (*others, *(t for block in blocks for t in block.terms))]
    for block in blocks:
        for write in block.writes:
            stack += [(term, write.name) for term in (write.value, write.highest) if term is not None]
    while stack:
        term, written = stack.pop()
        if term.op == "read":
            if term.value in counters and term.value != written:
                tops[term.value] = None
        elif term.op in COMPARISONS and term.parts[0].op == "read" and term.parts[1].is_constant:
            name = term.parts[0].value
            if (top := tops.get(name)) is not None:
                tops[name] = max(top, term.parts[1].value + (term.op not in ("less_than", "greater_or_equal")))
        else:
            stack += [(part, written if term.kind == "int" else "") for part in term.parts if part.reads & counters]
    for name, top in tops.items():
        variables[name].low, variables[name].high = int(variables[name].initial), top


def string_values(blocks: list[Block], variables: Variables) -> dict[str, list[str]]:
    """Every string that each string variable can be given."""
    values = {name: {str(each.initial)} for name, each in variables.items() if each.kind == "string"}
    copies: dict[str, set[str]] = defaultdict(set)
    for write in (write for block in blocks for write in block.writes if write.name in values):
        for result in results(write.value):
            if result.is_constant:
                values[write.name].add(result.value)
            else:
                copies[result.value].add(write.name)
    waiting = list(copies)
    while waiting:
        source = waiting.pop()
        for name in copies[source]:
            if not values[source] <= values[name]:
                values[name] |= values[source]
                waiting.append(name)
    return {name: sorted(each) for name, each in values.items()}
