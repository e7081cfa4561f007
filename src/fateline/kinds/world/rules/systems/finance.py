"""System 15: pay this tick's share of wages and operating costs."""

from collections import Counter
from collections.abc import Iterable

from fateline.kinds.world.rules.audit import shown
from fateline.kinds.world.rules.limits import saturate
from fateline.kinds.world.rules.state import OPEN
from fateline.kinds.world.rules.tick import TickContext

_SYSTEM = 15


def charge_running_costs(ctx: TickContext) -> None:
    world, catalog = ctx.world, ctx.catalog
    staff = Counter([member.role_id for member in world.staff.values()])
    running = Counter(ctx.layout.definition[world.buildings.status == OPEN].tolist())
    _charge(ctx, "wages", [(catalog.roles[role].wage_cents_per_day, n) for role, n in staff.items()])
    entries = catalog.buildings.entries
    _charge(ctx, "operating", [(entries[index].operating_cost_cents_per_day, n) for index, n in running.items()])


def _charge(ctx: TickContext, family: str, rates: Iterable[tuple[int, int]]) -> None:
    """Spread each daily rate so that any whole day adds up to it exactly."""
    tick, day, finances = ctx.tick, ctx.catalog.content.ticks_per_day, ctx.world.finances
    due = sum((rate * (tick + 1) // day - rate * tick // day) * payers for rate, payers in rates)
    if due:
        before = finances["expensesTotalCents"]
        ctx.spend(due)
        row = shown("finances.expensesTotalCents", "running_costs", finances["expensesTotalCents"], before)
        ctx.audit.record(_SYSTEM, row)
        if ctx.events:
            ctx.events.emit("finance.charged", family=family, amountCents=saturate(due))
