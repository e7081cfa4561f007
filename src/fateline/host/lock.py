"""The lock that allows one host for each database. It is released when its holder dies, even by kill -9."""

from contextlib import suppress
from typing import Protocol

from filelock import FileLock, Timeout
from sqlalchemy import Connection, exc, func, select

from fateline.host.folder import HostFolder
from fateline.storage.connecting import engine_for, lock_key, url_of


class HostLock(Protocol):
    """These calls block."""

    def hold(self) -> bool:
        """Take the lock if it is free, or check that it is still held."""

    def release(self) -> None: ...


def lock_for(database: str | None, folder: HostFolder) -> HostLock:
    is_file = not database or url_of(database).drivername == "sqlite"
    return _SqliteLock(folder) if is_file else _PostgresLock(database or "")


class _SqliteLock:
    def __init__(self, folder: HostFolder) -> None:
        self._lock = FileLock(folder.path / "host.lock", thread_local=False)

    def hold(self) -> bool:
        if not self._lock.is_locked:
            with suppress(Timeout):
                self._lock.acquire(blocking=False)
        return self._lock.is_locked

    def release(self) -> None:
        self._lock.release(force=True)


class _PostgresLock:
    """An advisory lock, held by its own connection. If that breaks, the next boot fences out the host that had it."""

    def __init__(self, database: str) -> None:
        self._engine = engine_for(url_of(database), timeout=10)
        self._connection: Connection | None = None

    def hold(self) -> bool:
        try:
            self._connection = self._connection or self._engine.connect()
            # A connection that has the lock gets it again.
            return bool(self._connection.scalar(select(func.pg_try_advisory_lock(lock_key("host")))))
        except exc.SQLAlchemyError:
            self.release()
            return False

    def release(self) -> None:
        connection, self._connection = self._connection, None
        if connection is not None:
            with suppress(exc.SQLAlchemyError):
                connection.scalar(select(func.pg_advisory_unlock_all()))
            connection.invalidate()
            connection.close()
        self._engine.dispose()
