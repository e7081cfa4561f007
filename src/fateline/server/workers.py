"""The executor of a server's sessions: long work runs in threads, in the slices that the scheduler grants."""

import asyncio
import contextvars
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Generic, TypeVar

from fateline.core.pacing import PAUSE
from fateline.table.dispatching import Report
from fateline.table.scheduling import FairScheduler

T = TypeVar("T")
SLICE_SECONDS = 0.01
_SWITCH_SECONDS = 0.0005
"""How long a job can keep the event loop from noticing a request. With no job, switching so often only costs time."""
_MOST_THREADS = 1024
"""A paused job keeps its thread, so there are far more than one guest can use."""


class Workers:
    def __init__(self, scheduler: FairScheduler) -> None:
        self._scheduler = scheduler
        self._threads = ThreadPoolExecutor(_MOST_THREADS, "fateline-worker")
        self._jobs, self._usual_switch_seconds = 0, sys.getswitchinterval()

    async def __call__(self, work: Callable[[], T], /) -> T:
        job = _Job(work, self._threads)
        self._count_jobs(1)
        try:
            await self._scheduler.run_job(job)
        finally:
            self._count_jobs(-1)
            job.abandon()
        return job.result()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _count_jobs(self, change: int) -> None:
        self._jobs += change
        sys.setswitchinterval(_SWITCH_SECONDS if self._jobs else self._usual_switch_seconds)


class _Job(Generic[T]):
    """Work that stops in `give_way` when its slice is over, until it is resumed."""

    def __init__(self, work: Callable[[], T], threads: ThreadPoolExecutor) -> None:
        self._work = work
        self._threads = threads
        self._loop = asyncio.get_running_loop()
        self._context = contextvars.copy_context()
        self._resumed = threading.Semaphore(0)
        self._has_started = self._is_abandoned = False
        self._error: BaseException | None = None
        self._report: Report | None = None
        """Set while a slice is running."""
        self._allowed = self._began = self._gave_way = 0.0
        """In CPU seconds of its thread."""

    def resume(self, report: Report) -> None:
        self._report, self._allowed = report, SLICE_SECONDS
        if self._has_started:
            self._resumed.release()
        else:
            self._has_started = True
            self._threads.submit(self._context.run, self._run)

    def interrupt(self) -> None:
        self._allowed = 0.0

    def abandon(self) -> None:
        self._is_abandoned = True
        self.interrupt()
        self._resumed.release()

    def result(self) -> T:
        error, self._error = self._error, None
        if error:
            raise error
        return self._value

    def _run(self) -> None:
        PAUSE.set(self._give_way)
        self._began = self._gave_way = time.thread_time()
        try:
            self._value = self._work()
        except BaseException as error:
            self._error = error
        self._end_slice(is_done=True)

    def _give_way(self) -> None:
        if (now := time.thread_time()) - self._began < self._allowed:
            self._gave_way = now
            return
        if not self._is_abandoned:
            self._end_slice(is_done=False)
            self._resumed.acquire()
        if self._is_abandoned:
            raise asyncio.CancelledError  # It unwinds the work, and no handler of errors there catches it.

    def _end_slice(self, *, is_done: bool) -> None:
        now = time.thread_time()
        seconds, unpaused = now - self._began, now - self._gave_way
        self._began = self._gave_way = now
        report, self._report = self._report, None
        if report:
            with suppress(RuntimeError):  # The loop has closed.
                self._loop.call_soon_threadsafe(report, seconds, unpaused, is_done)
