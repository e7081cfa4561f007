"""The game host's runs and leases, and the traces of its minds."""

from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Index, Integer, Table, Text

from fateline.storage.tables import Key, metadata

host = Table(
    "fateline_host",
    metadata,
    # There is one row, whose id is 1.
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("incarnation", Integer, nullable=False),
)

runs = Table(
    "fateline_runs",
    metadata,
    # Ids of runs and of turns sort by age.
    Column("run_id", Key, primary_key=True),
    Column("request_id", Key, nullable=False, unique=True),
    Column("request_digest", Text, nullable=False),
    Column("player", Key, nullable=False),
    Column("mind", Text, nullable=False),
    Column("extension_id", Key, nullable=False),
    Column("destination", Text, nullable=False),
    Column("game", Text),
    Column("table_id", Key),
    # The member of that table who posts the run's snapshots, and leaves when the run ends.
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

leases = Table(
    "fateline_leases",
    metadata,
    Column("player", Key, primary_key=True),
    Column("run_id", Key, ForeignKey(runs.c.run_id), nullable=False, unique=True),
    Column("extension_id", Key, nullable=False),
    # A digest of the owner's token that started the run.
    Column("owner", Text, nullable=False),
    Column("token", Text, nullable=False),
    Column("incarnation", Integer, nullable=False),
    # In milliseconds since 1970.
    Column("expires_at", BigInteger, nullable=False),
    Column("state", Text, nullable=False),
    # The ids of the operations that are open: the run itself, and at most one recovery.
    Column("execution_id", Text),
    Column("recovery_id", Text),
)

ai_turns = Table(
    "fateline_ai_turns",
    metadata,
    Column("turn_id", Key, primary_key=True),
    Column("run_id", Key, ForeignKey(runs.c.run_id), nullable=False),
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

ai_entries = Table(
    "fateline_ai_entries",
    metadata,
    Column("turn_id", Key, ForeignKey(ai_turns.c.turn_id), primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("kind", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("truncated", Boolean, nullable=False),
)
