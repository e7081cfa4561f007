"""A run that this host is executing: its guard, the renewal of its lease, and stopping it."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

import msgspec

from fateline.extensions import Ending, ExtensionError, Halt, Mind, RunError, StartRequest
from fateline.extensions.ports import Receipt
from fateline.host.approvals import Approval
from fateline.host.extension_manager import LoadedExtension
from fateline.host.leases import FencedOut, Lease, LeaseStore, Result
from fateline.host.loops import Job, LoopHandle
from fateline.host.records import Outcome
from fateline.host.redaction import Redactor
from fateline.host.tables import Links, Publisher
from fateline.storage import StorageError

T = TypeVar("T")
_LONGEST_RECEIPT = 16 * 1024
_LONGEST_MESSAGE = 1000
_LEASE_LOST = "The run's lease no longer holds."

_log = logging.getLogger(__name__)


class ActiveRun:
    """The run's `Control`. Only the three methods of that protocol may be called from an extension's thread."""

    def __init__(
        self, lease: Lease, approval: Approval, loaded: LoadedExtension, leases: LeaseStore, redactor: Redactor
    ) -> None:
        self.lease = lease
        self.loaded = loaded
        self.mind: Mind | None = None
        self.publisher: Publisher | None = None
        self.links = Links()
        self.stopping = asyncio.Event()
        self._approval = approval
        self._leases = leases
        self._redactor = redactor
        self._host_loop = LoopHandle()
        self._timeouts = loaded.timeouts
        self._reason: Result | None = None
        self._has_receipt = False
        self._entered = False
        self._confirmed = False
        self._has_returned = False

    async def guard(self) -> None:
        await self._host_loop.call(self.check)

    def stop_requested(self) -> bool:
        return self._reason is not None

    def confirm_stopped(self) -> None:
        self._confirmed = self._confirmed or not self._has_returned

    def end(self, outcome: Outcome, message: str | None = None) -> Halt:
        """Ask the run to stop, and return the `Halt` to raise. Only the first reason given is kept."""
        if self._reason is None:
            self._reason = Result(outcome, message and self._redactor.storable(message, _LONGEST_MESSAGE))
            self.stopping.set()
        return Halt(self._reason.message or "The run must end.")

    async def check(self) -> None:
        await self._halt_if_lost(self._leases.check(self.lease))
        # These checks follow the `await`, so that nothing can change between them and the return.
        if self._has_returned or self.loaded.entry.runtime.removed:
            raise self.end("revoked", "The run's extension is no longer in service.")
        if reason := self._approval.revocation():
            raise self.end("revoked", reason)

    async def save_receipt(self, receipt: Receipt) -> None:
        text = json.dumps(dict(receipt), allow_nan=False)
        self._redactor.refresh()
        if len(text) > _LONGEST_RECEIPT or self._redactor.text(text) != text:
            raise RunError(f"A receipt may hold no secret, and at most {_LONGEST_RECEIPT:,} characters of JSON.")
        await self.check()
        await self._halt_if_lost(self._leases.save_receipt(self.lease, text))
        self._has_receipt = True

    async def play(self, request: StartRequest, max_seconds: float) -> Result:
        """Returns when the connector does, which may be never if it hangs."""
        job = self.loaded.loop.begin(self._enter, request)
        tasks = [asyncio.create_task(self._renew()), asyncio.create_task(self._enforce_stop(job, max_seconds))]
        try:
            await asyncio.wait([job.done])
        finally:
            self._has_returned = True
            for task in tasks:
                task.cancel()
        return self._result(job.done)

    async def settle(self, result: Result) -> None:
        confirmed = self._confirmed or not self._entered
        await retry_write(lambda: self._leases.settle(self.lease, result, confirmed=confirmed))

    async def _enter(self, request: StartRequest) -> Ending | None:
        self._entered = True
        return await self.loaded.entry.runtime.start(request, self, self._on_running)

    async def _on_running(self) -> None:
        await self._host_loop.call(self._mark_running)

    async def _mark_running(self) -> None:
        if not self._has_receipt:
            await self.save_receipt({})  # Without one, recovery would assume that the run never joined.
            raise RunError("The extension joined the game without first saving a receipt.")
        await self.check()
        await self._halt_if_lost(self._leases.mark_running(self.lease))

    async def _halt_if_lost(self, step: Awaitable[None]) -> None:
        try:
            await step
        except FencedOut:
            raise self.end("revoked", _LEASE_LOST) from None
        except StorageError:
            raise self.end("revoked", "The database failed, so the run's lease could not be checked.") from None

    async def _renew(self) -> None:
        while True:
            await asyncio.sleep(self._timeouts.renewal)
            try:
                await self._leases.renew(self.lease)
            except FencedOut:
                self.end("revoked", _LEASE_LOST)
                return
            except StorageError as error:
                _log.warning("The lease of %s was not renewed: %s", self.lease.player, error)
            if reason := self._approval.revocation():
                self.end("revoked", reason)

    async def _enforce_stop(self, job: Job, max_seconds: float) -> None:
        """Once the run must stop: ask, then cancel, then mark it uncertain. None of these is proof that it ended."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self.stopping.wait(), max_seconds)
        self.end("out_of_time")
        self.loaded.loop.begin(self.loaded.entry.runtime.stop, self.lease.run_id)
        await asyncio.sleep(self._timeouts.grace)
        job.cancel()
        await asyncio.sleep(self._timeouts.grace)
        reason = self._reason
        assert reason is not None
        await retry_write(lambda: self._leases.settle(self.lease, reason, confirmed=False, has_returned=False))

    def _result(self, done: "asyncio.Future[object]") -> Result:
        error = done.exception()
        if error is None and isinstance(ending := done.result(), Ending):
            with suppress(TypeError, msgspec.ValidationError):
                redacted = self._redactor.data(msgspec.to_builtins(ending))
                return Result("finished", ending=msgspec.convert(redacted, Ending))
            error = RunError("The extension returned an ending that can't be read.")
        if error is None or isinstance(error, Halt):
            self.end("halted", None if error is None else str(error))
        elif isinstance(error, RunError | ExtensionError):
            self.end("failed", str(error))
        else:
            _log.warning("Run %s failed in %s.", self.lease.run_id, self.loaded.id, exc_info=error)
            self.end("failed", "The extension failed. The host's log has the cause.")
        assert self._reason is not None
        return self._reason


async def retry_write(write: Callable[[], Awaitable[T]]) -> T | None:
    """Retry a write until the database takes it. Returns None if this host or lease has been fenced out."""
    pause = 0.1
    while True:
        try:
            return await write()
        except FencedOut:
            return None
        except StorageError as error:
            _log.warning("A run's lease can't be written, and will be tried again: %s", error)
        await asyncio.sleep(pause)
        pause = min(pause * 2, 10)
