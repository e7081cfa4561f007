"""Forwards the game host's traces to the sockets that may see them."""

from collections import OrderedDict

from msgspec.structs import replace

from fateline.table.access import may_debug
from fateline.table.dependencies import Dependencies
from fateline.table.live_tables import LiveTables
from fateline.table.protocol.debug import AiEntry, AiTrace, AiTurn
from fateline.table.protocol.frames import AiDebugFrame
from fateline.table.subscribers import frame_text

_MOST_ENTRIES = 32
"""The most in one frame. A client that finds a gap fetches the whole turn."""
_REMEMBERED_TURNS = 1000


class DebugFeed:
    def __init__(self, deps: Dependencies, live_tables: LiveTables) -> None:
        self._deps = deps
        self._live_tables = live_tables
        self._waiting: dict[str, dict[str, None]] = {}
        self._sent: OrderedDict[tuple[str, str], tuple[AiTurn, int]] = OrderedDict()

    def traced(self, table_id: str, turn_id: str) -> None:
        if self._live_tables.watched(table_id):
            if table_id not in self._waiting:
                self._deps.spawn(self._drain(table_id))
            self._waiting.setdefault(table_id, {})[turn_id] = None

    async def _drain(self, table_id: str) -> None:
        waiting = self._waiting[table_id]
        try:
            while waiting and self._deps.traces:
                turn_id = next(iter(waiting))
                del waiting[turn_id]
                if trace := await self._deps.traces.trace(table_id, turn_id):
                    await self._forward(table_id, trace)
        finally:
            del self._waiting[table_id]

    async def _forward(self, table_id: str, trace: AiTrace) -> None:
        watched, key = self._live_tables.watched(table_id), (table_id, trace.turn.id)
        summary, last = self._sent.get(key, (None, 0))
        new = [entry for entry in trace.entries if entry.number > last][-_MOST_ENTRIES:]
        if watched is None or (summary == trace.turn and not new):
            return
        self._sent[key] = trace.turn, new[-1].number if new else last
        if len(self._sent) > _REMEMBERED_TURNS:
            self._sent.popitem(last=False)
        text = frame_text(AiDebugFrame(AiTrace(trace.turn, tuple(map(self._truncated, new)))))
        async with self._live_tables.locked(watched.record) as live:
            await live.refresh()  # Another process may just have lowered a role.
            for subscriber in live.subscribers if trace.turn.session_id == live.record.session_id else ():
                if may_debug(live.record, live.record.member(subscriber.member_id)):
                    subscriber.push(text)

    def _truncated(self, entry: AiEntry) -> AiEntry:
        encoded, most = entry.text.encode(), self._deps.limits.debug_entry_bytes
        if len(encoded) <= most:
            return entry
        return replace(entry, text=encoded[:most].decode(errors="ignore"), truncated=True)
