"""What the web worker calls. Only text crosses between JavaScript and Python."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, Protocol

import msgspec

from fateline.core.fingerprints import fingerprint_of
from fateline.core.results import wire_bytes
from fateline.export.browser.editions import Edition, Editions
from fateline.export.browser.homes import home_of
from fateline.export.browser.records import BufferedRecords, Records, RecordsError, TextsByKey, Trouble, texts_under
from fateline.export.browser.table import SoloTable
from fateline.table.encoding import EncodedSnapshot
from fateline.table.protocol.frames import EntryFrame, Ready, ReadyFrame
from fateline.table.protocol.problems import Refusal
from fateline.table.protocol.replies import Failure, TickReply


class Database(Protocol):
    """The class of that name in web/database.js."""

    def read(self, start: str, stop: str) -> Awaitable[str]: ...

    def commit(self, change: str) -> Awaitable[bool]: ...


class IndexedRecords:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def read(self, start: str, stop: str) -> Mapping[str, str]:
        try:
            return msgspec.json.decode(await self._database.read(start, stop), type=dict[str, str])
        except Exception as error:
            raise RecordsError("unavailable") from error

    async def commit(self, expected: TextsByKey, changes: TextsByKey) -> bool:
        try:
            return await self._database.commit(msgspec.json.encode([expected, changes]).decode())
        except Exception as error:
            is_full = getattr(error, "name", None) == "QuotaExceededError"
            raise RecordsError("full" if is_full else "unavailable") from error


class _Request(msgspec.Struct):
    """The web client's `Call`."""

    path: dict[str, str] = {}
    query: Any = {}
    body: Any = {}


class Worker:
    def __init__(self, table: SoloTable, records: BufferedRecords, has_played: bool) -> None:
        self.has_played = has_played
        self._table = table
        self._records = records
        self._shown: EncodedSnapshot | None = None

    async def answer(self, name: str, call: str) -> str:
        """`{status, body, frame}`, where `frame` is what a server would send over the socket, or null.

        If a game has taken an update, `entries` has the frames that say so. `name` is a route's. It may also be
        `play.ready` or `play.scene`, to ask for that frame.
        """
        asked, wants_frame = msgspec.json.decode(call, type=_Request), name in ("play.ready", "play.scene")
        try:
            reply = await self._table.answer("bootstrap" if wants_frame else name, asked.path, asked.query, asked.body)
            answer = {"status": 200, "body": None if wants_frame else reply, "frame": None}
            if wants_frame or isinstance(reply, TickReply):
                before, self._shown = self._shown, await self._table.snapshot(asked.query.get("locale"))
                if name == "play.ready":
                    answer["frame"] = ReadyFrame(Ready(reply.me, reply.snapshot, reply.seq, reply.limits, reply.watch))
                else:
                    answer["frame"] = msgspec.Raw(self._shown.frame_after(before))
        except Refusal as refused:
            answer = {"status": refused.status, "body": Failure(refused.problem, refused.snapshot), "frame": None}
        if updates := self._table.take_updates():
            answer["entries"] = [EntryFrame(entry) for entry in updates]
        return wire_bytes(answer).decode()

    async def retry(self) -> None:
        await self._records.retry()


async def open_worker(
    edition: str,
    durable: Records | None,
    report: Callable[[Trouble | None], object],
    earlier: Mapping[str, Records] | None = None,
) -> Worker:
    """`edition` is an `Edition` as JSON. `report` is called whenever progress stops or starts being stored.

    `earlier` are the databases of the first storage format that may hold this game, by id.
    """
    records, opened = BufferedRecords(durable, report), msgspec.json.decode(edition, type=Edition)
    try:
        home = await home_of(records, fingerprint_of(opened.document, opened.identity), earlier or {})
        editions = await Editions.open(home.records, opened, home.campaign_id)
        has_played = bool(await texts_under(home.records, "played/"))
    except RecordsError:
        return await open_worker(edition, None, report)
    return Worker(SoloTable(home.records, editions), records, has_played)
