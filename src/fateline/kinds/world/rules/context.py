"""What the twenty systems hand to one another during a tick, and what an action works on."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fateline.core.kind import Context
from fateline.core.rng import Rng
from fateline.kinds.world.rules.audit import Audit
from fateline.kinds.world.rules.content import TaskType
from fateline.kinds.world.rules.language import Counter, FinanceField
from fateline.kinds.world.rules.limits import saturate
from fateline.kinds.world.rules.state import OPEN, Member, World

if TYPE_CHECKING:
    from fateline.kinds.world.rules.compiled import Script
    from fateline.kinds.world.rules.jobs import Errand, Jobs
    from fateline.kinds.world.rules.queues import Lines, Load
    from fateline.kinds.world.rules.scoring import Market
    from fateline.kinds.world.rules.tables import Ints, Mask


class Frame:
    """`world` is the action's private copy, which systems change in place. A frame lasts one tick."""

    # Each of these is set by the system numbered, for later ones to read.
    lines: Lines  # 4: the queues as the tick found them
    staffed: Mask  # 4
    market: Market  # 5
    load: Load  # 5: the queues as it left them
    walkers: Ints  # 7: the guests with a goal
    columns: Ints  # 7: their columns of the distance table
    jobs: Jobs  # 9
    errands: list[Errand]  # 10
    failing: dict[str, bool]  # 17: the failure conditions, judged before any objective's effects

    def __init__(self, script: Script, world: World, ctx: Context, audit: Audit) -> None:
        self.script = script
        self.catalog = script.catalog
        self.world = world
        self.layout = world.layout = script.layout_of(world)
        self.tick = world.tick
        self.ctx = ctx
        self.events = ctx.events
        self.audit = audit
        self.completed: set[int] = set()  # the staff whose task was completed in this tick
        self._streams: dict[str, Rng] = {}

    def stream(self, system: str) -> Rng:
        """A system's stream for this tick, opened once and read onward."""
        if system not in self._streams:
            self._streams[system] = self.ctx.stream(f"tick:{self.tick}:{system}")
        return self._streams[system]

    def add_money(self, field: FinanceField, cents: int) -> None:
        self.world.finances[field] = saturate(self.world.finances[field] + cents)

    def earn(self, cents: int) -> None:
        self.add_money("cashCents", cents)
        self.add_money("revenueTodayCents", cents)
        self.add_money("revenueTotalCents", cents)

    def spend(self, cents: int) -> None:
        self.add_money("cashCents", -cents)
        self.add_money("expensesTodayCents", cents)
        self.add_money("expensesTotalCents", cents)

    def count(self, counter: Counter, amount: int = 1) -> None:
        self.world.counters[counter] = saturate(self.world.counters[counter] + amount)

    def complete_task(self, member: Member) -> None:
        """The member keeps the task until system 20."""
        self.completed.add(member.number)
        if self.events:
            self.events.emit("staff.task.completed", staffId=f"staff:{member.number}", taskId=f"task:{member.task}")

    def work_rate(self, role_id: str, task_type: TaskType) -> int:
        """What a member does in one tick, with the help of any open support building."""
        status = self.world.buildings.status
        supported = any(
            task_type in support.generated_task_kinds and status[row] == OPEN
            for row, support in self.layout.supports.items()
        )
        return self.catalog.work_rates[role_id].get(task_type, 0) + supported
