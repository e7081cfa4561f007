"""Starting and leaving a job, whether by application, offer, promotion or dismissal."""

from msgspec.structs import replace

from fateline.kinds.simulation.rules.content import TIERS, Job
from fateline.kinds.simulation.rules.context import ActorContext
from fateline.kinds.simulation.rules.defaults import MAX_JOB_HISTORY
from fateline.kinds.simulation.rules.state import Employment, JobOpening, PastJob, World, replaced, without

EMPLOYMENT = "player.career.currentEmployment"
WORKED = "workedThisWeek"
WORKED_OVERTIME = "workedOvertimeThisWeek"


def opening_for(world: World, job_id: str) -> JobOpening | None:
    return next((opening for opening in world.openings if opening.job_id == job_id), None)


def start_job(ctx: ActorContext, job: Job, pay_cents: int | None = None, *, promoted: bool = False) -> None:
    """Put the actor in a job. A promotion keeps their record; anything else starts a new one."""
    actor, old = ctx.actor, ctx.actor.employment
    pay = job.compensation.base_weekly_pay_cents if pay_cents is None else pay_cents
    new = Employment(job.id, job.employer_id, ctx.world.week, 50, 100, 0, pay, 0)
    if old and promoted:
        new.performance, new.attendance_ratio, new.warnings = old.performance, old.attendance_ratio, old.warnings
        new.weeks_at_current_pay = old.weeks_at_current_pay if old.weekly_pay_cents == pay else 0
    leave_job(ctx, "promoted" if promoted else "resigned")
    actor.employment = new
    actor.highest_tier = max(actor.highest_tier, job.tier, key=TIERS.index)
    _fill_position(ctx.world, job.id)
    ctx.record(f"{EMPLOYMENT}.jobId", job.id, old and old.job_id, "job_promoted" if promoted else "job_started")
    if ctx is ctx.week.player:
        ctx.report("promoted" if promoted else "hired", "positive", jobKey=job.title_key)
    else:
        name_key = ctx.catalog.rivals[actor.identity.actor_id].display_name_key
        ctx.week.report("rival_hired", "neutral", rivalKey=name_key, jobKey=job.title_key)


def leave_job(ctx: ActorContext, end_reason: str) -> None:
    actor, job = ctx.actor, ctx.job
    if held := actor.employment:
        tier = job.tier if job else "entry"
        past = PastJob(
            held.job_id, held.employer_id, tier, held.started_week, ctx.world.week, end_reason, held.performance
        )
        actor.history = (*actor.history, past)[-MAX_JOB_HISTORY:]
        actor.employment = None


def clear_work_flags(ctx: ActorContext) -> None:
    flags = ctx.actor.flags
    flags[WORKED] = flags[WORKED_OVERTIME] = False


def _fill_position(world: World, job_id: str) -> None:
    opening = opening_for(world, job_id)
    if opening and opening.positions_available is not None:
        left = opening.positions_available - 1
        fewer = replace(opening, positions_available=left)
        world.openings = replaced(world.openings, opening, fewer) if left else without(world.openings, opening)
