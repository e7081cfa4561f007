"""System 7: bind each moving guest to the distance field of its goal."""

import numpy as np

from fateline.kinds.world.rules.context import Frame
from fateline.kinds.world.rules.state import CRITICAL_NEED, LEAVE, REMOVED, SEEKING, WAIT
from fateline.kinds.world.rules.tables import NONE, Ints, count, rows_where

_DISSATISFIED_BELOW = 25


def bind_paths(frame: Frame) -> Frame:
    guests = frame.world.guests
    rows = rows_where((guests.lifecycle == SEEKING) & (guests.intent != WAIT))
    columns = np.where(guests.intent[rows] == LEAVE, frame.layout.exit_column[guests.cell[rows]], guests.offer[rows])
    trapped = columns == NONE
    if count(trapped):
        see_off(frame, rows[trapped], REMOVED, "guest.path.failed")
        rows, columns = rows[~trapped], columns[~trapped]
    frame.walkers, frame.columns = rows, columns
    announce(frame, "guest.path.committed", rows)
    return frame


def see_off(frame: Frame, rows: Ints, lifecycle: int, event: str) -> None:
    """Count guests out. They stay in the world until system 20."""
    guests = frame.world.guests
    guests.lifecycle[rows] = lifecycle
    frame.count("guestsDeparted", len(rows))
    unhappy = (guests.satisfaction[rows] < _DISSATISFIED_BELOW) | (guests.going_home[rows] == CRITICAL_NEED)
    frame.count("guestsDissatisfied", count(unhappy))
    announce(frame, event, rows)


def announce(frame: Frame, event: str, rows: Ints) -> None:
    if frame.events:
        for number in frame.world.guests.number[rows].tolist():
            frame.events.emit(event, guestId=f"guest:{number}")
