"""Sessions over a database, and ways to make that database fail."""

import resource
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import psycopg

import fateline
from fateline.storage.connecting import engine_for, url_of
from fateline.storage.schema import migrate
from fateline.storage.transactions import transaction
from tests.support import engine_of, harbour

TABLES = ("fateline_sessions", "fateline_turns", "fateline_saves", "fateline_profiles")


def sessions_on(store, *documents, **options):
    return fateline.Sessions(engine_of(*documents or [harbour()]), persistence=store, profiles=store, **options)


def is_sqlite(url):
    return url.startswith("sqlite")


def path_of(url):
    return url.removeprefix("sqlite:///")


def outsider(url):
    """Another program's connection to the database."""
    if is_sqlite(url):
        return closing(sqlite3.connect(path_of(url), isolation_level=None))
    return closing(psycopg.connect(url, autocommit=True))


def sql(url, statement):
    with outsider(url) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def at_revision(url, revision):
    """Build a database by its migrations alone."""
    engine = engine_for(url_of(url), 10)
    with transaction(engine, 10) as connection:
        migrate(connection, revision)
    engine.dispose()


@contextmanager
def locked(url):
    with outsider(url) as connection:
        connection.execute(
            "BEGIN IMMEDIATE" if is_sqlite(url) else f"BEGIN; LOCK {', '.join(TABLES)} IN EXCLUSIVE MODE"
        )
        yield
        connection.execute("ROLLBACK")


@contextmanager
def full(url):
    """No file of this process can grow; or PostgreSQL reports a full disk as late as it can, at the commit."""
    if is_sqlite(url):
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        return
    sql(url, "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'")
    for table in TABLES:
        when = f"AFTER INSERT OR UPDATE OR DELETE ON {table} INITIALLY DEFERRED"
        sql(url, f"CREATE CONSTRAINT TRIGGER no_room {when} FOR EACH ROW EXECUTE FUNCTION no_room()")
    yield
    sql(url, "DROP FUNCTION no_room CASCADE")


@contextmanager
def read_only(url):
    """What a failover to a standby looks like; or an SQLite file whose header forbids writing."""
    switch = _mark_file if is_sqlite(url) else _reconnect_all
    switch(url, True)
    yield
    switch(url, False)


def _mark_file(url, frozen):
    # Permissions do not bind root, nor a file that is already open. A write version above 2, at byte 18, binds all.
    if frozen:
        # A write and a checkpoint make open connections read the header again, and from the file itself.
        sql(url, "PRAGMA user_version = 0")
        sql(url, "PRAGMA wal_checkpoint(TRUNCATE)")
    # Another process writes the byte, since closing the file in this one would drop SQLite's locks on it.
    patch = f"f = open(sys.argv[1], 'r+b'); f.seek(18); f.write(bytes([{3 if frozen else 2}])); f.close()"
    subprocess.run([sys.executable, "-S", "-c", f"import sys; {patch}", path_of(url)], check=True)


def _reconnect_all(url, frozen):
    name = url.rpartition("/")[2]
    with outsider(url) as connection:
        connection.execute("SET default_transaction_read_only = off")
        connection.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = {frozen}")
        if frozen:
            others = f"datname = '{name}' AND pid <> pg_backend_pid()"
            connection.execute(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}")
