"""One run, from its lease to its settling: the guard, the budgets, and the pressure on one that will not end."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import msgspec

from fateline.extensions import Ending, ExtensionError, Halt, RunError, StartRequest
from fateline.extensions.ports import Receipt
from fateline.host.authority import Authority
from fateline.host.installed import Installed
from fateline.host.lanes import Job, Lane
from fateline.host.leases import Fenced, Lease, LeaseStore, Result
from fateline.host.records import Outcome
from fateline.host.redaction import Redactor
from fateline.storage import StorageError

T = TypeVar("T")
_LONGEST_RECEIPT = 16 * 1024
_LONGEST_MESSAGE = 1000
_LEASE_LOST = "The run's lease no longer holds."

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Terms:
    """What a run was admitted under."""

    lease: Lease
    authority: Authority
    installed: Installed
    max_seconds: float


class LiveRun:
    """The `Control` of a run. Its three methods may be called from an extension's thread, and the rest may not."""

    def __init__(self, terms: Terms, ledger: LeaseStore, redactor: Redactor) -> None:
        self.terms = terms
        self.must_end = asyncio.Event()
        self._ledger = ledger
        self._redactor = redactor
        self._home = Lane()
        self._timing = terms.installed.timing
        self._reason: Result | None = None
        self._has_receipt = False
        self._entered = False
        self._confirmed = False
        self._is_over = False
        self._job: Job | None = None

    async def guard(self) -> None:
        await self._home.call(self.check)

    def stop_requested(self) -> bool:
        return self._reason is not None

    def confirm_stopped(self) -> None:
        self._confirmed = self._confirmed or not self._is_over

    def end(self, outcome: Outcome, message: str | None = None) -> Halt:
        """Ask the run to end. The first reason is the one that is kept."""
        if self._reason is None:
            self._reason = Result(outcome, message and self._redactor.storable(message, _LONGEST_MESSAGE))
            self.must_end.set()
        return Halt(self._reason.message or "The run must end.")

    async def check(self) -> None:
        await self._leased(self._ledger.check(self.terms.lease))
        # These come after the wait, so that nothing can change between them and the answer.
        if self._is_over or self.terms.installed.entry.runtime.removed:
            raise self.end("revoked", "The run's extension is no longer in service.")
        if lapse := self.terms.authority.lapse():
            raise self.end("revoked", lapse)

    async def save_receipt(self, receipt: Receipt) -> None:
        text = json.dumps(dict(receipt), allow_nan=False)
        self._redactor.refresh()
        if len(text) > _LONGEST_RECEIPT or self._redactor.text(text) != text:
            raise RunError(f"A receipt may hold no secret, and at most {_LONGEST_RECEIPT:,} characters of JSON.")
        await self.check()
        await self._leased(self._ledger.save_receipt(self.terms.lease, text))
        self._has_receipt = True

    def cancel(self) -> None:
        if self._job is not None:
            self._job.cancel()

    async def play(self, request: StartRequest) -> Result:
        """Returns when the extension's execution is over, which for one that hangs may be never."""
        job = self._job = self.terms.installed.lane.begin(self._enter, request)
        keepers = [asyncio.create_task(self._renew()), asyncio.create_task(self._press(request.run_id))]
        try:
            await asyncio.wait([job.done])
        finally:
            self._is_over = True
            for keeper in keepers:
                keeper.cancel()
        return self._result(job.done)

    async def settle(self, result: Result) -> None:
        confirmed = self._confirmed or not self._entered
        await persistently(lambda: self._ledger.settle(self.terms.lease, result, confirmed=confirmed))

    async def _enter(self, request: StartRequest) -> Ending | None:
        self._entered = True
        return await self.terms.installed.entry.runtime.start(request, self, self._on_running)

    async def _on_running(self) -> None:
        await self._home.call(self._admit)

    async def _admit(self) -> None:
        if not self._has_receipt:
            await self.save_receipt({})  # Or recovery would take it that the run never joined.
            raise RunError("The extension joined the game without first saving a receipt.")
        await self.check()
        await self._leased(self._ledger.mark_running(self.terms.lease))

    async def _leased(self, step: Awaitable[None]) -> None:
        try:
            await step
        except Fenced:
            raise self.end("revoked", _LEASE_LOST) from None
        except StorageError:
            raise self.end("revoked", "The database failed, so the run's lease could not be checked.") from None

    async def _renew(self) -> None:
        while True:
            await asyncio.sleep(self._timing.renewal)
            try:
                await self._ledger.renew(self.terms.lease)
            except Fenced:
                self.end("revoked", _LEASE_LOST)
                return
            except StorageError as error:
                _log.warning("The lease of %s was not renewed: %s", self.terms.lease.player, error)
            if lapse := self.terms.authority.lapse():
                self.end("revoked", lapse)

    async def _press(self, run_id: str) -> None:
        """Ask, then cancel, then record the doubt. None of the three is taken as proof."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self.must_end.wait(), self.terms.max_seconds)
        self.end("out_of_time")
        self.terms.installed.lane.begin(self.terms.installed.entry.runtime.stop, run_id)
        await asyncio.sleep(self._timing.grace)
        self.cancel()
        await asyncio.sleep(self._timing.grace)
        reason = self._reason
        assert reason is not None
        await persistently(lambda: self._ledger.settle(self.terms.lease, reason, confirmed=False, is_over=False))

    def _result(self, done: "asyncio.Future[object]") -> Result:
        error = done.exception()
        if error is None and isinstance(ending := done.result(), Ending):
            with suppress(TypeError, msgspec.ValidationError):
                return Result(
                    "finished", ending=msgspec.convert(self._redactor.data(msgspec.to_builtins(ending)), Ending)
                )
            error = RunError("The extension returned an ending that can't be read.")
        if error is None or isinstance(error, Halt):
            self.end("halted", None if error is None else str(error))
        elif isinstance(error, RunError | ExtensionError):
            self.end("failed", str(error))
        else:
            _log.warning("Run %s failed in %s.", self.terms.lease.run_id, self.terms.installed.id, exc_info=error)
            self.end("failed", "The extension failed. The host's log has the cause.")
        assert self._reason is not None
        return self._reason


async def persistently(write: Callable[[], Awaitable[T]]) -> T | None:
    """Outlast a failure of the database. None if the write has been fenced out, so that it is another's to make."""
    pause = 0.1
    while True:
        try:
            return await write()
        except Fenced:
            return None
        except StorageError as error:
            _log.warning("The ledger can't be written, and will be tried again: %s", error)
        await asyncio.sleep(pause)
        pause = min(pause * 2, 10)
