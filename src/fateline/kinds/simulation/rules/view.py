"""What a client gets: all that a week planner needs, with the text beside every key, and nothing hidden."""

from fateline.core.decoding import Model
from fateline.core.results import Outcome, Params, Reason
from fateline.kinds.simulation.rules.state import (
    Account,
    Application,
    BusinessInstance,
    Credential,
    Enrollment,
    GoalProgress,
    Identity,
    PastJob,
    PendingEvent,
    Possession,
    ProjectInstance,
    ResolutionName,
)


class SimulationOutcome(Outcome, frozen=True):
    resolution: ResolutionName | None
    goals_met: tuple[str, ...]
    goals_failed: tuple[str, ...]


class Option(Model, frozen=True, kw_only=True):
    """An action that could be added to the plan. Submit `params` with `plan.add`.

    `money_cost_cents` is negative where the action brings money in. `facts` are the figures that bear on the
    choice, such as `weeklyPayCents` or a need's change; `labels["facts"]` in the view names them. An option with
    `max_amount_cents` takes any `amountCents` up to that. A blocked option says why in `reason`.
    """

    action_type: str
    target_id: str | None = None
    choice_id: str | None = None
    params: Params
    label_key: str
    label: str
    description: str
    time_cost: int
    money_cost_cents: int
    facts: dict[str, int]
    max_amount_cents: int | None = None
    reason: Reason | None = None


class PlannedAction(Model, frozen=True, kw_only=True):
    """An entry of the plan. One with a `problem` will fail, and the forecast goes on as if it were not there."""

    id: str
    type: str
    actor_id: str
    target_id: str | None = None
    parameters: Params
    label_key: str
    label: str
    time_cost: int
    money_cost_cents: int
    problem: Reason | None = None


class Forecast(Model, frozen=True, kw_only=True):
    """Where the plan leaves the player before the week's systems run. It rolls no dice.

    `problem` is what `end_week` would answer. `wage_cents` and `bills_cents` are what would then come in and go
    out if nothing else changed, and the `closing` figures are where that and the week's wear would leave things.
    """

    passes: bool
    problem: Reason | None = None
    location_id: str
    location_name: str
    time_left: int
    cash_cents: int
    needs: dict[str, int]
    wage_cents: int
    bills_cents: int
    closing_cash_cents: int
    closing_needs: dict[str, int]


class PlanView(Model, frozen=True):
    week: int
    actions: tuple[PlannedAction, ...]
    available_action_types: tuple[str, ...]
    forecast: Forecast


class CalendarView(Model, frozen=True):
    current_week: int
    current_year: int
    total_time_units: int
    committed_time_units: int
    available_time_units: int
    week_limit: int | None = None


class AccountView(Account, frozen=True):
    name: str


class FinancesView(Model, frozen=True):
    cash_cents: int
    savings_cents: int
    debt_cents: int
    weekly_income_cents: int
    weekly_expenses_cents: int
    overdue_balance_cents: int
    accounts: tuple[AccountView, ...]


class EnrollmentView(Enrollment, frozen=True):
    name: str
    duration_weeks: int
    study_units_needed: int


class CredentialView(Credential, frozen=True):
    label: str


class EducationView(Model, frozen=True):
    enrollments: tuple[EnrollmentView, ...]
    credentials: tuple[CredentialView, ...]
    completed_course_ids: tuple[str, ...]
    failed_course_ids: tuple[str, ...]


class EmploymentView(Model, frozen=True):
    job_id: str
    employer_id: str
    started_week: int
    performance: int
    attendance_ratio: int
    warnings: int
    weekly_pay_cents: int
    weeks_at_current_pay: int
    title: str
    employer_name: str


class ApplicationView(Application, frozen=True):
    title: str


class PastJobView(PastJob, frozen=True):
    title: str


class CareerView(Model, frozen=True):
    total_weeks_employed: int
    highest_tier_achieved: str
    history: tuple[PastJobView, ...]
    pending_applications: tuple[ApplicationView, ...]
    current_employment: EmploymentView | None = None
    effective_performance: int | None = None


class HousingView(Model, frozen=True, kw_only=True):
    definition_id: str
    moved_in_week: int
    ownership: str
    damage: int
    weekly_cost_cents: int
    utilities_cents: int
    transport_cents: int
    deposit_paid_cents: int
    rent_due_week: int
    overdue_rent_cents: int
    missed_payments: int
    eviction_stage: str
    landlord_npc_id: str | None = None
    quality: int
    name: str
    eviction_label: str


class PossessionView(Possession, frozen=True):
    name: str


class ProjectView(ProjectInstance, frozen=True):
    name: str = ""
    required_units: int | None = None


class BusinessView(BusinessInstance, frozen=True):
    name: str = ""


class RelationshipView(Model, frozen=True):
    npc_id: str
    name: str
    category: str
    affinity: int
    trust: int
    respect: int
    known_since_week: int
    interaction_count: int
    last_interaction_week: int | None = None


class PendingView(PendingEvent, frozen=True):
    """A decision that waits. Its choices are among the view's `options` and `blocked`, with its id as the target."""

    title: str
    description: str


class EffectView(Model, frozen=True):
    id: str
    source_kind: str
    name: str
    description_key: str
    description: str
    expires_at_week: int | None = None


class OfferView(Model, frozen=True):
    id: str
    kind: str
    target_id: str
    offered_week: int
    expires_at_week: int
    name: str
    description: str


class GoalView(GoalProgress, frozen=True):
    progress_notes: tuple[str, ...]
    required_duration_weeks: int
    label: str
    description: str


class LocationView(Model, frozen=True):
    definition_id: str
    discovered: bool
    accessible: bool


class OpeningView(Model, frozen=True):
    job_id: str
    title: str
    contested: bool
    positions_available: int | None = None


class JobMarketView(Model, frozen=True):
    openings: tuple[OpeningView, ...]


class EconomyView(Model, frozen=True):
    sector_demand: dict[str, str]
    market_prices: dict[str, int]
    indicators: dict[str, int]


class WorldView(Model, frozen=True):
    locations: tuple[LocationView, ...]
    job_market: JobMarketView
    economy: EconomyView


class KnownLocationView(Model, frozen=True):
    """A location that is not locked, with the ways out of it that are not."""

    id: str
    name: str
    description: str
    travel_time_units: int
    connections: tuple[str, ...]
    action_types: tuple[str, ...]


class RivalView(Model, frozen=True):
    id: str
    display_name_key: str
    display_name: str
    job_id: str | None = None
    job_title: str | None = None


class SimulationView(Model, frozen=True, kw_only=True):
    """Stats are effective values. `options` and `blocked` are as they will stand after the plan so far.

    `labels` holds the text for ids that have no record of their own here, under `needs`, `attributes`, `skills`,
    `reputation`, `traits`, `actionTypes` and `facts`. Under `about`, it explains each type of action on offer.
    """

    calendar: CalendarView
    identity: Identity
    current_location_id: str
    finances: FinancesView
    needs: dict[str, int]
    attributes: dict[str, int]
    skills: dict[str, int]
    reputation: dict[str, int]
    traits: tuple[str, ...]
    education: EducationView
    career: CareerView
    housing: HousingView
    inventory: tuple[PossessionView, ...]
    relationships: tuple[RelationshipView, ...]
    projects: tuple[ProjectView, ...]
    businesses: tuple[BusinessView, ...]
    active_effects: tuple[EffectView, ...]
    active_opportunities: tuple[OfferView, ...]
    pending_event_responses: tuple[PendingView, ...]
    goals: tuple[GoalView, ...]
    rivals: tuple[RivalView, ...]
    headline: str | None = None
    headline_text: str | None = None
    world: WorldView
    places: tuple[KnownLocationView, ...]
    plan: PlanView
    options: tuple[Option, ...]
    blocked: tuple[Option, ...]
    labels: dict[str, dict[str, str]]
    resolution: ResolutionName | None = None
