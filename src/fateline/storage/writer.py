"""Group commit: the writes that arrive during one flush to disk share the next.

A write is answered only after its group has committed. Each runs under a savepoint, so one that raises takes back
only itself. When the database itself fails, the whole group does.
"""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from threading import Lock
from typing import Any

from sqlalchemy import Connection

from fateline.storage.errors import StorageError, is_deadlock, is_outage, is_worth_retrying

Apply = Callable[[Connection, Sequence[Any]], Any]
"""Writes a batch of items. If it raises, they are retried one by one to find the item at fault."""

_MAX_GROUP = 1000
_MAX_TRIES = 3


@dataclass(slots=True)
class _Write:
    apply: Apply
    item: object
    key: str
    future: Future[Any] = field(default_factory=Future)
    result: object = None
    error: BaseException | None = None


class GroupCommitter:
    def __init__(self, transaction: Callable[[], AbstractContextManager[Connection]]) -> None:
        self._transaction = transaction
        self._thread = ThreadPoolExecutor(1, "fateline-writer")
        self._lock = Lock()
        self._waiting: deque[_Write] = deque()
        self._running = False
        self._closed = False

    def submit(self, apply: Apply, item: object, key: str) -> Future[Any]:
        write = _Write(apply, item, key)
        with self._lock:
            if self._closed:
                raise StorageError("The database has been closed.")
            if not self._running:
                self._thread.submit(self._drain)
                self._running = True
            self._waiting.append(write)
        return write.future

    def close(self) -> None:
        """Finish the writes already submitted."""
        with self._lock:
            self._closed = True
        self._thread.shutdown()

    def _drain(self) -> None:
        while taken := self._take():
            group = [write for write in taken if write.future.set_running_or_notify_cancel()]
            # Every process locks rows in the order of their keys, so two groups never wait for each other.
            group.sort(key=attrgetter("key"))
            for retries_left in reversed(range(_MAX_TRIES)):
                if group:
                    self._commit(group)
                    group = [write for write in group if not _answered(write, retries_left > 0)]

    def _take(self) -> list[_Write]:
        with self._lock:
            self._running = bool(self._waiting)
            return [self._waiting.popleft() for _ in range(min(len(self._waiting), _MAX_GROUP))]

    def _commit(self, group: Sequence[_Write]) -> None:
        try:
            with self._transaction() as connection:
                for _, writes in groupby(group, attrgetter("apply")):
                    _attempt(connection, list(writes))
        except BaseException as error:
            # This replaces a write's own conflict too: the write that it lost to may be one of those just undone.
            for write in group:
                write.error = error


def _attempt(connection: Connection, writes: Sequence[_Write]) -> None:
    result = failure = None
    connection.exec_driver_sql("SAVEPOINT fateline_write")
    try:
        result = writes[0].apply(connection, [write.item for write in writes])
        connection.exec_driver_sql("RELEASE SAVEPOINT fateline_write")
    except Exception as error:
        if is_outage(error):
            raise
        connection.exec_driver_sql("ROLLBACK TO SAVEPOINT fateline_write")
        connection.exec_driver_sql("RELEASE SAVEPOINT fateline_write")
        failure = error
    if failure is not None and len(writes) > 1 and not is_deadlock(failure):
        for write in writes:
            _attempt(connection, [write])
    else:
        for write in writes:
            write.result, write.error = result, failure


def _answered(write: _Write, may_retry: bool) -> bool:
    if write.error is None:
        write.future.set_result(write.result)
    elif may_retry and is_worth_retrying(write.error):
        return False
    else:
        write.future.set_exception(write.error)
    return True
