"""The store's writes."""

import secrets
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from msgspec.structs import asdict, replace
from sqlalchemy import Table, bindparam, exc, select
from sqlalchemy.dialects import postgresql, sqlite

from fateline.server.storage.charging import ROW_BYTES, charge, payer_of
from fateline.server.storage.guests import as_text
from fateline.server.storage.reading import TABLE, SqlReader, decode_table
from fateline.sessions.errors import Conflict
from fateline.storage.connecting import lock
from fateline.storage.errors import is_duplicate
from fateline.storage.logs import forget_retired, require_present
from fateline.storage.statements import Statement
from fateline.storage.tables.play import (
    credentials,
    entries,
    invites,
    keys,
    members,
    principals,
    seats,
    spent_grants,
    tables,
)
from fateline.table.protocol.problems import refusal
from fateline.table.protocol.replies import Seat
from fateline.table.protocol.table import SessionChanged, Snapshot
from fateline.table.store.records import Change, Credential, InviteRecord, Principal, TableRecord
from fateline.table.store.signals import Signal, TableChanged
from fateline.table.store.store import DuplicateKey

CHANNEL = "fateline_play"
_NOTIFY = Statement(f"SELECT pg_notify('{CHANNEL}', :payload)")
_LOCK = Statement(TABLE.with_for_update())
_SWAP = Statement(
    tables.update().where(
        tables.c.table_id == bindparam("_id"), tables.c.seq == bindparam("_seq"), tables.c.stamp == bindparam("_stamp")
    )
)
_APPEND = Statement(entries.insert())


class SqlWriter(SqlReader):
    def open_table(self, change: Change) -> TableRecord:
        with _refusing_duplicates():
            self._connection.execute(tables.insert(), {"table_id": change.after.table_id, **_row(change.after, None)})
        self._log([replace(change, before=replace(change.before, members=()))])
        return change.after

    def locked(self, table_id: str) -> TableRecord:
        for (record,) in _LOCK.rows(self._connection, {"table": table_id}):
            return decode_table(record)
        raise refusal("not_found")

    def apply(self, change: Change) -> bool:
        return self.apply_all([change])

    def apply_all(self, changes: Sequence[Change]) -> bool:
        """Apply changes to different tables. After False, some may have been applied, so the caller must roll back."""
        moved: list[dict[str, Any]] = []
        switched: list[dict[str, Any]] = []
        for each in changes:
            before = each.before
            row = {"_id": before.table_id, "_seq": before.seq, "_stamp": before.stamp, **_row(each.after, before)}
            (switched if "session_id" in row else moved).append(row)
        with _refusing_duplicates():
            if not (_SWAP.run_each(self._connection, moved) and _SWAP.run_each(self._connection, switched)):
                return False
        self._log(changes)
        return True

    def keep_last_snapshot(self, snapshot: Snapshot) -> None:
        text, update = as_text(snapshot), tables.update().filter_by(table_id=snapshot.table_id)
        self._connection.execute(update.values(last_snapshot=text))
        charge(self._connection, {(snapshot.members[0].id, snapshot.table_id): _size(text)})

    def put_principal(self, principal: Principal) -> None:
        self._put(principals, {"principal_id": principal.id, "name": principal.name, "table_id": principal.table_id})

    def put_credential(self, credential: Credential) -> None:
        row = {"digest": credential.digest, "expires_at": credential.expires_at}
        self._connection.execute(credentials.insert(), row | {"principal_id": credential.principal.id})

    def renew_credential(self, digest: str, expires_at: float) -> None:
        self._connection.execute(credentials.update().filter_by(digest=digest).values(expires_at=expires_at))

    def delete_credential(self, digest: str) -> Sequence[str]:
        owner = self._connection.scalar(select(credentials.c.principal_id).filter_by(digest=digest))
        linked = select(credentials.c.digest).filter_by(principal_id=owner, follows=digest)
        ended = [digest, *self._connection.scalars(linked)]
        self._connection.execute(credentials.delete().where(credentials.c.digest.in_(ended)))
        return ended

    def put_seat(self, seat: Seat) -> None:
        self._put(seats, asdict(seat))

    def put_invite(self, invite: InviteRecord) -> None:
        self._put(invites, asdict(invite))

    def delete_invite(self, table_id: str, invite_id: str) -> bool:
        return self._connection.execute(invites.delete().filter_by(table_id=table_id, id=invite_id)).rowcount > 0

    def probe(self) -> None:
        self._put(keys, {"purpose": "health", "secret": secrets.token_bytes(8)})

    def signing_key(self, proposed: bytes) -> bytes:
        lock(self._connection, "play/keys")
        stored: bytes | None = self._connection.scalar(select(keys.c.secret).filter_by(purpose="grants"))
        if stored is None:
            self._connection.execute(keys.insert(), {"purpose": "grants", "secret": proposed})
        return stored or proposed

    def forget_expired(self, before: float) -> None:
        for table in (credentials, invites, spent_grants):
            self._connection.execute(table.delete().where(table.c.expires_at < before))
        forget_retired(self._connection)

    def send(self, signals: Sequence[Signal]) -> None:
        if self._connection.dialect.name == "postgresql":
            _NOTIFY.run_each(self._connection, [{"payload": as_text(signal)} for signal in signals])

    def _log(self, changes: Sequence[Change]) -> None:
        rows, sizes = [], Counter[tuple[str, str]]()
        for change in changes:
            for entry, row in zip(change.entries, _entry_rows(change), strict=True):
                rows.append(row)
                size = _size(row["entry"]) + _size(row["receipt"] or "") + ROW_BYTES
                sizes[payer_of(change, entry), change.after.table_id] += size
        with _refusing_duplicates():
            _APPEND.run_each(self._connection, rows)
        charge(self._connection, sizes)
        for change in changes:
            if change.before.members is not change.after.members or change.after.closed:
                self._index_members(change)
            if change.entries and isinstance(event := change.entries[0].event, SessionChanged):
                self.games.note_switch(change, event.cause)
        self.send([TableChanged(each.after.table_id, each.after.seq, each.after.stamp) for each in changes])

    def _index_members(self, change: Change) -> None:
        table_id = change.after.table_id
        before = {member.id for member in change.before.members}
        after = set() if change.after.closed else {member.id for member in change.after.members}
        if gone := before - after:
            self._connection.execute(
                members.delete().filter_by(table_id=table_id).where(members.c.principal_id.in_(gone))
            )
        if new := after - before:
            try:
                for each in sorted(new):
                    require_present(self._connection, each)
            except Conflict:
                raise refusal("guest_changed") from None
            self._connection.execute(members.insert(), [{"principal_id": each, "table_id": table_id} for each in new])

    def _put(self, table: Table, row: dict[str, Any]) -> None:
        insert = (sqlite.insert if self._connection.dialect.name == "sqlite" else postgresql.insert)(table).values(row)
        self._connection.execute(insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=row))


def _row(table: TableRecord, before: TableRecord | None) -> dict[str, Any]:
    """A move leaves out the indexed columns, since writing one costs even when its value stays."""
    row = {"seq": table.seq, "stamp": table.stamp, "updated_at": table.updated_at, "record": as_text(table)}
    if before is None or _indexed(before) != _indexed(table):
        row["session_id"], row["open_session_id"], row["owner_id"] = _indexed(table)
    return row


def _indexed(table: TableRecord) -> tuple[str, str | None, str]:
    return table.session_id, None if table.closed else table.session_id, table.owner.id


def _entry_rows(change: Change) -> Iterator[dict[str, Any]]:
    receipt = change.receipt
    for entry in change.entries:
        yield {
            "table_id": change.after.table_id,
            "seq": entry.seq,
            "entry": as_text(entry),
            "member_id": receipt and receipt.member_id,
            "client_id": receipt and receipt.client_id,
            "receipt": receipt and as_text(receipt),
        }
        receipt = None


def _size(text: str) -> int:
    return len(text.encode())


@contextmanager
def _refusing_duplicates() -> Iterator[None]:
    try:
        yield
    except exc.IntegrityError as error:
        if is_duplicate(error):
            raise DuplicateKey from None
        raise
