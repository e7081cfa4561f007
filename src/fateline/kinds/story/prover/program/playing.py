"""Plays routes through a program on the real rules, and says what the machine's slots are where they lead."""

import copy
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from fateline.core.campaign import Campaign
from fateline.core.canonical import Trail
from fateline.core.kind import Context
from fateline.kinds.story.prover.budget import Meter
from fateline.kinds.story.prover.machine import MOVED
from fateline.kinds.story.prover.playing import Dice, Position, WitnessPlayer
from fateline.kinds.story.prover.program.lowering import ProgramLowering
from fateline.kinds.story.prover.program.menus import texts_for
from fateline.kinds.story.prover.program.outline import ProgramOutline
from fateline.kinds.story.prover.program.watching import Look, Passed, Watch, Watching, about_to, frames_of, looks_for
from fateline.kinds.story.prover.reachability import RouteStep
from fateline.kinds.story.prover.results import Refusal, Subject, Witness, WitnessMove
from fateline.kinds.story.rules.assertions import Assertion
from fateline.kinds.story.rules.program import model
from fateline.kinds.story.rules.program.model import MAX_STEPS, TOP_NAME
from fateline.kinds.story.rules.program.player import Failure, Player
from fateline.kinds.story.rules.program.run import Run
from fateline.kinds.story.rules.program.runtime import ProgramRules
from fateline.kinds.story.rules.program.state import Pending, ProgramState, Temps

_FUEL_PER_STEP = 40


class _Menu(NamedTuple):
    state: ProgramState
    offers: Sequence[Passed]
    frames: Sequence[Temps]
    """As they were at the wait."""


class ProgramPlayer(WitnessPlayer):
    def __init__(
        self, campaign: Campaign, outline: ProgramOutline, assertions: Sequence[Assertion], meter: Meter
    ) -> None:
        super().__init__(meter)
        assert isinstance(campaign.rules, ProgramRules)
        self._outline, self._linked, self._assertions = outline, outline.linked, assertions
        self._strings = campaign.texts.table
        self.has_chance = any(
            isinstance(each, model.Roll) or "shuffle" in getattr(each, "manner", "")
            for _, each in self._linked.instructions()
        )
        self._rules = copy.copy(campaign.rules)
        self.observers: dict[model.Instruction, Look] = {}
        """Each is given the move in hand right before its instruction, once `look_past` has been called."""
        self._lowering: ProgramLowering | None = None
        self._moves: tuple[Position | None, list[tuple[str, str | None]]] = None, []
        self._watching = Watching(outline, self._claims, self._claims_at_ending)

    def look_past(self, ruled_out: Collection[Subject]) -> None:
        """Get ready to play, without looking for hazards that cannot happen."""
        self._watching.looks = looks_for(self._outline, lambda each: each not in ruled_out)
        self._watching.looks |= {each: [look] for each, look in self.observers.items()}
        self._renew()

    def _renew(self) -> None:
        self._rules.player = Player(
            self._linked, self._strings, {each: about_to(each) for each in self._watching.looks}
        )

    def attach(self, lowering: ProgramLowering) -> None:
        """From now on it can follow the routes of a machine."""
        self._lowering, self._watching.repeating = lowering, lowering.repeating
        self.use(lowering.menus.rests)
        if not self._linked.drops_frames:
            self._renew()
        if lowering.repeating or not self._linked.drops_frames:
            self._positions.clear()

    def start(self, seed: str, dice: Dice | None = None) -> Position:
        return self._move(None, seed, None, None, dice)

    def take(
        self, position: Position, choice: str, text: str | None = None, dice: Dice | None = None
    ) -> Position | None:
        pending = None if position.state is None else self._rules.menu.find(position.state.state.choices, choice)
        if pending is None or not pending.is_open:
            return None
        return self._move(position, position.witness.seed or "", pending, text, dice)

    def variables(self, position: Position) -> Mapping[str, Any]:
        variables: Mapping[str, Any] = position.state.state.variables
        return variables

    def choice(self, position: Position, name: str) -> Subject:
        pending = self._rules.menu.find(position.state.state.choices, name)
        assert pending is not None
        return self._outline.choices[pending.id]

    def changes(self, before: Position, after: Position) -> dict[Hashable, float]:
        blocks: Any = after.witness.last.nodes
        places = (
            each for block in blocks for each in (block.place, block.procedure) if each in self._outline.facts.counted
        )
        return super().changes(before, after) | dict.fromkeys((("visits", each, None) for each in places), 1)

    def scene(self, position: Position) -> tuple[str, Trail]:
        block: Any = position.witness.last.nodes[-1] if position.menu is None else position.menu[0]  # type: ignore[index]
        own = (each.trail for each in self._linked.choices.values() if each.source is block)
        rest = self.rests.get(position.menu)
        return block.procedure or TOP_NAME, rest.trail if rest else next(own, block.trail_of(len(block.steps)))

    def moves(self, position: Position) -> list[tuple[str, str | None]]:
        if self._moves[0] is position:
            return self._moves[1]
        choices, moves = position.state.state.choices, list[tuple[str, str | None]]()
        self._moves = position, moves
        for name, each in zip(self._rules.menu.action_ids(choices), choices, strict=True):
            variable, lowering = self._linked.choices[each.id].offer.input, self._lowering
            texts = [None] if variable is None or lowering is None else texts_for(lowering.shared, variable)
            moves += [(name, text) for text in texts if each.is_open]
        return moves

    def landmarks(self, position: Position) -> list[Hashable]:
        state = position.state.state
        return [position.menu, *(each.id for each in state.choices if each.is_open)]

    def follow(self, steps: Sequence[RouteStep], position: Position | None, seed: str) -> Iterator[Position]:
        assert self._lowering is not None
        menus, moves = self._lowering.menus, list[tuple[RouteStep, dict[Hashable, list[int]]]]()
        for step in steps:
            if step.arc.choice is not None or step.arc.source.role == "origin":
                moves.append((step, defaultdict(list)))
            sites = self._lowering.sites.get(step.arc, {})
            for name, value in (step.rolls or {}).items():
                moves[-1][1][sites.get(name)].append(value)
        for (arc, rolls), forced in moves:
            pending = text = None
            if arc.choice is not None:
                offered = menus.chosen[arc].offered
                if position is None or position.state is None:
                    return
                if (
                    pending := self._watching.by_context(position.state.offers).get((offered.offer.id, offered.context))
                ) is None:
                    return
                if offered.offer.input is not None and rolls:
                    texts = texts_for(self._lowering.shared, offered.offer.input)
                    text = texts[min(*rolls.values(), len(texts) - 1)]
            before = position if pending else None
            dice = partial(_planned, {site: iter(draws) for site, draws in forced.items()})
            position = self._move(before, (before.witness.seed or "") if before else seed, pending, text, dice)
            yield position

    def value(self, position: Position, slot: str) -> int | None:
        assert self._lowering is not None
        shared, (state, passed, frames) = self._lowering.shared, position.state
        if slot == MOVED:
            return int(position.witness.last.number > 0)
        if slot in shared.counts.readers:
            return int(shared.counts.readers[slot](state))
        holder = shared.storage.holders.get(slot)
        if holder is not None and holder.sort == "var":
            return shared.storage.numbers(holder, state.variables[holder.name], state.turn).get(slot)
        offers = self._watching.by_context(passed)
        for each in self._lowering.menus.waiting[self.rests[position.menu]]:
            pending = offers.get((each.offered.offer.id, each.offered.context))
            if slot == each.flag:
                return int(pending is not None)
            if pending is not None and slot not in each.copies:
                # Taking the choice leaves this slot in one of its frames, or puts it back there.
                original = next((name for name, copy in each.copies.items() if copy == slot), slot)
                own = frames_of(pending.stack, pending.temps, each.offered.context.stack)
                if (found := self._temp(original, own, state.turn)) is not None:
                    return found
        return self._temp(slot, frames, state.turn)

    def _claims(self, run: Run, numbers: Sequence[int], is_marked: bool) -> list[Subject]:
        """Those of these assertions that the state in hand is an example of, or a counterexample to."""
        found = []
        for number in (each for each in numbers if each < len(self._assertions)):
            assertion = self._assertions[number]
            if (assertion.node is not None) == is_marked and assertion.ending in (None, run.ending_id):
                holds = assertion.test is None or bool(self._rules.player.holds(run, assertion.test))
                found += [Subject("assertion", str(number + 1))] * (holds != (assertion.claim == "always"))
        return found

    def _claims_at_ending(self, run: Run, ending: str) -> list[Subject]:
        aside = Run(run, run.turn, None)
        aside.ending_id = ending
        return self._claims(aside, [n for n, each in enumerate(self._assertions) if each.ending == ending], False)

    def _temp(self, slot: str, frames: Sequence[Temps], turn: int) -> int | None:
        assert self._lowering is not None
        storage = self._lowering.shared.storage
        holder = storage.holders.get(slot)
        if holder is None or holder.sort != "temp" or int(holder.scope) >= len(frames):
            return None
        temps = frames[int(holder.scope)]
        if holder[:2] in storage.stamps and holder.name not in temps:
            return None
        return storage.numbers(holder, temps.get(holder.name, 0), turn).get(slot)

    def _move(
        self, before: Position | None, seed: str, pending: Pending | None, text: str | None, dice: Dice | None
    ) -> Position:
        rules, number = self._rules, before.witness.last.number + 1 if before else 0
        previous: ProgramState = before.state.state if before else rules.blank
        run = Run(previous, previous.turn + (pending is not None), Context(seed, number))
        run.watcher = watch = Watch(self._watching, seed, number, dice)
        choice = None
        if pending is not None:
            index = next(n for n, each in enumerate(previous.choices) if each is pending)
            choice = rules.menu.action_ids(previous.choices)[index]
        menu, wait, refusal, is_stuck = None, None, None, False
        try:
            state = rules.played(run, previous, pending, text, None)
        except Failure as failure:
            subjects, refusal = self._refused(failure, watch)
        else:
            subjects, menu = self._subjects(previous, state, watch), _Menu(state, watch.offers, watch.frames)
            if state.ending_id is None:
                wait, is_stuck = watch.wait, not any(each.is_open for each in state.choices)
        passed = tuple(dict.fromkeys(watch.blocks))
        move = WitnessMove(
            before.witness.last if before else None, number, choice, passed, tuple(watch.draws), text, refusal
        )
        is_fair = watch.is_fair and (before is None or before.witness.seed is not None)
        size = len(previous.variables) + len(previous.visits) + len(previous.sequences)
        steps = 4 + (MAX_STEPS - run.fuel) / _FUEL_PER_STEP + size / 500
        return self.record(Position(Witness(seed if is_fair else None, move), menu, wait), subjects, steps, is_stuck)

    def _subjects(self, previous: ProgramState, state: ProgramState, watch: Watch) -> list[Subject]:
        subjects = self._passed(watch)
        subjects += [Subject("achievement", name) for name in state.unlocked[len(previous.unlocked) :]]
        if state.ending_id is not None:
            subjects.append(Subject("ending", state.ending_id))
            last = watch.blocks[-1]
            self._outline.trails.setdefault(subjects[-1], last.trail_of(len(last.steps)))
        if self._assertions:
            run = Run(state, state.turn, None)
            run.ending_id = state.ending_id
            subjects += self._claims(run, range(len(self._assertions)), is_marked=False)
        return subjects

    def _passed(self, watch: Watch) -> list[Subject]:
        reached_at = self._outline.reached_at
        return [each for block in dict.fromkeys(watch.blocks) for each in reached_at(block)] + watch.subjects

    def _refused(self, failure: Failure, watch: Watch) -> tuple[list[Subject], Refusal]:
        self.refused.update(self._passed(watch))
        trail, subject = self._outline.trail_of(failure.instruction), self._outline.refusal(failure.instruction)
        if failure.is_runaway:  # It stops wherever its steps run out, so it is named after its whole loop.
            subject = Subject(
                "guard", min(each.procedure for each in watch.blocks[len(watch.blocks) // 2 :]) or TOP_NAME
            )
        self._outline.trails.setdefault(subject, trail)
        return [subject], Refusal("settle_guard_tripped" if failure.is_runaway else "story_fault", str(failure), trail)


def _planned(forced: Mapping[Hashable, Iterator[int]], site: Hashable, bound: int) -> int | None:
    return next(forced.get(site, iter(())), None)
