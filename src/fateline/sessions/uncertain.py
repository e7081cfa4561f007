"""Moves whose write failed but may have landed. One that did is answered, and not played again, when it is resent."""

from collections import OrderedDict
from typing import NamedTuple

from fateline.core.scene import ActionResult
from fateline.core.state import ActionEntry
from fateline.sessions.repository import Session, SessionRepository
from fateline.sessions.results import MoveResult

_MOST = 10_000


class UncertainMove(NamedTuple):
    revision: int
    """The one that it was made on."""
    result: ActionResult
    move: MoveResult

    def is_repeated_by(self, action_id: str, params: object, expected_revision: int | None) -> bool:
        entry = self.result.state.log.last
        is_same = isinstance(entry, ActionEntry) and (entry.action_id, entry.params or None) == (
            action_id,
            params or None,
        )
        return is_same and expected_revision in (None, self.revision)


class UncertainMoves:
    """By session. The caller holds its lock."""

    def __init__(self, repository: SessionRepository) -> None:
        self._repository = repository
        self.moves: OrderedDict[str, UncertainMove] = OrderedDict()

    def add(self, session_id: str, move: UncertainMove) -> None:
        self.moves[session_id] = move
        if len(self.moves) > _MOST:
            self.moves.popitem(last=False)

    async def landed(self, session: Session) -> UncertainMove | None:
        """The session's uncertain move, if it turns out to be stored. While it still could be, it stays uncertain."""
        session_id = session.origin.session_id
        move = self.moves.get(session_id)
        if move is None or session.revision == move.revision:
            return None
        log = move.result.state.log
        is_last = session.last_turn == log.length
        stored = await self._repository.turns(session_id, log.length, log.length + 1) if is_last else ()
        self.moves.pop(session_id, None)
        return move if [turn.entry for turn in stored] == [log.last] else None
