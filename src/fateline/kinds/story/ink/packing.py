"""Reshapes blocks into as few nodes as will do. A node says its lines, tests its ways, and then writes."""

from collections import Counter
from enum import IntEnum

from fateline.kinds.story.ink import terms
from fateline.kinds.story.ink.blocks import Block, Branch, Menu, Step, Way, Write, reachable
from fateline.kinds.story.ink.terms import TRUE, Term
from fateline.kinds.story.ink.variables import Variables

_MAX_COPIED = 32
"""Writes are repeated on each way rather than given a node, up to this many."""


class _Text(IntEnum):
    """How the text of a move may stand."""

    UNREACHED = 0
    EMPTY = 1
    CLOSED = 2
    OPEN = 3


def pack(roots: list[Block], variables: Variables) -> None:
    """Afterwards, a block's lines all come before its writes, and its ways read none of those writes."""
    _merge_chains(roots)
    blocks = reachable(roots)
    _drop_idle_breaks(roots, blocks)
    for block in blocks:
        _split(block, variables)


def shortcut(writes: list[Write], target: Block, variables: Variables) -> tuple[list[Write], Block]:
    """Carry on through blocks that only write, taking their writes along."""
    for _ in range(_MAX_COPIED):
        onward, more = _only_way(target), list(target.writes)
        if onward is None or target.is_pinned or len(more) < len(target.steps) or len(more) > _MAX_COPIED:
            break
        written = {write.name for write in writes}
        if any(_awaits_clamp(write, written, variables) for write in more):
            break
        writes, target = [*writes, *more], onward
    return writes, target


def _only_way(block: Block) -> Block | None:
    return block.exit.ways[0].target if isinstance(block.exit, Branch) and len(block.exit.ways) == 1 else None


def _awaits_clamp(write: Write, written: set[str], variables: Variables) -> bool:
    """Bounds are applied after a whole list of writes, and must hold after each statement."""
    names = (variables[name] for name in (write.name, *write.reads) if name in written)
    return any(variable.is_bounded and not variable.is_counter for variable in names)


def _merge_chains(roots: list[Block]) -> None:
    blocks = reachable(roots)
    entries = Counter([*roots, *(successor for block in blocks for successor in block.successors)])
    merged: set[Block] = set()
    for block in blocks:
        while block not in merged and (onward := _only_way(block)) and entries[onward] == 1:
            if onward.is_pinned or not isinstance(onward.exit, Branch) or onward is block:
                break
            block.steps += onward.steps
            block.exit = onward.exit
            merged.add(onward)


def _drop_idle_breaks(roots: list[Block], blocks: list[Block]) -> None:
    before = dict.fromkeys(blocks, _Text.UNREACHED) | dict.fromkeys(roots, _Text.EMPTY)
    waiting = dict.fromkeys(reversed(roots))
    while waiting:
        block, _ = waiting.popitem()
        after = _Text.EMPTY if isinstance(block.exit, Menu) else _kept(block.steps, before[block])[1]
        for successor in block.successors:
            if after > before[successor]:
                before[successor], waiting[successor] = after, None
    for block in blocks:
        block.steps = _kept(block.steps, before[block])[0]


def _kept(steps: list[Step], state: _Text) -> tuple[list[Step], _Text]:
    """The steps without the blank lines that change nothing, and how the text stands after them."""
    kept: list[Step] = []
    for step in steps:
        if isinstance(step, Term):
            wording, is_sure = step.value, step.parts[0] is TRUE
            is_bare = wording.is_blank and not wording.template
            if (wording.is_blank and state == _Text.EMPTY) or (is_bare and (wording.is_open or state < _Text.OPEN)):
                continue
            after = _Text.OPEN if wording.is_open else _Text.CLOSED
            state = after if is_sure else max(state, after)
            if is_bare and is_sure and kept and isinstance(last := kept[-1], Term) and last.parts[0] is TRUE:
                kept[-1] = terms.line(last.value._replace(is_open=False), TRUE, last.parts[1:])
                continue
        kept.append(step)
    return kept, state


def _split(block: Block, variables: Variables) -> None:
    if not isinstance(branch := block.exit, Branch):
        return
    steps, lines, writes, written = block.steps, list[Step](), list[Step](), set[str]()

    def cut(place_of: Step | None) -> None:
        nonlocal block, lines, writes, written
        following = block.spawn((), block)
        if place_of is not None:
            following.place = place_of.place if isinstance(place_of, Write) else place_of.value.place
        block.steps, block.exit = lines + writes, Branch([Way(following)])
        block, lines, writes, written = following, [], [], set()

    for step in steps:
        if _awaits_clamp(step, written, variables) if isinstance(step, Write) else not written.isdisjoint(step.reads):
            cut(step)
        if isinstance(step, Write):
            writes.append(step)
            written.add(step.name)
        else:
            lines.append(step)
    is_many = len(branch.ways) > 1 and len(writes) * len(branch.ways) > _MAX_COPIED
    if is_many or any(not written.isdisjoint(way.when.reads) for way in branch.ways):
        cut(None)
    block.steps, block.exit = lines + writes, branch
