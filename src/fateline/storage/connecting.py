"""From a URL or a path to an SQLAlchemy engine."""

import hashlib
import os
import re
import time
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from sqlalchemy import URL, Connection, Engine, QueuePool, create_engine, event, exc, func, make_url, select

from fateline.storage import libpq
from fateline.storage.errors import StorageError, code_of, foreign_database, is_read_only
from fateline.storage.privacy import create_private

READERS = 4
WAL_BYTES = 3_600_000
"""The length at which SQLite's WAL is checkpointed: under the 1,000 pages at which another program would do it."""

_SQLITE = ("sqlite", "sqlite+pysqlite")
_POSTGRESQL = ("postgres", "postgresql", "postgresql+psycopg")
_SQLITE_SETTINGS = (
    "synchronous = FULL",
    "fullfsync = ON",  # Only this makes macOS flush the drive; elsewhere it does nothing.
    "foreign_keys = ON",
    "temp_store = MEMORY",
    "cache_size = -16384",  # In KiB. With the default, a busy server reads several pages again for each move.
    "wal_autocheckpoint = 0",  # See `transactions`.
    f"journal_size_limit = {WAL_BYTES}",
)
_FORMS = "Give an SQLite file, sqlite:///FILE or postgresql://USER:PASSWORD@HOST/DATABASE."
_URL = re.compile(r"([\w+]+)://(.*)", re.DOTALL)
# A mistyped URL must not become the name of a new file, with the password in it.
_NOT_A_PATH = re.compile(
    r"://|^(sqlite|postgres|postgresql)(\+\w+)?:|\b(host|dbname|password)=|(^|\s)"
    r"(host|hostaddr|port|dbname|user|password|passfile|service|sslmode)\s*=",
    re.IGNORECASE,
)


def url_of(location: str | os.PathLike[str]) -> URL:
    text = location.strip() if isinstance(location, str) else os.fspath(location)
    if not text:
        raise StorageError(f"No database is named. {_FORMS}")
    try:
        url = _parsed(text)
    except (exc.ArgumentError, ValueError):
        # No message here quotes the text, which may hold a password in a place where none is expected.
        raise StorageError(f"The database URL can't be read. {_FORMS}") from None
    if (file := file_of(url)) is None:
        return url
    # Connections open later, perhaps after the process has changed folder.
    path = file.expanduser().absolute()
    return url.set(database=f"file:{quote(path.as_posix(), safe='/:')}" if _is_uri(url) else str(path))


def _parsed(text: str) -> URL:
    if text.startswith("file:") and not os.path.lexists(text):
        name, _, options = text.partition("?")
        return URL.create("sqlite", database=name, query={**dict(parse_qsl(options)), "uri": "true"})
    if not _NOT_A_PATH.search(text):
        return URL.create("sqlite", database=text)
    if (parts := _URL.fullmatch(text)) is None:
        return libpq.from_pairs(text) if re.match(r"\w+\s*=", text) else make_url(text)
    if parts[1].lower() in _POSTGRESQL:
        return libpq.from_url(parts[2])
    if parts[1].lower() not in _SQLITE:
        raise StorageError(f'Fateline can\'t store games in "{parts[1]}". {_FORMS}')
    url = make_url(text)
    if url.host or url.username:
        raise StorageError("An SQLite URL has three slashes before its path, as in sqlite:///games.db.")
    return url.set(drivername="sqlite")


def _is_uri(url: URL) -> bool:
    is_allowed = str(url.query.get("uri")).lower() in ("true", "yes", "on", "y", "t", "1")
    return is_allowed and (url.database or "").startswith("file:")


def file_of(url: URL) -> Path | None:
    """The SQLite file, or None for a database in memory or on a server."""
    name = url.database or ""
    if _is_uri(url):
        name = "" if url.query.get("mode") == "memory" else unquote(urlsplit(name).path)
    return Path(name) if url.drivername == "sqlite" and name not in ("", ":memory:") else None


def is_in_memory(url: URL) -> bool:
    return url.drivername == "sqlite" and file_of(url) is None


def name_of(url: URL) -> str:
    """The database as a message names it."""
    return str(file_of(url) or ":memory:") if url.drivername == "sqlite" else libpq.name_of(url)


def engine_for(url: URL, timeout: float) -> Engine:
    """An engine whose statements each stand alone, unless they are inside `transaction`."""
    make = _sqlite if url.drivername == "sqlite" else _postgresql
    # A database in memory lives and dies with its one connection.
    size, overflow = (1, 0) if is_in_memory(url) else (READERS + 1, -1)
    pool = {"poolclass": QueuePool, "pool_size": size, "max_overflow": overflow, "pool_use_lifo": True}
    return make(url, timeout, isolation_level="AUTOCOMMIT", hide_parameters=True, **pool)


def _sqlite(url: URL, timeout: float, **options: Any) -> Engine:
    if path := file_of(url):
        if path.is_dir():
            raise StorageError(f"{path} is a folder. Name a file, such as {path / 'fateline.db'}.")
        if path.exists() and path.stat().st_size == 1:  # SQLite would take it for an empty file, and write over it.
            raise foreign_database(path)
        if url.query.get("mode") not in ("ro", "rw"):
            create_private(path)
    engine = create_engine(url, connect_args={"timeout": timeout, "check_same_thread": False}, **options)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        for setting in _SQLITE_SETTINGS:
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
    engine = create_engine("postgresql+psycopg://", connect_args=defaults | libpq.parameters_of(url), **options)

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


def lock(connection: Connection, name: str) -> None:
    """Wait for every other transaction that locked this name, so that what is read next is still true at the commit."""
    # SQLite runs one write transaction at a time as it is.
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(lock_key(name))))


def lock_key(name: str) -> int:
    """The key of one of PostgreSQL's advisory locks."""
    return int.from_bytes(hashlib.sha256(f"fateline/{name}".encode()).digest()[:8], signed=True)
