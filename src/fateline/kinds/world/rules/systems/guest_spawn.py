"""System 2: let one guest in."""

import itertools

from fateline.kinds.world.rules.catalog import profiles_of
from fateline.kinds.world.rules.content import Range
from fateline.kinds.world.rules.context import Frame
from fateline.kinds.world.rules.state import ARRIVING, WAIT
from fateline.kinds.world.rules.tables import NONE


def spawn_guest(frame: Frame) -> Frame:
    world, catalog = frame.world, frame.catalog
    spawning = catalog.scenario.guest_spawning
    if frame.tick % spawning.every_ticks or len(world.guests) >= spawning.max_active_guests:
        return frame
    picked = frame.stream("guest-spawn").weighted([entry.weight for entry in catalog.pool])
    archetype = catalog.archetypes[catalog.pool[picked].archetype_id]
    number, draws = world.take_numbers(), itertools.count()

    def draw(values: Range) -> int:
        key = f"agent:guest:{number}:{next(draws)}"
        return values.min if values.min == values.max else frame.ctx.stream(key).between(values.min, values.max)

    cash, stay = draw(archetype.cash_cents), draw(archetype.stay_ticks)
    patience, satisfaction = draw(archetype.patience_ticks), draw(archetype.initial_satisfaction)
    meters = catalog.meters.minimum.tolist()
    for name, initial in profiles_of(archetype):
        meters[catalog.meters.index[name]] = draw(initial)

    gates = catalog.ground.spawn_points
    world.guests.append(
        meters,
        number=number,
        archetype=catalog.archetypes.index[archetype.id],
        cell=catalog.ground.nearest(gates[world.counters["guestsEntered"] % len(gates)], frame.layout.passable),
        lifecycle=ARRIVING,
        intent=WAIT,
        offer=NONE,
        wait_until=frame.tick,
        cash=cash,
        stay=stay,
        patience=patience,
        patience_capacity=patience,
        satisfaction=min(100, max(0, satisfaction)),
    )
    frame.count("guestsEntered")
    if frame.events:
        frame.events.emit("guest.spawned", guestId=f"guest:{number}", archetypeId=archetype.id)
    return frame
