"""Group commit: the writes that arrive during one flush to disk share the next.

A write is answered only after its group has committed. A group is first run in the belief that no write will raise.
If one does, it is run again with each under a savepoint, so that one takes back only itself. When the database itself
fails, the whole group does.
"""

import asyncio
import math
import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from threading import Condition
from typing import Any, TypeVar

from sqlalchemy import Connection

from fateline.core.errors import FatelineError
from fateline.storage.errors import StorageError, is_deadlock, is_outage, is_worth_retrying
from fateline.storage.statements import Deferred, Statement, deferring

Answer = TypeVar("Answer", bound=Future[Any] | asyncio.Future[Any])
Apply = Callable[[Connection, Sequence[Any]], Any]
"""Writes a batch of items. If it raises, they are retried one by one to find the item at fault."""

_MAX_GROUP = 1000
_MAX_TRIES = 3
_CROWD, _CROWD_SECONDS = 24, 0.25
_SPACING_SECONDS = 0.03
_SAVEPOINT = Statement("SAVEPOINT fateline_write")
_RELEASE = Statement("RELEASE SAVEPOINT fateline_write")
_ROLL_BACK = Statement("ROLLBACK TO SAVEPOINT fateline_write")


@dataclass(slots=True)
class _Write:
    apply: Apply
    item: object
    key: str
    future: Future[Any] | asyncio.Future[Any]
    result: object = None
    error: BaseException | None = None


class _Pacer:
    """Spaces the commits of a crowd, since a commit costs far more than a write that shares one.

    It counts the keys that are written, and only once writes have met in a group, so that neither a quiet server nor
    one caller that writes as fast as it can ever waits.
    """

    def __init__(self) -> None:
        self._started = self._shared = -math.inf
        self._recent: dict[str, float] = {}

    def note(self, group: Sequence[_Write]) -> None:
        self._started = time.monotonic()
        if len(group) > 1:
            self._shared = self._started
        for write in group:
            self._recent.pop(write.key, None)
            self._recent[write.key] = self._started
            if len(self._recent) > _CROWD:
                del self._recent[next(iter(self._recent))]

    def seconds_to_wait(self) -> float:
        now = time.monotonic()
        if len(self._recent) == _CROWD and min(self._shared, next(iter(self._recent.values()))) > now - _CROWD_SECONDS:
            return max(0, self._started + _SPACING_SECONDS - now)
        return 0


class GroupCommitter:
    def __init__(self, transaction: Callable[[], AbstractContextManager[Connection]]) -> None:
        self._transaction = transaction
        self._thread = ThreadPoolExecutor(1, "fateline-writer")
        self._lock = Condition()
        self._waiting: deque[_Write] = deque()
        self._pacer = _Pacer()
        self._running = False
        self._closed = False

    def submit(self, apply: Apply, item: object, key: str, future: Answer) -> Answer:
        """Returns `future`, which gets the answer. If it is cancelled before its group starts, the write is dropped."""
        write = _Write(apply, item, key, future)
        with self._lock:
            if self._closed:
                raise StorageError("The database has been closed.")
            if not self._running:
                self._thread.submit(self._drain)
                self._running = True
            self._waiting.append(write)
            if len(self._waiting) == _CROWD:
                self._lock.notify()
        return future

    def close(self) -> None:
        """Finish the writes already submitted."""
        with self._lock:
            self._closed = True
        self._thread.shutdown()

    def _drain(self) -> None:
        while taken := self._take():
            group = [write for write in taken if not write.future.cancelled()]
            self._pacer.note(group)
            # Every process locks rows in the order of their keys, so two groups never wait for each other.
            group.sort(key=attrgetter("key"))
            for retries_left in reversed(range(_MAX_TRIES)):
                if group:
                    self._commit(group)
                    group = _answer(group, retries_left > 0)
            if seconds := self._pacer.seconds_to_wait():
                with self._lock:  # A whole crowd has nobody left to wait for.
                    self._lock.wait_for(lambda: len(self._waiting) >= _CROWD, seconds)

    def _take(self) -> list[_Write]:
        with self._lock:
            self._running = bool(self._waiting)
            return [self._waiting.popleft() for _ in range(min(len(self._waiting), _MAX_GROUP))]

    def _commit(self, group: Sequence[_Write]) -> None:
        batches = [list(writes) for _, writes in groupby(group, attrgetter("apply"))]
        try:
            try:
                with self._transaction() as connection:
                    _apply_hopefully(connection, batches)
            except _NeedsCare:
                with self._transaction() as connection:
                    for writes in batches:
                        _attempt(connection, writes)
        except BaseException as error:
            # This replaces a write's own conflict too: the write that it lost to may be one of those just undone.
            for write in group:
                write.error = error


class _NeedsCare(FatelineError):
    """Something in a group failed, and it is not known which write is at fault."""


def _apply_hopefully(connection: Connection, batches: Sequence[Sequence[_Write]]) -> None:
    deferred = Deferred()
    try:
        with deferring(connection, deferred):
            for writes in batches:
                result = writes[0].apply(connection, [write.item for write in writes])
                for write in writes:
                    write.result, write.error = result, None
    except Exception as error:
        is_alone = len(batches) == len(batches[0]) == 1 and not deferred.has_presumed
        if is_alone or is_outage(error):
            raise
        raise _NeedsCare from error


def _attempt(connection: Connection, writes: Sequence[_Write]) -> None:
    result = failure = None
    _SAVEPOINT.run(connection)
    try:
        result = writes[0].apply(connection, [write.item for write in writes])
        _RELEASE.run(connection)
    except Exception as error:
        if is_outage(error):
            raise
        _ROLL_BACK.run(connection)
        _RELEASE.run(connection)
        failure = error
    if failure is not None and len(writes) > 1 and not is_deadlock(failure):
        for write in writes:
            _attempt(connection, [write])
    else:
        for write in writes:
            write.result, write.error = result, failure


def _answer(group: Sequence[_Write], may_retry: bool) -> list[_Write]:
    """Returns the writes to try again. Each event loop is woken once for all of its own."""
    again, by_loop = [], defaultdict(list)
    for write in group:
        if may_retry and write.error is not None and is_worth_retrying(write.error):
            again.append(write)
        elif isinstance(write.future, Future):
            _deliver([write])
        else:
            by_loop[write.future.get_loop()].append(write)
    for loop, writes in by_loop.items():
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(_deliver, writes)
    return again


def _deliver(writes: Sequence[_Write]) -> None:
    for write in writes:
        if write.future.cancelled():
            continue
        if write.error is None:
            write.future.set_result(write.result)
        elif isinstance(write.error, StopIteration):  # No asyncio future takes one.
            write.future.set_exception(RuntimeError("A write raised StopIteration."))
        else:
            write.future.set_exception(write.error)
