"""Fetches a session's log for an update that needs it."""

from collections import OrderedDict

from fateline.core.state import GameState, Log
from fateline.sessions.repository import SessionRepository, entries_of
from fateline.sessions.turns import log_of

_CACHED_SESSIONS = 256


class WholeLogs:
    """A pinned game is asked again, so its log is cached, and only new entries are read."""

    def __init__(self, repository: SessionRepository) -> None:
        self._repository = repository
        self._known: OrderedDict[str, Log] = OrderedDict()

    async def of(self, session_id: str, state: GameState) -> Log:
        """The game's log, with the start that is still in storage."""
        recent, stored = state.log.in_memory()
        known = self._known.pop(session_id, None) or Log()
        if known.previous is None or known.length > stored + 1:
            entries = await entries_of(self._repository, session_id, 0, stored)
            whole = log_of([*entries, *recent], state.campaign_version)
        else:
            # The last entry that is known may be of a move that was never stored.
            whole = known.previous
            for entry in (*await entries_of(self._repository, session_id, whole.length, stored), *recent):
                is_known = whole is known.previous and entry == known.last
                whole = known if is_known else Log(whole.length + 1, entry, whole)
        self._known[session_id] = whole
        if len(self._known) > _CACHED_SESSIONS:
            self._known.popitem(last=False)
        return whole

    def forget(self, session_id: str) -> None:
        self._known.pop(session_id, None)
