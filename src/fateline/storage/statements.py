"""Statements that every move runs, compiled once and handed straight to the driver.

SQLAlchemy spends several times longer on running a small statement than the database does.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from operator import itemgetter
from typing import Any

from sqlalchemy import ClauseElement, Connection, Dialect, exc, text

Values = Mapping[str, Any]
Rows = Sequence[Sequence[Any]]
_NO_VALUES: Values = {}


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
        """Run a statement that is meant to change one row, once for each of `rows`. Returns whether each run did."""
        return not rows or _execute(connection, self._compile(connection, rows[0]), rows, _count) == len(rows)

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
    driver: Any = connection.connection.dbapi_connection
    try:
        cursor = driver.cursor()
        if len(rows) == 1:
            cursor.execute(compiled.sql, compiled.parameters(rows[0]))
        else:
            cursor.executemany(compiled.sql, map(compiled.parameters, rows))
        return read(cursor)
    except connection.dialect.loaded_dbapi.Error as error:
        raise _wrapped(connection, compiled.sql, error) from error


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
