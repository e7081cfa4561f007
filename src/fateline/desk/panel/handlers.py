"""Answers the panel's routes. Whoever calls these has checked the author's key."""

import secrets

from fateline.desk.examination import NoAnswer
from fateline.desk.inspection import full_name
from fateline.desk.panel import protocol as wire
from fateline.desk.panel.panel import Panel
from fateline.sessions.transfer import set_aside
from fateline.table.calls import Call
from fateline.table.protocol.problems import refusal
from fateline.table.protocol.table import Acted, SessionChanged
from fateline.table.store.records import TableRecord

_TICKET_SECONDS = 300
_ASIDE = "Game set aside"
_FORCED = "No seed was found for the dice of this route, so its turns can't be taken back."


class Handlers:
    def __init__(self, panel: Panel, key: str, origin: str) -> None:
        """`origin` is where browsers reach the server."""
        self._panel = panel
        self._key = key
        self._origin = origin
        self._tickets: dict[str, tuple[float, wire.Destination]] = {}
        self._arrivals: dict[str, int] = {}
        """Where the last one stands in each table's log."""

    async def show(self, call: Call) -> wire.Shown:
        """A URL passes through an editor's logs and a command line, so it has a ticket in place of the key."""
        destination = await self._panel.destination(call.body.story, call.body.target)
        if self._panel.pages:
            page = self._panel.pages[-1]
            page.destination = destination
            page.has_news.set()
            return wire.Shown(None)
        now, ticket = call.deps.timing.monotonic(), secrets.token_urlsafe(24)
        self._tickets = {name: each for name, each in self._tickets.items() if each[0] > now}
        self._tickets[ticket] = now + _TICKET_SECONDS, destination
        return wire.Shown(f"{self._origin}/#play={ticket}")

    async def redeem(self, call: Call) -> wire.Admission:
        found = self._tickets.pop(call.body.ticket, None)
        if found is None or found[0] <= call.deps.timing.monotonic():
            raise refusal("invalid_grant")
        return wire.Admission(self._key, found[1])

    async def inspect(self, call: Call) -> wire.Inspection:
        return await self._panel.game(call.table.campaign_id).inspect(call.table.session_id)

    async def passage(self, call: Call) -> wire.Places:
        game = self._panel.game(call.table.campaign_id)
        return wire.Places(await game.places(call.table.session_id, call.body, self._panel.sources))

    async def choice(self, call: Call) -> wire.Places:
        game = self._panel.game(call.table.campaign_id)
        return wire.Places([await game.place_of_choice(call.table.session_id, call.body.action_id)])

    async def source(self, call: Call) -> wire.SourceFile:
        if (file := full_name(call.body.file)) not in self._panel.sources:
            raise NoAnswer("That file is not among the sources that were built.")
        return wire.SourceFile(file, self._panel.sources[file])

    async def chart(self, call: Call) -> wire.Chart:
        return wire.Chart(await self._panel.chart(call.query.campaign_id))

    async def arrive(self, call: Call) -> wire.Arrived:
        """The new game takes the place of the table's, which is saved unless it was itself only an arrival."""
        call.check(call.table)
        arrival, state = await self._panel.arrival(call.table.campaign_id, call.body.target)
        async with call.locked_table() as live:
            await live.refresh()
            call.check(live.record)
            is_kept = (await live.snapshot(call.locale)).move_count > 0 and await self._was_played(call, live.record)
            if is_kept:
                await set_aside(call.deps.sessions, live.record.session_id, call.principal.id, _ASIDE)
            old, handle = live.record, await self._panel.open_session(state, call.principal.id)
            await live.switch(SessionChanged("branch", handle.session_id), handle, call.author, call.check)
            self._arrivals[call.table.table_id], scene_seq = live.record.seq, live.record.scene_seq
        if old.ended and not is_kept:  # A table keeps every finished game, which would fill the shelf.
            await call.deps.store.write(lambda writer: writer.games.remove(call.principal.id, old.session_id))
        notes = (arrival.note, _FORCED if arrival.labels and handle.undo_at is None else "")
        return wire.Arrived(handle.session_id, scene_seq, arrival.labels, " ".join(filter(None, notes)), is_kept)

    async def _was_played(self, call: Call, table: TableRecord) -> bool:
        """Since the last arrival, if one is known. The log tells, since an edit makes the game itself anew."""
        if (since := self._arrivals.get(table.table_id)) is None:
            return True
        entries = await call.deps.store.read(lambda reader: reader.entries(table.table_id, since, table.seq))
        return any(isinstance(each.event, Acted) for each in entries)
