"""The profiles that were merged or erased lately."""

from alembic import op
from sqlalchemy import Column, Double

from fateline.storage.tables import Key

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "fateline_retired_profiles",
        Column("profile_id", Key, primary_key=True),
        Column("retired_at", Double, nullable=False),
    )
