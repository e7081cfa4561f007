"""Projects and businesses. Starting one makes an instance, which later actions name."""

from msgspec.structs import replace

from fateline.core.kind import Rejected
from fateline.kinds.simulation.rules.actions.pricing import UNKNOWN, Deal, elsewhere, unless
from fateline.kinds.simulation.rules.content import Business
from fateline.kinds.simulation.rules.context import ActorContext
from fateline.kinds.simulation.rules.rewards import Source, grant
from fateline.kinds.simulation.rules.state import BusinessRun, Entry, ProjectRun, swapped

_PROJECT_FIELDS = ("definitionId", "startedWeek", "progressUnits", "status")
_BUSINESS_FIELDS = ("definitionId", "startedWeek", "cashOnHandCents", "weeksOperated", "status")


def start_project(life: ActorContext, entry: Entry) -> Deal | Rejected:
    project = life.catalog.projects.get(entry.target_id or "")
    if project is None:
        return UNKNOWN

    def start(reason: str) -> None:
        run = ProjectRun(f"project-{entry.id}", project.id, life.world.week, 0, "in_progress")
        life.actor.projects += (run,)
        life.record_fields(f"player.projects.{run.instance_id}", run, None, _PROJECT_FIELDS, reason)

    return elsewhere(life, entry) or Deal(start, life.unmet(project.requirements), project.start_cost_cents)


def work_on_project(life: ActorContext, entry: Entry) -> Deal | Rejected:
    run = life.instance(life.actor.projects, entry.target_id)
    if run is None or (project := life.catalog.projects.get(run.definition_id)) is None:
        return UNKNOWN

    def advance(reason: str) -> None:
        path = f"player.projects.{run.instance_id}"
        units = min(project.required_units, run.progress_units + life.catalog.content.project_progress_per_session)
        done = units == project.required_units
        further = replace(run, progress_units=units)
        if done:
            further = replace(further, status="completed", completed_week=life.world.week)
        life.actor.projects = swapped(life.actor.projects, run, further)
        life.record(f"{path}.progressUnits", units, run.progress_units, reason)
        if done:
            life.record_fields(path, further, run, ("status", "completedWeek"), "project_completed")
            life.tell("project_completed", "positive", projectKey=project.name_key)
            grant(life, project.rewards, Source(project.id, "system", project.description_key, "project_completed"))

    return unless(run.status != "completed") or elsewhere(life, entry) or Deal(advance, time=project.weekly_time_cost)


def start_business(life: ActorContext, entry: Entry) -> Deal | Rejected:
    business = life.catalog.businesses.get(entry.target_id or "")
    return UNKNOWN if business is None else elsewhere(life, entry) or founding(life, business, entry.id)


def founding(life: ActorContext, business: Business, entry_id: str) -> Deal:
    def found(reason: str) -> None:
        run = BusinessRun(f"business-{entry_id}", business.id, life.world.week, 0, 0, "operating")
        life.actor.businesses += (run,)
        life.record_fields(f"player.businesses.{run.instance_id}", run, None, _BUSINESS_FIELDS, reason)

    return Deal(found, life.unmet(business.requirements), business.startup_cost_cents)


def operate_business(life: ActorContext, entry: Entry) -> Deal | Rejected:
    run = life.instance(life.actor.businesses, entry.target_id)
    if run is None:
        return UNKNOWN

    def operate(reason: str) -> None:
        after = run
        if run.cash_on_hand_cents > 0:
            after = replace(run, cash_on_hand_cents=0)
            life.record_fields(
                f"player.businesses.{run.instance_id}", after, run, ("cashOnHandCents",), "business_payout"
            )
            life.add_cash(run.cash_on_hand_cents, "business_payout")
        if entry.parameters.get("close") is True:
            after = closed(life, after, "business_closed")
        life.actor.businesses = swapped(life.actor.businesses, run, after)

    return unless(run.status == "operating") or Deal(operate)


def closed(life: ActorContext, run: BusinessRun, reason: str) -> BusinessRun:
    life.record(f"player.businesses.{run.instance_id}.status", "closed", run.status, reason)
    return replace(run, status="closed", closed_week=life.world.week, closed_reason=reason)
