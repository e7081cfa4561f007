"""Logs that share turns: reading through them, and removing what nothing refers to any more.

A log's turns are the first `shared` of its base, and then its own. Its base is the log that owns the last of those.
No log is shared between profiles, and whoever adds or removes a reference to one first locks its profile.
"""

import time
from collections.abc import Collection

from sqlalchemy import BigInteger, Connection, Integer, LargeBinary, Select, Text, bindparam, case, cast, func, select
from sqlalchemy.sql import ColumnElement

from fateline.content.kinds import known_kinds
from fateline.sessions.errors import Conflict
from fateline.sessions.ports import TurnRecord
from fateline.sessions.profiles import merged
from fateline.storage.connecting import lock
from fateline.storage.statements import Statement
from fateline.storage.tables.sessions import logs, profiles, retired_profiles, saves, sessions, turns

_START, _STOP = (cast(bindparam(name, type_=BigInteger), BigInteger) for name in ("start", "stop"))
_FIRST = select(logs.c.log_id, logs.c.base_id, logs.c.shared, _STOP.label("stop"))
_chain = _FIRST.where(logs.c.log_id == bindparam("id", type_=Text)).cte("chain", recursive=True)
_CHAIN = _chain.union_all(
    select(
        logs.c.log_id,
        logs.c.base_id,
        logs.c.shared,
        case((_chain.c.shared < _chain.c.stop, _chain.c.shared), else_=_chain.c.stop),
    ).where(logs.c.log_id == _chain.c.base_id, _chain.c.shared > _START)
)
_TURNS = Statement(
    select(turns.c.position, turns.c.data, turns.c.session_id)
    .where(turns.c.session_id == _CHAIN.c.log_id, turns.c.position >= _START, turns.c.position < _CHAIN.c.stop)
    .order_by(turns.c.position)
)
_OWNER = Statement(select(logs.c.profile_id).where(logs.c.log_id == bindparam("id")))
_RETIRED = Statement(select(retired_profiles).where(retired_profiles.c.profile_id == bindparam("id")))
_LATER = logs.alias("later")
_IS_LOOSE = ~select(sessions).where(sessions.c.session_id == logs.c.log_id).exists()
_IS_LOOSE &= ~select(saves).where(saves.c.session_id == logs.c.log_id).exists()
_BRANCHES = select(_LATER).where(_LATER.c.base_id == logs.c.log_id)
UNUSED = select(logs.c.log_id).where(_IS_LOOSE, ~_BRANCHES.exists())
"""The logs that nothing refers to."""
_unused = UNUSED.add_columns(logs.c.base_id).where(logs.c.log_id == bindparam("id")).cte("unused", recursive=True)
_has_others = _BRANCHES.where(_LATER.c.log_id != _unused.c.log_id).correlate(logs, _unused).exists()
_bases = select(logs.c.log_id, logs.c.base_id).where(logs.c.log_id == _unused.c.base_id, _IS_LOOSE, ~_has_others)
_UNUSED_CHAIN = Statement(select(_unused.union_all(_bases)))
"""A log if nothing refers to it, and then each base that only the one before refers to."""
_IDS_AT_ONCE = 500
_RETIRED_SECONDS = 24 * 60 * 60
_BYTES: dict[str, Statement] = {}


def turns_in(connection: Connection, log_id: str, start: int, stop: int) -> list[TurnRecord]:
    rows = _TURNS.rows(connection, {"id": log_id, "start": start, "stop": stop})
    return [TurnRecord(position, data) for position, data, _ in rows]


def require_present(connection: Connection, profile_id: str | None) -> None:
    """Lock a profile so that something new can be stored for it. Raises `Conflict` if it has been merged or erased."""
    _lock(connection, profile_id)
    if profile_id is not None and _RETIRED.rows(connection, {"id": profile_id}):
        raise Conflict


def hold(connection: Connection, log_id: str, position: int, profile_id: str | None) -> str:
    """Keep a log's turns up to `position` until a reference to them is stored, and name the owner of the last.

    Raises `Conflict` if they have been removed, or have passed to another profile.
    """
    require_present(connection, profile_id)
    found = _TURNS.rows(connection, {"id": log_id, "start": position, "stop": position + 1})
    if not found:
        raise Conflict
    return str(found[0][2])


def bytes_of(connection: Connection, profile_id: str) -> int:
    """What a profile's sessions, logs and saves take, less the database's own overhead."""
    if (name := connection.dialect.name) not in _BYTES:
        owner = bindparam("id", type_=Text)
        of_logs = select(func.sum(logs.c.turn_bytes + logs.c.head_bytes)).where(logs.c.profile_id == owner)
        of_saves = select(func.sum(size_of(connection, saves.c.blob))).where(saves.c.profile_id == owner)
        _BYTES[name] = Statement(select(of_logs.scalar_subquery(), of_saves.scalar_subquery()))
    return sum(int(each or 0) for each in _BYTES[name].rows(connection, {"id": profile_id})[0])


def size_of(connection: Connection, text: ColumnElement[str]) -> ColumnElement[int]:
    if connection.dialect.name == "postgresql":
        return func.octet_length(text, type_=Integer)
    return func.length(cast(text, LargeBinary), type_=Integer)


def remove_sessions(connection: Connection, session_ids: Collection[str]) -> None:
    """Their turns go too, except those that a save or another session shares."""
    for session_id in sorted(session_ids):
        connection.execute(sessions.delete().filter_by(session_id=session_id))
        release(connection, session_id)


def release(connection: Connection, log_id: str | None) -> int:
    """Remove the turns that nothing refers to from a log, and from its bases. Returns how many there were."""
    owner = _OWNER.rows(connection, {"id": log_id})
    if not owner:
        return 0
    _lock(connection, owner[0][0])
    bases = {row[0]: row[1] for row in _UNUSED_CHAIN.rows(connection, {"id": log_id})}
    count, unused = 0, list(bases)
    for first in range(0, len(unused), _IDS_AT_ONCE):
        some = unused[first : first + _IDS_AT_ONCE]
        count += connection.execute(turns.delete().where(turns.c.session_id.in_(some))).rowcount
        connection.execute(logs.delete().where(logs.c.log_id.in_(some)))
    while log_id in bases:
        log_id = bases[log_id]
    return count + (_trim(connection, log_id) if log_id else 0)


def _trim(connection: Connection, log_id: str) -> int:
    if connection.scalar(select(sessions.c.session_id).filter_by(session_id=log_id)):
        return 0
    needs = (
        select(func.max(logs.c.shared)).filter_by(base_id=log_id),
        select(func.max(saves.c.saved_at_seq + 1)).filter_by(session_id=log_id),
    )
    unused = (turns.c.session_id == log_id) & (turns.c.position >= max(connection.scalar(each) or 0 for each in needs))
    freed = connection.scalar(select(func.sum(size_of(connection, turns.c.data))).where(unused)) or 0
    connection.execute(
        logs.update().filter_by(log_id=log_id).values(turn_bytes=logs.c.turn_bytes - freed, head_bytes=0)
    )
    return connection.execute(turns.delete().where(unused)).rowcount


def remove_unused_turns(connection: Connection, which: Select[str] = UNUSED) -> int:
    """Such as those of an import that was cut short. Returns how many there were."""
    return sum(release(connection, log_id) for log_id in connection.scalars(which.order_by(logs.c.log_id)).all())


def remove_profile(connection: Connection, profile_id: str) -> None:
    """With its sessions and saves."""
    _retire(connection, profile_id)
    connection.execute(sessions.delete().filter_by(profile_id=profile_id))
    own = select(logs.c.log_id).filter_by(profile_id=profile_id)
    connection.execute(turns.delete().where(turns.c.session_id.in_(own)))
    for table in (saves, logs, profiles):
        connection.execute(table.delete().filter_by(profile_id=profile_id))


def transfer_profile(connection: Connection, from_id: str, to_id: str) -> None:
    """Give one profile's sessions, saves and progress to another."""
    _retire(connection, from_id)
    for table in (sessions, logs, saves):
        connection.execute(table.update().filter_by(profile_id=from_id).values(profile_id=to_id))
    query = select(profiles.c.profile_id, cast(profiles.c.document, Text)).with_for_update()
    documents = {row[0]: row[1] for row in connection.execute(query.where(profiles.c.profile_id.in_((from_id, to_id))))}
    if from_id in documents:
        added = documents[from_id]
        document = merged(to_id, documents.get(to_id, added), added, known_kinds().values())
        connection.execute(profiles.delete().filter_by(profile_id=from_id))
        update = profiles.update().filter_by(profile_id=to_id)
        if not connection.execute(update.values(document=document, revision=profiles.c.revision + 1)).rowcount:
            connection.execute(profiles.insert(), {"profile_id": to_id, "revision": 0, "document": document})


def forget_retired(connection: Connection) -> None:
    """Those for which no request can still be under way."""
    connection.execute(retired_profiles.delete().where(retired_profiles.c.retired_at < time.time() - _RETIRED_SECONDS))


def _retire(connection: Connection, profile_id: str) -> None:
    require_present(connection, profile_id)
    connection.execute(retired_profiles.insert(), {"profile_id": profile_id, "retired_at": time.time()})


def _lock(connection: Connection, profile_id: str | None) -> None:
    lock(connection, f"logs/{profile_id or ''}")
