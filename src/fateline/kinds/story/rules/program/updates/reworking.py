"""Works out again, from a game's state alone, the menu at which it waits. Nothing that this plays happens twice."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from fateline.core.epochs import Pinned
from fateline.core.kind import Context
from fateline.core.reasons import GameError
from fateline.kinds.story.rules.program import model
from fateline.kinds.story.rules.program.linking import Block
from fateline.kinds.story.rules.program.player import Failure, Player
from fateline.kinds.story.rules.program.run import Run
from fateline.kinds.story.rules.program.state import Frame, Pending, ProgramState, Temps, encode_state
from fateline.kinds.story.rules.program.updates.board import MenuWatcher
from fateline.kinds.story.rules.program.updates.held import Held, Trial
from fateline.kinds.story.rules.program.updates.menu_starts import Start

_FUEL = 100_000


class _Variables(dict[str, Any]):
    is_written = False

    def __setitem__(self, name: str, value: Any) -> None:
        self.is_written = True
        super().__setitem__(name, value)


class _Watcher(MenuWatcher):
    has_drawn = False

    def drawn(self, run: Run, site: model.Step, bound: int) -> int:
        self.has_drawn = True
        return 0

    def stopped(self, run: Run, block: Block) -> None:
        """No fallback is taken, so this is the only menu."""
        super().stopped(run, block)
        run.fallback = []


class Reworking:
    def __init__(self, player: Player, held: Held, state: ProgramState) -> None:
        """`state` holds what is known of the menu: some of its choices, with their frames."""
        self._player, self._held, self._state = player, held, state
        self._linked = player.linked
        self._lack: GameError | None = None

    def result(self) -> ProgramState:
        """Raises `GameError` when in doubt."""
        held, state = self._held, self._state
        trials, procedures = [], {self._procedure(each) for each in state.choices}
        for start, temps, stack in self._candidates():
            procedures.add(start.block.procedure)
            if trial := self._trial(start, temps, stack):
                trials.append(trial)
        trials = held.likeliest(trials)
        is_settled = len({repr(encode_state(each.state)) for each in trials}) == 1
        if is_settled and all(each.is_sure for each in trials):
            return trials[0].state
        found = trials[0].state if is_settled else replace(state, choices=())
        choices = held.menu_despite_effects(list(found.choices), sorted(procedures))
        if not choices:
            raise self._lack or Pinned("its menu cannot be worked out again without repeating what the story did")
        return replace(state, place=found.place, choices=tuple(map(self._with_temps, choices)))

    def _candidates(self) -> Iterator[tuple[Start, Temps, tuple[Frame, ...]]]:
        """Each start that may lead to the menu, with the frames that it would have had."""
        choices, seen = self._state.choices, set()
        for choice in choices:
            for start, tunnels in self._held.to.menu_starts.around(self._linked.choices[choice.id].source):
                depth = len(choice.stack) - tunnels
                if depth >= 0 and (start, depth) not in seen:
                    seen.add((start, depth))
                    own = (each for each in choices if len(each.stack) == depth)
                    beside = next((each for each in own if self._procedure(each) == start.block.procedure), None)
                    temps = (beside or choice).temps if beside or not tunnels else choice.stack[depth].temps
                    yield start, temps, choice.stack[:depth]

    def _trial(self, start: Start, temps: Temps, stack: tuple[Frame, ...]) -> Trial | None:
        """Plays it once to see what it counts, and then from the counts as they were before."""
        state = self._state
        try:
            temps, stack = self._completed(start.block, temps), self._completed_stack(stack)
        except GameError as error:
            self._lack = self._lack or error
            is_known = False
        else:
            is_known = True
        first = self._play(state, start.block, temps, stack)
        if first is None:
            return None
        second = self._play(self._before(first.state), start.block, temps, stack)
        if second is None:
            return None
        found = second.state
        after = replace(
            state, place=found.place, choices=found.choices, visits=found.visits | state.visits,
            sequences=found.sequences | state.sequences,
        )  # fmt: skip
        is_sure = is_known and first.is_sure and second.is_sure and not start.has_effects
        return Trial(start.block.procedure, after, second.passed, is_sure, start.choices if is_sure else frozenset())

    def _play(self, state: ProgramState, block: Block, temps: Temps, stack: tuple[Frame, ...]) -> Trial | None:
        run = Run(state, state.turn, Context("", 0))
        run.variables, run.watcher = variables, watcher = _Variables(state.variables), _Watcher()
        run.temps, run.stack, run.fuel, run.seeded = temps, stack, _FUEL, None
        try:
            self._player.play(run, block)
        except Failure:
            return None
        if not watcher.menus:
            return None
        after = replace(state, place=run.place, choices=tuple(run.choices), visits=run.visits, sequences=run.sequences)
        # The last card of a shuffle is dealt without a draw.
        is_dealt = any(
            isinstance(now, tuple) and now != state.sequences.get(name) for name, now in run.sequences.items()
        )
        has_effects = variables.is_written or watcher.has_drawn or is_dealt or run.seeded is not None
        return Trial(block.procedure, after, watcher.menus[0], not has_effects)

    def _before(self, after: ProgramState) -> ProgramState:
        """The state without the visits and alternatives that offering the menu adds."""
        state = self._state
        visits, sequences = dict(state.visits), dict(state.sequences)
        for place, (count, turn) in state.visits.items():
            visits[place] = 2 * count - after.visits[place][0], turn
        for name, position in state.sequences.items():
            if isinstance(position, int):
                sequences[name] = max(0, 2 * position - after.sequences[name])
        return replace(state, visits={name: each for name, each in visits.items() if each[0] > 0}, sequences=sequences)

    def _with_temps(self, choice: Pending) -> Pending:
        temps = self._completed(self._linked.choices[choice.id].body, choice.temps)
        return replace(choice, temps=temps, stack=self._completed_stack(choice.stack))

    def _completed_stack(self, stack: tuple[Frame, ...]) -> tuple[Frame, ...]:
        backs = (self._linked.tunnels[frame.call].after for frame in stack)
        return tuple(
            Frame(frame.call, self._completed(back, frame.temps)) if back else frame
            for frame, back in zip(stack, backs, strict=True)
        )

    def _completed(self, block: Block, temps: Temps) -> Temps:
        live = self._held.to.survey.live(block)
        temps = self._held.given_temps(block.procedure, live) | temps
        missing = sorted(live - temps.keys())
        return temps | self._held.missing_temps(block.procedure, temps, missing)

    def _procedure(self, choice: Pending) -> str:
        return self._linked.choices[choice.id].source.procedure
