"""The archive in a database, shared by every process that opens it."""

import asyncio
import contextlib
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, bindparam, func, select

from fateline.content.archive import COMPILED_LIMIT, WITHDRAWN, Archive, Key, compressed, refuse_conflicts
from fateline.content.experiments import ExperimentSource, Offer
from fateline.content.holdings import Held, Holding, archived_holdings, ids_of, replaced_in
from fateline.content.registry import Registry
from fateline.content.translations import Translation, Translations
from fateline.content.versions import stamped
from fateline.core.assets import Asset, OpenFile
from fateline.core.campaign import Campaign
from fateline.core.locales import normal_locale
from fateline.sessions.ports import SystemClock
from fateline.storage.connecting import lock
from fateline.storage.drafts import add_drafts, has_drafts, keep_for_good, mark_drafts, remove_drafts, unused_drafts
from fateline.storage.errors import StorageError
from fateline.storage.files import files_to_store, give_files, open_file, store_bytes
from fateline.storage.holdings import (
    changed_fingerprints,
    store_fingerprints,
    stored_fingerprints,
    unrecorded_fingerprints,
)
from fateline.storage.lookups import Lookup
from fateline.storage.store import SqlStore
from fateline.storage.tables.archive import epochs, publications, translations

LAG = 0.1
"""A host looks for publications again within this many seconds, and `publish` waits as long before it returns.

So a move that begins after `publish` has returned finds the publication, and nearly all moves read nothing.
"""

_DOCUMENT = select(epochs.c.document).where(epochs.c.campaign_id == bindparam("id"), epochs.c.version == bindparam("v"))
_SINCE = publications.select().where(publications.c.number > bindparam("seen")).order_by(publications.c.number)
_LAST_NUMBER = select(func.coalesce(func.max(publications.c.number), 0))
_NEWER = Lookup(lambda seen: select(publications.c.number).where(publications.c.number > seen).limit(1), seen=int)


class Publication(NamedTuple):
    number: int
    campaign_id: str
    published_at: str
    offer: Offer


class Archived(NamedTuple):
    digest: str
    archived_at: str
    archived_after: int


class SqlArchive(Archive):
    """An `Archive` in a database. Every process that shares the database offers what any of them publishes.

    Opening it, `publish` and `host` block, so call them from a thread if an event loop is serving players.
    """

    def __init__(
        self, store: SqlStore, *, experiments: ExperimentSource | None = None, compiled_limit: int = COMPILED_LIMIT
    ) -> None:
        super().__init__(experiments=experiments, compiled_limit=compiled_limit)
        self._database = store.database
        self._seen = 0
        self._polled_at = self._asked_at = float("-inf")
        self._published: dict[str, int] = {}
        self._known: dict[str, set[str]] = {}
        """For each campaign, the versions that were archived when this process began to offer it."""
        self._translations.update(self._database.read_blocking(_stored_translations).all())
        self._poll(time.monotonic())

    def publish(self, registry: Registry) -> dict[str, Holding]:
        def survey(connection: Connection) -> Collection[Asset]:
            held = registry.held_as(ids_of(_holdings(connection, registry)[0]))
            refuse_conflicts(held, {key: each.digest for key, each in _archived(connection, held.offers()).items()})
            return dict.fromkeys(files_to_store(connection, held).values())

        new_files = self._database.read_blocking(survey) if registry.files() else {}
        store_bytes(self._database, registry, new_files)

        def write(connection: Connection) -> tuple[Registry, dict[str, Holding]]:
            lock(connection, "archive")
            holdings, fingerprints = _holdings(connection, registry)
            held = registry.held_as(ids_of(holdings))
            archived = _archived(connection, held.offers())
            refuse_conflicts(held, {key: each.digest for key, each in archived.items()})
            _store_new(connection, held, archived)
            keep_for_good(connection, held.epochs().keys())
            give_files(connection, held, new_files)
            store_fingerprints(connection, fingerprints)
            last, now = connection.execute(_LAST_NUMBER).scalar_one(), SystemClock().now()
            offers = dict.fromkeys(_still_published(connection, replaced_in(holdings)), WITHDRAWN) | held.offers()
            for number, (name, offer) in enumerate(offers.items(), last + 1):
                row = {"number": number, "campaign_id": name, "published_at": now, "offer": _text(offer)}
                connection.execute(publications.insert(), row)
            return held, holdings

        held, holdings = self._database.write_blocking(write, "archive")
        committed = time.monotonic()
        self._poll(committed, held.epochs())
        self._give_ids(holdings)
        time.sleep(max(0.0, committed + LAG - time.monotonic()))
        return holdings

    def holdings(self, registry: Registry) -> dict[str, Holding]:
        return self._database.read_blocking(lambda connection: _holdings(connection, registry))[0]

    def host(self, registry: Registry, *, insist: bool = False, is_draft: bool = False) -> list[str]:
        """Archive a registry, and offer it in this process alone, until something newer is published.

        If a version is already archived with other content, its digest is appended to it. Unless `insist` is set, a
        publication made since the content was first archived wins, so that a restart undoes no publication. Returns
        the ids of the games for which a publication won. An epoch that has only ever been hosted as a draft may be
        dropped after the next one has replaced it.
        """

        def distinct(connection: Connection) -> tuple[Registry, dict[Key, Archived], Held]:
            holdings, fingerprints = _holdings(connection, registry)
            held = registry.held_as(ids_of(holdings))
            archived = _archived(connection, held.offers())
            changed = (each for key, each in held.epochs().items() if key in archived)
            clashes = [each for each in changed if archived[each.id, each.version].digest != each.digest]
            return held.with_documents({each: stamped(each.document) for each in clashes}), archived, fingerprints

        def write(connection: Connection) -> tuple[Registry, dict[Key, Archived]]:
            lock(connection, "archive")
            hosted, archived, fingerprints = distinct(connection)
            _store_new(connection, hosted, archived)
            if is_draft:
                add_drafts(connection, hosted.epochs().keys() - archived.keys())
                mark_drafts(connection, hosted.epochs().keys(), is_replaced=False)
                mark_drafts(connection, self._replaced_by(hosted), is_replaced=True)
            else:
                keep_for_good(connection, hosted.epochs().keys())
            give_files(connection, hosted, new_files)
            store_fingerprints(connection, fingerprints)
            return hosted, _archived(connection, hosted.offers())

        hosted, archived, fingerprints = self._database.read_blocking(distinct)
        translated = self._translations.merged(hosted.translations, hosted.epochs().values())
        new_files = dict.fromkeys(self._database.read_blocking(partial(files_to_store, registry=hosted)).values())
        store_bytes(self._database, hosted, new_files)
        is_news = translated or fingerprints or new_files or hosted.epochs().keys() - archived.keys()
        if is_news or is_draft or self._database.read_blocking(partial(has_drafts, keys=hosted.epochs())):
            hosted, archived = self._database.write_blocking(write, "archive")
        with self._lock:
            self._translations.update(translated)
            self._poll(time.monotonic())
            offers, superseded = hosted.offers(), []
            for name, offer in list(offers.items()):
                archived_after = max(archived[name, version].archived_after for version in offer.versions)
                if not insist and archived_after < self._published.get(name, 0) and offer != self._offers[name]:
                    superseded.append(name)
                    del offers[name]
            self._activate(offers, hosted.epochs(), archived)
            self._published_as = {name: held for name, held in self._published_as.items() if name not in offers}
        return superseded

    def withdraw(self, campaign_ids: Collection[str]) -> None:
        """Stop offering what this process has hosted."""
        with self._lock:
            self._offers = {name: offer for name, offer in self._offers.items() if name not in campaign_ids}
            self._offered = {key: each for key, each in self._offered.items() if key[0] not in campaign_ids}
            self._offer({}, {})

    def drop_drafts(self, spared: Collection[Key]) -> None:
        """Remove the replaced drafts that no game uses, and the files that only they list."""
        if unused := set(self._database.read_blocking(unused_drafts)).difference(spared, self._offered):
            for name, version in self._database.write_blocking(partial(remove_drafts, keys=unused), "archive"):
                self._compiled[name].pop(version, None)

    def _replaced_by(self, hosted: Registry) -> set[Key]:
        return {key for key in self._offered if key[0] in hosted.offers()} - hosted.epochs().keys()

    def open_file(self, campaign_id: str, stored_name: str) -> OpenFile | None:
        return open_file(self._database, campaign_id, stored_name)

    def history(self) -> tuple[list[Publication], dict[Key, Archived]]:
        """Every publication, and every epoch, whether published or only hosted. Both are oldest first."""
        return self._database.read_blocking(
            lambda connection: (_publications(connection, 0), _archived(connection, None))
        )

    async def version_for(self, campaign_id: str, session_id: str, current_version: str, bucket_key: str) -> str | None:
        await self._poll_if_due()
        # Otherwise two hosts that were started on different files would pull a session to and fro.
        if current_version not in self._known.get(campaign_id, ()):
            return None
        return await super().version_for(campaign_id, session_id, current_version, bucket_key)

    async def offered_to(self, bucket_key: str | None) -> Mapping[str, Campaign]:
        await self._poll_if_due()
        return await super().offered_to(bucket_key)

    async def _poll_if_due(self) -> None:
        began = time.monotonic()
        age = began - self._polled_at
        # One caller looks ahead of time, so that a crowd need not all wait for the answer when it is due.
        if age <= LAG / 2 or (age <= LAG and self._asked_at > self._polled_at):
            return
        self._asked_at = began
        with contextlib.suppress(StorageError):
            if await self._database.look_up(_NEWER, seen=self._seen):
                await asyncio.to_thread(self._poll, began - LAG / 2)
            else:
                self._polled_at = max(self._polled_at, began)

    def _poll(self, since: float, compiled: Mapping[Key, Campaign] | None = None) -> None:
        """Load new publications, unless another caller began to poll after `since`."""
        with self._lock:
            if self._polled_at > since:
                return
            began = time.monotonic()
            if new := self._database.read_blocking(lambda connection: _publications(connection, self._seen)):
                offers = {each.campaign_id: each.offer for each in new}
                archived, stored = self._database.read_blocking(
                    lambda c: (_archived(c, offers), _stored_translations(c))
                )
                self._translations.update(stored.all())
                self._offered_under |= {(each.campaign_id, v): each.offer for each in new for v in each.offer.versions}
                self._activate(offers, compiled or {}, archived)
                self._published |= {each.campaign_id: each.number for each in new}
                self._seen = new[-1].number
            self._polled_at = began

    def _activate(self, offers: Mapping[str, Offer], compiled: Mapping[Key, Campaign], archived: Iterable[Key]) -> None:
        self._offer(offers, compiled)
        for name, version in archived:
            if name in offers:
                self._known.setdefault(name, set()).add(version)

    def _fetch(self, key: Key) -> bytes | None:
        if not all(part.isprintable() for part in key):  # No such name is stored, and PostgreSQL refuses a NUL.
            return None
        names = {"id": key[0], "v": key[1]}
        return self._database.read_blocking(lambda connection: connection.execute(_DOCUMENT, names).scalar())


def _holdings(connection: Connection, registry: Registry) -> tuple[dict[str, Holding], Held]:
    """Where a registry's games belong, and the fingerprints that are to be stored if they arrive."""
    stored, unrecorded = stored_fingerprints(connection), unrecorded_fingerprints(connection)
    digests = {key: each.digest for key, each in _archived(connection, registry.offers()).items()}
    holdings = archived_holdings(registry.games(), {**stored, **unrecorded}, digests)
    return holdings, changed_fingerprints(stored, unrecorded, holdings)


def _publications(connection: Connection, seen: int) -> list[Publication]:
    rows = connection.execute(_SINCE, {"seen": seen})
    return [Publication(number, name, at, msgspec.json.decode(offer, type=Offer)) for number, name, at, offer in rows]


def _still_published(connection: Connection, campaign_ids: set[str]) -> list[str]:
    last = {each.campaign_id: each.offer for each in _publications(connection, 0)} if campaign_ids else {}
    return [name for name, offer in last.items() if name in campaign_ids and offer.variants]


def _archived(connection: Connection, campaign_ids: Iterable[str] | None) -> dict[Key, Archived]:
    query = select(*(column for column in epochs.c if column is not epochs.c.document)).order_by(epochs.c.archived_at)
    if campaign_ids is not None:
        query = query.where(epochs.c.campaign_id.in_(list(campaign_ids)))
    return {(row.campaign_id, row.version): Archived(*row[2:]) for row in connection.execute(query)}


def _stored_translations(connection: Connection) -> Translations:
    texts: Sequence[str] = connection.execute(select(translations.c.translation)).scalars().all()
    return Translations(msgspec.json.decode(text, type=Translation) for text in texts)


def _store_new(connection: Connection, registry: Registry, archived: Mapping[Key, Archived]) -> None:
    """Store the epochs that are not archived yet, and the translations that have changed."""
    stamp = {"archived_at": SystemClock().now(), "archived_after": connection.execute(_LAST_NUMBER).scalar_one()}
    for (name, version), campaign in registry.epochs().items():
        if (name, version) not in archived:
            row = {"campaign_id": name, "version": version, "digest": campaign.digest, "document": compressed(campaign)}
            connection.execute(epochs.insert(), row | stamp)
    for each in _stored_translations(connection).merged(registry.translations, registry.epochs().values()):
        names = {"campaign_id": each.campaign_id, "locale": normal_locale(each.locale)}
        connection.execute(translations.delete().filter_by(**names))
        connection.execute(translations.insert(), names | {"translation": _text(each)})


def _text(record: Offer | Translation) -> str:
    return msgspec.json.encode(record).decode()
