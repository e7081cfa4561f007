"""System 5: guests leave, switch and join queues, and service clocks start and stop.

The rules process buildings in order, so a guest who considers switching sees lower-numbered queues after their update
and higher-numbered ones before it. A loop over buildings would be slow. This assumes that nobody switches, computes all
queues at once, and repeats with the switches found. A guest depends only on lower-numbered buildings, so this converges
on the result that the loop would give, most often in two rounds.
"""

from typing import NamedTuple

import numpy as np

from fateline.kinds.world.rules.queues import QueueLoad, Queues
from fateline.kinds.world.rules.scoring import OfferScorer
from fateline.kinds.world.rules.state import OPEN, QUEUED, SEEK_SERVICE, SEEKING, SERVED, STAYING
from fateline.kinds.world.rules.tables import NONE, Ints, Mask, rows_where, totals
from fateline.kinds.world.rules.tick import TickContext

_SATISFACTION_LOST_WITH_PATIENCE = 5


class _RoundResult(NamedTuple):
    """The queues after every building has been processed, given who is released."""

    released: Mask  # for each queued guest
    admitted: Mask  # for each arrival
    started: Mask  # for each building: whether a new service begins
    clock: Ints
    load: QueueLoad


class _Round:
    """The queues and arrivals before any building is processed."""

    def __init__(self, ctx: TickContext, arrivals: Queues) -> None:
        self.tick, self.layout, self.queues = ctx.tick, ctx.layout, ctx.queues
        buildings, queues = ctx.world.buildings, ctx.queues
        self.size = len(buildings)
        self.clock = buildings.clock
        self.can_serve = (buildings.status == OPEN) & ctx.staffed
        self.arrivals = arrivals
        self.arrival_ticks = self.layout.service_ticks[self.arrivals.offer]
        self.is_head = queues.place == 0
        self.ticks = self.layout.service_ticks[queues.offer]
        clock = self.clock[queues.seller]
        # The part of each guest's service that is already done: nothing, except for a head whose clock runs.
        self.done = np.minimum(self.ticks, ctx.tick - clock) * (self.is_head & (clock != NONE))

    def initial_load(self) -> QueueLoad:
        wait = totals(self.queues.seller, self.ticks - self.done, self.size)
        return QueueLoad(wait, self.queues.length >= self.layout.queue_limit)

    def waits(self, released: Mask) -> Ints:
        """The ticks that each queued guest has still to wait. Released guests keep their places but take no time."""
        own = (self.ticks - self.done) * ~released
        ahead = own.cumsum() - own
        waits: Ints = np.where(self.is_head, own, ahead - ahead[self.queues.first[self.queues.seller]])
        return waits

    def result(self, released: Mask) -> _RoundResult:
        queues, arrivals, limit = self.queues, self.arrivals, self.layout.queue_limit
        stays = ~released
        kept = np.bincount(queues.seller[stays], minlength=self.size)
        admitted = arrivals.place < (limit - kept)[arrivals.seller]
        length = kept + np.bincount(arrivals.seller[admitted], minlength=self.size)

        runs = (length > 0) & self.can_serve
        same_head = np.zeros(self.size, dtype=np.bool_)
        same_head[queues.seller[self.is_head & stays]] = True
        goes_on = runs & same_head & (self.clock != NONE)
        clock = np.where(goes_on, self.clock, np.where(runs, self.tick, NONE))

        wait = totals(queues.seller, (self.ticks - self.done * goes_on[queues.seller]) * stays, self.size)
        np.add.at(wait, arrivals.seller, self.arrival_ticks * admitted)
        return _RoundResult(released, admitted, runs & ~goes_on, clock, QueueLoad(wait, length >= limit))


def update_queues(ctx: TickContext) -> None:
    guests, rows = ctx.world.guests, ctx.queues.rows
    ctx.scorer = OfferScorer(ctx.world, ctx.layout)
    arriving = _arriving(ctx)
    if not len(rows) and not len(arriving):
        _reset_idle(ctx)
        return
    round_ = _Round(ctx, Queues(guests, ctx.layout, arriving))
    served = guests.lifecycle[rows] == SERVED
    impatient = ~served & (guests.patience[rows] == 0)
    result = _converge(ctx, round_, served | impatient | (guests.going_home[rows] != STAYING))

    joining = round_.arrivals.rows[result.admitted]
    if len(quitters := rows[impatient]):
        _emit(ctx, "queue.abandoned", quitters)
        guests.satisfaction[quitters] = np.maximum(0, guests.satisfaction[quitters] - _SATISFACTION_LOST_WITH_PATIENCE)
    guests.release(rows[result.released], ctx.tick)
    guests.lifecycle[joining] = QUEUED
    guests.queued_at[joining] = ctx.tick
    guests.patience[joining] = guests.patience_capacity[joining]
    ctx.world.buildings.clock[:] = result.clock
    ctx.load = result.load
    if ctx.events:
        _emit(ctx, "queue.joined", joining)
        queues = Queues.queued(guests, ctx.layout)
        _emit(ctx, "service.started", queues.rows[queues.first[result.started]])


def _reset_idle(ctx: TickContext) -> None:
    """A fast path for when no guest is queued or arriving: no clock runs and every wait is 0."""
    limit = ctx.layout.queue_limit
    ctx.world.buildings.clock[:] = NONE
    ctx.load = QueueLoad(np.zeros(len(limit), dtype=np.int64), limit <= 0)


def _arriving(ctx: TickContext) -> Ints:
    """The guests who stand at the door of the open building that they want."""
    guests, layout = ctx.world.guests, ctx.layout
    rows = rows_where((guests.lifecycle == SEEKING) & (guests.intent == SEEK_SERVICE) & (guests.going_home == STAYING))
    rows = rows[layout.distance[guests.cell[rows], guests.offer[rows]] == 0]
    arriving: Ints = rows[ctx.world.buildings.status[layout.seller[guests.offer[rows]]] == OPEN]
    return arriving


def _converge(ctx: TickContext, round_: _Round, leaving: Mask) -> _RoundResult:
    """The result once those who switch to a better offer are added to those who are leaving anyway."""
    queues, result = round_.queues, round_.result(leaving)
    staying = rows_where(~leaving)
    if not len(staying):
        return result
    who, offer, margin = ctx.scorer.better_offers(queues.rows[staying], round_.waits(leaving)[staying])
    if not len(who):
        return result
    queued, other_building = staying[who], round_.layout.seller[offer]
    impatience = ctx.catalog.weights.wait[ctx.world.guests.archetype[queues.rows[queued]]]
    # Indexes the load at the beginning followed by the load at the end.
    seen = other_building + round_.size * (other_building < queues.seller[queued])
    initial_load = round_.initial_load()
    while True:
        wait = np.concatenate((initial_load.wait, result.load.wait))[seen]
        full = np.concatenate((initial_load.full, result.load.full))[seen]
        released = leaving.copy()
        released[queued[~full & (margin > impatience * wait)]] = True
        if not np.count_nonzero(released != result.released):
            return result
        result = round_.result(released)


def _emit(ctx: TickContext, event: str, rows: Ints) -> None:
    if not ctx.events:
        return
    world = ctx.world
    for number, offer in zip(world.guests.number[rows].tolist(), world.guests.offer[rows].tolist(), strict=True):
        ctx.events.emit(
            event,
            guestId=f"guest:{number}",
            buildingId=f"building:{world.offers.number[offer]}",
            productId=ctx.layout.offer_defs[offer].product_id if event == "service.started" else None,
        )
