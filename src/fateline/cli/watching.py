"""`--watch`, for `play` and `serve`: build again when a source is saved, and play back to the same point."""

import asyncio
import os
import re
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import msgspec
from watchfiles import awatch

from fateline.authoring.source import BuiltDocument
from fateline.cli.backend import Backend
from fateline.cli.build_cache import source_files
from fateline.cli.content import file_warnings, read_content
from fateline.cli.opening import session_at
from fateline.cli.support import CommandError
from fateline.content.files import source_suffixes
from fateline.content.po import FOLDER
from fateline.core.assets import TYPES
from fateline.core.engine import silenced
from fateline.core.findings import ContentError, Finding, quoted
from fateline.core.reasons import GameError
from fateline.core.state import GameState
from fateline.replay.fixtures import Fixture, fixture_of
from fateline.replay.running import steps
from fateline.sessions.transfer import session_state
from fateline.terminal.context import Reload
from fateline.terminal.terminal import counted

_WATCHED = (*source_suffixes(), ".json", ".po", *TYPES)
_STILL_PLAYING = "You are still playing the last version that built."


class SourceWatch:
    def __init__(
        self, backend: Backend, arguments: Sequence[str], built: Sequence[BuiltDocument], profile_id: str
    ) -> None:
        self._backend = backend
        self._arguments = arguments
        self._profile_id = profile_id
        self._folders = _folders_of(built)
        self.built = built
        """The last build that worked, which is the one in play."""
        self.faults: tuple[Finding, ...] = ()
        """Why the sources, as they are now, are not in play."""
        self.listeners: list[Callable[[], None]] = []
        """Called after each reload, when `built` and `faults` are up to date."""
        self._latest: Sequence[BuiltDocument] | ContentError = built
        """What the sources last built to, or else their faults."""
        self._translations = _translations_in(self._folders)
        self._warned = {each.message for each in file_warnings(built)}
        self._edited = asyncio.Event()
        self._stopped_replays: dict[str, tuple[GameState, Fixture]] = {}
        """By session: where a replay stopped and its route, so that the whole route is tried after the next edit."""
        self._replaced: dict[str, str] = {}
        """The games whose source the last edit wrote over with another game, and that game."""

    async def changed(self) -> None:
        await self._edited.wait()

    async def reload(self, session_id: str | None) -> Reload:
        self._edited.clear()
        latest, before = self._latest, dict(self._backend.held_ids)
        try:
            if isinstance(latest, ContentError):
                raise latest
            notes = await self._backend.offer(latest)
            self.built, self.faults = latest, ()
        except ContentError as error:
            self.faults = error.findings
            return Reload(f"{error}\n{_STILL_PLAYING}", faulty=True)
        finally:
            for listener in self.listeners:
                listener()
        warnings = file_warnings(latest)
        notes += (str(each) for each in warnings if each.message not in self._warned)
        self._warned = {each.message for each in warnings}
        self._replaced = {old: new for name, old in before.items() if (new := self._backend.held_ids[name]) != old}
        reload = Reload("Rebuilt.") if session_id is None else await self.replayed(session_id, self._profile_id)
        return Reload("\n".join([*notes, reload.message]), reload.session_id)

    def without_folders(self, message: str) -> str:
        """The message without the folders of the sources, which readers on other machines must not learn."""
        files = [*map(Path, self._arguments), *(folder / "file" for folder in self._folders)]
        spellings = (each for file in files for each in (file, file.absolute(), file.resolve()))
        folders = {f"{folder}{os.sep}" for each in spellings for folder in each.parents if folder.name}
        known = "|".join(map(re.escape, sorted(folders, key=len, reverse=True)))
        return re.sub(rf"(?<![^\s\"'(])(?:{known})", "", message)

    async def follow(self, stop: asyncio.Event) -> None:
        """Build after each edit, until `stop` is set."""
        while not stop.is_set():
            folders, checked = self._watched(), False
            async for changes in awatch(
                *folders,
                watch_filter=lambda _, path: _may_matter(Path(path)),
                recursive=False,
                stop_event=stop,
                rust_timeout=250,
                yield_on_timeout=True,
            ):
                # The first round always builds, in case of an edit made before the watch began.
                if changes or not checked:
                    await self._build()
                checked = True
                if self._watched() != folders:
                    break

    def _watched(self) -> set[Path]:
        return {each for folder in self._folders for each in (folder, folder / FOLDER) if each.is_dir()}

    async def _build(self) -> None:
        latest: Sequence[BuiltDocument] | ContentError
        try:
            latest = await asyncio.to_thread(read_content, self._arguments)
            self._folders = self._folders | _folders_of(latest)
        except ContentError as error:
            latest = error
        except (CommandError, OSError) as error:
            latest = ContentError([Finding("unreadable_file", "", str(error), "error")])
        translations = await asyncio.to_thread(_translations_in, self._folders)
        if _comparable(latest) != _comparable(self._latest) or translations != self._translations:
            self._latest, self._translations = latest, translations
            self._edited.set()

    async def replayed(self, session_id: str, profile_id: str) -> Reload:
        engine = silenced(self._backend.engine)
        state = (await session_state(self._backend.sessions, session_id)).state
        if other := self._replaced.get(state.campaign_id):
            started = await self._backend.sessions.create_session(other, profile_id=profile_id)
            return Reload("Rebuilt. This is another game, so it starts afresh.", started.session_id)
        latest = engine.content.latest(state.campaign_id)
        if latest is None or latest.version == state.campaign_version:
            return Reload("Rebuilt.", session_id)
        stopped = self._stopped_replays.pop(session_id, None)
        try:
            unmoved = stopped and engine.serialize(stopped[0]) == engine.serialize(state)
            route = stopped[1] if stopped and unmoved else fixture_of(engine, state, "watch")
        except GameError:
            return Reload("Rebuilt. This game was converted from other content, so it is not replayed.", session_id)
        moves = tuple(each for each in route.submissions if each.adopt is None)
        route = msgspec.structs.replace(route, campaign_version=latest.version, submissions=moves)
        message, stopped = f"Rebuilt, and replayed {counted(len(moves), 'move')}.", None
        for state, decision, _ in steps(engine, route):
            if decision is not None and not decision.accepted:
                refused = f"{quoted(decision.action_id)} is now refused [{decision.reason}]"
                message = f"Rebuilt, and replayed {decision.index} of {counted(len(moves), 'move')}: {refused}."
                stopped = (state, route)
                break
        session_id = (await session_at(self._backend, state, profile_id)).session_id
        if stopped:
            self._stopped_replays[session_id] = stopped
        return Reload(message, session_id)


@asynccontextmanager
async def watching(
    backend: Backend, arguments: Sequence[str], built: Sequence[BuiltDocument], profile_id: str
) -> AsyncIterator[SourceWatch]:
    watch, stop = SourceWatch(backend, arguments, built, profile_id), asyncio.Event()
    task = asyncio.create_task(watch.follow(stop))
    try:
        yield watch
    finally:
        stop.set()
        await task


def _folders_of(built: Sequence[BuiltDocument]) -> set[Path]:
    # Editors often save by replacing the file, which only a watch on its folder sees.
    folders = {Path(file).absolute().parent for each in built for file in source_files(each)}
    looked_at = (Path(path) for each in built for path in each.source_map.looked_at)
    return folders | {path if path.is_dir() else path.resolve().parent for path in looked_at}


def _may_matter(path: Path) -> bool:
    """A folder that comes or goes may hold the story's pictures."""
    return path.name.lower().endswith(_WATCHED) or not path.suffix or path.is_dir()


def _translations_in(folders: set[Path]) -> dict[Path, bytes]:
    found = {}
    for path in (path for folder in folders for path in (folder / FOLDER).glob("[!.]*.po")):
        with suppress(OSError):  # An editor may be replacing it, and then another change follows.
            found[path] = path.read_bytes()
    return found


def _comparable(latest: Sequence[BuiltDocument] | ContentError) -> object:
    if isinstance(latest, ContentError):
        return latest.findings
    return [(each.document, _comparable(each.modules)) for each in latest]
