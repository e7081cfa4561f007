"""Wires the author's panel to the watch of `fateline serve`, and to the check."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial

import psutil

from fateline.authoring.source import BuiltDocument
from fateline.cli.authors import author_key, publish_watch, withdraw_watch
from fateline.cli.backend import Backend
from fateline.cli.examining import BackgroundExaminer
from fateline.cli.opening import session_at
from fateline.cli.support import CommandError
from fateline.cli.watching import SourceWatch
from fateline.content.versions import id_of
from fateline.desk.panel.games import Game
from fateline.desk.panel.panel import Panel
from fateline.server.desk_api import DeskApi

_EDITOR_POLL_SECONDS = 0.25


@asynccontextmanager
async def beside_watch(
    backend: Backend, watch: SourceWatch, content: Sequence[str], url: str, origin: str
) -> AsyncIterator[DeskApi]:
    """Commands on this machine reach the server at `url`, and browsers at `origin`."""
    try:
        key = author_key()
    except OSError as error:
        raise CommandError(f"--watch can't keep the author's key. {error.filename}: {error.strerror}.") from None
    panel = Panel(content, BackgroundExaminer, partial(session_at, backend), watch.settled)

    shown: Sequence[BuiltDocument] | None = None

    def follow() -> None:
        nonlocal shown
        if watch.built is not shown or (not watch.faults and panel.is_stale()):
            shown = watch.built
            panel.built(_games_of(backend, watch), watch.notes)
        if watch.faults:
            panel.failed(watch.faults)
        publish_watch(url, [*content, *(each.file for each in watch.built if each.file)])

    async with AsyncExitStack() as stack:
        stack.push_async_callback(panel.close)
        stack.callback(withdraw_watch)
        follow()
        watch.listeners.append(follow)
        stack.callback(watch.listeners.remove, follow)
        yield DeskApi(panel, key, origin)


async def outlive(pid: int, then: Callable[[], None]) -> None:
    """Wait until another process has ended."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            await asyncio.sleep(_EDITOR_POLL_SECONDS)
    then()


def _games_of(backend: Backend, watch: SourceWatch) -> Iterator[Game]:
    for built in watch.built:
        held_id = backend.held_ids.get(id_of(built.document) or "")
        if campaign := held_id and backend.archive.latest(held_id):
            yield Game(built, campaign, backend.engine, backend.sessions)
