"""Batched reads: the look-ups that arrive during one round trip to the database share the next.

A round trip costs far more than a row does, so the cost of each request falls as a server gets busier.
"""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import cached_property, partial
from itertools import starmap
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import (
    JSON,
    BigInteger,
    Connection,
    Engine,
    Select,
    Text,
    bindparam,
    cast,
    column,
    exc,
    func,
    select,
    true,
)

from fateline.storage.errors import is_outage
from fateline.storage.statements import Rows, Statement

_TYPES = {str: Text, int: BigInteger}
_MAX_GROUP = 500


class Lookup:
    """A query for a few rows, in the order of their first column. `query` builds it from the named parameters."""

    def __init__(self, query: Callable[..., "Select[*tuple[Any, ...]]"], **parameters: type) -> None:
        self._query = query
        self._types = {name: _TYPES[kind] for name, kind in parameters.items()}

    def rows(self, connection: Connection, values: dict[str, object]) -> Rows:
        return self._one.rows(connection, values)

    def rows_of_each(self, connection: Connection, asked: Sequence[dict[str, object]]) -> Sequence[Rows]:
        if len(asked) == 1 or connection.dialect.name != "postgresql":
            return [self.rows(connection, values) for values in asked]
        text = msgspec.json.encode([{"number": number, **values} for number, values in enumerate(asked)]).decode()
        found: list[list[Sequence[Any]]] = [[] for _ in asked]
        for number, *row in self._many.rows(connection, {"asked": text}):
            found[number].append(row)
        return found

    @cached_property
    def _one(self) -> Statement:
        query = self._query(**{name: bindparam(name, type_=kind) for name, kind in self._types.items()})
        return Statement(query.order_by(query.selected_columns[0]))

    @cached_property
    def _many(self) -> Statement:
        types: dict[str, Any] = {"number": BigInteger, **self._types}
        records = func.json_to_recordset(cast(bindparam("asked", type_=Text), JSON))
        asked = records.table_valued(*starmap(column, types.items())).render_derived("asked", with_types=True)
        # The offset keeps it one probe of an index for each, where the planner might choose to scan a young table.
        each = self._query(**{name: asked.c[name] for name in self._types}).offset(0).lateral("found")
        query = select(asked.c.number, each).join_from(asked, each, true())
        return Statement(query.order_by(asked.c.number, each.c[0]))


class DirectReader:
    """Looks up in an SQLite file on the caller's own thread, which takes less time than handing the work to another.

    Its engine never waits for a lock.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._connection: Connection | None = None
        self._lock = threading.Lock()
        self._closed = False

    def rows(self, lookup: Lookup, values: dict[str, object]) -> Rows | None:
        """None if it cannot answer at once. The usual way then waits, or reports what is wrong."""
        if self._closed or not self._lock.acquire(blocking=False):
            return None
        try:
            self._connection = self._connection or self._engine.connect()
            return lookup.rows(self._connection, values)
        except exc.SQLAlchemyError:
            self._disconnect()
            return None
        finally:
            self._lock.release()

    def close(self) -> None:
        self._closed = True
        with self._lock:
            self._disconnect()

    def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection is not None:
            connection.close()
        self._engine.dispose()


class _Request(NamedTuple):
    lookup: Lookup
    values: dict[str, object]
    answer: asyncio.Future[Rows]


_Answers = list[tuple[_Request, Rows | Exception]]


class LookupBatcher:
    """Each event loop has at most one batch running. A look-up waits for the next, so it sees every earlier write."""

    def __init__(self, start_reading: Callable[[Callable[[Connection], _Answers]], Future[_Answers]]) -> None:
        self._start_reading = start_reading
        self._waiting: dict[asyncio.AbstractEventLoop, list[_Request]] = {}

    async def ask(self, lookup: Lookup, values: dict[str, object]) -> Rows:
        loop = asyncio.get_running_loop()
        if loop not in self._waiting:
            self._waiting[loop] = []
            loop.call_soon(self._start_batch, loop)
        self._waiting[loop].append(asked := _Request(lookup, values, loop.create_future()))
        return await asked.answer

    def _start_batch(self, loop: asyncio.AbstractEventLoop) -> None:
        waiting = self._waiting[loop]
        group, waiting[:] = waiting[:_MAX_GROUP], waiting[_MAX_GROUP:]
        if not group:
            del self._waiting[loop]
            return
        try:
            reading = self._start_reading(partial(_answers, group))
        except Exception as error:  # The database has been closed.
            reading = Future()
            reading.set_exception(error)
        reading.add_done_callback(partial(self._on_read, loop, group))

    def _on_read(self, loop: asyncio.AbstractEventLoop, group: Sequence[_Request], reading: Future[_Answers]) -> None:
        try:
            loop.call_soon_threadsafe(self._deliver, loop, group, reading)
        except RuntimeError:  # The loop has closed.
            del self._waiting[loop]

    def _deliver(self, loop: asyncio.AbstractEventLoop, group: Sequence[_Request], reading: Future[_Answers]) -> None:
        error = reading.exception()
        for asked, answer in [(each, error) for each in group] if error else reading.result():
            if asked.answer.cancelled():
                continue
            if isinstance(answer, BaseException):
                asked.answer.set_exception(answer)
            else:
                asked.answer.set_result(answer)
        loop.call_soon(self._start_batch, loop)  # After the callers, who may have more to ask.


def _answers(group: Sequence[_Request], connection: Connection) -> _Answers:
    requests = defaultdict(list)
    for asked in group:
        requests[asked.lookup].append(asked)
    return [answer for each in requests.values() for answer in _attempt(connection, each)]


def _attempt(connection: Connection, requests: Sequence[_Request]) -> _Answers:
    try:
        return list(
            zip(requests, requests[0].lookup.rows_of_each(connection, [each.values for each in requests]), strict=True)
        )
    except Exception as error:
        if is_outage(error):
            raise
        if len(requests) == 1:
            return [(requests[0], error)]
    return [answer for each in requests for answer in _attempt(connection, [each])]
