"""Finds out what became of a PostgreSQL transaction whose COMMIT got no reply."""

import time
from contextlib import suppress

from sqlalchemy import Connection, Engine, exc

from fateline.storage.errors import code_of
from fateline.storage.statements import Statement

_CRASH_MARK = Statement("SELECT CAST(extract(epoch FROM stats_reset) AS text) FROM pg_stat_bgwriter")
_IS_STANDBY = Statement("SELECT pg_is_in_recovery()")
_STATUS = Statement("SELECT pg_xact_status(CAST(:id AS xid8))")
# The server may not know that the connection is gone, and would hold the transaction's locks for hours.
_END_IF_IDLE = Statement(
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
    "WHERE backend_xid = xid(CAST(:id AS xid8)) AND state = 'idle in transaction' AND usename = session_user"
)
_ID_IN_THE_FUTURE = "22023"
_PAUSE = 0.05


def crash_mark(connection: Connection) -> object:
    """A value that changes when the server recovers from a crash or a standby takes over: both reset its statistics.

    Only then can a transaction's id be given out again. The server's start time would miss one process's crash.
    """
    return _CRASH_MARK.rows(connection)[0][0]


def has_committed(engine: Engine, transaction_id: str, mark: object, patience: float) -> bool | None:
    """None if the server cannot say within `patience` seconds. `mark` is its `crash_mark` from before the commit."""
    deadline = time.monotonic() + patience
    while True:
        with suppress(exc.DBAPIError), engine.connect() as connection:
            if not _IS_STANDBY.rows(connection)[0][0]:
                status = _status(connection, transaction_id)
                may_be_reused = mark is None or crash_mark(connection) != mark
                if status == "aborted":
                    return False
                if status == "committed" and not may_be_reused:
                    return True
                if status != "in progress":
                    return None
                if not may_be_reused:
                    _END_IF_IDLE.rows(connection, {"id": transaction_id})
        if time.monotonic() > deadline:
            return None
        time.sleep(_PAUSE)


def _status(connection: Connection, transaction_id: str) -> object:
    try:
        return _STATUS.rows(connection, {"id": transaction_id})[0][0]
    except exc.DBAPIError as error:
        if code_of(error) == _ID_IN_THE_FUTURE:  # A crash has left no trace of it.
            return "aborted"
        raise
