"""A host in this process, with real modules, children, storage and routes, and clocks short enough to wait out."""

import asyncio
import itertools
import time
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path

import httpx2
import psutil

from fateline.cli.backend import open_backend
from fateline.cli.content import read_content
from fateline.cli.game_host import election_for
from fateline.host.approvals import DESTINATIONS, MODULES
from fateline.host.folder import CREDENTIALS, HostFolder
from fateline.host.records import Timeouts
from fateline.host.routes import hosted
from fateline.server.app import create_app
from fateline.server.site import Site
from fateline.server.storage.store import SqlTableStore
from fateline.table.service import TableService

URL = "http://127.0.0.1:1"
PATIENCE = 60
QUICK = Timeouts(first_retry=0.05, last_retry=0.2)
ENDLESS = 1_000_000  # Turns, for a run that must still be playing however long the test takes.
_numbers = itertools.count(1)


def write_module(folder, name="probe", fault=""):
    source = Path(__file__).with_name("probe.py").read_text()
    (folder / "play.md").write_text("Wait, then win.")
    path = folder / f"{name}.py"
    path.write_text(source.replace('ID = "probe"', f"ID = {name!r}").replace('FAULT = ""', f"FAULT = {fault!r}"))
    return path


class Home:
    """A database with its host's folder, set up as the owner's commands would."""

    def __init__(self, path, database=None):
        self.path = path
        self.database = database or f"sqlite:///{path / 'games.db'}"
        self.folder = HostFolder.of(self.database)

    def install(self, name="probe", fault="", **options):
        with self.folder.editing(MODULES) as modules:
            modules[name] = {"path": str(write_module(self.path, name, fault)), "options": options}

    def approve(self, name, extension="probe", **settings):
        with self.folder.editing(DESTINATIONS) as destinations:
            destinations[name] = {"extension": extension, "settings": settings}

    def store(self, name, secret, file=CREDENTIALS):
        with self.folder.editing(file) as secrets:
            secrets[name] = secret

    def state(self, file, extension="probe"):
        return self.folder.state_dir(extension) / file

    def lines(self, file, extension="probe"):
        path = self.state(file, extension)
        return path.read_text().split() if path.exists() else []

    def children(self):
        """The games that the modules have started, and that still run."""
        alive = []
        for joins in self.folder.path.glob("state/*/joins"):
            for pid in map(int, joins.read_text().split()):
                with suppress(psutil.Error):
                    process = psutil.Process(pid)
                    if process.status() != psutil.STATUS_ZOMBIE and Path(process.cwd()) == joins.parent:
                        alive.append(process)
        return alive


class Owner:
    """The routes, with the owner's token."""

    def __init__(self, http, election, service):
        self.http, self.election, self.service = http, election, service

    async def ask(self, method, path, body=None, **options):
        token = {"Authorization": f"Bearer {self.election.deps.folder.owner_token()}"}
        return await self.http.request(method, f"/v1/games{path}", json=body, **{"headers": token} | options)

    async def ok(self, method, path, body=None, **options):
        reply = await self.ask(method, path, body, **options)
        assert reply.status_code == 200, reply.text
        return reply.json()

    async def offer(self, **body):
        usual = {"requestId": f"request-{next(_numbers)}", "mind": "random", "destination": "probe"}
        return await self.ask("POST", "/runs", usual | body)

    async def start(self, **body):
        reply = await self.offer(**body)
        assert reply.status_code == 200, reply.text
        return reply.json()["runId"]

    async def run(self, run_id):
        return await self.ok("GET", f"/runs/{run_id}")

    async def reaches(self, run_id, state):
        async def is_there():
            run = await self.run(run_id)
            assert run["state"] == state or run["state"] != "ended", run
            return run["state"] == state and run

        return await eventually(is_there)

    async def wins(self, **body):
        script = {"mind": "scripted", "script": ["wait", "win"], "game": "winnable"}
        run = await self.reaches(await self.start(**script | body), "ended")
        assert (run["outcome"], run["ending"], run["turns"]) == ("finished", {"id": "won", "verdict": "win"}, 2), run
        return run

    async def lift_call_limit(self, *names):
        """For modules whose calls must succeed on a slow machine, in a test that shortens the limit for others."""
        extensions = self.election.host.extensions
        for name in names:
            loaded = await extensions.once_loaded(name)
            extensions._loaded[name] = replace(loaded, timeouts=replace(loaded.timeouts, call=PATIENCE))

    async def entry(self, name="probe"):
        await self.election.host.extensions.once_loaded(name)
        return next(each for each in (await self.ok("GET", "/extensions"))["extensions"] if each["id"] == name)

    async def mcp(self, method, **params):
        headers = {
            "Authorization": f"Bearer {self.election.deps.folder.owner_token()}",
            "Accept": "application/json",
        }
        return await self.ok(
            "POST", "/mcp", {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}, headers=headers
        )


@asynccontextmanager
async def host_of(home, mind=None, content=None, **timeouts):
    """Runs that ask for the mind `test` get `mind`. `content` is a game to offer."""
    built = read_content([str(content)]) if content else ()
    async with AsyncExitStack() as stack:
        opened = await stack.enter_async_context(open_backend(built, database=home.database))
        service = TableService(opened.sessions, SqlTableStore(opened.store.database))
        await stack.enter_async_context(service.running())
        election = election_for(opened, service, home.database, None, URL)
        usual = election.deps.create_mind

        def create_mind(name, **options):
            return mind if name == "test" else usual(name, **options)

        election.deps = replace(election.deps, create_mind=create_mind, timeouts=replace(QUICK, **timeouts))
        transport = httpx2.ASGITransport(create_app(service, Site([URL]), hosted(election)))
        http = await stack.enter_async_context(httpx2.AsyncClient(transport=transport, base_url=URL))
        await stack.enter_async_context(election.serving())
        yield Owner(http, election, service)


async def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while True:
        found = condition()
        if found := await found if asyncio.iscoroutine(found) else found:
            return found
        assert time.monotonic() < deadline, "It never came about."
        await asyncio.sleep(0.01)


def refusal(reply):
    return reply.status_code, reply.json()["error"]["code"]
