"""System 4: each building sells to the head of its queue, once the service has taken its time."""

from collections import Counter

from fateline.kinds.world.rules.audit import shown
from fateline.kinds.world.rules.content import Litter
from fateline.kinds.world.rules.context import Frame
from fateline.kinds.world.rules.effects import Cause
from fateline.kinds.world.rules.incidents import start_incident
from fateline.kinds.world.rules.limits import saturate
from fateline.kinds.world.rules.queues import Lines
from fateline.kinds.world.rules.state import OPEN, SERVED
from fateline.kinds.world.rules.tables import NONE, Mask

_SYSTEM = 4
_BIN_REACH = 3


def serve_guests(frame: Frame) -> Frame:
    world, layout = frame.world, frame.layout
    frame.lines = lines = Lines.queued(world.guests, layout)
    frame.staffed = _staffed(frame)
    if not len(lines.rows):
        return frame

    heads = lines.place == 0
    rows, offer, seller = lines.rows[heads], lines.offer[heads], lines.seller[heads]
    clock = world.buildings.clock[seller]
    ready = (
        (clock != NONE)
        & (frame.tick - clock >= layout.service_ticks[offer])
        & (world.buildings.status[seller] == OPEN)
        & frame.staffed[seller]
        & (world.guests.cash[rows] >= world.offers.price[offer])
        & (world.offers.stock[offer] != 0)
    )
    before = world.finances["revenueTotalCents"]
    for sale in zip(rows[ready].tolist(), offer[ready].tolist(), seller[ready].tolist(), strict=True):
        _sell(frame, *sale)
    if (after := world.finances["revenueTotalCents"]) != before:
        frame.audit.record(_SYSTEM, shown("finances.revenueTotalCents", "guest_served", after, before))
    return frame


def _staffed(frame: Frame) -> Mask:
    """The buildings with someone at work in every slot. A slot has one holder, who is posted there."""
    layout = frame.layout
    at_work = Counter(
        member.building
        for member in frame.world.staff.values()
        if member.working and member.job and member.job.type == "service" and member.job.on == "building"
    )
    staffed: Mask = layout.staff_needed <= [at_work.get(lot.number, 0) for lot in layout.placements]
    return staffed


def _sell(frame: Frame, buyer: int, offer: int, seller: int) -> None:
    guests, offers, ware = frame.world.guests, frame.world.offers, frame.layout.wares[offer]
    price = offers.price.item(offer)
    guests.cash[buyer] -= price
    guests.lifecycle[buyer] = SERVED
    guests.satisfaction[buyer] = min(100, guests.satisfaction.item(buyer) + 1)
    frame.earn(price)
    if ware.product:
        frame.spend(ware.product.unit_cost_cents)
    if offers.stock.item(offer) != NONE:
        offers.stock[offer] -= 1
    frame.count("servicesCompleted")
    if frame.events:
        building_id = f"building:{offers.number[offer]}"
        frame.events.emit("guest.served", guestId=f"guest:{guests.number[buyer]}", buildingId=building_id)
    cause = Cause(_SYSTEM, "guest-service", "guest_served", buyer, seller)
    frame.script.on_sale[ware.building_id, ware.product_id].apply(frame, cause)
    if ware.product and ware.product.litter:
        _drop_litter(frame, ware.product.litter, offers.number.item(offer), guests.cell.item(buyer))


def _drop_litter(frame: Frame, litter: Litter, building: int, cell: int) -> None:
    if _binned(frame, litter, cell):
        return
    definition = frame.catalog.incidents.index[litter.incident_definition_id]
    if start_incident(frame, definition, litter.units_per_service, None, building=building, cell=cell) != NONE:
        frame.count("incidentsRaised")
        frame.count("litterCreated", litter.units_per_service)


def _binned(frame: Frame, litter: Litter, cell: int) -> bool:
    """Put litter in the first bin that is near enough and has room."""
    buildings, layout = frame.world.buildings, frame.layout
    y, x = divmod(cell, frame.catalog.ground.width)
    for row, waste in layout.bins.items():
        if max(layout.boxes[layout.placements[row].number].gaps(x, y)) > _BIN_REACH or buildings.status[row] != OPEN:
            continue
        filled = buildings.waste.item(row) + litter.units_per_service
        has_room = waste.capacity is None or filled <= waste.capacity
        if has_room and litter.incident_definition_id in waste.accepted_incident_ids:
            buildings.waste[row] = saturate(filled)
            return True
    return False
