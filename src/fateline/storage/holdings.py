"""The fingerprints by which a database recognizes its games."""

import contextlib
import zlib
from collections.abc import Mapping, Sequence

import msgspec
from sqlalchemy import Connection, select

from fateline.content.archive import decompressed
from fateline.content.holdings import Held, Holding
from fateline.core.fingerprints import Fingerprint, fingerprint_of
from fateline.storage.tables.archive import epochs, games


def stored_fingerprints(connection: Connection) -> Held:
    rows = connection.execute(games.select().order_by(games.c.campaign_id))
    return {name: msgspec.json.decode(text, type=list[Fingerprint]) for name, text in rows}


def unrecorded_fingerprints(connection: Connection) -> Held:
    """Of the games that were archived before fingerprints were kept. Each is taken from its newest epoch."""
    names = select(epochs.c.campaign_id).distinct().where(epochs.c.campaign_id.not_in(select(games.c.campaign_id)))
    return {name: _newest(connection, name) for name in connection.scalars(names).all()}


def changed_fingerprints(stored: Held, unrecorded: Held, holdings: Mapping[str, Holding]) -> Held:
    wanted = {**unrecorded, **{each.id: each.fingerprints for each in holdings.values()}}
    return {name: each for name, each in wanted.items() if each != stored.get(name)}


def store_fingerprints(connection: Connection, changed: Held) -> None:
    for name, fingerprints in changed.items():
        connection.execute(games.delete().filter_by(campaign_id=name))
        row = {"campaign_id": name, "fingerprints": msgspec.json.encode(fingerprints).decode()}
        connection.execute(games.insert(), row)


def _newest(connection: Connection, name: str) -> Sequence[Fingerprint]:
    query = select(epochs.c.document).filter_by(campaign_id=name).order_by(epochs.c.archived_at.desc()).limit(1)
    with contextlib.suppress(zlib.error, msgspec.DecodeError):  # One damaged game must not keep the others out.
        return [fingerprint_of(decompressed(connection.execute(query).scalar_one())).sampled()]
    return []
