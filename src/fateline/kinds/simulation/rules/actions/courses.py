"""Enrolling in a course, keeping up with it and giving it up."""

from msgspec.structs import replace

from fateline.core.kind import Rejected
from fateline.kinds.simulation.rules.actions.pricing import UNKNOWN, UNMET, Deal, elsewhere, unless
from fateline.kinds.simulation.rules.arithmetic import bounded
from fateline.kinds.simulation.rules.content import Course
from fateline.kinds.simulation.rules.context import ActorContext
from fateline.kinds.simulation.rules.state import Actor, Enrollment, Entry, swapped, without

ENROLLMENTS = "player.education.enrollments"
_ENROLLMENT_FIELDS = Enrollment.__struct_encode_fields__[1:]


def attendance_flag(course_id: str) -> str:
    return f"attendedClass:{course_id}"


def study_units_needed(course: Course) -> int:
    return bounded(course.failure_rules.minimum_study_units_per_week * course.duration_weeks)


def is_locked(life: ActorContext, course_id: str) -> bool:
    return course_id in life.catalog.locked_courses and not life.actor.flags.get(f"unlocked:{course_id}")


def _enrollment(actor: Actor, course_id: str | None, status: str = "active") -> Enrollment | None:
    return next((e for e in actor.enrollments if e.course_id == course_id and e.status == status), None)


def enroll_course(life: ActorContext, entry: Entry) -> Deal | Rejected:
    course = life.catalog.courses.get(entry.target_id or "")
    return UNKNOWN if course is None else elsewhere(life, entry) or place_on(life, course, course.tuition_cents)


def place_on(life: ActorContext, course: Course, price: int) -> Deal | Rejected:
    actor = life.actor

    def enroll(reason: str) -> None:
        failed = _enrollment(actor, course.id, "failed")
        retained = failed.retained_progress if failed else 0
        head_start = bounded(study_units_needed(course) * retained // 100)
        enrollment = Enrollment(course.id, life.world.week, 0, 0, head_start, 0, price, 0, retained, "active")
        actor.enrollments += (enrollment,)
        life.record_fields(f"{ENROLLMENTS}.{course.id}", enrollment, None, _ENROLLMENT_FIELDS, reason)

    seats = course.seats_available
    has_seat = seats is None or sum(bool(_enrollment(other.actor, course.id)) for other in life.week.lives) < seats
    return unless(_enrollment(actor, course.id) is None) or Deal(
        enroll, life.unmet(course.requirements) or unless(has_seat and not is_locked(life, course.id)), price
    )


def attend_class(life: ActorContext, entry: Entry) -> Deal | Rejected:
    enrollment = _enrollment(life.actor, entry.target_id)
    if enrollment is None:
        return UNMET
    flag = attendance_flag(enrollment.course_id)
    return elsewhere(life, entry) or Deal(lambda reason: life.set_flag(flag, True, reason))


def study(life: ActorContext, entry: Entry) -> Deal | Rejected:
    enrollment = _enrollment(life.actor, entry.target_id)
    if enrollment is None:
        return UNMET

    def learn(reason: str) -> None:
        units = bounded(enrollment.study_units + life.catalog.content.study_units_per_session)
        life.actor.enrollments = swapped(life.actor.enrollments, enrollment, replace(enrollment, study_units=units))
        life.record(f"{ENROLLMENTS}.{enrollment.course_id}.studyUnits", units, enrollment.study_units, reason)

    return elsewhere(life, entry) or Deal(learn)


def withdraw_course(life: ActorContext, entry: Entry) -> Deal | Rejected:
    enrollment = _enrollment(life.actor, entry.target_id)
    if enrollment is None:
        return UNMET

    def withdraw(reason: str) -> None:
        life.actor.enrollments = without(life.actor.enrollments, enrollment)
        life.actor.flags[attendance_flag(enrollment.course_id)] = False
        life.record_removal(f"{ENROLLMENTS}.{enrollment.course_id}", reason)

    return elsewhere(life, entry) or Deal(withdraw)
