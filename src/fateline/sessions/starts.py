"""Where a new session starts when it has a past: at a save, or at an earlier move of another."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from fateline.core.engine import PureEngine, replay_entries, silenced
from fateline.core.reasons import GameError
from fateline.core.state import GameState, UnreadLog
from fateline.sessions.checkpoints import SPACING, state_at
from fateline.sessions.ports import Executor
from fateline.sessions.repository import Session, SessionRepository, moves_up_to, state_with_log
from fateline.sessions.turns import Turn, move_count, replay_turns

_TURNS_AT_A_TIME = 16
_REMEMBERED_STATES = 8


class Start(NamedTuple):
    state: GameState
    replay_compatible: bool
    move_count: int
    turns: Sequence[Turn]
    """The turns up to `state`: all of them, or from the last action's on if they are in the log `log_id`."""
    log_id: str | None = None
    earlier: tuple[GameState, ...] = ()

    @property
    def last_turn(self) -> int:
        since = next((index for index, turn in enumerate(reversed(self.turns)) if turn.action), self.state.log.length)
        return self.state.log.length - since


def start_with(state: GameState, replay_compatible: bool, turns: Sequence[Turn], log_id: str | None = None) -> Start:
    """From all of a game's turns."""
    return Start(state, replay_compatible, move_count(turn.entry for turn in turns), turns, log_id)


async def start_in(repository: SessionRepository, log_id: str, state: GameState, replay_compatible: bool) -> Start:
    """From a state that a stored log leads to. It reads only the last turns."""
    length = state.log.length
    turns: list[Turn] = []
    while len(turns) <= length and not (turns and turns[0].action):
        turns[:0] = await repository.turns(log_id, length - len(turns), length - len(turns) + 1)
    moves = length if state.format_version == 1 else await moves_up_to(repository, log_id, length)
    return Start(state, replay_compatible, moves, turns, log_id)


async def start_before(
    repository: SessionRepository, engine: PureEngine, executor: Executor, source: Session, length: int
) -> Start:
    """At a session as it was when its log had `length` entries."""
    log_id, back = source.origin.session_id, source.state.log.length - length
    states = (*source.earlier, source.state)[: max(0, len(source.earlier) + 1 - back)]
    if not states and (turns := await _since_checkpoint(repository, log_id, length)):
        states = await executor(partial(_last_states, silenced(engine), source.state, turns, length))
        source.earlier = states if back == 1 else source.earlier
    if states:
        return (await start_in(repository, log_id, states[-1], True))._replace(earlier=states[:-1])
    # An earlier release kept no checkpoints, and one is of no use without its epoch. The new log has its own.
    whole = await state_with_log(repository, source)
    state, turns = await executor(partial(replay_turns, engine, whole, length))
    return start_with(state, True, turns)


async def _since_checkpoint(repository: SessionRepository, log_id: str, length: int) -> Sequence[Turn]:
    """The turns up to `length` from the last that has a checkpoint, or from the opening. Empty if that is too far."""
    turns: list[Turn] = []
    for stop in range(length + 1, max(0, length - SPACING), -_TURNS_AT_A_TIME):
        for turn in reversed(await repository.turns(log_id, max(0, stop - _TURNS_AT_A_TIME), stop)):
            turns.append(turn)
            if turn.checkpoint or turn.entry is None:
                return turns[::-1]
    return ()


def _last_states(engine: PureEngine, game: GameState, turns: Sequence[Turn], length: int) -> tuple[GameState, ...]:
    """The states that the last few of these turns led to, or none if they do not replay as they were stored."""
    first, *rest = turns
    with suppress(GameError, UnreadLog):
        if first.checkpoint:
            state = state_at(engine.content, first.checkpoint, length - len(rest))
        else:
            carried = engine.campaign(game).rules.profile_data(game.kind_state)
            state = engine.create_game(
                game.campaign_id, game.seed, version=first.version, profile_data=carried, game_id=game.game_id
            ).state
        if state is not None and all(turn.version == first.version for turn in rest):
            states = deque([state], _REMEMBERED_STATES)
            states += (each.state for each in replay_entries(engine, state, filter(None, (t.entry for t in rest))))
            return tuple(states)
    return ()
