"""Statements that every move runs, compiled once and handed straight to the driver.

SQLAlchemy spends several times longer on running a small statement than the database does.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from operator import itemgetter
from typing import Any

from sqlalchemy import ClauseElement, Connection, Dialect, exc, text

from fateline.core.errors import FatelineError

Values = Mapping[str, Any]
Rows = Sequence[Sequence[Any]]
_NO_VALUES: Values = {}
_DEFERRED = "fateline_deferred"


class Statement:
    """A Core statement, or plain SQL, whose values are given by name as they are to `Connection.execute`.

        APPEND = Statement(turns.insert())
        APPEND.run_each(connection, [{"session_id": "a", "position": 0, "data": "{}"}])

    It fails with SQLAlchemy's errors. Its text is fixed, so it takes no list for an `IN`.
    """

    def __init__(self, statement: ClauseElement | str) -> None:
        self._statement = text(statement) if isinstance(statement, str) else statement
        self._compiled: dict[tuple[str, ...], _Compiled] = {}

    def rows(self, connection: Connection, values: Values = _NO_VALUES) -> Rows:
        """The rows that it returns, as tuples."""
        compiled = self._compile(connection, values)
        rows: Rows = _execute(connection, compiled, [values], compiled.fetch)
        return rows

    def run(self, connection: Connection, values: Values = _NO_VALUES) -> int:
        """Returns how many rows it changed."""
        count: int = _execute(connection, self._compile(connection, values), [values], _count)
        return count

    def run_each(self, connection: Connection, rows: Sequence[Values]) -> bool:
        """Run a statement that is meant to change one row, once for each of `rows`. Returns whether each run did.

        Inside `deferring`, it presumes so.
        """
        if not rows:
            return True
        compiled = self._compile(connection, rows[0])
        if deferred := connection.info.get(_DEFERRED):
            deferred.add(compiled, rows)
            return True
        if len(rows) > 1 and connection.dialect.name == "postgresql":
            return _pipelined(connection, [(compiled.sql, [*map(compiled.parameters, rows)])]) == [len(rows)]
        return bool(_execute(connection, compiled, rows, _count) == len(rows))

    def _compile(self, connection: Connection, values: Values) -> "_Compiled":
        key = (connection.dialect.name, *values)
        if key not in self._compiled:
            self._compiled[key] = _Compiled(self._statement, connection.dialect, list(values))
        return self._compiled[key]


class _Compiled:
    def __init__(self, statement: ClauseElement, dialect: Dialect, names: list[str]) -> None:
        compiled: Any = statement.compile(dialect=dialect, column_keys=names)
        binds = {name: bind for bind, name in compiled.bind_names.items()}
        if any(bind.expanding for bind in binds.values()):
            raise ValueError("A Statement takes no list for an IN.")
        self.sql = str(compiled)
        self._has_commands = dialect.name == "postgresql" and ";" in self.sql  # They come before its query.
        self._dialect = dialect
        self._columns = getattr(statement, "exported_columns", ())
        self._constants = {name: bind.value for name, bind in binds.items() if not (bind.required or name in names)}
        encoders = {name: bind.type.dialect_impl(dialect).bind_processor(dialect) for name, bind in binds.items()}
        self._encoders = [(name, encode) for name, encode in encoders.items() if encode]
        self._decoders: list[tuple[int, Callable[[Any], Any]]] | None = None
        self._order: list[str] | None = compiled.positiontup

    def parameters(self, values: Values) -> Values | Sequence[Any]:
        named = {**self._constants, **values}
        for name, encode in self._encoders:
            named[name] = encode(named[name])
        return named if self._order is None else [named[name] for name in self._order]

    def fetch(self, cursor: Any) -> Rows:
        while self._has_commands and cursor.nextset():
            pass
        if self._decoders is None:
            decoders = (
                column.type.dialect_impl(self._dialect).result_processor(self._dialect, kind)
                for column, kind in zip(self._columns, map(itemgetter(1), cursor.description), strict=False)
            )
            self._decoders = [(place, decode) for place, decode in enumerate(decoders) if decode]
        rows: Rows = cursor.fetchall()
        return [self._decode(list(row)) for row in rows] if self._decoders else rows

    def _decode(self, row: list[Any]) -> Sequence[Any]:
        for place, decode in self._decoders or ():
            row[place] = decode(row[place])
        return tuple(row)


def _count(cursor: Any) -> int:
    return int(cursor.rowcount)


def _execute(connection: Connection, compiled: _Compiled, rows: Sequence[Values], read: Callable[[Any], Any]) -> Any:
    send_deferred(connection)
    driver: Any = connection.connection.dbapi_connection
    try:
        # An error would keep an open cursor alive until some other thread collects it. If this connection were then
        # waiting for SQLite's lock, that thread would wait too, and keep the interpreter from whoever has the lock.
        with closing(driver.cursor()) as cursor:
            return read(_start(cursor, compiled.sql, [*map(compiled.parameters, rows)]))
    except connection.dialect.loaded_dbapi.Error as error:
        raise _wrapped(connection, compiled.sql, error) from error


def _start(cursor: Any, sql: str, parameters: Sequence[object]) -> Any:
    if len(parameters) == 1:
        cursor.execute(sql, parameters[0])
    else:
        cursor.executemany(sql, parameters)
    return cursor


def _pipelined(connection: Connection, statements: Sequence[tuple[str, list[object]]]) -> list[int]:
    """Run statements in one round trip to PostgreSQL. Returns how many rows each changed."""
    psycopg: Any = connection.dialect.loaded_dbapi
    driver: Any = connection.connection.dbapi_connection
    failure: Any = None
    try:
        with driver.pipeline():
            try:
                cursors = [_start(driver.cursor(), sql, parameters) for sql, parameters in statements]
            except psycopg.Error as error:
                failure = error  # If it left the block, psycopg would log the errors that follow from it.
    except psycopg.Error as error:
        is_consequence = isinstance(error, psycopg.errors.PipelineAborted)
        failure = failure or (is_consequence and error.__context__) or error
    if failure is not None:
        raise _wrapped(connection, "; ".join(sql for sql, _ in statements), failure) from failure
    return [cursor.rowcount for cursor in cursors]


class WronglyPresumed(FatelineError):
    """A deferred statement did not change one row each time, so what was done on that belief must be taken back."""


class Deferred:
    """Statements that wait to go to PostgreSQL together, in one round trip."""

    def __init__(self) -> None:
        self.has_presumed = False
        self._waiting: list[tuple[str, list[object]]] = []
        self._failure: Exception | None = None

    def add(self, compiled: _Compiled, rows: Sequence[Values]) -> None:
        self._waiting.append((compiled.sql, [*map(compiled.parameters, rows)]))
        self.has_presumed = True

    def send(self, connection: Connection) -> None:
        waiting, self._waiting = self._waiting, []
        if waiting and self._failure is None:
            try:
                if _pipelined(connection, waiting) != [len(parameters) for _, parameters in waiting]:
                    raise WronglyPresumed
            except Exception as error:
                self._failure = error
        if self._failure is not None:  # Each time, since the work that meets it first may catch it.
            raise self._failure


@contextmanager
def deferring(connection: Connection, deferred: Deferred) -> Iterator[None]:
    """On PostgreSQL, hold back each `run_each` until another statement, or the end. After an error, roll back."""
    if connection.dialect.name != "postgresql":
        yield
        return
    info = connection.info
    driver: Any = connection.connection.dbapi_connection
    info[_DEFERRED] = deferred
    try:
        yield
        deferred.send(connection)
    finally:
        info.pop(_DEFERRED, None)
    if driver.info.transaction_status.name == "INERROR":
        # The work caught an error and went on. A commit would report success and store nothing, and this raises.
        connection.exec_driver_sql("SELECT 1")


def send_deferred(connection: Connection) -> None:
    if deferred := connection.info.get(_DEFERRED):
        deferred.send(connection)


def _wrapped(connection: Connection, sql: str, error: Any) -> Exception:
    dialect = connection.dialect
    is_lost = dialect.is_disconnect(error, connection.connection, None)
    if is_lost:
        # SQLAlchemy renews its whole pool when one of its own statements meets a dead connection.
        with suppress(exc.DBAPIError):
            connection.exec_driver_sql("SELECT 1")
    base = dialect.loaded_dbapi.Error
    wrapped: Exception = exc.DBAPIError.instance(sql, None, error, base, connection_invalidated=is_lost)
    return wrapped
