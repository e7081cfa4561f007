"""Compiles lists of effects to functions.

Effects that switch something, such as unlocking, run first and in order. Those that add to a number are then summed, so
that each number changes, and is clamped, once.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from fateline.kinds.world.rules import language as lang
from fateline.kinds.world.rules.audit import shown
from fateline.kinds.world.rules.catalog import Catalog
from fateline.kinds.world.rules.conditions import compile_condition
from fateline.kinds.world.rules.context import WorldContext
from fateline.kinds.world.rules.incidents import mark_resolved, start_incident
from fateline.kinds.world.rules.limits import saturate
from fateline.kinds.world.rules.tables import NONE, Ints, Mask, rows_where

_LAST_SYSTEM_THAT_DEFERS_METERS = 13
_OBJECTIVES_SYSTEM = 17


class Cause(NamedTuple):
    """What triggered a list of effects: the system, its random stream, the audit reason and the rows involved."""

    system: int
    stream: str
    reason: str
    buyer: int = NONE
    seller: int = NONE
    incident: int = NONE


# Each returns whether it changed anything.
_Apply = Callable[[WorldContext, Cause], bool]


class Effects:
    """One compiled list of effects."""

    def __init__(self, effects: Iterable[lang.Effect], catalog: Catalog) -> None:
        self._steps: list[tuple[_Apply, Sequence[lang.Effect]]] = []
        numbers: dict[Hashable, list[lang.Effect]] = {}
        for effect in effects:
            if (number := _number_changed_by(effect)) is None:
                self._steps.append((_switch(effect, catalog), [effect]))
            else:
                numbers.setdefault(number, []).append(effect)
        self._steps += [(_total(group, catalog), group) for group in numbers.values()]

    def apply(self, ctx: WorldContext, cause: Cause) -> list[lang.Effect]:
        """Run the list and return the effects that changed something."""
        return [effect for step, group in self._steps if step(ctx, cause) for effect in group]


def _number_changed_by(effect: lang.Effect) -> Hashable | None:
    match effect:
        case lang.FinanceDelta():
            return ("cash",)
        case lang.CounterIncrement():
            return "counter", effect.counter
        case lang.ObjectiveDelta():
            return "objective", effect.objective_id
        case lang.GuestMeterDelta():
            return "guest", effect.meter, effect.definition_id
        case lang.BuildingMeterDelta():
            return "building", effect.meter
    return None


def _switch(effect: Any, catalog: Catalog) -> _Apply:
    if isinstance(effect, lang.SetPolicy):
        available = compile_condition(catalog.policies[effect.policy_id].available_when, catalog)
        return lambda ctx, cause: (not effect.active or available(ctx)) and _set_policy(effect, ctx)
    appliers: dict[type, Callable[..., bool]] = {
        lang.Unlock: _set_lock,
        lang.Lock: _set_lock,
        lang.StartIncident: _start_incident,
        lang.ResolveIncident: _resolve_incidents,
    }
    return partial(appliers[type(effect)], effect)


def _total(group: list[Any], catalog: Catalog) -> _Apply:
    """One function that applies all the effects on one number."""
    first = group[0]
    if isinstance(first, lang.FinanceDelta):
        return partial(_add_cash, sum(effect.cents for effect in group))
    if isinstance(first, lang.CounterIncrement):
        return partial(_add_to_counter, first.counter, sum(effect.amount for effect in group))
    if isinstance(first, lang.ObjectiveDelta):
        return partial(_add_to_objective, first.objective_id, sum(effect.delta for effect in group))
    if isinstance(first, lang.BuildingMeterDelta):
        return partial(_move_building_meter, group)
    meter = catalog.meters.index[first.meter, first.definition_id]
    if all(isinstance(effect.guests, lang.ServedGuest) for effect in group):
        return _buyer_meter_mover(meter, sum(effect.delta for effect in group), catalog)
    return partial(_move_guest_meter, meter, group)


# Switches


def _set_lock(effect: lang.Unlock | lang.Lock, ctx: WorldContext, cause: Cause) -> bool:
    before = ctx.world.unlocked
    ctx.world.unlocked = before | {effect.content} if isinstance(effect, lang.Unlock) else before - {effect.content}
    return len(before) != len(ctx.world.unlocked)


def _set_policy(effect: lang.SetPolicy, ctx: WorldContext) -> bool:
    if (effect.policy_id in ctx.world.policies) == effect.active:
        return False
    policy = ctx.catalog.policies[effect.policy_id]
    ctx.world.policies ^= {policy.id}
    ctx.spend(policy.activation_cost_cents if effect.active else policy.deactivation_cost_cents)
    return True


def _start_incident(effect: lang.StartIncident, ctx: WorldContext, cause: Cause) -> bool:
    world, links = ctx.world, {}
    match effect.target:
        case lang.ZoneTarget(zone_id):
            if zone_id not in ctx.catalog.tiles.zones:
                return False
            links["zone"] = ctx.catalog.tiles.zone_ids.index(zone_id)
        case lang.GuestTarget():
            if (row := max(cause.buyer, _incident_guest(ctx, cause))) == NONE:
                return False
            links = {"guest": world.guests.number.item(row), "cell": world.guests.cell.item(row)}
        case lang.BuildingTarget():
            if (row := max(cause.seller, _incident_building(ctx, cause))) == NONE:
                return False
            links["building"] = world.buildings.number.item(row)
    definition = ctx.catalog.incidents.index[effect.incident_definition_id]
    return start_incident(ctx, definition, effect.amount, cause.stream, **links) != NONE


def _resolve_incidents(effect: lang.ResolveIncident, ctx: WorldContext, cause: Cause) -> bool:
    incidents = ctx.world.incidents
    definition = ctx.catalog.incidents.index[effect.incident_definition_id]
    rows = rows_where(incidents.unresolved() & (incidents.definition == definition))
    if effect.incidents == "current":
        rows = rows[rows == cause.incident]
    for row in rows.tolist():
        mark_resolved(ctx, row)
    return len(rows) > 0


# Numbers


def _add_cash(cents: int, ctx: WorldContext, cause: Cause) -> bool:
    finances = ctx.world.finances
    before = finances["cashCents"]
    ctx.add_money("cashCents", cents)
    ctx.audit.record(cause.system, shown("finances.cashCents", cause.reason, finances["cashCents"], before))
    return cents != 0


def _add_to_counter(counter: lang.Counter, amount: int, ctx: WorldContext, cause: Cause) -> bool:
    ctx.count(counter, amount)
    return amount != 0


def _add_to_objective(objective_id: str, delta: int, ctx: WorldContext, cause: Cause) -> bool:
    progress = ctx.world.objectives.get(objective_id)
    return progress is not None and set_objective_value(ctx, objective_id, progress.value + delta)


def set_objective_value(ctx: WorldContext, objective_id: str, value: int) -> bool:
    """Store and report an objective's progress. Returns whether it moved."""
    before, value = ctx.world.objectives[objective_id], saturate(value)
    if value == before.value:
        return False
    ctx.world.objectives[objective_id] = replace(before, value=value)
    row = shown(f"objectives.{objective_id}.value", "objective_progressed", value, before.value)
    ctx.audit.record(_OBJECTIVES_SYSTEM, row)
    if ctx.events:
        ctx.events.emit("objective.progressed", objectiveId=objective_id, value=value)
    return True


def _buyer_meter_mover(meter: int, delta: int, catalog: Catalog) -> _Apply:
    """A fast path for the commonest effect, which changes a meter of the buyer alone."""
    carried, low, high = catalog.meters.carried[meter].tolist(), *catalog.meters.bounds(meter)

    def move(ctx: WorldContext, cause: Cause) -> bool:
        guests, row = ctx.world.guests, cause.buyer
        if row == NONE or not carried[guests.archetype.item(row)]:
            return False
        before: int = guests.extra.item(meter, row)
        guests.extra[meter, row] = after = min(high, max(low, before + delta))
        if ctx.events and after != before:
            emit_meter_change(ctx, meter, row)
        return after != before

    return move


def _move_guest_meter(meter: int, group: list[lang.GuestMeterDelta], ctx: WorldContext, cause: Cause) -> bool:
    guests, meters = ctx.world.guests, ctx.catalog.meters
    delta, chosen = np.zeros(len(guests), dtype=np.int64), np.zeros(len(guests), dtype=np.bool_)
    for effect in group:
        rows = _guests(effect.guests, ctx, cause)
        delta[rows] += effect.delta
        chosen[rows] = True
    values = guests.extra[meter]
    low, high = meters.bounds(meter)
    after = np.minimum(np.maximum(values + delta, low), high)
    moved = rows_where(chosen & meters.carried[meter].take(guests.archetype) & (after != values))
    values[moved] = after[moved]
    if ctx.events:
        for row in moved.tolist():
            emit_meter_change(ctx, meter, row)
    return len(moved) > 0


def _move_building_meter(group: list[lang.BuildingMeterDelta], ctx: WorldContext, cause: Cause) -> bool:
    buildings, meter = ctx.world.buildings, group[0].meter
    delta = np.zeros(len(buildings), dtype=np.int64)
    for effect in group:
        delta[_buildings(effect.buildings, ctx, cause)] += effect.delta
    if cause.system > _LAST_SYSTEM_THAT_DEFERS_METERS:
        return move_building_meter(ctx, meter, delta)
    pending = buildings.pending_wear if meter == "wear" else buildings.pending_cleanliness
    pending += delta
    return bool(np.count_nonzero(delta))


def move_building_meter(ctx: WorldContext, meter: lang.BuildingMeter, delta: Ints) -> bool:
    """Add to one meter of every building, within 0..100. Returns whether any moved."""
    buildings = ctx.world.buildings
    values = buildings.wear if meter == "wear" else buildings.cleanliness
    after = np.minimum(np.maximum(values + delta, 0), 100)
    moved = rows_where(after != values)
    values[:] = after
    if ctx.events:
        for number, value in zip(buildings.number[moved].tolist(), after[moved].tolist(), strict=True):
            ctx.events.emit("building.meter.changed", buildingId=f"building:{number}", meter=meter, value=value)
    return len(moved) > 0


def emit_meter_change(ctx: WorldContext, meter: int, row: int) -> None:
    if ctx.events:
        guests, (_, name) = ctx.world.guests, ctx.catalog.meters.names[meter]
        guest_id = f"guest:{guests.number.item(row)}"
        ctx.events.emit("guest.meter.changed", guestId=guest_id, meter=name, value=guests.extra.item(meter, row))


# Selectors


def _guests(selector: lang.GuestSelector, ctx: WorldContext, cause: Cause) -> Ints | Mask | slice:
    guests, catalog, layout = ctx.world.guests, ctx.catalog, ctx.layout
    match selector:
        case lang.AllGuests():
            return slice(None)
        case lang.GuestsOfArchetype(archetype_id):
            return rows_where(guests.archetype == catalog.archetypes.index[archetype_id])
        case lang.GuestsInQueue(definition_id):
            queued = rows_where(guests.in_queue())
            definitions = layout.definition[layout.seller[guests.offer[queued]]]
            return queued.compress(definitions == catalog.buildings.index[definition_id])
        case lang.ServedGuest():
            return _only(cause.buyer)
        case lang.IncidentGuest():
            return _only(_incident_guest(ctx, cause))


def _buildings(selector: lang.BuildingSelector, ctx: WorldContext, cause: Cause) -> Ints | slice:
    match selector:
        case lang.AllBuildings():
            return slice(None)
        case lang.BuildingsOfDefinition(definition_id):
            return rows_where(ctx.layout.definition == ctx.catalog.buildings.index[definition_id])
        case lang.ServingBuilding():
            return _only(cause.seller)
        case lang.IncidentBuilding():
            return _only(_incident_building(ctx, cause))


def _only(row: int) -> slice:
    return slice(0, 0) if row == NONE else slice(row, row + 1)


def _incident_guest(ctx: WorldContext, cause: Cause) -> int:
    world = ctx.world
    return NONE if cause.incident == NONE else world.guests.find(world.incidents.guest.item(cause.incident))


def _incident_building(ctx: WorldContext, cause: Cause) -> int:
    if cause.incident == NONE:
        return NONE
    return ctx.layout.row_of.get(ctx.world.incidents.building.item(cause.incident), NONE)
