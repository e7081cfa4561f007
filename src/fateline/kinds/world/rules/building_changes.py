"""Adding and removing buildings, and updating the guests, staff, incidents and alerts that this affects."""

import numpy as np

from fateline.kinds.world.rules.catalog import Catalog
from fateline.kinds.world.rules.context import WorldContext
from fateline.kinds.world.rules.layout import PlacedBuilding
from fateline.kinds.world.rules.state import BUILDING_BROKEN, StaffMember, World
from fateline.kinds.world.rules.tables import NONE, rows_where


def add_building(world: World, catalog: Catalog, placed: PlacedBuilding, status: int) -> None:
    """Insert a new building in order of number, since a finished site's can be lower than that of other buildings."""
    definition, offer_defs = catalog.buildings[placed.definition_id], catalog.offer_defs[placed.definition_id]
    row = int(world.buildings.number.searchsorted(placed.number))
    world.placements = (*world.placements[:row], placed, *world.placements[row:])
    world.buildings.insert(
        row,
        number=placed.number,
        status=status,
        cleanliness=definition.initial_cleanliness,
        wear=definition.initial_wear,
        clock=NONE,
    )
    first = int(world.offers.number.searchsorted(placed.number))
    for offer, offer_def in enumerate(offer_defs, first):
        world.offers.insert(offer, number=placed.number, price=offer_def.default_cents, stock=offer_def.initial_units)
    world.guests.offer[world.guests.offer >= first] += len(offer_defs)


def remove_building(ctx: WorldContext, row: int) -> None:
    world, placed = ctx.world, ctx.world.placements[row]
    guests, incidents, alerts = world.guests, world.incidents, world.alerts
    for member in world.staff.values():
        if member.building == placed.number:
            member.building = NONE
            cancel_task(ctx, member)
        elif _works_for(world, member, placed.number):
            cancel_task(ctx, member)

    sold = rows_where(world.offers.number == placed.number)
    if len(sold):
        guests.release(np.isin(guests.offer, sold), ctx.tick)
        guests.offer[guests.offer > sold[-1]] -= len(sold)
    world.offers.keep(world.offers.number != placed.number)
    world.buildings.keep(world.buildings.number != placed.number)
    world.placements = world.placements[:row] + world.placements[row + 1 :]

    linked = incidents.building == placed.number
    incidents.cell[linked & (incidents.cell == NONE)] = placed.y * ctx.catalog.tiles.width + placed.x
    incidents.building[linked] = NONE
    its_alert = (alerts.type == BUILDING_BROKEN) & (alerts.source == placed.number) & (alerts.cleared_at == NONE)
    alerts.cleared_at[its_alert] = ctx.tick


def _works_for(world: World, member: StaffMember, building: int) -> bool:
    job = member.job
    if job is None or job.on != "incident":
        return job is not None and job.target == building
    return bool(world.incidents.building[world.incidents.find(job.target)] == building)


def cancel_task(ctx: WorldContext, member: StaffMember) -> None:
    if ctx.events and member.job:
        ctx.events.emit("staff.task.cancelled", staffId=f"staff:{member.number}", taskId=f"task:{member.task}")
    member.drop_task()


def revise_map(ctx: WorldContext) -> None:
    """Start a new map revision, and move everyone who is now under a footprint."""
    world, tiles = ctx.world, ctx.catalog.tiles
    world.revision += 1
    ctx.layout = world.layout = ctx.layouts(world.placements, world.sites)
    passable = ctx.layout.passable
    for cell in set(world.guests.cell[~passable[world.guests.cell]].tolist()):
        world.guests.cell[world.guests.cell == cell] = tiles.nearest(cell, passable)
    for member in world.staff.values():
        member.cell = tiles.nearest(member.cell, passable)
