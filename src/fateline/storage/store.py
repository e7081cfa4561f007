"""`SqlStore`: both storage ports over one database."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from itertools import starmap
from typing import Any, NamedTuple, Self, TypeVar

from msgspec.structs import asdict
from sqlalchemy import Connection, Executable, Table, Text, bindparam, cast, exc, func, literal, select

from fateline.sessions.errors import Conflict
from fateline.sessions.ports import ProfileRecord, SaveRecord, SessionRecord, TurnRecord
from fateline.storage.database import Database
from fateline.storage.errors import is_duplicate
from fateline.storage.lookups import Lookup
from fateline.storage.tables.sessions import profiles, saves, sessions, turns
from fateline.storage.writer import Apply

R = TypeVar("R")
_Commit = tuple[SessionRecord, Sequence[TurnRecord]]

_FEW_TURNS = 16
_SESSION = Lookup(lambda id: sessions.select().where(sessions.c.session_id == id), id=str)
_SESSION_FIELDS = sessions.c.keys()
_SAVE = saves.select().where(saves.c.save_id == bindparam("id"))
# SQLite lets any column hold bytes, and a profile restored from a file with its `readfile` does.
_DOCUMENT = cast(profiles.c.document, Text).label("document")
_PROFILE = Lookup(
    lambda id: select(profiles.c.profile_id, profiles.c.revision, _DOCUMENT).where(profiles.c.profile_id == id), id=str
)
_TURNS = Lookup(
    lambda id, start, stop: select(turns.c.position, turns.c.data).where(
        turns.c.session_id == id, turns.c.position >= start, turns.c.position < stop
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

    async def get_turns(self, session_id: str, start: int, stop: int) -> Sequence[TurnRecord]:
        values = {"id": session_id, "start": start, "stop": stop}
        if stop - start <= _FEW_TURNS:
            return list(starmap(TurnRecord, await self.database.look_up(_TURNS, **values)))
        return await self.database.read(lambda connection: list(starmap(TurnRecord, _TURNS.rows(connection, values))))

    async def latest_sessions(self, profile_id: str) -> Sequence[SessionRecord]:
        return await self._select(SessionRecord, _LATEST, id=profile_id)

    async def get_save(self, save_id: str) -> SaveRecord | None:
        return next(iter(await self._select(SaveRecord, _SAVE, id=save_id)), None)

    async def put_save(self, record: SaveRecord) -> None:
        def put(connection: Connection) -> None:
            connection.execute(saves.delete().where(saves.c.save_id == record.save_id))
            connection.execute(saves.insert(), asdict(record))

        await self.database.write(put, f"save/{record.save_id}")

    async def list_saves(self, profile_id: str) -> Sequence[SaveRecord]:
        return await self._select(SaveRecord, _SAVES, id=profile_id)

    async def delete_save(self, save_id: str, saved_at: str) -> bool:
        delete = saves.delete().where(saves.c.save_id == save_id, saves.c.saved_at == saved_at)
        return await self.database.write(lambda connection: connection.execute(delete).rowcount == 1, f"save/{save_id}")

    async def get_profile(self, profile_id: str) -> ProfileRecord | None:
        return next(starmap(ProfileRecord, await self.database.look_up(_PROFILE, id=profile_id)), None)

    async def put_profile(self, record: ProfileRecord) -> None:
        await self.database.write_batched(_swap_profiles, record, f"profile/{record.profile_id}")

    async def _select(self, make: Callable[..., R], query: Executable, **values: object) -> list[R]:
        return await self.database.read(
            lambda connection: [make(**row) for row in connection.execute(query, values).mappings()]
        )


class _CompareAndSwap:
    """Compare and swap for a table with a `revision`: every record follows the stored one, or `Conflict` is raised."""

    def __init__(self, table: Table) -> None:
        (key,) = table.primary_key
        self._key = key.name
        self._insert = table.insert()
        self._update = table.update().where(key == bindparam("_id"), table.c.revision == bindparam("_follows"))

    def __call__(self, connection: Connection, records: Sequence[SessionRecord | ProfileRecord]) -> None:
        new = [asdict(record) for record in records if record.revision == 0]
        changed = [self._change(asdict(record)) for record in records if record.revision != 0]
        try:
            if new:
                connection.execute(self._insert, new)
        except exc.IntegrityError as error:
            if is_duplicate(error):
                raise Conflict from None
            raise
        if changed and connection.execute(self._update, changed).rowcount != len(changed):
            raise Conflict

    def _change(self, row: dict[str, Any]) -> dict[str, Any]:
        row["_id"], row["_follows"] = row.pop(self._key), row["revision"] - 1
        return row


_swap_sessions = _CompareAndSwap(sessions)
_swap_profiles = _CompareAndSwap(profiles)
_APPEND = turns.insert()


def _put_sessions(connection: Connection, commits: Sequence[_Commit]) -> None:
    _swap_sessions(connection, [record for record, _ in commits])
    rows = [{"session_id": record.session_id, **asdict(turn)} for record, added in commits for turn in added]
    if rows:
        connection.execute(_APPEND, rows)


@cache  # The writer batches only the writes that have the very same function.
def _with_sessions(apply: Apply) -> Apply:
    def put_all(connection: Connection, pairs: Sequence[tuple[_Commit, object]]) -> None:
        _put_sessions(connection, [commit for commit, _ in pairs])
        apply(connection, [item for _, item in pairs])

    return put_all
