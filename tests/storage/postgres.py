"""A real PostgreSQL for tests and benchmarks.

    from tests.storage.postgres import database_url, postgres  # noqa: F401

`database_url` runs a test once on a new SQLite file and once on a new PostgreSQL database.
"""

import os
import pwd
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from tests.programs import require_slow_mark

PASSWORD = "hunter2-secret"
_SERVER = pytest.StashKey()


def find_programs():
    """The folder that holds `initdb` and `pg_ctl`, which Debian keeps off the PATH."""
    on_path = shutil.which("initdb")
    found = [Path(on_path).resolve()] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return found[-1].parent if found else None


class Postgres:
    """A server of its own, in a temporary folder that holds its socket, and on a free loopback port."""

    def __init__(self, programs, folder, fsync):
        self._programs, self.folder = programs, folder
        self._user = {}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            self._user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        (folder / "password").write_text(PASSWORD)
        (folder / "password").chmod(0o644)
        options = ["--username=fateline", "--pwfile=password", "--auth=password", "--encoding=UTF8", "--locale=C"]
        self._run("initdb", "--no-sync", *options)
        with (folder / "data" / "postgresql.conf").open("a") as settings:
            settings.write(f"listen_addresses = '127.0.0.1'\nport = {self.port}\n")
            settings.write(f"unix_socket_directories = '{folder}'\n")
            settings.write(f"fsync = {fsync}\n")

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log=log")

    def restart(self):
        self._run("pg_ctl", "restart", "--wait", "--mode=fast", "--log=log")

    def crash(self):
        """Stop without a checkpoint, so that the next start has to recover."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def url(self, database):
        return f"postgresql://fateline:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"test_{secrets.token_hex(6)}"
        self.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def execute(self, statement):
        import psycopg

        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _run(self, program, *arguments):
        command = [self._programs / program, "--pgdata=data", *arguments]
        run = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=120, **self._user)
        assert run.returncode == 0, run.stdout + run.stderr


@contextmanager
def running_postgres(programs, fsync=True):
    with tempfile.TemporaryDirectory(prefix="fateline-postgres-") as folder:
        server = Postgres(programs, Path(folder), fsync)
        server.start()
        try:
            yield server
        finally:
            server.crash()


@pytest.fixture(scope="session")
def postgres(pytestconfig):
    """Each folder that imports this gets a fixture of its own, so the server that they share is kept apart."""
    require_slow_mark("PostgreSQL")
    if _SERVER not in pytestconfig.stash:
        programs = find_programs() or pytest.skip("PostgreSQL is not installed")
        stack = ExitStack()
        pytestconfig.add_cleanup(stack.close)
        # Tests crash the server but never the machine, so what it has written survives without a flush to disk.
        pytestconfig.stash[_SERVER] = stack.enter_context(running_postgres(programs, fsync=False))
    return pytestconfig.stash[_SERVER]


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'games.db'}"
    return request.getfixturevalue("postgres").new_database()
