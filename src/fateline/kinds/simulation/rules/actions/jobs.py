"""Looking for work, doing it and asking for more pay."""

from fateline.core.kind import Rejected
from fateline.kinds.simulation.rules.actions.pricing import UNKNOWN, UNMET, Deal, elsewhere, unless
from fateline.kinds.simulation.rules.arithmetic import basis_points, bounded, money
from fateline.kinds.simulation.rules.careers import EMPLOYMENT, WORKED, WORKED_OVERTIME, opening_for
from fateline.kinds.simulation.rules.content import Degree
from fateline.kinds.simulation.rules.context import ActorContext
from fateline.kinds.simulation.rules.formulas import free_positions, working_time
from fateline.kinds.simulation.rules.state import Application, Entry, Opening


def search_for_work(life: ActorContext, entry: Entry) -> Deal | Rejected:
    def search(reason: str) -> None:
        world = life.world
        already_open = {opening.job_id for opening in world.openings}
        found = []
        for job in life.catalog.content.jobs:
            if job.id not in already_open and (positions := free_positions(life.week, job)) != 0:
                found.append(Opening(job.id, job.contested, world.week, positions))
                fields = ("postedWeek", "contested", "positionsAvailable")[: 3 if positions else 2]
                life.record_fields(f"world.jobMarket.openings.{job.id}", found[-1], None, fields, reason)
        world.openings += tuple(found)

    return elsewhere(life, entry) or Deal(search)


def apply_for_job(life: ActorContext, entry: Entry) -> Deal | Rejected:
    actor, job = life.actor, life.catalog.jobs.get(entry.target_id or "")
    if job is None:
        return UNKNOWN

    def apply(reason: str) -> None:
        now = life.world.week
        due = bounded(now + life.catalog.content.application_resolve_weeks)
        application = Application(job.id, now, due, job.contested, "pending")
        actor.applications += (application,)
        path = f"player.career.pendingApplications.{job.id}"
        life.record_fields(path, application, None, ("submittedWeek", "resolvesWeek"), reason)

    return (
        elsewhere(life, entry)
        or unless(opening_for(life.world, job.id) and all(sent.job_id != job.id for sent in actor.applications))
        or Deal(apply, life.unmet(job.requirements))
    )


def work(life: ActorContext, entry: Entry) -> Deal | Rejected:
    job = life.job
    if job is None:
        return UNMET
    away = None if job.schedule.remote_eligible else elsewhere(life, entry)
    return away or Deal(lambda reason: life.set_flag(WORKED, True, reason), time=working_time(life, job))


def work_overtime(life: ActorContext, entry: Entry) -> Deal | Rejected:
    return (
        unless(life.actor.employment)
        or elsewhere(life, entry)
        or Deal(lambda reason: life.set_flag(WORKED_OVERTIME, True, reason))
    )


def is_too_soon_for_a_raise(life: ActorContext) -> bool:
    held = life.actor.employment
    return held is not None and held.weeks_at_current_pay < life.catalog.content.weeks_between_raises


def negotiate_job_terms(life: ActorContext, entry: Entry) -> Deal | Rejected:
    employment = life.actor.employment
    if employment is None:
        return UNMET

    def negotiate(reason: str) -> Degree:
        # Not a refusal, which would let an earlier roll of the same plan decide whether the week passes.
        if is_too_soon_for_a_raise(life):
            life.tell("raise_too_soon", "negative")
            return "failure"
        if life.week.roll(f"system:simulation.negotiate.{entry.id}:0") >= life.actor.attributes["charisma"]:
            life.tell("raise_refused", "negative")
            return "failure"
        old_pay = employment.weekly_pay_cents
        pay = bounded(old_pay + basis_points(old_pay, life.catalog.content.negotiate_raise_basis_points))
        life.write(EMPLOYMENT, employment, "weeklyPayCents", pay, reason)
        if pay != old_pay:
            employment.weeks_at_current_pay = 0
        life.tell("raise_won", "positive", pay=money(pay))
        return "success"

    return elsewhere(life, entry) or Deal(negotiate)
