"""No checkpoint of SQLite's WAL runs beside a write, which up to 3.51.2 can lose commits."""

import subprocess
import sys
from pathlib import Path

import pytest
from sqlalchemy import Engine, event

from fateline.storage import SqlStore
from fateline.storage.connecting import WAL_BYTES
from fateline.storage.statements import Statement
from tests.storage.support import sql

TRY_TO_WRITE = """
import sqlite3, sys
try:
    sqlite3.connect(sys.argv[1], timeout=0).execute("BEGIN IMMEDIATE")
    print("free")
except sqlite3.OperationalError as error:
    print(error.sqlite_errorname)
"""
WRITE_MUCH = """
import sys
from fateline.storage import SqlStore
from fateline.storage.statements import Statement
with SqlStore(sys.argv[1], timeout=120) as store:
    print(flush=True)
    sys.stdin.read()
    for _ in range(150):
        store.database.write_blocking(Statement("INSERT INTO bulk VALUES (zeroblob(50000))").run)
"""


@pytest.fixture
def file(tmp_path):
    SqlStore(tmp_path / "games.db").close()
    sql(f"sqlite:///{tmp_path / 'games.db'}", "CREATE TABLE bulk (data BLOB)")
    return tmp_path / "games.db"


def write(store, size):
    store.database.write_blocking(Statement(f"INSERT INTO bulk VALUES (zeroblob({size}))").run)


def another_process_finds(file):
    return subprocess.check_output([sys.executable, "-S", "-c", TRY_TO_WRITE, file], text=True).strip()


def test_the_file_is_checkpointed_only_while_no_other_process_can_write(file):
    found = []

    def trace(connection, _):
        connection.set_trace_callback(lambda sql: "wal_checkpoint" in sql and found.append(another_process_finds(file)))

    event.listen(Engine, "connect", trace)
    try:
        with SqlStore(file) as store:
            for _ in range(3):
                before = file.stat().st_size
                write(store, 2 * WAL_BYTES)  # SQLite would checkpoint this itself, just after letting go of its lock.
                SqlStore(file).close()
                assert (file.stat().st_size, another_process_finds(file)) == (before, "free")
                write(store, 1)
                assert file.stat().st_size > before
                assert Path(f"{file}-wal").stat().st_size <= WAL_BYTES
    finally:
        event.remove(Engine, "connect", trace)
    assert found == ["SQLITE_BUSY"] * 3


@pytest.mark.slow
def test_processes_that_write_together_lose_nothing_and_keep_the_wal_short(file):
    command, pipes = [sys.executable, "-c", WRITE_MUCH, file], {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with SqlStore(file), subprocess.Popen(command, **pipes) as one, subprocess.Popen(command, **pipes) as other:
        for process in (one, other):
            process.stdout.readline()
        for process in (one, other):
            process.stdin.close()
        assert [one.wait(120), other.wait(120)] == [0, 0]
        assert Path(f"{file}-wal").stat().st_size < 300 * 50_000 / 2

    assert sql(f"sqlite:///{file}", "SELECT count(*) FROM bulk") == [(300,)]
    assert sql(f"sqlite:///{file}", "PRAGMA integrity_check") == [("ok",)]
