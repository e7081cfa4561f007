"""A week of every course, and the result of those that end."""

from msgspec.structs import replace

from fateline.kinds.simulation.rules.actions.courses import ENROLLMENTS, attendance_flag, study_units_needed
from fateline.kinds.simulation.rules.arithmetic import ratio
from fateline.kinds.simulation.rules.content import Course
from fateline.kinds.simulation.rules.context import ActorContext
from fateline.kinds.simulation.rules.rewards import RewardSource, grant
from fateline.kinds.simulation.rules.state import Credential, Enrollment, replaced


def education(ctx: ActorContext) -> None:
    actor = ctx.actor
    for enrollment in actor.enrollments:
        if enrollment.status == "active" and (course := ctx.catalog.courses.get(enrollment.course_id)):
            flag = attendance_flag(course.id)
            attended = actor.flags.get(flag) is True
            actor.flags[flag] = False
            after = replace(
                enrollment,
                weeks_completed=enrollment.weeks_completed + 1,
                attended_units=enrollment.attended_units + attended,
                missed_sessions=enrollment.missed_sessions + (not attended),
            )
            if after.weeks_completed >= course.duration_weeks:
                cause = _cause_of_failure(ctx, after, course)
                after = _fail(ctx, after, course, cause) if cause else _graduate(ctx, after, course)
            actor.enrollments = replaced(actor.enrollments, enrollment, after)


def _cause_of_failure(ctx: ActorContext, enrollment: Enrollment, course: Course) -> str | None:
    rules = course.failure_rules
    attendance = ratio(100 * enrollment.attended_units, enrollment.weeks_completed)
    if attendance < rules.minimum_attendance_ratio or enrollment.missed_sessions > rules.maximum_missed_sessions:
        return "absence"
    if enrollment.study_units < study_units_needed(course):
        return "idleness"
    if rules.maximum_stress is not None and ctx.actor.needs["stress"] > rules.maximum_stress:
        return "stress"
    return None


def _fail(ctx: ActorContext, enrollment: Enrollment, course: Course, cause: str) -> Enrollment:
    if course.id not in ctx.actor.failed_course_ids:
        ctx.actor.failed_course_ids += (course.id,)
    ctx.record(f"{ENROLLMENTS}.{course.id}.status", "failed", "active", "education_course_failed")
    ctx.report(f"course_failed_by_{cause}", "negative", courseKey=course.name_key)
    return replace(enrollment, status="failed", retained_progress=course.failure_rules.progress_retained_on_failure)


def _graduate(ctx: ActorContext, enrollment: Enrollment, course: Course) -> Enrollment:
    actor, now, level = ctx.actor, ctx.world.week, course.awards_credential
    if course.id not in actor.completed_course_ids:
        actor.completed_course_ids += (course.id,)
    ctx.record(f"{ENROLLMENTS}.{course.id}.status", "completed", "active", "education_course_completed")
    ctx.report("course_completed", "positive", courseKey=course.name_key)
    grant(ctx, course.rewards, RewardSource(course.id, "course", course.description_key, "education_skill_awarded"))
    if level != "none":
        credential = Credential(f"{course.id}-credential-{now}", course.id, now, level, course.name_key)
        actor.credentials += (credential,)
        ctx.record(f"player.education.credentials.{credential.id}.level", level, None, "education_credential_awarded")
    return replace(enrollment, status="completed")
