"""The one place that opens the database and wires `Sessions` over it."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from fateline.authoring.source import Built
from fateline.cli.content import registry_of
from fateline.content.engine import Engine
from fateline.observability import JsonLinesSink
from fateline.sessions.service import Sessions
from fateline.storage import SqlStore


@dataclass(frozen=True)
class Host:
    """Clients get `sessions` and nothing else."""

    sessions: Sessions
    engine: Engine
    store: SqlStore


def open_store(database: str | None) -> SqlStore:
    """The database that `--db` names, or else an SQLite file in the user's data folder."""
    if database:
        return SqlStore(database)
    return SqlStore(platformdirs.user_data_path("fateline", appauthor=False, ensure_exists=True) / "fateline.db")


@asynccontextmanager
async def hosting(
    built: Sequence[Built], *, database: str | None = None, trace: Path | None = None, sealed: bool = False
) -> AsyncIterator[Host]:
    """Sessions of this content, stored in the database. Faulty content is refused before anything is opened."""
    engine = Engine(registry_of(built))
    async with AsyncExitStack() as stack:
        sink = stack.enter_context(JsonLinesSink(trace)) if trace else None
        store = stack.enter_context(open_store(database))
        sessions = Sessions(
            engine, persistence=store, profiles=store, executor=asyncio.to_thread, record_sink=sink, sealed=sealed
        )
        yield Host(sessions, engine, store)
