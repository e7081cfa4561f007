"""`fateline serve`: opens the database, the table service, the game host and the server, and closes them in order."""

import asyncio
import errno
import gc
import ipaddress
import logging
import socket
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from fateline.authoring.source import BuiltDocument
from fateline.cli.backend import Backend, open_backend
from fateline.cli.content import catalogs_beside, file_warnings, read_content
from fateline.cli.game_host import beside_server
from fateline.cli.support import CommandError, complain, say
from fateline.content.garbage_collection import collect_less
from fateline.core.reasons import GameError
from fateline.server.app import create_app
from fateline.server.serving import MOST_CONNECTIONS, Server, new_event_loop
from fateline.server.site import Site, normal_origin
from fateline.server.storage.store import SqlTableStore
from fateline.server.workers import Workers
from fateline.table.protocol.table import WatchNotice
from fateline.table.protocol.values import scaled_limits
from fateline.table.scheduling import FairScheduler
from fateline.table.service import TableService

if TYPE_CHECKING:
    from fateline.cli.watching import SourceWatch

_BACKLOG = 2048
_OTHER_FILES = 256


@dataclass(frozen=True)
class ServeOptions:
    content: Sequence[str]
    origins: Sequence[str]
    proxies: Sequence[str]
    host: str
    port: int
    watch: bool
    sealed: bool
    writes_per_second: int
    database: str | None
    trace: Path | None
    quota: float
    editor: int | None = None
    """The process of the language server that started it. It then has no game host, and ends with that process."""


def run(options: ServeOptions) -> None:
    _check(options)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    _allow_many_sockets()
    with _listen(options.host, options.port) as listener, suppress(KeyboardInterrupt):
        if options.watch:
            from fateline.cli.watching import first_build

        built = first_build(options.content) if options.watch else read_content(options.content)
        for warning in file_warnings(built):
            complain(str(warning))
        with asyncio.Runner(loop_factory=new_event_loop) as runner:
            runner.run(_serve(options, built, listener))


async def _serve(options: ServeOptions, built: Sequence[BuiltDocument], listener: socket.socket) -> None:
    own = _own_origins(options.host, listener)
    public = [normal_origin(each) for each in options.origins] or own
    scheduler = FairScheduler()
    async with AsyncExitStack() as stack:
        workers = stack.enter_context(closing(Workers(scheduler)))
        opening = open_backend(
            built,
            database=options.database,
            trace=options.trace,
            sealed=options.sealed,
            executor=workers,
            watched=options.watch,
        )
        backend = await stack.enter_async_context(opening)
        service = TableService(
            backend.sessions,
            SqlTableStore(backend.store.database),
            limits=scaled_limits(options.writes_per_second, options.quota),
            language=partial(_language, backend),
            scheduler=scheduler,
        )
        await stack.enter_async_context(service.running())
        desk, hosted = None, None
        if options.watch:
            from fateline.cli.panel import beside_watch

            watch = await stack.enter_async_context(_rebuilding(backend, service, options.content, built))
            desk = await stack.enter_async_context(beside_watch(backend, watch, options.content, own[0], public[0]))
        if options.editor is None:
            hosting = beside_server(backend, service, options.database, own[0], public[0])
            hosted = await stack.enter_async_context(hosting)
        app = create_app(service, Site(public, own), hosted, catalogs_beside(built), desk)
        server = Server(app, options.proxies, scheduler)
        if options.editor is not None:
            from fateline.cli.panel import outlive

            stack.callback(asyncio.create_task(outlive(options.editor, server.stop)).cancel)
        # By default, garbage collection takes a quarter of a busy server's time, in pauses of up to 0.1 s.
        gc.freeze()
        collect_less()
        await server.serve(listener, partial(_announce, options, own[0], public[0], desk.address if desk else None))


def _announce(options: ServeOptions, own: str, public: str, authors: str | None) -> None:
    if authors and options.editor is None:
        say(f"Write at {authors}")
        say("That address opens the author's panel, which shows your source. Give others this one:")
    say(f"Play at {public}/" + ("" if public == own else f" (listening at {own}/)"))
    if not options.origins and options.host in ("0.0.0.0", "::"):
        complain("Other machines will be refused until --origin names the address that they use.")
    say("Press Ctrl+C to stop.")
    sys.stdout.flush()


@asynccontextmanager
async def _rebuilding(
    backend: Backend, service: TableService, arguments: Sequence[str], built: Sequence[BuiltDocument]
) -> AsyncIterator["SourceWatch"]:
    from fateline.cli.watching import watching

    async def follow() -> None:
        while True:
            await watch.changed()
            try:
                reload = await watch.reload(None)
                complain(reload.message)
                if not reload.faulty:
                    await service.rebuilt(WatchNotice("Rebuilt.", faulty=False))
            except GameError as error:
                complain(str(error))

    service.deps.watch = WatchNotice("", faulty=False)
    async with watching(backend, arguments, built, "") as watch:
        service.deps.follow = watch.follower.follow
        task = asyncio.create_task(follow())
        try:
            yield watch
        finally:
            task.cancel()


def _language(backend: Backend, campaign_id: str, locale: str) -> str | None:
    campaign = backend.archive.latest(campaign_id)
    return locale if campaign is None else backend.archive.texts(campaign, locale).locale


def _check(options: ServeOptions) -> None:
    if options.watch and options.sealed:
        raise CommandError("--watch replays games, which --sealed forbids. Give one of them.")
    for origin in options.origins:
        try:
            normal_origin(origin)
        except ValueError as error:
            raise CommandError(f"--origin: {error}") from None
    for proxy in options.proxies:
        try:
            ipaddress.ip_network(proxy)
        except ValueError:
            raise CommandError(f"--proxy: {proxy} is not an address or a network, such as 10.0.0.0/8.") from None


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise CommandError(f"Port {port} is in use. Stop what has it, or choose another with --port.") from None
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise CommandError(f"Can't listen on {host}, port {port}: {cause}.") from None
    # Connections inherit this. asyncio would not set it, since this socket does not name its protocol.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _own_origins(host: str, listener: socket.socket) -> list[str]:
    """The origins at which this machine reaches the listener, the one to show first."""
    address, port = listener.getsockname()[:2]
    bound = ipaddress.ip_address(address)
    if bound.is_unspecified:
        names = ["::1" if bound.version == 6 else "127.0.0.1", "localhost"]
    else:
        names = [host, address, *(["localhost"] if bound.is_loopback else [])]
    bracketed = (f"[{name.partition('%')[0]}]" if ":" in name else name for name in dict.fromkeys(names))
    return [normal_origin(f"http://{name}:{port}") for name in bracketed]


def _allow_many_sockets() -> None:
    if sys.platform != "win32":
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = MOST_CONNECTIONS + _OTHER_FILES
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if most < 0 else min(wanted, most), most))
