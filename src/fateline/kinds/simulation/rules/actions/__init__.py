"""The 31 action types, and the one way in which any actor's planned action is checked and carried out."""

from collections.abc import Mapping

from fateline.core.kind import Rejected
from fateline.kinds.simulation.rules.actions import banking, courses, items, jobs, living, responses, ventures
from fateline.kinds.simulation.rules.actions.pricing import NO_FUNDS, NO_TIME, NOT_AVAILABLE, Deal, Resolver
from fateline.kinds.simulation.rules.content import Degree
from fateline.kinds.simulation.rules.context import ActorContext
from fateline.kinds.simulation.rules.defaults import ACTION_TIMES
from fateline.kinds.simulation.rules.state import Entry

RESOLVERS: Mapping[str, Resolver] = {
    "eat": living.recover,
    "rest": living.recover,
    "exercise": living.exercise,
    "search_for_work": jobs.search_for_work,
    "apply_for_job": jobs.apply_for_job,
    "work": jobs.work,
    "work_overtime": jobs.work_overtime,
    "negotiate_job_terms": jobs.negotiate_job_terms,
    "enroll_course": courses.enroll_course,
    "attend_class": courses.attend_class,
    "study": courses.study,
    "withdraw_course": courses.withdraw_course,
    "move_housing": living.move_housing,
    "pay_bills": banking.pay_bills,
    "borrow_money": banking.borrow_money,
    "repay_debt": banking.repay_debt,
    "deposit_savings": banking.deposit_savings,
    "invest": banking.invest,
    "shop": items.shop,
    "maintain_item": items.maintain_item,
    "repair_item": items.repair_item,
    "sell_item": items.sell_item,
    "travel": living.travel,
    "socialize": living.socialize,
    "start_project": ventures.start_project,
    "work_on_project": ventures.work_on_project,
    "start_business": ventures.start_business,
    "operate_business": ventures.operate_business,
    "accept_opportunity": responses.accept_opportunity,
    "decline_opportunity": responses.decline_opportunity,
    "respond_to_event": responses.respond_to_event,
}
_REASONS = {name: f"action_{name}" for name in RESOLVERS}
_ALWAYS_TIMED = frozenset(name for name, time in ACTION_TIMES.items() if time != 0) - {"respond_to_event"}
"""The types that leave a record of the time they took even when that is none."""


class Quote:
    """An action's whole cost to an actor as they stand, and why they cannot take it, if they cannot."""

    __slots__ = ("cents", "deal", "refusal", "time")

    def __init__(self, life: ActorContext, entry: Entry, deal: Deal) -> None:
        self.deal = deal
        self.time = time = life.catalog.times[entry.type] if deal.time is None else deal.time
        self.cents = deal.price or 0
        no_time = NO_TIME if time > life.time_left else None
        no_funds = NO_FUNDS if deal.price is not None and life.actor.finances.cash_cents < deal.price else None
        if entry.type == "respond_to_event":
            self.refusal = deal.refusal or no_time or (no_funds if self.cents > 0 else None)
        elif entry.type == "accept_opportunity":
            self.cents, undeliverable = responses.try_delivery(life, entry, time)
            self.refusal = deal.refusal or no_time or undeliverable
        else:
            self.refusal = deal.refusal or no_funds or no_time


def quote(life: ActorContext, entry: Entry) -> Quote | Rejected:
    """Price and check an action, changing nothing."""
    resolver = RESOLVERS.get(entry.type)
    deal = resolver(life, entry) if resolver else NOT_AVAILABLE
    return deal if isinstance(deal, Rejected) else Quote(life, entry, deal)


def perform(life: ActorContext, entry: Entry) -> Degree | Rejected:
    """Carry out an action. One that is refused changes nothing."""
    quoted = quote(life, entry)
    if isinstance(quoted, Rejected):
        return quoted
    if quoted.refusal:
        return quoted.refusal
    actor, deal, reason = life.actor, quoted.deal, _REASONS[entry.type]
    if quoted.time or entry.type in _ALWAYS_TIMED:
        before = actor.spent_time_units
        actor.spent_time_units += quoted.time
        life.record("calendar.spentTimeUnits", actor.spent_time_units, before, reason)
    if deal.price is not None:
        life.add_cash(-deal.price, reason)
    return deal.effect(reason) or "success"
