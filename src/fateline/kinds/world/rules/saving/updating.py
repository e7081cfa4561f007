"""Fitting a stored world to other content. It draws nothing and lets no time pass."""

from fateline.core.reasons import GameError
from fateline.kinds.world.rules.catalog import Catalog, profiles_of
from fateline.kinds.world.rules.saving.reading import JobCheck, read_world
from fateline.kinds.world.rules.saving.records import Stored, StoredOffer
from fateline.kinds.world.rules.saving.references import DOMAINS, GONE, unresolved
from fateline.kinds.world.rules.state import Progress, Threat
from fateline.kinds.world.rules.tables import NONE
from fateline.kinds.world.rules.tilemap import Box


def adopted(catalog: Catalog, stored: Stored) -> Stored:
    """A game takes new content when all that it names still exists, its buildings still fit, and it has time left."""
    limit = catalog.scenario.time_limit_ticks
    if limit is not None and stored.tick >= limit:
        raise GameError("content_incompatible", "the game is already past the new time limit")
    return fitted(catalog, stored, "content_incompatible")


def fitted(catalog: Catalog, stored: Stored, code: str) -> Stored:
    """Raises `GameError` with this code if the result could not be played."""
    for domain in DOMAINS:
        if fault := next(unresolved(catalog, stored, domain), None):
            raise GameError(code, fault)
    _drop_the_gone(stored)
    _refresh_offers(catalog, stored)
    _refresh_meters(catalog, stored)
    _move_clear(catalog, stored)
    _refresh_jobs(catalog, stored)
    stored.objectives = dict.fromkeys(catalog.objectives, Progress("active", 0, None)) | stored.objectives
    stored.failures = dict.fromkeys(catalog.failures, Threat(False, None)) | stored.failures
    stored.revision += 1  # The map may be another, and clients redraw by this.
    read_world(catalog, stored, code)
    return stored


def _drop_the_gone(stored: Stored) -> None:
    """Drop the entities whose definition was removed, and every link to them."""
    guests, incidents, alerts = stored.guests, stored.incidents, stored.alerts
    razed = {each.number: each for each in stored.buildings if each.definition_id == GONE}
    stored.buildings = [each for each in stored.buildings if each.number not in razed]
    stored.sites = [each for each in stored.sites if each.definition_id != GONE]
    stored.staff = [each for each in stored.staff if each.role_id != GONE]
    guests.keep(name != GONE for name in guests.archetype_id)
    incidents.keep(name != GONE for name in incidents.definition_id)

    present = set(guests.number)
    incidents.guest = [number if number in present else NONE for number in incidents.guest]
    for row, number in enumerate(incidents.building):
        if building := razed.get(number):
            incidents.building[row] = NONE
            if incidents.x[row] == NONE:
                incidents.x[row], incidents.y[row] = building.x, building.y
    for member in stored.staff:
        member.building = NONE if member.building in razed else member.building
    sources = {NONE, *incidents.number, *(each.number for each in stored.buildings)}
    alerts.keep(source in sources for source in alerts.source)


def _refresh_offers(catalog: Catalog, stored: Stored) -> None:
    """Add new products, bring prices and stock within their bounds, and release those who want what is not sold."""
    for building in stored.buildings:
        before, building.offers = {offer.product_id: offer for offer in building.offers}, []
        for ware in catalog.wares[building.definition_id]:
            old = before.get(ware.product_id) or StoredOffer(ware.product_id, ware.default_cents, None)
            price, stock = ware.nearest_price(old.price_cents), ware.nearest_stock(old.stock)
            building.offers.append(StoredOffer(ware.product_id, price, stock))

    guests, buildings = stored.guests, {building.number: building for building in stored.buildings}
    sold = {(building.number, offer.product_id) for building in stored.buildings for offer in building.offers}
    for row, wanted in enumerate(zip(guests.building, guests.product_id, strict=True)):
        if wanted[0] != NONE and wanted not in sold:
            if guests.lifecycle[row] == "queued" and wanted[0] in buildings:
                buildings[wanted[0]].clock = NONE
            guests.lifecycle[row], guests.intent[row], guests.wait_until[row] = "seeking", "wait", stored.tick
            guests.building[row], guests.product_id[row] = NONE, None


def _refresh_meters(catalog: Catalog, stored: Stored) -> None:
    """A meter that is new to a guest starts in the middle of its opening range."""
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


def _move_clear(catalog: Catalog, stored: Stored) -> None:
    """Put everyone who is now off the map, in water or under a wall on the nearest cell that can be walked."""
    ground, guests, incidents = catalog.ground, stored.guests, stored.incidents
    placements = (*stored.buildings, *stored.sites)
    boxes = (Box.of(catalog.buildings[lot.definition_id], lot.x, lot.y, lot.rotation) for lot in placements)
    passable = ground.walkable & ~ground.covered_by(boxes)

    def clear(x: int, y: int) -> tuple[int, int]:
        cell = min(y, ground.height - 1) * ground.width + min(x, ground.width - 1)
        y, x = divmod(ground.nearest(cell, passable), ground.width)
        return x, y

    moved = {spot: clear(*spot) for spot in set(zip(guests.x, guests.y, strict=True))}
    for row, spot in enumerate(zip(guests.x, guests.y, strict=True)):
        guests.x[row], guests.y[row] = moved[spot]
    for member in stored.staff:
        member.x, member.y = clear(member.x, member.y)
    incidents.x = [min(x, ground.width - 1) for x in incidents.x]
    incidents.y = [min(y, ground.height - 1) for y in incidents.y]


def _refresh_jobs(catalog: Catalog, stored: Stored) -> None:
    check, held = JobCheck(catalog, stored), set()
    for member in stored.staff:
        if member.job and (member.job in held or not check.allows(member)):
            member.job, member.task, member.working, member.progress = None, NONE, False, 0
        held.add(member.job)
