"""The store's writes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
from msgspec.structs import asdict, replace
from sqlalchemy import Table, bindparam, exc, select, text
from sqlalchemy.dialects import postgresql, sqlite

from fateline.server.storage.reading import TABLE, SqlReader, decode_table
from fateline.storage.connecting import lock
from fateline.storage.errors import is_duplicate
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
from fateline.table.protocol.replies import Seat
from fateline.table.protocol.table import Snapshot
from fateline.table.store.records import Change, Credential, InviteRecord, Principal, TableRecord
from fateline.table.store.signals import Signal, TableChanged
from fateline.table.store.store import DuplicateKey

CHANNEL = "fateline_play"
_NOTIFY = text(f"SELECT pg_notify('{CHANNEL}', payload) FROM unnest(CAST(:payloads AS text[])) AS payload")
_LOCK = TABLE.with_for_update()
_SWAP = tables.update().where(
    tables.c.table_id == bindparam("_id"), tables.c.seq == bindparam("_seq"), tables.c.stamp == bindparam("_stamp")
)
_APPEND = entries.insert()


class SqlWriter(SqlReader):
    def open_table(self, change: Change) -> TableRecord:
        with _refusing_duplicates():
            self._connection.execute(tables.insert(), {"table_id": change.after.table_id, **_row(change.after)})
        self._log([replace(change, before=replace(change.before, members=()))])
        return change.after

    def locked(self, table_id: str) -> TableRecord:
        return decode_table(self._connection.execute(_LOCK, {"table": table_id}).scalar_one())

    def apply(self, change: Change) -> bool:
        return self.apply_all([change])

    def apply_all(self, changes: Sequence[Change]) -> bool:
        """Apply changes to different tables. After False, some may have been applied, so the caller must roll back."""
        rows = [
            {"_id": each.before.table_id, "_seq": each.before.seq, "_stamp": each.before.stamp, **_row(each.after)}
            for each in changes
        ]
        with _refusing_duplicates():
            if self._connection.execute(_SWAP, rows).rowcount != len(rows):
                return False
        self._log(changes)
        return True

    def keep_last_snapshot(self, snapshot: Snapshot) -> None:
        update = tables.update().filter_by(table_id=snapshot.table_id)
        self._connection.execute(update.values(last_snapshot=_text(snapshot)))

    def put_principal(self, principal: Principal) -> None:
        self._put(principals, {"principal_id": principal.id, "name": principal.name, "table_id": principal.table_id})

    def put_credential(self, credential: Credential) -> None:
        row = {"digest": credential.digest, "expires_at": credential.expires_at}
        self._connection.execute(credentials.insert(), row | {"principal_id": credential.principal.id})

    def renew_credential(self, digest: str, expires_at: float) -> None:
        self._connection.execute(credentials.update().filter_by(digest=digest).values(expires_at=expires_at))

    def delete_credential(self, digest: str) -> None:
        self._connection.execute(credentials.delete().filter_by(digest=digest))

    def put_seat(self, seat: Seat) -> None:
        self._put(seats, asdict(seat))

    def put_invite(self, invite: InviteRecord) -> None:
        self._put(invites, asdict(invite))

    def delete_invite(self, table_id: str, invite_id: str) -> bool:
        return self._connection.execute(invites.delete().filter_by(table_id=table_id, id=invite_id)).rowcount > 0

    def spend_grant(self, grant_id: str, expires_at: float) -> None:
        with _refusing_duplicates():
            self._connection.execute(spent_grants.insert(), {"grant_id": grant_id, "expires_at": expires_at})

    def signing_key(self, proposed: bytes) -> bytes:
        lock(self._connection, "play/keys")
        stored: bytes | None = self._connection.scalar(select(keys.c.secret).filter_by(purpose="grants"))
        if stored is None:
            self._connection.execute(keys.insert(), {"purpose": "grants", "secret": proposed})
        return stored or proposed

    def forget_expired(self, before: float) -> None:
        for table in (credentials, invites, spent_grants):
            self._connection.execute(table.delete().where(table.c.expires_at < before))

    def send(self, signals: Sequence[Signal]) -> None:
        if self._connection.dialect.name == "postgresql":
            self._connection.execute(_NOTIFY, {"payloads": [_text(signal) for signal in signals]}).close()

    def _log(self, changes: Sequence[Change]) -> None:
        if rows := [row for change in changes for row in _entry_rows(change)]:
            with _refusing_duplicates():
                self._connection.execute(_APPEND, rows)
        for change in changes:
            if change.before.members is not change.after.members or change.after.closed:
                self._index_members(change)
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
            self._connection.execute(members.insert(), [{"principal_id": each, "table_id": table_id} for each in new])

    def _put(self, table: Table, row: dict[str, Any]) -> None:
        insert = (sqlite.insert if self._connection.dialect.name == "sqlite" else postgresql.insert)(table).values(row)
        self._connection.execute(insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=row))


def _row(table: TableRecord) -> dict[str, Any]:
    return {
        "seq": table.seq,
        "stamp": table.stamp,
        "open_session_id": None if table.closed else table.session_id,
        "updated_at": table.updated_at,
        "record": _text(table),
    }


def _entry_rows(change: Change) -> Iterator[dict[str, Any]]:
    receipt = change.receipt
    for entry in change.entries:
        yield {
            "table_id": change.after.table_id,
            "seq": entry.seq,
            "entry": _text(entry),
            "member_id": receipt and receipt.member_id,
            "client_id": receipt and receipt.client_id,
            "receipt": receipt and _text(receipt),
        }
        receipt = None


def _text(record: object) -> str:
    return msgspec.json.encode(record).decode()


@contextmanager
def _refusing_duplicates() -> Iterator[None]:
    try:
        yield
    except exc.IntegrityError as error:
        if is_duplicate(error):
            raise DuplicateKey from None
        raise
