"""Write transactions on one kept connection: how each database begins one, and what a failed commit means."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sqlalchemy import Connection, Engine, event, exc

from fateline.storage.connecting import WAL_BYTES, file_of, is_in_memory
from fateline.storage.errors import OutcomeUnknown, code_of
from fateline.storage.outcomes import crash_mark, has_committed
from fateline.storage.statements import Statement, send_deferred

_COMMIT = Statement("COMMIT")
# SQLite takes its write lock at once, since a transaction that reads first cannot wait for it later.
_BEGIN_IMMEDIATE = Statement("BEGIN IMMEDIATE")
_ROLLBACK = Statement("ROLLBACK")
_CHECKPOINT = Statement("PRAGMA wal_checkpoint(PASSIVE)")
_BEGIN_AND_IDENTIFY = Statement("BEGIN ISOLATION LEVEL READ COMMITTED; SELECT CAST(pg_current_xact_id() AS text)")
_LONGEST_INQUIRY = 5.0


class Transactor(ABC):
    """Runs one transaction after another, for one thread at a time."""

    def __init__(self, engine: Engine, timeout: float) -> None:
        self._engine, self._timeout = engine, timeout
        self._connection: Connection | None = None
        self._keeps_connection = not is_in_memory(engine.url)  # There the readers need it too.

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """If this raises anything but `OutcomeUnknown`, nothing was changed."""
        try:
            connection = self._begun()
            yield connection
            self._commit(connection)
        except BaseException:
            self.close()
            raise
        if not self._keeps_connection:
            self.close()

    def close(self) -> None:
        """Take back whatever is not committed, and return the connection to the pool."""
        connection, self._connection = self._connection, None
        if connection is not None:
            try:
                connection.rollback()
            except exc.DBAPIError:
                connection.invalidate()
            connection.close()

    def _begun(self) -> Connection:
        try:
            self._begin(connection := self._connected())
        except exc.DBAPIError as error:
            # A connection may have died unused. Finding out here saves a ping before each use.
            if not error.connection_invalidated:
                raise
            self.close()
            self._begin(connection := self._connected())
        return connection

    def _connected(self) -> Connection:
        if self._connection is None:
            self._connection = self._engine.connect()
            self._connection.begin()  # Sends nothing. It keeps Alembic from committing on its own.
            self._prepare(self._connection)
        return self._connection

    def _prepare(self, connection: Connection) -> None:  # noqa: B027
        """Set up a new connection, where a database needs that."""

    @abstractmethod
    def _begin(self, connection: Connection) -> None: ...

    @abstractmethod
    def _commit(self, connection: Connection) -> None: ...


class _Sqlite(Transactor):
    def __init__(self, engine: Engine, timeout: float) -> None:
        super().__init__(engine, timeout)
        file = file_of(engine.url)
        self._wal = Path(f"{file.resolve()}-wal") if file else None

    def _begin(self, connection: Connection) -> None:
        _BEGIN_IMMEDIATE.run(connection)
        if self._is_wal_long():
            # Up to SQLite 3.51.2, a checkpoint that starts just as another connection's write restarts the WAL can lose
            # commits: https://sqlite.org/wal.html#walresetbug. So none is automatic, and this one runs while the write
            # lock is held, which keeps out every program. The one on closing runs only when no other has the file open.
            with suppress(exc.DBAPIError), self._engine.connect() as other:
                _CHECKPOINT.rows(other)
            # Only a transaction that begins after the checkpoint can restart the WAL.
            _ROLLBACK.run(connection)
            _BEGIN_IMMEDIATE.run(connection)

    def _is_wal_long(self) -> bool:
        try:
            return self._wal is not None and self._wal.stat().st_size > WAL_BYTES
        except FileNotFoundError:
            return False

    def _commit(self, connection: Connection) -> None:
        try:
            _COMMIT.run(connection)
        except exc.DBAPIError as error:
            # A failed write leaves no commit record. After a failed flush there may be one, which recovery would find.
            if code_of(error).startswith("SQLITE_IOERR") and code_of(error) != "SQLITE_IOERR_WRITE":
                raise OutcomeUnknown(error) from error
            raise


class _Postgresql(Transactor):
    _crash_mark: object = None
    _id = ""

    def _prepare(self, connection: Connection) -> None:
        if "crash_mark" not in connection.info:  # A crash ends every connection, so it holds for this one's life.
            connection.info["crash_mark"] = crash_mark(connection)
        self._crash_mark = connection.info["crash_mark"]
        event.listen(connection, "before_cursor_execute", lambda *_: send_deferred(connection))

    def _begin(self, connection: Connection) -> None:
        ((self._id,),) = _BEGIN_AND_IDENTIFY.rows(connection)

    def _commit(self, connection: Connection) -> None:
        try:
            connection.commit()
            connection.begin()
        except exc.DBAPIError as error:
            if not error.connection_invalidated:
                raise
            outcome = has_committed(self._engine, self._id, self._crash_mark, min(self._timeout, _LONGEST_INQUIRY))
            if outcome is None:
                raise OutcomeUnknown(error) from error
            if not outcome:
                raise
            self.close()


def transactor_for(engine: Engine, timeout: float) -> Transactor:
    return (_Sqlite if engine.name == "sqlite" else _Postgresql)(engine, timeout)


@contextmanager
def transaction(engine: Engine, timeout: float) -> Iterator[Connection]:
    with closing(transactor_for(engine, timeout)) as transactor, transactor.transaction() as connection:
        yield connection
