"""The line that sums up a week. A state keeps no past, so its tags are what clients draw charts from.

Each tag after `summary` is `name:value`, and is stored with the turn.
"""

from collections.abc import Iterable

from fateline.core.text import Line
from fateline.kinds.simulation.rules.arithmetic import bounded, money
from fateline.kinds.simulation.rules.catalog import Catalog
from fateline.kinds.simulation.rules.context import ActorContext, WeekContext
from fateline.kinds.simulation.rules.formulas import effective_performance
from fateline.kinds.simulation.rules.state import Entry, State
from fateline.kinds.simulation.rules.stats import NEEDS

ROUTINE = frozenset(
    {"eat", "rest", "exercise", "work", "work_overtime", "attend_class", "study", "travel", "socialize"}
    | {"work_on_project", "operate_business"}
)
"""What is safe to plan again. Nothing in it spends money or gives anything up."""
"""What is safe to plan again unseen: none of it spends money or gives anything up."""


def recap(catalog: Catalog, before: State, after: ActorContext) -> Line:
    number, cash = before.world.week, after.actor.finances.cash_cents
    args = {"week": number, "earned": money(after.earned), "spent": money(after.spent), "cash": money(cash)}
    tags = ["summary", f"week:{number}", f"earnedCents:{after.earned}", f"spentCents:{after.spent}", *_figures(after)]
    if number == 1:
        tags += [f"opening.{tag}" for tag in _figures(WeekContext(catalog, before.actors[:1], before.world).player)]
    tags += [f"from:{before.actors[0].location_id}", *_routine(before.plan)]
    return Line("simulation.report.summary", args, tuple(tags))


def _figures(life: ActorContext) -> list[str]:
    """Only what the view shows, at its effective value. A balance of nothing is left out."""
    actor = life.actor
    purse = actor.finances
    tags = [f"cashCents:{purse.cash_cents}"]
    if purse.savings_cents:
        tags.append(f"savingsCents:{purse.savings_cents}")
    if purse.accounts:
        tags.append(f"investedCents:{bounded(sum(account.balance_cents for account in purse.accounts))}")
    if purse.debt_cents:
        tags.append(f"debtCents:{purse.debt_cents}")
    if actor.home.overdue_rent_cents:
        tags.append(f"arrearsCents:{actor.home.overdue_rent_cents}")
    if actor.employment:
        tags.append(f"performance:{effective_performance(life)}")
    tags += [f"needs.{need}:{life.stat('needs', need)}" for need in NEEDS]
    tags += [f"skills.{skill}:{life.stat('skills', skill)}" for skill in actor.skills]
    return tags


def _routine(plan: Iterable[Entry]) -> list[str]:
    return [
        f"again:{entry.type}" if entry.target_id is None else f"again:{entry.type}:{entry.target_id}"
        for entry in plan
        if entry.type in ROUTINE and not entry.parameters
    ]
