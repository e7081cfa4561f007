"""The conditions, metrics and effects that a world's author writes, as they stand in a portable document."""

from __future__ import annotations

from typing import Literal

from fateline.core.decoding import Model


class Variant(Model, frozen=True, tag_field="kind"):
    """One member of a union that `kind` tells apart."""


RefKind = Literal[
    "map",
    "terrain",
    "scenery",
    "need",
    "guest_condition",
    "opinion",
    "preference",
    "product",
    "building",
    "guest_archetype",
    "staff_role",
    "incident",
    "objective",
    "failure",
    "policy",
    "scenario",
]
Counter = Literal[
    "guestsEntered",
    "guestsDeparted",
    "guestsDissatisfied",
    "servicesCompleted",
    "buildingsCompleted",
    "incidentsRaised",
    "litterCreated",
    "litterCleaned",
]
FinanceField = Literal[
    "cashCents", "revenueTodayCents", "expensesTodayCents", "revenueTotalCents", "expensesTotalCents"
]
MeterKind = Literal["need", "condition", "opinion", "preference"]
BuildingMeter = Literal["cleanliness", "wear"]
Aggregate = Literal["min", "max", "sum", "average"]
ObjectiveState = Literal["active", "met", "failed"]


class Ref(Model, frozen=True):
    """An entry of one catalogue."""

    kind: RefKind
    id: str


# Metrics


class TickMetric(Variant, frozen=True, tag="tick"):
    """The tick being processed."""


class DayMetric(Variant, frozen=True, tag="day"):
    """Whole days gone by."""


class FinanceMetric(Variant, frozen=True, tag="finance"):
    field: FinanceField


class CounterMetric(Variant, frozen=True, tag="counter"):
    counter: Counter


class ObjectiveMetric(Variant, frozen=True, tag="objective_progress"):
    objective_id: str


class EntityCount(Variant, frozen=True, tag="entity_count"):
    entity: Literal["building", "guest", "staff"]
    definition_id: str | None


class GuestMeterMetric(Variant, frozen=True, tag="guest_meter"):
    meter: MeterKind
    definition_id: str
    aggregate: Aggregate
    archetype_id: str | None


class BuildingMetric(Variant, frozen=True, tag="building_metric"):
    metric: Literal["cleanliness", "wear", "queue_length", "inventory"]
    aggregate: Aggregate
    building_definition_id: str | None
    product_id: str | None


class IncidentCount(Variant, frozen=True, tag="incident_count"):
    incident_definition_id: str | None
    state: Literal["active", "resolved"]


Metric = (
    TickMetric
    | DayMetric
    | FinanceMetric
    | CounterMetric
    | ObjectiveMetric
    | EntityCount
    | GuestMeterMetric
    | BuildingMetric
    | IncidentCount
)


# Conditions


class Constant(Variant, frozen=True, tag="constant"):
    value: bool


class AllOf(Variant, frozen=True, tag="all"):
    conditions: tuple[Condition, ...]


class AnyOf(Variant, frozen=True, tag="any"):
    conditions: tuple[Condition, ...]


class Not(Variant, frozen=True, tag="not"):
    condition: Condition


class Compare(Variant, frozen=True, tag="compare"):
    metric: Metric
    op: Literal["eq", "ne", "lt", "lte", "gt", "gte"]
    value: int


class ObjectiveIs(Variant, frozen=True, tag="objective_state"):
    objective_id: str
    state: ObjectiveState


class ContentUnlocked(Variant, frozen=True, tag="content_unlocked"):
    content: Ref


class PolicyActive(Variant, frozen=True, tag="policy_active"):
    policy_id: str


class IncidentActive(Variant, frozen=True, tag="incident_active"):
    incident_definition_id: str


Condition = Constant | AllOf | AnyOf | Not | Compare | ObjectiveIs | ContentUnlocked | PolicyActive | IncidentActive


# Selectors


class AllGuests(Variant, frozen=True, tag="all"):
    """Every guest."""


class GuestsOfArchetype(Variant, frozen=True, tag="archetype"):
    archetype_id: str


class GuestsInQueue(Variant, frozen=True, tag="building_queue"):
    building_definition_id: str


class ServedGuest(Variant, frozen=True, tag="current_service_guest"):
    """The buyer in the current sale."""


class IncidentGuest(Variant, frozen=True, tag="current_incident_guest"):
    """The guest that the current incident is linked to."""


GuestSelector = AllGuests | GuestsOfArchetype | GuestsInQueue | ServedGuest | IncidentGuest


class AllBuildings(Variant, frozen=True, tag="all"):
    """Every building."""


class BuildingsOfDefinition(Variant, frozen=True, tag="definition"):
    building_definition_id: str


class ServingBuilding(Variant, frozen=True, tag="current_service_building"):
    """The seller in the current sale."""


class IncidentBuilding(Variant, frozen=True, tag="current_incident_building"):
    """The building that the current incident is linked to."""


BuildingSelector = AllBuildings | BuildingsOfDefinition | ServingBuilding | IncidentBuilding


class NoTarget(Variant, frozen=True, tag="none"):
    """The world at large."""


class ZoneTarget(Variant, frozen=True, tag="zone"):
    zone_id: str


class GuestTarget(Variant, frozen=True, tag="current_guest"):
    """The guest of the current incident or sale."""


class BuildingTarget(Variant, frozen=True, tag="current_building"):
    """The building of the current incident or sale."""


IncidentTarget = NoTarget | ZoneTarget | GuestTarget | BuildingTarget


# Effects


class FinanceDelta(Variant, frozen=True, tag="finance_delta"):
    field: Literal["cashCents"]
    cents: int


class CounterIncrement(Variant, frozen=True, tag="counter_increment"):
    counter: Counter
    amount: int


class ObjectiveDelta(Variant, frozen=True, tag="objective_progress"):
    objective_id: str
    delta: int


class GuestMeterDelta(Variant, frozen=True, tag="guest_meter_delta"):
    meter: MeterKind
    definition_id: str
    delta: int
    guests: GuestSelector


class BuildingMeterDelta(Variant, frozen=True, tag="building_meter_delta"):
    meter: BuildingMeter
    delta: int
    buildings: BuildingSelector


class Unlock(Variant, frozen=True, tag="unlock"):
    content: Ref


class Lock(Variant, frozen=True, tag="lock"):
    content: Ref


class SetPolicy(Variant, frozen=True, tag="set_policy_active"):
    policy_id: str
    active: bool


class StartIncident(Variant, frozen=True, tag="start_incident"):
    incident_definition_id: str
    target: IncidentTarget
    amount: int


class ResolveIncident(Variant, frozen=True, tag="resolve_incident"):
    incident_definition_id: str
    incidents: Literal["current", "all_active"]


Effect = (
    FinanceDelta
    | CounterIncrement
    | ObjectiveDelta
    | GuestMeterDelta
    | BuildingMeterDelta
    | Unlock
    | Lock
    | SetPolicy
    | StartIncident
    | ResolveIncident
)
