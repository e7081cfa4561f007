"""How the host uses tables: to play a run at one, or to show the snapshots of a game played elsewhere."""

import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple

from fateline.core.findings import did_you_mean
from fateline.core.reasons import GameError
from fateline.host.records import NewRun
from fateline.host.refusals import refusal
from fateline.table.protocol import problems
from fateline.table.protocol.problems import Refusal
from fateline.table.protocol.requests import Chat, NewInvite, SettingsChange
from fateline.table.service import TableService
from fateline.table.store.guests import OPERATOR_ID
from fateline.table.store.records import Principal

OPERATOR = Principal(OPERATOR_ID, "Game host")


class Links(NamedTuple):
    """`watch_url` gives the player role, which sees a mind's reasoning and can move, so it admits only one person."""

    watch_url: str | None = None
    share_url: str | None = None


class Publisher:
    """Posts a run's snapshots to a table's chat. The extension can do nothing else at that table."""

    def __init__(self, service: TableService, member: Principal, table_id: str) -> None:
        self._service = service
        self._table_id = table_id
        self.member = member

    async def take_seat(self, run_id: str) -> None:
        await self._service.perform("take_seat", self.member, table=self._table_id, run=run_id)

    async def post(self, text: str) -> bool:
        """False if the table has closed or has removed the player."""
        most, text = self._service.deps.limits.chat_length, text.strip()
        try:
            chat = Chat(secrets.token_hex(8), text if len(text) <= most else f"…{text[1 - most :]}")
            await self._service.perform("chat", self.member, chat, table=self._table_id)
        except Refusal:
            return False
        return True

    async def session_id(self) -> str:
        with suppress(Refusal):
            if table := await self._service.table(self._table_id):
                return table.session_id
        return ""


class TableGateway:
    """`new_placeholder` stores a session that stands in for a game played elsewhere, and gives its id."""

    def __init__(self, service: TableService, origin: str, new_placeholder: Callable[[], Awaitable[str]]) -> None:
        self._service = service
        self._origin = origin
        self._new_placeholder = new_placeholder
        self.announce = service.announce

    async def game_of(self, new: NewRun, *, is_native: bool) -> str | None:
        """The id of the game that a run would play. Refuses a missing or unknown game, or an unknown table."""
        if new.table_id is not None and (new.watch or new.session_id):
            raise refusal("invalid_argument", "A run at an open table takes no session, and needs no table to watch.")
        table = new.table_id and await self._service.table(new.table_id)
        if new.table_id is not None and not table:
            raise refusal("unknown_table")
        if table and table.closed:
            raise problems.refusal("table_closed")
        if not is_native:
            if new.session_id is not None:
                raise refusal("invalid_argument", "Only the native extension plays a stored session.")
            return new.game
        if table:
            if new.game not in (None, table.campaign_id) or new.seed is not None:
                raise refusal("invalid_argument", f"That table plays {table.campaign_id}, with dice of its own.")
            return table.campaign_id
        return await (self._known_game(new.game) if new.session_id is None else self._game_of_session(new.session_id))

    async def open(self, new: NewRun, *, is_native: bool) -> tuple[str, Links]:
        """A new table, and links to it."""
        service, session_id = self._service, new.session_id
        if not is_native:
            session_id = await self._new_placeholder()
        elif session_id is None:
            session = await service.deps.sessions.create_session(new.game or "", new.seed, audience="ai")
            session_id = session.session_id
        table_id = (await service.open_table(OPERATOR, session_id)).table_id
        await service.perform("change_settings", OPERATOR, SettingsChange(debug_for_players=True), table=table_id)
        own = await service.perform("invite", OPERATOR, NewInvite("player", uses=1), table=table_id)
        shared = await service.perform("invite", OPERATOR, NewInvite("spectator", uses=100), table=table_id)
        return table_id, Links(self._origin + own.url, self._origin + shared.url)

    async def add_publisher(self, table_id: str, player: str) -> Publisher:
        return Publisher(self._service, await self._service.add_ai_member(table_id, player), table_id)

    async def why_unseated(self, table_id: str, run_id: str) -> str | None:
        """Why a run may play no more at its table. None while it may, and if the database can't say."""
        try:
            table, seat = await self._service.deps.store.read(
                lambda reader: (reader.table(table_id), reader.seat(table_id, run_id))
            )
        except GameError:
            return None
        if table is None:
            return "The table was deleted."
        if table.closed:
            return "The table was closed."
        if seat is None or seat.ended_at is None:
            return None
        if table.member(seat.member_id or "") is None:
            return "The player was removed from the table."
        return "The table's owner ended the player's seat."

    async def remove_publisher(self, table_id: str, member_id: str) -> None:
        with suppress(Refusal):  # It has been removed already, or the table has closed.
            if table := await self._service.table(table_id):
                owner = Principal(table.owner.id, table.owner.name)
                await self._service.perform("remove_member", owner, table=table_id, member=member_id)

    async def _known_game(self, game: str | None) -> str:
        if game is None:
            raise refusal("invalid_argument", "Name a game, a stored session or a table.")
        games = [each.campaign_id for each in (await self._service.deps.sessions.list_campaigns()).campaigns]
        if game not in games:
            hint = did_you_mean(game, games) or f"Its games are {', '.join(sorted(games)[:20]) or 'none'}."
            raise refusal("unknown_campaign", f"The host has no game or destination named {game}. {hint.strip()}")
        return game

    async def _game_of_session(self, session_id: str) -> str:
        if await self._service.deps.store.read(lambda reader: reader.table_at(session_id)):
            raise problems.refusal("session_at_table")
        return (await self._service.deps.sessions.resume_session(session_id)).campaign_id
