"""The 31 action types, and the functions that check and perform a planned action for any actor."""

from collections.abc import Mapping

from fateline.core.kind import Rejected
from fateline.kinds.simulation.rules.actions import banking, courses, items, jobs, living, responses, ventures
from fateline.kinds.simulation.rules.actions.pricing import NO_FUNDS, NO_TIME, NOT_AVAILABLE, PricedAction, Resolver
from fateline.kinds.simulation.rules.content import Degree
from fateline.kinds.simulation.rules.context import ActorContext
from fateline.kinds.simulation.rules.defaults import ACTION_TIMES
from fateline.kinds.simulation.rules.state import PlanEntry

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
"""The action types that get an audit record of their time even when it is 0."""


class CheckedAction:
    """An action's total cost to an actor in their current state, and the reason if they cannot take it."""

    def __init__(self, ctx: ActorContext, entry: PlanEntry, priced: PricedAction) -> None:
        self.priced = priced
        self.time = time = ctx.catalog.times[entry.type] if priced.time is None else priced.time
        self.cents = priced.price or 0
        no_time = NO_TIME if time > ctx.time_left else None
        no_funds = NO_FUNDS if priced.price is not None and ctx.actor.finances.cash_cents < priced.price else None
        if entry.type == "respond_to_event":
            self.refusal = priced.refusal or no_time or (no_funds if self.cents > 0 else None)
        elif entry.type == "accept_opportunity":
            self.cents, undeliverable = responses.try_delivery(ctx, entry, time)
            self.refusal = priced.refusal or no_time or undeliverable
        else:
            self.refusal = priced.refusal or no_funds or no_time


def check_action(ctx: ActorContext, entry: PlanEntry) -> CheckedAction | Rejected:
    """Price and check an action, changing nothing."""
    resolver = RESOLVERS.get(entry.type)
    priced = resolver(ctx, entry) if resolver else NOT_AVAILABLE
    return priced if isinstance(priced, Rejected) else CheckedAction(ctx, entry, priced)


def perform(ctx: ActorContext, entry: PlanEntry) -> Degree | Rejected:
    """Carry out an action. One that is refused changes nothing."""
    checked = check_action(ctx, entry)
    if isinstance(checked, Rejected):
        return checked
    if checked.refusal:
        return checked.refusal
    actor, priced, reason = ctx.actor, checked.priced, _REASONS[entry.type]
    if checked.time or entry.type in _ALWAYS_TIMED:
        before = actor.spent_time_units
        actor.spent_time_units += checked.time
        ctx.record("calendar.spentTimeUnits", actor.spent_time_units, before, reason)
    if priced.price is not None:
        ctx.add_cash(-priced.price, reason)
    return priced.effect(reason) or "success"
