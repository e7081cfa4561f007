"""Sets of states as decision diagrams, and how the arcs of a slice carry them forwards and backwards."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from operator import and_, or_
from typing import NamedTuple

from oxidd.bcdd import BCDDManager
from oxidd.util import BooleanOperator

from fateline.kinds.story.prover.bitvectors import States, Word, Words
from fateline.kinds.story.prover.budget import Budget, LimitReached
from fateline.kinds.story.prover.domains import Domain, Domains
from fateline.kinds.story.prover.machine import Arc, Place
from fateline.kinds.story.prover.slicing import Slice
from fateline.kinds.story.prover.terms import Term, get

_AND = BooleanOperator.AND
_INTERLEAVE_FROM = 8
"""Slots of this many bits that meet in arithmetic are laid out bit by bit, side by side."""
_FIRST_SWEEP = 1_000_000
_NODES_PER_RECORD = 8


class Transfer(NamedTuple):
    """An arc as diagrams. A slot that it computes passes through a second copy of its bits."""

    guard: States
    relation: States
    """The guard, and the computed slots' second copies in terms of the state before and the rolls."""
    lost: States
    """The bits to forget on the way forwards: those rewritten, no longer needed or drawn."""
    copies: States
    """The computed slots' bits equal their second copies."""
    first: States
    second: States
    constants: States
    """The slots that the arc sets outright or starts to track, at their values."""
    constant_bits: States
    drawn: States
    escapes: tuple[tuple[str, States], ...]


class _Window(NamedTuple):
    inside: States
    sides: tuple[States, States]
    bits: States


class Space:
    def __init__(self, part: Slice, domains: Domains, budget: Budget) -> None:
        self.part = part
        self.domains: Mapping[str, Domain] = domains.current()
        self.wide = part.machine.mask(name for name, domain in self.domains.items() if domain.wide)
        self._budget = budget
        self._sweep_at = min(_FIRST_SWEEP, budget.nodes // 2)
        self._records = 0
        width = sum(domain.stored.width for domain in self.domains.values())
        self._manager = BCDDManager(budget.nodes, min(budget.nodes // 8, 1 << min(20, 8 + width // 2)), 1)
        self.words = Words(self._manager, budget)
        self.true, self.false = self.words.true, self.words.false
        self._first: dict[str, list[States]] = {name: [] for name in self.domains}
        self._second: dict[str, list[States]] = {name: [] for name in self.domains}
        self._lay_out(domains.groups)
        self._values: dict[Term, Word] = {}
        self._transfers: dict[Arc, Transfer] = {}
        self._windows: dict[str, _Window] = {}
        self._points: dict[tuple[str, int], States] = {}

    def _lay_out(self, groups: Sequence[Sequence[str]]) -> None:
        """The slots that come into play last go on top, where changing them leaves the rest of a diagram alone."""
        debut: dict[str, int] = {}
        seen = 0
        for place in self.part.places:
            debut |= dict.fromkeys(self.part.names(self.part.tracked[place] & ~seen), place.rank)
            seen |= self.part.tracked[place]
        widths = {name: domain.stored.width for name, domain in self.domains.items()}
        blocks = [[name] for name in widths if widths[name] < _INTERLEAVE_FROM]
        blocks += filter(None, ([name for name in group if widths[name] >= _INTERLEAVE_FROM] for group in groups))
        blocks.sort(key=lambda block: (-max(debut.get(name, 0) for name in block), block))
        levels = iter(self._manager.add_vars(2 * sum(widths.values())))
        for block in blocks:
            for at in reversed(range(max(widths[name] for name in block))):
                for name in (name for name in block if at < widths[name]):
                    self._first[name].insert(0, self._manager.var(next(levels)))
                    self._second[name].insert(0, self._manager.var(next(levels)))

    def tend(self) -> None:
        """Called once for each step of a search: keeps to the budget, and frees the nodes that nothing refers to."""
        self._budget.check()
        self._records += 1
        if self._records * _NODES_PER_RECORD > self._budget.nodes:
            raise LimitReached("memory")
        if self._manager.approx_num_inner_nodes() > self._sweep_at:
            self._manager.gc()
            used = self._manager.num_inner_nodes()
            self._sweep_at = min(max(_FIRST_SWEEP, 2 * used), (used + self._budget.nodes) // 2)

    @contextmanager
    def limited(self, budget: Budget) -> Iterator[None]:
        """Keep to another budget for a while."""
        usual, self._budget, records = self._budget, budget, self._records
        try:
            yield
        finally:
            self._budget, self._records = usual, records

    def value(self, term: Term) -> Word:
        if (word := self._values.get(term)) is None:
            self._budget.check()
            word = self._values[term] = self._evaluate(term)
        return word

    def _evaluate(self, term: Term) -> Word:
        words, parts = self.words, [self.value(part) for part in term.parts]
        match term.op:
            case "number":
                return words.number(term.low)
            case "get":
                return words.stored(self._first[term.name], *self.domains[term.name].stored)
            case "clamp":
                return words.clamp(parts[0], term.low, term.high)
            case "if":
                return words.choose(parts[0].bits[0], parts[1], parts[2])
            case "within":
                return words.truth(words.within(parts[0], term.low, term.high))
            case "less" | "equal":
                return words.truth(getattr(words, term.op)(*parts))
            case "not":
                return words.truth(~parts[0].bits[0])
            case "all" | "any":
                return words.truth(reduce(and_ if term.op == "all" else or_, (part.bits[0] for part in parts)))
        result: Word = getattr(words, term.op)(*parts)
        return result

    def test(self, term: Term, place: Place) -> States:
        """The states of a place in which a condition holds."""
        return self._seen_from(place, self.value(term).bits[0], term.reads)

    def point(self, name: str, value: int) -> States:
        """The states in which a slot has a value of the real game. There are none if it lies outside what is stored."""
        if (point := self._points.get((name, value))) is None:
            domain = self.domains[name]
            held = domain.bounds.hold(value)
            point = self.words.stores(self._first[name], domain.stored.low, self.words.number(held))
            point = self._points[name, value] = point if domain.stored.has(held) else self.false
        return point

    def state(self, place: Place, read: Callable[[str], int]) -> States:
        """The one state of a place that stands for a state of the real game."""
        return self._all(self.point(name, read(name)) for name in self.part.names(self.part.tracked[place]))

    def extreme(self, name: str, place: Place, states: States, highest: bool) -> int:
        if not self.part.tracked[place] & self.part.machine.bit[name]:
            return self.part.machine.slots[name].initial
        return self.words.extreme(self.value(get(name)), states, highest)

    def after(self, arc: Arc, states: States) -> States:
        step = self.transfer(arc)
        states = states.apply_exists(_AND, step.relation, step.lost)
        if step.second != self.true:
            states = states.apply_exists(_AND, step.copies, step.second)
        return states & step.constants

    def before(self, arc: Arc, states: States, with_rolls: bool = False) -> States:
        """The states from which an arc can lead into a set. `with_rolls` keeps the rolls that do it."""
        step = self.transfer(arc)
        states = states.apply_exists(_AND, step.constants, step.constant_bits)
        states = states.apply_exists(_AND, step.copies, step.first)
        return states.apply_exists(_AND, step.relation, step.second if with_rolls else step.second & step.drawn)

    def transfer(self, arc: Arc) -> Transfer:
        if (step := self._transfers.get(arc)) is None:
            step = self._transfers[arc] = self._transfer(arc)
        return step

    def _transfer(self, arc: Arc) -> Transfer:
        part, machine = self.part, self.part.machine
        writes = part.writes(arc)
        held, kept, rewritten = part.tracked[arc.source], part.tracked[arc.target], machine.mask(writes)
        constants = {name: machine.slots[name].initial for name in part.names(kept & ~held & ~rewritten)}
        constants |= {name: term.low for name, term in writes.items() if term.op == "number"}
        computed = [name for name in writes if name not in constants]
        relation = guard = self.test(part.guard(arc), arc.source)
        escapes = []
        for name in computed:
            domain, reads = self.domains[name], writes[name].reads
            value = self.words.clamp(self.value(writes[name]), *domain.bounds)
            fits = self.words.within(value, *domain.stored)
            stores = self.words.stores(self._second[name], domain.stored.low, value)
            relation &= self._seen_from(arc.source, fits & stores, reads)
            if domain.stored != domain.bounds:
                escapes.append((name, guard & self._seen_from(arc.source, ~fits, reads)))
        drawn = self._bits(name for name, _ in part.rolls(arc))
        pairs = [pair for name in computed for pair in zip(self._first[name], self._second[name], strict=True)]
        return Transfer(
            guard=guard,
            relation=relation,
            lost=self._bits(part.names(held & (rewritten | ~kept))) & drawn,
            copies=self._all(first.equiv(second) for first, second in pairs),
            first=self._bits(computed),
            second=self._all(second for _, second in pairs),
            constants=self._all(self.point(name, value) for name, value in constants.items()),
            constant_bits=self._bits(constants),
            drawn=drawn,
            escapes=tuple(escapes),
        )

    def clipped(self, place: Place, states: States) -> States:
        """The states whose wide slots are all inside their windows."""
        for name in self.part.names(self.part.tracked[place] & self.wide):
            states &= self._window(name).inside
        return states

    def blurred(self, place: Place, states: States) -> States:
        """The states, and all that differ from one of them only in how far outside its window a wide slot is."""
        for name in self.part.names(self.part.tracked[place] & self.wide):
            window = self._window(name)
            for side in window.sides:
                states |= states.apply_exists(_AND, side, window.bits) & side
        return states

    def _window(self, name: str) -> _Window:
        if name not in self._windows:
            domain, words = self.domains[name], self.words
            distance = words.stored(self._first[name], 0, (1 << len(self._first[name])) - 1)
            low, high, last = (edge - domain.bounds.low for edge in (*domain.window, domain.bounds.high))
            sides = words.within(distance, -1, low - 1), words.within(distance, high + 1, last)
            self._windows[name] = _Window(
                words.within(self.value(get(name)), *domain.window), sides, self._bits([name])
            )
        return self._windows[name]

    def drawn(self, name: str, choice: States) -> int:
        """The least roll that a set allows."""
        distance = self.words.stored(self._first[name], 0, (1 << len(self._first[name])) - 1)
        return self.words.extreme(distance, choice, highest=False)

    def _seen_from(self, place: Place, states: States, reads: Iterable[str]) -> States:
        """Put in the initial values of the slots that nothing can have written on the way to a place."""
        machine = self.part.machine
        for name in reads:
            if not (self.part.tracked[place] & machine.bit[name] or machine.slots[name].drawn):
                states = states.apply_exists(_AND, self.point(name, machine.slots[name].initial), self._bits([name]))
        return states

    def _bits(self, names: Iterable[str]) -> States:
        return self._all(bit for name in names for bit in self._first[name])

    def _all(self, sets: Iterable[States]) -> States:
        return reduce(and_, sets, self.true)
