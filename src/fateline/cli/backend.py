"""The one place that opens the database and wires `Sessions` over it."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from fateline.authoring.source import BuiltDocument
from fateline.cli.content import translated_registry
from fateline.cli.holdings import notes_on
from fateline.cli.support import CommandError, complain
from fateline.content.engine import Engine
from fateline.content.holdings import ids_of
from fateline.content.registry import Registry
from fateline.content.versions import id_of
from fateline.core.assets import MISSING
from fateline.observability import JsonLinesSink
from fateline.sessions.ports import Executor
from fateline.sessions.service import Sessions
from fateline.storage import SqlArchive, SqlStore
from fateline.storage.connecting import file_of, url_of
from fateline.storage.privacy import data_folder


@dataclass(frozen=True)
class Backend:
    """An open database with its engine and sessions. Clients get `sessions` and nothing else."""

    sessions: Sessions
    engine: Engine
    store: SqlStore
    archive: SqlArchive
    games: list[str]
    """The ids of the games that were loaded: not those that only the database holds, nor the modules of packs."""
    held_ids: dict[str, str]
    """For each id in the content, the id that the database holds that game under."""
    is_watched: bool = False
    """Whether its content is an author's draft, which need not be kept once it is replaced."""

    async def offer(self, built: Sequence[BuiltDocument]) -> list[str]:
        """Archive content and offer it in this process from now on. Returns notes. Raises `ContentError`."""
        faults: list[str] = []
        notes = await asyncio.to_thread(
            lambda: self.host(built, translated_registry(built, faults.append), insist=True)
        )
        return [*faults, *notes]

    def host(self, built: Sequence[BuiltDocument], registry: Registry, *, insist: bool = False) -> list[str]:
        notes = notes_on(self.archive.holdings(registry))
        notes += (
            f"{name}: another version has been published since, and is offered. Publish this one to go back."
            for name in self.archive.host(registry, insist=insist, is_draft=self.is_watched)
        )
        self.held_ids.update(ids_of(self.archive.holdings(registry)))
        named = {id_of(each.document) for each in built}
        self.games[:] = (
            self.held_ids[each.id] for each in registry.games() if each.id in named or not each.listing.hidden
        )
        return notes


def open_store(database: str | None, *, must_exist: bool = False) -> SqlStore:
    """The database that `--db` names, or else an SQLite file in the user's data folder."""
    if not database:
        return SqlStore(data_folder() / "fateline.db")
    if must_exist and (file := file_of(url_of(database))) and not file.exists():
        raise CommandError(f"{file}: there is no such database.")
    return SqlStore(database)


@asynccontextmanager
async def open_backend(
    built: Sequence[BuiltDocument],
    *,
    database: str | None = None,
    trace: Path | None = None,
    sealed: bool = False,
    must_exist: bool = False,
    cached: bool = True,
    watched: bool = False,
    executor: Executor = asyncio.to_thread,
) -> AsyncIterator[Backend]:
    """Sessions of this content and of all that is published, stored in the database, which archives the content.

    Faulty content is refused before anything is opened.
    """
    registry = translated_registry(built)
    for warning in registry.warnings:
        if warning.code in ("pack_override_unexpected", *MISSING):  # Nothing in play would say why.
            complain(str(warning))
    async with AsyncExitStack() as stack:
        sink = stack.enter_context(JsonLinesSink(trace)) if trace else None
        store = stack.enter_context(open_store(database, must_exist=must_exist))
        archive = SqlArchive(store)
        engine = Engine(archive)
        sessions = Sessions(
            engine,
            persistence=store,
            profiles=store,
            channel=archive,
            executor=executor,
            record_sink=sink,
            cache_limit=1000 if cached else 0,
            sealed=sealed,
        )
        backend = Backend(sessions, engine, store, archive, [], {}, watched)
        for note in backend.host(built, registry):
            complain(note)
        yield backend
