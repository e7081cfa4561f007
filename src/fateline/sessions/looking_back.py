"""A session's earlier turns and states, for an author's tools. They reveal everything, so they are not operations."""

from contextlib import suppress
from typing import NamedTuple

from fateline.core.reasons import GameError
from fateline.core.state import GameState
from fateline.core.text import Line
from fateline.sessions.errors import operation
from fateline.sessions.service import Sessions
from fateline.sessions.starts import start_before
from fateline.sessions.turns import Turn


class Retrospect(NamedTuple):
    turn: Turn
    """The opening or a move."""
    body: Line | None
    """The scene's text at its end, after any updates."""
    before: GameState | None
    """The game before the move. None for the opening, and where the log does not lead there."""


@operation
async def current_state(sessions: Sessions, session_id: str) -> GameState:
    """Its log may be unread."""
    return (await sessions._current(session_id)).state


@operation
async def look_back(sessions: Sessions, session_id: str, action_count: int) -> Retrospect:
    """At the turn that a transcript has under this count."""
    session, repository = await sessions._current(session_id), sessions._repository
    if not 0 <= action_count <= session.state.log.length:
        raise GameError("invalid_argument", "the game has no such turn")
    position = action_count
    [last] = [turn] = await repository.turns(session_id, position, position + 1)
    while turn.epoch is not None:
        position -= 1
        [turn] = await repository.turns(session_id, position, position + 1)
    before = next((each for each in session.earlier if each.log.length == position - 1), None)
    if before is None and position and session.replay_compatible:
        with suppress(GameError):
            before = (await start_before(repository, sessions._engine, sessions._executor, session, position - 1)).state
    return Retrospect(turn, last.body, before)
