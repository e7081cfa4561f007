"""The shapes of what a player sees. A field that may be empty is always present, and null."""

from typing import Literal

from fateline.core.decoding import Model
from fateline.core.results import Outcome
from fateline.kinds.world.rules.content import (
    ExplicitEdges,
    Footprint,
    Grid,
    Pos,
    PriceBand,
    Severity,
    StaffRequirement,
    TaskType,
    TerrainOverride,
)
from fateline.kinds.world.rules.language import ObjectiveState


class WorldOutcome(Outcome, frozen=True):
    resolution: str | None
    objectives_met: tuple[str, ...]
    failure_id: str | None


class DisplayText(Model, frozen=True):
    name_key: str
    name: str
    description_key: str
    description: str


class Named(Model, frozen=True):
    id: str
    text: DisplayText


class ScenarioView(Named, frozen=True):
    ticks_per_day: int
    max_ticks_per_action: int
    time_limit_ticks: int | None
    day: int


class FinancesView(Model, frozen=True):
    cash_cents: int
    revenue_today_cents: int
    expenses_today_cents: int
    revenue_total_cents: int
    expenses_total_cents: int


class Placed(Model, frozen=True):
    """`width` and `height` are after rotation."""

    id: str
    definition_id: str
    x: int
    y: int
    width: int
    height: int
    rotation: int


class ZoneView(Named, frozen=True):
    cells: tuple[Pos, ...]
    service_radius: int
    max_occupancy: int | None


class MapView(Named, frozen=True):
    width: int
    height: int
    default_terrain_id: str
    terrain_overrides: tuple[TerrainOverride, ...]
    topology: Grid | ExplicitEdges
    spawn_points: tuple[Pos, ...]
    exits: tuple[Pos, ...]
    zones: tuple[str, ...]
    zone_areas: tuple[ZoneView, ...]
    scenery: tuple[Placed, ...]
    revision: int
    building_count: int
    guest_count: int
    staff_count: int


class TerrainView(Named, frozen=True):
    walkable: bool
    buildable: bool
    move_cost: int


class MeterView(Named, frozen=True):
    minimum: int
    maximum: int


class ProductView(Named, frozen=True):
    price: PriceBand


class IncidentTypeView(Named, frozen=True):
    kind: str


class CatalogView(Model, frozen=True):
    terrain: tuple[TerrainView, ...]
    scenery: tuple[Named, ...]
    needs: tuple[MeterView, ...]
    guest_conditions: tuple[MeterView, ...]
    opinions: tuple[MeterView, ...]
    products: tuple[ProductView, ...]
    guest_archetypes: tuple[Named, ...]
    incidents: tuple[IncidentTypeView, ...]


class Facing(Model, frozen=True):
    """A footprint at one of its rotations. `entrances` are counted from its top left cell."""

    rotation: int
    width: int
    height: int
    entrances: tuple[Pos, ...]


class BuildOption(Model, frozen=True):
    """`operation` is `service`, `waste`, `support` or `decorative`."""

    definition_id: str
    can_build: bool
    blocked_by: tuple[str, ...]
    text: DisplayText
    footprint: Footprint
    entrances: tuple[Pos, ...]
    allowed_rotations: tuple[int, ...]
    facings: tuple[Facing, ...]
    construction_cost_cents: int
    construction_work: int
    operating_cost_cents_per_day: int
    product_ids: tuple[str, ...]
    operation: str
    staff_requirements: tuple[StaffRequirement, ...]


class StaffOption(Model, frozen=True):
    definition_id: str
    text: DisplayText
    hire_cost_cents: int
    wage_cents_per_day: int
    supported_task_kinds: tuple[TaskType, ...]
    can_hire: bool
    blocked_by: tuple[str, ...]


class BuildingView(Placed, frozen=True):
    """`queue` starts with its head, and a null in `inventory` is unlimited."""

    entrances: tuple[Pos, ...]
    status: str
    cleanliness: int
    wear: int
    queue_length: int
    queue: tuple[str, ...]
    prices_cents: dict[str, int]
    inventory: dict[str, int | None]


class SiteView(Placed, frozen=True):
    work_remaining: int


class IntentView(Model, frozen=True):
    kind: str
    building_id: str | None
    product_id: str | None
    reason: str | None


# There are thousands of these, and none can be part of a cycle.
class GuestView(Model, frozen=True, gc=False):
    id: str
    archetype_id: str
    x: int
    y: int
    lifecycle: str
    intent: IntentView
    cash_cents: int
    needs: dict[str, int]
    conditions: dict[str, int]
    opinions: dict[str, int]
    satisfaction: int
    patience_remaining_ticks: int
    patience_capacity_ticks: int


class TaskView(Model, frozen=True):
    id: str
    type: TaskType
    status: Literal["assigned", "in_progress"]
    target_id: str


class StaffView(Model, frozen=True):
    id: str
    role_id: str
    status: Literal["idle", "to_work", "working"]
    zone_id: str | None
    building_id: str | None
    x: int
    y: int
    task: TaskView | None


class IncidentView(Model, frozen=True):
    id: str
    definition_id: str
    severity: Severity
    building_id: str | None
    zone_id: str | None
    position: Pos | None
    amount: int
    started_at_tick: int


class ObjectiveView(Named, frozen=True):
    """`unit` says what `value` and `target` count, where that is money."""

    state: ObjectiveState
    value: int
    target: int
    unit: Literal["cents"] | None


class AlertView(Model, frozen=True):
    id: str
    type: str
    severity: str
    title_key: str
    title: str
    message_key: str
    message: str
    issued_at_tick: int
    entity_id: str | None


class EndingView(Model, frozen=True):
    resolution: str
    failure: Named | None


class WorldView(Model, frozen=True):
    """`policies` are those in force, and `ending` is null until the game is over."""

    tick: int
    queued_guests: int
    scenario: ScenarioView
    finances: FinancesView
    map: MapView
    catalog: CatalogView
    build_options: tuple[BuildOption, ...]
    staff_options: tuple[StaffOption, ...]
    buildings: tuple[BuildingView, ...]
    construction_sites: tuple[SiteView, ...]
    guests: tuple[GuestView, ...]
    staff: tuple[StaffView, ...]
    incidents: tuple[IncidentView, ...]
    objectives: tuple[ObjectiveView, ...]
    alerts: tuple[AlertView, ...]
    policies: tuple[Named, ...]
    ending: EndingView | None


def money(cents: int) -> str:
    """Such as `18.47` or `-0.05`."""
    return f"{'-' * (cents < 0)}{abs(cents) // 100}.{abs(cents) % 100:02}"
