"""The definitions that a simulation's content is made of. `document.Content` holds them."""

from typing import Annotated, Any, Literal, TypeAlias, get_args

from msgspec import Meta

from fateline.core.conditions import Condition
from fateline.core.decoding import Model
from fateline.kinds.simulation.rules.stats import Level

Natural: TypeAlias = Annotated[int, Meta(ge=0)]
Positive: TypeAlias = Annotated[int, Meta(gt=0)]

Tier: TypeAlias = Literal["entry", "skilled", "professional", "senior"]
Degree: TypeAlias = Literal["critical", "success", "partial", "failure", "critical_failure"]
Stacking: TypeAlias = Literal["refresh", "stack"]
Operation: TypeAlias = Literal["add", "subtract", "multiply", "set"]
Precedence: TypeAlias = Literal["goals_win", "failure_wins"]
SourceKind: TypeAlias = Literal["item", "housing", "trait", "event", "job", "course", "system"]
Category: TypeAlias = Literal["professional", "personal", "transactional", "adversarial"]
EvictionStage: TypeAlias = Literal["none", "warning", "penalty", "formal_notice", "hearing_scheduled", "evicted"]
OpportunityKind: TypeAlias = Literal["job_offer", "promotion", "course_place", "housing", "business", "social"]
RequirementType: TypeAlias = Literal[
    "skill", "attribute", "credential", "item", "money", "relationship",
    "location", "event_completed", "need", "job_tier", "age", "flag",
]  # fmt: skip
RewardType: TypeAlias = Literal[
    "skill", "attribute", "reputation", "money", "item", "relationship", "credential",
    "flag", "counter", "unlock_location", "unlock_course", "opportunity", "modifier",
]  # fmt: skip

TIERS: tuple[Tier, ...] = get_args(Tier)
EVICTION_STAGES: tuple[EvictionStage, ...] = get_args(EvictionStage)
DIMENSIONS = ("affinity", "trust", "respect", "resentment")


class ContentModel(Model, frozen=True, forbid_unknown_fields=True):
    """The base of all content structs. An unknown field is an error, so that a misspelling is not ignored."""


# Shapes that many definitions share


class Requirement(ContentModel, frozen=True, kw_only=True):
    type: RequirementType | None = None
    condition: Condition
    failure_code: str
    message_key: str


class Modifier(ContentModel, frozen=True, kw_only=True):
    """A change applied over a base value. For `multiply`, `value` is a change in basis points, so 0 does nothing."""

    target: str
    operation: Operation
    value: int
    source_id: str = ""
    duration_weeks: Natural | None = None
    priority: int = 0


class Effect(ContentModel, frozen=True, kw_only=True):
    id: str
    source_id: str
    source_kind: SourceKind
    modifiers: tuple[Modifier, ...]
    applied_week: int
    expires_at_week: int | None = None
    stacking: Stacking
    description_key: str
    visible: bool


class Reward(ContentModel, frozen=True, kw_only=True):
    type: RewardType
    target: str | None = None
    value: Any = None
    parameters: dict[str, Any] = {}


class Factor(ContentModel, frozen=True, kw_only=True):
    source: Literal["skill", "attribute", "need", "relationship", "item", "housing", "reputation"]
    key: str
    weight: Annotated[float, Meta(ge=-1_000_000, le=1_000_000)]


class Check(ContentModel, frozen=True, kw_only=True):
    skill: str | None = None
    attribute: str | None = None
    difficulty: int
    modifiers: tuple[Factor, ...] = ()
    critical_success_margin: int | None = None
    critical_failure_margin: int | None = None
    minimum_chance: int = 5
    maximum_chance: int = 95


class Named(ContentModel, frozen=True, kw_only=True):
    id: str
    name_key: str
    description_key: str


class Obtainable(Named, frozen=True, kw_only=True):
    requirements: tuple[Requirement, ...] = ()
    tags: tuple[str, ...] = ()


# Work


class Schedule(ContentModel, frozen=True, kw_only=True):
    weekly_time_cost: Natural
    flexibility: int = 0
    required_days: tuple[str, ...] = ()
    shift_types: tuple[str, ...] = ()
    remote_eligible: bool = False


class Compensation(ContentModel, frozen=True, kw_only=True):
    base_weekly_pay_cents: Natural
    performance_bonus_cents: Natural = 0
    commission_rate: Natural = 0
    overtime_rate: Natural = 0
    benefits: tuple[str, ...] = ()


class PerformanceRules(ContentModel, frozen=True, kw_only=True):
    factors: tuple[Factor, ...] = ()
    weekly_drift_toward: int
    minimum_acceptable: int


class PromotionPath(ContentModel, frozen=True, kw_only=True):
    to_job_id: str
    minimum_weeks_in_role: int
    minimum_performance: int
    requirements: tuple[Requirement, ...] = ()
    contested: bool
    base_chance: int


class TerminationRule(ContentModel, frozen=True, kw_only=True):
    code: str
    condition: Condition
    warnings_before_termination: Natural
    severance_weeks: Natural = 0
    message_key: str


class Job(ContentModel, frozen=True, kw_only=True):
    id: str
    title_key: str
    description_key: str
    employer_id: str
    career_path_id: str = ""
    tier: Tier
    contested: bool
    positions_available: Natural | None = None
    schedule: Schedule
    compensation: Compensation
    performance: PerformanceRules
    promotion_paths: tuple[PromotionPath, ...] = ()
    termination_rules: tuple[TerminationRule, ...] = ()
    requirements: tuple[Requirement, ...] = ()
    tags: tuple[str, ...] = ()


class Employer(ContentModel, frozen=True, kw_only=True):
    id: str
    name_key: str
    sector: str = ""
    reputation: int = 0
    job_ids: tuple[str, ...] = ()
    npc_ids: tuple[str, ...] = ()


# Things to study, rent, buy and build


class FailureRules(ContentModel, frozen=True, kw_only=True):
    minimum_attendance_ratio: int
    minimum_study_units_per_week: Natural
    maximum_missed_sessions: int
    tuition_grace_weeks: int = 0
    maximum_stress: int | None = None
    progress_retained_on_failure: Natural


class Course(Obtainable, frozen=True, kw_only=True):
    provider_id: str = ""
    tuition_cents: Natural
    duration_weeks: Natural
    weekly_time_cost: Natural
    difficulty: int = 0
    seats_available: Natural | None = None
    rewards: tuple[Reward, ...] = ()
    awards_credential: Level = "none"
    failure_rules: FailureRules


class Housing(Obtainable, frozen=True, kw_only=True):
    upfront_cost_cents: Natural
    weekly_cost_cents: Natural
    deposit_cents: Natural = 0
    utilities_cents: Natural = 0
    transport_cents: Natural = 0
    comfort: int
    safety: int
    capacity: int = 0
    prestige: int = 0
    storage: int = 0
    commute_modifier: int
    energy_recovery_modifier: int
    happiness_modifier: int
    health_modifier: int
    maintenance_risk: int
    units_available: Natural | None = None
    landlord_npc_id: str | None = None


class MaintenanceRule(ContentModel, frozen=True, kw_only=True):
    interval_weeks: int
    cost_cents: Natural
    time_cost: Natural
    skill_check: Check | None = None
    condition_loss_if_skipped: int
    breakage_chance_at_zero_condition: int


class Item(Obtainable, frozen=True, kw_only=True):
    category: str = ""
    purchase_price_cents: Natural
    base_resale_value_cents: Natural
    weekly_cost_cents: Natural = 0
    effects: tuple[Modifier, ...] = ()
    stacking: Stacking
    durability: Positive = 100
    maintenance_rules: tuple[MaintenanceRule, ...] = ()


class Project(Obtainable, frozen=True, kw_only=True):
    required_units: Natural
    weekly_time_cost: Natural
    start_cost_cents: Natural
    rewards: tuple[Reward, ...] = ()


class Business(Obtainable, frozen=True, kw_only=True):
    startup_cost_cents: Natural
    weekly_revenue_cents: Natural
    weekly_expenses_cents: Natural
    minimum_cash_cents: int


# Things that happen


class OutcomeMessage(ContentModel, frozen=True, kw_only=True):
    key: str
    visible: bool
    params: dict[str, str | int | float] | None = None
    tone: Literal["neutral", "positive", "negative", "absurd"] | None = None


class ScheduledEvent(ContentModel, frozen=True, kw_only=True):
    event_id: str
    in_weeks: Natural


class EventOutcome(ContentModel, frozen=True, kw_only=True):
    effects: tuple[Modifier, ...] = ()
    messages: tuple[OutcomeMessage, ...] = ()
    rewards: tuple[Reward, ...] = ()
    scheduled_events: tuple[ScheduledEvent, ...] = ()
    generated_events: tuple[str, ...] = ()
    generated_opportunities: tuple[str, ...] = ()
    advances_chain: bool = False
    ends_chain: bool = False


class PossibleOutcome(ContentModel, frozen=True, kw_only=True):
    condition: Condition | None = None
    on_degree: tuple[Degree, ...] | None = None
    weight: int = 0
    outcome: EventOutcome


class EventChoice(ContentModel, frozen=True, kw_only=True):
    id: str
    label_key: str
    time_cost: Natural = 0
    money_cost_cents: int = 0
    requirements: tuple[Requirement, ...] = ()
    check: Check | None = None
    outcomes: tuple[PossibleOutcome, ...]


class Event(ContentModel, frozen=True, kw_only=True):
    id: str
    title_key: str
    description_key: str
    category: str = ""
    weight: int
    conditions: Condition
    cooldown_weeks: int | None = None
    unique: bool = False
    choices: tuple[EventChoice, ...] = ()
    automatic_outcome: EventOutcome | None = None
    chain_id: str | None = None
    chain_step: Natural | None = None
    tags: tuple[str, ...] = ()


class EventChain(ContentModel, frozen=True, kw_only=True):
    id: str
    scope: Literal["game", "profile"]
    label_key: str | None = None


class Opportunity(Obtainable, frozen=True, kw_only=True):
    kind: OpportunityKind
    target_id: str
    duration_weeks: int
    weight: int
    conditions: Condition | None = None
    terms: dict[str, Any] = {}
    accept_rewards: tuple[Reward, ...] = ()
    contested: bool


class Headline(ContentModel, frozen=True, kw_only=True):
    id: str
    text_key: str
    min_strangeness: int | None = None
    max_strangeness: int | None = None
    conditions: Condition | None = None
    tags: tuple[str, ...] = ()


# People and places


class RelationshipScores(ContentModel, frozen=True, kw_only=True):
    affinity: int
    trust: int
    respect: int
    resentment: int


class Availability(ContentModel, frozen=True, kw_only=True):
    location_id: str | None = None
    from_week: int | None = None
    to_week: int | None = None
    condition: Condition | None = None


class Memory(ContentModel, frozen=True, kw_only=True):
    id: str
    about_actor_id: str
    event_id: str | None = None
    week: int
    category: str
    magnitude: int
    description_key: str
    expires_at_week: int | None = None


class Npc(Named, frozen=True, kw_only=True):
    default_role: str
    initial_relationship: RelationshipScores
    availability: tuple[Availability, ...] = ()
    starting_memories: tuple[Memory, ...] = ()
    tags: tuple[str, ...] = ()


class Location(Named, frozen=True, kw_only=True):
    connections: tuple[str, ...] = ()
    travel_time_units: Natural
    action_types: tuple[str, ...]
    unlocked_by: Condition | None = None


class Attributes(ContentModel, frozen=True, kw_only=True):
    intelligence: int
    discipline: int
    charisma: int
    creativity: int
    resilience: int
    wisdom: int
    luck: int


class Background(Named, frozen=True, kw_only=True):
    starting_attributes: Attributes
    starting_skills: dict[str, int] = {}
    starting_credentials: tuple[Level, ...] = ()
    starting_traits: tuple[str, ...] = ()
    starting_cash_modifier_cents: int


class Trait(Named, frozen=True, kw_only=True):
    effects: tuple[Modifier, ...] = ()
    conflicts_with: tuple[str, ...] = ()


class Skill(ContentModel, frozen=True, kw_only=True):
    id: str
    name_key: str
    category: str = ""
    decay_per_week: int
