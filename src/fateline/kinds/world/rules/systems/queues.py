"""System 5: guests leave, switch and join queues, and service clocks start and stop.

Buildings take their turns in order, so a guest who looks around sees lower-numbered queues as they end up and
higher-numbered ones as they began. Rather than visit each building, this guesses that nobody switches, works out
every queue at once, and repeats with the switches found. A guest depends only on lower-numbered buildings, so the
guesses settle on the one answer that taking turns would give, most often in two rounds.
"""

from typing import NamedTuple

import numpy as np

from fateline.kinds.world.rules.context import Frame
from fateline.kinds.world.rules.queues import Lines, Load
from fateline.kinds.world.rules.scoring import Market
from fateline.kinds.world.rules.state import OPEN, QUEUED, SEEK_SERVICE, SEEKING, SERVED, STAYING
from fateline.kinds.world.rules.tables import NONE, Ints, Mask, rows_where, totals

_SATISFACTION_LOST_WITH_PATIENCE = 5


class _Ending(NamedTuple):
    """The queues after every building's turn, given who is released."""

    released: Mask  # over the lines
    admitted: Mask  # over the arrivals
    started: Mask  # over the buildings: a new service begins
    clock: Ints
    load: Load


class _Turns:
    """All that is fixed before the first building's turn."""

    def __init__(self, frame: Frame, arrivals: Lines) -> None:
        self.tick, self.layout, self.lines = frame.tick, frame.layout, frame.lines
        buildings, lines = frame.world.buildings, frame.lines
        self.size = len(buildings)
        self.clock = buildings.clock
        self.can_serve = (buildings.status == OPEN) & frame.staffed
        self.arrivals = arrivals
        self.arrival_ticks = self.layout.service_ticks[self.arrivals.offer]
        self.is_head = lines.place == 0
        self.ticks = self.layout.service_ticks[lines.offer]
        clock = self.clock[lines.seller]
        # The part of each member's service that is already done: nothing, except for a head whose clock runs.
        self.done = np.minimum(self.ticks, frame.tick - clock) * (self.is_head & (clock != NONE))

    def beginning(self) -> Load:
        wait = totals(self.lines.seller, self.ticks - self.done, self.size)
        return Load(wait, self.lines.length >= self.layout.queue_limit)

    def waits(self, released: Mask) -> Ints:
        """What each member has still to wait. Those being released keep their places but take no time."""
        own = (self.ticks - self.done) * ~released
        ahead = own.cumsum() - own
        waits: Ints = np.where(self.is_head, own, ahead - ahead[self.lines.first[self.lines.seller]])
        return waits

    def ending(self, released: Mask) -> _Ending:
        lines, arrivals, limit = self.lines, self.arrivals, self.layout.queue_limit
        stays = ~released
        kept = np.bincount(lines.seller[stays], minlength=self.size)
        admitted = arrivals.place < (limit - kept)[arrivals.seller]
        length = kept + np.bincount(arrivals.seller[admitted], minlength=self.size)

        runs = (length > 0) & self.can_serve
        same_head = np.zeros(self.size, dtype=np.bool_)
        same_head[lines.seller[self.is_head & stays]] = True
        goes_on = runs & same_head & (self.clock != NONE)
        clock = np.where(goes_on, self.clock, np.where(runs, self.tick, NONE))

        wait = totals(lines.seller, (self.ticks - self.done * goes_on[lines.seller]) * stays, self.size)
        np.add.at(wait, arrivals.seller, self.arrival_ticks * admitted)
        return _Ending(released, admitted, runs & ~goes_on, clock, Load(wait, length >= limit))


def update_queues(frame: Frame) -> Frame:
    guests, rows = frame.world.guests, frame.lines.rows
    frame.market = Market(frame)
    arriving = _arriving(frame)
    if not len(rows) and not len(arriving):
        return _stand_idle(frame)
    turns = _Turns(frame, Lines(guests, frame.layout, arriving))
    served = guests.lifecycle[rows] == SERVED
    impatient = ~served & (guests.patience[rows] == 0)
    ending = _settle(frame, turns, served | impatient | (guests.going_home[rows] != STAYING))

    joining = turns.arrivals.rows[ending.admitted]
    if len(quitters := rows[impatient]):
        _announce(frame, "queue.abandoned", quitters)
        guests.satisfaction[quitters] = np.maximum(0, guests.satisfaction[quitters] - _SATISFACTION_LOST_WITH_PATIENCE)
    guests.release(rows[ending.released], frame.tick)
    guests.lifecycle[joining] = QUEUED
    guests.queued_at[joining] = frame.tick
    guests.patience[joining] = guests.patience_capacity[joining]
    frame.world.buildings.clock[:] = ending.clock
    frame.load = ending.load
    if frame.events:
        _announce(frame, "queue.joined", joining)
        lines = Lines.queued(guests, frame.layout)
        _announce(frame, "service.started", lines.rows[lines.first[ending.started]])
    return frame


def _stand_idle(frame: Frame) -> Frame:
    """With nobody at any door, no clock runs and nobody would wait."""
    limit = frame.layout.queue_limit
    frame.world.buildings.clock[:] = NONE
    frame.load = Load(np.zeros(len(limit), dtype=np.int64), limit <= 0)
    return frame


def _arriving(frame: Frame) -> Ints:
    """The guests who stand at the door of the open building that they want."""
    guests, layout = frame.world.guests, frame.layout
    rows = rows_where((guests.lifecycle == SEEKING) & (guests.intent == SEEK_SERVICE) & (guests.going_home == STAYING))
    rows = rows[layout.distance[guests.cell[rows], guests.offer[rows]] == 0]
    arriving: Ints = rows[frame.world.buildings.status[layout.seller[guests.offer[rows]]] == OPEN]
    return arriving


def _settle(frame: Frame, turns: _Turns, leaving: Mask) -> _Ending:
    """Add to those who leave anyway those who switch to a better offer."""
    lines, ending = turns.lines, turns.ending(leaving)
    judged = rows_where(~leaving)
    if not len(judged):
        return ending
    who, offer, margin = frame.market.rivals(lines.rows[judged], turns.waits(leaving)[judged])
    if not len(who):
        return ending
    member, rival = judged[who], turns.layout.seller[offer]
    impatience = frame.catalog.weights.wait[frame.world.guests.archetype[lines.rows[member]]]
    # Indexes the load at the beginning followed by the load at the end.
    seen = rival + turns.size * (rival < lines.seller[member])
    beginning = turns.beginning()
    while True:
        wait = np.concatenate((beginning.wait, ending.load.wait))[seen]
        full = np.concatenate((beginning.full, ending.load.full))[seen]
        released = leaving.copy()
        released[member[~full & (margin > impatience * wait)]] = True
        if not np.count_nonzero(released != ending.released):
            return ending
        ending = turns.ending(released)


def _announce(frame: Frame, event: str, rows: Ints) -> None:
    if not frame.events:
        return
    world = frame.world
    for number, offer in zip(world.guests.number[rows].tolist(), world.guests.offer[rows].tolist(), strict=True):
        frame.events.emit(
            event,
            guestId=f"guest:{number}",
            buildingId=f"building:{world.offers.number[offer]}",
            productId=frame.layout.wares[offer].product_id if event == "service.started" else None,
        )
