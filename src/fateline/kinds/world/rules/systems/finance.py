"""System 15: pay this tick's share of wages and operating costs."""

from collections import Counter
from collections.abc import Iterable

from fateline.kinds.world.rules.audit import shown
from fateline.kinds.world.rules.context import Frame
from fateline.kinds.world.rules.limits import saturate
from fateline.kinds.world.rules.state import OPEN

_SYSTEM = 15


def charge_running_costs(frame: Frame) -> Frame:
    world, catalog = frame.world, frame.catalog
    staff = Counter([member.role_id for member in world.staff.values()])
    running = Counter(frame.layout.definition[world.buildings.status == OPEN].tolist())
    _charge(frame, "wages", [(catalog.roles[role].wage_cents_per_day, n) for role, n in staff.items()])
    entries = catalog.buildings.entries
    _charge(frame, "operating", [(entries[index].operating_cost_cents_per_day, n) for index, n in running.items()])
    return frame


def _charge(frame: Frame, family: str, rates: Iterable[tuple[int, int]]) -> None:
    """Spread each daily rate so that any whole day adds up to it exactly."""
    tick, day, finances = frame.tick, frame.catalog.content.ticks_per_day, frame.world.finances
    due = sum((rate * (tick + 1) // day - rate * tick // day) * payers for rate, payers in rates)
    if due:
        before = finances["expensesTotalCents"]
        frame.spend(due)
        row = shown("finances.expensesTotalCents", "running_costs", finances["expensesTotalCents"], before)
        frame.audit.record(_SYSTEM, row)
        if frame.events:
            frame.events.emit("finance.charged", family=family, amountCents=saturate(due))
