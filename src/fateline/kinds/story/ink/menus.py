"""Ink gathers the choices that it passes and shows them when the story stops. This finds the menu at each stop.

Mostly a choice is always passed on the way to its menu and nothing changes in between, so its condition can be tested
at the menu. Otherwise, what was so when it was passed is kept in variables until the player has chosen.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink import terms
from fateline.kinds.story.ink.blocks import (
    Block,
    Branch,
    Ending,
    Menu,
    Offer,
    Step,
    Stop,
    Way,
    Write,
    reachable,
    roots_in_use,
)
from fateline.kinds.story.ink.lowering import possible
from fateline.kinds.story.ink.terms import FALSE, ONE, ZERO, Term, calculated, chosen, compared, constant, every, some
from fateline.kinds.story.ink.variables import TURNS, Variable, Variables

MAX_MENU_WORK = 500_000
"""Choices counted once for each place at which they can be shown or kept waiting."""


class Menus:
    def __init__(self, roots: list[Block], variables: Variables) -> None:
        self.menus: list[Menu] = []
        self.endings: dict[str, Block] = {}
        self._variables = variables
        self._clocks = [variable for name, variable in variables.items() if name.startswith(TURNS)]
        self._kept: dict[Offer, list[Variable]] = defaultdict(list)
        self._restored: dict[Offer, list[Step]] = defaultdict(list)
        self._work = 0
        blocks = reachable(roots)
        stops = {block: block.exit for block in blocks if isinstance(block.exit, Stop)}
        waiting: dict[Block, tuple[Offer, ...]] = {}
        groups = list(_groups(blocks))
        grouped = {block for group in groups for block in group}
        # Where the story can be with no choice waiting: at its start, after choosing, or coming from outside a group.
        self._fresh = {*roots_in_use(roots), *(block.exit.body for block in blocks if isinstance(block.exit, Offer))}
        self._fresh.update(each for block in blocks if block not in grouped for each in _onward(block))
        for group in groups:
            waiting |= self._survey(group)
        self._made: dict[tuple[Offer, ...], Block] = {}
        for block, stop in stops.items():
            self._stop(block, stop, waiting.get(block, ()))

    def _survey(self, group: list[Block]) -> dict[Block, tuple[Offer, ...]]:
        """The choices that may be waiting at each stop. Sets of them are integers, with a bit for each."""
        passed = {block: block.exit for block in group if isinstance(block.exit, Offer)}
        offers = list(passed.values())
        maybe, missed = _waiting(group, {block: 1 << index for index, block in enumerate(passed)}, self._fresh)
        unsure, found = 0, {}
        spoilt: dict[str, int] = defaultdict(int)
        for block in group:
            for write in block.writes:
                spoilt[write.name] |= maybe[block]
            if isinstance(block.exit, Stop) and not block.exit.drops_choices:
                unsure |= maybe[block] & missed[block]
                found[block] = tuple(offers[index] for index in _indexes(maybe[block]))
                self._spend(len(found[block]), block)
        frames = [name for name in spoilt if name.startswith(("temp/", "return/"))]
        for index, (block, offer) in enumerate(passed.items()):
            if maybe[block] >> index & 1:
                advice = "The story can come round to this choice again before it stops to show it."
                raise ast.unsupported("a choice offered twice in one menu", offer.choice.place, advice)
            self._spend(len(frames), block)
            matters = {*frames}.union(*(term.reads for term in block.terms))
            changed = {name for name in matters if spoilt.get(name, 0) >> index & 1}
            self._keep(block, offer, changed, changed.intersection(frames), is_unsure=bool(unsure >> index & 1))
            block.go(offer.after)
        return found

    def _spend(self, work: int, block: Block) -> None:
        self._work += work
        if self._work > MAX_MENU_WORK:
            raise ast.too_large(block.place, f"working out the story's menus takes more than {MAX_MENU_WORK:,} steps.")

    def _keep(self, block: Block, offer: Offer, changed: set[str], restored: set[str], *, is_unsure: bool) -> None:
        place, name = offer.choice.place, offer.choice.id
        if is_unsure or offer.shown.reads & changed:
            flag = self._variables.invent(f"offered/{name}", "bool", place)
            block.steps.append(Write(flag.name, offer.shown, place))
            self._kept[offer].append(flag)
            offer.shown = flag.term

        def held(each: str, value: Term, suffix: str = "") -> Term:
            copy = replace(self._variables[each], name=f"held/{name}/{each}{suffix}", label=None)
            self._variables[copy.name] = copy
            block.steps.append(Write(copy.name, value, place))
            self._kept[offer].append(copy)
            return copy.term

        needed = restored - offer.leaves.keys() | changed & (offer.allowed.reads | (offer.label or FALSE).reads)
        copies = {each: held(each, self._variables[each].term) for each in sorted(needed)}
        offer.allowed = terms.replaced(offer.allowed, copies)
        offer.label = offer.label and terms.replaced(offer.label, copies)
        # Choosing puts the temporary variables back as they were just after the choice was worked out.
        for each in sorted(restored):
            value = held(each, offer.leaves[each], "/left") if each in offer.leaves else copies[each]
            self._restored[offer].append(Write(each, value, place))

    def _stop(self, block: Block, stop: Stop, offers: tuple[Offer, ...]) -> None:
        forget: list[Step] = [
            Write(each.name, constant(each.initial), stop.place) for offer in offers for each in self._kept[offer]
        ]
        self._spend(len(forget) * len(offers), block)

        def taken(offer: Offer, steps: list[Step]) -> Block:
            way = [*self._restored[offer], *forget, *steps]
            return Block(offer.flow, offer.choice.place, offer.choice.id, Branch([Way(offer.body)]), way)

        listed = [offer for offer in offers if offer.label is not None]
        menu = self._made.get(offers) if listed else None
        if menu is None:
            place = listed[0].choice.place if listed else stop.place
            choices = [replace(offer, body=taken(offer, self._ticks(offer))) for offer in listed]
            self.menus.append(Menu("", place, choices))
            menu = self._made[offers] = Block(block.flow, place, block.anchor, self.menus[-1])
        ways = [Way(taken(each, []), each.shown, each.choice.place) for each in offers if each.label is None]
        if not ways and stop.ending is None:
            block.go(menu)
            return
        is_open = some(*(every(offer.shown, offer.allowed) for offer in listed))
        last = menu if stop.ending is None else self._ending(stop.ending, block)
        block.exit = Branch(possible([Way(menu, is_open, menu.place), *ways, Way(last)]))

    def _ticks(self, offer: Offer) -> list[Step]:
        self._spend(len(self._clocks), offer.body)
        steps: list[Step] = []
        for clock in self._clocks:
            later = calculated("add", clock.term, ONE)
            later = later if clock.name == TURNS else chosen(compared("less_than", clock.term, ZERO), clock.term, later)
            steps.append(Write(clock.name, later, offer.choice.place))
        return steps

    def _ending(self, ending: Ending, block: Block) -> Block:
        if ending.id not in self.endings:
            self.endings[ending.id] = Block(block.flow, ending.place, ending.id, Stop(ending.place, ending))
        return self.endings[ending.id]


def _onward(block: Block) -> list[Block]:
    """Where the story goes without stopping."""
    return [block.exit.after] if isinstance(block.exit, Offer) else block.successors


def _groups(blocks: list[Block]) -> Iterator[list[Block]]:
    """Connected sets of blocks at which a choice is passed or may be waiting, each in the order of play."""
    offering = [block for block in blocks if isinstance(block.exit, Offer)]
    if not offering:
        return
    start = offering[0].spawn((), offering[0])
    start.exit = Branch([Way(block) for block in offering])
    order = {block: rank for rank, block in enumerate(reachable([start], _onward)[1:])}
    neighbours: dict[Block, list[Block]] = defaultdict(list)
    for block in order:
        for successor in _onward(block):
            neighbours[block].append(successor)
            neighbours[successor].append(block)
    seen: set[Block] = set()
    for block in offering:
        if block not in seen:
            group = reachable([block], neighbours.__getitem__)
            seen.update(group)
            yield sorted(group, key=order.__getitem__)


def _waiting(
    group: list[Block], bits: dict[Block, int], fresh: set[Block]
) -> tuple[dict[Block, int], dict[Block, int]]:
    """On entering each block, the choices that may have been passed, and those that may not have been."""
    maybe = dict.fromkeys(group, 0)
    missed = {block: -1 if block in fresh else 0 for block in group}
    is_changing = True
    while is_changing:
        is_changing = False
        for block in group:
            bit = bits.get(block, 0)
            for successor in _onward(block):
                now = maybe[successor] | maybe[block] | bit, missed[successor] | missed[block] & ~bit
                is_changing |= now != (maybe[successor], missed[successor])
                maybe[successor], missed[successor] = now
    return maybe, missed


def _indexes(bits: int) -> Iterator[int]:
    return (index for index, digit in enumerate(reversed(f"{bits:b}")) if digit == "1")
