"""Freeing a lease that is in doubt, which only the extension's proof that the run has ended can do."""

import asyncio
import logging
import secrets
import time
from collections.abc import Awaitable, Callable

from fateline.extensions import Halt
from fateline.host.installed import Extensions, Installed
from fateline.host.lanes import Lane
from fateline.host.leases import RECOVERY_REQUIRED, Fenced, Lease, LeaseStore
from fateline.host.records import Timing
from fateline.host.running import persistently
from fateline.storage import StorageError

_log = logging.getLogger(__name__)


class Recovery:
    def __init__(
        self, ledger: LeaseStore, extensions: Extensions, timing: Timing, tidy: Callable[[str], Awaitable[None]]
    ) -> None:
        self._ledger = ledger
        self._extensions = extensions
        self._timing = timing
        self._tidy = tidy
        self._home = Lane()
        self._attempts: dict[str, asyncio.Task[None]] = {}
        self._next: dict[str, tuple[float, float]] = {}
        """For each run in doubt: when to try again, and the wait that led to that."""

    async def attempt_those_due(self) -> None:
        leases = [lease for lease in await self._ledger.leases() if lease.state == RECOVERY_REQUIRED]
        self._next = {lease.run_id: self._next.get(lease.run_id, (0.0, 0.0)) for lease in leases}
        for lease in leases:
            if self._next[lease.run_id][0] <= time.monotonic():
                self.attempt(lease)

    def attempt(self, lease: Lease) -> asyncio.Task[None]:
        """The attempt that is under way, or else a new one."""
        if lease.run_id not in self._attempts:
            self._attempts[lease.run_id] = asyncio.create_task(self._attempt(lease))
        return self._attempts[lease.run_id]

    def under_way(self, run_id: str) -> asyncio.Task[None] | None:
        return self._attempts.get(run_id)

    async def close(self) -> None:
        attempts = list(self._attempts.values())
        for attempt in attempts:
            attempt.cancel()
        await asyncio.gather(*attempts, return_exceptions=True)

    async def _attempt(self, lease: Lease) -> None:
        operation = secrets.token_hex(8)
        try:
            installed = await self._extensions.once_loaded(lease.extension_id)
            if installed is None or installed.entry.projection.recover is None:
                return
            if await persistently(lambda: self._ledger.open_recovery(lease, operation)):
                proven = await self._is_proven(lease, installed)
                if proven:
                    await self._tidy(lease.run_id)
                await persistently(lambda: self._ledger.close_recovery(lease, operation, proven=proven))
        finally:
            del self._attempts[lease.run_id]
            last = self._next.get(lease.run_id, (0.0, 0.0))[1]
            wait = min(max(2 * last, self._timing.first_retry), self._timing.last_retry)
            self._next[lease.run_id] = (time.monotonic() + wait, wait)

    async def _is_proven(self, lease: Lease, installed: Installed) -> bool:
        try:
            if not await self._execution_ends(lease):
                return False
            receipt = (await self._ledger.receipts(lease.extension_id))[lease.run_id]

            async def guard() -> None:
                await self._home.call(self._check, lease, installed)

            async def still_holds() -> bool:
                await guard()
                return True

            async def prove() -> bool:
                recover, runtime = installed.entry.projection.recover, installed.entry.runtime
                assert recover is not None
                await guard()
                # A receipt is saved before joining, and this run can save none now. So without one, it never joined.
                if receipt is not None and await recover(receipt, guard) is not True:
                    return False
                await guard()
                if await runtime.reconcile_stopped(lease.run_id, still_holds) is True:
                    return True
                return all(slot.run_id != lease.run_id or slot.state == "idle" for slot in await runtime.status())

            job = installed.lane.begin(prove)
            try:
                await asyncio.wait([job.done], timeout=self._timing.call)
            finally:
                job.cancel()
            await asyncio.wait([job.done])  # The slot stays taken for as long as the extension's code is running.
            return job.done.result() is True
        except (Halt, Fenced):
            return False
        except Exception as error:
            _log.warning("Run %s was not recovered.", lease.run_id, exc_info=error)
            return False

    async def _execution_ends(self, lease: Lease) -> bool:
        deadline = time.monotonic() + self._timing.grace
        while await self._ledger.is_executing(lease):
            if time.monotonic() > deadline:
                return False
            await asyncio.sleep(0.1)
        return True

    async def _check(self, lease: Lease, installed: Installed) -> None:
        try:
            await self._ledger.check(lease, recovering=True)
        except (Fenced, StorageError):
            raise Halt("The recovery no longer has the lease.") from None
        if installed.entry.runtime.removed:
            raise Halt("The extension is no longer in service.")
