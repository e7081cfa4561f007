"""The epochs that only `--watch` has hosted. A replaced one goes, with its files, once no game uses it."""

from collections.abc import Collection, Iterable

import msgspec
from sqlalchemy import Connection, select, tuple_

from fateline.content.archive import Key, decompressed
from fateline.content.file_sources import assets_in
from fateline.storage.connecting import lock
from fateline.storage.files import remove_files
from fateline.storage.tables.archive import drafts, epochs
from fateline.storage.tables.files import game_files
from fateline.storage.tables.sessions import saves, sessions, turns

_KEY = tuple_(drafts.c.campaign_id, drafts.c.version)


def has_drafts(connection: Connection, keys: Collection[Key]) -> bool:
    return not {(row.campaign_id, row.version) for row in connection.execute(drafts.select())}.isdisjoint(keys)


def add_drafts(connection: Connection, keys: Iterable[Key]) -> None:
    for name, version in keys:
        connection.execute(drafts.insert(), {"campaign_id": name, "version": version, "is_replaced": False})


def mark_drafts(connection: Connection, keys: Collection[Key], *, is_replaced: bool) -> None:
    connection.execute(drafts.update().where(_KEY.in_(list(keys))).values(is_replaced=is_replaced))


def keep_for_good(connection: Connection, keys: Collection[Key]) -> None:
    connection.execute(drafts.delete().where(_KEY.in_(list(keys))))


def unused_drafts(connection: Connection) -> list[Key]:
    """Those that no session or save is on, nor has been."""
    on_it = (
        select(table).where(table.c.campaign_id == drafts.c.campaign_id, table.c.campaign_version == drafts.c.version)
        for table in (sessions, saves)
    )
    query = select(drafts.c.campaign_id, drafts.c.version).where(drafts.c.is_replaced, *(~q.exists() for q in on_it))
    return [(name, version) for name, version in connection.execute(query).all() if not _is_past(connection, version)]


def remove_drafts(connection: Connection, keys: Collection[Key]) -> list[Key]:
    """Those of them that are still unused, which it names."""
    lock(connection, "archive")
    removed = [key for key in unused_drafts(connection) if key in keys]
    listed: dict[str, set[str]] = {}
    for name, version in removed:
        listed.setdefault(name, set()).update(*_files_of(connection, campaign_id=name, version=version))
        for table in (epochs, drafts):
            connection.execute(table.delete().filter_by(campaign_id=name, version=version))
    for name, unlisted in listed.items():
        for others in _files_of(connection, campaign_id=name) if unlisted else ():
            if not (unlisted := unlisted - others):
                break
        for file in unlisted:
            connection.execute(game_files.delete().filter_by(campaign_id=name, name=file))
        remove_files(connection, unlisted)
    return removed


def _is_past(connection: Connection, version: str) -> bool:
    """Each turn names its version, and so does the log of an imported save."""
    spelt = msgspec.json.encode(version).decode()
    queries = (
        select(column.table).where(column.contains(spelt, autoescape=True)) for column in (turns.c.data, saves.c.blob)
    )
    return any(connection.scalar(select(each.exists())) for each in queries)


def _files_of(connection: Connection, **which: str) -> Iterable[set[str]]:
    """For each such epoch, the newest first."""
    versions = connection.scalars(select(epochs.c.version).filter_by(**which).order_by(epochs.c.archived_at.desc()))
    for version in versions.all():
        document = connection.execute(select(epochs.c.document).filter_by(**which | {"version": version})).scalar_one()
        yield {asset.stored_name for asset in assets_in(decompressed(document))}
