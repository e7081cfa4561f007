"""One table for each record of the session ports, with a column for each field."""

from sqlalchemy import BigInteger, Boolean, Column, Connection, Double, Index, Integer, Table, Text, event, text

from fateline.storage.tables import Key, metadata

_OWNED = text("profile_id IS NOT NULL")
_BY_PROFILE = Index("fateline_sessions_by_profile", "profile_id", sqlite_where=_OWNED)

sessions = Table(
    "fateline_sessions",
    metadata,
    Column("session_id", Key, primary_key=True),
    Column("campaign_id", Key, nullable=False),
    Column("campaign_version", Key, nullable=False),
    Column("status", Text, nullable=False),
    Column("kind_version", Text, nullable=False),
    Column("head", Text, nullable=False),
    Column("log_length", Integer, nullable=False),
    Column("last_turn", Integer, nullable=False),
    Column("revision", BigInteger, nullable=False),
    Column("attempts", BigInteger, nullable=False),
    Column("replay_compatible", Boolean, nullable=False),
    Column("sealed", Boolean, nullable=False),
    Column("audience", Text, nullable=False),
    Column("profile_id", Key),
    Column("created_at", Key, nullable=False),
    Column("updated_at", Key, nullable=False),
    _BY_PROFILE,
)


@event.listens_for(sessions, "before_create")
def _index_only_the_owned(table: Table, connection: Connection, **_: object) -> None:
    # Naming PostgreSQL's option imports its dialect, which would slow the start of every command that uses SQLite.
    if connection.dialect.name == "postgresql":
        _BY_PROFILE.dialect_options["postgresql"]["where"] = _OWNED


turns = Table(
    "fateline_turns",
    metadata,
    Column("session_id", Key, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("data", Text, nullable=False),
)

# A session's turns are the first `shared` of the log `base_id`, and then its own. A log has its session's id, and
# outlives it for as long as a save or another log refers to it.
logs = Table(
    "fateline_logs",
    metadata,
    Column("log_id", Key, primary_key=True),
    Column("profile_id", Key),
    Column("base_id", Key),
    Column("shared", Integer, nullable=False),
    Column("turn_bytes", BigInteger, nullable=False),
    Column("head_bytes", BigInteger, nullable=False),
    Index("fateline_logs_by_profile", "profile_id"),
    Index("fateline_logs_by_base", "base_id"),
)

saves = Table(
    "fateline_saves",
    metadata,
    Column("save_id", Key, primary_key=True),
    Column("campaign_id", Key, nullable=False),
    Column("campaign_version", Key, nullable=False),
    Column("name", Text),
    Column("saved_at", Key, nullable=False),
    Column("saved_at_seq", Integer, nullable=False),
    Column("session_id", Key),
    Column("sealed", Boolean, nullable=False),
    Column("audience", Text, nullable=False),
    Column("profile_id", Key),
    Column("blob", Text, nullable=False),
    Index("fateline_saves_by_profile", "profile_id"),
    Index("fateline_saves_by_session", "session_id"),
)

# Those that were merged or erased lately, for which a request that was under way must store nothing.
retired_profiles = Table(
    "fateline_retired_profiles",
    metadata,
    Column("profile_id", Key, primary_key=True),
    # In seconds since 1970.
    Column("retired_at", Double, nullable=False),
)

profiles = Table(
    "fateline_profiles",
    metadata,
    Column("profile_id", Key, primary_key=True),
    Column("revision", BigInteger, nullable=False),
    Column("document", Text, nullable=False),
)
