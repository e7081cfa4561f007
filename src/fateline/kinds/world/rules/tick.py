"""The context of one tick: the compiled content that the systems run, and what each leaves for later ones."""

from typing import NamedTuple

from fateline.core.kind import Context
from fateline.kinds.world.rules.audit import Audit
from fateline.kinds.world.rules.compiled import CompiledContent
from fateline.kinds.world.rules.context import WorldContext
from fateline.kinds.world.rules.queues import QueueLoad, Queues
from fateline.kinds.world.rules.routes import Costs
from fateline.kinds.world.rules.scoring import OfferScorer
from fateline.kinds.world.rules.state import Job, StaffMember, World
from fateline.kinds.world.rules.tables import Ints, Mask


class Jobs(NamedTuple):
    """Where there is work in this tick. `Job` values are made from this only when one of the staff is free."""

    queueing: Mask  # the buildings that have a queue, and so need their staff
    incidents: Mask  # the incidents that staff can resolve
    low_stock: Ints  # rows of the offer table


class ActiveTask(NamedTuple):
    """A job that one of the staff holds in this tick, with the distance field that leads to it."""

    member: StaffMember
    job: Job
    field: Costs
    incident: int  # a row of the incident table, or NONE


class TickContext(WorldContext):
    """Each tick gets a new one, so the attributes below never carry over."""

    # Each is set by the system numbered, for later ones to read.
    queues: Queues  # 4: the queues at the start of the tick
    staffed: Mask  # 4: the buildings that have all their staff at work
    scorer: OfferScorer  # 5
    load: QueueLoad  # 5: the queues after guests have left and joined
    walkers: Ints  # 7: the guests with a goal
    columns: Ints  # 7: their columns of the distance table
    jobs: Jobs  # 9
    tasks: list[ActiveTask]  # 10
    failing: dict[str, bool]  # 17: the failure conditions, evaluated before any objective's effects

    def __init__(self, compiled: CompiledContent, world: World, move_ctx: Context, audit: Audit) -> None:
        super().__init__(world, compiled.layouts, move_ctx, audit)
        self.compiled = compiled
        self.completed: set[int] = set()  # the staff whose task was completed in this tick

    def complete_task(self, member: StaffMember) -> None:
        """Mark a task as done. The member keeps it until system 20."""
        self.completed.add(member.number)
        if self.events:
            self.events.emit("staff.task.completed", staffId=f"staff:{member.number}", taskId=f"task:{member.task}")
