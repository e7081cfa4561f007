"""New databases, old ones, and those from a newer release."""

import asyncio
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

import fateline
from fateline.storage import SqlStore, StorageError, schema, tables
from tests.sessions.support import serialized, started
from tests.storage.postgres import PASSWORD
from tests.storage.support import at_revision, is_sqlite, path_of, sessions_on, sql
from tests.support import SAMPLES, engine_of, play


def test_the_migrations_are_one_line_whose_file_names_give_their_revisions():
    scripts = list(ScriptDirectory(str(schema.MIGRATIONS)).walk_revisions())[::-1]
    assert [script.revision for script in scripts] == schema.revisions()
    assert [script.down_revision for script in scripts] == [None, *schema.revisions()[:-1]]


@pytest.mark.parametrize("revision", schema.revisions())
def test_an_upgrade_from_any_revision_gives_the_schema_of_a_new_database(database_url, revision):
    def differences(connection):
        context = MigrationContext.configure(connection, opts={"version_table": tables.schema.name})
        return compare_metadata(context, tables.metadata)

    at_revision(database_url, revision)
    schema.load_tables()
    with SqlStore(database_url) as store:
        found = store.database.read_blocking(differences)

    # Alembic leaves its own table out of what it finds in the database.
    assert [each for each in found if each != ("add_table", tables.schema)] == []


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    """Makes the running code a release with one more migration, whose `upgrade` has the given body."""

    def release(body):
        folder = shutil.copytree(schema.MIGRATIONS, tmp_path / "100% new")
        script = f"from alembic import op\nrevision = '9000'\ndown_revision = '{schema.revisions()[-1]}'\n"
        (folder / "versions" / "9000_next.py").write_text(f"{script}def upgrade():\n    {body}\n")
        monkeypatch.setattr(schema, "MIGRATIONS", folder)

    return release


PG_INDEXES = ("pg_indexes", "indexdef", "indexname")
ADD_COLUMN = "op.execute('ALTER TABLE fateline_sessions ADD COLUMN mood TEXT')"


def test_a_newer_release_upgrades_a_database_and_its_games_play_on(store, database_url, next_release):
    session_id = asyncio.run(started(sessions_on(store), "work"))
    next_release(ADD_COLUMN)

    with SqlStore(database_url) as upgraded:
        assert asyncio.run(sessions_on(upgraded).submit_action(session_id, "work")).revision == 2

    assert sql(database_url, "SELECT version_num, mood FROM fateline_schema, fateline_sessions") == [("9000", None)]


def test_an_upgrade_that_fails_halfway_changes_nothing(store, database_url, next_release):
    asyncio.run(started(sessions_on(store)))
    before = sql(database_url, "SELECT * FROM fateline_schema, fateline_sessions")
    next_release(f"{ADD_COLUMN}; op.execute('DROP TABLE absent')")

    with pytest.raises(StorageError, match="absent"):
        SqlStore(database_url)

    assert sql(database_url, "SELECT * FROM fateline_schema, fateline_sessions") == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("UPDATE fateline_schema SET version_num = '9999'", "newer release .*schema 9999.* Upgrade Fateline"),
        ("DELETE FROM fateline_schema", "does not say which schema"),
    ],
)
def test_a_database_of_an_unknown_schema_is_refused_untouched(database_url, change, message):
    def contents():
        if is_sqlite(database_url):
            return {path.name: path.read_bytes() for path in Path(path_of(database_url)).parent.iterdir()}
        # The ids of the transactions that wrote each row, the definitions of the tables among them.
        names = ("pg_class", "fateline_schema", "fateline_sessions")
        return [sql(database_url, f"SELECT xmin::text FROM {name} ORDER BY 1") for name in names]

    with SqlStore(database_url) as store:
        asyncio.run(started(sessions_on(store), "work"))
    sql(database_url, change)
    if is_sqlite(database_url):
        sql(database_url, "PRAGMA journal_mode = DELETE")
    before = contents()

    with pytest.raises(StorageError, match=message) as caught:
        SqlStore(database_url)

    assert contents() == before
    assert PASSWORD not in str(caught.value)


def test_neither_a_new_nor_a_current_database_imports_alembic_or_another_dialect(tmp_path):
    code = "import sys, fateline.storage as s; [s.SqlStore(sys.argv[1]).close() for _ in 'ab']; print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", code, tmp_path / "new.db"], capture_output=True, text=True, check=True)
    assert {"alembic", "psycopg", "sqlalchemy.dialects.postgresql"} & set(run.stdout.split()) == set()
    assert "sqlalchemy" in run.stdout.split()


def test_a_new_database_leaves_sessions_without_a_profile_out_of_their_index(store, database_url):
    table, column, name = ("sqlite_master", "sql", "name") if is_sqlite(database_url) else PG_INDEXES
    [(definition,)] = sql(database_url, f"SELECT {column} FROM {table} WHERE {name} = 'fateline_sessions_by_profile'")
    assert "profile_id IS NOT NULL" in definition


@pytest.mark.anyio
@pytest.mark.parametrize("revision", ["0001", "0006", "0008"])
async def test_a_sample_with_a_session_and_a_save_opens_and_plays_on(tmp_path, revision):
    engine = engine_of(SAMPLES / "story-format-2.json")
    with SqlStore(shutil.copy(SAMPLES / f"database-{revision}.sqlite", tmp_path)) as store:
        sessions = fateline.Sessions(engine, persistence=store, profiles=store)
        (game,) = (await sessions.list_campaigns("ann")).campaigns
        resumed = await sessions.resume_session(game.resume_session_id, transcript=True)
        await sessions.submit_action(resumed.session_id, "sail")
        (save,) = await sessions.list_saves("ann")
        loaded = await sessions.load_game(save.save_id)
        ended = await serialized(sessions, resumed.session_id)

    assert [earned.id for earned in game.achievements] == ["earner"]
    assert [turn.action_id for turn in resumed.transcript] == [None, "work", "wander"]
    assert (save.name, loaded.action_count) == ("Before the dice", 1)
    assert ended == engine.serialize(play(engine, "harbour", "work", "wander", "sail").state)
