"""Recovery keys, what each guest stores at tables, superseded sessions, and cookies that last 400 days."""

import json
from collections import Counter
from itertools import groupby, pairwise
from typing import Any

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Integer, LargeBinary, text

from fateline.storage.tables import Key

revision = "0007"
down_revision = "0006"
_ADDED_SECONDS = (400 - 7) * 24 * 60 * 60
_ROW_BYTES = 200


def upgrade() -> None:
    for table, column in (
        ("credentials", "follows"),
        ("spent_grants", "attempt"),
        ("tables", "owner_id"),
        ("tables", "session_id"),
    ):
        op.add_column(f"fateline_play_{table}", Column(column, Key))
    op.create_table(
        "fateline_play_recovery_keys",
        Column("digest", Key, primary_key=True),
        Column("principal_id", Key, nullable=False),
        Column("salt", LargeBinary, nullable=False),
        Column("is_shown", Boolean, nullable=False),
    )
    op.create_table(
        "fateline_play_charges",
        Column("principal_id", Key, primary_key=True),
        Column("table_id", Key, primary_key=True),
        Column("bytes", BigInteger, nullable=False),
    )
    op.create_table(
        "fateline_play_superseded",
        Column("session_id", Key, primary_key=True),
        Column("log_length", Integer, nullable=False),
        Column("successor_id", Key, nullable=False),
        Column("principal_id", Key, nullable=False),
        Column("at", Key, nullable=False),
    )
    op.execute(f"UPDATE fateline_play_credentials SET expires_at = expires_at + {_ADDED_SECONDS}")
    for table_id in op.get_bind().scalars(text("SELECT table_id FROM fateline_play_tables")).all():
        _index_table(table_id)
    for table, name, column in (
        ("principals", "table", "table_id"),
        ("credentials", "principal", "principal_id"),
        ("recovery_keys", "principal", "principal_id"),
        ("tables", "owner", "owner_id"),
        ("tables", "last_session", "session_id"),
        ("members", "table", "table_id"),
        ("charges", "table", "table_id"),
        ("superseded", "principal", "principal_id"),
    ):
        op.create_index(f"fateline_play_{table}_by_{name}", f"fateline_play_{table}", [column])
    _unmark_those_at_tables()


def _index_table(table_id: str) -> None:
    query = "SELECT record, last_snapshot FROM fateline_play_tables WHERE table_id = :id"
    stored, snapshot = _run(query, id=table_id).one()
    record = json.loads(stored)
    owner = record["members"][0]["id"]
    update = "UPDATE fateline_play_tables SET owner_id = :owner, session_id = :session WHERE table_id = :id"
    _run(update, owner=owner, session=record["sessionId"], id=table_id)

    charges, ais, switches = Counter({owner: len((snapshot or "").encode())}), set(), []
    for line, receipt in _run(
        "SELECT entry, receipt FROM fateline_play_entries WHERE table_id = :id ORDER BY seq", id=table_id
    ):
        entry = json.loads(line)
        event, author = entry["event"], entry["author"] and entry["author"]["id"]
        if event["kind"] == "member" and event["member"]["role"] == "ai":
            ais.add(event["member"]["id"])
        if event["kind"] == "session":
            switches.append((event["sessionId"], event["cause"], entry["at"]))
        payer = owner if author is None or author in ais else author
        charges[payer] += len(line.encode()) + len((receipt or "").encode()) + _ROW_BYTES
    for payer, size in charges.items():
        _run("INSERT INTO fateline_play_charges VALUES (:payer, :id, :size)", payer=payer, id=table_id, size=size)
    _mark_superseded(owner, [next(run) for _, run in groupby(switches, lambda switch: switch[0])])


def _mark_superseded(owner: str, switches: list[tuple[str, str, str]]) -> None:
    """A session that changed after the table left it was played on, and is a game of its own.

    So is a finished one that the table went back from.
    """
    successor = None
    for (later, cause, at), (earlier, _, _) in pairwise(reversed(switches)):
        query = """
            INSERT INTO fateline_play_superseded (session_id, log_length, successor_id, principal_id, at)
            SELECT session_id, log_length, :successor, profile_id, :left_at FROM fateline_sessions
            WHERE session_id = :id AND profile_id = :owner AND updated_at <= :at
            AND campaign_id = (SELECT campaign_id FROM fateline_sessions WHERE session_id = :later)
            AND status IN ('active', (SELECT status FROM fateline_sessions WHERE session_id = :later AND :is_rebuilt))
            ON CONFLICT DO NOTHING
        """
        values: dict[str, object] = {"id": earlier, "later": later, "owner": owner, "at": at, "left_at": at}
        values |= {"is_rebuilt": cause == "rebuild"}
        is_marked = cause in ("branch", "rebuild") and _run(query, successor=successor or later, **values).rowcount
        successor = (successor or later) if is_marked else None


def _unmark_those_at_tables() -> None:
    open_ones = "SELECT open_session_id FROM fateline_play_tables WHERE open_session_id IS NOT NULL"
    op.execute(f"DELETE FROM fateline_play_superseded WHERE session_id IN ({open_ones})")


def _run(statement: str, **values: object) -> Any:
    return op.get_bind().execute(text(statement), values)
