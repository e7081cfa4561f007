"""System 14: settle the held meter deltas and the litter, then break and mend buildings."""

from fateline.kinds.world.rules.audit import shown
from fateline.kinds.world.rules.context import Frame
from fateline.kinds.world.rules.effects import move_building_meter
from fateline.kinds.world.rules.state import BROKEN, CLOSED, STATUSES
from fateline.kinds.world.rules.tables import NONE, count, rows_where, totals

_SYSTEM = 14


def settle_building_meters(frame: Frame) -> Frame:
    buildings, incidents = frame.world.buildings, frame.world.incidents
    litter = incidents.unresolved() & frame.catalog.is_litter[incidents.definition] & (incidents.building != NONE)
    dirt = totals(buildings.number.searchsorted(incidents.building[litter]), incidents.amount[litter], len(buildings))
    move_building_meter(frame, "cleanliness", buildings.held_cleanliness - dirt)
    buildings.held_cleanliness[:] = 0
    if count(buildings.held_wear != 0):
        move_building_meter(frame, "wear", buildings.held_wear)
        buildings.held_wear[:] = 0
    for row in rows_where((buildings.wear == 0) != (buildings.status == BROKEN)).tolist():
        _break_or_mend(frame, row)
    return frame


def _break_or_mend(frame: Frame, row: int) -> None:
    buildings = frame.world.buildings
    before, building_id = buildings.status.item(row), f"building:{buildings.number[row]}"
    after, reason = (CLOSED, "building_repaired") if before == BROKEN else (BROKEN, "building_broken")
    buildings.status[row] = after
    frame.audit.record(_SYSTEM, shown(f"buildings.{building_id}.status", reason, STATUSES[after], STATUSES[before]))
    if frame.events:
        frame.events.emit("building.status.changed", buildingId=building_id, status=STATUSES[after])
