"""System 13: porters refill stock, at no cost."""

from fateline.kinds.world.rules.tick import TickContext


def restock_buildings(ctx: TickContext) -> None:
    stock, layout = ctx.world.offers.stock, ctx.layout
    for member, job, _, _ in ctx.tasks:
        if job.type == "restock" and member.working and job.on == "building":
            offer = layout.offer_of[job.target, job.detail]
            capacity = layout.offer_defs[offer].capacity
            stock[offer] = units = min(capacity, stock.item(offer) + ctx.work_rate(member.role_id, "restock"))
            if units == capacity:
                ctx.complete_task(member)
