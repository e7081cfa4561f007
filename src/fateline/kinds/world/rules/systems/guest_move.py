"""System 8: every guest with somewhere to go takes one step, and those who reach their exit depart."""

from fateline.kinds.world.rules.context import Frame
from fateline.kinds.world.rules.routes import next_cells
from fateline.kinds.world.rules.state import DEPARTED, LEAVE
from fateline.kinds.world.rules.systems.guest_path import announce, see_off


def move_guests(frame: Frame) -> Frame:
    guests, distance = frame.world.guests, frame.layout.distance
    rows, columns = frame.walkers, frame.columns
    on_the_way = distance[guests.cell[rows], columns] > 0
    movers = rows[on_the_way]
    guests.cell[movers] = next_cells(frame.catalog.ground, distance, guests.cell[movers], columns[on_the_way])
    announce(frame, "guest.moved", movers)

    leaving = guests.intent[rows] == LEAVE
    leavers = rows[leaving]
    if len(gone := leavers[distance[guests.cell[leavers], columns[leaving]] == 0]):
        see_off(frame, gone, DEPARTED, "guest.departed")
    return frame
