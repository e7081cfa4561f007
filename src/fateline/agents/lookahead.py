"""Observing a session of this process, where a mind may also try moves without making them."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from fateline.agents.observation import LookAhead, Observation
from fateline.agents.observing import Turn, ending_of, observation_of
from fateline.core.engine import PureEngine
from fateline.core.results import Message, Move
from fateline.core.scene import Scene
from fateline.core.state import GameState
from fateline.core.text import Passage
from fateline.sessions.service import Sessions
from fateline.sessions.transfer import trial_state


class _TriedTurn(NamedTuple):
    scene: Scene
    passages: Sequence[Passage]
    messages: Sequence[Message]


async def observe_session(
    sessions: Sessions, session_id: str, kind_id: str, turn: Turn, *, shown_id: str = ""
) -> Observation:
    """The observation of a session's latest turn. `shown_id` becomes its `session_id`."""
    trial = await trial_state(sessions, session_id)
    return _observed(*trial, turn, shown_id) if trial else observation_of(kind_id, turn, session_id=shown_id)


async def look_ahead_in(sessions: Sessions, session_id: str) -> LookAhead | None:
    """Tries moves from where a session stands now, and stores nothing. None if the session is sealed."""
    trial = await trial_state(sessions, session_id)
    return trial and partial(_try_move, *trial)


async def _try_move(engine: PureEngine, state: GameState, move: Move) -> Observation | None:
    submit = partial(engine.submit_action, state, move.action_id, move.params)
    is_long = engine.campaign(state).rules.is_long(state.kind_state, move.action_id, move.params)
    result = await asyncio.to_thread(submit) if is_long else submit()
    if not result.ok:
        return None
    return _observed(engine, result.state, _TriedTurn(engine.scene(result.state), result.passages, result.messages))


def _observed(engine: PureEngine, state: GameState, turn: Turn, session_id: str = "") -> Observation:
    look_ahead, ending = partial(_try_move, engine, state), ending_of(engine.campaign(state), state)
    return observation_of(state.kind_id, turn, session_id=session_id, look_ahead=look_ahead, ending=ending)
