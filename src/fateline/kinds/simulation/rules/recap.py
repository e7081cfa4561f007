"""The summary line of a week's report. A state keeps no history, so clients draw their charts from its tags.

Each tag after `summary` is `name:value`, and is stored with the turn.
"""

from collections.abc import Iterable

from fateline.core.text import Line
from fateline.kinds.simulation.rules.arithmetic import money, saturate
from fateline.kinds.simulation.rules.catalog import Catalog
from fateline.kinds.simulation.rules.context import ActorContext, WeekContext
from fateline.kinds.simulation.rules.formulas import effective_performance
from fateline.kinds.simulation.rules.state import PlanEntry, State
from fateline.kinds.simulation.rules.stats import NEEDS

ROUTINE = frozenset(
    {"eat", "rest", "exercise", "work", "work_overtime", "attend_class", "study", "travel", "socialize"}
    | {"work_on_project", "operate_business"}
)
"""The action types that a client may repeat without asking, as none spends money or gives anything up."""


def recap(catalog: Catalog, before: State, after: ActorContext) -> Line:
    number, cash = before.world.week, after.actor.finances.cash_cents
    args = {"week": number, "earned": money(after.earned), "spent": money(after.spent), "cash": money(cash)}
    tags = ["summary", f"week:{number}", f"earnedCents:{after.earned}", f"spentCents:{after.spent}", *_figures(after)]
    if number == 1:
        tags += [f"opening.{tag}" for tag in _figures(WeekContext(catalog, before.actors[:1], before.world).player)]
    tags += [f"from:{before.actors[0].location_id}", *_routine(before.plan)]
    return Line("simulation.report.summary", args, tuple(tags))


def _figures(ctx: ActorContext) -> list[str]:
    """Tags for values that the view also shows, with modifiers applied. A balance of 0 is left out."""
    actor = ctx.actor
    finances = actor.finances
    tags = [f"cashCents:{finances.cash_cents}"]
    if finances.savings_cents:
        tags.append(f"savingsCents:{finances.savings_cents}")
    if finances.accounts:
        tags.append(f"investedCents:{saturate(sum(account.balance_cents for account in finances.accounts))}")
    if finances.debt_cents:
        tags.append(f"debtCents:{finances.debt_cents}")
    if actor.home.overdue_rent_cents:
        tags.append(f"arrearsCents:{actor.home.overdue_rent_cents}")
    if actor.employment:
        tags.append(f"performance:{effective_performance(ctx)}")
    tags += [f"needs.{need}:{ctx.stat('needs', need)}" for need in NEEDS]
    tags += [f"skills.{skill}:{ctx.stat('skills', skill)}" for skill in actor.skills]
    return tags


def _routine(plan: Iterable[PlanEntry]) -> list[str]:
    return [
        f"again:{entry.type}" if entry.target_id is None else f"again:{entry.type}:{entry.target_id}"
        for entry in plan
        if entry.type in ROUTINE and not entry.parameters
    ]
