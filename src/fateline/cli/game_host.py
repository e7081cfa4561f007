"""Wires the game host to a table service: that of `fateline serve`, or one that a command runs for itself."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from functools import partial

import uvicorn
from starlette.types import ASGIApp

from fateline.authoring.source import BuiltDocument
from fateline.cli.backend import Backend, open_backend
from fateline.cli.support import CommandError, complain
from fateline.content.engine import Engine
from fateline.content.registry import load_registry
from fateline.host.connectors import bundled
from fateline.host.election import HostElection
from fateline.host.folder import HostFolder
from fateline.host.game_host import Dependencies
from fateline.host.lock import HostLock, lock_for
from fateline.host.minds import create_mind
from fateline.host.modules import Module
from fateline.host.routes import hosted
from fateline.host.tables import TableGateway
from fateline.kinds.story.placeholder import PLACEHOLDER, PLACEHOLDER_ID
from fateline.server.app import create_app
from fateline.server.host_api import HostApi
from fateline.server.site import Site
from fateline.server.storage.store import SqlTableStore
from fateline.sessions.service import Sessions
from fateline.storage import SqlArchive, SqlStore
from fateline.table.protocol.values import Limits
from fateline.table.service import TableService


def election_for(
    backend: Backend,
    service: TableService,
    database: str | None,
    url: str | None,
    origin: str,
    lock: HostLock | None = None,
) -> HostElection:
    """Commands on this machine reach it at `url`, and browsers at `origin`."""
    folder = HostFolder.of(database)
    tables = TableGateway(service, origin, partial(_new_placeholder, backend.store))
    deps = Dependencies(backend.store.database, folder, tables, bundled(service), create_mind)
    return HostElection(deps, lock or lock_for(database, folder), url)


@asynccontextmanager
async def beside_server(
    backend: Backend, service: TableService, database: str | None, url: str, origin: str
) -> AsyncIterator[HostApi]:
    """What the host adds to `fateline serve`. People can play whether or not there is one."""
    try:
        election = election_for(backend, service, database, url, origin)
    except OSError as error:
        complain(f"AI players are off, since the game host can't use its folder. {error.filename}: {error.strerror}.")
        yield HostApi()
        return
    async with election.serving():
        if not election.is_host:
            complain(election.refusal().problem.message)
        yield hosted(election)


@asynccontextmanager
async def embedded_host(
    database: str | None, built: Sequence[BuiltDocument], lock: HostLock, *, takes_over: bool
) -> AsyncIterator[tuple[HostElection, str]]:
    """Run the host inside a command, on a free loopback port. The caller holds `lock`."""
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    async with AsyncExitStack() as stack:
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        backend = await stack.enter_async_context(open_backend(built, database=database, cached=False))
        service = await stack.enter_async_context(_service_on(backend).running())
        election = election_for(backend, service, database, url if takes_over else None, url, lock)
        server = _EmbeddedServer(create_app(service, Site([url]), hosted(election)))
        await stack.enter_async_context(election.serving(recovering=takes_over))
        serving = asyncio.create_task(server.serve([listener]))
        try:
            if not election.is_host:
                raise CommandError(election.refusal().problem.message)
            yield election, url
        finally:
            server.should_exit = True
            await serving


class _EmbeddedServer(uvicorn.Server):
    """A server that leaves signal handling to the command that runs it."""

    def __init__(self, app: ASGIApp) -> None:
        config = uvicorn.Config(
            app,
            interface="asgi3",
            lifespan="off",
            ws="websockets-sansio",
            ws_max_size=Limits().body_bytes,
            proxy_headers=False,
            timeout_graceful_shutdown=1,
            access_log=False,
            log_config=None,
            log_level="error",
        )
        super().__init__(config)

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield


async def bundled_modules(database: str | None) -> Sequence[Module]:
    """The bundled extensions, for reading their descriptors only: their database is closed on return."""
    async with open_backend((), database=database) as backend:
        return bundled(_service_on(backend))


def _service_on(backend: Backend) -> TableService:
    return TableService(backend.sessions, SqlTableStore(backend.store.database))


async def _new_placeholder(store: SqlStore) -> str:
    """Start a session of the placeholder story. A separate archive stores it without listing it among the games."""

    def archived() -> SqlArchive:
        archive = SqlArchive(store)
        archive.host(load_registry([PLACEHOLDER]), insist=True)
        return archive

    sessions = Sessions(Engine(await asyncio.to_thread(archived)), persistence=store)
    return (await sessions.create_session(PLACEHOLDER_ID)).session_id
