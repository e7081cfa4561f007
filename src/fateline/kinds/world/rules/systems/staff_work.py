"""System 11: staff walk to their jobs, and those who are there work on incidents."""

from fateline.kinds.world.rules.context import Frame
from fateline.kinds.world.rules.effects import Cause
from fateline.kinds.world.rules.incidents import mark_resolved
from fateline.kinds.world.rules.jobs import Errand
from fateline.kinds.world.rules.routes import next_cell
from fateline.kinds.world.rules.tables import NONE


def work_tasks(frame: Frame) -> Frame:
    for errand in frame.errands:
        member = errand.member
        member.working = errand.field.item(member.cell) == 0
        if not member.working:
            _walk(frame, errand)
        elif errand.incident != NONE:
            _work_on_incident(frame, errand)
    return frame


def _walk(frame: Frame, errand: Errand) -> None:
    member, ground = errand.member, frame.catalog.ground
    member.progress += 1
    if member.progress >= frame.catalog.roles[member.role_id].move_ticks_per_tile:
        member.cell, member.progress = next_cell(ground, errand.field, member.cell), 0
        if frame.events:
            y, x = divmod(member.cell, ground.width)
            frame.events.emit("staff.moved", staffId=f"staff:{member.number}", x=x, y=y)


def _work_on_incident(frame: Frame, errand: Errand) -> None:
    incidents, row = frame.world.incidents, errand.incident
    if incidents.resolved_at.item(row) != NONE:
        return
    amount = incidents.amount.item(row)
    removed = min(amount, frame.work_rate(errand.member.role_id, errand.job.type))
    incidents.amount[row] = amount - removed
    if errand.job.type == "clean":
        frame.count("litterCleaned", removed)
    if removed == amount:
        mark_resolved(frame, row)
        frame.complete_task(errand.member)
        cause = Cause(11, "staff-work", "incident_resolved", incident=row)
        frame.script.on_resolve[incidents.definition.item(row)].apply(frame, cause)
