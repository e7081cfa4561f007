"""The state of one game.

Records are frozen and held in tuples, so that successive states share them. A `MutableRecord` is changed in place, but
only on the private copy that a `WeekContext` makes; a state that has been returned is never changed.
"""

from typing import Annotated, Literal, TypeAlias, TypeVar

from msgspec import Meta, Struct
from msgspec.structs import replace

from fateline.core.canonical import Scalar
from fateline.kinds.simulation.rules.content import Category, Effect, EvictionStage, Memory, Natural, Positive, Tier
from fateline.kinds.simulation.rules.stats import Level

R = TypeVar("R")

Percent: TypeAlias = Annotated[int, Meta(ge=0, le=100)]
ResolutionName: TypeAlias = Literal["goals_met", "failed", "week_limit_reached"]
GoalStatus: TypeAlias = Literal["active", "completed", "failed"]


class StateModel(Struct, frozen=True, rename="camel", omit_defaults=True, forbid_unknown_fields=True):
    """An immutable part of the state. Conditions and views use its field names."""


class MutableRecord(Struct, rename="camel", omit_defaults=True, forbid_unknown_fields=True):
    """A part of the state that a week changes in place, on its own copy."""


def replaced(records: tuple[R, ...], old: R, new: R) -> tuple[R, ...]:
    return tuple([new if record is old else record for record in records])


def without(records: tuple[R, ...], old: R) -> tuple[R, ...]:
    return tuple([record for record in records if record is not old])


class Identity(StateModel, frozen=True):
    actor_id: str
    name: str
    age: int
    background_id: str


class Account(StateModel, frozen=True):
    id: str
    kind: str
    label: str
    balance_cents: Natural
    interest_rate: int
    opened_week: int


class Application(StateModel, frozen=True):
    job_id: str
    submitted_week: int
    resolves_week: int
    contested: bool
    outcome: Literal["pending"] | None


class PastJob(StateModel, frozen=True):
    job_id: str
    employer_id: str
    tier: Tier
    started_week: int
    ended_week: int
    end_reason: str
    final_performance: int


class Enrollment(StateModel, frozen=True):
    course_id: str
    started_week: int
    weeks_completed: Natural
    attended_units: Natural
    study_units: Natural
    missed_sessions: Natural
    tuition_paid_cents: int
    tuition_outstanding_cents: int
    retained_progress: Natural
    status: Literal["active", "completed", "failed"]


class Credential(StateModel, frozen=True):
    id: str
    course_id: str
    awarded_week: int
    level: Level
    label_key: str


class Possession(StateModel, frozen=True):
    instance_id: str
    definition_id: str
    quantity: Positive
    acquired_week: int
    purchase_price_cents: Natural
    condition: Percent
    weeks_since_maintenance: Natural
    broken: bool


class Relationship(StateModel, frozen=True):
    npc_id: str
    category: Category
    affinity: int
    trust: int
    respect: int
    resentment: int
    known_since_week: int
    interaction_count: Natural
    last_interaction_week: int | None = None


class ProjectInstance(StateModel, frozen=True):
    instance_id: str
    definition_id: str
    started_week: int
    progress_units: Natural
    status: Literal["in_progress", "completed"]
    completed_week: int | None = None


class BusinessInstance(StateModel, frozen=True):
    instance_id: str
    definition_id: str
    started_week: int
    cash_on_hand_cents: int
    weeks_operated: Natural
    status: Literal["operating", "closed"]
    closed_week: int | None = None
    closed_reason: str | None = None


class Finances(MutableRecord):
    cash_cents: int
    savings_cents: Natural = 0
    debt_cents: Natural = 0
    weekly_income_cents: int = 0
    weekly_expenses_cents: int = 0
    accounts: tuple[Account, ...] = ()


class Employment(MutableRecord):
    job_id: str
    employer_id: str
    started_week: int
    performance: Percent
    attendance_ratio: Percent
    warnings: Natural
    weekly_pay_cents: Natural
    weeks_at_current_pay: Natural


class Home(MutableRecord):
    definition_id: str
    moved_in_week: int
    ownership: Literal["renting"]
    damage: Percent
    weekly_cost_cents: Natural
    utilities_cents: Natural
    transport_cents: Natural
    deposit_paid_cents: Natural
    rent_due_week: int
    overdue_rent_cents: Natural
    missed_payments: Natural
    eviction_stage: EvictionStage
    landlord_npc_id: str | None = None


class Actor(MutableRecord):
    """The player or a rival. Stats here are base values, to which `ActorContext` applies modifiers."""

    identity: Identity
    location_id: str
    total_time_units: Natural
    committed_time_units: Natural
    spent_time_units: Natural
    needs: dict[str, Percent]
    attributes: dict[str, int]
    skills: dict[str, int]
    reputation: dict[str, int]
    flags: dict[str, Scalar]
    counters: dict[str, int]
    finances: Finances
    home: Home
    employment: Employment | None = None
    total_weeks_employed: Natural = 0
    highest_tier: Tier = "entry"
    history: tuple[PastJob, ...] = ()
    applications: tuple[Application, ...] = ()
    enrollments: tuple[Enrollment, ...] = ()
    credentials: tuple[Credential, ...] = ()
    completed_course_ids: tuple[str, ...] = ()
    failed_course_ids: tuple[str, ...] = ()
    inventory: tuple[Possession, ...] = ()
    relationships: tuple[Relationship, ...] = ()
    projects: tuple[ProjectInstance, ...] = ()
    businesses: tuple[BusinessInstance, ...] = ()
    traits: tuple[str, ...] = ()
    effects: tuple[Effect, ...] = ()

    def copy(self) -> "Actor":
        return replace(
            self,
            needs=self.needs.copy(),
            attributes=self.attributes.copy(),
            skills=self.skills.copy(),
            reputation=self.reputation.copy(),
            flags=self.flags.copy(),
            counters=self.counters.copy(),
            finances=replace(self.finances),
            home=replace(self.home),
            employment=self.employment and replace(self.employment),
        )


class JobOpening(StateModel, frozen=True):
    job_id: str
    contested: bool
    posted_week: int
    positions_available: Positive | None = None


class Offer(StateModel, frozen=True):
    id: str
    definition_id: str
    offered_week: int
    expires_at_week: int


class QueuedEvent(StateModel, frozen=True):
    """An event that will fire or, with a `choice_id`, an answer that will take effect."""

    id: str
    event_id: str
    due_week: int
    chain_id: str | None = None
    choice_id: str | None = None


class PendingEvent(StateModel, frozen=True):
    id: str
    event_id: str
    rolled_week: int
    present_week: int
    available_choice_ids: tuple[str, ...]


class Chain(StateModel, frozen=True):
    current_step: Natural
    active: bool


class Character(StateModel, frozen=True):
    id: str
    definition_id: str
    current_role: str
    memories: tuple[Memory, ...] = ()


class GoalProgress(StateModel, frozen=True):
    definition_id: str
    status: GoalStatus
    satisfied_this_week: bool
    consecutive_weeks_satisfied: Natural


class Resolution(StateModel, frozen=True):
    resolution: ResolutionName
    goals_met: tuple[str, ...]
    goals_failed: tuple[str, ...]
    resolved_at_week: int


class World(MutableRecord):
    """What the actors share. Its dicts are replaced and never changed, so a shallow copy is enough."""

    week: Positive
    starting_location_id: str
    strangeness: Percent = 0
    openings: tuple[JobOpening, ...] = ()
    offers: tuple[Offer, ...] = ()
    queue: tuple[QueuedEvent, ...] = ()
    pending: tuple[PendingEvent, ...] = ()
    fired_unique_events: tuple[str, ...] = ()
    event_cooldowns: dict[str, int] = {}
    chains: dict[str, Chain] = {}
    flags: dict[str, Scalar] = {}
    npcs: tuple[Character, ...] = ()
    headline_id: str | None = None
    headline_pool: tuple[str, ...] = ()
    headline_cycles: Natural = 0
    goals: tuple[GoalProgress, ...] = ()
    achievements: tuple[str, ...] = ()
    resolution: Resolution | None = None


class PlanEntry(StateModel, frozen=True):
    """One planned action."""

    id: str
    type: str
    target_id: str | None
    parameters: dict[str, Scalar]


class CarriedChain(StateModel, frozen=True):
    campaign_id: str
    chain_id: str
    furthest_step: Natural


class State(StateModel, frozen=True):
    """The player is the first of `actors`. `carried` is the profile's chain progress as the game began."""

    actors: Annotated[tuple[Actor, ...], Meta(min_length=1)]
    world: World
    plan: tuple[PlanEntry, ...] = ()
    carried: tuple[CarriedChain, ...] = ()
