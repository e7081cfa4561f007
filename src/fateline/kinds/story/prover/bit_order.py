"""The order of a decision diagram's bits. A diagram stays small if the bits that depend on each other lie together."""

import math
from collections import defaultdict
from collections.abc import Iterator

from fateline.kinds.story.prover.domains import Domains
from fateline.kinds.story.prover.slicing import Slice
from fateline.kinds.story.rules.traversal import components

_INTERLEAVE_FROM = 8
"""Slots of this many bits that are used together in arithmetic have their bits interleaved."""


def bit_order(sliced: Slice, domains: Domains) -> Iterator[str]:
    """From the top, the slot of each bit. A slot's highest bit comes first.

    Slots that are first used late go at the top, where changing them leaves the rest of a diagram alone.
    """
    first_use: dict[str, int] = {}
    seen = 0
    for loc in sliced.locations:
        first_use |= dict.fromkeys(sliced.names(sliced.tracked[loc] & ~seen), loc.rank)
        seen |= sliced.tracked[loc]
    widths = {name: domain.stored.width for name, domain in domains.current().items()}
    blocks = [[name] for name in widths if widths[name] < _INTERLEAVE_FROM]
    blocks += filter(None, ([name for name in group if widths[name] >= _INTERLEAVE_FROM] for group in domains.groups))
    blocks.sort(key=lambda block: (-max(first_use.get(name, 0) for name in block), block))
    for block in _item_by_item(sliced, blocks):
        for at in reversed(range(max(widths[name] for name in block))):
            yield from (name for name in block if at < widths[name])


def _item_by_item(sliced: Slice, blocks: list[list[str]]) -> list[list[str]]:
    """Lists that trade items have their bits for one item side by side, where the first of all their bits was.

    Whatever else decides those bits, such as which list a ref stands for, goes above them.
    """
    slots, group_of = sliced.machine.slots, _traders(sliced)
    starts: dict[tuple[str, str], int] = {}
    places: dict[str, tuple[int, float]] = {}
    for index, (name, *_) in enumerate(blocks):
        places[name] = index, -math.inf
        if (member := slots[name].member) is not None:
            group = group_of.get(member.holder, member.holder), member.item.family
            places[name] = starts.setdefault(group, index), member.item.number
    for name, term in (each for arc in sliced.arcs() for each in sliced.writes(arc).items()):
        for other in term.reads & places.keys() if slots[name].member else ():
            if slots[other].member is None:
                places[other] = min(places[other], (places[name][0], -math.inf))
    return sorted(blocks, key=lambda block: places[block[0]])


def _traders(sliced: Slice) -> dict[str, str]:
    """For each list, one of its group: the lists for which one arc reads or writes the same item."""
    slots, partners = sliced.machine.slots, defaultdict[str, set[str]](set)
    for arc in sliced.arcs():
        writes = sliced.writes(arc)
        first: dict[object, str] = {}
        for name in sorted({*writes}.union(*(term.reads for term in writes.values()))):
            if (member := slots[name].member) is not None:
                other = first.setdefault(member.item, member.holder)
                partners[other].add(member.holder)
                partners[member.holder].add(other)
    groups = components(sorted(partners), lambda holder: sorted(partners[holder]))
    return {holder: group[0] for group in groups for holder in group}
