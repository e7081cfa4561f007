"""The store's queries and writes that concern a guest's games, and the sessions that going back leaves behind."""

from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, Connection, bindparam, select, tuple_

from fateline.storage.logs import UNUSED, remove_sessions, remove_unused_turns
from fateline.storage.statements import Statement
from fateline.storage.tables.host import ai_entries, ai_turns, runs
from fateline.storage.tables.play import (
    charges,
    credentials,
    entries,
    invites,
    members,
    principals,
    seats,
    superseded,
    tables,
)
from fateline.storage.tables.sessions import logs, sessions
from fateline.table.store.guests import StoredGame
from fateline.table.store.records import Change

KEPT_SUPERSEDED = 5
_REMOVED_AT_ONCE = 2
_IS_MARKED = (superseded.c.session_id == sessions.c.session_id) & (superseded.c.log_length == sessions.c.log_length)
IS_GAME = ~select(superseded).where(_IS_MARKED).exists()
"""True of a row of `sessions` unless it is superseded. One that has been played on since is a game again."""
_SUPERSEDED = select(superseded.c.session_id).where(_IS_MARKED)
DISPOSABLE = _SUPERSEDED.where(~select(tables).where(tables.c.session_id == superseded.c.session_id).exists())
"""The superseded sessions that no table shows."""
IS_OVER = select(runs).where(runs.c.run_id == ai_turns.c.run_id, runs.c.ended_at.is_not(None)).exists()
"""True of a row of `ai_turns` whose run has ended."""
_LISTED = select(*(sessions.c[name] for name in StoredGame._fields[:-1]), tables.c.table_id).outerjoin_from(
    sessions, tables, tables.c.open_session_id == sessions.c.session_id
)
_IS_NAMED, _OTHER = sessions.c.session_id == bindparam("id"), sessions.alias()
_EXTENT = Statement(
    select(sessions.c.log_length, sessions.c.last_turn, sessions.c.status).where(
        _IS_NAMED, sessions.c.profile_id == bindparam("owner")
    )
)
_SAME = Statement(
    select(_OTHER.c.session_id).where(
        _IS_NAMED,
        _OTHER.c.session_id == bindparam("other"),
        _OTHER.c.log_length == sessions.c.log_length,
        _OTHER.c.head == sessions.c.head,
    )
)


class SqlGames:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def page(self, guest_id: str, before: tuple[str, str] | None, limit: int) -> Sequence[StoredGame]:
        order = sessions.c.updated_at, sessions.c.session_id
        query = _LISTED.where(sessions.c.profile_id == guest_id, IS_GAME).order_by(*(each.desc() for each in order))
        query = query if before is None else query.where(tuple_(*order) < before)
        return [StoredGame._make(row) for row in self._connection.execute(query.limit(limit))]

    def remove(self, guest_id: str, session_id: str) -> None:
        earlier = _SUPERSEDED.where(superseded.c.principal_id == guest_id, superseded.c.successor_id == session_id)
        for each in (*self._connection.scalars(earlier).all(), session_id):
            self._remove_sessions([each])
            for table_id in self._connection.scalars(select(tables.c.table_id).filter_by(session_id=each)).all():
                self.remove_table(table_id)

    def remove_table(self, table_id: str) -> None:
        ais = select(principals.c.principal_id).filter_by(table_id=table_id)
        self._connection.execute(tables.delete().filter_by(table_id=table_id))
        self._connection.execute(credentials.delete().where(credentials.c.principal_id.in_(ais)))
        for table in (entries, members, seats, invites, charges, principals):
            self._connection.execute(table.delete().filter_by(table_id=table_id))
        self.remove_traces(ai_turns.c.table_id == table_id)

    def remove_traces(self, which: ColumnElement[bool]) -> None:
        """Those of a run that has not ended stay, since the game host may be adding to them."""
        turns = select(ai_turns.c.turn_id).where(which, IS_OVER)
        self._connection.execute(ai_entries.delete().where(ai_entries.c.turn_id.in_(turns)))
        self._connection.execute(ai_turns.delete().where(which, IS_OVER))

    def remove_disposable(self, session_ids: Collection[str]) -> Sequence[str]:
        """Remove those of these sessions that are still superseded once nobody can move in them, and name them."""
        locked = select(sessions.c.session_id).where(sessions.c.session_id.in_(session_ids)).with_for_update()
        self._connection.execute(locked.order_by(sessions.c.session_id)).all()
        still = DISPOSABLE.where(superseded.c.session_id.in_(session_ids))
        self._remove_sessions(removed := self._connection.scalars(still).all())
        return removed

    def make_room(self, guest_id: str) -> bool:
        one = self._connection.scalars(DISPOSABLE.where(superseded.c.principal_id == guest_id).limit(1)).all()
        if one:
            return bool(self.remove_disposable(one))
        return remove_unused_turns(self._connection, UNUSED.where(logs.c.profile_id == guest_id)) > 0

    def note_switch(self, change: Change, cause: str) -> None:
        """Record that a table has come to a session, and whether that supersedes the one that it has left."""
        old_id, new_id, owner_id = change.before.session_id, change.after.session_id, change.after.owner.id
        if cause == "start":
            self._connection.execute(superseded.delete().filter_by(session_id=new_id))
            return
        if old_id == new_id:
            return
        goes_on = cause in ("branch", "rebuild") and change.before.campaign_id == change.after.campaign_id
        for log_length, last_turn, status in _EXTENT.rows(self._connection, {"id": old_id, "owner": owner_id}):
            loses_ending = status != "active" and not change.after.ended
            if (
                (goes_on and not loses_ending)
                or not last_turn
                or _SAME.rows(self._connection, {"id": old_id, "other": new_id})
            ):
                self.supersede(owner_id, old_id, log_length, new_id, change.after.updated_at)

    def supersede(self, guest_id: str, old_id: str, log_length: int, new_id: str, at: str) -> None:
        mark = {"log_length": log_length, "successor_id": new_id, "principal_id": guest_id, "at": at}
        self._connection.execute(superseded.delete().filter_by(session_id=old_id))
        self._connection.execute(superseded.insert(), {"session_id": old_id, **mark})
        chain = superseded.update().filter_by(principal_id=guest_id, successor_id=old_id)
        self._connection.execute(chain.values(successor_id=new_id))
        newest_first = DISPOSABLE.where(superseded.c.principal_id == guest_id).order_by(
            superseded.c.at.desc(), sessions.c.updated_at.desc()
        )
        if older := self._connection.scalars(newest_first.offset(KEPT_SUPERSEDED).limit(_REMOVED_AT_ONCE)).all():
            self.remove_disposable(older)

    def _remove_sessions(self, session_ids: Collection[str]) -> None:
        remove_sessions(self._connection, session_ids)
        self._connection.execute(superseded.delete().where(superseded.c.session_id.in_(session_ids)))
