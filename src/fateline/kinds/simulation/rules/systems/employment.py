"""Hiring, the weekly review, dismissal and promotion."""

from fateline.kinds.simulation.rules.arithmetic import clamp, ratio, rounded, saturate
from fateline.kinds.simulation.rules.careers import (
    EMPLOYMENT,
    WORKED,
    clear_work_flags,
    leave_job,
    opening_for,
    start_job,
)
from fateline.kinds.simulation.rules.content import Job
from fateline.kinds.simulation.rules.context import ActorContext, WeekContext
from fateline.kinds.simulation.rules.formulas import effective_performance, free_positions
from fateline.kinds.simulation.rules.state import Employment, without

_WARNINGS_FOR_POOR_WORK = 2
_POOR_WORK = ("poor_performance", _WARNINGS_FOR_POOR_WORK, 0, "simulation.report.poor_performance")


def employment(week: WeekContext) -> None:
    _hire(week)
    claims: dict[str, list[ActorContext]] = {}
    for ctx in week.contexts:
        held, job = ctx.actor.employment, ctx.job
        if held and job and held.started_week != week.world.week:
            _review(ctx, held, job)
            if _keeps_job(ctx, held, job) and (wanted := _promote_or_claim(ctx, held, job)):
                claims.setdefault(wanted, []).append(ctx)
    for job_id in sorted(claims):
        job = week.catalog.jobs[job_id]
        ranked = sorted(claims[job_id], key=lambda ctx: (-(effective_performance(ctx) or 0), _actor_id(ctx)))
        for ctx in ranked[: free_positions(week, job)]:
            start_job(ctx, job, promoted=True)


def _actor_id(ctx: ActorContext) -> str:
    return ctx.actor.identity.actor_id


def _hire(week: WeekContext) -> None:
    applicants: dict[str, list[ActorContext]] = {}
    for ctx in week.contexts:
        for application in ctx.actor.applications:
            if application.resolves_week <= week.world.week:
                ctx.actor.applications = without(ctx.actor.applications, application)
                if ctx not in (applied := applicants.setdefault(application.job_id, [])):
                    applied.append(ctx)
    for job_id in sorted(applicants):
        if job := week.catalog.jobs.get(job_id):
            _fill(week, job, applicants[job_id])
        elif week.events:
            week.events.emit("employment.application_lost", jobId=job_id)


def _fill(week: WeekContext, job: Job, applicants: list[ActorContext]) -> None:
    opening = opening_for(week.world, job.id)
    # The opening may have closed since an application was sent, so the job's own positions count as well.
    advertised = opening.positions_available if opening else None
    limits = [limit for limit in (advertised, free_positions(week, job)) if limit is not None]
    seekers = [ctx for ctx in applicants if ctx.actor.employment is None]
    seekers.sort(key=lambda ctx: (-ctx.actor.attributes["discipline"], _actor_id(ctx)))
    hired = seekers[: min(limits, default=None)]
    for ctx in applicants:
        if ctx in hired:
            start_job(ctx, job)
        else:
            outcome = "turned_down" if ctx in seekers else "application_dropped"
            ctx.report(outcome, "negative", jobKey=job.title_key)
    if hired and opening and opening.positions_available is None:
        week.world.openings = without(week.world.openings, opening)


def _review(ctx: ActorContext, held: Employment, job: Job) -> None:
    content, worked = ctx.catalog.content, ctx.actor.flags.get(WORKED) is True
    if worked:
        held.performance = clamp(held.performance + content.performance_work_bonus)
    else:
        gap = job.performance.weekly_drift_toward - held.performance
        held.performance = clamp(rounded(held.performance + content.performance_drift_rate * gap))
    if content.attendance_tracking:
        window = content.attendance_tracking.window_weeks
        attendance = ratio(held.attendance_ratio * (window - 1) + (100 if worked else 0), window)
        if attendance != held.attendance_ratio:
            ctx.write(EMPLOYMENT, held, "attendanceRatio", attendance, "attendance_updated")
    held.weeks_at_current_pay += 1
    ctx.actor.total_weeks_employed += 1


def _broken_rule(ctx: ActorContext, job: Job) -> tuple[str, int, int, str] | None:
    """The first rule broken: its code, the warnings it allows, its weeks of severance and its message."""
    for rule in job.termination_rules:
        if ctx.holds(rule.condition):
            return rule.code, rule.warnings_before_termination, rule.severance_weeks, rule.message_key
    minimum = job.performance.minimum_acceptable
    return _POOR_WORK if minimum > 0 and (effective_performance(ctx) or 0) < minimum else None


def _keeps_job(ctx: ActorContext, held: Employment, job: Job) -> bool:
    broken = _broken_rule(ctx, job)
    if broken is None:
        held.warnings = 0
        return True
    code, allowed, severance_weeks, message_key = broken
    ctx.write(EMPLOYMENT, held, "warnings", held.warnings + 1, "job_warning")
    if held.warnings <= allowed:
        ctx.report("warned", "negative", jobKey=job.title_key, causeKey=message_key)
        return True
    leave_job(ctx, code)
    clear_work_flags(ctx)
    ctx.record_removal(EMPLOYMENT, "job_terminated")
    if held.weekly_pay_cents:
        ctx.add_cash(saturate((1 + severance_weeks) * held.weekly_pay_cents), "job_terminated")
    ctx.report("dismissed", "negative", jobKey=job.title_key, causeKey=message_key)
    return False


def _promote_or_claim(ctx: ActorContext, held: Employment, job: Job) -> str | None:
    """Take an uncontested promotion at once, or else return the contested job that the actor competes for."""
    if not job.promotion_paths:
        return None
    jobs, weeks, performance = ctx.catalog.jobs, ctx.world.week - held.started_week, effective_performance(ctx) or 0
    earned = [
        path
        for path in job.promotion_paths
        if weeks >= path.minimum_weeks_in_role
        and performance >= path.minimum_performance
        and not ctx.unmet(path.requirements)
    ]
    if sure := next((path for path in earned if not path.contested), None):
        start_job(ctx, jobs[sure.to_job_id], promoted=True)
        return None
    for path in earned:
        has_room = free_positions(ctx.week, jobs[path.to_job_id]) != 0
        if has_room and ctx.chance(path.base_chance, "promotion", path.to_job_id):
            return path.to_job_id
    return None
