"""Events: those that are due, the one that is drawn, and the outcomes of both."""

from operator import attrgetter

from fateline.core.results import Message
from fateline.core.text import Line
from fateline.kinds.simulation.rules.arithmetic import clamp, saturate
from fateline.kinds.simulation.rules.content import Degree, Event, EventChoice, EventOutcome, OutcomeMessage
from fateline.kinds.simulation.rules.context import ActorContext, WeekContext
from fateline.kinds.simulation.rules.defaults import MAX_QUEUED_EVENTS
from fateline.kinds.simulation.rules.formulas import check_degree
from fateline.kinds.simulation.rules.rewards import RewardSource, grant, make_offer, timed_effect
from fateline.kinds.simulation.rules.state import Chain, PendingEvent, QueuedEvent, World

_FALLBACK_DEGREE: dict[Degree, Degree] = {"critical": "success", "partial": "failure", "critical_failure": "failure"}


def events(week: WeekContext) -> None:
    ctx, world, catalog = week.player, week.world, week.catalog
    due: list[QueuedEvent] = []
    if world.queue:
        due = sorted((entry for entry in world.queue if entry.due_week <= world.week), key=attrgetter("id"))
        world.queue = tuple([entry for entry in world.queue if entry.due_week > world.week])
    for ordinal, entry in enumerate(due):
        if event := catalog.events.get(entry.event_id):
            if entry.choice_id is None:
                _fire(ctx, event, ordinal)
            elif choice := next((choice for choice in event.choices if choice.id == entry.choice_id), None):
                _answer(ctx, event, choice, ordinal)
    pool = [event for event in catalog.random_events if _is_ready(world, event) and ctx.holds(event.conditions)]
    if pool:
        _fire(ctx, pool[week.draw([event.weight for event in pool])], len(due))


def _is_ready(world: World, event: Event) -> bool:
    if event.unique and event.id in world.fired_unique_events:
        return False
    last_fired = world.event_cooldowns.get(event.id)
    return last_fired is None or (event.cooldown_weeks is not None and world.week - last_fired >= event.cooldown_weeks)


def _fire(ctx: ActorContext, event: Event, ordinal: int) -> None:
    world, now = ctx.world, ctx.world.week
    ctx.record(f"world.eventCooldowns.{event.id}", now, world.event_cooldowns.get(event.id), "event_fired", False)
    world.event_cooldowns = world.event_cooldowns | {event.id: now}
    if event.unique and event.id not in world.fired_unique_events:
        world.fired_unique_events += (event.id,)
    strangeness = clamp(world.strangeness + ctx.catalog.content.strangeness_per_event)
    if strangeness != world.strangeness:
        ctx.record("world.strangenessBase", strangeness, world.strangeness, "world_strangeness_shifted", False)
        world.strangeness = strangeness
    if event.choices:
        choice_ids = tuple([choice.id for choice in event.choices])
        pending = PendingEvent(f"pending-{event.id}-{now}", event.id, now, now + 1, choice_ids)
        if pending not in world.pending:
            world.pending += (pending,)
        return
    ctx.report("event", "event", titleKey=event.title_key, descriptionKey=event.description_key)
    if event.automatic_outcome:
        _apply(ctx, event, event.automatic_outcome, ordinal)


def _answer(ctx: ActorContext, event: Event, choice: EventChoice, ordinal: int) -> None:
    ctx.report("answered", "event", titleKey=event.title_key, choiceKey=choice.label_key)
    degree = check_degree(ctx, choice.check, event.id)
    possible = [candidate for candidate in choice.outcomes if ctx.holds(candidate.condition)]
    if not any(degree in (candidate.on_degree or ()) for candidate in possible):
        degree = _FALLBACK_DEGREE.get(degree, degree)
    possible = [candidate for candidate in possible if candidate.on_degree is None or degree in candidate.on_degree]
    if weighted := [candidate for candidate in possible if candidate.weight > 0]:
        possible = [weighted[ctx.week.draw([candidate.weight for candidate in weighted])]]
    if possible:
        _apply(ctx, event, possible[0].outcome, ordinal)


def _apply(ctx: ActorContext, event: Event, outcome: EventOutcome, ordinal: int) -> None:
    for said in outcome.messages:
        _say(ctx.week, said)
    if outcome.advances_chain and event.chain_id is not None:
        _advance_chain(ctx, event.chain_id, event.chain_step)
    source, effect = RewardSource(event.id, "event", event.description_key), None
    if outcome.effects:
        effect = timed_effect(ctx, "event", source, outcome.effects)
        ctx.add_effect(effect)
    if outcome.ends_chain and event.chain_id is not None:
        _end_chain(ctx.world, event.chain_id)
    follow_ups = [(later.event_id, later.in_weeks) for later in outcome.scheduled_events]
    follow_ups += [(event_id, 1) for event_id in outcome.generated_events]
    _schedule(ctx.world, event, follow_ups, ordinal)
    grant(ctx, outcome.rewards, source, effect)
    for opportunity_id in outcome.generated_opportunities:
        make_offer(ctx, ctx.catalog.opportunities[opportunity_id], "opportunity_offered")


def _say(week: WeekContext, said: OutcomeMessage) -> None:
    """A visible message is a line of the report too, which keeps it in its place and in the stored transcript."""
    params = said.params or {}
    week.messages.append(Message(said.key, said.visible, dict(params) or None, said.tone))
    if said.visible:
        args = {name: str(value) if isinstance(value, float) else value for name, value in params.items()}
        week.report_lines.append(Line(said.key, args or None, (said.tone or "neutral", "outcome")))


def _step_of(world: World, chain_id: str) -> int:
    chain = world.chains.get(chain_id)
    return chain.current_step if chain else 0


def _advance_chain(ctx: ActorContext, chain_id: str, to_step: int | None) -> None:
    world, before = ctx.world, _step_of(ctx.world, chain_id)
    step = saturate(before + 1) if to_step is None else max(before, to_step)
    world.chains = world.chains | {chain_id: Chain(step, True)}
    carried = ctx.catalog.chains[chain_id].scope == "profile"
    ctx.record(f"chain.{chain_id}", step, before, "profile_chain_advanced" if carried else "chain_advanced")


def _end_chain(world: World, chain_id: str) -> None:
    world.queue = tuple([entry for entry in world.queue if entry.chain_id != chain_id])
    world.chains = world.chains | {chain_id: Chain(_step_of(world, chain_id), False)}


def _schedule(world: World, source: Event, follow_ups: list[tuple[str, int]], ordinal: int) -> None:
    room = max(0, MAX_QUEUED_EVENTS - len(world.queue))
    for index, (event_id, in_weeks) in enumerate(follow_ups[:room]):
        due = saturate(world.week + in_weeks)
        entry_id = f"scheduled-{source.id}-{world.week}-{ordinal}-{index}-{event_id}-{due}"
        world.queue += (QueuedEvent(entry_id, event_id, due, source.chain_id),)
