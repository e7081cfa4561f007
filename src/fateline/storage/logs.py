"""Logs that share turns: reading through them, and removing what nothing refers to any more.

A log's turns are the first `shared` of its base, and then its own. Its base is the log that owns the last of those.
Whoever adds or removes a reference to a log first locks its row.
"""

from collections.abc import Collection, Sequence

from sqlalchemy import BigInteger, Connection, Integer, LargeBinary, Text, bindparam, case, cast, func, select
from sqlalchemy.sql import ColumnElement

from fateline.content.kinds import known_kinds
from fateline.sessions.errors import Conflict
from fateline.sessions.ports import TurnRecord
from fateline.sessions.profiles import merged
from fateline.storage.statements import Statement
from fateline.storage.tables.sessions import logs, profiles, saves, sessions, turns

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
_LOCK = Statement(select(logs.c.profile_id, logs.c.base_id).where(logs.c.log_id == bindparam("id")).with_for_update())
_BYTES: dict[str, Statement] = {}


def turns_in(connection: Connection, log_id: str, start: int, stop: int) -> list[TurnRecord]:
    rows = _TURNS.rows(connection, {"id": log_id, "start": start, "stop": stop})
    return [TurnRecord(position, data) for position, data, _ in rows]


def hold(connection: Connection, log_id: str, position: int, profile_id: str | None) -> str:
    """Lock a log so that a reference to its turns up to `position` can be stored, and name the owner of the last.

    Raises `Conflict` if they have been removed, or have passed to another profile.
    """
    locked = _LOCK.rows(connection, {"id": log_id})
    found = _TURNS.rows(connection, {"id": log_id, "start": position, "stop": position + 1})
    if not found or locked[0][0] != profile_id:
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
    count = 0
    while log_id is not None and (locked := _LOCK.rows(connection, {"id": log_id})):
        if connection.scalar(select(sessions.c.session_id).filter_by(session_id=log_id)):
            break
        needs = (
            select(func.max(logs.c.shared)).filter_by(base_id=log_id),
            select(func.max(saves.c.saved_at_seq + 1)).filter_by(session_id=log_id),
        )
        needed = max(connection.scalar(query) or 0 for query in needs)
        unused = (turns.c.session_id == log_id) & (turns.c.position >= needed)
        freed = connection.scalar(select(func.sum(size_of(connection, turns.c.data))).where(unused)) or 0
        count += connection.execute(turns.delete().where(unused)).rowcount
        if needed:
            left = {"turn_bytes": logs.c.turn_bytes - freed, "head_bytes": 0}
            connection.execute(logs.update().filter_by(log_id=log_id).values(left))
            break
        connection.execute(logs.delete().filter_by(log_id=log_id))
        log_id = locked[0][1]
    return count


def remove_unused_turns(connection: Connection) -> int:
    """Such as those of an import that was cut short. Returns how many there were."""
    later = logs.alias()
    referred_to: Sequence[ColumnElement[bool]] = (
        select(sessions).where(sessions.c.session_id == logs.c.log_id).exists(),
        select(saves).where(saves.c.session_id == logs.c.log_id).exists(),
        select(later).where(later.c.base_id == logs.c.log_id).exists(),
    )
    unused = select(logs.c.log_id).where(*(~each for each in referred_to)).order_by(logs.c.log_id)
    return sum(release(connection, log_id) for log_id in connection.scalars(unused).all())


def remove_profile(connection: Connection, profile_id: str) -> None:
    """With its sessions and saves. No log is shared between profiles."""
    connection.execute(sessions.delete().filter_by(profile_id=profile_id))
    own = select(logs.c.log_id).filter_by(profile_id=profile_id)
    connection.execute(own.with_for_update()).all()
    connection.execute(turns.delete().where(turns.c.session_id.in_(own)))
    for table in (sessions, saves, logs, profiles):  # A branch may have been stored before the logs were locked.
        connection.execute(table.delete().filter_by(profile_id=profile_id))


def transfer_profile(connection: Connection, from_id: str, to_id: str) -> None:
    """Give one profile's sessions, saves and progress to another."""
    # Twice, for a branch or a save that was stored while this waited for its log.
    for table in (sessions, logs, sessions, logs, saves):
        connection.execute(table.update().filter_by(profile_id=from_id).values(profile_id=to_id))
    query = select(profiles.c.profile_id, cast(profiles.c.document, Text)).with_for_update()
    documents = {row[0]: row[1] for row in connection.execute(query.where(profiles.c.profile_id.in_((from_id, to_id))))}
    if from_id in documents and from_id != to_id:
        added = documents[from_id]
        document = merged(to_id, documents.get(to_id, added), added, known_kinds().values())
        connection.execute(profiles.delete().filter_by(profile_id=from_id))
        update = profiles.update().filter_by(profile_id=to_id)
        if not connection.execute(update.values(document=document, revision=profiles.c.revision + 1)).rowcount:
            connection.execute(profiles.insert(), {"profile_id": to_id, "revision": 0, "document": document})
