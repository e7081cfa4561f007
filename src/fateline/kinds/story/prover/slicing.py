"""The part of a machine that some questions depend on: which places, and at each of them which slots."""

import heapq
from collections.abc import Iterable, Iterator, Sequence

from fateline.kinds.story.prover.graphs import bits_of, closure
from fateline.kinds.story.prover.machine import Arc, Machine, Place, Probe
from fateline.kinds.story.prover.results import SOFT_LOCK, Subject
from fateline.kinds.story.prover.terms import Term, all_of


class Slice:
    """A slot is tracked at a place only if it may have been written and can still affect an answer.

    So a story of independent chapters costs the sum of its chapters and not their product. With `heeded`, a condition
    that reads any other slot is taken to hold, which lets play through to more than it really comes to.
    """

    def __init__(self, machine: Machine, subjects: Sequence[Subject], heeded: frozenset[str] | None = None) -> None:
        self._heeded = heeded
        self.machine = machine
        self.subjects = subjects
        self.probes = [probe for subject in subjects for probe in machine.probes[subject]]
        self.scope = _scope(machine, self.probes, SOFT_LOCK in subjects)
        self.places = sorted(self.scope, key=lambda place: place.rank)
        self.live = self._liveness(self.probes)
        self.tracked = {place: self.live[place] & machine.written[place.rank] for place in self.places}

    def names(self, mask: int) -> list[str]:
        return [self.machine.names[index] for index in bits_of(mask)]

    def exits(self, place: Place) -> list[Arc]:
        return [arc for arc in place.exits if arc.target in self.scope]

    def arcs(self) -> Iterator[Arc]:
        return (arc for place in self.places for arc in place.entries)

    def guard(self, arc: Arc) -> Term:
        if self._heeded is None:
            return arc.guard
        parts = arc.guard.parts if arc.guard.op == "all" else [arc.guard]
        return all_of(part for part in parts if part.reads <= self._heeded)

    def writes(self, arc: Arc) -> dict[str, Term]:
        """The writes of an arc that matter."""
        return self._writes(arc, self.live[arc.target])

    def rolls(self, arc: Arc) -> tuple[tuple[str, Term], ...]:
        """The rolls of an arc, if any of them matters."""
        return self._rolls(arc, self.writes(arc).values())

    def tracked_for_probes(self) -> list[list[str]]:
        """The sets of slots that some place tracks for the probes' sake alone, and not for any gate's."""
        for_gates = self._liveness(())
        return [self.names(mask) for mask in {self.tracked[place] & ~for_gates[place] for place in self.places}]

    def _writes(self, arc: Arc, live: int) -> dict[str, Term]:
        return {name: term for name, term in arc.writes.items() if self.machine.bit[name] & live}

    def _rolls(self, arc: Arc, written: Iterable[Term]) -> tuple[tuple[str, Term], ...]:
        return arc.rolls if any(name in term.reads for term in written for name, _ in arc.rolls) else ()

    def _liveness(self, probes: Iterable[Probe]) -> dict[Place, int]:
        machine = self.machine
        live = dict.fromkeys(self.places, 0)
        for place, test in probes:
            live[place] |= machine.reads(test)
        waiting = set(self.places)
        queue = sorted(-place.rank for place in waiting)
        while queue:
            place = machine.places[-heapq.heappop(queue)]
            waiting.remove(place)
            for arc in place.entries:
                needed = live[arc.source] | self._needs(arc, live[place])
                if needed != live[arc.source]:
                    live[arc.source] = needed
                    if arc.source not in waiting:
                        waiting.add(arc.source)
                        heapq.heappush(queue, -arc.source.rank)
        return live

    def _needs(self, arc: Arc, live: int) -> int:
        machine = self.machine
        if arc.writes and (writes := self._writes(arc, live)):
            live &= ~machine.mask(writes)
            for term in (*writes.values(), *(draws for _, draws in self._rolls(arc, writes.values()))):
                live |= machine.reads(term)
        return live | machine.reads(self.guard(arc))


def _scope(machine: Machine, probes: Iterable[Probe], soft_lock: bool) -> set[Place]:
    """Every place on a way to a probe, or to where play might be caught."""
    wanted = {machine.origin, *(probe.place for probe in probes)}
    if soft_lock:
        unsafe = [place for place in machine.places if place not in machine.safe]
        wanted.update(unsafe, (arc.target for place in unsafe for arc in place.exits))
    # A move counts only if it settles, so where it might not, the search has to follow it to its end.
    wanted = closure(wanted, lambda place: [arc.target for arc in place.exits] if place.risky else ())
    return closure(wanted, lambda place: [arc.source for arc in place.entries])
