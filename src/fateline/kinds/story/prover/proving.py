"""Proves a story. Play finds what can happen, and a survey and searches settle the rest, in ever longer rounds."""

import math
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import count, islice

from fateline.core.campaign import Campaign
from fateline.core.progress import Progress
from fateline.kinds.story.prover.backward_searches import BackwardSearches
from fateline.kinds.story.prover.budget import Budget, LimitReached, Limits, Meter
from fateline.kinds.story.prover.causes import Quote, Tracer, cut_off, excused_by, scenes_awaiting
from fateline.kinds.story.prover.explaining import Explanations
from fateline.kinds.story.prover.exploring import Explorer
from fateline.kinds.story.prover.forward_searches import search_forward
from fateline.kinds.story.prover.graph.model import GraphModel
from fateline.kinds.story.prover.guided_play import SeedFinder, play_guided
from fateline.kinds.story.prover.machine import Machine
from fateline.kinds.story.prover.models import Model
from fateline.kinds.story.prover.partial_searches import PartialSearches
from fateline.kinds.story.prover.playing import Position
from fateline.kinds.story.prover.program.model import ProgramModel
from fateline.kinds.story.prover.results import HAZARDS, SOFT_LOCK, Proof, Subject
from fateline.kinds.story.prover.state_space import GIVING_UP, reason_for
from fateline.kinds.story.prover.stuck_games import trap_of
from fateline.kinds.story.prover.supervising import supervise
from fateline.kinds.story.rules.program.runtime import ProgramRules
from fateline.kinds.story.rules.runtime import StoryRules

_FIRST_ROUND, _STEPS_PER_SUBJECT, _GROWTH = 30_000, 12, 3
"""The steps that each technique has in the first round, and how many times more it has in each that follows."""
_SEED_PRIORITY = [*HAZARDS, "assertion", "ending", "achievement", "node", "choice"]
"""The order in which seeds are sought for witnesses that have forced draws."""
_MORE_PER_SUBJECT = 500
"""What each line, choice and so on adds to the default budget."""
_STEPS_PER_LOCATION, _LARGE = 20, 2_500
"""Past this many locations, the states at each grow with the story too."""
_STEPS_PER_SUSPECT = 1 / 3
_FRUITFUL = 0.92
"""Play goes on while each turn of it leaves less than this share of the questions open."""
_DEFAULTS = Limits()


def prove(
    campaign: Campaign, limits: Limits = _DEFAULTS, progress: Progress | None = None, quote: Quote = lambda trail: None
) -> Proof:
    """Decide everything about a story that fits in the limits. Raises `ContentError` if an assertion is malformed."""
    return Proving(campaign, limits, quote).run(progress)


class Proving:
    """A proof that other threads may ask about while it runs. Raises `ContentError` if an assertion is malformed."""

    def __init__(self, campaign: Campaign, limits: Limits = _DEFAULTS, quote: Quote = lambda trail: None) -> None:
        self._limits, self._quote, self._meter = limits, quote, Meter()
        self.model = model = model_of(campaign, self._meter)
        steps = limits.steps + _MORE_PER_SUBJECT * len(model.outline.trails) if limits.seconds is None else math.inf
        self._prover = _Prover(model, Budget(steps, limits.megabytes, self._meter), limits.megabytes)

    def run(self, progress: Progress | None = None) -> Proof:
        prover = self._prover
        supervise(prover.run, self._meter, self._limits, lambda: progress(*prover.progress()) if progress else None)
        return self.so_far()

    def so_far(self) -> Proof:
        return self._prover.result(self._meter.stopped_by, self._quote)


def model_of(campaign: Campaign, meter: Meter) -> Model:
    rules = campaign.rules
    assert isinstance(rules, ProgramRules | StoryRules)
    return (
        ProgramModel(campaign, rules, meter) if isinstance(rules, ProgramRules) else GraphModel(campaign, rules, meter)
    )


def rule_out(model: Model, meter: Meter, subjects: Collection[Subject], limits: Limits) -> set[Subject]:
    """Those of these subjects that no game reaches, asking nothing else. The model's player has any that were found."""
    prover = _Prover(model, Budget(limits.steps, limits.megabytes, meter), limits.megabytes, subjects)
    supervise(prover.decide, meter, limits, lambda: None)
    return {each for each in subjects if each in prover.ruled_out and each not in model.player.found}


class _Prover:
    """`run` works on one thread, while another may ask for its progress or its result so far."""

    def __init__(self, model: Model, budget: Budget, megabytes: int, only: Collection[Subject] | None = None) -> None:
        self._only = None if only is None else set(only)
        self._model, self._outline, self._player, self._budget = model, model.outline, model.player, budget
        self._proof = Proof(model.outline, model.assertions, model.outline.trails)
        self.ruled_out = self._proof.unreachable
        self._explorer = Explorer(model.player, model.outline)
        self._machine: Machine | None = None
        self._backward: BackwardSearches | None = None
        self._partly: PartialSearches | None = None
        self._reasons: dict[Subject, str] = {}
        self._explanations = Explanations(model, self._proof)
        self._is_surveyed = self._is_lowered = self._wants_more = False
        self._first = self._allowance = _FIRST_ROUND + _STEPS_PER_SUBJECT * len(model.outline.trails)
        self._megabytes = megabytes

    def decide(self) -> None:
        self._survey()
        with self._stage() as budget:
            play_guided(self._player, self._open(), budget)
        for number in count():
            self._allowance = self._first * _GROWTH**number
            self._round(number)
            if not (self._wants_more and self._open(with_soft_lock=True)) or self._budget.steps_left <= 0:
                break

    def run(self) -> None:
        self.decide()
        self._list_traps()
        # What is left to do only improves the report, so it has steps of its own.
        self._allowance, self._budget = self._first, Budget(3 * self._first, self._megabytes, self._budget.meter)
        self._explain()
        seeds, found = SeedFinder(self._player, self._budget.share(self._first)), self._player.found
        seedless = (each for each in found if each.kind in _SEED_PRIORITY and found[each].seed is None)
        for subject in sorted(seedless, key=lambda each: (_SEED_PRIORITY.index(each.kind), each.name)):
            seeds.improve(subject)

    def progress(self) -> tuple[int, int]:
        questions = [each for each in list(self._outline.trails) if each not in self._outline.optional]
        return sum(each in self._player.found or each in self._proof.unreachable for each in questions), len(questions)

    def result(self, stopped_by: str | None, quote: Quote) -> Proof:
        found, trails, outline = self._player.found.copy(), self._outline.trails.copy(), self._outline
        reached = {each: found[each] for each in trails if each in found}
        dead, reasons = self._proof.unreachable.copy(), self._reasons.copy()
        # A refusal that only play found may close a way that a search counted on.
        modelled = self._machine.probes if self._machine else {}
        for subject in (each for each in reached if each.kind == "guard" and (each in dead or not modelled.get(each))):
            if self._is_lowered and not self._is_circling(subject) and dead.pop(SOFT_LOCK, None) is not None:
                reasons[SOFT_LOCK] = "refused"
        dead = {each: () for each in trails if each in dead and each not in reached}
        proof = replace(self._proof, trails=trails, reached=reached, unreachable=dead, causes=[], stopped_by=stopped_by)
        proof.has_host = bool(self._model.hosted)
        proof.excused = excused_by(outline, dead, self._model.hosted)
        refused = self._player.refused.copy()
        if refused and reasons.get(SOFT_LOCK) == "unconfirmed":
            reasons[SOFT_LOCK] = "refused"
        proof.undecided = {
            each: "refused" if each in refused else stopped_by or reasons.get(each, "steps")
            for each in trails
            if not (each in reached or each in dead or each in outline.optional or self._is_no_question(each))
        }
        proof.unreachable = {each: () for each in dead if each not in self._model.hosted}
        Tracer(proof, self._explanations.details.copy(), refused, quote).trace()
        return proof

    def _is_circling(self, refusal: Subject) -> bool:
        locations = self._machine.locations if self._machine else ()
        return any(loc.may_circle and loc.node == refusal.name for loc in locations)

    def _is_no_question(self, subject: Subject) -> bool:
        if self._only is not None:
            return subject not in self._only
        is_optional = subject in self._outline.optional and subject not in self._outline.run_outs
        return is_optional or (subject in self._model.hosted and subject.kind not in HAZARDS)

    def _open(self, with_soft_lock: bool = False) -> list[Subject]:
        found, dead = self._player.found, self._proof.unreachable
        left = (each for each in self._outline.trails if each not in found and each not in dead)
        return [each for each in left if not self._is_no_question(each) and (with_soft_lock or each != SOFT_LOCK)]

    @contextmanager
    def _stage(self, share: float = 1) -> Iterator[Budget]:
        """One technique's turn. What it rules out takes with it all that only that leads to."""
        budget, dead = self._budget.share(self._allowance * share), self._proof.unreachable
        before = len(dead)
        try:
            yield budget
        except GIVING_UP as error:
            self._wants_more |= reason_for(error, budget) == "steps"
        if len(dead) > before:
            dead.update(dict.fromkeys(cut_off(self._outline, dead), ()))

    def _survey(self) -> None:
        with self._stage(8) as budget:
            self._proof.unreachable.update(dict.fromkeys(self._model.survey(budget), ()))
            self._is_surveyed = True
        self._proof.unreachable.update(dict.fromkeys(cut_off(self._outline, self._proof.unreachable), ()))
        self._explanations.from_survey()

    def _round(self, number: int) -> None:
        self._wants_more = False
        if number and not self._is_surveyed:
            self._survey()
        if not number:
            self._explore()
        if self._only is not None and not self._open():
            return
        if not self._is_lowered:
            self._lower(4 if not number else 1)
        if (machine := self._machine) is not None:
            model, proof = self._model, self._proof
            backward = self._backward = self._backward or BackwardSearches(machine, model, proof)
            partly = self._partly = self._partly or PartialSearches(machine, model, proof)
            if self._is_small(machine):
                if not number and (subjects := self._open()):
                    with self._stage(1 / 2) as budget:
                        play_guided(self._player, subjects, budget, machine)
                self._reasons |= self._search(partial(self._search_forward, machine), 1)
            else:
                self._wants_more = True
            self._search(backward.find_ways_out, 4)
            before = len(self._open())
            self._while_fruitful(lambda _: self._search(backward.find_routes, 1))
            self._search(partial(partly.rule_out, backward.shut), 3)
            self._explore_on(number)
            self._wants_more |= len(self._open()) < before
        else:
            self._explore_on(number)
        if self._only is None:
            self._find_traps_in_play()
            if not number:
                self._explain()

    def _search_forward(self, machine: Machine, subjects: list[Subject], budget: Budget) -> dict[Subject, str]:
        """What failed for any reason but steps would only fail again."""
        hopeful = [each for each in subjects if self._reasons.get(each, "steps") == "steps"]
        return search_forward(machine, self._model, self._proof, hopeful, budget) if hopeful else {}

    def _is_small(self, machine: Machine) -> bool:
        """Whether there are the steps to go through it many times, as a search of everything at once does."""
        size = len(machine.locations)
        return size * _STEPS_PER_LOCATION * max(1, size / _LARGE) < self._allowance

    def _explain(self) -> None:
        if self._machine is not None and self._is_small(self._machine):
            self._explanations.from_machine(self._machine, self._budget.share(self._allowance))
        self._explanations.from_survey()

    def _search(
        self, search: Callable[[list[Subject], Budget], dict[Subject, str]], share: float
    ) -> dict[Subject, str]:
        reasons: dict[Subject, str] = {}
        if subjects := self._open(with_soft_lock=True):
            with self._stage(share) as budget:
                reasons = search(subjects, budget)
        self._wants_more |= "steps" in reasons.values()
        return reasons

    def _while_fruitful(self, turn: Callable[[list[Subject]], object]) -> None:
        """A turn that finds little is forgiven if the one before it found much."""
        counts = [math.inf, len(self._open()) + 1]
        while (subjects := self._open()) and len(subjects) < min(_FRUITFUL**2 * counts[-2], counts[-1]):
            counts.append(len(subjects))
            turn(subjects)

    def _explore(self) -> None:
        def turn(subjects: list[Subject]) -> None:
            with self._stage(1) as budget:
                self._explorer.play(subjects, budget)

        wanted_more = self._wants_more
        self._while_fruitful(turn)
        self._wants_more = wanted_more

    def _explore_on(self, number: int) -> None:
        wanted_more, subjects = self._wants_more, self._open()
        if self._open(with_soft_lock=True) or (self._model.hides_faults and not number):
            with self._stage(2 if self._open(with_soft_lock=True) else 1) as budget:
                self._explorer.play(subjects, budget, is_patient=wanted_more)
            if len(self._open()) < _FRUITFUL * len(subjects):
                self._explore()
            self._wants_more = wanted_more or not self._explorer.is_spent

    def _lower(self, share: float) -> None:
        outline, proof, found = self._outline, self._proof, self._player.found
        self._model.await_host(scenes_awaiting(outline, proof.unreachable, self._model.hosted))
        excused = excused_by(outline, proof.unreachable, ()) | outline.run_outs
        excused.update(each for each in self._model.hosted if each in proof.unreachable)
        endings = (each for each in outline.trails if each.kind == "ending" and each not in excused)
        proof.is_endless = not any(each in found or each not in outline.optional for each in endings)
        with self._stage(share) as budget:
            # What is known to be unreachable keeps its probes, so that they can explain it.
            unfound = (each for each in outline.trails if each not in found)
            wanted = dict.fromkeys(
                each for each in unfound if each.kind not in HAZARDS or each not in proof.unreachable
            )
            try:
                self._machine = self._model.lower(wanted, proof.is_endless, budget)
            except GIVING_UP as error:
                self._reasons |= dict.fromkeys(wanted, reason_for(error, budget))
                self._is_lowered = reason_for(error, budget) != "steps"
                raise
            self._is_lowered = True
        if self._machine is not None and not self._machine.may_trap:
            proof.unreachable[SOFT_LOCK] = ()

    def _list_traps(self) -> None:
        """Only the search of everything finds them all, and the very choice that leads into each."""
        self._allowance = self._first * _GROWTH**2
        machine, proof = self._machine, self._proof
        if proof.traps and not proof.has_every_trap and machine is not None and self._is_small(machine):
            with self._stage(2 / 3) as budget:
                search_forward(machine, self._model, proof, [SOFT_LOCK], budget)

    def _find_traps_in_play(self) -> None:
        player, proof = self._player, self._proof
        if SOFT_LOCK in player.found or SOFT_LOCK in proof.unreachable:
            return
        with self._stage(2) as budget:

            def is_doomed(position: Position) -> bool:
                with suppress(LimitReached):
                    share = budget.share(self._first * _STEPS_PER_SUSPECT * (1 + self._allowance // (9 * self._first)))
                    return not proof.is_endless and self._model.is_doomed(position, share)
                return False

            stuck = list(player.dead_ends.values()) or list(islice(filter(is_doomed, self._explorer.suspects()), 1))
            traps = (trap_of(each, player, self._machine, is_doomed, budget) for each in stuck)
            proof.traps = sorted({each.trail: each for each in traps}.values(), key=lambda each: each.witness.cost)
            if proof.traps:
                player.found[SOFT_LOCK] = proof.traps[0].witness
            elif (
                proof.is_endless
                and not self._model.may_stick
                and not any(each.kind == "guard" for each in self._outline.trails)
            ):
                proof.unreachable[SOFT_LOCK] = ()
