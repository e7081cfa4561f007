"""One open database: reads in worker threads, and writes in grouped, durable transactions."""

import asyncio
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from sqlalchemy import Connection, exc

from fateline.core.pacing import metered
from fateline.storage.connecting import READERS, engine_for, file_of, is_in_memory, name_of, url_of
from fateline.storage.errors import StorageError, cause_of, code_of, foreign_database, is_outage, is_read_only
from fateline.storage.lookups import DirectReader, Lookup, LookupBatcher
from fateline.storage.schema import prepare
from fateline.storage.statements import Rows
from fateline.storage.transactions import transactor_for
from fateline.storage.writer import Apply, GroupCommitter

T = TypeVar("T")
Work = Callable[[Connection], T]


class Database:
    """Runs work, which is a function of an SQLAlchemy connection. It belongs to no event loop and no thread.

    Work returns plain values, not a cursor. It never commits, and never calls back into this object. It may be
    undone and run again, as when another in its group fails, so it should do nothing but use the connection. If the
    database is locked, full, read-only or gone, the caller gets `StorageError`, whose code is `outcome_unknown` if the
    write may be stored all the same. Whatever else the work raises arrives unchanged.
    """

    def __init__(self, location: str | os.PathLike[str], timeout: float) -> None:
        self._url = url_of(location)
        self.name = name_of(self._url)
        self._closed = False
        try:
            self._engine = engine_for(self._url, timeout)
        except (OSError, ValueError, exc.ArgumentError) as error:
            raise self._failure(error) from error
        try:
            prepare(self._engine, self.name, timeout)
        except BaseException as error:
            self._engine.dispose()
            if isinstance(error, exc.SQLAlchemyError):
                raise self._failure(error) from error
            raise
        self._readers = ThreadPoolExecutor(READERS, "fateline-reader")
        self._transactor = transactor_for(self._engine, timeout)
        self._direct = DirectReader(engine_for(self._url, timeout=0)) if file_of(self._url) else None
        self._writer = GroupCommitter(self._transaction)
        self._lookups = LookupBatcher(self._start_reading)

    async def read(self, work: Work[T]) -> T:
        """Run work that changes nothing. Each of its statements sees every write acknowledged before it."""
        return await asyncio.wrap_future(self._start_reading(metered(work)))

    async def look_up(self, lookup: Lookup, **values: object) -> Rows:
        """Like `read`, for a small query that many callers make at once, and that one statement can answer for all."""
        rows = self._direct.rows(lookup, values) if self._direct else None
        return await self._lookups.ask(lookup, values) if rows is None else rows

    def read_blocking(self, work: Work[T]) -> T:
        self._check_open()
        with self._reporting_outages():
            try:
                with self._engine.connect() as connection:
                    return work(connection)
            except exc.DBAPIError as error:
                if not error.connection_invalidated:  # Else it may have died unused, and the pool has now been renewed.
                    raise
            with self._engine.connect() as connection:
                return work(connection)

    async def write(self, work: Work[T], key: str = "") -> T:
        """Run work all or nothing, and return once it is durable. `key` names the row it contends for, if one."""
        result: T = await self._writer.submit(
            _alone(metered(work)), None, key, asyncio.get_running_loop().create_future()
        )
        return result

    def write_blocking(self, work: Work[T], key: str = "") -> T:
        return self._writer.submit(_alone(work), None, key, Future[T]()).result()

    async def write_batched(self, apply: Callable[[Connection, Sequence[T]], None], item: T, key: str) -> None:
        """Like `write`, but one call of `apply` may be given the items of many callers."""
        await self._writer.submit(apply, item, key, asyncio.get_running_loop().create_future())

    def close(self) -> None:
        self._writer.close()
        self._readers.shutdown()
        self._closed = True
        self._transactor.close()
        if self._direct:
            self._direct.close()
        self._engine.dispose()

    def _start_reading(self, work: Work[T]) -> Future[T]:
        self._check_open()
        return self._readers.submit(self.read_blocking, work)

    def _check_open(self) -> None:
        if self._closed:
            raise StorageError("The database has been closed.")

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        with self._reporting_outages(), self._transactor.transaction() as connection:
            yield connection

    @contextmanager
    def _reporting_outages(self) -> Iterator[None]:
        try:
            yield
        except exc.SQLAlchemyError as error:
            if not is_outage(error):
                raise
            # A connection that opened while the database was read-only would stay so after it recovers.
            if is_read_only(error) and not is_in_memory(self._url):
                self._engine.dispose()
            raise self._failure(error) from error

    def _failure(self, error: Exception) -> StorageError:
        if code_of(error) == "SQLITE_NOTADB":
            return foreign_database(self.name)
        return StorageError(f"The database {self.name} can't be used: {cause_of(error)}")


def _alone(work: Work[T]) -> Apply:
    return lambda connection, _: work(connection)
