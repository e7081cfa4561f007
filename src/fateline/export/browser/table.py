"""Runs the table service for an export's one player, at the session played last, so that all tabs show one game."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, nullcontext, suppress
from datetime import datetime, timedelta
from typing import Any, cast

import msgspec
from msgspec.structs import replace

from fateline.content.engine import Engine
from fateline.core.campaign import Campaign
from fateline.core.canonical import hash_of
from fateline.core.ids import IdSource
from fateline.core.reasons import GameError
from fateline.core.results import Params
from fateline.core.state import GameState
from fateline.export.browser.editions import Editions
from fateline.export.browser.records import Records, RecordsError, TextsByKey
from fateline.export.browser.store import BrowserStore, SessionListing, key_of
from fateline.export.browser.table_store import PLAYER, TABLE_ID, SoloTableStore
from fateline.sessions.errors import call_storage
from fateline.sessions.ports import RandomRecordIds, SessionRecord, SystemClock, TurnRecord
from fateline.sessions.service import Sessions
from fateline.sessions.transfer import set_aside, trial_state
from fateline.table.encoding import EncodedSnapshot
from fateline.table.protocol.problems import Refusal, game_refusal, refusal
from fateline.table.protocol.replies import ActionReply, Bootstrap
from fateline.table.protocol.requests import NewTable
from fateline.table.protocol.routes import BY_NAME
from fateline.table.protocol.table import Entry
from fateline.table.service import TableService
from fateline.table.store.guests import StoredGame
from fateline.table.store.records import TableRecord
from fateline.table.store.store import Store

_SHELF_ROUTES = {"shelf", "list_games", "list_saves", "delete_save", "open_table"}
_SHELF_ROUTES |= {"download_save", "download_game", "import_save"}
_TABLE_ROUTES = {"bootstrap", "history", "story", "act", "preview", "set_clock", "tick"}
_TABLE_ROUTES |= {"save", "load", "branch", "restart"}
_CLEAN_UP_AFTER = {"delete_save", "open_table", "load", "branch", "restart"}
"""These routes may leave a session that the player can no longer get back to."""
_ASIDE = "aside-"
"""The start of the id of a save that was made for a player, of a game that another took the place of."""


class _SessionStore(BrowserStore):
    """Remembers the session that was played last. It is also the clock and the id source, which depend on that."""

    shares_logs_among = ("sessions",)

    def __init__(self, records: Records, game: Campaign) -> None:
        super().__init__(records)
        # Screens keep notes by session id in local storage, which every game on the origin shares.
        self._first_id = f"first-{hash_of([game.own_id, game.version])[:12]}"
        self.save_prefix = ""

    async def put_session(self, record: SessionRecord, turns: Sequence[TurnRecord], joined: object = None) -> None:
        await super().put_session(record, turns)
        if callable(joined):
            joined()

    async def _put_session(
        self, record: SessionRecord, turns: Sequence[TurnRecord], expected: TextsByKey, changes: TextsByKey
    ) -> None:
        """A session that another has followed takes no more moves, although a save may keep it stored."""
        if self.last is not None and self.last.session_id != record.session_id:
            changes = {**changes, key_of("left", self.last.session_id): ""}
        await super()._put_session(record, turns, {**expected, key_of("left", record.session_id): None}, changes)

    def now(self) -> str:
        """Later than the last session's time, although a browser's clock is coarse and can be put back."""
        now = SystemClock().now()
        if self.last is None or now > self.last.updated_at:
            return now
        later = datetime.fromisoformat(self.last.updated_at) + timedelta(microseconds=1)
        return later.isoformat(timespec="microseconds").replace("+00:00", "Z")

    def new_session_id(self) -> str:
        """The page shows a new player's opening before Python has started, so it must know that session's id."""
        return self._first_id if self.last is None else RandomRecordIds().new_session_id()

    def new_save_id(self) -> str:
        return self.save_prefix + RandomRecordIds().new_save_id()


class SoloTable:
    """Make one request at a time. The first scene's `sceneSeq` and `stamp` are `first_count`."""

    def __init__(self, records: Records, editions: Editions, first_count: int = 1, ids: IdSource | None = None) -> None:
        self._editions = editions
        self._engine = Engine(editions, ids=ids)
        self._store = _SessionStore(records, editions.offered)
        self._tables = SoloTableStore(self._reopen, first_count)
        self._service = TableService(self._new_sessions(), cast("Store", self._tables))

    async def answer(self, name: str, path: Mapping[str, str], query: Any, body: Any) -> Any:
        """The reply of the route with this name. `query` and `body` are JSON data. Raises `Refusal`."""
        if name not in _SHELF_ROUTES | _TABLE_ROUTES or path.get("table", TABLE_ID) != TABLE_ID:
            raise refusal("not_found")
        route = BY_NAME[name]
        try:
            body, query = route.body and msgspec.convert(body, route.body), msgspec.convert(query, route.query)
        except msgspec.ValidationError as error:
            raise refusal("invalid_request", f"{error}.") from None
        try:
            await (self._reopen() if name in _TABLE_ROUTES else self._catch_up())
            body = self._game_for(body) if name == "open_table" else body
            if name == "list_games":
                await self._list_last_game()
            replaces_game = name in ("load", "restart") or (name == "open_table" and body.session_id is None)
            async with self._setting_aside() if replaces_game else nullcontext():
                params = {"table": TABLE_ID, "save": "", **path}
                reply = await self._service.answer_as(PLAYER, name, body, query, params)
        except GameError as error:
            raise game_refusal(error) from None
        except Refusal as error:
            if error.problem.code == "not_driving":  # On a server, the socket would have brought the paused clock.
                error.snapshot = (await self.snapshot(query.locale)).snapshot
            raise
        if name in _CLEAN_UP_AFTER:
            with suppress(RecordsError):
                await self._save_sessions_aside()
                await self._store.remove_unused_sessions(PLAYER.id)
        return replace(reply, seq=0) if isinstance(reply, Bootstrap) else reply  # There is no log to wait for.

    async def play(self, action_id: str, params: Params | None, locale: str | None) -> ActionReply:
        """A move on whatever scene the game stands at. Raises `Refusal`."""
        seen = (await self.answer("bootstrap", {}, {"locale": locale}, {})).snapshot.scene_seq
        move = {"clientId": "-", "sceneSeq": seen, "actionId": action_id, "params": params}
        return cast("ActionReply", await self.answer("act", {}, {"locale": locale}, move))

    async def last_played(self) -> SessionListing | None:
        with suppress(GameError):
            await self._catch_up()
        return self._store.last

    async def state(self) -> GameState | None:
        """That of the game in progress, if it can be read."""
        with suppress(GameError):
            if (last := await self.last_played()) and (found := await trial_state(self._sessions, last.session_id)):
                return found[1]
        return None

    async def save_game_aside(self) -> None:
        """Make a save of the game as this page knows it."""
        if self._store.last is not None:
            await self._save_aside(self._store.last.session_id)

    async def snapshot(self, locale: str | None) -> EncodedSnapshot:
        """Call it after a request to the table. Raises `Refusal`."""
        try:
            async with self._service.live_tables.locked(cast("TableRecord", self._tables.current)) as live:
                return await live.encoded(locale)
        except GameError as error:
            raise game_refusal(error) from None

    def take_updates(self) -> list[Entry]:
        return self._tables.take_updates()

    @property
    def _sessions(self) -> Sessions:
        return self._service.deps.sessions

    @asynccontextmanager
    async def _setting_aside(self) -> AsyncIterator[None]:
        """Around a request that replaces the game in progress. The mark comes first, since the page may be closed."""
        last = self._store.last
        if last is not None:
            await self._store.set_aside(last.session_id, True)
        try:
            yield
        finally:
            if last is not None and self._store.last == last:
                await self._store.set_aside(last.session_id, False)

    async def _save_sessions_aside(self) -> None:
        for session_id in await self._store.sessions_aside():
            if await self._save_aside(session_id):
                await self._store.set_aside(session_id, False)

    async def _save_aside(self, session_id: str) -> bool:
        """Whether nothing would be lost with the session now: it is saved, is over or has not begun."""
        self._store.save_prefix = _ASIDE
        try:
            game = await call_storage(self._store.get_session, session_id)
            if game is not None and game.status == "active" and game.last_turn:
                await set_aside(self._sessions, session_id, PLAYER.id)
        except (GameError, RecordsError):
            return False
        finally:
            self._store.save_prefix = ""
        return True

    def _game_for(self, asked: NewTable) -> NewTable:
        """There is one game in progress, so a request to continue any session continues the one played last."""
        if asked.save_id is not None:
            return NewTable(save_id=asked.save_id)
        if asked.campaign_id is None and self._store.last is not None:
            return NewTable(session_id=self._store.last.session_id)
        return NewTable(campaign_id=self._editions.offered.id, seed=asked.seed if asked.campaign_id else None)

    async def _list_last_game(self) -> None:
        listing = self._store.last
        last = await call_storage(self._store.get_session, listing.session_id) if listing else None
        fields = [getattr(last, name) for name in StoredGame._fields[:-1]] if last else None
        self._tables.listed = [StoredGame._make([*fields, None])] if fields else []

    async def _reopen(self) -> None:
        """See that the table is open at the session played last, or else at a new game."""
        await self._catch_up()
        if self._tables.current is None:
            await self._service.answer_as(PLAYER, "open_table", self._game_for(NewTable()), None, {})

    async def _catch_up(self) -> None:
        """If another tab has played, forget the table and the cached session."""
        try:
            last = max(await self._store.list_sessions(PLAYER.id), default=None)
            if last != self._store.last:
                await self._editions.catch_up()
                # After moves that could not be stored, the other tab may have used the same revisions for other moves.
                self._service.deps.sessions = self._new_sessions()
                self._store.last, self._tables.current = last, None
        except RecordsError:
            if self._store.last is None:  # A new game would replace one that could not be read just now.
                raise GameError("storage_failure") from None

    def _new_sessions(self) -> Sessions:
        return Sessions(
            self._engine,
            persistence=self._store,
            profiles=self._store,
            clock=self._store,
            record_ids=self._store,
            channel=self._editions,
            cache_limit=1,
        )
