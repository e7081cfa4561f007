"""How a database fails, whichever driver reports it."""

import sqlite3

from sqlalchemy import exc

from fateline.core.reasons import GameError

_DEADLOCK = "40P01"
_DUPLICATE = {"23505", "SQLITE_CONSTRAINT_PRIMARYKEY", "SQLITE_CONSTRAINT_UNIQUE"}
_READ_ONLY = ("25006", "SQLITE_READONLY")
_STATEMENT_TOO_LARGE = "54"


class StorageError(GameError):
    """A database that cannot be used. The message is for the operator, and stays out of `detail`, which clients see."""

    def __init__(self, message: str, code: str = "storage_failure") -> None:
        super().__init__(code)
        self.args = (message,)

    def __str__(self) -> str:
        return str(self.args[0])


class OutcomeUnknown(StorageError):
    """A write that may or may not be stored. After any other `StorageError`, it is not."""

    def __init__(self, error: Exception) -> None:
        message = f"The database failed during a commit, which may or may not be stored: {cause_of(error)}"
        super().__init__(message, "outcome_unknown")


def cause_of(error: Exception) -> str:
    """The driver's own words, without the statement."""
    return str(error.orig if isinstance(error, exc.DBAPIError) else error).strip().partition("\n")[0]


def foreign_database(name: object) -> StorageError:
    return StorageError(f"{name} is not a Fateline database. It has not been changed.")


def code_of(error: BaseException) -> str:
    """PostgreSQL's SQLSTATE or SQLite's name for the error; empty if it has neither."""
    cause = error.orig if isinstance(error, exc.DBAPIError) else None
    return getattr(cause, "sqlstate", None) or getattr(cause, "sqlite_errorname", None) or ""


def is_deadlock(error: BaseException) -> bool:
    return code_of(error) == _DEADLOCK


def is_duplicate(error: BaseException) -> bool:
    return code_of(error) in _DUPLICATE


def is_read_only(error: BaseException) -> bool:
    return code_of(error).startswith(_READ_ONLY)


def is_worth_retrying(error: BaseException) -> bool:
    """Whether a write certainly did not land, and may if it is tried again at once on a new connection."""
    return is_deadlock(error) or (isinstance(error, StorageError) and is_read_only(error.__cause__ or error))


def is_outage(error: BaseException) -> bool:
    """Whether the database itself failed (locked, full, read-only, damaged, gone), and not just one statement."""
    if not isinstance(error, exc.DBAPIError):
        return isinstance(error, exc.TimeoutError)
    code = code_of(error)
    if code in ("SQLITE_ERROR", _DEADLOCK) or code.startswith(_STATEMENT_TOO_LARGE):
        return False
    damaged = type(error.orig) is sqlite3.DatabaseError
    return isinstance(error, exc.OperationalError) or error.connection_invalidated or damaged or is_read_only(error)
