"""System 20: drop what is finished and move the clock on. No other system removes anything."""

import numpy as np

from fateline.kinds.world.rules.audit import shown
from fateline.kinds.world.rules.building_changes import cancel_task
from fateline.kinds.world.rules.state import DEPARTED
from fateline.kinds.world.rules.tables import NONE, count
from fateline.kinds.world.rules.tick import TickContext

_SYSTEM = 20


def finalize_tick(ctx: TickContext) -> None:
    world, tick = ctx.world, ctx.tick
    guests, incidents, alerts = world.guests, world.incidents, world.alerts

    if count(gone := guests.lifecycle >= DEPARTED):
        if count(incidents.guest != NONE):
            incidents.guest[np.isin(incidents.guest, guests.number[gone])] = NONE
        guests.keep(~gone)

    for member, _, _, incident in ctx.tasks:
        if member.number in ctx.completed:
            member.drop_task()
        elif incident != NONE and incidents.resolved_at.item(incident) != NONE:
            cancel_task(ctx, member)

    cooled = tick >= incidents.started_at + ctx.catalog.cooldowns[incidents.definition]
    if count(spent := ~incidents.unresolved() & (tick > incidents.resolved_at) & cooled):
        incidents.keep(~spent)
    if count(stale := (alerts.cleared_at != NONE) & (alerts.cleared_at < tick)):
        alerts.keep(~stale)

    world.tick = tick + 1
    ctx.audit.record(_SYSTEM, shown("tick", "ticks_advanced", world.tick, tick))
    if ctx.events:
        ctx.events.emit("tick.finalized", tick=tick)
