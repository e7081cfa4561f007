"""Where an extension's code runs. Each module has a thread and an event loop, so that blocking stalls only itself."""

import asyncio
import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from fateline.core.errors import FatelineError
from fateline.extensions.registry import call_here


class Escaped(FatelineError):
    """Stands for a cancellation, `SystemExit` or the like, which must not pass from an extension to its caller."""


class Job:
    """A call on some loop. `done` resolves when it is really over, however long after `cancel` that is."""

    def __init__(self, loop: asyncio.AbstractEventLoop, function: Callable[..., Any], *arguments: Any) -> None:
        self._loop = loop
        self._task: asyncio.Task[None] | None = None
        self._cancelled = False
        self._outcome: Future[Any] = Future()
        self._outcome.set_running_or_notify_cancel()
        self.done = asyncio.wrap_future(self._outcome)
        self.done.add_done_callback(lambda done: done.cancelled() or done.exception())  # It may go unread.
        try:
            loop.call_soon_threadsafe(self._begin, function, arguments)
        except RuntimeError:
            self._outcome.set_exception(Escaped("its loop is closed"))

    def cancel(self) -> None:
        self._cancelled = True
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(lambda: self._task and self._task.cancel())

    def _begin(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        self._task = self._loop.create_task(self._contained(function, arguments))
        self._task.add_done_callback(self._ended)

    def _ended(self, _: object) -> None:
        if not self._outcome.done():  # It was cancelled before its first step.
            self._outcome.set_exception(Escaped("cancelled"))

    async def _contained(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        if self._cancelled:
            return
        try:
            self._outcome.set_result(await call_here(function, *arguments))
        except Exception as error:
            self._outcome.set_exception(error)
        except GeneratorExit:
            raise
        except BaseException as error:
            escaped = Escaped(repr(error))
            escaped.__cause__ = error
            self._outcome.set_exception(escaped)


class Lane:
    """An event loop that any other may call into. Made with no argument, it is the current one."""

    def __init__(self, loop: asyncio.AbstractEventLoop | None = None) -> None:
        self.loop = loop or asyncio.get_running_loop()

    def begin(self, function: Callable[..., Any], *arguments: Any) -> Job:
        return Job(self.loop, function, *arguments)

    async def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """A caller that is cancelled, as by a time-out, leaves at once, whether or not the function does."""
        job = self.begin(function, *arguments)
        try:
            return await job.done
        except asyncio.CancelledError:
            job.cancel()
            raise

    def close(self) -> None:
        """The current loop is not this object's to end."""


class ThreadLane(Lane):
    def __init__(self, name: str) -> None:
        super().__init__(asyncio.new_event_loop())
        self.loop.set_default_executor(_Daemons())
        self._closed = False
        self._thread = threading.Thread(target=self._serve, name=name, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed = True
        with suppress(RuntimeError):
            self.loop.call_soon_threadsafe(self.loop.stop)

    def abandon(self) -> None:
        """Close, and interrupt whatever is running. A loop that never ends would slow every other thread for good."""
        if self._thread.is_alive():
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(self._thread.ident or 0), ctypes.py_object(SystemExit)
            )
        self.close()

    def _serve(self) -> None:
        asyncio.set_event_loop(self.loop)
        while not self._closed:
            with suppress(SystemExit, KeyboardInterrupt):  # From a task of the module's own, they end `run_forever`.
                self.loop.run_forever()
        if tasks := asyncio.all_tasks(self.loop):
            for task in tasks:
                task.cancel()
            with suppress(BaseException):
                self.loop.run_until_complete(asyncio.wait(tasks, timeout=5))
        self.loop.close()


class _Daemons(ThreadPoolExecutor):
    """A pool's threads are joined at exit, so a module stuck in `asyncio.to_thread` would keep the host from ending."""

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
