"""Calls between event loops. Each module has its own thread and loop, so that blocking code stalls only that module."""

import asyncio
import ctypes
import threading
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from fateline.core.errors import FatelineError
from fateline.extensions.registry import call_here


class CallAborted(FatelineError):
    """Replaces a cancellation, `SystemExit` or the like, which must not propagate from an extension to its caller."""


class Job:
    """A call on an event loop. `done` resolves only when the call returns, which may be long after `cancel`."""

    def __init__(self, event_loop: asyncio.AbstractEventLoop, function: Callable[..., Any], *arguments: Any) -> None:
        self._loop = event_loop
        self._task: asyncio.Task[None] | None = None
        self._cancelled = False
        self._outcome: Future[Any] = Future()
        self._outcome.set_running_or_notify_cancel()
        self.done = asyncio.wrap_future(self._outcome)
        self.done.add_done_callback(lambda done: done.cancelled() or done.exception())  # Or an unread error is logged.
        try:
            event_loop.call_soon_threadsafe(self._begin, function, arguments)
        except RuntimeError:
            self._outcome.set_exception(CallAborted("its loop is closed"))

    def cancel(self) -> None:
        self._cancelled = True
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(lambda: self._task and self._task.cancel())

    def _begin(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        self._task = self._loop.create_task(self._run(function, arguments))
        self._task.add_done_callback(self._ended)

    def _ended(self, _: object) -> None:
        if not self._outcome.done():  # It was cancelled before its first step.
            self._outcome.set_exception(CallAborted("cancelled"))

    async def _run(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        if self._cancelled:
            return
        try:
            self._outcome.set_result(await call_here(function, *arguments))
        except Exception as error:
            self._outcome.set_exception(error)
        except GeneratorExit:
            raise
        except BaseException as error:
            aborted = CallAborted(repr(error))
            aborted.__cause__ = error
            self._outcome.set_exception(aborted)


class LoopHandle:
    """Runs calls from any event loop on one particular loop: by default, the current one."""

    def __init__(self, event_loop: asyncio.AbstractEventLoop | None = None) -> None:
        self.event_loop = event_loop or asyncio.get_running_loop()

    def begin(self, function: Callable[..., Any], *arguments: Any) -> Job:
        return Job(self.event_loop, function, *arguments)

    async def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """If the caller is cancelled, the function is cancelled too, and the caller does not wait for it."""
        job = self.begin(function, *arguments)
        try:
            return await job.done
        except asyncio.CancelledError:
            job.cancel()
            raise

    def close(self) -> None:
        """Does nothing, since this handle does not own its loop."""


class ExtensionLoop(LoopHandle):
    def __init__(self, name: str) -> None:
        super().__init__(asyncio.new_event_loop())
        self.event_loop.set_default_executor(_DaemonExecutor())
        self._closed = False
        self._thread = threading.Thread(target=self._serve, name=name, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed = True
        with suppress(RuntimeError):
            self.event_loop.call_soon_threadsafe(self.event_loop.stop)

    def abandon(self) -> None:
        """Close, and interrupt the running code. A busy loop would otherwise slow every other thread for good."""
        if self._thread.is_alive():
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(self._thread.ident or 0), ctypes.py_object(SystemExit)
            )
        self.close()

    def _serve(self) -> None:
        asyncio.set_event_loop(self.event_loop)
        while not self._closed:
            with suppress(SystemExit, KeyboardInterrupt):  # A module's task that raises one ends `run_forever`.
                self.event_loop.run_forever()
        if tasks := asyncio.all_tasks(self.event_loop):
            for task in tasks:
                task.cancel()
            with suppress(BaseException):
                self.event_loop.run_until_complete(asyncio.wait(tasks, timeout=5))
        self.event_loop.close()


async def cancel_all(tasks: Collection[asyncio.Task[Any]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


class _DaemonExecutor(ThreadPoolExecutor):
    """Uses daemon threads. A pool's are joined at exit, so a stuck `asyncio.to_thread` would keep the host alive."""

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()

        def work() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(fn(*args, **kwargs))
                except BaseException as error:
                    future.set_exception(error)

        threading.Thread(target=work, daemon=True).start()
        return future
