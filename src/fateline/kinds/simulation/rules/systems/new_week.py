"""The start of a week: the calendar, effects that have run out, time already promised, and decisions that wait."""

from msgspec.structs import replace

from fateline.core.kind import Rejected
from fateline.kinds.simulation.rules.actions import perform
from fateline.kinds.simulation.rules.actions.responses import PENDING, choices_of
from fateline.kinds.simulation.rules.context import ActorContext, WeekContext
from fateline.kinds.simulation.rules.defaults import MAX_PLAN_ENTRIES, WEEKS_PER_YEAR
from fateline.kinds.simulation.rules.modifiers import COMMITTED_TIME
from fateline.kinds.simulation.rules.state import Entry, Pending, without


def time_advance(week: WeekContext) -> None:
    birthday = week.world.week % WEEKS_PER_YEAR == 0
    week.world.week += 1
    for life in week.lives:
        actor = life.actor
        actor.spent_time_units = 0
        actor.total_time_units = week.catalog.content.weekly_time_units
        if birthday:
            actor.identity = replace(actor.identity, age=actor.identity.age + 1)
        if actor.effects:
            life.forget_layers()


def effects(life: ActorContext) -> None:
    for effect in life.actor.effects:
        if effect.expires_at_week is not None and effect.expires_at_week < life.world.week:
            life.actor.effects = without(life.actor.effects, effect)
            life.forget_layers()
            if life.week.events:
                life.week.events.emit("effect.expired", effectId=effect.id)


def time_commit(life: ActorContext) -> None:
    actor, promised = life.actor, 0
    for enrollment in actor.enrollments:
        if enrollment.status == "active" and (course := life.catalog.courses.get(enrollment.course_id)):
            promised += course.weekly_time_cost
    actor.committed_time_units = min(actor.total_time_units, life.amount(promised, COMMITTED_TIME))


def present_events(week: WeekContext) -> None:
    """Drop each decision that the player has no way to make, so that the week can always be ended."""
    life = week.player
    # A lapse is counted, and a choice may require a counter, so the rest are tried again after one.
    while lapsed := unanswerable(week):
        for pending in lapsed:
            week.world.pending = without(week.world.pending, pending)
            life.record_removal(f"{PENDING}.{pending.id}", "event_lapsed")
            if event := week.catalog.events.get(pending.event_id):
                life.tell("event_lapsed", "negative", titleKey=event.title_key)
        life.count()


def unanswerable(week: WeekContext) -> list[Pending]:
    """The decisions left with no possible choice once each before them has taken its first, or with no room."""
    if not week.world.pending:
        return []
    trial, waiting = week.forecast().player, enumerate(week.world.pending)
    return [pending for n, pending in waiting if n >= MAX_PLAN_ENTRIES or not _take_first_choice(trial, pending)]


def _take_first_choice(life: ActorContext, pending: Pending) -> bool:
    for choice in choices_of(life.catalog, pending):
        if not isinstance(perform(life, Entry("", "respond_to_event", pending.id, {"choiceId": choice.id})), Rejected):
            return True
    return False
