"""The client of a database's game host. If no process is the host, the command becomes it while it runs."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote

import httpx2
import msgspec

from fateline.cli.support import BAD_INPUT, FAULTS_FOUND, CommandError
from fateline.host import address
from fateline.host.approvals import installed_modules
from fateline.host.folder import HostFolder
from fateline.host.lock import lock_for
from fateline.host.records import ExtensionCatalog, NewRun, Run, Runs, StartedRun, StoppedRun, Turns

if TYPE_CHECKING:
    from fateline.authoring.source import BuiltDocument
    from fateline.host.election import HostElection

T = TypeVar("T")
_WAIT_SECONDS = 30
_BASE = "/v1/games"


class HostRefusedError(CommandError):
    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message, BAD_INPUT if status in (400, 404, 413) else FAULTS_FOUND)
        self.code = code


class HostClient:
    """`election` is set when this process is the host."""

    def __init__(self, http: httpx2.AsyncClient, folder: HostFolder, election: "HostElection | None") -> None:
        self._http = http
        self.folder = folder
        self.election = election

    async def start(self, new: NewRun) -> StartedRun:
        return await self._request("POST", "/runs", StartedRun, content=msgspec.json.encode(new))

    async def run(self, run_id: str) -> Run:
        return await self._request("GET", _run_path(run_id), Run)

    async def runs(self, limit: int, *, held: bool = False) -> list[Run]:
        found: list[Run] = []
        while True:
            query = {"limit": limit - len(found), "held": held} | ({"before": found[-1].run_id} if found else {})
            page = await self._request("GET", "/runs", Runs, params=query)
            found += page.runs
            if not page.has_more or len(found) >= limit:
                return found

    async def overview(self, limit: int) -> list[Run]:
        """The latest runs, and every older one that holds a lease."""
        runs = {run.run_id: run for run in (*await self.runs(10_000, held=True), *await self.runs(limit))}
        return [runs[run_id] for run_id in sorted(runs, reverse=True)]

    async def turns(self, run_id: str, after: str | None) -> Turns:
        return await self._request("GET", f"{_run_path(run_id)}/turns", Turns, params={"after": after} if after else {})

    async def stop(self, run_id: str) -> StoppedRun:
        return await self._request("POST", f"{_run_path(run_id)}/stop", StoppedRun)

    async def recover(self, run_id: str) -> Run:
        return await self._request("POST", f"{_run_path(run_id)}/recover", Run)

    async def catalog(self) -> ExtensionCatalog:
        return await self._request("GET", "/extensions", ExtensionCatalog)

    async def remove(self, extension_id: str) -> None:
        await self._request("DELETE", f"/extensions/{_segment(extension_id)}", dict[str, Any])

    async def find(self, name: str) -> Run:
        """By its id, or by the player that holds its lease."""
        held = (run for run in await self.runs(10_000, held=True) if run.player == name)
        try:
            return next(held, None) or await self.run(name)
        except HostRefusedError as error:
            if error.exit_code != BAD_INPUT:
                raise
            raise CommandError(f"{name} is no run, and no player that is in one. See: fateline games runs") from None

    async def _request(self, method: str, path: str, shape: type[T], **options: Any) -> T:
        headers = {"Authorization": f"Bearer {self.folder.owner_token()}", "Content-Type": "application/json"}
        try:
            reply = await self._http.request(method, _BASE + path, headers=headers, **options)
            if reply.is_success:
                return msgspec.json.decode(reply.content, type=shape)
            problem = reply.json()["error"]
            raise HostRefusedError(reply.status_code, problem["code"], problem["message"])
        except (httpx2.HTTPError, ValueError, KeyError):
            message = "The game host has stopped answering. To see what became of its runs: fateline games runs"
            raise CommandError(message, FAULTS_FOUND) from None


@asynccontextmanager
async def connect_to_host(
    database: str | None, built: "Sequence[BuiltDocument]" = (), *, takes_over: bool = False
) -> AsyncIterator[HostClient]:
    """If this process becomes the host, it recovers runs and serves other commands only with `takes_over`."""
    folder = HostFolder.of(database)
    installed_modules(folder)  # Fail at once if this file is damaged, since no host could boot.
    lock = lock_for(database, folder)
    deadline = time.monotonic() + _WAIT_SECONDS
    try:
        while not await asyncio.to_thread(lock.hold):
            if url := address.published(folder):
                async with _connected(url) as http:
                    if await _is_up(http):
                        yield HostClient(http, folder, None)
                        return
            await asyncio.to_thread(_require_database, database)
            if time.monotonic() > deadline:
                raise CommandError(_UNREACHABLE, FAULTS_FOUND)
            await asyncio.sleep(0.2)

        from fateline.cli.game_host import embedded_host

        embedded = embedded_host(database, built, lock, takes_over=takes_over)
        async with embedded as (election, url), _connected(url) as http:
            yield HostClient(http, folder, election)
    finally:
        await asyncio.to_thread(lock.release)


_UNREACHABLE = (
    "Another process is the game host of this database, and can't be reached from here. "
    "Run this command on its machine, as its user."
)


def _connected(url: str) -> httpx2.AsyncClient:
    # Without the environment's proxy, which must never see the owner's token. No certificate is needed on loopback.
    return httpx2.AsyncClient(base_url=url, timeout=90, trust_env=False, verify=not url.startswith("http:"))


async def _is_up(http: httpx2.AsyncClient) -> bool:
    try:
        return (await http.get("/up", timeout=10)).is_success
    except httpx2.HTTPError:
        return False


def _require_database(database: str | None) -> None:
    """Fail if the database is down, which on PostgreSQL looks the same as a lock that is held."""
    from fateline.cli.backend import open_store

    open_store(database).close()


def _run_path(run_id: str) -> str:
    return f"/runs/{_segment(run_id)}"


def _segment(name: str) -> str:
    return quote(name, safe="", errors="replace")
