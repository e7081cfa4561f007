"""Decides when each caller's request runs."""

import asyncio
from typing import Any

from fateline.sessions.locks import Locks
from fateline.table.calls import Call, Handler

_LOG_READING_ROUTES = frozenset(
    {"table_strings", "save", "load", "branch"}
    | {"get_strings", "resume_session", "save_game", "load_game", "branch_session"}
)
"""These may read a game's whole log, so only a few run at once, and only one for each caller."""
_MOST_LOG_READERS = 4


class Scheduler:
    def __init__(self) -> None:
        self._log_readers = asyncio.Semaphore(_MOST_LOG_READERS)
        self._log_reader_locks = Locks()

    async def run(self, call: Call, handler: Handler) -> Any:
        opens_a_save = call.route.name == "open_table" and call.body.save_id is not None
        if call.route.name not in _LOG_READING_ROUTES and not opens_a_save:
            return await handler(call)
        async with self._log_reader_locks(call.principal.id), self._log_readers:
            return await handler(call)
