"""System 7: find each moving guest's column of the distance table, and remove those who can reach no exit."""

import numpy as np

from fateline.kinds.world.rules.state import CRITICAL_NEED, LEAVE, REMOVED, SEEKING, WAIT
from fateline.kinds.world.rules.tables import NONE, Ints, count, rows_where
from fateline.kinds.world.rules.tick import TickContext

_DISSATISFIED_BELOW = 25


def assign_paths(ctx: TickContext) -> None:
    guests = ctx.world.guests
    rows = rows_where((guests.lifecycle == SEEKING) & (guests.intent != WAIT))
    columns = np.where(guests.intent[rows] == LEAVE, ctx.layout.exit_column[guests.cell[rows]], guests.offer[rows])
    trapped = columns == NONE
    if count(trapped):
        mark_departed(ctx, rows[trapped], REMOVED, "guest.path.failed")
        rows, columns = rows[~trapped], columns[~trapped]
    ctx.walkers, ctx.columns = rows, columns
    emit_for_guests(ctx, "guest.path.committed", rows)


def mark_departed(ctx: TickContext, rows: Ints, lifecycle: int, event: str) -> None:
    """Count these guests as departed. They stay in the table until system 20."""
    guests = ctx.world.guests
    guests.lifecycle[rows] = lifecycle
    ctx.count("guestsDeparted", len(rows))
    unhappy = (guests.satisfaction[rows] < _DISSATISFIED_BELOW) | (guests.going_home[rows] == CRITICAL_NEED)
    ctx.count("guestsDissatisfied", count(unhappy))
    emit_for_guests(ctx, event, rows)


def emit_for_guests(ctx: TickContext, event: str, rows: Ints) -> None:
    if ctx.events:
        for number in ctx.world.guests.number[rows].tolist():
            ctx.events.emit(event, guestId=f"guest:{number}")
