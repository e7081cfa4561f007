"""What people type after `--db`."""

import asyncio
import os
import socket
import sys
import traceback
from urllib.parse import quote

import pytest

from fateline.storage import SqlStore, StorageError
from fateline.storage.connecting import name_of, url_of
from tests.sessions.support import failure, started
from tests.storage.postgres import PASSWORD
from tests.storage.support import sessions_on, sql


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))


def refusal(location):
    """The message, once it is known that not even a traceback shows the password."""
    with pytest.raises(StorageError) as caught:
        SqlStore(location)
    assert PASSWORD not in "".join(traceback.format_exception(caught.value, limit=0))
    return str(caught.value)


@pytest.mark.parametrize(
    ("location", "file"),
    [
        ("games.db", "games.db"),
        (" games.db\r\n", "games.db"),
        ("sqlite:///games.db", "games.db"),
        ("new/folder/games", "new/folder/games"),
        ("~/games.db", "home/games.db"),
        ("sqlite:///~/games.db", "home/games.db"),
        ("Zoë's 100% #1 games?.db", "Zoë's 100% #1 games?.db"),
    ],
)
def test_a_path_or_url_names_the_file_one_expects(tmp_path, location, file):
    with SqlStore(location) as store:
        os.chdir("/")
        session_id = asyncio.run(started(sessions_on(store), "work"))
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [tmp_path / file]
    with SqlStore(tmp_path / file) as store:
        assert asyncio.run(store.get_session(session_id)).revision == 1


@pytest.mark.parametrize(
    ("location", "message"),
    [
        ("", "No database is named"),
        (".", "is a folder"),
        ("sqlite://games.db", "three slashes"),
        ("sqlite:games.db", "can't be read"),
        (f"mysql://ann:{PASSWORD}@db.invalid/games", 'can\'t store games in "mysql"'),
        (f"postgresql:/ann:{PASSWORD}@db.invalid/games", "can't be read"),
        (f"postgresql://ann:{PASSWORD}", "can't be read"),
        (f"postgresql://ann:p@{PASSWORD}@db.invalid/games", "%40"),
        (f"postgresql:///games?host=/absent&{PASSWORD}=1", "can't be read"),
        (f"postgresql:///games?host=/absent&password={PASSWORD}%zz", "can't be read"),
        (f"host=/absent password=my {PASSWORD}", "can't be read"),
        (f"host=/absent user= password={PASSWORD}", "can't be read"),
        (f"host=/absent;password={PASSWORD}", "can't be read"),
        (f"Server=db;Password={PASSWORD}", "can't be read"),
        (f"'postgresql://ann:{PASSWORD}@%2Fabsent/games'", "can't be read"),
        (f"jdbc:postgresql://%2Fabsent/games?password={PASSWORD}", "can't be read"),
    ],
)
def test_a_mistyped_location_is_explained_and_makes_no_file(tmp_path, location, message):
    assert message in refusal(location)
    assert list(tmp_path.iterdir()) == []


def test_a_file_of_another_sort_is_refused_untouched(tmp_path):
    (tmp_path / "story.yaml").write_text("title: A story, and no database\n" * 50)
    (tmp_path / "short.txt").write_text("hi")
    sql(f"sqlite:///{tmp_path / 'recipes.db'}", "CREATE TABLE recipes (name TEXT)")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}

    for path in before:
        assert refusal(path) == f"{path} is not a Fateline database. It has not been changed."

    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_file_of_one_byte_is_not_taken_for_an_empty_database(tmp_path):
    (tmp_path / "note").write_text("x")
    assert "not a Fateline database" in refusal("note")
    assert (tmp_path / "note").read_text() == "x"


def test_an_empty_file_becomes_a_database(tmp_path):
    (tmp_path / "games.db").touch()
    with SqlStore("games.db") as store:
        assert asyncio.run(store.get_session(asyncio.run(started(sessions_on(store)))))


def test_a_truncated_database_is_refused_untouched(tmp_path):
    SqlStore("games.db").close()
    half = (tmp_path / "games.db").read_bytes()[:10_000]
    (tmp_path / "games.db").write_bytes(half)

    assert "malformed" in refusal("games.db")
    assert (tmp_path / "games.db").read_bytes() == half


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "taken").touch()
    assert str(tmp_path / "taken") in refusal("taken/games.db")


def test_a_database_opened_read_only_shows_its_games_and_refuses_moves():
    with SqlStore("games.db") as store:
        session_id = asyncio.run(started(sessions_on(store), "work"))
    with SqlStore("sqlite:///file:games.db?mode=ro&uri=true") as store:
        sessions = sessions_on(store)
        assert asyncio.run(sessions.resume_session(session_id)).revision == 1
        assert asyncio.run(failure(sessions.submit_action(session_id, "work"))) == "storage_failure"


def test_postgresql_refusals_give_their_cause_and_never_the_password(postgres):
    server = f"127.0.0.1:{postgres.port}"
    assert 'database "absent" does not exist' in refusal(postgres.url("absent"))
    assert "authentication failed" in refusal(f"postgres://fateline:{PASSWORD}-not@{server}/postgres")
    assert "authentication failed" in refusal(f"postgresql://fateline@{server}/postgres?password={PASSWORD}-not")


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://fateline:{password}@127.0.0.1:{closed},127.0.0.1:{port}/{name}?target_session_attrs=read-write",
        "postgresql:///{name}?host=127.0.0.1,127.0.0.1&port={closed},{port}&user=fateline&password={password}",
        "postgresql://fateline:{password}@/{name}?host={folder}&port={port}",
        "postgres://fateline:{password}@{encoded}:{port}/{name}",
        "postgresql://%66ateline:{password}@127.0.0.1:{port}?dbname={name}&application_name=me@work",
        " POSTGRESQL://fateline:{password}@127.0.0.1:{port}/{name}\r\n",
        "host=127.0.0.1 port={port} dbname={name} user=fateline password={password}",
        "user = fateline password = '{password}' host = '{folder}' port = {port} dbname = {name}",
    ],
)
def test_postgresql_is_reached_by_each_form_that_libpq_takes(postgres, form):
    url = postgres.new_database()
    parts = {"folder": postgres.folder, "encoded": quote(str(postgres.folder), safe=""), "port": postgres.port}
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        parts |= {"closed": unheard.getsockname()[1], "name": url.rpartition("/")[2]}
        with SqlStore(form.format(password=PASSWORD, **parts)) as store:
            session_id = asyncio.run(started(sessions_on(store)))
            assert PASSWORD not in repr(store)
        assert "can't be used" in refusal(form.format(password=f"{PASSWORD}-not", **parts))
    assert sql(url, "SELECT session_id FROM fateline_sessions") == [(session_id,)]


@pytest.mark.parametrize(("password", "written"), [("a/b+c=?d%", "a/b+c=?d%"), ("é@ :/#", "%C3%A9%40%20%3A%2F%23")])
def test_a_password_may_be_encoded_or_pasted_as_it_is(postgres, password, written):
    name = postgres.new_database().rpartition("/")[2]
    postgres.execute(f"CREATE ROLE {name} LOGIN PASSWORD '{password}'; ALTER DATABASE {name} OWNER TO {name}")
    with SqlStore(f"postgresql://{name}:{written}@127.0.0.1:{postgres.port}/{name}") as store:
        assert asyncio.run(store.get_session(asyncio.run(started(sessions_on(store)))))


@pytest.mark.parametrize(
    ("location", "name"),
    [
        # The game host's folder is named after these, so they must not change.
        ("postgres://ann:pw@db.example.org/games?sslmode=require", "postgresql://ann@db.example.org/games"),
        ("postgresql://ann@home:pw@db:5433/my%20games", "postgresql://ann%40home@db:5433/my games"),
        ("postgresql://ann@db/", "postgresql://ann@db/"),
        ("postgresql://ann:pw@[::1]:5433/games", "postgresql://ann@[::1]:5433/games"),
        ("postgresql:///games?host=/run/postgresql", "postgresql:///games"),
        ("postgresql://a:1,[::1]:2,c/games?password=pw", "postgresql://a:1,[::1]:2,c/games"),
        ("postgresql://%2Frun%2Fpostgresql/games", "postgresql://%2Frun%2Fpostgresql/games"),
        ("host=a,b port=1 dbname=games user=ann password=pw", "postgresql://ann@a:1,b:1/games"),
    ],
)
def test_a_postgresql_database_is_named_without_its_password(location, name):
    assert name_of(url_of(location)) == name


def test_postgresql_without_its_driver_says_what_to_install(postgres, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    assert "fateline[postgres]" in refusal(postgres.url("postgres"))


def test_postgresql_may_be_shared_with_a_hosts_own_tables(postgres):
    url = postgres.new_database()
    sql(url, "CREATE TABLE sessions (token TEXT); CREATE TABLE alembic_version (version_num TEXT)")
    with SqlStore(url) as store:
        assert asyncio.run(store.get_session(asyncio.run(started(sessions_on(store)))))


def test_a_postgresql_database_that_cannot_hold_every_character_is_refused(postgres):
    postgres.execute("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
    assert "UTF8" in refusal(postgres.url("latin"))
