"""The rooms and sockets of one process, and the housekeeping that keeps them in step with the other processes."""

from collections import Counter, OrderedDict
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager

from fateline.table.dependencies import Dependencies, report
from fateline.table.live_table import LiveTable
from fateline.table.protocol.frames import Close
from fateline.table.protocol.problems import refusal
from fateline.table.protocol.table import PAUSED, Clock
from fateline.table.store.records import Change, Credential, TableRecord, changed
from fateline.table.store.store import Writer
from fateline.table.subscribers import Backlog, Subscriber

MOST_SOCKETS, MOST_SOCKETS_EACH = 5000, 64
_IDLE_TABLES = 64
_UNDRIVEN_SECONDS = 15


class LiveTables:
    def __init__(self, deps: Dependencies) -> None:
        self._deps = deps
        self._busy: dict[str, LiveTable] = {}
        self._idle: OrderedDict[str, LiveTable] = OrderedDict()
        self._wanted: dict[str, int] = {}
        self._subscribers: set[Subscriber] = set()
        self._sockets_of: Counter[str] = Counter()
        self._backlog = Backlog()

    @asynccontextmanager
    async def locked(self, table: TableRecord) -> AsyncIterator[LiveTable]:
        """Take a turn in a table's room, which knows `table` or better. Sockets get the scene that the turn leaves."""
        table_id = table.table_id
        live = self._busy.get(table_id) or self._idle.pop(table_id, None) or LiveTable(self._deps, table)
        self._busy[table_id] = live
        live.users += 1
        try:
            async with live.lock:
                await live.take_up(table)
                try:
                    yield live
                finally:
                    await self._publish(live)
        finally:
            live.users -= 1
            self._retire_if_empty(live)

    def watched(self, table_id: str) -> LiveTable | None:
        live = self._busy.get(table_id)
        return live if live and live.subscribers else None

    def all_watched(self) -> Collection[LiveTable]:
        return [live for live in self._busy.values() if live.subscribers]

    def recognized(self, digest: str, table_id: str) -> tuple[Credential, TableRecord] | None:
        """A credential and a table, if that credential has a socket there. Both are checked at every poll."""
        if live := self._busy.get(table_id):
            for subscriber in live.subscribers:
                if subscriber.digest == digest and not subscriber.closed.is_set():
                    return subscriber.credential, live.record
        return None

    def admit(self, credential: Credential) -> Subscriber:
        member_id, limits = credential.principal.id, self._deps.limits
        if len(self._subscribers) >= MOST_SOCKETS or self._sockets_of[member_id] >= MOST_SOCKETS_EACH:
            raise refusal("rate_limited", "Too many sockets are open.")
        subscriber = Subscriber(
            credential, limits, self._backlog, self._deps.timing.monotonic() + limits.connect_seconds
        )
        self._subscribers.add(subscriber)
        self._sockets_of[member_id] += 1
        return subscriber

    def dismiss(self, subscriber: Subscriber, table_id: str) -> None:
        subscriber.close(None)
        self._subscribers.remove(subscriber)
        self._sockets_of[subscriber.member_id] -= 1
        if not self._sockets_of[subscriber.member_id]:
            del self._sockets_of[subscriber.member_id]
        live = self._busy.get(table_id)
        if live is None or subscriber not in live.subscribers:
            return
        live.subscribers.remove(subscriber)
        live.presence.left(subscriber)
        self._retire_if_empty(live)
        driven = (subscriber.member_id, subscriber.clock_id)
        if subscriber.clock_id and not any((each.member_id, each.clock_id) == driven for each in live.subscribers):
            self._deps.spawn(self._pause(live.record, Clock(0, *driven)))

    def moved(self, table_id: str, version: int) -> None:
        """Catch up with a change that another process may have made."""
        live = self._busy.get(table_id)
        if live is not None and version > live.record.version:
            if table_id not in self._wanted:
                self._deps.spawn(self._catch_up(live.record))
            self._wanted[table_id] = max(version, self._wanted.get(table_id, 0))

    def signed_out(self, digests: Collection[str]) -> None:
        for subscriber in self._subscribers:
            if subscriber.digest in digests:
                subscriber.close(Close.SIGNED_OUT)

    def expire(self) -> None:
        now = self._deps.timing.monotonic()
        for subscriber in self._subscribers:
            if subscriber.deadline <= now:
                subscriber.close(Close.SILENT if subscriber.has_sent_connect else Close.POLICY)
        for live in self.all_watched():
            live.presence.expire(now)
            # Its page may have gone while no server was there to see the socket close.
            if live.record.clock.speed and not live.users and now - live.changed_at >= _UNDRIVEN_SECONDS:
                live.changed_at = now
                self._deps.spawn(self._pause(live.record, live.record.clock, live.record.stamp))

    async def poll(self) -> None:
        """Find what no signal brought."""
        if not self._subscribers:
            return
        table_ids, now = list(self._busy), self._deps.timing.time()
        digests = {subscriber.digest for subscriber in self._subscribers}
        versions, good = await self._deps.store.read(
            lambda reader: (reader.versions(table_ids), reader.unexpired(digests, now))
        )
        self.signed_out(digests - good)
        for table_id, version in versions.items():
            self.moved(table_id, version)

    async def _catch_up(self, table: TableRecord) -> None:
        async with self.locked(table) as live:
            if self._wanted.pop(table.table_id) > live.record.version and live.subscribers:
                await live.refresh()

    async def _pause(self, known: TableRecord, driver: Clock, stamp: int | None = None) -> None:
        def applies(table: TableRecord) -> bool:
            clock = table.clock
            is_driver = (clock.driver_id, clock.clock_id) == (driver.driver_id, driver.clock_id)
            return clock.speed > 0 and is_driver and stamp in (None, table.stamp)

        def work(_: Writer, table: TableRecord) -> tuple[Change | None, None]:
            return changed(table, self._deps.now(), None, clock=PAUSED) if applies(table) else None, None

        async with self.locked(known) as live:
            await live.refresh()
            if applies(live.record):
                await live.edit(work)

    async def _publish(self, live: LiveTable) -> None:
        try:
            await live.publish()
        except Exception as error:  # What was stored stands, and a socket that reconnects will find it.
            report(error)
            live.close_all(Close.FAILED)
        if not live.is_published:  # Others get a turn first, or a quick clock on another process could hold them up.
            self._deps.spawn(self._publish_again(live.record))

    async def _publish_again(self, table: TableRecord) -> None:
        async with self.locked(table):
            pass

    def _retire_if_empty(self, live: LiveTable) -> None:
        if not live.users and not live.subscribers:
            self._idle[live.record.table_id] = self._busy.pop(live.record.table_id)
            if len(self._idle) > _IDLE_TABLES:
                self._idle.popitem(last=False)
