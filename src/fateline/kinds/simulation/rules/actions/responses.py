"""Accepting or declining an offer, and answering an event that needs a decision."""

from msgspec.structs import replace

from fateline.core.kind import Rejected
from fateline.kinds.simulation.rules.actions.courses import price_enrollment
from fateline.kinds.simulation.rules.actions.living import price_meeting, price_move
from fateline.kinds.simulation.rules.actions.pricing import NO_FUNDS, NOT_AVAILABLE, UNKNOWN, PricedAction, require
from fateline.kinds.simulation.rules.actions.ventures import price_business
from fateline.kinds.simulation.rules.careers import start_job
from fateline.kinds.simulation.rules.catalog import Catalog
from fateline.kinds.simulation.rules.content import EventChoice, Opportunity
from fateline.kinds.simulation.rules.context import ActorContext
from fateline.kinds.simulation.rules.formulas import free_positions
from fateline.kinds.simulation.rules.rewards import RewardSource, grant
from fateline.kinds.simulation.rules.state import Offer, PendingEvent, PlanEntry, QueuedEvent, without

OFFERS = "world.activeOpportunities"
PENDING = "world.pendingEventResponses"
JOB_KINDS = ("job_offer", "promotion")
_DELIVERY_REASONS = {
    "course_place": "action_enroll_course",
    "housing": "action_move_housing",
    "business": "action_start_business",
    "social": "action_socialize",
}
_NO_SUCH_CHOICE = replace(NOT_AVAILABLE, path="choiceId")


def _find_offer(ctx: ActorContext, entry: PlanEntry) -> Offer | None:
    return next((offer for offer in ctx.world.offers if offer.id == entry.target_id), None)


def withdraw_offer(ctx: ActorContext, offer: Offer, reason: str) -> None:
    ctx.world.offers = without(ctx.world.offers, offer)
    ctx.record_removal(f"{OFFERS}.{offer.id}", reason)


def decline_opportunity(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    offer = _find_offer(ctx, entry)
    return UNKNOWN if offer is None else PricedAction(lambda reason: withdraw_offer(ctx, offer, reason))


def accept_opportunity(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    offer = _find_offer(ctx, entry)
    if offer is None:
        return UNKNOWN
    opportunity = ctx.catalog.opportunities[offer.definition_id]

    def accept(reason: str) -> None:
        _take_up(ctx, offer, reason)
        delivery = _delivery(ctx, opportunity, entry.id)
        if isinstance(delivery, PricedAction):
            delivery_reason = _DELIVERY_REASONS.get(opportunity.kind, reason)
            if delivery.price is not None:
                ctx.add_cash(-delivery.price, delivery_reason)
            delivery.effect(delivery_reason)

    return PricedAction(accept, ctx.unmet(opportunity.requirements))


def try_delivery(ctx: ActorContext, entry: PlanEntry, time: int) -> tuple[int, Rejected | None]:
    """The cost of an accepted offer's job, course, home or business, and the reason if it cannot be had.

    The offer's rewards come first and may pay for it or meet its requirements, so this is tried on a copy.
    """
    offer, trial = _find_offer(ctx, entry), ctx.week.forecast().player
    assert offer, "accept_opportunity has found it"
    trial.actor.spent_time_units += time
    _take_up(trial, offer, "action_accept_opportunity")
    delivery = _delivery(trial, ctx.catalog.opportunities[offer.definition_id], entry.id)
    if not isinstance(delivery, PricedAction):
        return 0, delivery
    short = delivery.price is not None and trial.actor.finances.cash_cents < delivery.price
    return delivery.price or 0, delivery.refusal or (NO_FUNDS if short else None)


def _take_up(ctx: ActorContext, offer: Offer, reason: str) -> None:
    opportunity = ctx.catalog.opportunities[offer.definition_id]
    withdraw_offer(ctx, offer, reason)
    grant(ctx, opportunity.accept_rewards, RewardSource(opportunity.id, "system", opportunity.description_key))


def _delivery(ctx: ActorContext, opportunity: Opportunity, entry_id: str) -> PricedAction | Rejected | None:
    catalog, kind, target = ctx.catalog, opportunity.kind, opportunity.target_id
    cost = opportunity.terms.get("costCents")
    priced: PricedAction | Rejected
    if kind in JOB_KINDS:
        job, pay = catalog.jobs[target], opportunity.terms.get("weeklyPayCents")
        promoted = kind == "promotion" and ctx.actor.employment is not None
        taken = opportunity.contested and free_positions(ctx.week, job) == 0
        return PricedAction(lambda reason: start_job(ctx, job, pay, promoted=promoted), require(not taken))
    if kind == "course_place":
        course = catalog.courses[target]
        priced = price_enrollment(ctx, course, course.tuition_cents if cost is None else cost)
    elif kind == "housing":
        priced = price_move(ctx, catalog.housing[target])
    elif kind == "social":
        priced = price_meeting(ctx, catalog.npcs[target])
    elif target in catalog.businesses:
        priced = price_business(ctx, catalog.businesses[target], entry_id)
    else:
        return None
    if isinstance(priced, PricedAction) and cost is not None:
        priced.price = cost
    return priced


def choices_of(catalog: Catalog, pending: PendingEvent) -> list[EventChoice]:
    event = catalog.events.get(pending.event_id)
    return [choice for choice in event.choices if choice.id in pending.available_choice_ids] if event else []


def respond_to_event(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    world = ctx.world
    pending = next((pending for pending in world.pending if pending.id == entry.target_id), None)
    if pending is None:
        return UNKNOWN
    choice = next((c for c in choices_of(ctx.catalog, pending) if c.id == entry.parameters.get("choiceId")), None)
    if choice is None:
        return _NO_SUCH_CHOICE

    def respond(reason: str) -> None:
        answer = QueuedEvent(f"answer-{pending.id}", pending.event_id, world.week, choice_id=choice.id)
        world.pending = without(world.pending, pending)
        world.queue += (answer,)
        ctx.record_removal(f"{PENDING}.{pending.id}", reason)
        queued = {"eventId": answer.event_id, "createdWeek": world.week, "dueWeek": world.week, "choiceId": choice.id}
        for name, value in queued.items():
            ctx.record(f"world.scheduledEvents.{answer.id}.{name}", value, None, reason, False)

    return PricedAction(respond, ctx.unmet(choice.requirements), choice.money_cost_cents or None, choice.time_cost)
