"""System 3: needs drift, guests age, and some decide to go home."""

import numpy as np

from fateline.kinds.world.rules.context import Frame
from fateline.kinds.world.rules.effects import announce_meter
from fateline.kinds.world.rules.state import ARRIVING, CRITICAL_NEED, QUEUED, SEEKING, STAY_COMPLETE, STAYING


def drift_needs(frame: Frame) -> Frame:
    guests, meters = frame.world.guests, frame.catalog.meters
    columns = meters.need_columns
    needs = guests.extra[columns]
    after = needs + meters.drift(meters.first_curve + guests.archetype, needs)
    if (nearby := frame.layout.need_drift) is not None:
        after += nearby[guests.archetype, guests.cell] * meters.carried[columns].take(guests.archetype, axis=1)
    after = np.minimum(np.maximum(after, meters.minimum[columns, None]), meters.maximum[columns, None])
    moved = np.argwhere((after != needs).T).tolist() if frame.events else ()
    needs[:] = after
    for row, need in moved:
        announce_meter(frame, need, row)

    guests.age += 1
    guests.patience -= (guests.lifecycle == QUEUED) & (guests.patience > 0)
    guests.lifecycle[guests.lifecycle == ARRIVING] = SEEKING

    # The first reason is permanent, and a finished stay outranks a critical need in the same tick.
    staying = guests.going_home == STAYING
    guests.going_home[staying & (needs <= meters.critical.take(guests.archetype, axis=1)).any(axis=0)] = CRITICAL_NEED
    guests.going_home[staying & (guests.age >= guests.stay)] = STAY_COMPLETE
    return frame
