"""Elects one process as the game host of a database: whichever holds the lock. The others stand by."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from fateline.host import address
from fateline.host.folder import FolderError
from fateline.host.game_host import Dependencies, GameHost
from fateline.host.leases import FencedOut
from fateline.host.lock import HostLock
from fateline.host.redaction import Redactor
from fateline.host.refusals import refusal
from fateline.storage import StorageError
from fateline.table.protocol.problems import Refusal

_log = logging.getLogger(__name__)


class HostElection:
    """`url` is this process's local address, which is written to the host's folder while it is the host."""

    def __init__(self, deps: Dependencies, lock: HostLock, url: str | None = None) -> None:
        self.deps = deps
        self.redactor = Redactor(deps.folder)
        self._lock = lock
        self._url = url
        self._host: GameHost | None = None
        self._error: str | None = None

    @property
    def is_host(self) -> bool:
        return self._host is not None

    @property
    def host(self) -> GameHost:
        if self._host is None:
            raise self.refusal()
        return self._host

    def refusal(self) -> Refusal:
        """Why this process is not the host."""
        return refusal("host_configuration", self._error) if self._error else refusal("not_the_host")

    @asynccontextmanager
    async def serving(self, *, recovering: bool = True) -> AsyncIterator[None]:
        """Without `recovering`, it tries for the lock only once, and does no recovery or other background work."""
        with self.redactor.redacting_logs():
            leaving = asyncio.Event()
            poller = None
            try:
                await self._check_in(recovering)
                poller = asyncio.create_task(self._poll(leaving)) if recovering else None
                yield
            finally:
                leaving.set()
                if poller is not None:
                    await poller
                await self._step_down()

    async def _poll(self, leaving: asyncio.Event) -> None:
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(leaving.wait(), min(1.0, self.deps.timeouts.first_retry))
                return
            try:
                await self._check_in(recovering=True)
            except Exception:
                _log.exception("The game host met a fault, and goes on.")

    async def _check_in(self, recovering: bool) -> None:
        try:
            if not await asyncio.to_thread(self._lock.hold):
                self._error = None
                raise FencedOut
            if self._host is None:
                self._host = await GameHost.boot(self.deps, self.redactor)
                self._error = None
                address.publish(self.deps.folder, self._url)
            if recovering:
                await self._host.sweep()
        except FencedOut:
            if self._host is not None:
                _log.warning("This process has lost the game host's lock, and stops its runs.")
                await self._step_down()
        except (StorageError, FolderError, OSError) as error:
            if self._error != str(error):
                _log.warning("The game host is held up: %s", error)
            self._error = str(error)

    async def _step_down(self) -> None:
        host, self._host = self._host, None
        try:
            if host is not None:
                address.withdraw(self.deps.folder, self._url)
        finally:
            if host is not None:
                await host.close()
            await asyncio.to_thread(self._lock.release)
