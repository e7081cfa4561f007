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

    def __contains__(self, session_id: str) -> bool:
        return session_id in self._known

    async def of(self, session_id: str, log_id: str, state: GameState) -> Log:
        """The game's log, with the start that is still in storage."""
        recent, stored = state.log.in_memory()
        whole = self._known.pop(session_id, None)
        if whole is None or whole.length > state.log.length:
            entries = await entries_of(self._repository, log_id, 0, stored)
            whole = log_of([*entries, *recent], state.campaign_version)
        else:
            missed = await entries_of(self._repository, log_id, whole.length, stored)
            for entry in (*missed, *recent[max(0, whole.length - stored) :]):
                whole = Log(whole.length + 1, entry, whole)
        self._known[session_id] = whole
        if len(self._known) > _CACHED_SESSIONS:
            self._known.popitem(last=False)
        return whole

    def forget(self, session_id: str) -> None:
        self._known.pop(session_id, None)
