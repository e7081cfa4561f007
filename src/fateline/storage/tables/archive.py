"""Every epoch that was ever hosted or published, what is on offer, and translations."""

from sqlalchemy import Boolean, Column, Integer, LargeBinary, Table, Text

from fateline.storage.tables import Key, metadata

epochs = Table(
    "fateline_epochs",
    metadata,
    Column("campaign_id", Key, primary_key=True),
    Column("version", Key, primary_key=True),
    Column("digest", Text, nullable=False),
    Column("archived_at", Key, nullable=False),
    # The number of the last publication before it was archived. Unlike clocks, this orders the two on any machine.
    Column("archived_after", Integer, nullable=False),
    # The portable document as JSON, compressed by zlib.
    Column("document", LargeBinary, nullable=False),
)

# The epochs that only `--watch` has hosted.
drafts = Table(
    "fateline_drafts",
    metadata,
    Column("campaign_id", Key, primary_key=True),
    Column("version", Key, primary_key=True),
    Column("is_replaced", Boolean, nullable=False),
)

games = Table(
    "fateline_games",
    metadata,
    Column("campaign_id", Key, primary_key=True),
    # What tells it from another game of the same id, as JSON.
    Column("fingerprints", Text, nullable=False),
)

publications = Table(
    "fateline_publications",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("campaign_id", Key, nullable=False),
    Column("published_at", Key, nullable=False),
    Column("offer", Text, nullable=False),
)

translations = Table(
    "fateline_translations",
    metadata,
    Column("campaign_id", Key, primary_key=True),
    Column("locale", Key, primary_key=True),
    Column("translation", Text, nullable=False),
)
