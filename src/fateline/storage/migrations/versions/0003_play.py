"""The play service."""

from alembic import op
from sqlalchemy import BigInteger, Column, Double, Index, Integer, LargeBinary, Text

from fateline.storage.tables import Key

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "fateline_play_principals",
        Column("principal_id", Key, primary_key=True),
        Column("name", Text, nullable=False),
        Column("table_id", Key),
    )
    op.create_table(
        "fateline_play_credentials",
        Column("digest", Key, primary_key=True),
        Column("principal_id", Key, nullable=False),
        Column("expires_at", Double),
    )
    op.create_table(
        "fateline_play_tables",
        Column("table_id", Key, primary_key=True),
        Column("seq", BigInteger, nullable=False),
        Column("stamp", BigInteger, nullable=False),
        Column("open_session_id", Key),
        Column("updated_at", Key, nullable=False),
        Column("record", Text, nullable=False),
        Column("last_snapshot", Text),
        Index("fateline_play_tables_by_session", "open_session_id", unique=True),
    )
    op.create_table(
        "fateline_play_members",
        Column("principal_id", Key, primary_key=True),
        Column("table_id", Key, primary_key=True),
    )
    op.create_table(
        "fateline_play_entries",
        Column("table_id", Key, primary_key=True),
        Column("seq", BigInteger, primary_key=True),
        Column("entry", Text, nullable=False),
        Column("member_id", Key),
        Column("client_id", Key),
        Column("receipt", Text),
        Index("fateline_play_entries_by_client_id", "table_id", "member_id", "client_id", unique=True),
    )
    op.create_table(
        "fateline_play_seats",
        Column("table_id", Key, primary_key=True),
        Column("run", Key, primary_key=True),
        Column("member_id", Key),
        Column("joined_at", Text),
        Column("ended_at", Text),
    )
    op.create_table(
        "fateline_play_invites",
        Column("digest", Key, primary_key=True),
        Column("id", Key, nullable=False),
        Column("table_id", Key, nullable=False),
        Column("role", Text, nullable=False),
        Column("uses_left", Integer, nullable=False),
        Column("expires_at", Double, nullable=False),
        Index("fateline_play_invites_by_table", "table_id"),
    )
    op.create_table(
        "fateline_play_spent_grants",
        Column("grant_id", Key, primary_key=True),
        Column("expires_at", Double, nullable=False),
    )
    op.create_table(
        "fateline_play_keys",
        Column("purpose", Key, primary_key=True),
        Column("secret", LargeBinary, nullable=False),
    )
