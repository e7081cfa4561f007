"""`campaign.content` of a world-graph document: the map, the seventeen catalogues and the scenario.

Every key is required, and one that may be empty holds null. Conditions and effects are in `language`.
"""

from typing import Literal

from msgspec import field

from fateline.core.decoding import Model
from fateline.kinds.world.rules.language import Condition, Effect, Metric, Ref, RefKind, Variant

TaskType = Literal["service", "clean", "restock", "build"]
Rotation = Literal[0, 90, 180, 270]
Severity = Literal["info", "minor", "major", "critical"]
AdjacencyMetric = Literal["attractiveness", "noise", "service_demand", "incident_risk", "need_drift"]

# Also the order in which equally good jobs are taken.
TASK_TYPES: tuple[TaskType, ...] = ("service", "clean", "restock", "build")
ROTATIONS: tuple[Rotation, ...] = (0, 90, 180, 270)


class Pos(Model, frozen=True):
    x: int
    y: int


class Range(Model, frozen=True):
    """Both ends are included."""

    min: int
    max: int


class Point(Model, frozen=True):
    input: int
    output: int


class Curve(Model, frozen=True):
    interpolation: Literal["step", "linear"]
    points: tuple[Point, ...]


class TextKeys(Model, frozen=True):
    name_key: str
    description_key: str


class Definition(Model, frozen=True):
    """What every catalogue entry has."""

    id: str
    text: TextKeys


class Tagged(Definition, frozen=True):
    tags: tuple[str, ...]


# Maps


class TerrainOverride(Model, frozen=True):
    position: Pos
    terrain_id: str


class Edge(Model, frozen=True):
    """A one-way step between any two cells."""

    source: Pos = field(name="from")
    to: Pos
    edge_cost: int
    allowed: bool


class Grid(Variant, frozen=True, tag="orthogonal_grid"):
    """Each cell leads to its four neighbours."""


class ExplicitEdges(Variant, frozen=True, tag="explicit"):
    edges: tuple[Edge, ...]


class Zone(Definition, frozen=True):
    cells: tuple[Pos, ...]
    service_radius: int
    max_occupancy: int | None


class Map(Tagged, frozen=True):
    width: int
    height: int
    default_terrain_id: str
    terrain_overrides: tuple[TerrainOverride, ...]
    topology: Grid | ExplicitEdges
    zones: tuple[Zone, ...]
    spawn_points: tuple[Pos, ...]
    exits: tuple[Pos, ...]


class Terrain(Tagged, frozen=True):
    walkable: bool
    buildable: bool
    move_cost: int


# Things that stand on the map


class Footprint(Model, frozen=True):
    width: int
    height: int


class OnTerrain(Variant, frozen=True, tag="terrain"):
    terrain_ids: tuple[str, ...]


class BesideTerrain(Variant, frozen=True, tag="adjacent_to_terrain"):
    terrain_ids: tuple[str, ...]
    minimum_edges: int


class InZone(Variant, frozen=True, tag="zone"):
    zone_ids: tuple[str, ...]
    mode: Literal["inside", "outside"]


class DistanceFromZone(Variant, frozen=True, tag="distance_from_zone"):
    zone_ids: tuple[str, ...]
    minimum_tiles: int
    maximum_tiles: int | None


PlacementRule = OnTerrain | BesideTerrain | InZone | DistanceFromZone


class NearbyBuildings(Variant, frozen=True, tag="building"):
    definition_ids: tuple[str, ...] | None


class NearbyGuests(Variant, frozen=True, tag="guest"):
    archetype_ids: tuple[str, ...] | None


class AdjacencyEffect(Model, frozen=True):
    target: NearbyBuildings | NearbyGuests
    metric: AdjacencyMetric
    radius_tiles: int
    delta: int


class Placeable(Tagged, frozen=True):
    """What scenery and buildings have in common."""

    footprint: Footprint
    allowed_rotations: tuple[Rotation, ...]
    placement_rules: tuple[PlacementRule, ...]
    adjacency_effects: tuple[AdjacencyEffect, ...]


class Scenery(Placeable, frozen=True):
    """Blocks neither walking nor building."""


class ServiceProduct(Model, frozen=True):
    product_id: str
    service_ticks: int | None
    initial_units: int | None
    capacity: int | None
    restock_task_priority: int


class StaffRequirement(Model, frozen=True):
    role_id: str
    count: int


class Service(Variant, frozen=True, tag="service"):
    products: tuple[ServiceProduct, ...]
    queue_max_length: int | None
    base_service_ticks: int
    staff_requirements: tuple[StaffRequirement, ...]
    staffing_task_priority: int
    effects: tuple[Effect, ...]


class Waste(Variant, frozen=True, tag="waste"):
    capacity: int | None
    accepted_incident_ids: tuple[str, ...]


class Support(Variant, frozen=True, tag="support"):
    generated_task_kinds: tuple[TaskType, ...]


class Decorative(Variant, frozen=True, tag="decorative"):
    """Acts only through its adjacency effects."""


class Building(Placeable, frozen=True):
    entrances: tuple[Pos, ...]
    construction_cost_cents: int
    construction_work: int
    construction_task_priority: int
    operating_cost_cents_per_day: int
    initial_wear: int
    initial_cleanliness: int
    operation: Service | Waste | Support | Decorative


class PriceBand(Model, frozen=True):
    minimum_cents: int
    maximum_cents: int
    default_cents: int


class Litter(Model, frozen=True):
    incident_definition_id: str
    units_per_service: int


class Product(Tagged, frozen=True):
    unit_cost_cents: int
    price: PriceBand
    effects: tuple[Effect, ...]
    litter: Litter | None


# Guests and staff


class Meter(Definition, frozen=True):
    minimum: int
    maximum: int


class Need(Meter, frozen=True):
    """High is good."""

    critical_below: int
    satisfied_at_or_above: int


class GuestCondition(Meter, frozen=True):
    """A meter that only effects move."""


class Opinion(Meter, frozen=True):
    neutral: int


class Preference(Meter, frozen=True):
    target_tags: tuple[str, ...]


class NeedProfile(Model, frozen=True):
    need_id: str
    initial: Range
    drift_by_current_value: Curve
    utility_by_current_value: Curve


class MeterProfile(Model, frozen=True):
    definition_id: str
    initial: Range


class Leave(Variant, frozen=True, tag="leave"):
    """Head for an exit while nothing is on offer."""


class Wait(Variant, frozen=True, tag="wait"):
    ticks: int


class Archetype(Tagged, frozen=True):
    cash_cents: Range
    stay_ticks: Range
    patience_ticks: Range
    initial_satisfaction: Range
    needs: tuple[NeedProfile, ...]
    conditions: tuple[MeterProfile, ...]
    opinions: tuple[MeterProfile, ...]
    preferences: tuple[MeterProfile, ...]
    price_resistance: Curve
    preference_utility_per_point: int
    quality_utility_per_point: int
    attractiveness_utility_per_point: int
    travel_penalty_per_cost: int
    queue_penalty_per_tick: int
    safety_penalty_per_point: int
    switch_threshold_utility: int
    fallback: Leave | Wait


class WorkRate(Model, frozen=True):
    task_type: TaskType
    effort_per_tick: int


class StaffRole(Tagged, frozen=True):
    hire_cost_cents: int
    wage_cents_per_day: int
    move_ticks_per_tile: int
    supported_task_kinds: tuple[TaskType, ...]
    work_rates: tuple[WorkRate, ...]


# What happens, and how a game ends


class Incident(Tagged, frozen=True):
    kind: Literal["litter", "spill", "breakdown", "fire", "security", "weather", "scripted"]
    severity: Severity
    trigger_condition: Condition | None
    roll_scope: Literal["world", "zone", "building"]
    roll_chance_basis_points: int
    selection_weight: int
    cooldown_ticks: int
    duration_ticks: Range | None
    resolution_condition: Condition | None
    resolver_task_type: TaskType | None
    resolver_task_priority: int | None
    on_start: tuple[Effect, ...]
    on_resolve: tuple[Effect, ...]


class Objective(Tagged, frozen=True):
    completion: Condition
    progress_metric: Metric | None
    target: int
    required_duration_ticks: int
    on_completed: tuple[Effect, ...]


class Failure(Tagged, frozen=True):
    condition: Condition
    required_duration_ticks: int
    on_triggered: tuple[Effect, ...]


class Policy(Tagged, frozen=True):
    available_when: Condition
    activation_cost_cents: int
    deactivation_cost_cents: int
    while_active: tuple[Effect, ...]


class Achievement(Tagged, frozen=True):
    condition: Condition
    hidden: bool
    scope: Literal["profile"]


class ScheduledChange(Model, frozen=True):
    due_tick: int
    priority: int
    condition: Condition
    effects: tuple[Effect, ...]


class Placement(Model, frozen=True):
    """`x` and `y` are the top-left cell after rotation."""

    definition_id: str
    x: int
    y: int
    rotation: Rotation


class BuildingPlacement(Placement, frozen=True):
    open: bool


class PoolEntry(Model, frozen=True):
    archetype_id: str
    weight: int


class Spawning(Model, frozen=True):
    every_ticks: int
    max_active_guests: int
    pool: tuple[PoolEntry, ...]


class Limit(Model, frozen=True):
    definition_id: str
    maximum: int


class Scenario(Tagged, frozen=True):
    map_id: str
    starting_cash_cents: int
    unlocked_content: tuple[Ref, ...]
    active_policy_ids: tuple[str, ...]
    scheduled_changes: tuple[ScheduledChange, ...]
    building_placements: tuple[BuildingPlacement, ...]
    scenery_placements: tuple[Placement, ...]
    guest_spawning: Spawning
    objective_ids: tuple[str, ...]
    failure_ids: tuple[str, ...]
    time_limit_ticks: int | None
    time_limit_failure_id: str | None
    resolution_precedence: Literal["objectives_win", "failure_wins"]
    building_limits: tuple[Limit, ...]
    staff_limits: tuple[Limit, ...]


class WorldContent(Model, frozen=True):
    start_scenario_id: str
    ticks_per_day: int
    max_ticks_per_action: int
    maps: tuple[Map, ...]
    terrain: tuple[Terrain, ...]
    scenery: tuple[Scenery, ...]
    needs: tuple[Need, ...]
    guest_conditions: tuple[GuestCondition, ...]
    opinions: tuple[Opinion, ...]
    preferences: tuple[Preference, ...]
    products: tuple[Product, ...]
    buildings: tuple[Building, ...]
    guest_archetypes: tuple[Archetype, ...]
    staff_roles: tuple[StaffRole, ...]
    incidents: tuple[Incident, ...]
    objectives: tuple[Objective, ...]
    failures: tuple[Failure, ...]
    policies: tuple[Policy, ...]
    achievements: tuple[Achievement, ...]
    scenarios: tuple[Scenario, ...]


# The field of WorldContent that each kind of Ref points into.
CATALOGUE_OF: dict[RefKind, str] = {
    "map": "maps",
    "terrain": "terrain",
    "scenery": "scenery",
    "need": "needs",
    "guest_condition": "guest_conditions",
    "opinion": "opinions",
    "preference": "preferences",
    "product": "products",
    "building": "buildings",
    "guest_archetype": "guest_archetypes",
    "staff_role": "staff_roles",
    "incident": "incidents",
    "objective": "objectives",
    "failure": "failures",
    "policy": "policies",
    "scenario": "scenarios",
}
