"""The game host's ledger and traces."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Index, Integer, Text

from fateline.storage.tables import Key

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "fateline_host",
        Column("id", Integer, primary_key=True, autoincrement=False),
        Column("incarnation", Integer, nullable=False),
    )
    op.create_table(
        "fateline_runs",
        Column("run_id", Key, primary_key=True),
        Column("request_id", Key, nullable=False, unique=True),
        Column("request_digest", Text, nullable=False),
        Column("player", Key, nullable=False),
        Column("mind", Text, nullable=False),
        Column("extension_id", Key, nullable=False),
        Column("destination", Text, nullable=False),
        Column("game", Text),
        Column("table_id", Key),
        Column("publisher_id", Key),
        Column("state", Text, nullable=False),
        Column("stop_requested", Boolean, nullable=False),
        Column("outcome", Text),
        Column("message", Text),
        Column("ending", Text),
        Column("turns", Integer, nullable=False),
        Column("receipt", Text),
        Column("started_at", Key, nullable=False),
        Column("ended_at", Key),
    )
    op.create_table(
        "fateline_leases",
        Column("player", Key, primary_key=True),
        Column("run_id", Key, ForeignKey("fateline_runs.run_id"), nullable=False, unique=True),
        Column("extension_id", Key, nullable=False),
        Column("owner", Text, nullable=False),
        Column("token", Text, nullable=False),
        Column("incarnation", Integer, nullable=False),
        Column("expires_at", BigInteger, nullable=False),
        Column("state", Text, nullable=False),
        Column("execution_id", Text),
        Column("recovery_id", Text),
    )
    op.create_table(
        "fateline_ai_turns",
        Column("turn_id", Key, primary_key=True),
        Column("run_id", Key, ForeignKey("fateline_runs.run_id"), nullable=False),
        Column("table_id", Key),
        Column("session_id", Text, nullable=False),
        Column("status", Text, nullable=False),
        Column("mind", Text, nullable=False),
        Column("model", Text),
        Column("input_tokens", BigInteger),
        Column("output_tokens", BigInteger),
        Column("started_at", Key, nullable=False),
        Index("fateline_ai_turns_by_run", "run_id", "turn_id"),
        Index("fateline_ai_turns_by_table", "table_id", "turn_id"),
    )
    op.create_table(
        "fateline_ai_entries",
        Column("turn_id", Key, ForeignKey("fateline_ai_turns.turn_id"), primary_key=True),
        Column("number", Integer, primary_key=True, autoincrement=False),
        Column("kind", Text, nullable=False),
        Column("text", Text, nullable=False),
        Column("truncated", Boolean, nullable=False),
    )
