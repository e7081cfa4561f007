"""The one table of an export. It seats the player at the session played last, so every tab shows the same game."""

from contextlib import suppress
from datetime import datetime, timedelta

from fateline.content.engine import Engine
from fateline.core.ids import IdSource
from fateline.core.reasons import GameError
from fateline.export.browser.editions import Editions
from fateline.export.browser.records import RecordsError
from fateline.export.browser.store import BrowserStore, Played
from fateline.sessions.errors import SessionError
from fateline.sessions.ports import RandomRecordIds, SystemClock
from fateline.sessions.results import MoveResult, SessionHandle, after_move
from fateline.sessions.service import Sessions
from fateline.table.presenting import PAUSED, snapshot_of
from fateline.table.protocol.problems import refusal
from fateline.table.protocol.table import Clock, Member, Snapshot
from fateline.table.protocol.values import Params

TABLE_ID = "game"
PLAYER = Member("player", "You", "owner", ())
_FIRST_SESSION = "first"


class _Stamps:
    """The clock and the record ids of `Sessions`. Both follow from the session that was played last."""

    def __init__(self) -> None:
        self.last: Played | None = None

    def now(self) -> str:
        """The newest session must be the latest, though a browser's clock is coarse and can be put back."""
        now = SystemClock().now()
        if self.last is None or now > self.last.updated_at:
            return now
        later = datetime.fromisoformat(self.last.updated_at) + timedelta(microseconds=1)
        return later.isoformat(timespec="microseconds").replace("+00:00", "Z")

    def new_session_id(self) -> str:
        """The page shows a new player's opening before Python has started, so it must know that session's id."""
        return _FIRST_SESSION if self.last is None else RandomRecordIds().new_session_id()

    def new_save_id(self) -> str:
        return RandomRecordIds().new_save_id()


class Table:
    """Call `catch_up` before anything else in each request, and make one request at a time."""

    def __init__(self, store: BrowserStore, editions: Editions, ids: IdSource | None = None) -> None:
        self.campaign = editions.offered
        self.clock = PAUSED
        self.stamp = 0
        self.scene_seq = 0
        self._store = store
        self._editions = editions
        self._engine = Engine(editions, ids=ids)
        self._stamps = _Stamps()
        self._handle: SessionHandle | None = None
        self._locale: str | None = None
        self.sessions = self._new_sessions()

    async def catch_up(self, locale: str | None) -> None:
        """Notice what another tab has done."""
        if locale != self._locale:
            self._locale, self._handle = locale, None
        try:
            last = await self._last_played()
            if last != self._stamps.last:
                await self._editions.catch_up()
                # After moves that could not be stored, a cached revision's number may be another tab's for other moves.
                self._stamps.last, self.sessions = last, self._new_sessions()
                self._scene_changed(None, PAUSED)
        except RecordsError:
            if self._stamps.last is None:  # A new game would take the place of one that could not be read just now.
                raise GameError("storage_failure") from None

    async def handle(self) -> SessionHandle:
        """The session as it stands. A new game begins if there is none."""
        if self._stamps.last is None:
            return await self.restart()
        if self._handle is None:
            self._handle = await self.sessions.resume_session(self._stamps.last.session_id, locale=self._locale)
            if self._handle.updated:
                await self._note_own_write()
                self._scene_changed(self._handle, self.clock)
        return self._handle

    async def snapshot(self) -> Snapshot:
        handle = await self.handle()
        return snapshot_of(
            handle, table_id=TABLE_ID, stamp=self.stamp, scene_seq=self.scene_seq, members=(PLAYER,), clock=self.clock
        )

    async def transcript(self) -> SessionHandle:
        return await self.sessions.resume_session(
            (await self.handle()).session_id, transcript=True, locale=self._locale
        )

    async def require_scene(self, scene_seq: int) -> None:
        snapshot = await self.snapshot()
        if scene_seq != snapshot.scene_seq:
            raise refusal("stale_scene", snapshot=snapshot)

    async def restart(self, seed: str | None = None) -> SessionHandle:
        name, locale = self.campaign.id, self._locale
        return await self.move_to(await self.sessions.create_session(name, seed, profile_id=PLAYER.id, locale=locale))

    async def move_to(self, handle: SessionHandle) -> SessionHandle:
        """Take up a session that has just been made."""
        self._stamps.last = Played(self._stamps.now(), handle.session_id, handle.campaign_id)
        await self._note_own_write()
        self._scene_changed(handle, PAUSED)
        await self.tidy()
        return handle

    async def submit(self, action_id: str, params: Params | None, *, is_tick: bool = False) -> MoveResult:
        before = await self.handle()
        try:
            move = await self.sessions.submit_action(
                before.session_id, action_id, params, expected_revision=before.revision, locale=self._locale
            )
        except SessionError as error:
            if error.code not in ("concurrent_modification", "unknown_session"):
                raise
            self._stamps.last = None
            await self.catch_up(self._locale)
            raise refusal("not_driving" if is_tick else "stale_scene", snapshot=await self.snapshot()) from None
        if move.ok:
            await self._note_own_write()
            self._handle = None if move.updated else after_move(before, move)
            self.clock = self.clock if move.scene.status == "active" else PAUSED
            self.stamp += 1
            self.scene_seq += not is_tick
        return move

    def set_clock(self, clock: Clock) -> None:
        self.clock = clock
        self.stamp += 1

    async def tidy(self) -> None:
        with suppress(RecordsError):
            await self._store.tidy(PLAYER.id)

    def _scene_changed(self, handle: SessionHandle | None, clock: Clock) -> None:
        self._handle, self.clock = handle, clock
        self.stamp += 1
        self.scene_seq += 1

    async def _note_own_write(self) -> None:
        with suppress(RecordsError):
            self._stamps.last = await self._last_played()

    async def _last_played(self) -> Played | None:
        return max(await self._store.played(PLAYER.id), default=None)

    def _new_sessions(self) -> Sessions:
        return Sessions(
            self._engine,
            persistence=self._store,
            profiles=self._store,
            clock=self._stamps,
            record_ids=self._stamps,
            channel=self._editions,
            cache_limit=1,
        )
