"""Being the host of a database when no other process is, and standing by when one is."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from fateline.host import address
from fateline.host.folder import FolderError
from fateline.host.game_host import GameHost, Parts
from fateline.host.leases import Fenced
from fateline.host.lock import HostLock
from fateline.host.redaction import Redactor
from fateline.host.refusals import refusal
from fateline.storage import StorageError
from fateline.table.protocol.problems import Refusal

_log = logging.getLogger(__name__)


class Duty:
    """`url` is where this process can be reached from its own machine. While it is the host, its folder says so."""

    def __init__(self, parts: Parts, lock: HostLock, url: str | None = None) -> None:
        self.parts = parts
        self.redactor = Redactor(parts.folder)
        self._lock = lock
        self._url = url
        self._host: GameHost | None = None
        self._fault: str | None = None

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
        return refusal("host_configuration", self._fault) if self._fault else refusal("not_the_host")

    @asynccontextmanager
    async def serving(self, *, recovering: bool = True) -> AsyncIterator["Duty"]:
        """Without `recovering` it takes the lock if it can, and then does nothing unless it is asked."""
        with self.redactor.covering_logs():
            leaving = asyncio.Event()
            keeper = None
            try:
                await self._attend(recovering)
                keeper = asyncio.create_task(self._keep(leaving)) if recovering else None
                yield self
            finally:
                leaving.set()
                if keeper is not None:
                    await keeper
                await self._step_down()

    async def _keep(self, leaving: asyncio.Event) -> None:
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(leaving.wait(), min(1.0, self.parts.timing.first_retry))
                return
            try:
                await self._attend(recovering=True)
            except Exception:
                _log.exception("The game host met a fault, and goes on.")

    async def _attend(self, recovering: bool) -> None:
        try:
            if not await asyncio.to_thread(self._lock.hold):
                self._fault = None
                raise Fenced
            if self._host is None:
                self._host = await GameHost.boot(self.parts, self.redactor)
                self._fault = None
                address.publish(self.parts.folder, self._url)
            if recovering:
                await self._host.sweep()
        except Fenced:
            if self._host is not None:
                _log.warning("This process has lost the game host's lock, and stops its runs.")
                await self._step_down()
        except (StorageError, FolderError, OSError) as error:
            if self._fault != str(error):
                _log.warning("The game host is held up: %s", error)
            self._fault = str(error)

    async def _step_down(self) -> None:
        host, self._host = self._host, None
        try:
            if host is not None:
                address.withdraw(self.parts.folder, self._url)
        finally:
            if host is not None:
                await host.close()
            await asyncio.to_thread(self._lock.release)
