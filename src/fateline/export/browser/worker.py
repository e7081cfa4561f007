"""What the web worker calls. Only text crosses between JavaScript and Python."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Protocol

import msgspec

from fateline.core.results import wire_bytes
from fateline.export.browser.answering import Call, answer
from fateline.export.browser.editions import Edition, Editions
from fateline.export.browser.records import Forgiving, Records, RecordsError, Texts, Trouble
from fateline.export.browser.store import BrowserStore
from fateline.export.browser.table import Table
from fateline.table.encoding import EncodedSnapshot
from fateline.table.protocol.frames import Ready, ReadyFrame, SceneFrame, SceneUpdate
from fateline.table.protocol.replies import Bootstrap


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

    async def commit(self, expected: Texts, changes: Texts) -> bool:
        try:
            return await self._database.commit(msgspec.json.encode([expected, changes]).decode())
        except Exception as error:
            is_full = getattr(error, "name", None) == "QuotaExceededError"
            raise RecordsError("full" if is_full else "unavailable") from error


class Worker:
    def __init__(self, table: Table, records: Forgiving) -> None:
        self._table = table
        self._records = records
        self._shown: EncodedSnapshot | None = None

    async def answer(self, name: str, call: str) -> str:
        """`{status, body, frame}`, where `frame` is for the page's socket, or null.

        `name` is a route's. It may also be `play.ready` or `play.scene`, to ask for that frame.
        """
        is_frame = name in ("play.ready", "play.scene")
        found = await answer(self._table, "bootstrap" if is_frame else name, msgspec.json.decode(call, type=Call))
        body, snapshot = found.body, found.snapshot
        frame: object = None
        if is_frame and isinstance(body, Bootstrap):
            if name == "play.ready":
                self._shown = EncodedSnapshot(body.snapshot)
                frame = ReadyFrame(Ready(body.me, self._shown.snapshot, body.seq, body.limits, body.watch))
            else:
                snapshot = body.snapshot
            body = None
        if snapshot is not None:
            shown, self._shown = self._shown, EncodedSnapshot(snapshot)
            frame = msgspec.Raw(self._shown.frame_after(shown)) if shown else SceneFrame(SceneUpdate(snapshot, ()))
        return wire_bytes({"status": found.status, "body": body, "frame": frame}).decode()

    async def retry(self) -> None:
        await self._records.retry()


async def open_worker(edition: str, durable: Records | None, report: Callable[[Trouble | None], object]) -> Worker:
    """`edition` is an `Edition` as JSON. `report` hears whenever progress stops or starts being stored."""
    records = Forgiving(durable, report)
    try:
        editions = await Editions.open(records, msgspec.json.decode(edition, type=Edition))
    except RecordsError:
        return await open_worker(edition, None, report)
    return Worker(Table(BrowserStore(records), editions), records)
