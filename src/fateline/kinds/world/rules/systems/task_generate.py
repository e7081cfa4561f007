"""System 9: list this tick's jobs. Nothing is stored or numbered."""

import numpy as np

from fateline.kinds.world.rules.state import OPEN, QUEUED
from fateline.kinds.world.rules.tables import NONE, count, rows_where
from fateline.kinds.world.rules.tick import Jobs, TickContext


def list_jobs(ctx: TickContext) -> None:
    world, layout = ctx.world, ctx.layout
    incidents, stock = world.incidents, world.offers.stock
    queueing = np.zeros(len(world.buildings), dtype=np.bool_)
    queueing[layout.seller[world.guests.offer[world.guests.lifecycle == QUEUED]]] = True
    resolvable = incidents.unresolved() & (ctx.catalog.resolver_types[incidents.definition] != NONE)
    low = (stock != NONE) & (stock < layout.capacity) & (world.buildings.status[layout.seller] == OPEN)
    ctx.jobs = Jobs(queueing, resolvable, rows_where(low))
    if ctx.events:
        on_a_free_cell = (incidents.cell != NONE) & layout.passable[incidents.cell]
        somewhere = on_a_free_cell | (incidents.building != NONE) | (incidents.zone != NONE)
        total = int(layout.staff_needed[queueing].sum()) + count(resolvable & somewhere) + count(low) + len(world.sites)
        ctx.events.emit("task.candidate.generated", count=total)
