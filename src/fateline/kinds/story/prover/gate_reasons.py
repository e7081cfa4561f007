"""Finds the gates: the conditions that keep play from something, and how close play comes to meeting them."""

from collections import defaultdict, deque
from functools import reduce
from operator import and_

from fateline.core.canonical import Trail
from fateline.core.kind import CONTENT
from fateline.kinds.story.prover.bitvectors import States
from fateline.kinds.story.prover.machine import MOVED, STEPS, Arc, Location, Probe
from fateline.kinds.story.prover.reachability import ForwardSearch
from fateline.kinds.story.prover.results import Gate, Subject
from fateline.kinds.story.prover.term_printing import TermPrinter
from fateline.kinds.story.rules.terms import FALSE, TRUE, Term, all_of, get, within

_MAX_GATES = 3
_MAX_VALUES = 6
_ONLY_ON_REFUSED_MOVES = "lies only on moves that are refused"


class GateFinder:
    """`sure` has only reachable states, and `possible` has all of them. Unless a slot is abstracted, they are equal."""

    def __init__(self, sure: ForwardSearch, possible: ForwardSearch) -> None:
        self._space = possible.space
        self._sure, self._possible = sure.reached, possible.reached
        self._printer = TermPrinter(self._space.sliced.machine.slots)
        self._explained: dict[Arc, Gate] = {}
        self._alike: dict[tuple[Trail, Term], list[Arc]] = defaultdict(list)
        """The arcs that one condition gives in different tunnels and threads."""
        self._blocked = self._blocked_arcs()

    def blocking(self, subject: Subject, trail: Trail) -> tuple[Gate, ...]:
        probes = [probe for probe in self._space.sliced.machine.probes[subject] if probe.test is not FALSE]
        reached = [probe for probe in probes if self._possible[probe.location].satisfiable()]
        # A test that fails at a reachable location is the cause, unless it needs a visit to an unreachable one.
        tested = {_without_bookkeeping(probe.test) for probe in reached}
        awaited = (p for p in probes if p.test not in tested or f"visited.{p.location.node}" in p.test.reads)
        arcs = [arc for probe in awaited for arc in self._blocked.get(probe.location, ())]
        # A choice that play does come to is shut by its own condition, whatever other menus might have offered it.
        own = [arc for arc in arcs if arc.choice and subject == ("choice", f"{arc.target.node}/{arc.choice}")]
        gates = list(map(self._of_arc, own or arcs))
        if any(probe.test is TRUE for probe in reached):
            return (Gate(_ONLY_ON_REFUSED_MOVES, trail, reached[0].location.node),)
        if reached:
            gates.insert(0, self._of_probes(reached, trail))
        elif not probes and subject.kind in ("achievement", "assertion"):
            return (Gate("has a condition that can't hold at any scene", trail),)
        return tuple(dict.fromkeys(gates))[:_MAX_GATES]

    def _blocked_arcs(self) -> dict[Location, list[Arc]]:
        """For each unreachable location, the nearest arcs at which play is blocked."""
        sliced, blocked = self._space.sliced, dict[Location, list[Arc]]()
        offered: dict[Location, list[Arc]] = defaultdict(list)
        queue: deque[tuple[Location, Arc]] = deque()
        for arc in sliced.arcs():
            if arc.gate is not None and not self._possible[arc.gate[0]].satisfiable():
                offered[arc.gate[0]].append(arc)
            elif self._possible[arc.source].satisfiable():
                queue.append((arc.target, arc))
                self._alike[arc.trail, arc.gate[1] if arc.gate else arc.guard].append(arc)
        while queue:
            loc, arc = queue.popleft()
            if not self._possible[loc].satisfiable():
                arcs = blocked.setdefault(loc, [])
                if len(arcs) < _MAX_GATES and arc not in arcs:
                    arcs.append(arc)
                    queue += ((onward.target, arc) for onward in (*sliced.exits(loc), *offered[loc]))
        return blocked

    def _of_arc(self, arc: Arc) -> Gate:
        if arc not in self._explained:
            alike = self._alike[arc.trail, arc.gate[1] if arc.gate else arc.guard] if arc.trail else [arc]
            test = arc.gate[1] if arc.gate else self._space.sliced.guard(arc)
            sources = [each.gate[0] if each.gate else each.source for each in alike]
            if self._is_explicable(test, arc.gate[0] if arc.gate else arc.source):
                shut = [loc for loc in sources if self._is_explicable(test, loc)]
                reason, field, best = self._explain(test, shut, "here")
            else:
                reason, field, best = "is open only where the story goes on without showing it", None, None
            trail = arc.trail or (*CONTENT, "nodes", arc.source.node)
            self._explained[arc] = Gate(
                reason, trail, (arc.target if arc.choice else arc.source).node, arc.choice, field, best
            )
        return self._explained[arc]

    def _is_explicable(self, test: Term, loc: Location) -> bool:
        """Whether the search tracks all that a test reads at a location, and it never holds there."""
        sliced = self._space.sliced
        return not sliced.machine.reads(test) & ~sliced.live[loc] and not self._holds([test], [loc])

    def _of_probes(self, probes: list[Probe], trail: Trail) -> Gate:
        # Where the tests differ, as they do when they read the ending, the last probe is the furthest into the story.
        test = max(probes, key=lambda probe: probe.location.rank).test
        core = _without_bookkeeping(test)
        locations = [probe.location for probe in probes if _without_bookkeeping(probe.test) is core]
        if any((self._possible[loc] & self._space.test(core, loc)).satisfiable() for loc in locations):
            opening = "holds only before the first choice, and the opening earns no achievements"
            return Gate(_ONLY_ON_REFUSED_MOVES if locations[0].may_overrun else opening, trail)
        reason, field, best = self._explain(core, locations, "there" if trail[0] == "assertions" else "")
        return Gate(reason, (*trail, "condition"), None, None, field, best)

    def _explain(
        self, test: Term, locations: list[Location], where: str, named: bool = False
    ) -> tuple[str, str | None, int | None]:
        if test is FALSE:
            return "has a condition that can never hold", None, None
        needed = list(test.parts) if test.op == "all" else [test]
        for part in needed[::-1]:
            rest = [each for each in needed if each is not part]
            if rest and not self._holds(rest, locations):
                needed = rest
        needs = f"needs {self._printer.of(all_of(needed))}"
        if len(needed) > 1 and len({part.reads for part in needed}) == 1:
            return f"{needs}, which never hold together", None, None
        last = next((part for part in needed[::-1] if _compared_field(part)), None)
        if len(needed) == 1 and needed[0].op == "any":
            details = (self._explain(part, locations, where, True)[0].partition("; ")[2] for part in needed[0].parts)
            return "; ".join([needs, *filter(None, dict.fromkeys(details))][:_MAX_VALUES]), None, None
        others = [part for part in needed if part is not last]
        nearest = None if last is None else self._nearest(last, others, locations)
        if last is None or nearest is None:
            return f"{needs}, which never {'hold together' if len(needed) > 1 else 'holds'} {where}".strip(), None, None
        name = _compared_field(last)
        given = f"while {self._printer.of(all_of(others))}, " if others else ""
        return (
            f"{needs}; {given}{self._printer.field(name) if others or named else 'it'} {nearest[0]} {where}".strip(),
            name,
            nearest[1],
        )

    def _holds(self, tests: list[Term], locations: list[Location]) -> bool:
        return any(self._within(self._possible[loc], tests, loc).satisfiable() for loc in locations)

    def _within(self, states: States, tests: list[Term], loc: Location) -> States:
        return reduce(and_, (self._space.test(test, loc) for test in tests), states)

    def _nearest(self, test: Term, given: list[Term], locations: list[Location]) -> tuple[str, int | None] | None:
        """How close a field comes to passing a test: a phrase and, where it is known exactly, the closest value."""
        name = _compared_field(test)
        slot, domain = self._space.sliced.machine.slots[name], self._space.domains[name]
        if slot.drawn:
            return None
        possible = {loc: self._within(self._possible[loc], given, loc) for loc in locations}
        sure = {loc: self._within(self._sure[loc], given, loc) for loc in locations}
        low, high = self._extreme(name, possible, False), self._extreme(name, possible, True)
        if low is None or high is None:
            return None
        if slot.values or test.op == "not":
            taken = [
                value for value in range(low, min(high, low + len(slot.values)) + 1) if self._has(name, value, possible)
            ]
            if len(taken) > _MAX_VALUES or not all(map(domain.exact.contains, taken)):
                return None
            return f"is always {' or '.join(self._printer.value(name, value) for value in taken)}", None
        rising = high < test.low
        if not rising and low <= test.high:
            return ("passes over that value", None) if test.low == test.high else None
        best = high if rising else low
        if not domain.exact.contains(best) or not domain.window.contains(best):
            return None
        if self._extreme(name, sure, rising) != best:
            return f"is never {'above' if rising else 'below'} {best}", None
        return f"{'peaks' if rising else 'bottoms out'} at {best}", best

    def _extreme(self, name: str, sets: dict[Location, States], highest: bool) -> int | None:
        values = [self._space.extreme(name, loc, each, highest) for loc, each in sets.items() if each.satisfiable()]
        return (max if highest else min)(values, default=None)

    def _has(self, name: str, value: int, sets: dict[Location, States]) -> bool:
        test = within(get(name), value, value)
        return any((each & self._space.test(test, loc)).satisfiable() for loc, each in sets.items())


def _compared_field(test: Term) -> str:
    """The field that a test compares with a constant, if that is all it does."""
    test = test.parts[0] if test.op == "not" else test
    name = test.parts[0].name if test.op == "within" else ""
    return "" if name in (MOVED, STEPS) else name


def _without_bookkeeping(test: Term) -> Term:
    return all_of(part for part in (test.parts if test.op == "all" else (test,)) if MOVED not in part.reads)
