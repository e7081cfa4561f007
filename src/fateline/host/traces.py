"""Stores and reads minds' traces. They are written in background batches, so that a turn never waits for them."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Row, select

from fateline.host.leases import FencedOut, LeaseStore
from fateline.host.records import Run, SortableIds
from fateline.host.redaction import Redactor
from fateline.sessions.ports import SystemClock
from fateline.storage import StorageError
from fateline.storage.database import Database
from fateline.storage.tables.host import ai_entries, ai_turns, leases, runs
from fateline.table.protocol.debug import AiEntry, AiTrace, AiTurn, AiUsage

LONGEST_ENTRY = 256 * 1024
MOST_ENTRIES = 1000
TURNS_KEPT = 50_000
_BATCH_SECONDS = 0.05
_PRUNED_AT_ONCE = 500

_log = logging.getLogger(__name__)


class StoredTraces:
    """Reads traces. It works in any process, whether or not that is the host."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def turns(self, table_id: str, before: str | None, limit: int) -> Sequence[AiTurn]:
        query = select(ai_turns).filter_by(table_id=table_id).order_by(ai_turns.c.turn_id.desc()).limit(limit)
        page = query.where(ai_turns.c.turn_id < before) if before else query
        return await self._database.read(lambda connection: [_turn_of(row) for row in connection.execute(page)])

    async def trace(self, table_id: str, turn_id: str) -> AiTrace | None:
        return next(iter(await self._traces(ai_turns.c.table_id == table_id, ai_turns.c.turn_id == turn_id)), None)

    async def of_run(self, run_id: str, after: str | None, limit: int) -> list[AiTrace]:
        return await self._traces(ai_turns.c.run_id == run_id, ai_turns.c.turn_id > (after or ""), limit=limit)

    async def _traces(self, *conditions: ColumnElement[bool], limit: int = 1) -> list[AiTrace]:
        def work(connection: Connection) -> list[AiTrace]:
            rows = connection.execute(select(ai_turns).where(*conditions).order_by("turn_id").limit(limit)).all()
            query = select(ai_entries).where(ai_entries.c.turn_id.in_([row.turn_id for row in rows]))
            entries = defaultdict(list)
            for turn_id, *entry in connection.execute(query.order_by("turn_id", "number")):
                entries[turn_id].append(AiEntry(*entry))
            return [AiTrace(_turn_of(row), tuple(entries[row.turn_id])) for row in rows]

        return await self._database.read(work)


class TraceWriter:
    """Writes one run's traces. A batch that fails is kept, and retried with the next."""

    def __init__(
        self, store: LeaseStore, redactor: Redactor, run: Run, ids: SortableIds, announce: Callable[[str, str], None]
    ) -> None:
        self.redactor = redactor
        self.turns = 0
        self._store = store
        self._run = run
        self._ids = ids
        self._announce = announce
        self._changed: dict[TurnTrace, None] = {}
        self._flushing: asyncio.Task[None] | None = None

    def begin(self, session_id: str) -> "TurnTrace":
        run = self._run
        row = {"turn_id": self._ids.new(), "run_id": run.run_id, "table_id": run.table_id, "mind": run.mind}
        unused = dict.fromkeys(("model", "input_tokens", "output_tokens"))
        when = {"session_id": self.redactor.storable(session_id, 128), "started_at": SystemClock().now()}
        return TurnTrace(self, row | unused | when | {"status": "running"})

    def mark_changed(self, turn: "TurnTrace") -> None:
        self._changed[turn] = None
        if self._flushing is None or self._flushing.done():
            self._flushing = asyncio.create_task(self._flush(_BATCH_SECONDS))

    async def drain(self) -> None:
        if self._flushing is not None:
            await self._flushing
        await self._flush(0)

    async def _flush(self, pause: float) -> None:
        while self._changed:
            await asyncio.sleep(pause)
            batch, self._changed = self._changed, {}
            try:
                await self._write(list(batch))
            except (StorageError, FencedOut) as error:
                _log.warning("The trace of run %s was not stored: %r", self._run.run_id, error)
                self._changed = batch | self._changed
                return

    async def _write(self, batch: "list[TurnTrace]") -> None:
        rows, count = [dict(turn.row) for turn in batch], self.turns
        entries = [entry for turn in batch for entry in turn.entries]
        ids = [row["turn_id"] for row in rows]

        def work(connection: Connection) -> None:
            # Check what is already stored, so that a batch is safe to retry after a lost acknowledgement.
            known = set(connection.scalars(select(ai_turns.c.turn_id).where(ai_turns.c.turn_id.in_(ids))))
            keys = select(ai_entries.c.turn_id, ai_entries.c.number).where(ai_entries.c.turn_id.in_(known))
            stored = {tuple(key) for key in connection.execute(keys)}
            for row in rows:
                if row["turn_id"] in known:
                    connection.execute(ai_turns.update().filter_by(turn_id=row["turn_id"]).values(row))
            if new_turns := [row for row in rows if row["turn_id"] not in known]:
                connection.execute(ai_turns.insert(), new_turns)
            if new_entries := [entry for entry in entries if (entry["turn_id"], entry["number"]) not in stored]:
                connection.execute(ai_entries.insert(), new_entries)
            connection.execute(runs.update().filter_by(run_id=self._run.run_id).values(turns=count))

        await self._store.write(work)
        for row in rows:
            if row["table_id"] is not None:
                self._announce(row["table_id"], row["turn_id"])


class TurnTrace:
    """The `Trace` that a mind is given."""

    def __init__(self, writer: TraceWriter, row: dict[str, Any]) -> None:
        self._writer = writer
        self.row = row
        self.entries: list[dict[str, Any]] = []

    def add(self, kind: str, text: str) -> None:
        if self.row["status"] == "running" and len(self.entries) < MOST_ENTRIES - 2:
            self._append(kind, text)
        elif self.row["status"] == "running" and len(self.entries) == MOST_ENTRIES - 2:
            self._append("omitted", "This turn's later entries were not kept.")

    def usage(self, model: str, input_tokens: int, output_tokens: int) -> None:
        self.row["model"] = self._writer.redactor.storable(model, 200)
        for name, count in (("input_tokens", input_tokens), ("output_tokens", output_tokens)):
            self.row[name] = min((self.row[name] or 0) + max(0, int(count)), 2**53 - 1)
        self._writer.mark_changed(self)

    def end(self, kind: Literal["decision", "illegal", "halted"], text: str) -> None:
        self.row["status"] = "done" if kind == "decision" else "failed"
        self._writer.turns += kind != "halted"
        self._append(kind, text)

    def _append(self, kind: str, text: str) -> None:
        storable = self._writer.redactor.storable
        kept = storable(text, LONGEST_ENTRY + 1)
        entry = {"kind": storable(kind, 40), "text": kept[:LONGEST_ENTRY], "truncated": len(kept) > LONGEST_ENTRY}
        self.entries.append({"turn_id": self.row["turn_id"], "number": len(self.entries) + 1} | entry)
        self._writer.mark_changed(self)


async def prune(database: Database, store: LeaseStore) -> None:
    """Delete the traces of runs that have ended and have no turn among the latest `TURNS_KEPT`."""
    turn_id, run_id = ai_turns.c.turn_id, ai_turns.c.run_id

    def outdated(connection: Connection) -> Sequence[str]:
        cutoff = connection.scalar(select(turn_id).order_by(turn_id.desc()).offset(TURNS_KEPT).limit(1))
        if cutoff is None:
            return ()
        wanted = select(run_id).where(turn_id > cutoff).union(select(leases.c.run_id))
        return connection.scalars(select(turn_id).where(turn_id <= cutoff, run_id.not_in(wanted))).all()

    def delete(ids: Sequence[str], connection: Connection) -> None:
        for table in (ai_entries, ai_turns):
            connection.execute(table.delete().where(table.c.turn_id.in_(ids)))

    ids = await database.read(outdated)
    for start in range(0, len(ids), _PRUNED_AT_ONCE):  # In pieces, so that no move waits long for the database.
        await store.write(partial(delete, ids[start : start + _PRUNED_AT_ONCE]))


def _turn_of(row: Row[Any]) -> AiTurn:
    usage = None if row.input_tokens is None else AiUsage(row.input_tokens, row.output_tokens)
    return AiTurn(row.turn_id, row.run_id, row.session_id, row.status, row.mind, row.model, usage, row.started_at)
