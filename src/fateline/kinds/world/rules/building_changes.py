"""Putting buildings up and taking them down, with all that follows for whoever was in the way."""

from __future__ import annotations

import numpy as np

from fateline.kinds.world.rules.catalog import Catalog
from fateline.kinds.world.rules.context import Frame
from fateline.kinds.world.rules.state import BUILDING_BROKEN, Lot, Member, World
from fateline.kinds.world.rules.tables import NONE, rows_where


def add_building(world: World, catalog: Catalog, lot: Lot, status: int) -> None:
    """Add a building as new. A finished site's number can be lower than those of buildings already standing."""
    definition, wares = catalog.buildings[lot.definition_id], catalog.wares[lot.definition_id]
    row = int(world.buildings.number.searchsorted(lot.number))
    world.placements = (*world.placements[:row], lot, *world.placements[row:])
    world.buildings.insert(
        row,
        number=lot.number,
        status=status,
        cleanliness=definition.initial_cleanliness,
        wear=definition.initial_wear,
        clock=NONE,
    )
    first = int(world.offers.number.searchsorted(lot.number))
    for offer, ware in enumerate(wares, first):
        world.offers.insert(offer, number=lot.number, price=ware.default_cents, stock=ware.initial_units)
    world.guests.offer[world.guests.offer >= first] += len(wares)


def remove_building(frame: Frame, row: int) -> None:
    world, lot = frame.world, frame.world.placements[row]
    guests, incidents, alerts = world.guests, world.incidents, world.alerts
    for member in world.staff.values():
        if member.building == lot.number:
            member.building = NONE
            cancel_task(frame, member)
        elif _works_for(world, member, lot.number):
            cancel_task(frame, member)

    sold = rows_where(world.offers.number == lot.number)
    if len(sold):
        guests.release(np.isin(guests.offer, sold), frame.tick)
        guests.offer[guests.offer > sold[-1]] -= len(sold)
    world.offers.keep(world.offers.number != lot.number)
    world.buildings.keep(world.buildings.number != lot.number)
    world.placements = world.placements[:row] + world.placements[row + 1 :]

    linked = incidents.building == lot.number
    incidents.cell[linked & (incidents.cell == NONE)] = lot.y * frame.catalog.ground.width + lot.x
    incidents.building[linked] = NONE
    its_alert = (alerts.type == BUILDING_BROKEN) & (alerts.source == lot.number) & (alerts.cleared_at == NONE)
    alerts.cleared_at[its_alert] = frame.tick


def _works_for(world: World, member: Member, building: int) -> bool:
    job = member.job
    if job is None or job.on != "incident":
        return job is not None and job.target == building
    return bool(world.incidents.building[world.incidents.find(job.target)] == building)


def cancel_task(frame: Frame, member: Member) -> None:
    if frame.events and member.job:
        frame.events.emit("staff.task.cancelled", staffId=f"staff:{member.number}", taskId=f"task:{member.task}")
    member.drop_task()


def revise_map(frame: Frame) -> None:
    """Start a new map revision, and move everyone who is now under a footprint."""
    world, ground = frame.world, frame.catalog.ground
    world.revision += 1
    earlier, world.layout = frame.layout, None
    frame.layout = world.layout = frame.script.layout_of(world)
    frame.layout.follow(earlier)
    passable = frame.layout.passable
    for cell in set(world.guests.cell[~passable[world.guests.cell]].tolist()):
        world.guests.cell[world.guests.cell == cell] = ground.nearest(cell, passable)
    for member in world.staff.values():
        member.cell = ground.nearest(member.cell, passable)
