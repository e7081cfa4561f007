"""The start of a week: the calendar, expired effects, time committed to courses, and events that await a decision."""

from msgspec.structs import replace

from fateline.core.kind import Rejected
from fateline.kinds.simulation.rules.actions import perform
from fateline.kinds.simulation.rules.actions.responses import PENDING, choices_of
from fateline.kinds.simulation.rules.context import ActorContext, WeekContext
from fateline.kinds.simulation.rules.defaults import MAX_PLAN_ENTRIES, WEEKS_PER_YEAR
from fateline.kinds.simulation.rules.modifiers import COMMITTED_TIME
from fateline.kinds.simulation.rules.state import PendingEvent, PlanEntry, without


def time_advance(week: WeekContext) -> None:
    birthday = week.world.week % WEEKS_PER_YEAR == 0
    week.world.week += 1
    for ctx in week.contexts:
        actor = ctx.actor
        actor.spent_time_units = 0
        actor.total_time_units = week.catalog.content.weekly_time_units
        if birthday:
            actor.identity = replace(actor.identity, age=actor.identity.age + 1)
        if actor.effects:
            ctx.invalidate_layers()


def effects(ctx: ActorContext) -> None:
    for effect in ctx.actor.effects:
        if effect.expires_at_week is not None and effect.expires_at_week < ctx.world.week:
            ctx.actor.effects = without(ctx.actor.effects, effect)
            ctx.invalidate_layers()
            if ctx.week.events:
                ctx.week.events.emit("effect.expired", effectId=effect.id)


def time_commit(ctx: ActorContext) -> None:
    actor, promised = ctx.actor, 0
    for enrollment in actor.enrollments:
        if enrollment.status == "active" and (course := ctx.catalog.courses.get(enrollment.course_id)):
            promised += course.weekly_time_cost
    actor.committed_time_units = min(actor.total_time_units, ctx.amount(promised, COMMITTED_TIME))


def present_events(week: WeekContext) -> None:
    """Drop each decision that the player has no way to make, so that the week can always be ended."""
    ctx = week.player
    # A lapse is counted, and a choice may require a counter, so the rest are tried again after one.
    while lapsed := unanswerable(week):
        for pending in lapsed:
            week.world.pending = without(week.world.pending, pending)
            ctx.record_removal(f"{PENDING}.{pending.id}", "event_lapsed")
            if event := week.catalog.events.get(pending.event_id):
                ctx.report("event_lapsed", "negative", titleKey=event.title_key)
        ctx.count_changes()


def unanswerable(week: WeekContext) -> list[PendingEvent]:
    """The pending events with no possible choice, if each earlier one takes its first, or with no room in a plan."""
    if not week.world.pending:
        return []
    trial, waiting = week.forecast().player, enumerate(week.world.pending)
    return [pending for n, pending in waiting if n >= MAX_PLAN_ENTRIES or not _take_first_choice(trial, pending)]


def _take_first_choice(ctx: ActorContext, pending: PendingEvent) -> bool:
    choices = choices_of(ctx.catalog, pending)
    entries = (PlanEntry("", "respond_to_event", pending.id, {"choiceId": choice.id}) for choice in choices)
    return any(not isinstance(perform(ctx, entry), Rejected) for entry in entries)
