"""The root of a simulation document: `campaign.content`, with its scenario and tuning, and `campaign.migration`."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta

from fateline.core.conditions import Condition
from fateline.kinds.simulation.rules.content import (
    EVICTION_STAGES,
    Background,
    Business,
    Category,
    ContentModel,
    Course,
    Effect,
    Employer,
    Event,
    EventChain,
    EvictionStage,
    Headline,
    Housing,
    Item,
    Job,
    Location,
    Modifier,
    Named,
    Natural,
    Npc,
    Opportunity,
    Positive,
    Precedence,
    Project,
    Reward,
    Skill,
    Trait,
)

Domain: TypeAlias = Literal["job", "course", "housing", "item", "event"]


class Goal(ContentModel, frozen=True, kw_only=True):
    id: str
    label_key: str
    description_key: str
    category: str = ""
    conditions: Condition
    required_duration_weeks: int = 1
    failure_conditions: Condition | None = None
    rewards: tuple[Reward, ...] = ()


class Achievement(Named, frozen=True, kw_only=True):
    condition: Condition
    hidden: bool
    scope: Literal["profile"]


class StartingItem(ContentModel, frozen=True, kw_only=True):
    definition_id: str
    quantity: Positive


class Rival(ContentModel, frozen=True, kw_only=True):
    agent_id: str
    strategy_id: str
    display_name_key: str
    starting_background_id: str
    initial_conditions: tuple[Modifier, ...] = ()


class Scenario(Named, frozen=True, kw_only=True):
    starting_background_ids: Annotated[tuple[str, ...], Meta(min_length=1)]
    starting_cash_cents: int
    starting_housing_id: str
    starting_location_id: str
    starting_inventory: tuple[StartingItem, ...] = ()
    goal_ids: tuple[str, ...] = ()
    week_limit: int | None = None
    mode: Literal["classic", "open_life", "challenge"] = "classic"
    goal_failure_precedence: Precedence = "goals_win"
    rivals: tuple[Rival, ...] = ()


class Difficulty(ContentModel, frozen=True, kw_only=True):
    id: str
    label_key: str
    check_difficulty_offset: int
    rival_information_access: Literal["standard", "enhanced"]
    economy_modifiers: tuple[Modifier, ...] = ()
    need_drift_modifiers: tuple[Modifier, ...] = ()
    rival_starting_advantages: tuple[Modifier, ...] = ()


class ActionLabelKeys(ContentModel, frozen=True, kw_only=True):
    plan_add: str
    plan_remove: str
    plan_clear: str
    end_week: str


class RelationshipDrift(ContentModel, frozen=True, kw_only=True):
    categories: tuple[Category, ...] = ()
    affinity_delta: int = 0
    trust_delta: int = 0
    respect_delta: int = 0
    resentment_delta: int = 0


class AttendanceTracking(ContentModel, frozen=True, kw_only=True):
    window_weeks: Positive


class Tuning(ContentModel, frozen=True, kw_only=True):
    """The numbers that a week runs by. A map overrides its defaults in `defaults` key by key."""

    weekly_time_units: Positive = 14
    action_time_costs: dict[str, Natural] = {}
    need_drift_per_week: dict[str, int] = {}
    eat_need_deltas: dict[str, int] = {}
    rest_need_deltas: dict[str, int] = {}
    exercise_need_deltas: dict[str, int] = {}
    late_fee_basis_points: Natural = 1000
    negotiate_raise_basis_points: Natural = 500
    weeks_between_raises: Natural = 0
    eviction_stages: tuple[EvictionStage, ...] = EVICTION_STAGES
    performance_drift_rate: Annotated[float, Meta(ge=0, le=1)] = 0.2
    performance_work_bonus: int = 8
    strangeness_per_event: int = 5
    socialize_affinity_gain: int = 5
    socialize_trust_gain: int = 2
    application_resolve_weeks: Positive = 1
    study_units_per_session: Positive = 1
    project_progress_per_session: Positive = 1
    empty_plan_policy: Literal["permit", "forbid"] = "permit"
    relationship_drift: tuple[RelationshipDrift, ...] = ()
    attendance_tracking: AttendanceTracking | None = None
    debt_interest_basis_points: Natural = 0
    savings_interest_basis_points: Natural = 0
    investment_return_basis_points: Natural = 0
    borrow_limit_cents: Natural | None = None
    difficulty_id: str | None = None


class Content(Tuning, frozen=True, kw_only=True):
    description_key: str
    scene_template_key: str
    action_label_keys: ActionLabelKeys
    scenario_id: str
    goal_failure_precedence: Precedence
    starting_effects: tuple[Effect, ...] = ()
    jobs: tuple[Job, ...] = ()
    courses: tuple[Course, ...] = ()
    housing: tuple[Housing, ...] = ()
    items: tuple[Item, ...] = ()
    events: tuple[Event, ...] = ()
    event_chains: tuple[EventChain, ...] = ()
    npcs: tuple[Npc, ...] = ()
    goals: tuple[Goal, ...] = ()
    scenarios: tuple[Scenario, ...] = ()
    difficulties: tuple[Difficulty, ...] = ()
    opportunities: tuple[Opportunity, ...] = ()
    achievements: tuple[Achievement, ...] = ()
    headlines: tuple[Headline, ...] = ()
    employers: tuple[Employer, ...] = ()
    locations: tuple[Location, ...] = ()
    backgrounds: tuple[Background, ...] = ()
    traits: tuple[Trait, ...] = ()
    skills: tuple[Skill, ...] = ()
    projects: tuple[Project, ...] = ()
    businesses: tuple[Business, ...] = ()


COLLECTIONS = {
    "jobs": "job",
    "courses": "course",
    "housing": "home",
    "items": "item",
    "events": "event",
    "eventChains": "event chain",
    "npcs": "character",
    "goals": "goal",
    "scenarios": "scenario",
    "difficulties": "difficulty",
    "opportunities": "opportunity",
    "achievements": "achievement",
    "headlines": "headline",
    "employers": "employer",
    "locations": "location",
    "backgrounds": "background",
    "traits": "trait",
    "skills": "skill",
    "projects": "project",
    "businesses": "business",
}
"""Each collection of `Content` by its name in a document, with the word for one entry."""


class Remap(ContentModel, frozen=True, tag_field="op", tag="remap"):
    domain: Domain
    map: dict[str, str]


class Remove(ContentModel, frozen=True, tag_field="op", tag="remove"):
    domain: Domain
    ids: tuple[str, ...]


class Default(ContentModel, frozen=True, tag_field="op", tag="default"):
    domain: Domain
    id: str


class Require(ContentModel, frozen=True, tag_field="op", tag="require"):
    domain: Domain


class Migration(ContentModel, frozen=True):
    from_version: str
    steps: tuple[Remap | Remove | Default | Require, ...]
