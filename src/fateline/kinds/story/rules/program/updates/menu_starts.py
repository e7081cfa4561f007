"""Where in a program the offering of a menu begins: after whatever the story does first, and before any choice."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from fateline.kinds.story.rules.program import model
from fateline.kinds.story.rules.program.linking import Block, Linked
from fateline.kinds.story.rules.traversal import closure, components


class Start(NamedTuple):
    block: Block
    """The tail of one of the program's blocks."""
    has_effects: bool
    """Whether it can set a variable or roll dice among the choices of its own procedure."""
    origin: Block
    """The whole of that block."""
    choices: frozenset[str]
    """Those that it can pass before any label."""


class MenuStarts:
    def __init__(self, linked: Linked) -> None:
        self._linked = linked
        self._found: dict[Block, list[Start]] = {}
        self._starts: dict[tuple[Block, int], Start] = {}

    def around(self, block: Block) -> Iterator[tuple[Start, int]]:
        """The starts that can lead to a block's choices, each with the number of tunnels that lie between."""
        seen = {block, *self._members.get(self.first_of(block), ())}
        waiting = [(each, 0) for each in sorted(seen, key=lambda each: (each is not block, each.trail[-2:]))]
        for anchor, tunnels in waiting:
            sites = [each for each in self._ways_in[anchor.procedure] if self._is_amid_a_menu(each)]
            for start in self.within(anchor):
                if not sites or anchor.procedure in self._entered_afresh:
                    yield start, tunnels
            for site in sites:
                if site not in seen:
                    seen.add(site)
                    waiting.append((site, tunnels + isinstance(site.exit, model.Tunnel)))

    def within(self, anchor: Block) -> list[Start]:
        """Those in the block's own procedure."""
        if anchor not in self._found:
            region = closure([anchor], lambda block: self._before[block] if block in self._laden else ())
            by_root: dict[Block, list[Block]] = defaultdict(list)
            for block in sorted(region - self._laden, key=lambda each: each.trail[-2:]):
                by_root[self._ancestry(block)[-1]].append(block)
            starts = []
            for blocks in by_root.values():
                first = self._common_ancestor(blocks) or blocks[0]
                if len(blocks) == 1 and first is not anchor and not self._offers(first):
                    starts += [self._start(each, 0) for each in self._onward(first) if each in region]
                else:
                    starts.append(self._start(*self._line_start(first)))
            self._found[anchor] = list(dict.fromkeys(starts))
        return self._found[anchor]

    def first_of(self, block: Block) -> Block:
        """The same block for all that offer the choices of one menu, within one procedure."""
        return self._groups.get(block, block)

    def _start(self, block: Block, index: int) -> Start:
        if (block, index) not in self._starts:
            tail = Block(block.procedure, block.trail_of(index), None, block.steps[index:], block.exit, block.after)
            region = closure([tail], lambda each: [other for other in self._onward(each) if other.place is None])
            offers = frozenset(step.id for each in region for step in each.steps if isinstance(step, model.Offer))
            self._starts[block, index] = Start(tail, any(map(_has_effects, region)), block, offers)
        return self._starts[block, index]

    def _line_start(self, block: Block) -> tuple[Block, int]:
        """Before the instructions that work out the label or test of the block's first choice, or of its exit."""
        index = next((n for n, step in enumerate(block.steps) if isinstance(step, model.Offer)), len(block.steps))
        first = block.steps[index] if index < len(block.steps) else block.exit
        line = first.at if first else 0
        while True:
            while index and block.steps[index - 1].at >= line:
                index -= 1
            above = self._above.get(block)
            if index or block.place is not None or above is None or (above.exit is not None and above.exit.at < line):
                return block, index
            block, index = above, len(above.steps)

    def _onward(self, block: Block) -> list[Block]:
        """Where play goes on in the same procedure and the same move."""
        stays = isinstance(block.exit, model.Unless | model.Pick | model.Jump)
        inside = [each for each in self._linked.destinations(block) if each.procedure == block.procedure] * stays
        return [*inside, *filter(None, [block.after])]

    def _offers(self, block: Block) -> bool:
        called = self._linked.destinations(block) if isinstance(block.exit, model.Tunnel) else ()
        return _offers_itself(block) or any(each.procedure in self._offering_tunnels for each in called)

    def _is_amid_a_menu(self, block: Block) -> bool:
        return block not in self._linked.without_choices

    @cached_property
    def _groups(self) -> dict[Block, Block]:
        def joined(block: Block) -> list[Block]:
            onward = self._onward(block) if block in self._laden or self._offers(block) else []
            before = self._before[block] if block in self._laden else []
            return [*onward, *(each for each in before if each in self._laden or self._offers(each))]

        groups: dict[Block, Block] = {}
        for block in filter(self._offers, self._linked.blocks):
            if block not in groups:
                groups |= dict.fromkeys(closure([block], joined), block)
        return groups

    @cached_property
    def _members(self) -> dict[Block, set[Block]]:
        """The blocks that offer the choices of each menu."""
        members = defaultdict(set)
        for choice in self._linked.choices.values():
            members[self.first_of(choice.source)].add(choice.source)
        return members

    @cached_property
    def _offering_tunnels(self) -> set[str]:
        """The procedures that can return with choices waiting."""
        leaving = (block for block in self._linked.blocks if isinstance(block.exit, model.Leave))
        return {block.procedure for block in leaving if self._is_amid_a_menu(block)}

    @cached_property
    def _laden(self) -> set[Block]:
        """The blocks that can be entered with choices of their own procedure waiting."""
        offering = filter(self._offers, self._linked.blocks)
        return closure([each for block in offering for each in self._onward(block)], self._onward)

    @cached_property
    def _before(self) -> dict[Block, list[Block]]:
        before: dict[Block, list[Block]] = {block: [] for block in self._linked.blocks}
        for block in self._linked.blocks:
            for other in self._onward(block):
                before[other].append(block)
        return before

    @cached_property
    def _ways_in(self) -> dict[str, list[Block]]:
        """The blocks that divert, fork or tunnel into each procedure."""
        ways: dict[str, list[Block]] = {name: [] for name in self._linked.program.procedures}
        for block in self._linked.blocks:
            if isinstance(block.exit, model.Jump | model.Fork | model.Tunnel | model.Leave):
                for name in dict.fromkeys(each.procedure for each in self._linked.destinations(block)):
                    if name != block.procedure or not isinstance(block.exit, model.Jump):
                        ways[name].append(block)
        return ways

    @cached_property
    def _entered_afresh(self) -> set[str]:
        """The procedures that play can be in with no choice of another waiting."""

        def onward(block: Block) -> list[Block]:
            return [] if _offers_itself(block) else self._linked.successors(block)

        bodies = [each.body for each in self._linked.choices.values()]
        entered = closure([self._linked.start, *bodies], onward)
        return {block.procedure for block in entered if self._offers(block)}

    @cached_property
    def _above(self) -> dict[Block, Block]:
        """The nearest block that play must have passed in the same move, where there is one."""
        above: dict[Block, Block] = {}
        done: set[Block] = set()
        for group in components(self._linked.blocks, self._onward):
            for block in group:
                before = [] if block is self._linked.first_block(block.procedure) else self._before[block]
                if before and done.issuperset(before) and (found := self._common_ancestor(before, above)):
                    above[block] = found
                done.add(block)
        return above

    def _ancestry(self, block: Block, above: dict[Block, Block] | None = None) -> list[Block]:
        above, line = self._above if above is None else above, [block]
        while line[-1] in above:
            line.append(above[line[-1]])
        return line

    def _common_ancestor(self, blocks: Iterable[Block], above: dict[Block, Block] | None = None) -> Block | None:
        first, *others = blocks
        if not others:
            return first
        shared = set.intersection(*(set(self._ancestry(each, above)) for each in others))
        return next((each for each in self._ancestry(first, above) if each in shared), None)


def _offers_itself(block: Block) -> bool:
    return isinstance(block.exit, model.Fork) or any(isinstance(step, model.Offer) for step in block.steps)


def _has_effects(block: Block) -> bool:
    arguments = block.exit.args if isinstance(block.exit, model.Call) else ()
    return any(isinstance(each, list) and each[:2] == ["ref", "temp"] for each in arguments) or any(
        isinstance(step, model.Roll | model.Seed) or (isinstance(step, model.Assign) and step.holder[0] != "$")
        for step in block.steps
    )
