"""How the choices of a knot or stitch nest, worked out from its blocks, since a program keeps no bullets."""

import math
from collections import defaultdict
from collections.abc import Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from fateline.kinds.story.prover.program.facts import instructions_of
from fateline.kinds.story.rules.program import model
from fateline.kinds.story.rules.program.linking import Block, Linked

_BRANCHES = (model.Unless, model.Pick)


class Extent(NamedTuple):
    """A choice's lines run from its own up to `end`. The only choice of a menu is not `nesting`: it just goes on."""

    end: float
    is_nesting: bool
    is_first: bool


def line_of(block: Block) -> int:
    """That of its first instruction."""
    while not block.steps and block.exit is None and block.after is not None:
        block = block.after
    return instructions_of(block)[0].at


def extents(linked: Linked, blocks: Sequence[Block]) -> dict[model.Offer, Extent]:
    """A choice runs to the next one of its menu. The last runs to the first line that earlier ones lead to."""

    def onward(block: Block) -> Block | None:
        if isinstance(block.exit, model.Jump) and isinstance(block.exit.to, int):
            return linked.numbered(block, block.exit.to)
        return block.after

    menus: dict[Block, list[model.Offer]] = defaultdict(list)
    ends: dict[Block, Block] = {}
    for block in blocks:
        if offers := [each for each in block.steps if isinstance(each, model.Offer)]:
            passed, last = set[Block](), block
            while last not in ends and last not in passed and (following := onward(last)) is not None:
                passed.add(last)
                last = following
            ends |= dict.fromkeys(passed, last := ends.get(last, last))
            menus[last] += offers
    bodies = {linked.choices[offer.id].body: offer.at for offers in menus.values() for offer in offers}
    leaps = [
        (bodies.get(block) or line_of(block), line_of(other))
        for block in blocks
        if block.steps or block.exit or block in bodies
        for other in (onward(block), *(linked.destinations(block) if isinstance(block.exit, _BRANCHES) else ()))
        if other is not None
    ]
    leaps.sort(reverse=True)
    found: dict[model.Offer, Extent] = {}
    landings: list[int] = []
    in_order = (sorted(each, key=lambda offer: offer.at) for each in menus.values())
    for offers in sorted(in_order, key=lambda each: each[-1].at):
        while leaps and leaps[-1][0] < offers[-1].at:
            heappush(landings, leaps.pop()[1])
        while landings and landings[0] <= offers[-1].at:
            heappop(landings)
        limits = [*(each.at for each in offers[1:]), landings[0] if landings else math.inf]
        for offer, end in zip(offers, limits, strict=True):
            found[offer] = Extent(end, len(offers) > 1, offer is offers[0])
    return found
