"""Converts a `World` to its stored form."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from fateline.kinds.world.rules.language import MeterKind, Ref
from fateline.kinds.world.rules.layout import Layout
from fateline.kinds.world.rules.saving import records
from fateline.kinds.world.rules.state import ALERT_TYPES, HOME_REASONS, INTENTS, LIFECYCLES, STATUSES, World
from fateline.kinds.world.rules.tables import NONE, Ints


def write_world(layout: Layout, world: World) -> records.Stored:
    width, initial = layout.catalog.tiles.width, frozenset(layout.catalog.scenario.unlocked_content)
    alerts = world.alerts
    return records.Stored(
        tick=world.tick,
        next_number=world.next_number,
        revision=world.revision,
        finances=world.finances,
        counters=world.counters,
        unlocked=_in_order(world.unlocked - initial),
        locked=_in_order(initial - world.unlocked),
        policies=sorted(world.policies),
        objectives=world.objectives,
        failures=world.failures,
        achievements=list(world.achievements),
        resolution=world.resolution,
        buildings=_buildings(layout, world),
        sites=[records.StoredSite(*site, world.work_left[site.number]) for site in world.sites],
        staff=[
            records.StoredStaffMember(
                m.number, m.role_id, m.cell % width, m.cell // width, m.building, m.zone_id, m.job, m.task, m.working,
                m.progress,
            )
            for m in world.staff.values()
        ],
        guests=_guests(layout, world),
        incidents=_incidents(layout, world),
        alerts=records.StoredAlerts(
            alerts.number.tolist(), _names(ALERT_TYPES, alerts.type), alerts.source.tolist(),
            alerts.issued_at.tolist(), alerts.dismissed_at.tolist(), alerts.cleared_at.tolist(),
        ),
    )  # fmt: skip


def _in_order(refs: Iterable[Ref]) -> list[Ref]:
    return sorted(refs, key=lambda ref: (ref.kind, ref.id))


def _names(names: Sequence[object], positions: Ints) -> list[Any]:
    """The name at each position, and None for NONE."""
    found: list[Any] = np.array([*names, None], dtype=object)[positions].tolist()
    return found


def _buildings(layout: Layout, world: World) -> list[records.StoredBuilding]:
    table = world.buildings
    meters = np.array([table.cleanliness, table.wear, table.clock, table.waste]).T.tolist()
    buildings = [
        records.StoredBuilding(*placed, status, cleanliness, wear, clock, waste, [])
        for placed, status, (cleanliness, wear, clock, waste) in zip(
            world.placements, _names(STATUSES, table.status), meters, strict=True
        )
    ]
    columns = (layout.seller, world.offers.price, world.offers.stock)
    for offer_def, row, price, stock in zip(layout.offer_defs, *(column.tolist() for column in columns), strict=True):
        buildings[row].offers.append(records.StoredOffer(offer_def.product_id, price, None if stock == NONE else stock))
    return buildings


def _guests(layout: Layout, world: World) -> records.StoredGuests:
    guests, catalog = world.guests, layout.catalog
    meters: dict[MeterKind, dict[str, list[int | None]]] = {}
    for (kind, name), values, carried in zip(catalog.meters.names, guests.extra, catalog.meters.carried, strict=True):
        column = values.astype(object)
        column[~carried[guests.archetype]] = None
        meters.setdefault(kind, {})[name] = column.tolist()
    ys, xs = np.divmod(guests.cell, catalog.tiles.width)
    return records.StoredGuests(
        number=guests.number.tolist(),
        archetype_id=_names(catalog.archetypes.ids, guests.archetype),
        x=xs.tolist(),
        y=ys.tolist(),
        lifecycle=_names(LIFECYCLES, guests.lifecycle),
        intent=_names(INTENTS, guests.intent),
        building=np.append(world.offers.number, NONE)[guests.offer].tolist(),
        product_id=_names([offer_def.product_id for offer_def in layout.offer_defs], guests.offer),
        wait_until=guests.wait_until.tolist(),
        queued_at=guests.queued_at.tolist(),
        going_home=_names(HOME_REASONS, guests.going_home),
        cash_cents=guests.cash.tolist(),
        age=guests.age.tolist(),
        stay=guests.stay.tolist(),
        patience=guests.patience.tolist(),
        patience_capacity=guests.patience_capacity.tolist(),
        satisfaction=guests.satisfaction.tolist(),
        meters=meters,
    )


def _incidents(layout: Layout, world: World) -> records.StoredIncidents:
    table, tiles = world.incidents, layout.catalog.tiles
    ys, xs = np.where(table.cell == NONE, NONE, np.divmod(table.cell, tiles.width))
    return records.StoredIncidents(
        number=table.number.tolist(),
        definition_id=_names(layout.catalog.incidents.ids, table.definition),
        building=table.building.tolist(),
        guest=table.guest.tolist(),
        zone_id=_names(tiles.zone_ids, table.zone),
        x=xs.tolist(),
        y=ys.tolist(),
        amount=table.amount.tolist(),
        started_at=table.started_at.tolist(),
        expires_at=table.expires_at.tolist(),
        resolved_at=table.resolved_at.tolist(),
    )
