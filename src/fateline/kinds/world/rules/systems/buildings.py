"""System 13: porters refill stock, at no cost."""

from fateline.kinds.world.rules.context import Frame


def restock_buildings(frame: Frame) -> Frame:
    stock, layout = frame.world.offers.stock, frame.layout
    for member, job, _, _ in frame.errands:
        if job.type == "restock" and member.working and job.on == "building":
            offer = layout.offer_of[job.target, job.detail]
            capacity = layout.wares[offer].capacity
            stock[offer] = units = min(capacity, stock.item(offer) + frame.work_rate(member.role_id, "restock"))
            if units == capacity:
                frame.complete_task(member)
    return frame
