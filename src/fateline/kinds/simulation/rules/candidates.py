"""Lists the concrete actions that an actor might take: each action type with each target that it could have."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from fateline.core.kind import Rejected
from fateline.kinds.simulation.rules.actions import RESOLVERS, banking, check_action
from fateline.kinds.simulation.rules.actions.courses import attendance_flag, is_locked
from fateline.kinds.simulation.rules.actions.jobs import is_too_soon_for_a_raise
from fateline.kinds.simulation.rules.actions.responses import choices_of
from fateline.kinds.simulation.rules.careers import WORKED, WORKED_OVERTIME
from fateline.kinds.simulation.rules.context import FORECAST_SEQ, ActorContext
from fateline.kinds.simulation.rules.formulas import housing_charge
from fateline.kinds.simulation.rules.state import PlanEntry

AMOUNT_TYPES = ("borrow_money", "repay_debt", "deposit_savings", "invest")
_ANYWHERE = frozenset(
    {
        "eat",
        "rest",
        "work",
        "travel",
        "operate_business",
        "accept_opportunity",
        "decline_opportunity",
        "respond_to_event",
    }
)
"""The types that may be possible at a location that does not list them."""
_SMALLEST_LOAN_CENTS = 10_000
_UNNAMED = f"reward-{FORECAST_SEQ}-"


def _enrolled(ctx: ActorContext) -> list[str]:
    return [enrollment.course_id for enrollment in ctx.actor.enrollments if enrollment.status == "active"]


def _belongings(ctx: ActorContext) -> list[str]:
    # An item that this very plan earns gets its id only when the week ends, so nothing can name it yet.
    return [owned.instance_id for owned in ctx.actor.inventory if not owned.instance_id.startswith(_UNNAMED)]


def _offers(ctx: ActorContext) -> list[str]:
    return [offer.id for offer in ctx.world.offers]


def _once(flag: str) -> Callable[[ActorContext], list[None]]:
    return lambda ctx: [] if ctx.actor.flags.get(flag) is True else [None]


# Actions that would be accepted but achieve nothing are left out: a second shift, a class already attended, an
# application from someone who has a job, and a raise that it is too soon for.
_TARGETS: Mapping[str, Callable[[ActorContext], Iterable[str | None]]] = {
    "apply_for_job": lambda ctx: [] if ctx.actor.employment else [o.job_id for o in ctx.world.openings],
    "work": _once(WORKED),
    "work_overtime": _once(WORKED_OVERTIME),
    "negotiate_job_terms": lambda ctx: [] if is_too_soon_for_a_raise(ctx) else [None],
    "enroll_course": lambda ctx: [course for course in ctx.catalog.courses if not is_locked(ctx, course)],
    "attend_class": lambda ctx: [c for c in _enrolled(ctx) if ctx.actor.flags.get(attendance_flag(c)) is not True],
    "study": _enrolled,
    "withdraw_course": _enrolled,
    "move_housing": lambda ctx: ctx.catalog.housing,
    "shop": lambda ctx: ctx.catalog.items,
    "maintain_item": _belongings,
    "repair_item": _belongings,
    "sell_item": _belongings,
    "travel": lambda ctx: dict.fromkeys(ctx.catalog.locations[ctx.actor.location_id].connections),
    "socialize": lambda ctx: ctx.catalog.npcs,
    "start_project": lambda ctx: ctx.catalog.projects,
    "work_on_project": lambda ctx: [run.instance_id for run in ctx.actor.projects if run.status == "in_progress"],
    "start_business": lambda ctx: ctx.catalog.businesses,
    "accept_opportunity": _offers,
    "decline_opportunity": _offers,
}


def candidates(ctx: ActorContext) -> Iterator[PlanEntry]:
    """Answers to events first, since nothing else can be planned before them."""
    yield from answers(ctx)
    allowed = ctx.catalog.allowed_at[ctx.actor.location_id]
    for action_type in RESOLVERS:
        if action_type == "respond_to_event" or not (action_type in allowed or action_type in _ANYWHERE):
            continue
        if action_type in AMOUNT_TYPES:
            yield from (PlanEntry("", action_type, None, {"amountCents": n}) for n in _amounts(ctx, action_type))
        elif action_type == "operate_business":
            yield from _business_actions(ctx)
        elif targets := _TARGETS.get(action_type):
            yield from (PlanEntry("", action_type, target_id, {}) for target_id in targets(ctx))
        else:
            yield PlanEntry("", action_type, None, {})


def answers(ctx: ActorContext) -> Iterator[PlanEntry]:
    for pending in ctx.world.pending:
        for choice in choices_of(ctx.catalog, pending):
            yield PlanEntry("", "respond_to_event", pending.id, {"choiceId": choice.id})


def can_act(ctx: ActorContext) -> bool:
    checks = (check_action(ctx, entry) for entry in candidates(ctx))
    return any(not isinstance(checked, Rejected) and checked.refusal is None for checked in checks)


def max_affordable(ctx: ActorContext, action_type: str) -> int:
    most = banking.max_amount(ctx, action_type)
    return most if action_type == "borrow_money" else min(most, ctx.actor.finances.cash_cents)


def _amounts(ctx: ActorContext, action_type: str) -> list[int]:
    """A few amounts to suggest: shares of the most possible, or loans that cover a week, a month or the arrears."""
    most = max_affordable(ctx, action_type)
    if action_type == "borrow_money":
        bills = max(_SMALLEST_LOAN_CENTS, housing_charge(ctx, ctx.actor.home))
        sums = [bills, 4 * bills, ctx.actor.home.overdue_rent_cents - ctx.actor.finances.cash_cents]
    else:
        sums = [most // 400 * 100, most // 200 * 100, most]
    return sorted({min(amount, most) for amount in sums if min(amount, most) > 0})


def _business_actions(ctx: ActorContext) -> Iterator[PlanEntry]:
    for run in ctx.actor.businesses:
        if run.status == "operating":
            if run.cash_on_hand_cents > 0:
                yield PlanEntry("", "operate_business", run.instance_id, {})
            yield PlanEntry("", "operate_business", run.instance_id, {"close": True})
