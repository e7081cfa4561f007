"""From a URL or a path to an SQLAlchemy engine. What differs between SQLite and PostgreSQL is all here."""

import hashlib
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, QueuePool, create_engine, event, exc, func, make_url, select

from fateline.storage.errors import StorageError, code_of, foreign_database, is_read_only

READERS = 4

_DRIVERS = {
    "sqlite": "sqlite",
    "sqlite+pysqlite": "sqlite",
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "postgresql+psycopg": "postgresql+psycopg",
}
# SQLite takes its write lock at once, since a transaction that reads first cannot wait for it later.
_BEGIN = {"sqlite": "BEGIN IMMEDIATE", "postgresql": "BEGIN ISOLATION LEVEL READ COMMITTED"}
_FORMS = "Give an SQLite file, sqlite:///FILE or postgresql://USER:PASSWORD@HOST/DATABASE."
# A mistyped URL must not become the name of a new file, with the password in it.
_MEANT_AS_URL = re.compile(r"://|^(sqlite|postgres|postgresql)(\+\w+)?:|\b(host|dbname|password)=", re.IGNORECASE)


def url_of(location: str | os.PathLike[str]) -> URL:
    text = location.strip() if isinstance(location, str) else os.fspath(location)
    if not text:
        raise StorageError(f"No database is named. {_FORMS}")
    url = _parsed(text) if _MEANT_AS_URL.search(text) else URL.create("sqlite", database=text)
    if url.drivername == "sqlite" and not is_in_memory(url) and "uri" not in url.query:
        # Connections open later, perhaps after the process has changed folder.
        return url.set(database=str(Path(url.database or "").expanduser().absolute()))
    return url


def _parsed(text: str) -> URL:
    # No message here quotes the text, which may hold a password in a place where none is expected.
    try:
        url = make_url(text)
    except (exc.ArgumentError, ValueError):
        raise StorageError(f"The database URL can't be read. {_FORMS}") from None
    driver = _DRIVERS.get(url.drivername.lower())
    if driver is None:
        raise StorageError(f'Fateline can\'t store games in "{url.drivername}". {_FORMS}')
    if driver == "sqlite" and (url.host or url.username):
        raise StorageError("An SQLite URL has three slashes before its path, as in sqlite:///games.db.")
    if "@" in f"{url.host}{url.database}" and driver != "sqlite":
        raise StorageError('The database URL has a stray "@". In a password, write it as %40.')
    return url.set(drivername=driver)


def is_in_memory(url: URL) -> bool:
    return url.drivername == "sqlite" and url.database in (None, "", ":memory:")


def name_of(url: URL) -> str:
    """The database as a message names it: no password, and no options, since one of them may be a password."""
    if url.drivername == "sqlite":
        return url.database or ":memory:"
    return URL.create("postgresql", url.username, None, url.host, url.port, url.database).render_as_string()


def engine_for(url: URL, timeout: float) -> Engine:
    """An engine whose statements each stand alone, unless they are inside `transaction`."""
    make = _sqlite if url.drivername == "sqlite" else _postgresql
    # A database in memory lives and dies with its one connection.
    size, overflow = (1, 0) if is_in_memory(url) else (READERS + 1, -1)
    pool = {"poolclass": QueuePool, "pool_size": size, "max_overflow": overflow, "pool_use_lifo": True}
    return make(url, timeout, isolation_level="AUTOCOMMIT", hide_parameters=True, **pool)


def _sqlite(url: URL, timeout: float, **options: Any) -> Engine:
    if not is_in_memory(url) and "uri" not in url.query:
        path = Path(url.database or "")
        if path.is_dir():
            raise StorageError(f"{path} is a folder. Name a file, such as {path / 'fateline.db'}.")
        if path.exists() and path.stat().st_size == 1:  # SQLite would take it for an empty file, and write over it.
            raise foreign_database(path)
        path.parent.mkdir(parents=True, exist_ok=True)
    engine = create_engine(url, connect_args={"timeout": timeout, "check_same_thread": False}, **options)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        # Only `fullfsync` makes macOS flush the drive; elsewhere it does nothing.
        for setting in ("synchronous = FULL", "fullfsync = ON", "foreign_keys = ON", "temp_store = MEMORY"):
            connection.execute(f"PRAGMA {setting}")

    return engine


def _postgresql(url: URL, timeout: float, **options: Any) -> Engine:
    defaults = {
        "application_name": "fateline",
        "client_encoding": "utf8",
        "connect_timeout": max(2, round(timeout)),
        "keepalives_idle": 10,
        "keepalives_interval": 5,
        "keepalives_count": 4,
        "tcp_user_timeout": 30_000,
    }
    arguments = {name: value for name, value in defaults.items() if name not in url.query}
    try:
        engine = create_engine(url, connect_args=arguments, **options)
    except ImportError as error:
        raise StorageError('PostgreSQL needs its driver: pip install "fateline[postgres]"') from error

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.execute("SELECT set_config('lock_timeout', %s, false)", [str(max(1, round(timeout * 1000)))])
        # A server may be set to acknowledge a commit before it is on disk. Every other level is durable, and is kept.
        connection.execute(
            "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'"
        )

    return engine


def require_unicode(connection: Connection, name: str) -> None:
    """Refuse now a database that would fail on the first move with a character it lacks."""
    if connection.dialect.name == "postgresql":
        encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
        if encoding not in ("UTF8", "SQL_ASCII"):  # The second stores any bytes as they are.
            raise StorageError(f"{name} holds text as {encoding}. Create the database with ENCODING 'UTF8'.")


def use_write_ahead_log(connection: Connection, timeout: float) -> None:
    """Let SQLite's readers work beside its writer. This changes the file, so it must be known as ours first."""
    deadline = time.monotonic() + timeout
    while connection.dialect.name == "sqlite":
        try:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL").close()
            return
        except exc.OperationalError as error:
            if is_read_only(error):
                return
            # SQLite does not wait for the lock that this change needs.
            if not code_of(error).startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


@contextmanager
def transaction(engine: Engine) -> Iterator[Connection]:
    for is_last_try in (False, True):
        with engine.connect() as connection:
            try:
                connection.exec_driver_sql(_BEGIN[engine.name])
            except exc.DBAPIError as error:
                # A pooled connection may have died unused. Finding out here saves a ping before each use.
                if is_last_try or not error.connection_invalidated:
                    raise
                continue
            try:
                yield connection
            except BaseException:
                connection.rollback()
                raise
            connection.commit()
            return


def lock(connection: Connection, name: str) -> None:
    """Wait for every other transaction that locked this name, so that what is read next is still true at the commit."""
    # SQLite runs one write transaction at a time as it is.
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(lock_key(name))))


def lock_key(name: str) -> int:
    """The key of one of PostgreSQL's advisory locks."""
    return int.from_bytes(hashlib.sha256(f"fateline/{name}".encode()).digest()[:8], signed=True)
