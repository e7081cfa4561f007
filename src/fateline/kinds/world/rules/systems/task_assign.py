"""System 10: cancel the tasks that have lost their point, then give each free member the best job going."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from fateline.kinds.world.rules.building_changes import cancel_task
from fateline.kinds.world.rules.content import TASK_TYPES, TaskType
from fateline.kinds.world.rules.context import Frame
from fateline.kinds.world.rules.jobs import Errand
from fateline.kinds.world.rules.layout import Goal
from fateline.kinds.world.rules.lazy import lazy
from fateline.kinds.world.rules.routes import UNREACHABLE
from fateline.kinds.world.rules.state import Job, Member
from fateline.kinds.world.rules.tables import NONE, rows_where


class _Opening(NamedTuple):
    """Jobs that differ only in their target. The next to be taken is the last in `targets`."""

    priority: int
    goal: Goal
    job: Job
    targets: list[int]


def assign_tasks(frame: Frame) -> Frame:
    frame.errands = []
    free = []
    for member in frame.world.staff.values():
        errand = _errand(frame, member, member.job) if member.job else None
        if errand:
            frame.errands.append(errand)
        else:
            if member.job:
                cancel_task(frame, member)
            free.append(member)
    if free:
        board = _Board(frame)
        for member in free:
            if (job := board.take_best(member)) and (errand := _errand(frame, member, job)):
                _assign(frame, errand)
        frame.errands.sort(key=lambda errand: errand.member.number)
    return frame


def _errand(frame: Frame, member: Member, job: Job) -> Errand | None:
    """A member's way to a job; None if the job is over or out of reach."""
    layout, row = frame.layout, NONE
    if job.on == "incident":
        incidents = frame.world.incidents
        row = incidents.find(job.target)
        if row == NONE or incidents.resolved_at.item(row) != NONE:
            return None
        goal = layout.incident_goal(incidents.cell.item(row), incidents.building.item(row), incidents.zone.item(row))
    else:
        goal = layout.goal(layout.doors[job.target])
    if goal is None or goal.field.item(member.cell) == UNREACHABLE:
        return None
    return Errand(member, job, goal.field, row)


def _assign(frame: Frame, errand: Errand) -> None:
    member = errand.member
    member.job, member.task = errand.job, frame.world.take_numbers()
    frame.errands.append(errand)
    if frame.events:
        staff_id, task_id = f"staff:{member.number}", f"task:{member.task}"
        frame.events.emit("staff.task.assigned", staffId=staff_id, taskId=task_id, type=errand.job.type)


class _Board:
    """The jobs that nobody holds. Those of a type are spelled out when a free member first asks for it."""

    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self._openings: dict[TaskType, list[_Opening]] = {}

    @lazy
    def _held(self) -> set[Job]:
        return {errand.job for errand in self._frame.errands}

    def take_best(self, member: Member) -> Job | None:
        ground = self._frame.catalog.ground
        area = None if member.zone_id is None else ground.service_area(member.zone_id)
        best, best_rank = None, None
        for opening in self._open_to(member):
            cost, job = opening.goal.field.item(member.cell), opening.job
            if opening.targets and cost != UNREACHABLE and (area is None or area.take(opening.goal.cells).any()):
                rank = (-opening.priority, cost, TASK_TYPES.index(job.type), opening.targets[-1], job.detail, job.slot)
                if best_rank is None or rank < best_rank:
                    best, best_rank = opening, rank
        if best is None:
            return None
        job = replace(best.job, target=best.targets.pop())
        self._held.add(job)
        return job

    def _open_to(self, member: Member) -> Iterator[_Opening]:
        for task_type in self._frame.catalog.roles[member.role_id].supported_task_kinds:
            if task_type not in self._openings:
                self._openings[task_type] = [*self._at_incidents(task_type), *self._at_lots(task_type)]
            yield from self._openings[task_type]
            if task_type == "service" and member.building != NONE:
                yield from self._at_post(member)

    def _at_door(self, job: Job, priority: int) -> Iterator[_Opening]:
        if job not in self._held:
            layout = self._frame.layout
            yield _Opening(priority, layout.goal(layout.doors[job.target]), job, [job.target])

    def _at_post(self, member: Member) -> Iterator[_Opening]:
        """The first free slot for a member's role where it is posted."""
        row = self._frame.layout.row_of[member.building]
        if not self._frame.jobs.queueing[row]:
            return
        service = self._frame.layout.services[row]
        for slot in range(sum(need.count for need in service.staff_requirements if need.role_id == member.role_id)):
            job = Job("service", "building", member.building, member.role_id, slot)
            if job not in self._held:
                yield from self._at_door(job, service.staffing_task_priority)
                return

    def _at_lots(self, task_type: TaskType) -> Iterator[_Opening]:
        frame = self._frame
        if task_type == "restock":
            for offer in frame.jobs.low_stock.tolist():
                ware, building = frame.layout.wares[offer], frame.world.offers.number.item(offer)
                job = Job("restock", "building", building, ware.product_id or "")
                yield from self._at_door(job, ware.restock_priority)
        if task_type == "build":
            for site in frame.jobs.sites:
                priority = frame.catalog.buildings[site.definition_id].construction_task_priority
                yield from self._at_door(Job("build", "construction-site", site.number), priority)

    def _at_incidents(self, task_type: TaskType) -> Iterator[_Opening]:
        """Neglected litter piles up by the thousand in a few places, so incidents are grouped before any is read."""
        frame, incidents = self._frame, self._frame.world.incidents
        wanted = frame.catalog.resolver_types[incidents.definition] == TASK_TYPES.index(task_type)
        wanted[[errand.incident for errand in frame.errands if errand.incident != NONE]] = False
        rows = rows_where(wanted & frame.jobs.incidents)[::-1]
        if not len(rows):
            return
        traits = np.array(
            [column[rows] for column in (incidents.definition, incidents.cell, incidents.building, incidents.zone)]
        )
        order = np.lexsort(traits)
        traits, numbers = traits[:, order], incidents.number[rows[order]].tolist()
        starts = [0, *(rows_where((traits[:, 1:] != traits[:, :-1]).any(axis=0)) + 1).tolist()]
        job = Job(task_type, "incident", NONE)
        groups = zip(starts, [*starts[1:], len(numbers)], traits[:, starts].T.tolist(), strict=True)
        for start, end, (definition, cell, building, zone) in groups:
            if goal := frame.layout.incident_goal(cell, building, zone):
                priority = frame.catalog.incidents.entries[definition].resolver_task_priority or 0
                yield _Opening(priority, goal, job, numbers[start:end])
