"""Every concrete action that is worth putting to the resolvers: each type with each target it could have."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from fateline.core.kind import Rejected
from fateline.kinds.simulation.rules.actions import RESOLVERS, banking, quote
from fateline.kinds.simulation.rules.actions.courses import attendance_flag, is_locked
from fateline.kinds.simulation.rules.actions.jobs import is_too_soon_for_a_raise
from fateline.kinds.simulation.rules.actions.responses import choices_of
from fateline.kinds.simulation.rules.careers import WORKED, WORKED_OVERTIME
from fateline.kinds.simulation.rules.context import FORECAST_SEQ, ActorContext
from fateline.kinds.simulation.rules.formulas import housing_charge
from fateline.kinds.simulation.rules.state import Entry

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


def _enrolled(life: ActorContext) -> list[str]:
    return [enrollment.course_id for enrollment in life.actor.enrollments if enrollment.status == "active"]


def _belongings(life: ActorContext) -> list[str]:
    # An item that this very plan earns gets its id only when the week ends, so nothing can name it yet.
    return [owned.instance_id for owned in life.actor.inventory if not owned.instance_id.startswith(_UNNAMED)]


def _offers(life: ActorContext) -> list[str]:
    return [offer.id for offer in life.world.offers]


def _once(flag: str) -> Callable[[ActorContext], list[None]]:
    return lambda life: [] if life.actor.flags.get(flag) is True else [None]


# What would be accepted but could achieve nothing is left out: a second shift, a class already attended, an
# application from someone who has a job, and a raise that it is too soon for.
_TARGETS: Mapping[str, Callable[[ActorContext], Iterable[str | None]]] = {
    "apply_for_job": lambda life: [] if life.actor.employment else [o.job_id for o in life.world.openings],
    "work": _once(WORKED),
    "work_overtime": _once(WORKED_OVERTIME),
    "negotiate_job_terms": lambda life: [] if is_too_soon_for_a_raise(life) else [None],
    "enroll_course": lambda life: [course for course in life.catalog.courses if not is_locked(life, course)],
    "attend_class": lambda life: [c for c in _enrolled(life) if life.actor.flags.get(attendance_flag(c)) is not True],
    "study": _enrolled,
    "withdraw_course": _enrolled,
    "move_housing": lambda life: life.catalog.homes,
    "shop": lambda life: life.catalog.items,
    "maintain_item": _belongings,
    "repair_item": _belongings,
    "sell_item": _belongings,
    "travel": lambda life: dict.fromkeys(life.catalog.locations[life.actor.location_id].connections),
    "socialize": lambda life: life.catalog.npcs,
    "start_project": lambda life: life.catalog.projects,
    "work_on_project": lambda life: [run.instance_id for run in life.actor.projects if run.status == "in_progress"],
    "start_business": lambda life: life.catalog.businesses,
    "accept_opportunity": _offers,
    "decline_opportunity": _offers,
}


def candidates(life: ActorContext) -> Iterator[Entry]:
    """Answers to events first, since nothing else can be planned before them."""
    yield from answers(life)
    allowed = life.catalog.allowed_at[life.actor.location_id]
    for action_type in RESOLVERS:
        if action_type == "respond_to_event" or not (action_type in allowed or action_type in _ANYWHERE):
            continue
        if action_type in AMOUNT_TYPES:
            yield from (Entry("", action_type, None, {"amountCents": n}) for n in _amounts(life, action_type))
        elif action_type == "operate_business":
            yield from _business_actions(life)
        elif targets := _TARGETS.get(action_type):
            yield from (Entry("", action_type, target_id, {}) for target_id in targets(life))
        else:
            yield Entry("", action_type, None, {})


def answers(life: ActorContext) -> Iterator[Entry]:
    for pending in life.world.pending:
        for choice in choices_of(life.catalog, pending):
            yield Entry("", "respond_to_event", pending.id, {"choiceId": choice.id})


def can_act(life: ActorContext) -> bool:
    quotes = (quote(life, entry) for entry in candidates(life))
    return any(not isinstance(quoted, Rejected) and quoted.refusal is None for quoted in quotes)


def largest_amount(life: ActorContext, action_type: str) -> int:
    most = banking.ceiling(life, action_type)
    return most if action_type == "borrow_money" else min(most, life.actor.finances.cash_cents)


def _amounts(life: ActorContext, action_type: str) -> list[int]:
    """A few useful sums: shares of what can be spared, or loans that cover a week, a month or the arrears."""
    most = largest_amount(life, action_type)
    if action_type == "borrow_money":
        bills = max(_SMALLEST_LOAN_CENTS, housing_charge(life, life.actor.home))
        sums = [bills, 4 * bills, life.actor.home.overdue_rent_cents - life.actor.finances.cash_cents]
    else:
        sums = [most // 400 * 100, most // 200 * 100, most]
    return sorted({min(amount, most) for amount in sums if min(amount, most) > 0})


def _business_actions(life: ActorContext) -> Iterator[Entry]:
    for run in life.actor.businesses:
        if run.status == "operating":
            if run.cash_on_hand_cents > 0:
                yield Entry("", "operate_business", run.instance_id, {})
            yield Entry("", "operate_business", run.instance_id, {"close": True})
