"""Counts what is stored at tables against the guests who caused it."""

from collections.abc import Mapping

from sqlalchemy import Connection

from fateline.storage.statements import Statement
from fateline.table.protocol.table import Entry
from fateline.table.store.records import Change

ROW_BYTES = 200
"""What a row takes besides its text: its keys, and their indexes."""
_CHARGE = Statement(
    "INSERT INTO fateline_play_charges (principal_id, table_id, bytes) VALUES (:payer, :table, :size) "
    "ON CONFLICT (principal_id, table_id) DO UPDATE SET bytes = fateline_play_charges.bytes + excluded.bytes"
)


def charge(connection: Connection, sizes: Mapping[tuple[str, str], int]) -> None:
    """`sizes` are by guest and table."""
    _CHARGE.run_each(connection, [{"payer": payer, "table": at, "size": size} for (payer, at), size in sizes.items()])


def payer_of(change: Change, entry: Entry) -> str:
    """An entry's author, or the table's owner for an entry by an AI or by the server."""
    author_id = entry.author.id if entry.author else ""
    author = change.after.member(author_id) or change.before.member(author_id)
    return author.id if author and author.role != "ai" else change.after.owner.id
