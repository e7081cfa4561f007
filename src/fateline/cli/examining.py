"""The check in the background, for an author's tools. It has a process of its own, so an edit can end it at once."""

import asyncio
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from typing import Any

import psutil

from fateline.cli.content import locate
from fateline.core.canonical import Json
from fateline.desk.examination import Arrival, Examination, NoAnswer, Place, Values

_FRESH_BELOW = 400 * 2**20
"""A worker that holds more memory than this is not used again."""


class BackgroundExaminer:
    """An `Examiner`. Its worker starts at once, so that the first check does not wait for imports."""

    def __init__(self) -> None:
        self._worker: _Worker | None = _Worker()

    async def examine(
        self,
        content: Sequence[str],
        unsaved: Mapping[str, str] | None = None,
        so_far: Callable[[list[Examination]], None] | None = None,
    ) -> list[Examination]:
        paths = [each if each in (unsaved or {}) else str(locate(each).absolute()) for each in content]
        worker = self._open()
        if not worker.is_fit:
            worker = self._replace(worker)
        try:
            examinations: list[Examination] = await worker.ask("examine", paths, dict(unsaved or {}), so_far=so_far)
        except asyncio.CancelledError:
            if worker is self._worker:
                self._replace(worker)
            raise
        return examinations

    async def arrive(self, target: Place | str, game: str | None = None) -> Arrival:
        arrival: Arrival = await self._open().ask("arrive", target, game)
        return arrival

    async def values(self, place: Place, name: str) -> Values:
        values: Values = await self._open().ask("values", place, name)
        return values

    async def chart(self, game: str) -> Json:
        return await self._open().ask("chart", game)

    async def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker is not None:
            worker.end("The check was stopped.")
            await asyncio.to_thread(worker.reader.join)

    def _open(self) -> "_Worker":
        if self._worker is None:
            raise NoAnswer("The check was stopped.")
        return self._worker

    def _replace(self, worker: "_Worker") -> "_Worker":
        worker.end("The story has changed since. Try again.")
        self._worker = _Worker()
        return self._worker


class _Worker:
    """Pickles go both ways on its pipes. Threads serve those, since not every event loop on Windows can."""

    def __init__(self) -> None:
        command = [sys.executable, "-P", "-m", "fateline.cli.examining_worker"]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._numbers = count()
        self._asked: dict[int, tuple[asyncio.Future[Any], Callable[[Any], None] | None]] = {}
        self._is_spent = False
        self._writer = ThreadPoolExecutor(1)
        self.reader = threading.Thread(target=self._read, name="examiner", daemon=True)
        self.reader.start()

    @property
    def is_fit(self) -> bool:
        """Whether it is idle, and no larger for the work that it has done."""
        with suppress(psutil.Error):
            is_idle = not self._asked and not self._is_spent
            return is_idle and psutil.Process(self._process.pid).memory_info().rss < _FRESH_BELOW
        return False

    async def ask(self, *request: object, so_far: Callable[[Any], None] | None = None) -> Any:
        number, answer = next(self._numbers), asyncio.get_running_loop().create_future()
        self._asked[number] = answer, so_far
        if self._process.returncode is not None:
            self._fail("The check has stopped. It starts again at the next edit.")
        else:
            self._writer.submit(self._write, (number, *request))
        return await answer

    def end(self, why: str) -> None:
        self._fail(why)
        self._process.kill()

    def _write(self, request: object) -> None:
        assert self._process.stdin is not None
        with suppress(OSError, ValueError):
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()

    def _read(self) -> None:
        assert self._process.stdout is not None
        with suppress(OSError), self._process, suppress(EOFError, pickle.UnpicklingError):
            while True:
                number, sort, value = pickle.load(self._process.stdout)
                self._is_spent |= sort == "spent"
                if asked := (self._asked.get if sort == "so far" else self._asked.pop)(number, None):
                    _soon(asked[0], _settle, *asked, sort, value)
        self._fail("The check stopped early, perhaps for want of memory. Run fateline check to see why.")

    def _fail(self, why: str) -> None:
        self._is_spent = True
        for number in list(self._asked):
            if asked := self._asked.pop(number, None):
                _soon(asked[0], _settle, *asked, "error", NoAnswer(why))


def _soon(answer: "asyncio.Future[Any]", call: Callable[..., None], *arguments: object) -> None:
    with suppress(RuntimeError):  # Its loop has closed.
        answer.get_loop().call_soon_threadsafe(call, *arguments)


def _settle(answer: "asyncio.Future[Any]", so_far: Callable[[Any], None] | None, sort: str, value: Any) -> None:
    if answer.done():
        return
    if sort == "error":
        answer.set_exception(value)
    elif sort != "so far":
        answer.set_result(value)
    elif so_far is not None:
        so_far(value)
