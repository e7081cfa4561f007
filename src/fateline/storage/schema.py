"""Brings a database to this release's schema, or refuses it untouched.

Alembic is slow to import, so only an upgrade uses it: a new database is made straight from `tables`, and the known
revisions are read from the names of the migration files, `NNNN_what.py`.
"""

import importlib
import pkgutil
from pathlib import Path

from sqlalchemy import Connection, Engine, inspect, select

from fateline.storage import tables
from fateline.storage.connecting import file_of, lock, require_unicode, use_write_ahead_log
from fateline.storage.errors import StorageError, foreign_database
from fateline.storage.privacy import make_private
from fateline.storage.transactions import transaction

MIGRATIONS = Path(__file__).with_name("migrations")
_UPGRADE_WAIT = "10min"


def revisions() -> list[str]:
    return sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9][0-9][0-9][0-9]_*.py"))


def prepare(engine: Engine, name: str, timeout: float) -> None:
    head = revisions()[-1]
    with engine.connect() as connection:
        require_unicode(connection, name)
        found = _revision(connection, name)
        if file := file_of(engine.url):
            make_private(file)
        use_write_ahead_log(connection, timeout)
    if found == head:
        return
    with transaction(engine, timeout) as connection:
        if connection.dialect.name == "postgresql":
            connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{_UPGRADE_WAIT}'")
        lock(connection, "schema")
        # Another process may have done the work while this one waited for the lock.
        found = _revision(connection, name)
        if found is None:
            load_tables()
            tables.metadata.create_all(connection, checkfirst=False)
            connection.execute(tables.schema.insert().values(version_num=head))
        elif found != head:
            migrate(connection, head)


def load_tables() -> None:
    for module in pkgutil.iter_modules(tables.__path__):
        importlib.import_module(f"{tables.__name__}.{module.name}")


def migrate(connection: Connection, revision: str) -> None:
    """Run the migrations up to `revision`, inside the connection's transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)


def _revision(connection: Connection, name: str) -> str | None:
    """The database's revision, or None if it has no schema yet."""
    present = inspect(connection).get_table_names()
    if tables.schema.name not in present:
        # A PostgreSQL database is often shared with a host's own tables. A file with other tables is another program's.
        if present and connection.dialect.name == "sqlite":
            raise foreign_database(name)
        return None
    found: list[str] = list(connection.scalars(select(tables.schema.c.version_num)))
    if len(found) != 1:
        raise StorageError(f"{name} does not say which schema it has. It has not been changed.")
    if found[0] not in revisions():
        raise StorageError(
            f"{name} was written by a newer release of Fateline (schema {found[0]}; this one reads up to "
            f"{revisions()[-1]}). It has not been changed. Upgrade Fateline to open it."
        )
    return found[0]
