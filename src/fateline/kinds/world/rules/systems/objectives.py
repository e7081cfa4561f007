"""System 17: evaluate every active objective before any of their effects run, then apply the results in order."""

from msgspec.structs import replace

from fateline.kinds.world.rules.audit import shown
from fateline.kinds.world.rules.effects import Cause, set_objective_value
from fateline.kinds.world.rules.tick import TickContext

_CAUSE = Cause(17, "objectives", "objective_met")


def evaluate_objectives(ctx: TickContext) -> None:
    # Evaluated here because system 18 must not see what the objectives' effects do.
    ctx.failing = {failure_id: holds(ctx) for failure_id, holds in ctx.compiled.fails_when.items()}
    commit_objectives(ctx, with_effects=True)


def commit_objectives(ctx: TickContext, *, with_effects: bool) -> None:
    compiled, objectives = ctx.compiled, ctx.world.objectives
    active = [objective_id for objective_id, progress in objectives.items() if progress.state == "active"]
    complete = {objective_id: compiled.completion[objective_id](ctx) for objective_id in active}
    values = {key: compiled.progress[key](ctx) or 0 for key in active if key in compiled.progress}
    for objective_id in active:
        if objective_id in values:
            set_objective_value(ctx, objective_id, values[objective_id])
        since = streak(ctx, objectives[objective_id].since, complete[objective_id])
        met = has_lasted(ctx, since, ctx.catalog.objectives[objective_id].required_duration_ticks)
        objectives[objective_id] = replace(objectives[objective_id], since=since, state="met" if met else "active")
        if met:
            row = shown(f"objectives.{objective_id}.state", _CAUSE.reason, "met", "active")
            ctx.audit.record(_CAUSE.system, row)
            if ctx.events:
                ctx.events.emit("objective.met", objectiveId=objective_id)
            if with_effects:
                compiled.on_completed[objective_id].apply(ctx, _CAUSE)


def streak(ctx: TickContext, since: int | None, holds: bool) -> int | None:
    """The first tick of the unbroken run for which a condition has held."""
    if not holds:
        return None
    return ctx.tick if since is None else since


def has_lasted(ctx: TickContext, since: int | None, ticks: int) -> bool:
    return since is not None and ctx.tick - since + 1 >= ticks
