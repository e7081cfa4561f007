"""Which of a set of alternatives comes next. A position past the last one stands for nothing."""

from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.ledger import Ledger
from fateline.kinds.story.ink.terms import (
    ONE,
    ZERO,
    Term,
    calculated,
    chosen,
    compared,
    constant,
    every,
    negated,
    some,
)


def position(node: ast.Vary | ast.Sequence, ledger: Ledger, when: Term) -> Term:
    """The position to show now. The alternatives move on if `when` holds."""
    count = len(node.options)
    if "shuffle" in node.manner:
        return _dealt(node, count - ("stopping" in node.manner), ledger, when)
    variable = ledger.variables.invent(f"next/{node.id}", "int", node.place)
    variable.low, variable.high = 0, count if "once" in node.manner else count - 1
    now = ledger.get(variable)
    following = calculated("add", now, ONE)
    if "cycle" in node.manner:
        following = chosen(compared("less_than", now, constant(count - 1)), following, ZERO)
    ledger.put(variable.name, following, when)
    return now


def _dealt(node: ast.Vary | ast.Sequence, count: int, ledger: Ledger, when: Term) -> Term:
    """Like ink, deal every card once before any comes again."""
    cards = [ledger.variables.invent(f"dealt/{node.id}/{index}", "bool", node.place) for index in range(count)]
    gone = [ledger.get(card) for card in cards]
    left, running = ZERO, []
    for is_gone in gone:
        left = ledger.small(calculated("add", left, chosen(is_gone, ZERO, ONE)))
        running.append(left)
    draw = ledger.roll(ONE, left, when)
    index = ZERO
    for so_far in running:
        index = ledger.small(calculated("add", index, chosen(compared("less_than", so_far, draw), ONE, ZERO)))
    index = index if index.is_constant else ledger.spill(index)
    starts_again = compared("less_or_equal", left, ONE) if node.manner == {"shuffle"} else constant(False)
    for number, (card, is_gone) in enumerate(zip(cards, gone, strict=True)):
        is_drawn = compared("equals", index, constant(number))
        ledger.put(card.name, every(negated(starts_again), some(is_gone, is_drawn)), when)
    return index
