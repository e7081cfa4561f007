"""`SqlStore`: both storage ports over one database."""

import os
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import starmap
from typing import Any, NamedTuple, Self, TypeVar

from msgspec.structs import asdict
from sqlalchemy import Connection, Executable, Table, Text, bindparam, cast, exc, func, literal, select

from fateline.sessions.errors import Conflict
from fateline.sessions.ports import ProfileRecord, SaveRecord, SessionRecord, TurnRecord
from fateline.storage.database import Database
from fateline.storage.errors import is_duplicate
from fateline.storage.logs import hold, release, require_present, turns_in
from fateline.storage.lookups import Lookup
from fateline.storage.statements import Statement
from fateline.storage.tables.sessions import logs, profiles, saves, sessions, turns
from fateline.storage.writer import Apply

R = TypeVar("R")
_Commit = tuple[SessionRecord, Sequence[TurnRecord]]

_FEW_TURNS, _TURNS_TO_A_WRITE = 16, 250
_SESSION = Lookup(lambda id: sessions.select().where(sessions.c.session_id == id), id=str)
_SESSION_FIELDS = sessions.c.keys()
_SAVE = saves.select().where(saves.c.save_id == bindparam("id"))
# SQLite lets any column hold bytes, and a profile restored from a file with its `readfile` does.
_DOCUMENT = cast(profiles.c.document, Text).label("document")
_PROFILE = Lookup(
    lambda id: select(profiles.c.profile_id, profiles.c.revision, _DOCUMENT).where(profiles.c.profile_id == id), id=str
)
_OWN_TURNS = Lookup(
    lambda id, start, stop: (
        select(turns.c.position, turns.c.data, logs.c.shared)
        .outerjoin_from(
            logs, turns, (turns.c.session_id == id) & (turns.c.position >= start) & (turns.c.position < stop)
        )
        .where(logs.c.log_id == id)
    ),
    id=str,
    start=int,
    stop=int,
)
_SAVES = select(*(column for column in saves.c if column.name != "blob"), literal("").label("blob")).where(
    saves.c.profile_id == bindparam("id")
)
_RECENCY = func.row_number().over(
    partition_by=sessions.c.campaign_id, order_by=(sessions.c.updated_at.desc(), sessions.c.session_id.desc())
)
_RANKED = (
    select(sessions.c.session_id, _RECENCY.label("age")).where(sessions.c.profile_id == bindparam("id")).subquery()
)
_LATEST = sessions.select().where(sessions.c.session_id.in_(select(_RANKED.c.session_id).where(_RANKED.c.age == 1)))


class Batched(NamedTuple):
    """A joined write that `apply` makes together with those of other moves, as in `Database.write_batched`."""

    apply: Apply
    item: object


class SqlStore:
    """`Persistence` and `ProfileStore` in an SQLite file or a PostgreSQL database, which many processes may share.

    Opening creates or upgrades the schema, and raises `StorageError` for a database that cannot be used. `timeout` is
    how many seconds to wait for a lock that another program holds.
    """

    shares_logs_among = ("sessions", "saves")

    def __init__(self, location: str | os.PathLike[str], *, timeout: float = 10.0) -> None:
        self.database = Database(location, timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"SqlStore({self.database.name!r})"

    def close(self) -> None:
        """Finish the writes under way and let go of the database."""
        self.database.close()

    async def get_session(self, session_id: str) -> SessionRecord | None:
        rows = await self.database.look_up(_SESSION, id=session_id)
        return SessionRecord(**dict(zip(_SESSION_FIELDS, rows[0], strict=True))) if rows else None

    async def put_session(self, record: SessionRecord, turns: Sequence[TurnRecord], joined: object = None) -> None:
        """`joined` is None or a function of the transaction's connection. If it raises, the move is not stored."""
        key = f"session/{record.session_id}"
        if isinstance(joined, Batched):
            return await self.database.write_batched(_with_sessions(joined.apply), ((record, turns), joined.item), key)
        if joined is None:
            return await self.database.write_batched(_put_sessions, (record, turns), key)
        if not callable(joined):
            raise TypeError("what joins a move's transaction must be a function that takes a connection")

        def put_both(connection: Connection) -> None:
            _put_sessions(connection, [(record, turns)])
            joined(connection)

        return await self.database.write(put_both, key)

    async def put_branch(self, record: SessionRecord, turns: Sequence[TurnRecord], log_id: str, shared: int) -> None:
        def put(connection: Connection) -> None:
            base_id = hold(connection, log_id, shared - 1, record.profile_id)
            _put_sessions(connection, [(record, turns)])
            _SHARE.run(connection, {"_id": record.session_id, "base_id": base_id, "shared": shared})

        await self.database.write(put, f"session/{log_id}")

    async def put_log(self, log_id: str, profile_id: str | None, turns: Sequence[TurnRecord]) -> None:
        def put(page: Sequence[TurnRecord], connection: Connection) -> None:
            require_present(connection, profile_id)
            if page[0].position == 0:
                _NEW_LOG.run(connection, _new_log(log_id, profile_id))
            _append(connection, [(log_id, "", page)])

        # A page at a time, so that other players' moves are stored in between.
        for first in range(0, len(turns), _TURNS_TO_A_WRITE):
            await self.database.write(partial(put, turns[first : first + _TURNS_TO_A_WRITE]), f"session/{log_id}")

    async def get_turns(self, session_id: str, start: int, stop: int) -> Sequence[TurnRecord]:
        if stop - start <= _FEW_TURNS:
            own = await self.database.look_up(_OWN_TURNS, id=session_id, start=start, stop=stop)
            if not own or own[0][2] <= start:
                return [TurnRecord(position, data) for position, data, _ in own if data is not None]
        return await self.database.read(lambda connection: turns_in(connection, session_id, start, stop))

    async def latest_sessions(self, profile_id: str) -> Sequence[SessionRecord]:
        return await self._select(SessionRecord, _LATEST, id=profile_id)

    async def get_save(self, save_id: str) -> SaveRecord | None:
        return next(iter(await self._select(SaveRecord, _SAVE, id=save_id)), None)

    async def put_save(self, record: SaveRecord) -> None:
        await self.database.write(partial(_put_save, record), f"save/{record.save_id}")

    async def put_save_on_log(self, record: SaveRecord) -> None:
        def put(connection: Connection) -> None:
            hold(connection, record.session_id or "", record.saved_at_seq, record.profile_id)
            _put_save(record, connection)

        await self.database.write(put, f"session/{record.session_id}")

    async def list_saves(self, profile_id: str) -> Sequence[SaveRecord]:
        return await self._select(SaveRecord, _SAVES, id=profile_id)

    async def delete_save(self, save_id: str, saved_at: str) -> bool:
        def delete(connection: Connection) -> bool:
            found = connection.execute(select(saves.c.session_id).filter_by(save_id=save_id)).scalar()
            if not connection.execute(saves.delete().filter_by(save_id=save_id, saved_at=saved_at)).rowcount:
                return False
            release(connection, found)
            return True

        return await self.database.write(delete, f"save/{save_id}")

    async def get_profile(self, profile_id: str) -> ProfileRecord | None:
        return next(starmap(ProfileRecord, await self.database.look_up(_PROFILE, id=profile_id)), None)

    async def put_profile(self, record: ProfileRecord) -> None:
        await self.database.write_batched(_swap_profiles, record, f"profile/{record.profile_id}")

    async def _select(self, make: Callable[..., R], query: Executable, **values: object) -> list[R]:
        return await self.database.read(
            lambda connection: [make(**row) for row in connection.execute(query, values).mappings()]
        )


class _CompareAndSwap:
    """Compare and swap for a table with a `revision`: every record follows the stored one, or `Conflict` is raised.

    It is raised too if the stored record has passed to another profile.
    """

    def __init__(self, table: Table) -> None:
        (key,) = table.primary_key
        self._key = key.name
        is_followed = key == bindparam("_id"), table.c.revision == bindparam("_follows")
        is_owned = func.coalesce(table.c.profile_id, "") == bindparam("_owner")
        self._insert, self._update = Statement(table.insert()), Statement(table.update().where(*is_followed, is_owned))

    def __call__(self, connection: Connection, records: Sequence[SessionRecord | ProfileRecord]) -> None:
        try:
            self._insert.run_each(connection, [asdict(record) for record in records if record.revision == 0])
        except exc.IntegrityError as error:
            if is_duplicate(error):
                raise Conflict from None
            raise
        if not self._update.run_each(connection, [self._change(each) for each in records if each.revision != 0]):
            raise Conflict

    def _change(self, record: SessionRecord | ProfileRecord) -> dict[str, Any]:
        row = asdict(record)
        row["_id"], row["_follows"], row["_owner"] = row.pop(self._key), record.revision - 1, record.profile_id or ""
        row.pop("profile_id", None)
        return row


_swap_sessions = _CompareAndSwap(sessions)
_swap_profiles = _CompareAndSwap(profiles)
_APPEND = Statement(turns.insert())
_NEW_LOG = Statement(logs.insert())
_LOG = logs.update().where(logs.c.log_id == bindparam("_id"))
_SHARE = Statement(_LOG)
_GROW = Statement(_LOG.values(turn_bytes=logs.c.turn_bytes + bindparam("_added")))


def _put_sessions(connection: Connection, commits: Sequence[_Commit]) -> None:
    for owner in sorted({record.profile_id for record, _ in commits if record.revision == 0 and record.profile_id}):
        require_present(connection, owner)
    _swap_sessions(connection, [record for record, _ in commits])
    new = [_new_log(record.session_id, record.profile_id) for record, _ in commits if record.revision == 0]
    _NEW_LOG.run_each(connection, new)
    _append(connection, [(record.session_id, record.head, added) for record, added in commits])


def _new_log(log_id: str, profile_id: str | None) -> dict[str, object]:
    return {"log_id": log_id, "profile_id": profile_id, "shared": 0, "turn_bytes": 0, "head_bytes": 0}


def _append(connection: Connection, writes: Sequence[tuple[str, str, Sequence[TurnRecord]]]) -> None:
    """Each write is a log's id, its session's head and the turns to add."""
    sizes = [
        {"_id": log_id, "head_bytes": _size(head), "_added": sum(_size(turn.data) for turn in added)}
        for log_id, head, added in writes
    ]
    if not _GROW.run_each(connection, sizes):
        raise Conflict
    rows = [{"session_id": log_id, **asdict(turn)} for log_id, _, added in writes for turn in added]
    _APPEND.run_each(connection, rows)


def _size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode())


def _put_save(record: SaveRecord, connection: Connection) -> None:
    require_present(connection, record.profile_id)
    connection.execute(saves.delete().where(saves.c.save_id == record.save_id))
    connection.execute(saves.insert(), asdict(record))


@cache  # The writer batches only the writes that have the very same function.
def _with_sessions(apply: Apply) -> Apply:
    def put_all(connection: Connection, pairs: Sequence[tuple[_Commit, object]]) -> None:
        _put_sessions(connection, [commit for commit, _ in pairs])
        apply(connection, [item for _, item in pairs])

    return put_all
