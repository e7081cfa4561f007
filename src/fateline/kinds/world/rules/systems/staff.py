"""Jobs are listed and given out, and staff walk to them and work."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from fateline.kinds.world.rules.building_changes import cancel_task
from fateline.kinds.world.rules.content import TASK_TYPES, TaskType
from fateline.kinds.world.rules.effects import Cause
from fateline.kinds.world.rules.incidents import mark_resolved
from fateline.kinds.world.rules.layout import Goal
from fateline.kinds.world.rules.routes import UNREACHABLE, next_cell
from fateline.kinds.world.rules.state import OPEN, QUEUED, Job, StaffMember
from fateline.kinds.world.rules.tables import NONE, count, rows_where
from fateline.kinds.world.rules.tick import ActiveTask, Jobs, TickContext


def list_jobs(ctx: TickContext) -> None:
    """System 9: list this tick's jobs. Nothing is stored or numbered."""
    world, layout = ctx.world, ctx.layout
    incidents, stock = world.incidents, world.offers.stock
    queueing = np.zeros(len(world.buildings), dtype=np.bool_)
    queueing[layout.seller[world.guests.offer[world.guests.lifecycle == QUEUED]]] = True
    resolvable = incidents.unresolved() & (ctx.catalog.resolver_types[incidents.definition] != NONE)
    low = (stock != NONE) & (stock < layout.capacity) & (world.buildings.status[layout.seller] == OPEN)
    ctx.jobs = Jobs(queueing, resolvable, rows_where(low))
    if ctx.events:
        on_a_free_cell = (incidents.cell != NONE) & layout.passable[incidents.cell]
        somewhere = on_a_free_cell | (incidents.building != NONE) | (incidents.zone != NONE)
        total = int(layout.staff_needed[queueing].sum()) + count(resolvable & somewhere) + count(low) + len(world.sites)
        ctx.events.emit("task.candidate.generated", count=total)


class _JobGroup(NamedTuple):
    """Jobs that differ only in their target. The next to be taken is the last in `targets`."""

    priority: int
    goal: Goal
    job: Job
    targets: list[int]


def assign_tasks(ctx: TickContext) -> None:
    """System 10: cancel tasks that are over or unreachable, then give each free member of staff the best open job."""
    ctx.tasks = []
    free = []
    for member in ctx.world.staff.values():
        task = _active_task(ctx, member, member.job) if member.job else None
        if task:
            ctx.tasks.append(task)
        else:
            if member.job:
                cancel_task(ctx, member)
            free.append(member)
    if free:
        board = _JobBoard(ctx)
        for member in free:
            if (job := board.take_best(member)) and (task := _active_task(ctx, member, job)):
                _assign(ctx, task)
        ctx.tasks.sort(key=lambda task: task.member.number)


def _active_task(ctx: TickContext, member: StaffMember, job: Job) -> ActiveTask | None:
    """The job with its distance field; None if it is over or unreachable."""
    layout, row = ctx.layout, NONE
    if job.on == "incident":
        incidents = ctx.world.incidents
        row = incidents.find(job.target)
        if row == NONE or incidents.resolved_at.item(row) != NONE:
            return None
        goal = layout.incident_goal(incidents.cell.item(row), incidents.building.item(row), incidents.zone.item(row))
    else:
        goal = layout.goal(layout.doors[job.target])
    if goal is None or goal.field.item(member.cell) == UNREACHABLE:
        return None
    return ActiveTask(member, job, goal.field, row)


def _assign(ctx: TickContext, task: ActiveTask) -> None:
    member = task.member
    member.job, member.task = task.job, ctx.world.take_numbers()
    ctx.tasks.append(task)
    if ctx.events:
        staff_id, task_id = f"staff:{member.number}", f"task:{member.task}"
        ctx.events.emit("staff.task.assigned", staffId=staff_id, taskId=task_id, type=task.job.type)


class _JobBoard:
    """The jobs that nobody holds. Those of a task type are listed when a free member first asks for that type."""

    def __init__(self, ctx: TickContext) -> None:
        self._ctx = ctx
        self._groups: dict[TaskType, list[_JobGroup]] = {}

    @cached_property
    def _held(self) -> set[Job]:
        return {task.job for task in self._ctx.tasks}

    def take_best(self, member: StaffMember) -> Job | None:
        tiles = self._ctx.catalog.tiles
        area = None if member.zone_id is None else tiles.service_area(member.zone_id)
        best, best_rank = None, None
        for group in self._open_to(member):
            cost, job = group.goal.field.item(member.cell), group.job
            if group.targets and cost != UNREACHABLE and (area is None or area.take(group.goal.cells).any()):
                rank = (-group.priority, cost, TASK_TYPES.index(job.type), group.targets[-1], job.detail, job.slot)
                if best_rank is None or rank < best_rank:
                    best, best_rank = group, rank
        if best is None:
            return None
        job = replace(best.job, target=best.targets.pop())
        self._held.add(job)
        return job

    def _open_to(self, member: StaffMember) -> Iterator[_JobGroup]:
        for task_type in self._ctx.catalog.roles[member.role_id].supported_task_kinds:
            if task_type not in self._groups:
                self._groups[task_type] = [*self._at_incidents(task_type), *self._at_buildings(task_type)]
            yield from self._groups[task_type]
            if task_type == "service" and member.building != NONE:
                yield from self._at_post(member)

    def _at_door(self, job: Job, priority: int) -> Iterator[_JobGroup]:
        if job not in self._held:
            layout = self._ctx.layout
            yield _JobGroup(priority, layout.goal(layout.doors[job.target]), job, [job.target])

    def _at_post(self, member: StaffMember) -> Iterator[_JobGroup]:
        """The first free slot for a member's role where it is posted."""
        row = self._ctx.layout.row_of[member.building]
        if not self._ctx.jobs.queueing[row]:
            return
        service = self._ctx.layout.services[row]
        for slot in range(sum(need.count for need in service.staff_requirements if need.role_id == member.role_id)):
            job = Job("service", "building", member.building, member.role_id, slot)
            if job not in self._held:
                yield from self._at_door(job, service.staffing_task_priority)
                return

    def _at_buildings(self, task_type: TaskType) -> Iterator[_JobGroup]:
        ctx = self._ctx
        if task_type == "restock":
            for offer in ctx.jobs.low_stock.tolist():
                offer_def, building = ctx.layout.offer_defs[offer], ctx.world.offers.number.item(offer)
                job = Job("restock", "building", building, offer_def.product_id or "")
                yield from self._at_door(job, offer_def.restock_priority)
        if task_type == "build":
            for site in ctx.world.sites:
                priority = ctx.catalog.buildings[site.definition_id].construction_task_priority
                yield from self._at_door(Job("build", "construction-site", site.number), priority)

    def _at_incidents(self, task_type: TaskType) -> Iterator[_JobGroup]:
        """Groups incidents by definition and location, since litter can pile up by the thousand in a few cells."""
        ctx, incidents = self._ctx, self._ctx.world.incidents
        wanted = ctx.catalog.resolver_types[incidents.definition] == TASK_TYPES.index(task_type)
        wanted[[task.incident for task in ctx.tasks if task.incident != NONE]] = False
        rows = rows_where(wanted & ctx.jobs.incidents)[::-1]
        if not len(rows):
            return
        keys = np.array(
            [column[rows] for column in (incidents.definition, incidents.cell, incidents.building, incidents.zone)]
        )
        order = np.lexsort(keys)
        keys, numbers = keys[:, order], incidents.number[rows[order]].tolist()
        starts = [0, *(rows_where((keys[:, 1:] != keys[:, :-1]).any(axis=0)) + 1).tolist()]
        job = Job(task_type, "incident", NONE)
        groups = zip(starts, [*starts[1:], len(numbers)], keys[:, starts].T.tolist(), strict=True)
        for start, end, (definition, cell, building, zone) in groups:
            if goal := ctx.layout.incident_goal(cell, building, zone):
                priority = ctx.catalog.incidents.entries[definition].resolver_task_priority or 0
                yield _JobGroup(priority, goal, job, numbers[start:end])


def work_tasks(ctx: TickContext) -> None:
    """System 11: staff walk to their jobs, and those who are there work on incidents."""
    for task in ctx.tasks:
        member = task.member
        member.working = task.field.item(member.cell) == 0
        if not member.working:
            _walk(ctx, task)
        elif task.incident != NONE:
            _work_on_incident(ctx, task)


def _walk(ctx: TickContext, task: ActiveTask) -> None:
    member, tiles = task.member, ctx.catalog.tiles
    member.progress += 1
    if member.progress >= ctx.catalog.roles[member.role_id].move_ticks_per_tile:
        member.cell, member.progress = next_cell(tiles, task.field, member.cell), 0
        if ctx.events:
            y, x = divmod(member.cell, tiles.width)
            ctx.events.emit("staff.moved", staffId=f"staff:{member.number}", x=x, y=y)


def _work_on_incident(ctx: TickContext, task: ActiveTask) -> None:
    incidents, row = ctx.world.incidents, task.incident
    if incidents.resolved_at.item(row) != NONE:
        return
    amount = incidents.amount.item(row)
    removed = min(amount, ctx.work_rate(task.member.role_id, task.job.type))
    incidents.amount[row] = amount - removed
    if task.job.type == "clean":
        ctx.count("litterCleaned", removed)
    if removed == amount:
        mark_resolved(ctx, row)
        ctx.complete_task(task.member)
        cause = Cause(11, "staff-work", "incident_resolved", incident=row)
        ctx.compiled.on_resolve[incidents.definition.item(row)].apply(ctx, cause)
