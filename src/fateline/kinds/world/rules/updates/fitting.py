"""Fits a stored world to other content. A replay repeats this, so its results never change."""

from fateline.core.reasons import GameError
from fateline.kinds.world.rules.catalog import Catalog, profiles_of
from fateline.kinds.world.rules.saving.reading import JobCheck, read_world
from fateline.kinds.world.rules.saving.records import Stored, StoredOffer
from fateline.kinds.world.rules.state import FailureProgress, ObjectiveProgress
from fateline.kinds.world.rules.tables import NONE
from fateline.kinds.world.rules.tilemap import Box
from fateline.kinds.world.rules.updates.references import DOMAINS, REMOVED_ID, unresolved


def adopt_world(catalog: Catalog, stored: Stored) -> Stored:
    """Move a game to new content, if all that it names still exists, its buildings still fit, and it has time left."""
    limit = catalog.scenario.time_limit_ticks
    if limit is not None and stored.tick >= limit:
        raise GameError("content_incompatible", "the game is already past the new time limit")
    return fit_to_content(catalog, stored, "content_incompatible")


def fit_to_content(catalog: Catalog, stored: Stored, code: str) -> Stored:
    """Raises `GameError` with this code if the result could not be played."""
    for domain in DOMAINS:
        if fault := next(unresolved(catalog, stored, domain), None):
            raise GameError(code, fault)
    _drop_removed(stored)
    _refresh_offers(catalog, stored)
    _refresh_meters(catalog, stored)
    _move_to_walkable(catalog, stored)
    _refresh_jobs(catalog, stored)
    stored.objectives = dict.fromkeys(catalog.objectives, ObjectiveProgress("active", 0, None)) | stored.objectives
    stored.failures = dict.fromkeys(catalog.failures, FailureProgress(False, None)) | stored.failures
    stored.revision += 1  # The map may be another, and clients redraw by this.
    read_world(catalog, stored, code)
    return stored


def _drop_removed(stored: Stored) -> None:
    """Drop the entities whose definition was removed, and every link to them."""
    guests, incidents, alerts = stored.guests, stored.incidents, stored.alerts
    removed = {each.number: each for each in stored.buildings if each.definition_id == REMOVED_ID}
    stored.buildings = [each for each in stored.buildings if each.number not in removed]
    stored.sites = [each for each in stored.sites if each.definition_id != REMOVED_ID]
    stored.staff = [each for each in stored.staff if each.role_id != REMOVED_ID]
    guests.keep(name != REMOVED_ID for name in guests.archetype_id)
    incidents.keep(name != REMOVED_ID for name in incidents.definition_id)

    present = set(guests.number)
    incidents.guest = [number if number in present else NONE for number in incidents.guest]
    for row, number in enumerate(incidents.building):
        if building := removed.get(number):
            incidents.building[row] = NONE
            if incidents.x[row] == NONE:
                incidents.x[row], incidents.y[row] = building.x, building.y
    for member in stored.staff:
        member.building = NONE if member.building in removed else member.building
    sources = {NONE, *incidents.number, *(each.number for each in stored.buildings)}
    alerts.keep(source in sources for source in alerts.source)


def _refresh_offers(catalog: Catalog, stored: Stored) -> None:
    """Add new products, clamp prices and stock, and release the guests who want a product that is gone."""
    for building in stored.buildings:
        before, building.offers = {offer.product_id: offer for offer in building.offers}, []
        for offer_def in catalog.offer_defs[building.definition_id]:
            old = before.get(offer_def.product_id) or StoredOffer(offer_def.product_id, offer_def.default_cents, None)
            price, stock = offer_def.nearest_price(old.price_cents), offer_def.nearest_stock(old.stock)
            building.offers.append(StoredOffer(offer_def.product_id, price, stock))

    guests, buildings = stored.guests, {building.number: building for building in stored.buildings}
    sold = {(building.number, offer.product_id) for building in stored.buildings for offer in building.offers}
    for row, wanted in enumerate(zip(guests.building, guests.product_id, strict=True)):
        if wanted[0] != NONE and wanted not in sold:
            if guests.lifecycle[row] == "queued" and wanted[0] in buildings:
                buildings[wanted[0]].clock = NONE
            guests.lifecycle[row], guests.intent[row], guests.wait_until[row] = "seeking", "wait", stored.tick
            guests.building[row], guests.product_id[row] = NONE, None


def _refresh_meters(catalog: Catalog, stored: Stored) -> None:
    """A meter that is new to a guest starts in the middle of its initial range."""
    guests, before = stored.guests, stored.guests.meters
    profiles = {entry.id: dict(profiles_of(entry)) for entry in catalog.archetypes.entries}
    guests.meters = {}
    for (kind, name), meter in catalog.meters.definitions.items():
        column = guests.meters.setdefault(kind, {}).setdefault(name, [])
        values = before.get(kind, {}).get(name) or [None] * len(guests.number)
        for archetype_id, value in zip(guests.archetype_id, values, strict=True):
            if (initial := profiles[archetype_id].get((kind, name))) is None:
                column.append(None)
            else:
                level = (initial.min + initial.max) // 2 if value is None else value
                column.append(min(meter.maximum, max(meter.minimum, level)))


def _move_to_walkable(catalog: Catalog, stored: Stored) -> None:
    """Move everyone who is now off the map, in water or under a building to the nearest walkable cell."""
    tiles, guests, incidents = catalog.tiles, stored.guests, stored.incidents
    placements = (*stored.buildings, *stored.sites)
    boxes = (Box.of(catalog.buildings[each.definition_id], each.x, each.y, each.rotation) for each in placements)
    passable = tiles.walkable & ~tiles.covered_by(boxes)

    def clear(x: int, y: int) -> tuple[int, int]:
        cell = min(y, tiles.height - 1) * tiles.width + min(x, tiles.width - 1)
        y, x = divmod(tiles.nearest(cell, passable), tiles.width)
        return x, y

    moved = {spot: clear(*spot) for spot in set(zip(guests.x, guests.y, strict=True))}
    for row, spot in enumerate(zip(guests.x, guests.y, strict=True)):
        guests.x[row], guests.y[row] = moved[spot]
    for member in stored.staff:
        member.x, member.y = clear(member.x, member.y)
    incidents.x = [min(x, tiles.width - 1) for x in incidents.x]
    incidents.y = [min(y, tiles.height - 1) for y in incidents.y]


def _refresh_jobs(catalog: Catalog, stored: Stored) -> None:
    check, held = JobCheck(catalog, stored), set()
    for member in stored.staff:
        if member.job and (member.job in held or not check.allows(member)):
            member.job, member.task, member.working, member.progress = None, NONE, False, 0
        held.add(member.job)
