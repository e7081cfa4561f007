"""What each archived game is recognized by."""

from alembic import op
from sqlalchemy import Column, Text

from fateline.storage.tables import Key

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "fateline_games",
        Column("campaign_id", Key, primary_key=True),
        Column("fingerprints", Text, nullable=False),
    )
