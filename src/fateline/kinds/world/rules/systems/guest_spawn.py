"""System 2: let one guest in."""

import itertools

from fateline.kinds.world.rules.catalog import profiles_of
from fateline.kinds.world.rules.content import Range
from fateline.kinds.world.rules.state import ARRIVING, WAIT
from fateline.kinds.world.rules.tables import NONE
from fateline.kinds.world.rules.tick import TickContext


def spawn_guest(ctx: TickContext) -> None:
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
