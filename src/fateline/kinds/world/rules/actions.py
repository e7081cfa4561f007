"""The ten actions. Each changes a private copy of the world, which is discarded if the action is rejected."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from fateline.core.kind import Rejected
from fateline.core.pacing import give_way
from fateline.core.results import Change, Params
from fateline.kinds.world.rules.audit import hidden, shown
from fateline.kinds.world.rules.blockers import build_blockers, hire_blockers
from fateline.kinds.world.rules.building_changes import add_building, cancel_task, remove_building, revise_map
from fateline.kinds.world.rules.content import ROTATIONS
from fateline.kinds.world.rules.context import WorldContext
from fateline.kinds.world.rules.layout import PlacedBuilding
from fateline.kinds.world.rules.placement import building_fault
from fateline.kinds.world.rules.state import BROKEN, CLOSED, OPEN, STATUSES, StaffMember, number_in
from fateline.kinds.world.rules.systems import SYSTEMS
from fateline.kinds.world.rules.tables import NONE
from fateline.kinds.world.rules.tick import TickContext

Result = Sequence[Change] | Rejected


class Verb(NamedTuple):
    """One type of action. `run` takes a context, then the params in order; an optional one is a string or None."""

    run: Callable[..., Result]
    required: Mapping[str, type]
    optional: tuple[str, ...] = ()

    def arguments(self, params: Params) -> list[object] | Rejected:
        expected = {**self.required, **{name: str for name in self.optional if name in params}}
        for name, wanted in expected.items():
            if type(params.get(name)) is not wanted:
                return Rejected("unknown_action", path=name)
        return [params.get(name) for name in (*self.required, *self.optional)]


def _unknown(param: str) -> Rejected:
    return Rejected("unknown_entity", path=param)


def _building_row(ctx: WorldContext, building_id: str) -> int:
    return ctx.layout.row_of.get(number_in(building_id, "building"), NONE)


def _pay(ctx: WorldContext, cents: int, reason: str) -> Change:
    before = ctx.world.finances["cashCents"]
    ctx.spend(cents)
    return shown("finances.cashCents", reason, ctx.world.finances["cashCents"], before)


def _revise(ctx: WorldContext, reason: str) -> Change:
    revise_map(ctx)
    return hidden("map.revision", reason, ctx.world.revision, ctx.world.revision - 1)


def _build(ctx: WorldContext, definition_id: str, x: int, y: int, rotation: int) -> Result:
    world, catalog = ctx.world, ctx.catalog
    if rotation not in ROTATIONS:
        return Rejected("unknown_action", path="rotation")
    if definition_id not in catalog.buildings.index:
        return _unknown("definitionId")
    if blockers := build_blockers(catalog, world)[definition_id]:
        return Rejected(blockers[0])
    definition = catalog.buildings[definition_id]
    if fault := building_fault(catalog.tiles, ctx.layout.covered, definition, x, y, rotation):
        return Rejected(fault)

    # A building takes a number for itself and one for its queue, and a site takes one before those.
    placed = PlacedBuilding(world.take_numbers(3 if definition.construction_work else 2), definition_id, x, y, rotation)
    if definition.construction_work:
        reason, path = "construction_started", f"constructionSites.construction-site:{placed.number}.exists"
        world.sites += (placed,)
        world.work_left[placed.number] = definition.construction_work
    else:
        reason, path = "building_placed", f"buildings.building:{placed.number}.exists"
        add_building(world, catalog, placed, OPEN)
        if ctx.events:
            ctx.events.emit("building.placed", buildingId=f"building:{placed.number}")
    return _pay(ctx, definition.construction_cost_cents, reason), _revise(ctx, reason), hidden(path, reason, True)


def _demolish(ctx: WorldContext, building_id: str) -> Result:
    if (row := _building_row(ctx, building_id)) == NONE:
        return _unknown("buildingId")
    remove_building(ctx, row)
    if ctx.events:
        ctx.events.emit("building.demolished", buildingId=building_id)
    reason = "building_demolished"
    return _revise(ctx, reason), hidden(f"buildings.{building_id}.exists", reason, False, True)


def _hire(ctx: WorldContext, role_id: str) -> Result:
    world, catalog, tiles = ctx.world, ctx.catalog, ctx.catalog.tiles
    if role_id not in catalog.roles.index:
        return _unknown("definitionId")
    if blockers := hire_blockers(catalog, world)[role_id]:
        return Rejected(blockers[0])
    number = world.take_numbers()
    cell = tiles.nearest(tiles.cell(tiles.map.exits[0]), ctx.layout.passable)
    world.staff[number] = StaffMember(number, role_id, cell)
    if ctx.events:
        ctx.events.emit("staff.hired", staffId=f"staff:{number}", definitionId=role_id)
    paid = _pay(ctx, catalog.roles[role_id].hire_cost_cents, "staff_hired")
    return paid, hidden(f"staff.staff:{number}.exists", "staff_hired", True)


def _fire(ctx: WorldContext, staff_id: str) -> Result:
    if (member := ctx.world.staff.pop(number_in(staff_id, "staff"), None)) is None:
        return _unknown("staffId")
    cancel_task(ctx, member)
    if ctx.events:
        ctx.events.emit("staff.fired", staffId=staff_id)
    return (hidden(f"staff.{staff_id}.exists", "staff_fired", False, True),)


def _assign(ctx: WorldContext, staff_id: str, building_id: str | None, zone_id: str | None) -> Result:
    if (member := ctx.world.staff.get(number_in(staff_id, "staff"))) is None:
        return _unknown("staffId")
    if building_id is not None and _building_row(ctx, building_id) == NONE:
        return _unknown("buildingId")
    if zone_id is not None and zone_id not in ctx.catalog.tiles.zones:
        return _unknown("zoneId")
    building = NONE if building_id is None else number_in(building_id, "building")
    if (member.building, member.zone_id, member.job) == (building, zone_id, None):
        return ()
    posted_to = "" if member.building == NONE else f"building:{member.building}"
    changes = (
        hidden(f"staff.{staff_id}.assignedBuildingId", "staff_assigned", building_id or "", posted_to),
        hidden(f"staff.{staff_id}.assignedZoneId", "staff_assigned", zone_id or "", member.zone_id or ""),
    )
    member.building, member.zone_id = building, zone_id
    cancel_task(ctx, member)
    if ctx.events:
        ctx.events.emit("staff.assigned", staffId=staff_id, buildingId=building_id, zoneId=zone_id)
    return changes


def _set_price(ctx: WorldContext, building_id: str, product_id: str, cents: int) -> Result:
    world = ctx.world
    if (row := _building_row(ctx, building_id)) == NONE:
        return _unknown("buildingId")
    if world.buildings.status[row] != OPEN:
        return Rejected("building_not_open")
    if (offer := ctx.layout.offer_of.get((world.placements[row].number, product_id))) is None:
        return _unknown("productId")
    band, before = ctx.catalog.products[product_id].price, world.offers.price.item(offer)
    if not band.minimum_cents <= cents <= band.maximum_cents:
        return Rejected("price_out_of_range", path="priceCents")
    if cents == before:
        return ()
    world.offers.price[offer] = cents
    return (shown(f"buildings.{building_id}.pricesCents.{product_id}", "price_set", cents, before),)


def _set_status(status: int, reason: str, ctx: WorldContext, building_id: str) -> Result:
    buildings = ctx.world.buildings
    if (row := _building_row(ctx, building_id)) == NONE:
        return _unknown("buildingId")
    if (before := buildings.status.item(row)) == BROKEN:
        return Rejected("requirement_unmet")
    if before == status:
        return ()
    buildings.status[row], buildings.clock[row] = status, NONE
    if ctx.events:
        ctx.events.emit("building.status.changed", buildingId=building_id, status=STATUSES[status])
    return (shown(f"buildings.{building_id}.status", reason, STATUSES[status], STATUSES[before]),)


def _dismiss(ctx: WorldContext, alert_id: str) -> Result:
    alerts = ctx.world.alerts
    if (row := alerts.find(number_in(alert_id, "alert"))) == NONE:
        return _unknown("alertId")
    if not alerts.live()[row]:
        return ()
    alerts.dismissed_at[row] = ctx.tick
    if ctx.events:
        ctx.events.emit("alert.dismissed", alertId=alert_id)
    return (hidden(f"alerts.{alert_id}.dismissedAtTick", "alert_dismissed", ctx.tick),)


def _advance(ctx: TickContext, ticks: int) -> Result:
    world, events, first = ctx.world, ctx.events, ctx.tick
    if ticks < 1:
        return Rejected("ticks_not_positive", path="ticks")
    if ticks > ctx.catalog.content.max_ticks_per_action:
        return Rejected("tick_limit_reached", path="ticks")
    if events:
        events.emit("batch.started", requestedTicks=ticks, startingTick=first)
    while world.tick < first + ticks and world.resolution is None:
        give_way()
        tick = TickContext(ctx.compiled, world, ctx.move_ctx, ctx.audit)
        for system in SYSTEMS:
            system(tick)
    if events:
        events.emit("batch.ended", requestedTicks=ticks, processedTicks=world.tick - first, finalTick=world.tick)
    return ctx.audit.rows()


VERBS: Mapping[str, Verb] = {
    "build": Verb(_build, {"definitionId": str, "x": int, "y": int, "rotation": int}),
    "demolish": Verb(_demolish, {"buildingId": str}),
    "hire_staff": Verb(_hire, {"definitionId": str}),
    "fire_staff": Verb(_fire, {"staffId": str}),
    "assign_staff": Verb(_assign, {"staffId": str}, ("buildingId", "zoneId")),
    "set_price": Verb(_set_price, {"buildingId": str, "productId": str, "priceCents": int}),
    "open_building": Verb(partial(_set_status, OPEN, "building_opened"), {"buildingId": str}),
    "close_building": Verb(partial(_set_status, CLOSED, "building_closed"), {"buildingId": str}),
    "dismiss_alert": Verb(_dismiss, {"alertId": str}),
    "advance_ticks": Verb(_advance, {"ticks": int}),
}
