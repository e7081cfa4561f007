"""Whether the store can be written to, and the two lines that are logged for an outage."""

import asyncio
import logging
import math

from fateline.core.reasons import GameError
from fateline.table.store.store import Store
from fateline.table.timing import Timing

log = logging.getLogger("fateline.play")
PROBE_SECONDS = 1
_PATIENCE = 5
_QUIET_SECONDS = 3
"""On a disk that is nearly full some writes succeed, so an outage ends only once none has failed for this long."""


def is_outage(error: BaseException) -> bool:
    return isinstance(error, GameError) and error.code in ("storage_failure", "outcome_unknown")


class Health:
    def __init__(self, store: Store, timing: Timing) -> None:
        self._store = store
        self._timing = timing
        self._began_at: float | None = None
        self._failed_at = self._judged_at = -math.inf
        self._works = True
        self._probe: asyncio.Task[None] | None = None

    def note(self, error: BaseException) -> None:
        """Take note of any exception. The first that shows an outage is logged."""
        if is_outage(error):
            self._failed_at = self._judged_at = self._timing.monotonic()
            self._works = False
            if self._began_at is None:
                self._began_at = self._failed_at
                cause = str(error.__cause__ or error).partition("\n")[0]
                log.warning("Storage has failed, and requests get 503 until it is back. %s", cause)

    def note_success(self) -> None:
        """A request that may have written has succeeded, so a failure before it is no longer the last word."""
        if not self._works:
            self._judged_at = -math.inf

    async def is_writable(self) -> bool:
        """Makes a write, unless one is under way, or the last second has shown how writes go."""
        if self._timing.monotonic() - self._judged_at < PROBE_SECONDS:
            return self._works
        if self._probe is None or self._probe.done():
            self._probe = asyncio.create_task(self._write())
        done, _ = await asyncio.wait([self._probe], timeout=_PATIENCE)
        return bool(done) and self._works

    async def watch(self) -> None:
        """Look for the end of an outage."""
        if self._began_at is None or not await self.is_writable():
            return
        if self._timing.monotonic() - self._failed_at >= _QUIET_SECONDS:
            log.warning("Storage is back, after about %.0f s.", self._failed_at - self._began_at + PROBE_SECONDS)
            self._began_at = None

    async def _write(self) -> None:
        self._works = False
        try:
            await self._store.write(lambda writer: writer.probe())
        except GameError as error:
            self.note(error)
        else:
            self._works, self._judged_at = True, self._timing.monotonic()
