"""System 4: each building sells to the head of its queue, once the service has taken its time."""

from collections import Counter

from fateline.kinds.world.rules.audit import shown
from fateline.kinds.world.rules.content import Litter
from fateline.kinds.world.rules.effects import Cause
from fateline.kinds.world.rules.incidents import start_incident
from fateline.kinds.world.rules.limits import saturate
from fateline.kinds.world.rules.queues import Queues
from fateline.kinds.world.rules.state import OPEN, SERVED
from fateline.kinds.world.rules.tables import NONE, Mask
from fateline.kinds.world.rules.tick import TickContext

_SYSTEM = 4
_BIN_REACH = 3


def serve_guests(ctx: TickContext) -> None:
    world, layout = ctx.world, ctx.layout
    ctx.queues = queues = Queues.queued(world.guests, layout)
    ctx.staffed = _staffed(ctx)
    if not len(queues.rows):
        return

    heads = queues.place == 0
    rows, offer, seller = queues.rows[heads], queues.offer[heads], queues.seller[heads]
    clock = world.buildings.clock[seller]
    ready = (
        (clock != NONE)
        & (ctx.tick - clock >= layout.service_ticks[offer])
        & (world.buildings.status[seller] == OPEN)
        & ctx.staffed[seller]
        & (world.guests.cash[rows] >= world.offers.price[offer])
        & (world.offers.stock[offer] != 0)
    )
    before = world.finances["revenueTotalCents"]
    for sale in zip(rows[ready].tolist(), offer[ready].tolist(), seller[ready].tolist(), strict=True):
        _sell(ctx, *sale)
    if (after := world.finances["revenueTotalCents"]) != before:
        ctx.audit.record(_SYSTEM, shown("finances.revenueTotalCents", "guest_served", after, before))


def _staffed(ctx: TickContext) -> Mask:
    """The buildings with someone at work in every slot. A slot has one holder, who is posted there."""
    layout = ctx.layout
    at_work = Counter(
        member.building
        for member in ctx.world.staff.values()
        if member.working and member.job and member.job.type == "service" and member.job.on == "building"
    )
    staffed: Mask = layout.staff_needed <= [at_work.get(placed.number, 0) for placed in layout.placements]
    return staffed


def _sell(ctx: TickContext, buyer: int, offer: int, seller: int) -> None:
    guests, offers, offer_def = ctx.world.guests, ctx.world.offers, ctx.layout.offer_defs[offer]
    price = offers.price.item(offer)
    guests.cash[buyer] -= price
    guests.lifecycle[buyer] = SERVED
    guests.satisfaction[buyer] = min(100, guests.satisfaction.item(buyer) + 1)
    ctx.earn(price)
    if offer_def.product:
        ctx.spend(offer_def.product.unit_cost_cents)
    if offers.stock.item(offer) != NONE:
        offers.stock[offer] -= 1
    ctx.count("servicesCompleted")
    if ctx.events:
        building_id = f"building:{offers.number[offer]}"
        ctx.events.emit("guest.served", guestId=f"guest:{guests.number[buyer]}", buildingId=building_id)
    cause = Cause(_SYSTEM, "guest-service", "guest_served", buyer, seller)
    ctx.compiled.on_sale[offer_def.building_id, offer_def.product_id].apply(ctx, cause)
    if offer_def.product and offer_def.product.litter:
        _drop_litter(ctx, offer_def.product.litter, offers.number.item(offer), guests.cell.item(buyer))


def _drop_litter(ctx: TickContext, litter: Litter, building: int, cell: int) -> None:
    if _binned(ctx, litter, cell):
        return
    definition = ctx.catalog.incidents.index[litter.incident_definition_id]
    if start_incident(ctx, definition, litter.units_per_service, None, building=building, cell=cell) != NONE:
        ctx.count("incidentsRaised")
        ctx.count("litterCreated", litter.units_per_service)


def _binned(ctx: TickContext, litter: Litter, cell: int) -> bool:
    """Put litter in the first bin that is near enough and has room."""
    buildings, layout = ctx.world.buildings, ctx.layout
    y, x = divmod(cell, ctx.catalog.tiles.width)
    for row, waste in layout.bins.items():
        if max(layout.boxes[layout.placements[row].number].gaps(x, y)) > _BIN_REACH or buildings.status[row] != OPEN:
            continue
        filled = buildings.waste.item(row) + litter.units_per_service
        has_room = waste.capacity is None or filled <= waste.capacity
        if has_room and litter.incident_definition_id in waste.accepted_incident_ids:
            buildings.waste[row] = saturate(filled)
            return True
    return False
