"""The service on a thread of the test's own process, where time stands still until the test moves it."""

import asyncio
import socket
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import httpx2

import fateline
from fateline.server.app import create_app
from fateline.server.host_api import HostApi
from fateline.server.serving import Server
from fateline.server.site import Site
from fateline.server.storage.store import SqlTableStore
from fateline.storage import SqlStore
from fateline.table.protocol.debug import AiEntry, AiTrace, AiTurn
from fateline.table.protocol.values import Limits
from fateline.table.service import TableService
from tests.server.process import PATIENCE, Guest

UNHURRIED = {f"{name}_per_second": 10**6 for name in ("reads", "writes", "ticks", "previews")}
SECURE = "https://games.example.org"


class FakeTiming:
    def __init__(self):
        self.now = 1_800_000_000.0
        self._sleepers = []

    def time(self):
        return self.now

    monotonic = time

    async def sleep(self, seconds):
        if seconds < 0.1:  # The pause between two tries, which no test waits for.
            return await asyncio.sleep(seconds)
        self._sleepers.append((self.now + seconds, woken := asyncio.Event()))
        return await woken.wait()

    async def advance(self, seconds):
        self.now += seconds
        for until, woken in self._sleepers:
            if until <= self.now:
                woken.set()
        self._sleepers = [each for each in self._sleepers if each[0] > self.now]
        await asyncio.sleep(0)


class Notebook:
    """A game host's traces."""

    def __init__(self):
        self.traces = {}

    def write(self, table_id, turn_id, session_id, *texts):
        turn = AiTurn(turn_id, "run", session_id, "running", "scripted", None, None, "2027-01-01T00:00:00Z")
        entries = tuple(AiEntry(number, "prompt", text) for number, text in enumerate(texts, 1))
        self.traces[table_id, turn_id] = AiTrace(turn, entries)

    async def turns(self, table_id, before, limit):
        turns = [trace.turn for (at, _), trace in reversed(self.traces.items()) if at == table_id]
        return [turn for turn in turns if before is None or turn.id < before][:limit]

    async def trace(self, table_id, turn_id):
        return self.traces.get((table_id, turn_id))


class Local:
    def __init__(self, port, parts):
        self.port, self.url = port, f"http://127.0.0.1:{port}"
        vars(self).update(vars(parts))
        self.clients = []

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result(PATIENCE)

    def advance(self, seconds):
        self.run(self.timing.advance(seconds))

    def announce(self, table_id, turn_id):
        self.loop.call_soon_threadsafe(self.service.announce, table_id, turn_id)

    def guest(self, name=None, *, token=None):
        guest = Guest(self.url, name, token)
        self.clients.append(guest.http)
        return guest

    def browser(self, origin=None):
        """A client that keeps cookies and has not signed in."""
        options = {"headers": {"Origin": origin or self.url}, "timeout": PATIENCE, "trust_env": False, "verify": False}
        self.clients.append(httpx2.Client(base_url=f"{self.url}/v1", **options))
        return self.clients[-1]


@contextmanager
def running(engine, database, *, sealed=False, hosted=None, notebook=None, timeout=10, **limits):
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 64 * 1024)
    port, ready = listener.getsockname()[1], threading.Event()
    parts = SimpleNamespace(engine=engine, timing=FakeTiming(), notebook=notebook or Notebook())

    async def main(store):
        parts.loop, parts.store = asyncio.get_running_loop(), store
        parts.sessions = fateline.Sessions(engine, persistence=store, profiles=store, sealed=sealed)
        options = {"timing": parts.timing, "limits": Limits(**UNHURRIED | limits)}
        async with TableService(parts.sessions, SqlTableStore(store.database), **options).running() as parts.service:
            site = Site([f"http://127.0.0.1:{port}", SECURE])
            parts.server = Server(create_app(parts.service, site, hosted or HostApi(traces=parts.notebook)))
            await parts.server.serve(listener, ready.set)

    with listener, SqlStore(database, timeout=timeout) as store:
        thread = threading.Thread(target=lambda: asyncio.run(main(store)), daemon=True)
        thread.start()
        assert ready.wait(PATIENCE)
        local = Local(port, parts)
        try:
            yield local
        finally:
            for client in local.clients:
                client.close()
            parts.server.stop()
            thread.join(PATIENCE)


def code_of(response):
    return response.status_code, response.json()["error"]["code"]


def id_of(table):
    return table.rpartition("/")[2]
