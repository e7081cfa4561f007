"""One table in this process's memory. It builds the snapshots and broadcasts changes to the table's sockets.

The store is the authority, and this is a cache of it. Requests hold its lock in turn, so that each socket gets each
log entry once and in order.
"""

import asyncio
import random
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from fateline.core.reasons import GameError
from fateline.sessions.errors import Conflict, SessionError
from fateline.sessions.files import files_of_scene
from fateline.sessions.queries import moves_within, read_again
from fateline.sessions.results import MoveResult, SessionHandle, after_move
from fateline.table.access import may_watch
from fateline.table.dependencies import Dependencies
from fateline.table.encoding import EncodedSnapshot, snapshot_of
from fateline.table.file_urls import FileUrls
from fateline.table.presence import Presence
from fateline.table.protocol.frames import Close, EntryFrame, ResyncFrame
from fateline.table.protocol.problems import Refusal, refusal
from fateline.table.protocol.requests import Move, Nothing
from fateline.table.protocol.table import PAUSED, Entry, Person, Said, SessionChanged, Snapshot, WatchNotice
from fateline.table.store.records import Change, TableRecord, changed
from fateline.table.store.store import DuplicateKey, TableUpdate, Writer
from fateline.table.subscribers import Subscriber, frame_text, turn_away

T = TypeVar("T")
Check = Callable[[TableRecord], object]
Describe = Callable[[TableRecord, SessionHandle, MoveResult], Change]
_TRIES = 16
_MOST_LOCALES = 32
_LONGEST_WAIT = 0.05


class LiveTable:
    """Get one from `LiveTables.locked`: its coroutines need `lock` to be held. `users` hold it or wait for it."""

    def __init__(self, deps: Dependencies, table: TableRecord) -> None:
        self._deps = deps
        self.record = table
        self.lock = asyncio.Lock()
        self.users = 0
        self.subscribers: set[Subscriber] = set()
        self.presence = Presence(deps, table.table_id, self.subscribers)
        self.changed_at = deps.timing.monotonic()
        self.untold: WatchNotice | None = None
        """How its game followed an edit, until a page has been told."""
        self._published = table.stamp
        self._languages: dict[tuple[str, str | None], str | None] = {}
        self._handles: dict[str | None, SessionHandle] = {}
        self._encoded: dict[str | None, EncodedSnapshot] = {}

    async def refresh(self) -> None:
        most = self._deps.limits.backfill if self.subscribers else 0
        await self.advance_to(*await self._deps.store.since(self.record, most))

    async def advance_to(self, table: TableRecord, entries: Sequence[Entry] = ()) -> None:
        """Adopt a newer record and broadcast its new entries, which are read from the store unless given."""
        before = self.record
        if table.version <= before.version:
            return
        if table.members != before.members and (
            former := [each for each in self.subscribers if not may_watch(table.member(each.member_id))]
        ):
            await turn_away(self._deps, former)
        if self.subscribers and table.seq - before.seq > self._deps.limits.backfill:
            self.push(frame_text(ResyncFrame(Nothing())))
            self.close_all(Close.RESYNC)
        elif self.subscribers and table.seq - before.seq != len(entries):
            entries = await self._deps.store.read(lambda reader: reader.entries(table.table_id, before.seq, table.seq))
        self.record = table
        if table.stamp != before.stamp:
            self.changed_at = self._deps.timing.monotonic()
            self._encoded.clear()
            if _position(table) != _position(before) or table.scene_seq != before.scene_seq:
                self._handles.clear()
        for entry in entries if self.subscribers else ():
            self.push(frame_text(EntryFrame(entry)))
            if isinstance(entry.event, Said) and entry.author:
                self.presence.spoke(entry.author.id)

    @property
    def is_published(self) -> bool:
        return self._published == self.record.stamp

    async def publish(self) -> None:
        """Send every subscriber the current scene. Reading it may advance the table, and leave it unpublished."""
        if not self.is_published:
            self._published = self.record.stamp
            for locale in {subscriber.locale for subscriber in self.subscribers}:
                encoded = await self.encoded(locale)
                for subscriber in self.subscribers:
                    if subscriber.locale == locale:
                        subscriber.show(encoded)

    def push(self, text: str) -> None:
        for subscriber in self.subscribers:
            subscriber.push(text)

    def close_all(self, code: Close) -> None:
        for subscriber in self.subscribers:
            subscriber.close(code)

    def clear_cache(self) -> None:
        """Make the next snapshot read the session again, which adopts newly published content and translations."""
        self._languages.clear()
        self._handles.clear()
        self._encoded.clear()

    def cache_handle(self, handle: SessionHandle, locale: str | None) -> None:
        """Use a session that has just been made without reading it back, which a browser's storage may not allow."""
        if _position(self.record) == (handle.session_id, handle.revision):
            self._handles[self._language(locale)] = handle

    async def encoded(self, locale: str | None) -> EncodedSnapshot:
        language = self._language(locale)
        if language not in self._encoded:
            self._encoded[language] = EncodedSnapshot(await self._snapshot(language))
        return self._encoded[language]

    async def snapshot(self, locale: str | None) -> Snapshot:
        """The snapshot, with its kind's view as encoded JSON."""
        return (await self.encoded(locale)).snapshot

    async def fresh_snapshot(self, locale: str | None) -> Snapshot:
        """Resume the session. If that fails the cache is kept, since an export plays on without its storage."""
        record, handles = self.record, dict(self._handles)
        self.clear_cache()
        try:
            if not record.closed:
                await self._handle(self._language(locale), resume=True)
            return await self.snapshot(locale)
        except GameError:
            self._handles = handles if self.record is record else {}
            raise

    async def edit(self, work: Callable[[Writer, TableRecord], tuple[Change | None, T]]) -> T:
        """Run `work` on the locked row. It returns a change to store, or None, and the result to return."""

        def run(writer: Writer) -> tuple[TableRecord, Sequence[Entry], T]:
            table = writer.locked(self.record.table_id)
            change, result = work(writer, table)
            if change is None:
                return table, (), result
            writer.apply(change)
            return change.after, change.entries, result

        table, entries, result = await self._deps.store.write(run, self.record)
        await self.advance_to(table, entries)
        return result

    async def update(self, decide: Callable[[TableRecord], Change]) -> Change:
        """Store the change that `decide` makes. Unlike `edit`, this reads nothing while the cache is current."""
        change = await self._deps.store.write(TableUpdate(self.record, decide), self.record)
        await self.advance_to(change.after, change.entries)
        return change

    async def switch(self, event: SessionChanged, handle: SessionHandle, author: Person | None, check: Check) -> None:
        """Point the table at a session, or at a later revision of its own."""

        def decide(table: TableRecord) -> Change:
            check(table)
            return session_switch(table, self._deps.now(), author, event, handle)

        await self.update(decide)

    async def move(
        self, asked: Move, locale: str | None, check: Check, describe: Describe
    ) -> tuple[MoveResult, Change | None]:
        """Make a move and the table's change in one transaction. Raises `DuplicateKey`, or what `check` raises."""
        language = self._language(locale)
        for attempt in range(_TRIES):
            check(self.record)
            handle = await self._handle(language)
            check(self.record)
            try:
                move, change = await self._submit(asked, language, handle, check, describe)
            except SessionError as error:
                if isinstance(error.__cause__, DuplicateKey):
                    raise DuplicateKey from None
                if error.code != "concurrent_modification":
                    raise
                await self._deps.timing.sleep(random.uniform(0, min(attempt * 0.005, _LONGEST_WAIT)))
                self.clear_cache()
                await self.refresh()
            else:
                if change is not None:
                    await self.advance_to(change.after, change.entries)
                    if not move.updated:
                        self._handles[language] = after_move(handle, move)
                return move, change
        raise GameError("concurrent_modification")

    async def _submit(
        self, asked: Move, language: str | None, handle: SessionHandle, check: Check, describe: Describe
    ) -> tuple[MoveResult, Change | None]:
        known, updates = self.record, []

        def decide(table: TableRecord, move: MoveResult) -> Change:
            try:
                check(table)
            except Refusal:
                raise Conflict from None  # The retry checks the refreshed table, and refuses there.
            if _position(table) != _position(known):
                raise Conflict
            return describe(table, handle, move)

        def join(move: MoveResult) -> object:
            updates.append(TableUpdate(known, lambda table: decide(table, move)))
            return self._deps.store.joined(updates[0])

        move = await self._deps.sessions.submit_action(
            known.session_id,
            asked.action_id,
            asked.params,
            expected_revision=known.session_revision,
            locale=language,
            join=join,
        )
        return move, updates[0].made if updates else None

    async def _snapshot(self, language: str | None) -> Snapshot:
        handle = None if self.record.closed else await self._handle(language)
        table = self.record
        if handle is None or table.closed:
            # The owner may go on playing a closed table's session, and its members must not see that.
            last = await self._deps.store.read(lambda reader: reader.last_snapshot(table.table_id))
            if last is None:
                raise refusal("table_closed")
            if last.action_count and not last.move_count:  # An earlier release stored no count.
                count = await moves_within(self._deps.sessions, last.session_id, last.action_count)
                return replace(last, move_count=count)
            return last
        snapshot = snapshot_of(table, handle)
        if files := await files_of_scene(self._deps.sessions, handle, snapshot.scene.body):
            return replace(snapshot, files=FileUrls(self._deps, "table_file", table.table_id).of_all(files))
        return snapshot

    async def _handle(self, language: str | None, *, resume: bool = False) -> SessionHandle:
        """The session, at the revision that `self.record` has when this returns, unless the table has closed."""
        if language in self._handles:
            return self._handles[language]
        sessions = self._deps.sessions
        read = sessions.resume_session if resume else partial(read_again, sessions)
        for _ in range(_TRIES):
            handle = await read(self.record.session_id, locale=language)
            if _position(self.record) != (handle.session_id, handle.revision):
                await self.refresh()
            if _is_ahead(handle, self.record):
                await self._log_update(handle)
            if self.record.closed:
                return handle
            if _position(self.record) == (handle.session_id, handle.revision):
                self._handles[language] = handle
                return handle
        raise GameError("concurrent_modification")

    async def _log_update(self, handle: SessionHandle) -> None:
        """Log that the session adopted newer content. Only that can put it ahead: a move changes the table too."""

        def work(_: Writer, table: TableRecord) -> tuple[Change | None, None]:
            if not _is_ahead(handle, table):
                return None, None
            event = SessionChanged("update", handle.session_id)
            return session_switch(table, self._deps.now(), None, event, handle), None

        await self.edit(work)

    def _language(self, locale: str | None) -> str | None:
        key = self.record.campaign_id, locale
        if key not in self._languages:
            if len(self._languages) >= _MOST_LOCALES:
                self._languages.clear()
            self._languages[key] = None if locale is None else self._deps.language(self.record.campaign_id, locale)
        return self._languages[key]


def session_switch(
    table: TableRecord, at: str, author: Person | None, event: SessionChanged, to: SessionHandle
) -> Change:
    """If the session took an update as it was opened, that is logged too."""
    ended = to.scene.status != "active"
    update = [SessionChanged("update", to.session_id)] if to.updated and event.cause != "update" else []
    return changed(
        table,
        at,
        author,
        event,
        *update,
        session_id=to.session_id,
        session_revision=to.revision,
        campaign_id=to.campaign_id,
        kind_id=to.kind_id,
        ended=ended,
        clock=table.clock if to.session_id == table.session_id and not ended else PAUSED,
    )


def _position(table: TableRecord) -> tuple[str, int]:
    return table.session_id, table.session_revision


def _is_ahead(handle: SessionHandle, table: TableRecord) -> bool:
    return not table.closed and handle.session_id == table.session_id and handle.revision > table.session_revision
