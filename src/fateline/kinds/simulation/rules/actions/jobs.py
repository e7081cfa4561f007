"""Looking for work, doing it and asking for more pay."""

from fateline.core.kind import Rejected
from fateline.kinds.simulation.rules.actions.pricing import UNKNOWN, UNMET, PricedAction, check_location, require
from fateline.kinds.simulation.rules.arithmetic import basis_points, money, saturate
from fateline.kinds.simulation.rules.careers import EMPLOYMENT, WORKED, WORKED_OVERTIME, opening_for
from fateline.kinds.simulation.rules.content import Degree
from fateline.kinds.simulation.rules.context import ActorContext
from fateline.kinds.simulation.rules.formulas import free_positions, working_time
from fateline.kinds.simulation.rules.state import Application, JobOpening, PlanEntry


def search_for_work(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    def search(reason: str) -> None:
        world = ctx.world
        already_open = {opening.job_id for opening in world.openings}
        found = []
        for job in ctx.catalog.content.jobs:
            if job.id not in already_open and (positions := free_positions(ctx.week, job)) != 0:
                found.append(JobOpening(job.id, job.contested, world.week, positions))
                fields = ("postedWeek", "contested", "positionsAvailable")[: 3 if positions else 2]
                ctx.record_fields(f"world.jobMarket.openings.{job.id}", found[-1], None, fields, reason)
        world.openings += tuple(found)

    return check_location(ctx, entry) or PricedAction(search)


def apply_for_job(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    actor, job = ctx.actor, ctx.catalog.jobs.get(entry.target_id or "")
    if job is None:
        return UNKNOWN

    def apply(reason: str) -> None:
        now = ctx.world.week
        due = saturate(now + ctx.catalog.content.application_resolve_weeks)
        application = Application(job.id, now, due, job.contested, "pending")
        actor.applications += (application,)
        path = f"player.career.pendingApplications.{job.id}"
        ctx.record_fields(path, application, None, ("submittedWeek", "resolvesWeek"), reason)

    return (
        check_location(ctx, entry)
        or require(opening_for(ctx.world, job.id) and all(sent.job_id != job.id for sent in actor.applications))
        or PricedAction(apply, ctx.unmet(job.requirements))
    )


def work(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    job = ctx.job
    if job is None:
        return UNMET
    away = None if job.schedule.remote_eligible else check_location(ctx, entry)
    return away or PricedAction(lambda reason: ctx.set_flag(WORKED, True, reason), time=working_time(ctx, job))


def work_overtime(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    return (
        require(ctx.actor.employment)
        or check_location(ctx, entry)
        or PricedAction(lambda reason: ctx.set_flag(WORKED_OVERTIME, True, reason))
    )


def is_too_soon_for_a_raise(ctx: ActorContext) -> bool:
    held = ctx.actor.employment
    return held is not None and held.weeks_at_current_pay < ctx.catalog.content.weeks_between_raises


def negotiate_job_terms(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    employment = ctx.actor.employment
    if employment is None:
        return UNMET

    def negotiate(reason: str) -> Degree:
        # Not a refusal, which would let an earlier roll of the same plan decide whether the week passes.
        if is_too_soon_for_a_raise(ctx):
            ctx.report("raise_too_soon", "negative")
            return "failure"
        if ctx.week.roll(f"system:simulation.negotiate.{entry.id}:0") >= ctx.actor.attributes["charisma"]:
            ctx.report("raise_refused", "negative")
            return "failure"
        old_pay = employment.weekly_pay_cents
        pay = saturate(old_pay + basis_points(old_pay, ctx.catalog.content.negotiate_raise_basis_points))
        ctx.write(EMPLOYMENT, employment, "weeklyPayCents", pay, reason)
        if pay != old_pay:
            employment.weeks_at_current_pay = 0
        ctx.report("raise_won", "positive", pay=money(pay))
        return "success"

    return check_location(ctx, entry) or PricedAction(negotiate)
