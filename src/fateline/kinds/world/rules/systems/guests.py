"""Guests arrive, choose where to go, walk there and leave."""

import itertools

import numpy as np

from fateline.core.canonical import MAX_INTEGER
from fateline.kinds.world.rules.catalog import profiles_of
from fateline.kinds.world.rules.content import Range
from fateline.kinds.world.rules.effects import emit_meter_change
from fateline.kinds.world.rules.routes import next_cells
from fateline.kinds.world.rules.state import (
    ARRIVING,
    CRITICAL_NEED,
    DEPARTED,
    INTENTS,
    LEAVE,
    QUEUED,
    REMOVED,
    SEEK_SERVICE,
    SEEKING,
    STAY_COMPLETE,
    STAYING,
    WAIT,
)
from fateline.kinds.world.rules.tables import NONE, Ints, count, rows_where
from fateline.kinds.world.rules.tick import TickContext

_DISSATISFIED_BELOW = 25


def spawn_guest(ctx: TickContext) -> None:
    """System 2: let one guest in."""
    world, catalog = ctx.world, ctx.catalog
    spawning = catalog.scenario.guest_spawning
    if ctx.tick % spawning.every_ticks or len(world.guests) >= spawning.max_active_guests:
        return
    picked = ctx.stream("guest-spawn").weighted([entry.weight for entry in catalog.pool])
    archetype = catalog.archetypes[catalog.pool[picked].archetype_id]
    number, draws = world.take_numbers(), itertools.count()

    def draw(values: Range) -> int:
        key = f"agent:guest:{number}:{next(draws)}"
        return values.min if values.min == values.max else ctx.move_ctx.stream(key).between(values.min, values.max)

    cash, stay = draw(archetype.cash_cents), draw(archetype.stay_ticks)
    patience, satisfaction = draw(archetype.patience_ticks), draw(archetype.initial_satisfaction)
    meters = catalog.meters.minimum.tolist()
    for name, initial in profiles_of(archetype):
        meters[catalog.meters.index[name]] = draw(initial)

    gates = catalog.tiles.spawn_points
    world.guests.append(
        meters,
        number=number,
        archetype=catalog.archetypes.index[archetype.id],
        cell=catalog.tiles.nearest(gates[world.counters["guestsEntered"] % len(gates)], ctx.layout.passable),
        lifecycle=ARRIVING,
        intent=WAIT,
        offer=NONE,
        wait_until=ctx.tick,
        cash=cash,
        stay=stay,
        patience=patience,
        patience_capacity=patience,
        satisfaction=min(100, max(0, satisfaction)),
    )
    ctx.count("guestsEntered")
    if ctx.events:
        ctx.events.emit("guest.spawned", guestId=f"guest:{number}", archetypeId=archetype.id)


def drift_needs(ctx: TickContext) -> None:
    """System 3: needs drift, guests age, and some decide to go home."""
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


def choose_intents(ctx: TickContext) -> None:
    """System 6: every guest who is not in a queue chooses again what to do."""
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


def assign_paths(ctx: TickContext) -> None:
    """System 7: find each moving guest's column of the distance table, and remove those who can reach no exit."""
    guests = ctx.world.guests
    rows = rows_where((guests.lifecycle == SEEKING) & (guests.intent != WAIT))
    columns = np.where(guests.intent[rows] == LEAVE, ctx.layout.exit_column[guests.cell[rows]], guests.offer[rows])
    trapped = columns == NONE
    if count(trapped):
        _mark_departed(ctx, rows[trapped], REMOVED, "guest.path.failed")
        rows, columns = rows[~trapped], columns[~trapped]
    ctx.walkers, ctx.columns = rows, columns
    _emit_for_guests(ctx, "guest.path.committed", rows)


def _mark_departed(ctx: TickContext, rows: Ints, lifecycle: int, event: str) -> None:
    """Count these guests as departed. They stay in the table until system 20."""
    guests = ctx.world.guests
    guests.lifecycle[rows] = lifecycle
    ctx.count("guestsDeparted", len(rows))
    unhappy = (guests.satisfaction[rows] < _DISSATISFIED_BELOW) | (guests.going_home[rows] == CRITICAL_NEED)
    ctx.count("guestsDissatisfied", count(unhappy))
    _emit_for_guests(ctx, event, rows)


def _emit_for_guests(ctx: TickContext, event: str, rows: Ints) -> None:
    if ctx.events:
        for number in ctx.world.guests.number[rows].tolist():
            ctx.events.emit(event, guestId=f"guest:{number}")


def move_guests(ctx: TickContext) -> None:
    """System 8: every guest with somewhere to go takes one step, and those who reach their exit depart."""
    guests, distance = ctx.world.guests, ctx.layout.distance
    rows, columns = ctx.walkers, ctx.columns
    on_the_way = distance[guests.cell[rows], columns] > 0
    movers = rows[on_the_way]
    guests.cell[movers] = next_cells(ctx.catalog.tiles, distance, guests.cell[movers], columns[on_the_way])
    _emit_for_guests(ctx, "guest.moved", movers)

    leaving = guests.intent[rows] == LEAVE
    leavers = rows[leaving]
    if len(gone := leavers[distance[guests.cell[leavers], columns[leaving]] == 0]):
        _mark_departed(ctx, gone, DEPARTED, "guest.departed")
