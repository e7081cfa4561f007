"""Epochs, publications and translations."""

from alembic import op
from sqlalchemy import Column, Integer, LargeBinary, Text

from fateline.storage.tables import Key

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "fateline_epochs",
        Column("campaign_id", Key, primary_key=True),
        Column("version", Key, primary_key=True),
        Column("digest", Text, nullable=False),
        Column("archived_at", Key, nullable=False),
        Column("archived_after", Integer, nullable=False),
        Column("document", LargeBinary, nullable=False),
    )
    op.create_table(
        "fateline_publications",
        Column("number", Integer, primary_key=True, autoincrement=False),
        Column("campaign_id", Key, nullable=False),
        Column("published_at", Key, nullable=False),
        Column("offer", Text, nullable=False),
    )
    op.create_table(
        "fateline_translations",
        Column("campaign_id", Key, primary_key=True),
        Column("locale", Key, primary_key=True),
        Column("translation", Text, nullable=False),
    )
