"""The store's queries and writes that concern a guest as a whole."""

from collections.abc import Sequence
from typing import TypeVar

import msgspec
from msgspec.structs import replace
from sqlalchemy import ColumnElement, Connection, FromClause, Select, Text, bindparam, func, select

from fateline.server.storage.charging import ROW_BYTES, charge
from fateline.server.storage.games import IS_GAME
from fateline.storage.connecting import lock
from fateline.storage.logs import bytes_of, remove_profile, transfer_profile
from fateline.storage.statements import Statement
from fateline.storage.tables.play import (
    charges,
    credentials,
    entries,
    invites,
    members,
    principals,
    recovery_keys,
    seats,
    spent_grants,
    superseded,
    tables,
)
from fateline.storage.tables.sessions import profiles, saves, sessions
from fateline.table.guests import ERASED
from fateline.table.protocol.replies import Holder, Usage
from fateline.table.protocol.table import Entry, MemberChanged, Said, Snapshot
from fateline.table.store.records import Credential, Principal, TableRecord

T = TypeVar("T")
_ERASED_CHAT = "[erased]"
_ID = bindparam("id", type_=Text)


def _count(table: FromClause, *conditions: ColumnElement[bool]) -> ColumnElement[int]:
    return select(func.count()).select_from(table).where(*conditions).scalar_subquery()


_IS_OWNED = tables.c.owner_id == _ID
_COUNTS = (
    _count(sessions, sessions.c.profile_id == _ID, IS_GAME),
    _count(members, members.c.principal_id == _ID),
    _count(saves, saves.c.profile_id == _ID),
)
_HOLDER = Statement(
    select(principals.c.name, *_COUNTS, _count(profiles, profiles.c.profile_id == _ID)).where(
        principals.c.principal_id == _ID, principals.c.table_id.is_(None)
    )
)
_USAGE = Statement(
    select(
        *_COUNTS,
        select(func.sum(charges.c.bytes)).where(charges.c.principal_id == _ID).scalar_subquery(),
        _count(tables, _IS_OWNED),
        *(_count(each.join(tables, each.c.table_id == tables.c.table_id), _IS_OWNED) for each in (invites, seats)),
    ).where(principals.c.principal_id == _ID)
)


class SqlGuests:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def lock(self) -> None:
        lock(self._connection, "play/guests")

    def usage(self, guest_id: str) -> Usage | None:
        for games, at_tables, saved, charged, *rows in _USAGE.rows(self._connection, {"id": guest_id}):
            size = bytes_of(self._connection, guest_id) + int(charged or 0) + sum(rows) * ROW_BYTES
            return Usage(games, at_tables, saved, size)
        return None

    def holder(self, guest_id: str) -> Holder | None:
        for name, games, at_tables, saved, progress in _HOLDER.rows(self._connection, {"id": guest_id}):
            return Holder(guest_id, name, games, at_tables, saved, bool(progress))
        return None

    def credential(self, digest: str) -> Credential | None:
        query = select(*principals.c, credentials.c.expires_at).where(
            credentials.c.digest == digest, credentials.c.principal_id == principals.c.principal_id
        )
        row = self._connection.execute(query).first()
        return None if row is None else Credential(digest, Principal(*row[:-1]), row[-1])

    def digests_of(self, guest_id: str) -> Sequence[str]:
        return self._connection.scalars(select(credentials.c.digest).filter_by(principal_id=guest_id)).all()

    def keep_newest_cookies(self, guest_id: str, count: int) -> None:
        cookies = select(credentials.c.digest).filter_by(principal_id=guest_id)
        older = cookies.where(credentials.c.expires_at.is_not(None)).order_by(credentials.c.expires_at.desc())
        self._connection.execute(credentials.delete().where(credentials.c.digest.in_(older.offset(count))))

    def link_credential(self, digest: str, leader: str) -> None:
        self._connection.execute(credentials.update().filter_by(digest=digest).values(follows=leader))

    def end_other_credentials(self, guest_id: str, digest: str) -> Sequence[str]:
        held = select(credentials.c.digest, credentials.c.follows).filter_by(principal_id=guest_id)
        links = self._connection.execute(held).all()
        kept = {each for link in links if digest in link for each in link if each}
        self._connection.execute(
            credentials.delete().filter_by(principal_id=guest_id).where(credentials.c.digest.not_in(kept))
        )
        return [each for each, _ in links if each not in kept]

    def key_owner(self, digest: str) -> str | None:
        return self._first(select(recovery_keys.c.principal_id).filter_by(digest=digest))

    def key_salt(self, guest_id: str) -> bytes | None:
        return self._first(select(recovery_keys.c.salt).filter_by(principal_id=guest_id, is_shown=True))

    def replace_keys(self, guest_id: str, digest: str, salt: bytes) -> None:
        self._connection.execute(recovery_keys.delete().filter_by(principal_id=guest_id))
        row = {"digest": digest, "principal_id": guest_id, "salt": salt, "is_shown": True}
        self._connection.execute(recovery_keys.insert(), row)

    def grant_attempt(self, grant_id: str) -> str | None:
        query = select(func.coalesce(spent_grants.c.attempt, "")).where(spent_grants.c.grant_id == grant_id)
        return self._first(query)

    def spend_grant(self, grant_id: str, expires_at: float, attempt: str) -> None:
        row = {"grant_id": grant_id, "expires_at": expires_at, "attempt": attempt}
        self._connection.execute(spent_grants.insert(), row)

    def void_grants(self, guest_id: str, until: int) -> None:
        self._connection.execute(spent_grants.delete().filter_by(grant_id=_all_grants(guest_id)))
        self.spend_grant(_all_grants(guest_id), until, "")

    def grants_void_until(self, guest_id: str) -> int:
        return int(self._first(select(spent_grants.c.expires_at).filter_by(grant_id=_all_grants(guest_id))) or 0)

    def visited_tables(self, guest_id: str) -> Sequence[str]:
        # Whoever opens or joins a table is the author of the entry that says so, and is charged for it.
        query = select(tables.c.table_id).where(
            charges.c.principal_id == guest_id, charges.c.table_id == tables.c.table_id
        )
        return self._connection.scalars(query.order_by(tables.c.session_id)).all()

    def reattribute(self, table: TableRecord, old_id: str, new_id: str) -> None:
        log, other = entries.update().filter_by(table_id=table.table_id), entries.alias()
        renamed = func.replace(entries.c.entry, _mention(old_id), _mention(new_id))
        self._connection.execute(log.where(_mentions(old_id)).values(entry=renamed))
        taken = select(other.c.client_id).filter_by(table_id=table.table_id, member_id=new_id)
        sent = log.filter_by(member_id=old_id)
        self._connection.execute(sent.where(entries.c.client_id.not_in(taken)).values(member_id=new_id))
        self._connection.execute(sent.values(member_id=None, client_id=None, receipt=None))
        self._update_last_snapshot(table)

    def anonymize(self, table: TableRecord, guest_id: str) -> None:
        log = entries.update().filter_by(table_id=table.table_id)
        lines = select(entries.c.entry).filter_by(table_id=table.table_id).where(_mentions(guest_id))
        found = (msgspec.json.decode(line, type=Entry) for line in self._connection.scalars(lines).all())
        if rows := [{"at": each.seq, "entry": as_text(_anonymous(each, guest_id))} for each in found]:
            self._connection.execute(log.where(entries.c.seq == bindparam("at")), rows)
        self._connection.execute(log.filter_by(member_id=guest_id).values(member_id=None, client_id=None, receipt=None))
        self._update_last_snapshot(table)

    def transfer_sessions(self, old_id: str, new_id: str) -> None:
        transfer_profile(self._connection, old_id, new_id)

    def transfer(self, old_id: str, new_id: str) -> None:
        if self.key_salt(new_id) is not None:
            self._connection.execute(recovery_keys.update().filter_by(principal_id=old_id).values(is_shown=False))
        for table in (credentials, recovery_keys, superseded):
            self._connection.execute(table.update().filter_by(principal_id=old_id).values(principal_id=new_id))
        owed = self._connection.execute(select(charges.c.table_id, charges.c.bytes).filter_by(principal_id=old_id))
        charge(self._connection, {(new_id, table_id): size for table_id, size in owed.all()})
        self.remove(old_id)

    def remove_sessions(self, guest_id: str) -> None:
        remove_profile(self._connection, guest_id)

    def remove(self, guest_id: str) -> None:
        for table in (credentials, recovery_keys, superseded, charges, members, principals):
            self._connection.execute(table.delete().filter_by(principal_id=guest_id))

    def _first(self, query: Select[T]) -> T | None:
        return self._connection.scalar(query)

    def _update_last_snapshot(self, table: TableRecord) -> None:
        if text := self._connection.scalar(select(tables.c.last_snapshot).filter_by(table_id=table.table_id)):
            shown = replace(msgspec.json.decode(text, type=Snapshot), members=table.members, stamp=table.stamp)
            update = tables.update().filter_by(table_id=table.table_id)
            self._connection.execute(update.values(last_snapshot=as_text(shown)))


def as_text(record: object) -> str:
    return msgspec.json.encode(record).decode()


def _all_grants(guest_id: str) -> str:
    """The id of the row of `spent_grants` that stands for many. It is pruned with them, once none could be used."""
    return f"all of {guest_id}"


def _mention(guest_id: str) -> str:
    """How an entry names its author or a member. Within a text such as chat, the quotes would be escaped."""
    return f'"id":{as_text(guest_id)}'


def _mentions(guest_id: str) -> ColumnElement[bool]:
    return entries.c.entry.contains(_mention(guest_id), autoescape=True)


def _anonymous(entry: Entry, guest_id: str) -> Entry:
    event, is_author = entry.event, entry.author is not None and entry.author.id == guest_id
    if isinstance(event, Said) and is_author:
        event = Said(_ERASED_CHAT, "")
    elif isinstance(event, MemberChanged) and event.member.id == guest_id:
        event = replace(event, member=replace(event.member, id=ERASED.id, name=ERASED.name))
    return replace(entry, author=ERASED if is_author else entry.author, event=event)
