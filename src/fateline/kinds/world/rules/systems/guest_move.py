"""System 8: every guest with somewhere to go takes one step, and those who reach their exit depart."""

from fateline.kinds.world.rules.routes import next_cells
from fateline.kinds.world.rules.state import DEPARTED, LEAVE
from fateline.kinds.world.rules.systems.guest_path import emit_for_guests, mark_departed
from fateline.kinds.world.rules.tick import TickContext


def move_guests(ctx: TickContext) -> None:
    guests, distance = ctx.world.guests, ctx.layout.distance
    rows, columns = ctx.walkers, ctx.columns
    on_the_way = distance[guests.cell[rows], columns] > 0
    movers = rows[on_the_way]
    guests.cell[movers] = next_cells(ctx.catalog.tiles, distance, guests.cell[movers], columns[on_the_way])
    emit_for_guests(ctx, "guest.moved", movers)

    leaving = guests.intent[rows] == LEAVE
    leavers = rows[leaving]
    if len(gone := leavers[distance[guests.cell[leavers], columns[leaving]] == 0]):
        mark_departed(ctx, gone, DEPARTED, "guest.departed")
