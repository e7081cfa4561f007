"""Logs that sessions and saves share, and their sizes."""

from alembic import op
from sqlalchemy import BigInteger, Column, Integer

from fateline.storage.tables import Key

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "fateline_logs",
        Column("log_id", Key, primary_key=True),
        Column("profile_id", Key),
        Column("base_id", Key),
        Column("shared", Integer, nullable=False),
        Column("turn_bytes", BigInteger, nullable=False),
        Column("head_bytes", BigInteger, nullable=False),
    )
    op.create_index("fateline_logs_by_profile", "fateline_logs", ["profile_id"])
    op.create_index("fateline_logs_by_base", "fateline_logs", ["base_id"])
    op.create_index("fateline_saves_by_session", "fateline_saves", ["session_id"])
    size = "octet_length({})" if op.get_bind().dialect.name == "postgresql" else "length(CAST({} AS BLOB))"
    turns = f"SELECT coalesce(sum({size.format('data')}), 0) FROM fateline_turns t WHERE t.session_id = s.session_id"
    op.execute(
        "INSERT INTO fateline_logs (log_id, profile_id, shared, turn_bytes, head_bytes) "
        f"SELECT session_id, profile_id, 0, ({turns}), {size.format('head')} FROM fateline_sessions s"
    )
