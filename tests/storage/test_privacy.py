"""Only its owner can read an SQLite file, which holds the key that signs links."""

import os
import stat
from pathlib import Path

import pytest
from sqlalchemy import Engine, event

from fateline.cli.backend import open_store
from fateline.storage import SqlStore, StorageError
from tests.storage.support import outsider, sql

FILES = ["games.db", "games.db-shm", "games.db-wal"]


@pytest.fixture(autouse=True)
def _in_an_open_folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    (tmp_path / "work").chmod(0o755)
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    before = os.umask(0)
    yield
    os.umask(before)


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


def modes(folder):
    return {path.name: mode(path) for path in Path(folder).iterdir()}


def left_open(file):
    """A database as earlier releases made it."""
    SqlStore(file).close()
    Path(file).chmod(0o644)
    Path(file).parent.chmod(0o755)


@pytest.mark.parametrize("umask", [0, 0o022, 0o277], ids=oct)
@pytest.mark.parametrize(
    "location",
    [
        "my new/data/games.db",
        "sqlite:///my new/data/games.db",
        "sqlite:///file:my new/data/games.db?uri=true",
        "file:my%20new/data/games.db?mode=rwc",
        "file://{here}/my%20new/data/games.db",
        "link",
    ],
)
def test_a_new_database_is_private_before_sqlite_first_opens_it(location, umask):
    Path("link").symlink_to("my new/data/games.db")
    os.umask(umask)
    seen = []

    def look(*_):
        seen.append([mode(each) for each in ("my new", "my new/data", "my new/data/games.db")])

    event.listen(Engine, "do_connect", look)
    try:
        with SqlStore(location.format(here=Path.cwd())):
            assert modes("my new/data") == dict.fromkeys(FILES, 0o600)
    finally:
        event.remove(Engine, "do_connect", look)
    assert (seen[0], mode(".")) == ([0o700, 0o700, 0o600], 0o755)


@pytest.mark.parametrize("location", ["data/games.db", "link", "sqlite:///file:data/games.db?mode=ro&uri=true"])
def test_an_existing_database_becomes_private_even_while_it_is_in_use(location):
    left_open("data/games.db")
    Path("link").symlink_to("data/games.db")
    with outsider("sqlite:///data/games.db") as other:
        other.execute("PRAGMA user_version = 0")
        assert modes("data") == dict.fromkeys(FILES, 0o644)
        SqlStore(location).close()
        assert (modes("data"), mode("data"), mode(".")) == (dict.fromkeys(FILES, 0o600), 0o700, 0o755)


def test_the_data_folder_becomes_private_whatever_else_it_holds(tmp_path):
    open_store(None).close()
    (file,) = (tmp_path / "home").rglob("fateline.db")
    assert mode(file.parent) == 0o700
    left_open(file)
    (file.parent / "hosts").mkdir()

    open_store(None).close()

    assert (mode(file), mode(file.parent)) == (0o600, 0o700)


@pytest.mark.parametrize(("folder", "before"), [(".", 0o755), ("~", 0o755), ("scratch", 0o1777), ("project", 0o755)])
def test_a_folder_that_serves_other_ends_is_left_as_it_is(folder, before):
    path = Path(folder).expanduser()
    path.mkdir(exist_ok=True)
    path.chmod(before)
    if folder == "project":
        (path / "story.yaml").touch()

    SqlStore(f"{folder}/games.db").close()

    assert (mode(path), mode(path / "games.db")) == (before, 0o600)


def test_another_programs_file_keeps_its_mode():
    Path("data").mkdir()
    sql("sqlite:///data/recipes.db", "CREATE TABLE recipes (name TEXT)")
    with pytest.raises(StorageError, match="not a Fateline database"):
        SqlStore("data/recipes.db")
    assert (mode("data"), modes("data")) == (0o777, {"recipes.db": 0o644})


def test_a_read_only_file_stays_read_only():
    left_open("games.db")
    Path("games.db").chmod(0o444)
    SqlStore("games.db").close()
    assert mode("games.db") == 0o400


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root can give a file away.")
def test_another_users_file_opens_and_they_are_not_locked_out():
    left_open("data/games.db")
    os.chown("data/games.db", 10001, 10001)
    with SqlStore("data/games.db"):
        assert (mode("data"), modes("data")) == (0o755, dict.fromkeys(FILES, 0o644))


@pytest.mark.parametrize("location", ["file:new/games.db?mode=ro", "file:new/games.db?mode=rw"])
def test_a_uri_that_forbids_creating_creates_nothing(location):
    with pytest.raises(StorageError):
        SqlStore(location)
    assert modes(".") == {}
