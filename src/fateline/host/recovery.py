"""Recovers uncertain runs: asks the extension for proof that a run has ended, and only then releases its lease."""

import asyncio
import logging
import secrets
import time
from collections.abc import Awaitable, Callable

from fateline.extensions import Halt
from fateline.extensions.states import busy_runs
from fateline.host.active_run import retry_write
from fateline.host.extension_manager import ExtensionManager, LoadedExtension
from fateline.host.leases import FencedOut, Lease, LeaseStore
from fateline.host.loops import LoopHandle, cancel_all
from fateline.host.records import Timeouts
from fateline.storage import StorageError

_log = logging.getLogger(__name__)


class Recovery:
    def __init__(
        self,
        leases: LeaseStore,
        extensions: ExtensionManager,
        timeouts: Timeouts,
        leave_table: Callable[[str], Awaitable[None]],
    ) -> None:
        self._leases = leases
        self._extensions = extensions
        self._timeouts = timeouts
        self._leave_table = leave_table
        self._host_loop = LoopHandle()
        self._attempts: dict[str, asyncio.Task[None]] = {}
        self._retries: dict[str, tuple[float, float]] = {}
        """By run id: when to try again, and the length of the current wait."""

    async def attempt_due(self) -> None:
        leases = await self._leases.uncertain()
        self._retries = {lease.run_id: self._retries.get(lease.run_id, (0.0, 0.0)) for lease in leases}
        for lease in leases:
            if self._retries[lease.run_id][0] <= time.monotonic():
                self.attempt(lease)

    def attempt(self, lease: Lease) -> asyncio.Task[None]:
        """The attempt that is under way, or else a new one."""
        if lease.run_id not in self._attempts:
            self._attempts[lease.run_id] = asyncio.create_task(self._attempt(lease))
        return self._attempts[lease.run_id]

    def current_attempt(self, run_id: str) -> asyncio.Task[None] | None:
        return self._attempts.get(run_id)

    async def close(self) -> None:
        await cancel_all(self._attempts.values())

    async def _attempt(self, lease: Lease) -> None:
        operation = secrets.token_hex(8)
        try:
            loaded = await self._extensions.once_loaded(lease.extension_id)
            if loaded is None or loaded.entry.projection.recover is None:
                return
            if await retry_write(lambda: self._leases.open_recovery(lease, operation)):
                proven = await self._is_proven(lease, loaded)
                if proven:
                    await self._leave_table(lease.run_id)
                await retry_write(lambda: self._leases.close_recovery(lease, operation, proven=proven))
        finally:
            del self._attempts[lease.run_id]
            last = self._retries.get(lease.run_id, (0.0, 0.0))[1]
            wait = min(max(2 * last, self._timeouts.first_retry), self._timeouts.last_retry)
            self._retries[lease.run_id] = (time.monotonic() + wait, wait)

    async def _is_proven(self, lease: Lease, loaded: LoadedExtension) -> bool:
        try:
            if not await self._wait_for_connector(lease):
                return False
            receipt = (await self._leases.receipts(lease.extension_id))[lease.run_id]

            async def guard() -> None:
                await self._host_loop.call(self._check, lease, loaded)

            async def still_holds() -> bool:
                await guard()
                return True

            async def prove() -> bool:
                recover, runtime = loaded.entry.projection.recover, loaded.entry.runtime
                assert recover is not None
                await guard()
                # A run saves a receipt before joining, and can no longer save one. So without one, it never joined.
                if receipt is not None and await recover(receipt, guard) is not True:
                    return False
                await guard()
                if await runtime.reconcile_stopped(lease.run_id, still_holds) is True:
                    return True
                return lease.run_id not in busy_runs(await runtime.status())  # After a boot, no slot has it.

            job = loaded.loop.begin(prove)
            try:
                await asyncio.wait([job.done], timeout=self._timeouts.call)
            finally:
                job.cancel()
            await asyncio.wait([job.done])  # Hold the lease's recovery slot until the extension's code has returned.
            return job.done.result() is True
        except (Halt, FencedOut):
            return False
        except Exception as error:
            _log.warning("Run %s was not recovered.", lease.run_id, exc_info=error)
            return False

    async def _wait_for_connector(self, lease: Lease) -> bool:
        deadline = time.monotonic() + self._timeouts.grace
        while await self._leases.is_executing(lease):
            if time.monotonic() > deadline:
                return False
            await asyncio.sleep(0.1)
        return True

    async def _check(self, lease: Lease, loaded: LoadedExtension) -> None:
        try:
            await self._leases.check(lease, recovering=True)
        except (FencedOut, StorageError):
            raise Halt("The recovery no longer has the lease.") from None
        if loaded.entry.runtime.removed:
            raise Halt("The extension is no longer in service.")
