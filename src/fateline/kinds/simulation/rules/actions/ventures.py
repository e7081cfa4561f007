"""Projects and businesses. Starting one makes an instance, which later actions name."""

from msgspec.structs import replace

from fateline.core.kind import Rejected
from fateline.kinds.simulation.rules.actions.pricing import UNKNOWN, PricedAction, check_location, require
from fateline.kinds.simulation.rules.content import Business
from fateline.kinds.simulation.rules.context import ActorContext
from fateline.kinds.simulation.rules.rewards import RewardSource, grant
from fateline.kinds.simulation.rules.state import BusinessInstance, PlanEntry, ProjectInstance, replaced

_PROJECT_FIELDS = ("definitionId", "startedWeek", "progressUnits", "status")
_BUSINESS_FIELDS = ("definitionId", "startedWeek", "cashOnHandCents", "weeksOperated", "status")


def start_project(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    project = ctx.catalog.projects.get(entry.target_id or "")
    if project is None:
        return UNKNOWN

    def start(reason: str) -> None:
        run = ProjectInstance(f"project-{entry.id}", project.id, ctx.world.week, 0, "in_progress")
        ctx.actor.projects += (run,)
        ctx.record_fields(f"player.projects.{run.instance_id}", run, None, _PROJECT_FIELDS, reason)

    return check_location(ctx, entry) or PricedAction(start, ctx.unmet(project.requirements), project.start_cost_cents)


def work_on_project(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    run = ctx.instance(ctx.actor.projects, entry.target_id)
    if run is None or (project := ctx.catalog.projects.get(run.definition_id)) is None:
        return UNKNOWN

    def advance(reason: str) -> None:
        path = f"player.projects.{run.instance_id}"
        units = min(project.required_units, run.progress_units + ctx.catalog.content.project_progress_per_session)
        done = units == project.required_units
        further = replace(run, progress_units=units)
        if done:
            further = replace(further, status="completed", completed_week=ctx.world.week)
        ctx.actor.projects = replaced(ctx.actor.projects, run, further)
        ctx.record(f"{path}.progressUnits", units, run.progress_units, reason)
        if done:
            ctx.record_fields(path, further, run, ("status", "completedWeek"), "project_completed")
            ctx.report("project_completed", "positive", projectKey=project.name_key)
            source = RewardSource(project.id, "system", project.description_key, "project_completed")
            grant(ctx, project.rewards, source)

    refusal = require(run.status != "completed") or check_location(ctx, entry)
    return refusal or PricedAction(advance, time=project.weekly_time_cost)


def start_business(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    business = ctx.catalog.businesses.get(entry.target_id or "")
    return UNKNOWN if business is None else check_location(ctx, entry) or price_business(ctx, business, entry.id)


def price_business(ctx: ActorContext, business: Business, entry_id: str) -> PricedAction:
    def found(reason: str) -> None:
        run = BusinessInstance(f"business-{entry_id}", business.id, ctx.world.week, 0, 0, "operating")
        ctx.actor.businesses += (run,)
        ctx.record_fields(f"player.businesses.{run.instance_id}", run, None, _BUSINESS_FIELDS, reason)

    return PricedAction(found, ctx.unmet(business.requirements), business.startup_cost_cents)


def operate_business(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    run = ctx.instance(ctx.actor.businesses, entry.target_id)
    if run is None:
        return UNKNOWN

    def operate(reason: str) -> None:
        after = run
        if run.cash_on_hand_cents > 0:
            after = replace(run, cash_on_hand_cents=0)
            path = f"player.businesses.{run.instance_id}"
            ctx.record_fields(path, after, run, ("cashOnHandCents",), "business_payout")
            ctx.add_cash(run.cash_on_hand_cents, "business_payout")
        if entry.parameters.get("close") is True:
            after = close_business(ctx, after, "business_closed")
        ctx.actor.businesses = replaced(ctx.actor.businesses, run, after)

    return require(run.status == "operating") or PricedAction(operate)


def close_business(ctx: ActorContext, run: BusinessInstance, reason: str) -> BusinessInstance:
    ctx.record(f"player.businesses.{run.instance_id}.status", "closed", run.status, reason)
    return replace(run, status="closed", closed_week=ctx.world.week, closed_reason=reason)
