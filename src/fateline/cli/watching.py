"""`--watch`, for `play` and `serve`: builds again when a source is saved, and offers what it builds."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from fateline.authoring.source import BuiltDocument
from fateline.cli.backend import Backend
from fateline.cli.build_cache import source_files
from fateline.cli.content import file_warnings, locate, read_content, registry_of
from fateline.cli.following import Follower
from fateline.cli.support import CommandError
from fateline.cli.watched_files import WatchedFiles, translations_beside
from fateline.content.consulted import consulted
from fateline.core.findings import ContentError, Finding
from fateline.storage.errors import StorageError
from fateline.terminal.context import Reload

_log = logging.getLogger("fateline.watch")
_STILL_PLAYING = "You are still playing the last version that built."
_WAITING = "Waiting for that to be mended."


class _Build(NamedTuple):
    built: Sequence[BuiltDocument]
    faults: tuple[Finding, ...]
    translations: dict[Path, bytes]

    def gist(self) -> object:
        return _documents(self.built), self.faults, self.translations


class SourceWatch:
    def __init__(
        self, backend: Backend, arguments: Sequence[str], built: Sequence[BuiltDocument], profile_id: str
    ) -> None:
        self.built = built
        """The last build that worked, which is the one in play. It is empty until one has."""
        self.faults: tuple[Finding, ...] = ()
        """Why the sources, as they are now, are not in play."""
        self.notes = [str(each) for each in file_warnings(built)]
        """What else an author should know of the build that is in play."""
        self.listeners: list[Callable[[], None]] = []
        """Called when those three are up to date: after each reload, and after a build that changes none of them."""
        self.follower = Follower(backend, built)
        self._backend, self._arguments, self._profile_id = backend, arguments, profile_id
        self._latest = _Build(built, (), _translations_of(built))
        self._warned = {each.message for each in file_warnings(built)}
        self._files, self._edited = WatchedFiles(), asyncio.Event()
        self._building, self._in_play = asyncio.Lock(), asyncio.Event()
        self._in_play.set()

    async def changed(self) -> None:
        await self._edited.wait()

    async def reload(self, session_id: str | None) -> Reload:
        self._edited.clear()
        latest, news = self._latest, []
        self.faults = latest.faults
        if not latest.faults:
            try:
                news = await self._offer(latest.built)
            except ContentError as error:
                self.faults = error.findings
        if latest is self._latest:
            self._in_play.set()
        for listener in self.listeners:
            listener()
        if self.faults:
            return Reload("\n".join([*map(str, self.faults), _STILL_PLAYING if self.built else _WAITING]), faulty=True)
        reload = (session_id and await self.caught_up(session_id)) or Reload("Rebuilt.", session_id)
        return Reload("\n".join([*news, reload.message]), reload.session_id)

    async def caught_up(self, session_id: str) -> Reload | None:
        followed = await self.follower.follow(session_id, self._profile_id, supersede=True)
        return followed and Reload(followed.message, followed.session_id)

    async def resumed(self, campaign_id: str) -> Reload | None:
        session_id = await self.follower.left_off(campaign_id, self._profile_id)
        return await self.caught_up(session_id) if session_id else None

    async def build_on_each_edit(self) -> None:
        while True:
            await self.build()
            await self._files.changed()

    async def build(self) -> None:
        """What it builds comes into play at the next `reload`."""
        async with self._building:
            latest, paths = await asyncio.to_thread(_build, self._arguments)
            await asyncio.to_thread(self._files.watch, paths)
        if latest.gist() != self._latest.gist():
            self._latest, self.faults = latest, self.faults or latest.faults
            self._in_play.clear()
            self._edited.set()
        elif self._in_play.is_set():
            for listener in self.listeners:
                listener()

    async def settled(self) -> None:
        """Build at once, and wait until that is in play or its faults are told."""
        await self.build()
        await self._in_play.wait()

    async def _drop_drafts(self) -> None:
        with suppress(StorageError):  # They are tried again after the next edit.
            await asyncio.to_thread(self._backend.archive.drop_drafts, self.follower.epochs_in_use())

    async def _offer(self, built: Sequence[BuiltDocument]) -> list[str]:
        # Before the offer, so that no request that is under way can still be starting a game on one.
        await self._drop_drafts()
        notes = await self._backend.offer(built)
        self.follower.take(built)
        warnings = file_warnings(built)
        news = [*notes, *(str(each) for each in warnings if each.message not in self._warned)]
        self.built, self.notes = built, [*notes, *map(str, warnings)]
        self._warned = {each.message for each in warnings}
        return news


def first_build(arguments: Sequence[str]) -> list[BuiltDocument]:
    """Nothing if the sources have faults, which the watch then tells. An argument that names nothing is refused."""
    try:
        registry_of(built := read_content(arguments))
    except ContentError:
        return []
    return built


@asynccontextmanager
async def watching(
    backend: Backend, arguments: Sequence[str], built: Sequence[BuiltDocument], profile_id: str
) -> AsyncIterator[SourceWatch]:
    watch = SourceWatch(backend, arguments, built, profile_id)
    if not built:
        await watch.build()
    task = asyncio.create_task(watch.build_on_each_edit())
    try:
        yield watch
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


def _build(arguments: Sequence[str]) -> tuple[_Build, set[Path]]:
    """With every path whose change may change it."""
    built: Sequence[BuiltDocument] = ()
    faults: tuple[Finding, ...] = ()
    with consulted() as paths:
        try:
            paths.update(map(Path, arguments))
            paths.update(map(locate, arguments))
            built = read_content(arguments)
        except ContentError as error:
            faults = error.findings
        except (CommandError, OSError) as error:
            faults = (Finding("unreadable_file", "", str(error), "error"),)
        except Exception as error:  # The watch must outlive it, or the next edit would go unnoticed.
            _log.exception("The build met a fault in Fateline.")
            faults = (Finding("internal_error", "", f"Fateline failed to build this: {error!r}", "error"),)
    paths.update(_files_of(built), (Path(path) for each in built for path in each.source_map.looked_at))
    return _Build(built, faults, _translations_of(built)), paths


def _files_of(built: Sequence[BuiltDocument]) -> Iterator[Path]:
    return (Path(file) for each in built for file in source_files(each))


def _translations_of(built: Sequence[BuiltDocument]) -> dict[Path, bytes]:
    found = {}
    for path in translations_beside(_files_of(built)):
        with suppress(OSError):  # An editor may be replacing it, and then another change follows.
            found[path] = path.read_bytes()
    return found


def _documents(built: Sequence[BuiltDocument]) -> object:
    return [(each.document, each.source_map.positions, _documents(each.modules)) for each in built]
