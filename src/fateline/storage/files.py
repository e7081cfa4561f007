"""Stores and reads the files of games."""

from collections.abc import Collection
from functools import partial
from typing import NamedTuple

from sqlalchemy import Connection, select

from fateline.content.registry import Registry
from fateline.core.assets import Asset
from fateline.storage.connecting import lock
from fateline.storage.database import Database
from fateline.storage.tables.files import file_pieces, files, game_files

PIECE = 256 * 1024
"""Stored pieces are cut at this size, so it must never change."""
UNUSED_FILES = select(files.c.name).where(files.c.name.not_in(select(game_files.c.name)))
"""Those left by a publication that did not finish."""


class StoredFile(NamedTuple):
    database: Database
    name: str
    size: int

    def read(self, start: int, stop: int) -> bytes:
        first, pieces = start // PIECE, file_pieces.c
        wanted = pieces.name == self.name, pieces.number.between(first, (stop - 1) // PIECE)
        query = select(pieces.data).where(*wanted).order_by(pieces.number)
        data = self.database.read_blocking(lambda connection: b"".join(connection.scalars(query)))
        return data[start - first * PIECE : stop - first * PIECE]


def open_file(database: Database, campaign_id: str, name: str) -> StoredFile | None:
    own = select(game_files).filter_by(campaign_id=campaign_id, name=name).exists()
    size = database.read_blocking(
        lambda connection: connection.scalar(select(files.c.size).where(files.c.name == name, own))
    )
    return None if size is None else StoredFile(database, name, size)


def files_to_store(connection: Connection, registry: Registry) -> dict[tuple[str, str], Asset]:
    """Those that a registry brings and that its games lack here, by game and stored name."""
    brought = registry.files()
    if not brought:
        return {}
    held = game_files.select().where(game_files.c.campaign_id.in_({name for name, _ in brought}))
    known = set(map(tuple, connection.execute(held)))
    return {key: asset for key, asset in brought.items() if key not in known}


def store_bytes(database: Database, registry: Registry, assets: Collection[Asset]) -> None:
    """Check and store each in a transaction of its own, so that no player's move waits for them all."""
    for asset in dict.fromkeys(assets):
        data = registry.read_file(asset)
        database.write_blocking(partial(_store, asset.stored_name, data), "archive")


def give_files(connection: Connection, registry: Registry, checked: Collection[Asset]) -> None:
    """Give a registry's games their files. `checked` have been through `store_bytes`, but may have been pruned."""
    for (campaign_id, name), asset in files_to_store(connection, registry).items():
        if asset not in checked or not _is_stored(connection, name):
            _store(name, registry.read_file(asset), connection)
        connection.execute(game_files.insert(), {"campaign_id": campaign_id, "name": name})


def remove_unused_files(connection: Connection) -> None:
    lock(connection, "archive")
    connection.execute(file_pieces.delete().where(file_pieces.c.name.in_(UNUSED_FILES)))
    connection.execute(files.delete().where(files.c.name.not_in(select(game_files.c.name))))


def remove_files(connection: Connection, names: Collection[str]) -> None:
    """Those of them that no game has. The caller holds the archive's lock."""
    for name in set(connection.scalars(UNUSED_FILES)).intersection(names):
        for table in (file_pieces, files):
            connection.execute(table.delete().filter_by(name=name))


def _store(name: str, data: bytes, connection: Connection) -> None:
    lock(connection, "archive")
    if not _is_stored(connection, name):
        connection.execute(files.insert(), {"name": name, "size": len(data)})
        for number, start in enumerate(range(0, len(data), PIECE)):
            connection.execute(
                file_pieces.insert(), {"name": name, "number": number, "data": data[start : start + PIECE]}
            )


def _is_stored(connection: Connection, name: str) -> bool:
    return connection.scalar(select(files.c.size).filter_by(name=name)) is not None
