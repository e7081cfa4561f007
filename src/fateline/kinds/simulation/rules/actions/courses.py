"""Enrolling in a course, keeping up with it and giving it up."""

from msgspec.structs import replace

from fateline.core.kind import Rejected
from fateline.kinds.simulation.rules.actions.pricing import UNKNOWN, UNMET, PricedAction, check_location, require
from fateline.kinds.simulation.rules.arithmetic import saturate
from fateline.kinds.simulation.rules.content import Course
from fateline.kinds.simulation.rules.context import ActorContext
from fateline.kinds.simulation.rules.state import Actor, Enrollment, PlanEntry, replaced, without

ENROLLMENTS = "player.education.enrollments"
_ENROLLMENT_FIELDS = Enrollment.__struct_encode_fields__[1:]


def attendance_flag(course_id: str) -> str:
    return f"attendedClass:{course_id}"


def study_units_needed(course: Course) -> int:
    return saturate(course.failure_rules.minimum_study_units_per_week * course.duration_weeks)


def is_locked(ctx: ActorContext, course_id: str) -> bool:
    return course_id in ctx.catalog.locked_courses and not ctx.actor.flags.get(f"unlocked:{course_id}")


def _enrollment(actor: Actor, course_id: str | None, status: str = "active") -> Enrollment | None:
    return next((e for e in actor.enrollments if e.course_id == course_id and e.status == status), None)


def enroll_course(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    course = ctx.catalog.courses.get(entry.target_id or "")
    if course is None:
        return UNKNOWN
    return check_location(ctx, entry) or price_enrollment(ctx, course, course.tuition_cents)


def price_enrollment(ctx: ActorContext, course: Course, price: int) -> PricedAction | Rejected:
    actor = ctx.actor

    def enroll(reason: str) -> None:
        failed = _enrollment(actor, course.id, "failed")
        retained = failed.retained_progress if failed else 0
        head_start = saturate(study_units_needed(course) * retained // 100)
        enrollment = Enrollment(course.id, ctx.world.week, 0, 0, head_start, 0, price, 0, retained, "active")
        actor.enrollments += (enrollment,)
        ctx.record_fields(f"{ENROLLMENTS}.{course.id}", enrollment, None, _ENROLLMENT_FIELDS, reason)

    seats = course.seats_available
    has_seat = seats is None or sum(bool(_enrollment(other.actor, course.id)) for other in ctx.week.contexts) < seats
    refusal = ctx.unmet(course.requirements) or require(has_seat and not is_locked(ctx, course.id))
    return require(_enrollment(actor, course.id) is None) or PricedAction(enroll, refusal, price)


def attend_class(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    enrollment = _enrollment(ctx.actor, entry.target_id)
    if enrollment is None:
        return UNMET
    flag = attendance_flag(enrollment.course_id)
    return check_location(ctx, entry) or PricedAction(lambda reason: ctx.set_flag(flag, True, reason))


def study(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    enrollment = _enrollment(ctx.actor, entry.target_id)
    if enrollment is None:
        return UNMET

    def learn(reason: str) -> None:
        units = saturate(enrollment.study_units + ctx.catalog.content.study_units_per_session)
        ctx.actor.enrollments = replaced(ctx.actor.enrollments, enrollment, replace(enrollment, study_units=units))
        ctx.record(f"{ENROLLMENTS}.{enrollment.course_id}.studyUnits", units, enrollment.study_units, reason)

    return check_location(ctx, entry) or PricedAction(learn)


def withdraw_course(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    enrollment = _enrollment(ctx.actor, entry.target_id)
    if enrollment is None:
        return UNMET

    def withdraw(reason: str) -> None:
        ctx.actor.enrollments = without(ctx.actor.enrollments, enrollment)
        ctx.actor.flags[attendance_flag(enrollment.course_id)] = False
        ctx.record_removal(f"{ENROLLMENTS}.{enrollment.course_id}", reason)

    return check_location(ctx, entry) or PricedAction(withdraw)
