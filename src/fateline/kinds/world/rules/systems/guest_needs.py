"""System 3: needs drift, guests age, and some decide to go home."""

import numpy as np

from fateline.kinds.world.rules.effects import emit_meter_change
from fateline.kinds.world.rules.state import ARRIVING, CRITICAL_NEED, QUEUED, SEEKING, STAY_COMPLETE, STAYING
from fateline.kinds.world.rules.tick import TickContext


def drift_needs(ctx: TickContext) -> None:
    guests, meters = ctx.world.guests, ctx.catalog.meters
    columns = meters.need_columns
    needs = guests.extra[columns]
    after = needs + meters.drift(meters.first_curve + guests.archetype, needs)
    if (nearby := ctx.layout.need_drift) is not None:
        after += nearby[guests.archetype, guests.cell] * meters.carried[columns].take(guests.archetype, axis=1)
    after = np.minimum(np.maximum(after, meters.minimum[columns, None]), meters.maximum[columns, None])
    moved = np.argwhere((after != needs).T).tolist() if ctx.events else ()
    needs[:] = after
    for row, need in moved:
        emit_meter_change(ctx, need, row)

    guests.age += 1
    guests.patience -= (guests.lifecycle == QUEUED) & (guests.patience > 0)
    guests.lifecycle[guests.lifecycle == ARRIVING] = SEEKING

    # The first reason is permanent, and a finished stay outranks a critical need in the same tick.
    staying = guests.going_home == STAYING
    guests.going_home[staying & (needs <= meters.critical.take(guests.archetype, axis=1)).any(axis=0)] = CRITICAL_NEED
    guests.going_home[staying & (guests.age >= guests.stay)] = STAY_COMPLETE
