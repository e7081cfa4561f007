"""Scans every stored game of a campaign, a page at a time, without blocking play."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from sqlalchemy import ColumnElement, Connection, Executable, Row, Table, func, select

from fateline.sessions.ports import TurnRecord
from fateline.storage.logs import turns_in
from fateline.storage.store import SqlStore
from fateline.storage.tables.sessions import saves, sessions

_PAGE = 500


def active_sessions(store: SqlStore, campaign_id: str) -> Iterator[Row[Any]]:
    return _by_version(store, sessions, (sessions.c.campaign_id == campaign_id) & (sessions.c.status == "active"))


def ended_count(store: SqlStore, campaign_id: str) -> int:
    query = select(func.count()).where(sessions.c.campaign_id == campaign_id, sessions.c.status != "active")
    return store.database.read_blocking(lambda connection: connection.execute(query).scalar_one())


def turns_of(store: SqlStore, session_id: str, stop: int) -> list[TurnRecord]:
    return store.database.read_blocking(lambda connection: turns_in(connection, session_id, 0, stop))


def saves_of(store: SqlStore, campaign_id: str) -> Iterator[Row[Any]]:
    return _by_version(store, saves, saves.c.campaign_id == campaign_id)


def _by_version(store: SqlStore, table: Table, wanted: ColumnElement[bool]) -> Iterator[Row[Any]]:
    """The rows in order of version, so that the caller compiles each epoch once."""
    (key,) = table.primary_key
    listing = select(key).where(wanted).order_by(table.c.campaign_version, key)
    ids = [row[0] for row in store.database.read_blocking(partial(_rows, listing))]
    for start in range(0, len(ids), _PAGE):
        page = table.select().where(key.in_(ids[start : start + _PAGE])).order_by(table.c.campaign_version)
        yield from store.database.read_blocking(partial(_rows, page))


def _rows(query: Executable, connection: Connection) -> list[Row[Any]]:
    return list(connection.execute(query))
