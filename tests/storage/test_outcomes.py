"""A commit that gets no answer: the caller is told what became of it, or that this is not known."""

import sqlite3
import threading

import pytest
from sqlalchemy import exc, text

from fateline.storage import SqlStore, StorageError
from fateline.storage.statements import Statement
from tests.storage.postgres import PASSWORD
from tests.storage.relay import Relay
from tests.storage.support import sql

NOTE = Statement("INSERT INTO notes VALUES (:note)")


@pytest.fixture
def url(postgres):
    url = postgres.new_database()
    sql(url, "CREATE TABLE notes (note INTEGER)")
    return url


@pytest.fixture
def relay(url):
    with Relay(url) as relay:
        yield relay


def answer_to(store, note, also=lambda _: None):
    try:
        return store.database.write_blocking(lambda each: (NOTE.run_each(each, [{"note": note}]), also(each), "ok")[2])
    except StorageError as error:
        return error.code if PASSWORD not in str(error) else str(error)


def notes(url):
    return [note for (note,) in sql(url, "SELECT note FROM notes ORDER BY note")]


@pytest.mark.parametrize(
    ("cut", "answer", "stored"),
    [
        ({"is_delivered": True}, "ok", [1]),
        ({"is_delivered": False}, "storage_failure", []),
        ({"is_delivered": False, "is_silent": True}, "storage_failure", []),
        ({"is_delivered": True, "stays_down": True}, "outcome_unknown", [1]),
        ({"is_delivered": False, "stays_down": True}, "outcome_unknown", []),
    ],
    ids=str,
)
def test_the_answer_to_a_cut_commit_is_true(relay, url, cut, answer, stored):
    with SqlStore(relay.url, timeout=0.3 if "stays_down" in cut else 60) as store:
        for _ in range(10):  # The driver prepares what it has run often, and then sends other bytes.
            store.database.write_blocking(lambda _: None)
        relay.cut_commit(**cut)
        assert (answer_to(store, 1), notes(url), relay.cuts) == (answer, stored, 1)
        relay.restore()
        assert (answer_to(store, 2), notes(url)) == ("ok", [*stored, 2])


def test_a_server_that_is_soon_back_is_waited_for(relay, url):
    with SqlStore(relay.url) as store:
        relay.cut_commit(is_delivered=True, stays_down=True, then=threading.Timer(0.3, relay.restore).start)
        assert (answer_to(store, 1), notes(url)) == ("ok", [1])


def test_a_connection_lost_before_the_commit_changes_nothing(postgres, url):
    def end_connection(connection):
        postgres.execute(
            f"SELECT pg_terminate_backend({connection.connection.dbapi_connection.info.backend_pid}, 60000)"
        )

    with SqlStore(url) as store:
        assert [answer_to(store, 1, end_connection), answer_to(store, 2)] == ["storage_failure", "ok"]
    assert notes(url) == [2]


@pytest.mark.parametrize(("later_commits", "answer"), [(0, "storage_failure"), (100, "outcome_unknown")])
def test_an_id_that_a_crash_forgot_is_never_taken_for_a_commit(postgres, relay, url, later_commits, answer):
    ids = []

    def crash():
        postgres.crash()
        postgres.start()
        if later_commits:
            sql(url, f"DO 'BEGIN FOR n IN 1..{later_commits} LOOP PERFORM txid_current(); COMMIT; END LOOP; END'")

    def only_ask(connection):  # It writes nothing, so no flush can make its id outlive the crash.
        ids.append(connection.scalar(text("SELECT CAST(pg_current_xact_id() AS text)")))

    with SqlStore(relay.url) as store:
        postgres.execute("CHECKPOINT")
        relay.cut_commit(is_delivered=False, then=crash)
        with pytest.raises(StorageError) as caught:
            store.database.write_blocking(only_ask)

    # Autovacuum may move the ids on, and then the server knows this one to be aborted.
    is_reused = later_commits and sql(url, f"SELECT pg_xact_status('{ids[0]}')") == [("committed",)]
    assert caught.value.code in ({answer} if is_reused else {answer, "storage_failure"})


def test_a_commit_is_found_after_an_orderly_restart(postgres, relay, url):
    with SqlStore(relay.url) as store:
        relay.cut_commit(is_delivered=True, then=postgres.restart)
        assert (answer_to(store, 1), notes(url)) == ("ok", [1])


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("SQLITE_FULL", "storage_failure"),
        ("SQLITE_IOERR_WRITE", "storage_failure"),
        ("SQLITE_IOERR_FSYNC", "outcome_unknown"),
    ],
)
def test_sqlite_failing_to_flush_a_commit_is_not_called_nothing_changed(tmp_path, monkeypatch, name, answer):
    url, run = f"sqlite:///{tmp_path / 'games.db'}", Statement.run

    def fail_to_commit(statement, connection, *values):
        if connection.connection.dbapi_connection.in_transaction:
            error = sqlite3.OperationalError("disk I/O error")
            error.sqlite_errorname = name
            raise exc.OperationalError("COMMIT", None, error)
        return run(statement, connection, *values)

    with SqlStore(url) as store:
        sql(url, "CREATE TABLE notes (note INTEGER)")
        with monkeypatch.context() as patch:
            patch.setattr(Statement, "run", fail_to_commit)
            assert answer_to(store, 1) == answer
        assert (answer_to(store, 2), notes(url)) == ("ok", [2])
