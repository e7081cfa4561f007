"""Deciding a batch of subjects with decision diagrams."""

from collections import defaultdict
from collections.abc import Sequence

from fateline.kinds.story.prover.bitvectors import States
from fateline.kinds.story.prover.budget import Budget, LimitReached
from fateline.kinds.story.prover.domains import Domains
from fateline.kinds.story.prover.gate_reasons import Gates
from fateline.kinds.story.prover.guided_play import seed_named
from fateline.kinds.story.prover.machine import Machine, Place
from fateline.kinds.story.prover.playing import Player, Position
from fateline.kinds.story.prover.reachability import Adjust, Flood, Step
from fateline.kinds.story.prover.results import SOFT_LOCK, Proof, Subject
from fateline.kinds.story.prover.slicing import Slice
from fateline.kinds.story.prover.soft_locks import Traps, state_of
from fateline.kinds.story.prover.state_space import Space
from fateline.kinds.story.prover.terms import Term

_ROUNDS = 5


class Search:
    """Writes what it proves impossible into the proof, and has the player play what it finds possible."""

    def __init__(self, machine: Machine, player: Player, proof: Proof, budget: Budget) -> None:
        self._machine, self._player, self._proof, self._budget = machine, player, proof, budget

    def open_among(self, subjects: Sequence[Subject]) -> list[Subject]:
        return [each for each in subjects if each not in self._player.found and each not in self._proof.unreachable]

    def decide(self, subjects: Sequence[Subject]) -> None:
        """Raises `LimitReached` unless every subject was decided."""
        part = Slice(self._machine, subjects)
        domains = Domains(part)
        for _ in range(_ROUNDS):
            space = Space(part, domains, self._budget)
            sure = possible = Flood(space, space.clipped)
            self._gather(sure, subjects)
            if not self.open_among(subjects):
                return
            if not (escaped := sure.escaped()) and space.wide:
                possible = Flood(space, space.blurred).finish()
                escaped = possible.escaped()
            if not escaped:
                self._conclude(sure, possible, self.open_among(subjects))
                if not self.open_among(subjects):
                    return
                if not space.wide:
                    raise LimitReached("unconfirmed")
            domains.loosen(escaped)
        raise LimitReached("too_deep")

    def rule_out(self, subjects: Sequence[Subject], heeded: frozenset[str]) -> None:
        """Prove unreachable whatever the conditions on a few slots are enough to shut off."""
        probes = self._machine.probes
        subjects = [each for each in subjects if all(test.reads <= heeded for _, test in probes[each])]
        part = Slice(self._machine, subjects, heeded)
        domains = Domains(part)
        for _ in range(_ROUNDS):
            space = Space(part, domains, self._budget)
            possible = Flood(space, space.blurred).finish()
            if not (escaped := possible.escaped()):
                self._conclude(Flood(space, space.clipped), possible, subjects)
                return
            domains.loosen(escaped)

    def _gather(self, flood: Flood, subjects: Sequence[Subject]) -> None:
        """Spread the flood until it is whole or nothing is left to look for, and play each route that it finds."""
        waiting = set(self.open_among(subjects))
        probes: dict[Place, list[tuple[Subject, Term]]] = defaultdict(list)
        for subject in subjects:
            for place, test in self._machine.probes[subject]:
                probes[place].append((subject, test))
        for place, fresh in flood.spread():
            for subject, test in probes.get(place, ()):
                sought = subject not in self._player.found and (not place.risky or subject.kind == "guard")
                if sought and (hit := fresh & flood.space.test(test, place)).satisfiable():
                    self._play(flood, place, hit, [])
                if subject in self._player.found:
                    waiting.discard(subject)
            if not waiting:
                return
        for place, listed in probes.items():
            for subject, test in listed if place.risky else ():
                hit = flood.reached[place] & flood.space.test(test, place)
                if subject not in self._player.found and (way := _settled(flood, flood.space.clipped, place, hit)):
                    steps, states = way[0].retrace(*way[1:])
                    self._play(flood, place, states, steps)

    def _play(self, flood: Flood, place: Place, states: States, then: list[Step]) -> None:
        """Retrace only as far as a position that has been played already, so that long stories share their routes."""
        start: list[Position] = []

        def is_known(place: Place, states: States) -> bool:
            positions = self._player.positions[place.node] if place.is_menu else []
            start.extend(
                each for each in positions if (state_of(flood.space, self._player, each) & states).satisfiable()
            )
            return bool(start)

        steps = flood.retrace(place, states, is_known)[0] + then
        best = min(start, key=lambda each: (each.witness.seed is None, each.witness.last.number), default=None)
        for _ in self._player.follow(steps, best, seed_named(0)):
            self._budget.check()

    def _conclude(self, sure: Flood, possible: Flood, subjects: Sequence[Subject]) -> None:
        gates, space = Gates(sure, possible), possible.space
        for subject in subjects:
            if subject != SOFT_LOCK and not self._may_happen(possible, subject):
                space.tend()
                self._proof.unreachable[subject] = gates.blocking(subject, self._proof.trails[subject])
        if SOFT_LOCK in subjects:
            traps = Traps(sure, possible, self._player, self._budget)
            if traps.are_ruled_out():
                self._proof.unreachable[SOFT_LOCK] = ()
            elif found := traps.found():
                self._proof.traps = found
                self._player.found[SOFT_LOCK] = found[0].witness

    def _may_happen(self, flood: Flood, subject: Subject) -> bool:
        for place, test in self._machine.probes[subject]:
            hit = flood.reached[place] & flood.space.test(test, place)
            if hit.satisfiable() and (subject.kind == "guard" or _settled(flood, flood.space.blurred, place, hit)):
                return True
        return False


def _settled(flood: Flood, adjust: Adjust, place: Place, states: States) -> tuple[Flood, Place, States] | None:
    """A search from these states to the first place where the move in hand is sure to settle, if it comes to one."""
    rest_of_move = Flood(flood.space, adjust, "one move")
    ends = ((rest_of_move, at, fresh) for at, fresh in rest_of_move.spread((place, states)) if not at.risky)
    return next(ends, None)
