"""System 11: staff walk to their jobs, and those who are there work on incidents."""

from fateline.kinds.world.rules.effects import Cause
from fateline.kinds.world.rules.incidents import mark_resolved
from fateline.kinds.world.rules.routes import next_cell
from fateline.kinds.world.rules.tables import NONE
from fateline.kinds.world.rules.tick import ActiveTask, TickContext


def work_tasks(ctx: TickContext) -> None:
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
