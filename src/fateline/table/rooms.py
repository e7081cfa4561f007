"""The rooms and sockets of one process, and the housekeeping that keeps them in step with the other processes."""

from collections import Counter, OrderedDict
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager

from fateline.table.listeners import Backlog, Listener
from fateline.table.parts import Parts, report
from fateline.table.presenting import PAUSED
from fateline.table.protocol.frames import Close
from fateline.table.protocol.problems import refusal
from fateline.table.protocol.table import Clock
from fateline.table.room import Room
from fateline.table.store.records import Change, Credential, TableRecord, changed
from fateline.table.store.store import Writer

MOST_SOCKETS, MOST_SOCKETS_EACH = 5000, 64
_IDLE_ROOMS = 64
_UNDRIVEN_SECONDS = 15


class Rooms:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._busy: dict[str, Room] = {}
        self._idle: OrderedDict[str, Room] = OrderedDict()
        self._wanted: dict[str, int] = {}
        self._listeners: set[Listener] = set()
        self._sockets_of: Counter[str] = Counter()
        self._backlog = Backlog()

    @asynccontextmanager
    async def at(self, table: TableRecord) -> AsyncIterator[Room]:
        """Take a turn in a table's room, which knows `table` or better. Sockets get the scene that the turn leaves."""
        table_id = table.table_id
        room = self._busy.get(table_id) or self._idle.pop(table_id, None) or Room(self._parts, table)
        self._busy[table_id] = room
        room.users += 1
        try:
            async with room.lock:
                await room.take_up(table)
                try:
                    yield room
                finally:
                    await self._publish(room)
        finally:
            room.users -= 1
            self._retire_if_empty(room)

    def watched(self, table_id: str) -> Room | None:
        room = self._busy.get(table_id)
        return room if room and room.listeners else None

    def all_watched(self) -> Collection[Room]:
        return [room for room in self._busy.values() if room.listeners]

    def recognized(self, digest: str, table_id: str) -> tuple[Credential, TableRecord] | None:
        """A credential and a table, if that credential has a socket there. Both are checked at every poll."""
        if room := self._busy.get(table_id):
            for listener in room.listeners:
                if listener.digest == digest and not listener.closed.is_set():
                    return listener.credential, room.table
        return None

    def admit(self, credential: Credential) -> Listener:
        member_id, limits = credential.principal.id, self._parts.limits
        if len(self._listeners) >= MOST_SOCKETS or self._sockets_of[member_id] >= MOST_SOCKETS_EACH:
            raise refusal("rate_limited", "Too many sockets are open.")
        listener = Listener(credential, limits, self._backlog, self._parts.timing.monotonic() + limits.connect_seconds)
        self._listeners.add(listener)
        self._sockets_of[member_id] += 1
        return listener

    def dismiss(self, listener: Listener, table_id: str) -> None:
        listener.close(None)
        self._listeners.remove(listener)
        self._sockets_of[listener.member_id] -= 1
        if not self._sockets_of[listener.member_id]:
            del self._sockets_of[listener.member_id]
        room = self._busy.get(table_id)
        if room is None or listener not in room.listeners:
            return
        room.listeners.remove(listener)
        room.company.left(listener)
        self._retire_if_empty(room)
        driven = (listener.member_id, listener.clock_id)
        if listener.clock_id and not any((each.member_id, each.clock_id) == driven for each in room.listeners):
            self._parts.spawn(self._pause(room.table, Clock(0, *driven)))

    def moved(self, table_id: str, version: int) -> None:
        """Catch up with a change that another process may have made."""
        room = self._busy.get(table_id)
        if room is not None and version > room.table.version:
            if table_id not in self._wanted:
                self._parts.spawn(self._catch_up(room.table))
            self._wanted[table_id] = max(version, self._wanted.get(table_id, 0))

    def signed_out(self, digests: Collection[str]) -> None:
        for listener in self._listeners:
            if listener.digest in digests:
                listener.close(Close.SIGNED_OUT)

    def expire(self) -> None:
        now = self._parts.timing.monotonic()
        for listener in self._listeners:
            if listener.deadline <= now:
                listener.close(Close.SILENT if listener.has_asked else Close.POLICY)
        for room in self.all_watched():
            room.company.expire(now)
            # Its page may have gone while no server was there to see the socket close.
            if room.table.clock.speed and not room.users and now - room.changed_at >= _UNDRIVEN_SECONDS:
                room.changed_at = now
                self._parts.spawn(self._pause(room.table, room.table.clock, room.table.stamp))

    async def poll(self) -> None:
        """Find what no signal brought."""
        if not self._listeners:
            return
        table_ids, now = list(self._busy), self._parts.timing.time()
        digests = {listener.digest for listener in self._listeners}
        versions, good = await self._parts.store.read(
            lambda reader: (reader.versions(table_ids), reader.unexpired(digests, now))
        )
        self.signed_out(digests - good)
        for table_id, version in versions.items():
            self.moved(table_id, version)

    async def _catch_up(self, table: TableRecord) -> None:
        async with self.at(table) as room:
            if self._wanted.pop(table.table_id) > room.table.version and room.listeners:
                await room.refresh()

    async def _pause(self, known: TableRecord, driver: Clock, stamp: int | None = None) -> None:
        def applies(table: TableRecord) -> bool:
            clock = table.clock
            is_driver = (clock.driver_id, clock.clock_id) == (driver.driver_id, driver.clock_id)
            return clock.speed > 0 and is_driver and stamp in (None, table.stamp)

        def work(_: Writer, table: TableRecord) -> tuple[Change | None, None]:
            return changed(table, self._parts.now(), None, clock=PAUSED) if applies(table) else None, None

        async with self.at(known) as room:
            await room.refresh()
            if applies(room.table):
                await room.edit(work)

    async def _publish(self, room: Room) -> None:
        try:
            await room.publish()
        except Exception as error:  # What was stored stands, and a socket that reconnects will find it.
            report(error)
            room.close_all(Close.FAILED)
        if not room.is_published:  # Others get a turn first, or a quick clock on another process could hold them up.
            self._parts.spawn(self._publish_again(room.table))

    async def _publish_again(self, table: TableRecord) -> None:
        async with self.at(table):
            pass

    def _retire_if_empty(self, room: Room) -> None:
        if not room.users and not room.listeners:
            self._idle[room.table.table_id] = self._busy.pop(room.table.table_id)
            if len(self._idle) > _IDLE_ROOMS:
                self._idle.popitem(last=False)
