"""What every action, condition and effect works on. It imports none of them: `tick.TickContext` adds those."""

from fateline.core.kind import Context
from fateline.core.rng import Rng
from fateline.kinds.world.rules.audit import Audit
from fateline.kinds.world.rules.content import TaskType
from fateline.kinds.world.rules.language import Counter, FinanceField
from fateline.kinds.world.rules.layout import LayoutCache
from fateline.kinds.world.rules.limits import saturate
from fateline.kinds.world.rules.state import OPEN, World


class WorldContext:
    """A move's private copy of the world, which is changed in place, with its layout, random streams and audit."""

    def __init__(self, world: World, layouts: LayoutCache, move_ctx: Context, audit: Audit) -> None:
        self.world = world
        self.layouts = layouts
        self.layout = world.layout = world.find_layout(layouts)
        self.catalog = self.layout.catalog
        self.tick = world.tick
        self.move_ctx = move_ctx
        self.events = move_ctx.events
        self.audit = audit
        self._streams: dict[str, Rng] = {}

    def stream(self, system: str) -> Rng:
        """A system's random stream for this tick. Later calls continue it where the last draw left off."""
        if system not in self._streams:
            self._streams[system] = self.move_ctx.stream(f"tick:{self.tick}:{system}")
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

    def work_rate(self, role_id: str, task_type: TaskType) -> int:
        """The work that one of this role does in a tick, plus 1 if an open support building helps with it."""
        status = self.world.buildings.status
        supported = any(
            task_type in support.generated_task_kinds and status[row] == OPEN
            for row, support in self.layout.supports.items()
        )
        return self.catalog.work_rates[role_id].get(task_type, 0) + supported
