"""`SqlTableStore`: the store's contract over a database, with PostgreSQL's NOTIFY between processes."""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

import msgspec
from sqlalchemy import Connection, and_, select

from fateline.server.storage.reading import SqlReader, decode_entry, decode_table
from fateline.server.storage.writing import CHANNEL, SqlWriter
from fateline.sessions.errors import Conflict
from fateline.storage.database import Database
from fateline.storage.errors import StorageError
from fateline.storage.lookups import Lookup
from fateline.storage.store import Batched
from fateline.storage.tables.play import credentials, entries, principals, tables
from fateline.table.protocol.table import Entry
from fateline.table.store.records import Credential, Principal, TableRecord
from fateline.table.store.signals import Listening, Signal
from fateline.table.store.store import Reader, TableUpdate, Writer

T = TypeVar("T")
log = logging.getLogger("fateline.play")
_decode_signal = msgspec.json.Decoder(Signal).decode
_STOP_LAG, _RECONNECT_WAIT = 0.2, 1.0

_IDENTIFY = Lookup(
    lambda digest, table: (
        select(*principals.c, credentials.c.expires_at, tables.c.record)
        .join_from(credentials, principals, credentials.c.principal_id == principals.c.principal_id)
        .outerjoin(tables, tables.c.table_id == table)
        .where(credentials.c.digest == digest)
    ),
    digest=str,
    table=str,
)
_SINCE = Lookup(
    lambda table, after, last: (
        select(entries.c.seq, entries.c.entry, tables.c.record)
        .outerjoin_from(tables, entries, and_(entries.c.table_id == table, entries.c.seq > after, tables.c.seq <= last))
        .where(tables.c.table_id == table)
    ),
    table=str,
    after=int,
    last=int,
)


class SqlTableStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.is_shared = database.read_blocking(lambda connection: connection.dialect.name) == "postgresql"

    async def identify(self, digest: str, table_id: str | None) -> tuple[Credential | None, TableRecord | None]:
        for *principal, expires_at, record in await self._database.look_up(_IDENTIFY, digest=digest, table=table_id):
            return Credential(digest, Principal(*principal), expires_at), record and decode_table(record)
        return None, None

    async def since(self, known: TableRecord, most: int) -> tuple[TableRecord, Sequence[Entry]]:
        rows = await self._database.look_up(_SINCE, table=known.table_id, after=known.seq, last=known.seq + most)
        return decode_table(rows[0][2]) if rows else known, [decode_entry(entry) for _, entry, _ in rows if entry]

    async def read(self, work: Callable[[Reader], T]) -> T:
        return await self._database.read(lambda connection: work(SqlReader(connection)))

    async def write(self, work: Callable[[Writer], T], table: TableRecord | None = None) -> T:
        # A move locks its table under its session's key. The same key here keeps every process to one lock order.
        key = "play" if table is None else f"session/{table.session_id}"
        return await self._database.write(lambda connection: work(SqlWriter(connection)), key)

    def joined(self, update: TableUpdate) -> object:
        return Batched(_update_all, update)

    async def send(self, signals: Sequence[Signal]) -> None:
        if self.is_shared:
            await self._database.write(lambda connection: SqlWriter(connection).send(signals), "play")

    @asynccontextmanager
    async def listening(self, receive: Callable[[Signal], None]) -> AsyncIterator[None]:
        if not self.is_shared:
            yield
            return
        loop, stop = asyncio.get_running_loop(), threading.Event()

        def receive_all(signals: Sequence[Signal]) -> None:
            for signal in signals:
                receive(signal)

        arguments = (lambda signals: loop.call_soon_threadsafe(receive_all, signals), stop)
        thread = threading.Thread(target=self._keep_listening, args=arguments, name="fateline-listener", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            await asyncio.to_thread(thread.join)

    def _keep_listening(self, deliver: Callable[[Sequence[Signal]], object], stop: threading.Event) -> None:
        failures = 0

        def listen(connection: Connection) -> None:
            nonlocal failures
            driver: Any = connection.connection.driver_connection
            try:
                driver.execute(f"LISTEN {CHANNEL}")
                failures = 0
                deliver([Listening()])
                while not stop.is_set():
                    signals = []
                    for notice in driver.notifies(timeout=_STOP_LAG, stop_after=1):  # Yields one whole batch.
                        with suppress(msgspec.MsgspecError):  # A newer release may send other signals.
                            signals.append(_decode_signal(notice.payload))
                    if signals:
                        deliver(signals)
            finally:
                connection.invalidate()  # In the pool it would go on receiving notifications.

        while not stop.is_set():
            try:
                self._database.read_blocking(listen)
            except Exception as error:
                # One failure is a dropped connection, and the service logs an outage of the database itself.
                failures = 0 if isinstance(error, StorageError) else failures + 1
                if failures == 2:
                    log.warning("Can't listen for the other processes, and trying again: %s", error)
                stop.wait(_RECONNECT_WAIT)


def _update_all(connection: Connection, updates: Sequence[TableUpdate]) -> None:
    writer = SqlWriter(connection)
    if len(updates) == 1:
        updates[0](writer)
    elif not writer.apply_all([update.decided(update.known) for update in updates]):
        raise Conflict  # The database's writer then tries them one by one.
