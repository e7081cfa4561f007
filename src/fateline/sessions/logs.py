"""Fetches a session's log for an update that needs it."""

from collections import OrderedDict

from fateline.core.state import Log
from fateline.sessions.repository import SessionRepository, entries_of

_CACHED_SESSIONS = 256


class WholeLogs:
    """A pinned game is asked again at every move, so its log is cached, and only new entries are read."""

    def __init__(self, repository: SessionRepository) -> None:
        self._repository = repository
        self._known: OrderedDict[str, Log] = OrderedDict()

    async def of(self, session_id: str, log: Log) -> Log:
        """`log` with the start that is still in storage."""
        recent, stored = log.in_memory()
        known = self._known.pop(session_id, None) or Log()
        whole = known.previous if known.previous is not None and known.length <= stored + 1 else Log()
        # The last entry that is known may be of a move that was never stored.
        for entry in (*await entries_of(self._repository, session_id, whole.length, stored), *recent):
            is_known = whole is known.previous and entry == known.last
            whole = known if is_known else Log(whole.length + 1, entry, whole)
        self._known[session_id] = whole
        if len(self._known) > _CACHED_SESSIONS:
            self._known.popitem(last=False)
        return whole

    def forget(self, session_id: str) -> None:
        self._known.pop(session_id, None)
