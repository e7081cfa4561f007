"""System 6: every guest who is not in a queue chooses again what to do."""

import numpy as np

from fateline.core.canonical import MAX_INTEGER
from fateline.kinds.world.rules.state import INTENTS, LEAVE, SEEK_SERVICE, SEEKING, STAYING, WAIT
from fateline.kinds.world.rules.tables import NONE, Ints, rows_where
from fateline.kinds.world.rules.tick import TickContext


def choose_intents(ctx: TickContext) -> None:
    guests = ctx.world.guests
    seeking, going_home = guests.lifecycle == SEEKING, guests.going_home != STAYING
    resting = (guests.intent == WAIT) & (guests.wait_until > ctx.tick)
    leavers, choosers = seeking & going_home, seeking & ~going_home & ~resting
    guests.intent[leavers] = LEAVE
    guests.offer[leavers] = NONE
    if len(rows := rows_where(choosers)):
        guests.offer[rows] = offers = ctx.scorer.best_offers(rows, ctx.load)
        guests.intent[rows] = SEEK_SERVICE
        if len(unserved := rows[offers == NONE]):
            _fall_back(ctx, unserved)
    if ctx.events:
        decided = leavers | choosers
        for number, intent in zip(guests.number[decided].tolist(), guests.intent[decided].tolist(), strict=True):
            ctx.events.emit("guest.intent.selected", guestId=f"guest:{number}", intentKind=INTENTS[intent])


def _fall_back(ctx: TickContext, rows: Ints) -> None:
    guests = ctx.world.guests
    ticks = ctx.catalog.weights.fallback_wait[guests.archetype[rows]]
    waits = ticks != NONE
    guests.intent[rows] = np.where(waits, WAIT, LEAVE)
    guests.wait_until[rows[waits]] = np.minimum(ctx.tick + ticks[waits], MAX_INTEGER)
