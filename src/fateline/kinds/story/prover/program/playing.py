"""Plays routes through a program on the real rules, and says what the machine's slots are where they lead."""

import copy
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from fateline.core.campaign import Campaign
from fateline.core.kind import Context
from fateline.core.rng import Rng
from fateline.kinds.story.prover.machine import MOVED
from fateline.kinds.story.prover.playing import Position, WitnessPlayer, stream_key
from fateline.kinds.story.prover.program.expansion import Context as Surroundings
from fateline.kinds.story.prover.program.expansion import Stack, stack_at
from fateline.kinds.story.prover.program.lowering import ProgramLowering
from fateline.kinds.story.prover.program.menus import texts_for
from fateline.kinds.story.prover.reachability import RouteStep
from fateline.kinds.story.prover.results import Draw, Refusal, Subject, WitnessMove
from fateline.kinds.story.rules.assertions import Assertion
from fateline.kinds.story.rules.program import model
from fateline.kinds.story.rules.program.linking import Block
from fateline.kinds.story.rules.program.model import TOP_NAME
from fateline.kinds.story.rules.program.player import Failure, Player
from fateline.kinds.story.rules.program.run import Run
from fateline.kinds.story.rules.program.runtime import ProgramRules
from fateline.kinds.story.rules.program.state import Frame, Pending, ProgramState, Temps

_COST_OF_RUNAWAY = 2_000
"""In moves, so that a player that counts its moves does not wait for one again and again."""

_Forced = Mapping[Hashable, Sequence[int]]


class _Menu(NamedTuple):
    state: ProgramState
    offers: dict[tuple[str, Surroundings], Pending]
    """The open choices, by where they were passed."""
    frames: Sequence[Temps]
    """As they were at the wait."""


class _Watch:
    """Follows one move."""

    def __init__(self, player: "ProgramPlayer", rng: Rng, forced: _Forced | None) -> None:
        self.blocks: list[Block] = []
        self.draws: list[Draw] = []
        self.claims: list[Subject] = []
        self.offers: dict[tuple[str, Surroundings], Pending] = {}
        self.wait: tuple[Block, Stack] | None = None
        self.frames: Sequence[Temps] = ()
        self.is_fair = True
        self._player, self._linked, self._rng = player, player.lowering.linked, rng
        self._forced = None if forced is None else {site: iter(draws) for site, draws in forced.items()}
        self._passed: dict[tuple[str, Surroundings], Pending] = {}
        self._repeats: tuple[str, ...] = ()

    def entered(self, block: Block) -> None:
        self.blocks.append(block)

    def drawn(self, run: Run, site: model.Step, bound: int) -> int:
        here = run.calls[0].block if run.calls else self.blocks[-1]
        stack = self._stack(here, run.stack)
        key = site, stack[-1] if stack else None, tuple(call.block for call in run.calls)
        fair, planned = self._rng.below(bound), next((self._forced or {}).get(key, iter(())), None)
        value = fair if planned is None else min(planned, bound - 1)
        self.is_fair &= value == fair
        self.draws.append(
            Draw(here.procedure or TOP_NAME, bound, value, value, planned is not None or self._forced is None)
        )
        return value

    def offered(self, run: Run, offer: model.Offer, pending: Pending | None) -> None:
        if pending is not None and pending.is_open:
            threads = tuple((block, self._stack(block, stack)) for block, _, stack in run.threads)
            stack = self._stack(self._linked.choices[offer.id].source, run.stack)
            self._passed[offer.id, Surroundings(stack, threads, self._repeats)] = pending
        if offer.id in self._player.lowering.repeating:
            self._repeats = tuple(sorted((*self._repeats, offer.id)))

    def marked(self, run: Run, assertion: int) -> None:
        self.claims += self._player.claims(run, [assertion], is_marked=True)

    def stopped(self, run: Run, block: Block) -> None:
        self.wait = block, self._stack(block, run.stack)
        self.frames = _frames(run.stack, run.temps, self.wait[1])
        self.offers, self._passed, self._repeats = self._passed, {}, ()

    def _stack(self, block: Block, frames: tuple[Frame, ...]) -> Stack:
        return stack_at(self._linked, block, tuple([frame.call for frame in frames]))


class ProgramPlayer(WitnessPlayer):
    def __init__(self, campaign: Campaign, assertions: Sequence[Assertion], lowering: ProgramLowering) -> None:
        super().__init__()
        assert isinstance(campaign.rules, ProgramRules)
        self.lowering = lowering
        self.has_chance = any(
            isinstance(each, model.Roll) or "shuffle" in getattr(each, "manner", "")
            for _, each in lowering.linked.instructions()
        )
        self._assertions = assertions
        self._rules = copy.copy(campaign.rules)
        self._rules.player = Player(lowering.linked, campaign.texts.table, is_watched=True)
        outline = lowering.outline
        self._shows = {
            block: (*outline.scenes_around(block), *outline.shows.get(block, ()))
            for block in lowering.linked.blocks
            if not lowering.linked.program.procedures[block.procedure].function
        }

    def start(self, seed: str) -> Position:
        return self._move(None, seed, None, None, None)

    def take(self, position: Position, choice: str, text: str | None = None) -> Position | None:
        pending = None if position.state is None else self._rules.menu.find(position.state.state.choices, choice)
        if pending is None or not pending.is_open:
            return None
        return self._move(position, position.witness.seed or "", pending, text, None)

    def moves(self, position: Position) -> list[tuple[str, str | None]]:
        choices, moves = position.state.state.choices, []
        for name, each in zip(self._rules.menu.action_ids(choices), choices, strict=True):
            variable = self.lowering.linked.choices[each.id].offer.input
            texts = [None] if variable is None else texts_for(self.lowering.shared, variable)
            moves += [(name, text) for text in texts if each.is_open]
        return moves

    def landmarks(self, position: Position) -> list[Hashable]:
        state = position.state.state
        return [position.rest or state.place, *(each.id for each in state.choices if each.is_open)]

    def follow(self, steps: Sequence[RouteStep], position: Position | None, seed: str) -> Iterator[Position]:
        menus, moves = self.lowering.menus, list[tuple[RouteStep, dict[Hashable, list[int]]]]()
        for step in steps:
            if step.arc.choice is not None or step.arc.source.role == "origin":
                moves.append((step, defaultdict(list)))
            sites = self.lowering.sites.get(step.arc, {})
            for name, value in (step.rolls or {}).items():
                moves[-1][1][sites.get(name)].append(value)
        for (arc, rolls), forced in moves:
            pending = text = None
            if arc.choice is not None:
                assert menus is not None
                offered = menus.chosen[arc].offered
                if position is None or position.state is None:
                    return
                if (pending := position.state.offers.get((offered.offer.id, offered.context))) is None:
                    return
                if offered.offer.input is not None and rolls:
                    texts = texts_for(self.lowering.shared, offered.offer.input)
                    text = texts[min(*rolls.values(), len(texts) - 1)]
            before = position if pending else None
            position = self._move(before, (before.witness.seed or "") if before else seed, pending, text, forced)
            yield position

    def value(self, position: Position, slot: str) -> int | None:
        shared, (state, offers, frames) = self.lowering.shared, position.state
        if slot == MOVED:
            return int(position.witness.last.number > 0)
        if slot in shared.counts.readers:
            return int(shared.counts.readers[slot](state))
        holder = shared.storage.holders.get(slot)
        if holder is not None and holder.sort == "var":
            return shared.storage.numbers(holder, state.variables[holder.name], state.turn).get(slot)
        assert self.lowering.menus is not None
        assert position.rest is not None
        for each in self.lowering.menus.waiting.get(position.rest, ()):
            pending = offers.get((each.offered.offer.id, each.offered.context))
            if slot == each.flag:
                return int(pending is not None)
            if pending is not None and slot not in each.copies:
                # Taking the choice leaves this slot in one of its frames, or puts it back there.
                original = next((name for name, copy in each.copies.items() if copy == slot), slot)
                own = _frames(pending.stack, pending.temps, each.offered.context.stack)
                if (found := self._temp(original, own, state.turn)) is not None:
                    return found
        return self._temp(slot, frames, state.turn)

    def claims(self, run: Run, numbers: Sequence[int], is_marked: bool) -> list[Subject]:
        """Those of these assertions that the state in hand is an example of, or a counterexample to."""
        found = []
        for number in (each for each in numbers if each < len(self._assertions)):
            assertion = self._assertions[number]
            if (assertion.node is not None) == is_marked and assertion.ending in (None, run.ending_id):
                holds = assertion.test is None or bool(self._rules.player.holds(run, assertion.test))
                found += [Subject("assertion", str(number + 1))] * (holds != (assertion.claim == "always"))
        return found

    def _temp(self, slot: str, frames: Sequence[Temps], turn: int) -> int | None:
        storage = self.lowering.shared.storage
        holder = storage.holders.get(slot)
        if holder is None or holder.sort != "temp" or int(holder.scope) >= len(frames):
            return None
        temps = frames[int(holder.scope)]
        if holder[:2] in storage.stamps and holder.name not in temps:
            return None
        return storage.numbers(holder, temps.get(holder.name, 0), turn).get(slot)

    def _move(
        self, before: Position | None, seed: str, pending: Pending | None, text: str | None, forced: _Forced | None
    ) -> Position:
        rules, number = self._rules, before.witness.last.number + 1 if before else 0
        previous: ProgramState = before.state.state if before else rules.blank
        watch = _Watch(self, _LazyRng(seed, stream_key(number)), forced)
        choice = None
        if pending is not None:
            index = next(n for n, each in enumerate(previous.choices) if each is pending)
            choice = rules.menu.action_ids(previous.choices)[index]
        menu, rest, refusal = None, None, None
        try:
            state = rules.resolve(previous, pending, text, Context(seed, number), watch).state
            subjects = self._subjects(previous, state, watch)
        except Failure as failure:
            subjects, refusal = self._refused(failure, watch)
        else:
            menu = _Menu(state, watch.offers, watch.frames)
            if self.lowering.menus is not None and state.ending_id is None and watch.wait is not None:
                rest = self.lowering.menus.rests.get(watch.wait)
        passed = tuple(dict.fromkeys(watch.blocks))
        move = WitnessMove(
            before.witness.last if before else None, number, choice, passed, tuple(watch.draws), text, refusal
        )
        is_fair = watch.is_fair and (before is None or before.witness.seed is not None)
        return self.record(seed if is_fair else None, move, menu, rest, subjects)

    def _subjects(self, previous: ProgramState, state: ProgramState, watch: _Watch) -> list[Subject]:
        subjects = [
            *(each for block in dict.fromkeys(watch.blocks) for each in self._shows.get(block, ())),
            *watch.claims,
        ]
        subjects += [Subject("achievement", name) for name in state.unlocked[len(previous.unlocked) :]]
        if state.ending_id is not None:
            subjects.append(Subject("ending", state.ending_id))
            last = next(block for block in reversed(watch.blocks) if block in self._shows)
            self.lowering.trails.setdefault(subjects[-1], last.trail_of(len(last.steps)))
        if self._assertions:
            run = Run(state, state.turn, None)
            run.ending_id = state.ending_id
            subjects += self.claims(run, range(len(self._assertions)), is_marked=False)
        return subjects

    def _refused(self, failure: Failure, watch: _Watch) -> tuple[list[Subject], Refusal]:
        block = failure.block
        index = next((n for n, each in enumerate(block.steps) if each is failure.instruction), len(block.steps))
        trail, name = block.trail_of(index), block.procedure
        if failure.is_runaway:  # It stops wherever its steps run out, so it is named after its whole loop.
            self.moves_played += _COST_OF_RUNAWAY
            name = min(each.procedure for each in watch.blocks[len(watch.blocks) // 2 :])
        subject = Subject("guard", name or TOP_NAME)
        self.lowering.trails.setdefault(subject, trail)
        return [subject], Refusal("settle_guard_tripped" if failure.is_runaway else "story_fault", str(failure), trail)


def _frames(stack: tuple[Frame, ...], temps: Temps, modelled: Stack) -> list[Temps]:
    """The temps at each depth of the tunnels that the machine knows of."""
    return [*(frame.temps for frame in stack), temps][-len(modelled) - 1 :]


class _LazyRng(Rng):
    """Most moves draw nothing, and so need no stream."""

    def __init__(self, seed: str, key: str) -> None:
        self._start: tuple[str, str] | None = seed, key

    def below(self, bound: int) -> int:
        if self._start is not None:
            super().__init__(*self._start)
            self._start = None
        return super().below(bound)
