"""A program, ready to be proven."""

import copy
import math
from collections.abc import Collection
from contextlib import suppress

from fateline.core.campaign import Campaign
from fateline.core.canonical import MAX_INTEGER
from fateline.core.findings import Report, quoted
from fateline.kinds.story.prover.budget import Budget, LimitReached, Meter
from fateline.kinds.story.prover.machine import Machine
from fateline.kinds.story.prover.models import Model
from fateline.kinds.story.prover.outline import Way
from fateline.kinds.story.prover.playing import Position
from fateline.kinds.story.prover.program.counts import Counts, count_label
from fateline.kinds.story.prover.program.evaluation import Shared
from fateline.kinds.story.prover.program.facts import Facts
from fateline.kinds.story.prover.program.lowering import ProgramLowering
from fateline.kinds.story.prover.program.outline import ProgramOutline
from fateline.kinds.story.prover.program.playing import ProgramPlayer
from fateline.kinds.story.prover.program.stamps import stamps_of
from fateline.kinds.story.prover.program.storage import Storage
from fateline.kinds.story.prover.program.survey.estimates import Estimate, Exact, kind_of
from fateline.kinds.story.prover.program.survey.flow import Survey
from fateline.kinds.story.prover.program.survey.growth import Growth
from fateline.kinds.story.prover.program.survey.reading import Reader
from fateline.kinds.story.prover.program.survey.steps import Stepper
from fateline.kinds.story.prover.results import Detail, Subject
from fateline.kinds.story.rules.program.assertions import read_program_assertions
from fateline.kinds.story.rules.program.model import TOP_NAME, Instruction
from fateline.kinds.story.rules.program.runtime import ProgramRules
from fateline.kinds.story.rules.program.values import Items, Target, spelt

_UNSURVEYED = ("achievement", "assertion", "soft-lock", "overflow")
_MOST_VALUES = 3


class ProgramModel(Model):
    outline: ProgramOutline
    player: ProgramPlayer

    def __init__(self, campaign: Campaign, rules: ProgramRules, meter: Meter) -> None:
        """Raises `ContentError` if an assertion is malformed."""
        report = Report()
        self.assertions = read_program_assertions(campaign.document, rules.linked, report)
        report.raise_errors()
        linked = copy.copy(rules.linked)
        self._facts = facts = Facts(linked, campaign.texts.table)
        self.outline = ProgramOutline(campaign, facts, self.assertions)
        self.player = ProgramPlayer(campaign, self.outline, self.assertions, meter)
        self.player.look_past(())
        self.hosted = self.outline.led_to(linked.entries)
        functions = (name for name, each in linked.program.procedures.items() if each.function)
        self.hides_faults = any(facts.effects(name).is_recursive for name in functions)
        self._page, self._strings = rules.player.page, campaign.texts.table
        self._stepper: Stepper | None = None
        self._survey: Survey | None = None

    def survey(self, budget: Budget) -> Collection[Subject]:
        outline = self.outline
        self._stepper = stepper = Stepper(Reader(self._facts, budget), outline, self._page)
        self._survey = survey = Survey(stepper, budget).from_start()
        self.may_stick = survey.may_stick
        self.hides_faults |= stepper.has_unknown_strings
        outline.trails |= {each: trail for each, trail in outline.refusals.items() if each in survey.possible}
        growth = Growth(self._facts.linked, stepper.reader.largest)
        overflows = self._overflows(growth, survey)
        with suppress(LimitReached):
            if overflows:  # A number may be held in check by one that grows only slowly.
                capped = Stepper(Reader(self._facts, budget), outline, self._page)
                capped.reader.ceilings = growth.ceilings
                again = Survey(capped, budget).from_start()
                overflows &= self._overflows(Growth(self._facts.linked, capped.reader.largest), again)
            if self._facts.linked.entries:
                self.hosted = (
                    Survey(Stepper(Reader(self._facts, budget), outline, self._page), budget).from_entries().possible
                )
        ruled_out = {each for each in outline.trails if each.kind not in _UNSURVEYED and each not in survey.possible}
        ruled_out |= {each for each in outline.hazards if each.kind == "overflow"} - overflows
        self.player.look_past(ruled_out)
        return ruled_out

    def lower(self, wanted: Collection[Subject], is_endless: bool, budget: Budget) -> Machine:
        facts, outline = self._facts, self.outline
        storage = Storage(facts.linked, stamps_of(facts))
        for slot, value in self._stepper.given.items() if self._stepper else ():
            storage.expect(self._stepper.reader.names[slot][1], self._stepper.reader.estimates.samples(value))  # type: ignore[union-attr]
        tests = (way.test for each in wanted for way in outline.ways_in.get(each, ()) if way.test)
        asked = dict.fromkeys([*wanted, *tests])
        shared = Shared(
            facts, storage, Counts(storage, facts.linked), self._page, self._strings, outline, asked, budget
        )
        facts.linked.drops_frames = not facts.refs_to_temps
        try:
            lowering = ProgramLowering(shared, self.assertions, is_endless)
        except Exception:
            facts.linked.drops_frames = True
            raise
        self.player.attach(lowering)
        if self._survey is None:
            outline.trails |= outline.refusals
        return lowering.machine

    def await_host(self, scenes: Collection[str]) -> None:
        self.outline.awaiting_host = scenes
        self.outline.goals.update(
            block for block in self._facts.linked.blocks if (block.procedure or TOP_NAME) in scenes
        )

    def is_doomed(self, position: Position, budget: Budget) -> bool:
        return self._stepper is not None and not Survey(self._stepper, budget).from_state(position.state.state).may_end

    def estimate(self, test: Instruction, temp: str) -> Estimate | None:
        """What the survey found that a temp may hold at a condition. None if play cannot come there."""
        assert self._survey is not None
        return memory.frame[temp] if (memory := self._survey.tested.get(test)) else None

    def detail(self, way: Way) -> Detail | None:
        if self._survey is None or self._stepper is None or way.test not in self.outline.conditions:
            return None
        (instruction, test), reader = self.outline.conditions[way.test], self._stepper.reader
        reader.arithmetic.budget = Budget(math.inf, 0, Meter())
        memory, truth = self._survey.tested.get(instruction), way.sort != "unless"
        if memory is None or reader.assuming(test, memory, truth):
            return None
        while isinstance(test, list) and test[0] == ("&&" if truth else "||"):
            if not (culprits := [each for each in test[1:] if not reader.assuming(each, memory, truth)]):
                break
            test = culprits[0]
        for leaf in (each for each in reader.leaves(test) if each[0] != "$"):
            name = count_label(self._facts.linked, leaf[1]) if leaf[0] == "visits" else leaf[1]
            if name and (finding := _described(reader.value(leaf, memory))):
                return Detail(
                    name if leaf == test else "",
                    f"{{}} {finding} here",
                    name,
                    f"var.{name}" * (leaf[0] == "var") or None,
                )
        return Detail("", "")

    def _overflows(self, growth: Growth, survey: Survey) -> set[Subject]:
        outline = self.outline
        return {
            subject
            for subject, instructions in outline.hazards.items()
            if subject.kind == "overflow" and any(way.source in survey.possible for way in outline.ways_in[subject])
            if any(growth.may_overflow(outline.procedure_of(each), each) for each in instructions)
        }


def _described(value: Estimate) -> str:
    exact = [case.value for case in value.cases if isinstance(case, Exact)]
    if 0 < len(exact) == len(value.cases) <= _MOST_VALUES:
        return f"is always {' or '.join(sorted(map(_spelling, exact)))}"
    if value.span is None or any(kind_of(case) not in (int, float) for case in value.cases):
        return ""
    low, high, _ = value.span
    bounds = [f"below {spelt(low)}"] * (low > -MAX_INTEGER) + [f"above {spelt(high)}"] * (high < MAX_INTEGER)
    return f"is never {' or '.join(bounds)}" if bounds else ""


def _spelling(value: object) -> str:
    if isinstance(value, Items):
        return f"({spelt(value)})"
    return f"-> {value.place}" if isinstance(value, Target) else quoted(value)
