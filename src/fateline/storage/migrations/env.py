"""Alembic's entry point. `schema.migrate` supplies the connection, which is already in a transaction."""

from alembic import context

from fateline.storage.tables import schema

context.configure(connection=context.config.attributes["connection"], version_table=schema.name, transactional_ddl=True)
context.run_migrations()
