"""Answering what the world puts to the player: opportunities, and events that need a decision."""

from msgspec.structs import replace

from fateline.core.kind import Rejected
from fateline.kinds.simulation.rules.actions.courses import place_on
from fateline.kinds.simulation.rules.actions.living import meeting, tenancy
from fateline.kinds.simulation.rules.actions.pricing import NO_FUNDS, NOT_AVAILABLE, UNKNOWN, Deal, unless
from fateline.kinds.simulation.rules.actions.ventures import founding
from fateline.kinds.simulation.rules.careers import start_job
from fateline.kinds.simulation.rules.catalog import Catalog
from fateline.kinds.simulation.rules.content import Choice, Opportunity
from fateline.kinds.simulation.rules.context import ActorContext
from fateline.kinds.simulation.rules.formulas import free_positions
from fateline.kinds.simulation.rules.rewards import Source, grant
from fateline.kinds.simulation.rules.state import Entry, Offer, Pending, Queued, without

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


def _standing(life: ActorContext, entry: Entry) -> Offer | None:
    return next((offer for offer in life.world.offers if offer.id == entry.target_id), None)


def withdraw_offer(life: ActorContext, offer: Offer, reason: str) -> None:
    life.world.offers = without(life.world.offers, offer)
    life.record_removal(f"{OFFERS}.{offer.id}", reason)


def decline_opportunity(life: ActorContext, entry: Entry) -> Deal | Rejected:
    offer = _standing(life, entry)
    return UNKNOWN if offer is None else Deal(lambda reason: withdraw_offer(life, offer, reason))


def accept_opportunity(life: ActorContext, entry: Entry) -> Deal | Rejected:
    offer = _standing(life, entry)
    if offer is None:
        return UNKNOWN
    opportunity = life.catalog.opportunities[offer.definition_id]

    def accept(reason: str) -> None:
        _take_up(life, offer, reason)
        delivery = _delivery(life, opportunity, entry.id)
        if isinstance(delivery, Deal):
            delivery_reason = _DELIVERY_REASONS.get(opportunity.kind, reason)
            if delivery.price is not None:
                life.add_cash(-delivery.price, delivery_reason)
            delivery.effect(delivery_reason)

    return Deal(accept, life.unmet(opportunity.requirements))


def try_delivery(life: ActorContext, entry: Entry, time: int) -> tuple[int, Rejected | None]:
    """What an accepted offer's target would cost, and why it could not be delivered.

    The offer's rewards come first and may pay for it or meet its requirements, so this is tried on a copy.
    """
    offer, trial = _standing(life, entry), life.week.forecast().player
    assert offer, "accept_opportunity has found it"
    trial.actor.spent_time_units += time
    _take_up(trial, offer, "action_accept_opportunity")
    delivery = _delivery(trial, life.catalog.opportunities[offer.definition_id], entry.id)
    if not isinstance(delivery, Deal):
        return 0, delivery
    short = delivery.price is not None and trial.actor.finances.cash_cents < delivery.price
    return delivery.price or 0, delivery.refusal or (NO_FUNDS if short else None)


def _take_up(life: ActorContext, offer: Offer, reason: str) -> None:
    opportunity = life.catalog.opportunities[offer.definition_id]
    withdraw_offer(life, offer, reason)
    grant(life, opportunity.accept_rewards, Source(opportunity.id, "system", opportunity.description_key))


def _delivery(life: ActorContext, opportunity: Opportunity, entry_id: str) -> Deal | Rejected | None:
    catalog, kind, target = life.catalog, opportunity.kind, opportunity.target_id
    cost = opportunity.terms.get("costCents")
    deal: Deal | Rejected
    if kind in JOB_KINDS:
        job, pay = catalog.jobs[target], opportunity.terms.get("weeklyPayCents")
        promoted = kind == "promotion" and life.actor.employment is not None
        taken = opportunity.contested and free_positions(life.week, job) == 0
        return Deal(lambda reason: start_job(life, job, pay, promoted=promoted), unless(not taken))
    if kind == "course_place":
        course = catalog.courses[target]
        deal = place_on(life, course, course.tuition_cents if cost is None else cost)
    elif kind == "housing":
        deal = tenancy(life, catalog.homes[target])
    elif kind == "social":
        deal = meeting(life, catalog.npcs[target])
    elif target in catalog.businesses:
        deal = founding(life, catalog.businesses[target], entry_id)
    else:
        return None
    if isinstance(deal, Deal) and cost is not None:
        deal.price = cost
    return deal


def choices_of(catalog: Catalog, pending: Pending) -> list[Choice]:
    event = catalog.events.get(pending.event_id)
    return [choice for choice in event.choices if choice.id in pending.available_choice_ids] if event else []


def respond_to_event(life: ActorContext, entry: Entry) -> Deal | Rejected:
    world = life.world
    pending = next((pending for pending in world.pending if pending.id == entry.target_id), None)
    if pending is None:
        return UNKNOWN
    choice = next((c for c in choices_of(life.catalog, pending) if c.id == entry.parameters.get("choiceId")), None)
    if choice is None:
        return _NO_SUCH_CHOICE

    def respond(reason: str) -> None:
        answer = Queued(f"answer-{pending.id}", pending.event_id, world.week, choice_id=choice.id)
        world.pending = without(world.pending, pending)
        world.queue += (answer,)
        life.record_removal(f"{PENDING}.{pending.id}", reason)
        queued = {"eventId": answer.event_id, "createdWeek": world.week, "dueWeek": world.week, "choiceId": choice.id}
        for name, value in queued.items():
            life.record(f"world.scheduledEvents.{answer.id}.{name}", value, None, reason, False)

    return Deal(respond, life.unmet(choice.requirements), choice.money_cost_cents or None, choice.time_cost)
