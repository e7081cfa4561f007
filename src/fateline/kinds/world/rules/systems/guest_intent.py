"""System 6: every guest on foot decides afresh what to do."""

import numpy as np

from fateline.core.canonical import MAX_INTEGER
from fateline.kinds.world.rules.context import Frame
from fateline.kinds.world.rules.state import INTENTS, LEAVE, SEEK_SERVICE, SEEKING, STAYING, WAIT
from fateline.kinds.world.rules.tables import NONE, Ints, rows_where


def choose_intents(frame: Frame) -> Frame:
    guests = frame.world.guests
    seeking, going_home = guests.lifecycle == SEEKING, guests.going_home != STAYING
    resting = (guests.intent == WAIT) & (guests.wait_until > frame.tick)
    leavers, choosers = seeking & going_home, seeking & ~going_home & ~resting
    guests.intent[leavers] = LEAVE
    guests.offer[leavers] = NONE
    if len(rows := rows_where(choosers)):
        guests.offer[rows] = offers = frame.market.best_offers(rows, frame.load)
        guests.intent[rows] = SEEK_SERVICE
        if len(unserved := rows[offers == NONE]):
            _fall_back(frame, unserved)
    if frame.events:
        decided = leavers | choosers
        for number, intent in zip(guests.number[decided].tolist(), guests.intent[decided].tolist(), strict=True):
            frame.events.emit("guest.intent.selected", guestId=f"guest:{number}", intentKind=INTENTS[intent])
    return frame


def _fall_back(frame: Frame, rows: Ints) -> None:
    guests = frame.world.guests
    ticks = frame.catalog.weights.fallback_wait[guests.archetype[rows]]
    waits = ticks != NONE
    guests.intent[rows] = np.where(waits, WAIT, LEAVE)
    guests.wait_until[rows[waits]] = np.minimum(frame.tick + ticks[waits], MAX_INTEGER)
