"""How many values of each slot a search has to tell apart."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from fateline.kinds.story.prover.graphs import components
from fateline.kinds.story.prover.machine import Slot
from fateline.kinds.story.prover.slicing import Slice
from fateline.kinds.story.prover.terms import ENDLESS, Term, parts_of, shifted

_MARGIN = 16
"""How far a first window reaches past the constants that a slot meets, and the factor by which that grows."""
_SMALL = 256
"""A range of up to this many values needs no window."""


class Span(NamedTuple):
    low: int
    high: int

    def hold(self, value: int) -> int:
        return max(self.low, min(self.high, value))

    def has(self, value: int) -> bool:
        return self.low <= value <= self.high

    @property
    def width(self) -> int:
        return (self.high - self.low).bit_length()


class Domain(NamedTuple):
    """Writes are clamped to `bounds`. Past its last test a counter stops, so only `exact` values are true ones.

    Values in `window` are followed one by one. Beyond it, a wide slot keeps only which side it is on, and a narrow one
    can't be held at all, so a search in which it escapes proves nothing unreachable.
    """

    bounds: Span
    exact: Span
    window: Span
    wide: bool = False

    @property
    def stored(self) -> Span:
        return self.bounds if self.wide else self.window


@dataclass
class _Use:
    """All that a slice does with one slot. A step inside a loop may be taken without end."""

    constants: list[int] = field(default_factory=list)
    thresholds: list[int] = field(default_factory=list)
    rise: int = 0
    fall: int = 0
    longest_step: int = 0
    computed: bool = False
    in_arithmetic: bool = False


class Domains:
    """The domains of a slice's slots. Windows start small, and `loosen` widens those that prove too tight."""

    def __init__(self, part: Slice) -> None:
        self._slots = part.machine.slots
        self._uses: dict[str, _Use] = defaultdict(_Use)
        self._partners: dict[str, set[str]] = defaultdict(set)
        self._multiplied: set[str] = set()
        self._margins: dict[str, int] = defaultdict(lambda: _MARGIN)
        self._wide: set[str] = set()
        self._survey(part)
        self.groups = components(sorted(self._uses), lambda name: sorted(self._partners[name]))
        """Slots whose values are computed from, or compared with, each other."""

    def current(self) -> Mapping[str, Domain]:
        return {name: self._domain(name, self._slots[name], use) for name, use in self._uses.items()}

    def loosen(self, escaped: set[str]) -> None:
        """Make room for slots that escaped their windows or, if none did, follow the wide ones further."""
        for name in escaped & self._multiplied if escaped else self._wide:
            self._margins[name] *= _MARGIN
        for group in self.groups:
            if not escaped.isdisjoint(group):
                # The diagram of a product grows exponentially with the width of its factors.
                self._wide |= set(group) - self._multiplied

    def _survey(self, part: Slice) -> None:
        terms = [probe.test for probe in part.probes]
        for arc in part.arcs():
            terms += part.guard(arc), *(draws for _, draws in part.rolls(arc))
            for name, _ in part.rolls(arc):
                self._uses[name].computed = True
            for name, term in part.writes(arc).items():
                if self._note_write(name, term, arc.source.component == arc.target.component):
                    terms.append(term)
                    self._pair({name} | _operands([term]))
        for term in parts_of(terms, _is_threshold):
            if _is_threshold(term):
                bounds = [
                    edge for bound, edge in ((term.low, term.low), (term.high, term.high + 1)) if abs(bound) < ENDLESS
                ]
                self._uses[term.parts[0].name].thresholds += bounds
            elif term.op == "get":
                self._uses[term.name].in_arithmetic = True
            elif term.op in ("less", "equal", "within"):
                self._pair(_operands(term.parts))
            elif term.op in ("multiply", "divide", "remainder") and term.parts[1].reads:
                self._multiplied |= _operands(term.parts) if term.parts[0].reads or term.op != "multiply" else set()

    def _note_write(self, name: str, term: Term, looped: bool) -> bool:
        """Record a write, and say whether it is more than a constant or a step."""
        use, slot = self._uses[name], self._slots[name]
        base, step = shifted(term)
        if term.op == "number":
            use.constants.append(Span(slot.low, slot.high).hold(term.low))
        elif base.op == "get" and base.name == name:
            use.longest_step = max(use.longest_step, abs(step))
            use.rise += max(step, 0) * (ENDLESS if looped else 1)
            use.fall += max(-step, 0) * (ENDLESS if looped else 1)
        else:
            use.computed = True
            return True
        return False

    def _pair(self, names: set[str]) -> None:
        first = min(names, default="")
        for name in names:
            self._partners[name].add(first)
            self._partners[first].add(name)

    def _domain(self, name: str, slot: Slot, use: _Use) -> Domain:
        bounds = Span(slot.low, slot.high)
        if slot.drawn:
            return Domain(bounds, bounds, bounds)
        starts = [slot.initial, *use.constants]
        if not use.computed:
            bounds = Span(bounds.hold(min(starts) - use.fall), bounds.hold(max(starts) + use.rise))
        marks = [*starts, *use.thresholds, *(threshold - 1 for threshold in use.thresholds)]
        exact = bounds
        if not use.in_arithmetic:
            # Once a counter is so far past its last test that all its steps back can't return it, it may as well stop.
            capped = Span(bounds.hold(min(marks) - use.rise), bounds.hold(max(marks) + use.fall))
            exact = Span(
                bounds.low if capped.low == bounds.low else min(marks) + 1,
                bounds.high if capped.high == bounds.high else max(marks) - 1,
            )
            bounds = capped
        margin = self._margins[name] * max(1, use.longest_step)
        window = Span(bounds.hold(min(marks) - margin), bounds.hold(max(marks) + margin))
        if slot.values or bounds.high - bounds.low < max(_SMALL, 2 * (window.high - window.low)):
            window = bounds
        return Domain(bounds, exact, window, name in self._wide and window != bounds)


def _is_threshold(term: Term) -> bool:
    return term.op == "within" and term.parts[0].op == "get"


def _operands(terms: Iterable[Term]) -> set[str]:
    return {term.name for term in parts_of(terms, _is_threshold) if term.op == "get"}
