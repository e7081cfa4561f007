"""Why something can't be reached: the conditions at which play stops short of it, and how near it comes."""

from collections import deque
from functools import reduce
from operator import and_

from fateline.core.canonical import Trail
from fateline.core.kind import CONTENT
from fateline.kinds.story.prover.bitvectors import States
from fateline.kinds.story.prover.machine import MOVED, STEPS, Arc, Place, Probe
from fateline.kinds.story.prover.reachability import Flood
from fateline.kinds.story.prover.results import Gate, Subject
from fateline.kinds.story.prover.terms import FALSE, TRUE, Term, all_of, get, within
from fateline.kinds.story.prover.wording import Wording, field_name

_MOST_GATES = 3
_MOST_VALUES = 6
_TRIPS = "lies only on moves that pass more scenes than the settle limit allows"


class Gates:
    """`sure` holds only states that play reaches, and `possible` holds all of them. Mostly they are one search."""

    def __init__(self, sure: Flood, possible: Flood) -> None:
        self._space = possible.space
        self._sure, self._possible = sure.reached, possible.reached
        self._wording = Wording(self._space.part.machine.slots)
        self._explained: dict[Arc, Gate] = {}
        self._shut = self._shut_arcs()

    def blocking(self, subject: Subject, trail: Trail) -> tuple[Gate, ...]:
        probes = [probe for probe in self._space.part.machine.probes[subject] if probe.test is not FALSE]
        reached = [probe for probe in probes if self._possible[probe.place].satisfiable()]
        # A condition that fails wherever play goes is its own cause, unless it waits for a place where play doesn't.
        tested = {_without_bookkeeping(probe.test) for probe in reached}
        awaited = (p for p in probes if p.test not in tested or f"visited.{p.place.node}" in p.test.reads)
        gates = [self._of_arc(arc) for probe in awaited for arc in self._shut.get(probe.place, ())]
        if any(probe.test is TRUE for probe in reached):
            return (Gate(_TRIPS, trail, reached[0].place.node),)
        if reached:
            gates.insert(0, self._of_probes(reached, trail))
        elif not probes and subject.kind in ("achievement", "assertion"):
            return (Gate("has a condition that can't hold at any scene", trail),)
        return tuple(dict.fromkeys(gates))[:_MOST_GATES]

    def _shut_arcs(self) -> dict[Place, list[Arc]]:
        """For each place that play never comes to, the nearest arcs at which it is stopped."""
        part, shut = self._space.part, dict[Place, list[Arc]]()
        queue = deque((arc.target, arc) for arc in part.arcs() if self._possible[arc.source].satisfiable())
        while queue:
            place, arc = queue.popleft()
            if not self._possible[place].satisfiable():
                arcs = shut.setdefault(place, [])
                if len(arcs) < _MOST_GATES and arc not in arcs:
                    arcs.append(arc)
                    queue += ((onward.target, arc) for onward in part.exits(place))
        return shut

    def _of_arc(self, arc: Arc) -> Gate:
        if arc not in self._explained:
            reason, field, best = self._why(self._space.part.guard(arc), [arc.source], "here")
            trail = arc.trail or (*CONTENT, "nodes", arc.source.node)
            self._explained[arc] = Gate(reason, trail, arc.source.node, arc.choice, field, best)
        return self._explained[arc]

    def _of_probes(self, probes: list[Probe], trail: Trail) -> Gate:
        # Where the tests differ, as they do when they read the ending, the last probe is the furthest into the story.
        test = max(probes, key=lambda probe: probe.place.rank).test
        core = _without_bookkeeping(test)
        places = [probe.place for probe in probes if _without_bookkeeping(probe.test) is core]
        if any((self._possible[place] & self._space.test(core, place)).satisfiable() for place in places):
            opening = "holds only before the first choice, and the opening earns no achievements"
            return Gate(_TRIPS if places[0].risky else opening, trail)
        reason, field, best = self._why(core, places, "there" if trail[0] == "assertions" else "")
        return Gate(reason, (*trail, "condition"), None, None, field, best)

    def _why(
        self, test: Term, places: list[Place], where: str, named: bool = False
    ) -> tuple[str, str | None, int | None]:
        if test is FALSE:
            return "has a condition that can never hold", None, None
        needed = list(test.parts) if test.op == "all" else [test]
        for part in needed[::-1]:
            rest = [each for each in needed if each is not part]
            if rest and not self._holds(rest, places):
                needed = rest
        needs = f"needs {self._wording.of(all_of(needed))}"
        if len(needed) > 1 and len({part.reads for part in needed}) == 1:
            return f"{needs}, which never hold together", None, None
        last = next((part for part in needed[::-1] if _measured(part)), None)
        if len(needed) == 1 and needed[0].op == "any":
            details = (self._why(part, places, where, True)[0].partition("; ")[2] for part in needed[0].parts)
            return "; ".join([needs, *filter(None, dict.fromkeys(details))][:_MOST_VALUES]), None, None
        others = [part for part in needed if part is not last]
        nearest = None if last is None else self._nearest(last, others, places)
        if last is None or nearest is None:
            return f"{needs}, which never {'hold together' if len(needed) > 1 else 'holds'} {where}".strip(), None, None
        name = _measured(last)
        given = f"while {self._wording.of(all_of(others))}, " if others else ""
        return (
            f"{needs}; {given}{field_name(name) if others or named else 'it'} {nearest[0]} {where}".strip(),
            name,
            nearest[1],
        )

    def _holds(self, tests: list[Term], places: list[Place]) -> bool:
        return any(self._within(self._possible[place], tests, place).satisfiable() for place in places)

    def _within(self, states: States, tests: list[Term], place: Place) -> States:
        return reduce(and_, (self._space.test(test, place) for test in tests), states)

    def _nearest(self, test: Term, given: list[Term], places: list[Place]) -> tuple[str, int | None] | None:
        """How near a field comes to passing a test, in words and, where one number says it, as that."""
        name = _measured(test)
        slot, domain = self._space.part.machine.slots[name], self._space.domains[name]
        possible = {place: self._within(self._possible[place], given, place) for place in places}
        sure = {place: self._within(self._sure[place], given, place) for place in places}
        low, high = self._extreme(name, possible, False), self._extreme(name, possible, True)
        if low is None or high is None:
            return None
        if slot.values or test.op == "not":
            taken = [
                value for value in range(low, min(high, low + len(slot.values)) + 1) if self._has(name, value, possible)
            ]
            if len(taken) > _MOST_VALUES or not all(map(domain.exact.has, taken)):
                return None
            return f"is always {' or '.join(self._wording.value(name, value) for value in taken)}", None
        rising = high < test.low
        if not rising and low <= test.high:
            return ("passes over that value", None) if test.low == test.high else None
        best = high if rising else low
        if not domain.exact.has(best) or not domain.window.has(best):
            return None
        if self._extreme(name, sure, rising) != best:
            return f"is never {'above' if rising else 'below'} {best}", None
        return f"{'peaks' if rising else 'bottoms out'} at {best}", best

    def _extreme(self, name: str, sets: dict[Place, States], highest: bool) -> int | None:
        values = [self._space.extreme(name, place, each, highest) for place, each in sets.items() if each.satisfiable()]
        return (max if highest else min)(values, default=None)

    def _has(self, name: str, value: int, sets: dict[Place, States]) -> bool:
        test = within(get(name), value, value)
        return any((each & self._space.test(test, place)).satisfiable() for place, each in sets.items())


def _measured(test: Term) -> str:
    """The field that a test compares with a constant, if that is all it does."""
    test = test.parts[0] if test.op == "not" else test
    name = test.parts[0].name if test.op == "within" else ""
    return "" if name in (MOVED, STEPS) else name


def _without_bookkeeping(test: Term) -> Term:
    return all_of(part for part in (test.parts if test.op == "all" else (test,)) if MOVED not in part.reads)
