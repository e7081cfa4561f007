"""Which epochs are drafts. Those that are archived already are kept for good."""

from alembic import op
from sqlalchemy import Boolean, Column

from fateline.storage.tables import Key

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "fateline_drafts",
        Column("campaign_id", Key, primary_key=True),
        Column("version", Key, primary_key=True),
        Column("is_replaced", Boolean, nullable=False),
    )
