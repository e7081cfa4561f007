"""Compiles conditions and metrics to functions of a `WorldContext`."""

import operator
from collections.abc import Callable

import numpy as np

from fateline.core.conditions import short_circuit
from fateline.kinds.world.rules import language as lang
from fateline.kinds.world.rules.catalog import Catalog
from fateline.kinds.world.rules.context import WorldContext
from fateline.kinds.world.rules.tables import NONE, Ints, Mask, count

Predicate = Callable[[WorldContext], bool]
MetricReader = Callable[[WorldContext], int | None]

_OPERATORS: dict[str, Callable[[int, int], bool]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "lt": operator.lt,
    "lte": operator.le,
    "gt": operator.gt,
    "gte": operator.ge,
}


def compile_condition(condition: lang.Condition, catalog: Catalog) -> Predicate:
    match condition:
        case lang.Constant(value):
            return lambda ctx: value
        case lang.AllOf(conditions) | lang.AnyOf(conditions):
            tests = [compile_condition(child, catalog) for child in conditions]
            return short_circuit(isinstance(condition, lang.AnyOf), tests)
        case lang.Not(child):
            inner = compile_condition(child, catalog)
            return lambda ctx: not inner(ctx)
        case lang.Compare(metric, op, bound):
            measure, holds = compile_metric(metric, catalog), _OPERATORS[op]
            return lambda ctx: (found := measure(ctx)) is not None and holds(found, bound)
        case lang.ObjectiveIs(objective_id, state):
            listed = objective_id in catalog.objectives
            return lambda ctx: listed and ctx.world.objectives[objective_id].state == state
        case lang.ContentUnlocked(content):
            return lambda ctx: content in ctx.world.unlocked
        case lang.PolicyActive(policy_id):
            return lambda ctx: policy_id in ctx.world.policies
        case lang.IncidentActive(definition_id):
            active = lang.IncidentCount(definition_id, "active")
            return lambda ctx: _count_incidents(ctx, active) > 0


def compile_metric(metric: lang.Metric, catalog: Catalog) -> MetricReader:
    match metric:
        case lang.TickMetric():
            return lambda ctx: ctx.tick
        case lang.DayMetric():
            return lambda ctx: ctx.tick // catalog.content.ticks_per_day
        case lang.FinanceMetric(field):
            return lambda ctx: ctx.world.finances[field]
        case lang.CounterMetric(counter):
            return lambda ctx: ctx.world.counters[counter]
        case lang.ObjectiveMetric(objective_id):
            listed = objective_id in catalog.objectives
            return lambda ctx: ctx.world.objectives[objective_id].value if listed else None
        case lang.EntityCount():
            return lambda ctx: _count_entities(ctx, metric)
        case lang.GuestMeterMetric():
            return lambda ctx: _aggregate(metric.aggregate, _guest_values(ctx, metric))
        case lang.BuildingMetric():
            return lambda ctx: _aggregate(metric.aggregate, _building_values(ctx, metric))
        case lang.IncidentCount():
            return lambda ctx: _count_incidents(ctx, metric)


def _aggregate(how: lang.Aggregate, values: Ints) -> int | None:
    if not len(values):
        return 0 if how == "sum" else None
    if how in ("min", "max"):
        return int(values.min() if how == "min" else values.max())
    total = int(values.sum())
    if how == "sum":
        return total
    return abs(total) // len(values) * (1 if total >= 0 else -1)


def _count_entities(ctx: WorldContext, metric: lang.EntityCount) -> int:
    world, catalog, wanted = ctx.world, ctx.catalog, metric.definition_id
    if metric.entity == "staff":
        return sum(wanted in (None, member.role_id) for member in world.staff.values())
    if metric.entity == "guest":
        archetypes = world.guests.archetype
        return len(archetypes) if wanted is None else count(archetypes == catalog.archetypes.index[wanted])
    return len(ctx.layout.placements) if wanted is None else ctx.layout.built[wanted]


def _count_incidents(ctx: WorldContext, metric: lang.IncidentCount) -> int:
    incidents = ctx.world.incidents
    matching = incidents.unresolved() if metric.state == "active" else ~incidents.unresolved()
    if metric.incident_definition_id is not None:
        matching &= incidents.definition == ctx.catalog.incidents.index[metric.incident_definition_id]
    return count(matching)


def _guest_values(ctx: WorldContext, metric: lang.GuestMeterMetric) -> Ints:
    guests, catalog = ctx.world.guests, ctx.catalog
    meter = catalog.meters.index[metric.meter, metric.definition_id]
    counted = catalog.meters.carried[meter].take(guests.archetype)
    if metric.archetype_id is not None:
        counted &= guests.archetype == catalog.archetypes.index[metric.archetype_id]
    values: Ints = guests.extra[meter][counted]
    return values


def _building_values(ctx: WorldContext, metric: lang.BuildingMetric) -> Ints:
    world, layout = ctx.world, ctx.layout
    counted: Mask = np.ones(len(world.buildings), dtype=np.bool_)
    if metric.building_definition_id is not None:
        counted = layout.definition == ctx.catalog.buildings.index[metric.building_definition_id]
    if metric.metric == "queue_length":
        sellers = layout.seller[world.guests.offer[world.guests.in_queue()]]
        return np.bincount(sellers, minlength=len(counted))[counted]
    if metric.metric == "inventory":
        return _stocks(ctx, counted, metric.product_id)
    return (world.buildings.wear if metric.metric == "wear" else world.buildings.cleanliness)[counted]


def _stocks(ctx: WorldContext, counted: Mask, product_id: str | None) -> Ints:
    """Each building's finite stock of one product, or of all its products together."""
    layout, stock = ctx.layout, ctx.world.offers.stock
    units: dict[int, int] = {}
    for offer in (counted[layout.seller] & (stock != NONE)).nonzero()[0].tolist():
        if product_id in (None, layout.offer_defs[offer].product_id):
            seller = layout.seller.item(offer)
            units[seller] = units.get(seller, 0) + stock.item(offer)
    # Python's integers, since stock has no limit that would keep a total within 64 bits.
    return np.array(list(units.values()), dtype=object)
