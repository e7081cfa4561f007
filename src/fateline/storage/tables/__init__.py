"""The schema as it is now. Every module here adds its tables to `metadata`, and a migration makes the same change."""

from sqlalchemy import Column, MetaData, String, Table, Text

metadata = MetaData()

Key = Text().with_variant(Text(collation="C"), "postgresql")
"""Text that sorts by code point on both databases, whatever the server's locale."""

schema = Table("fateline_schema", metadata, Column("version_num", String(32), primary_key=True))
