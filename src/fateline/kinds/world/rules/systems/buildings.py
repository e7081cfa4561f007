"""Buildings are built, restocked, worn and paid for."""

from collections import Counter
from collections.abc import Iterable

from fateline.kinds.world.rules.audit import hidden, shown
from fateline.kinds.world.rules.building_changes import add_building, revise_map
from fateline.kinds.world.rules.effects import move_building_meter
from fateline.kinds.world.rules.layout import PlacedBuilding
from fateline.kinds.world.rules.limits import saturate
from fateline.kinds.world.rules.state import BROKEN, CLOSED, OPEN, STATUSES
from fateline.kinds.world.rules.tables import NONE, count, rows_where, totals
from fateline.kinds.world.rules.tick import TickContext

_CONSTRUCTION_SYSTEM = 12
_METERS_SYSTEM = 14
_COSTS_SYSTEM = 15


def advance_construction(ctx: TickContext) -> None:
    """System 12: builders work on sites, and finished sites become buildings."""
    world = ctx.world
    if not world.sites:
        return
    builders = {e.job.target: e.member for e in ctx.tasks if e.member.working and e.job.on == "construction-site"}
    for site in world.sites:
        if builder := builders.get(site.number):
            left = world.work_left[site.number] - ctx.work_rate(builder.role_id, "build")
            world.work_left[site.number] = max(0, left)
            if ctx.events:
                site_id = f"construction-site:{site.number}"
                ctx.events.emit("construction.progressed", constructionSiteId=site_id, workRemaining=max(0, left))
            if left <= 0:
                _finish(ctx, site)
                ctx.complete_task(builder)


def _finish(ctx: TickContext, site: PlacedBuilding) -> None:
    world = ctx.world
    del world.work_left[site.number]
    world.sites = tuple(other for other in world.sites if other != site)
    add_building(world, ctx.catalog, site._replace(number=site.number + 1), OPEN)
    revise_map(ctx)
    ctx.count("buildingsCompleted")

    site_id, building_id = f"construction-site:{site.number}", f"building:{site.number + 1}"
    ctx.audit.record(
        _CONSTRUCTION_SYSTEM, hidden("map.revision", "building_completed", world.revision, world.revision - 1)
    )
    ctx.audit.record(
        _CONSTRUCTION_SYSTEM, hidden(f"constructionSites.{site_id}.exists", "building_completed", False, True)
    )
    ctx.audit.record(_CONSTRUCTION_SYSTEM, hidden(f"buildings.{building_id}.exists", "building_completed", True))
    if ctx.events:
        ctx.events.emit("construction.completed", constructionSiteId=site_id, buildingId=building_id)


def restock_buildings(ctx: TickContext) -> None:
    """System 13: porters refill stock, at no cost."""
    stock, layout = ctx.world.offers.stock, ctx.layout
    for member, job, _, _ in ctx.tasks:
        if job.type == "restock" and member.working and job.on == "building":
            offer = layout.offer_of[job.target, job.detail]
            capacity = layout.offer_defs[offer].capacity
            stock[offer] = units = min(capacity, stock.item(offer) + ctx.work_rate(member.role_id, "restock"))
            if units == capacity:
                ctx.complete_task(member)


def apply_building_meters(ctx: TickContext) -> None:
    """System 14: apply pending meter changes and litter to buildings, then mark them broken or repaired."""
    buildings, incidents = ctx.world.buildings, ctx.world.incidents
    litter = incidents.unresolved() & ctx.catalog.is_litter[incidents.definition] & (incidents.building != NONE)
    dirt = totals(buildings.number.searchsorted(incidents.building[litter]), incidents.amount[litter], len(buildings))
    move_building_meter(ctx, "cleanliness", buildings.pending_cleanliness - dirt)
    buildings.pending_cleanliness[:] = 0
    if count(buildings.pending_wear != 0):
        move_building_meter(ctx, "wear", buildings.pending_wear)
        buildings.pending_wear[:] = 0
    for row in rows_where((buildings.wear == 0) != (buildings.status == BROKEN)).tolist():
        _break_or_repair(ctx, row)


def _break_or_repair(ctx: TickContext, row: int) -> None:
    buildings = ctx.world.buildings
    before, building_id = buildings.status.item(row), f"building:{buildings.number[row]}"
    after, reason = (CLOSED, "building_repaired") if before == BROKEN else (BROKEN, "building_broken")
    buildings.status[row] = after
    ctx.audit.record(
        _METERS_SYSTEM, shown(f"buildings.{building_id}.status", reason, STATUSES[after], STATUSES[before])
    )
    if ctx.events:
        ctx.events.emit("building.status.changed", buildingId=building_id, status=STATUSES[after])


def charge_running_costs(ctx: TickContext) -> None:
    """System 15: pay this tick's share of wages and operating costs."""
    world, catalog = ctx.world, ctx.catalog
    staff = Counter([member.role_id for member in world.staff.values()])
    running = Counter(ctx.layout.definition[world.buildings.status == OPEN].tolist())
    _charge(ctx, "wages", [(catalog.roles[role].wage_cents_per_day, n) for role, n in staff.items()])
    entries = catalog.buildings.entries
    _charge(ctx, "operating", [(entries[index].operating_cost_cents_per_day, n) for index, n in running.items()])


def _charge(ctx: TickContext, family: str, rates: Iterable[tuple[int, int]]) -> None:
    """Spread each daily rate so that any whole day adds up to it exactly."""
    tick, day, finances = ctx.tick, ctx.catalog.content.ticks_per_day, ctx.world.finances
    due = sum((rate * (tick + 1) // day - rate * tick // day) * payers for rate, payers in rates)
    if due:
        before = finances["expensesTotalCents"]
        ctx.spend(due)
        row = shown("finances.expensesTotalCents", "running_costs", finances["expensesTotalCents"], before)
        ctx.audit.record(_COSTS_SYSTEM, row)
        if ctx.events:
            ctx.events.emit("finance.charged", family=family, amountCents=saturate(due))
