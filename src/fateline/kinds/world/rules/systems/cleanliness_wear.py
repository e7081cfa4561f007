"""System 14: apply pending meter changes and litter to buildings, then mark them broken or repaired."""

from fateline.kinds.world.rules.audit import shown
from fateline.kinds.world.rules.effects import move_building_meter
from fateline.kinds.world.rules.state import BROKEN, CLOSED, STATUSES
from fateline.kinds.world.rules.tables import NONE, count, rows_where, totals
from fateline.kinds.world.rules.tick import TickContext

_SYSTEM = 14


def apply_building_meters(ctx: TickContext) -> None:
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
    ctx.audit.record(_SYSTEM, shown(f"buildings.{building_id}.status", reason, STATUSES[after], STATUSES[before]))
    if ctx.events:
        ctx.events.emit("building.status.changed", buildingId=building_id, status=STATUSES[after])
