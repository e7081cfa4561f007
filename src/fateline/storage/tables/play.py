"""The table service's people, tables and logs. Each `expires_at` is in seconds since 1970."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, Table, Text

from fateline.storage.tables import Key, metadata

principals = Table(
    "fateline_play_principals",
    metadata,
    Column("principal_id", Key, primary_key=True),
    Column("name", Text, nullable=False),
    Column("table_id", Key),
    Index("fateline_play_principals_by_table", "table_id"),
)

credentials = Table(
    "fateline_play_credentials",
    metadata,
    Column("digest", Key, primary_key=True),
    Column("principal_id", Key, nullable=False),
    Column("expires_at", Double),
    # The same browser's credential under the server's main host name. This one ends with it.
    Column("follows", Key),
    Index("fateline_play_credentials_by_principal", "principal_id"),
)

# A guest has several keys after a merge. All of them sign in, and one is shown.
recovery_keys = Table(
    "fateline_play_recovery_keys",
    metadata,
    Column("digest", Key, primary_key=True),
    Column("principal_id", Key, nullable=False),
    Column("salt", LargeBinary, nullable=False),
    Column("is_shown", Boolean, nullable=False),
    Index("fateline_play_recovery_keys_by_principal", "principal_id"),
)

tables = Table(
    "fateline_play_tables",
    metadata,
    Column("table_id", Key, primary_key=True),
    Column("seq", BigInteger, nullable=False),
    Column("stamp", BigInteger, nullable=False),
    # Null once the table is closed.
    Column("open_session_id", Key),
    Column("updated_at", Key, nullable=False),
    Column("record", Text, nullable=False),
    Column("last_snapshot", Text),
    # These two repeat the record, for queries.
    Column("owner_id", Key),
    Column("session_id", Key),
    Index("fateline_play_tables_by_session", "open_session_id", unique=True),
    Index("fateline_play_tables_by_owner", "owner_id"),
    Index("fateline_play_tables_by_last_session", "session_id"),
)

# Only an index of the open tables' members, who are in each table's record.
members = Table(
    "fateline_play_members",
    metadata,
    Column("principal_id", Key, primary_key=True),
    Column("table_id", Key, primary_key=True),
    Index("fateline_play_members_by_table", "table_id"),
)

# What each guest has stored at each table where they have ever been a member.
charges = Table(
    "fateline_play_charges",
    metadata,
    Column("principal_id", Key, primary_key=True),
    Column("table_id", Key, primary_key=True),
    Column("bytes", BigInteger, nullable=False),
    Index("fateline_play_charges_by_table", "table_id"),
)

# A session that its table left for `successor_id`, which carries the game on. It holds while `log_length` does.
superseded = Table(
    "fateline_play_superseded",
    metadata,
    Column("session_id", Key, primary_key=True),
    Column("log_length", Integer, nullable=False),
    Column("successor_id", Key, nullable=False),
    Column("principal_id", Key, nullable=False),
    Column("at", Key, nullable=False),
    Index("fateline_play_superseded_by_principal", "principal_id"),
)

entries = Table(
    "fateline_play_entries",
    metadata,
    Column("table_id", Key, primary_key=True),
    Column("seq", BigInteger, primary_key=True),
    Column("entry", Text, nullable=False),
    Column("member_id", Key),
    Column("client_id", Key),
    Column("receipt", Text),
    Index("fateline_play_entries_by_client_id", "table_id", "member_id", "client_id", unique=True),
)

seats = Table(
    "fateline_play_seats",
    metadata,
    Column("table_id", Key, primary_key=True),
    Column("run", Key, primary_key=True),
    Column("member_id", Key),
    Column("joined_at", Text),
    Column("ended_at", Text),
)

invites = Table(
    "fateline_play_invites",
    metadata,
    Column("digest", Key, primary_key=True),
    Column("id", Key, nullable=False),
    Column("table_id", Key, nullable=False),
    Column("role", Text, nullable=False),
    Column("uses_left", Integer, nullable=False),
    Column("expires_at", Double, nullable=False),
    Index("fateline_play_invites_by_table", "table_id"),
)

spent_grants = Table(
    "fateline_play_spent_grants",
    metadata,
    Column("grant_id", Key, primary_key=True),
    Column("expires_at", Double, nullable=False),
    Column("attempt", Key),
)

keys = Table(
    "fateline_play_keys",
    metadata,
    Column("purpose", Key, primary_key=True),
    Column("secret", LargeBinary, nullable=False),
)
