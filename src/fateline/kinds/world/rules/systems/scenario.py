"""The scenario's schedule and policies, its objectives and failures, and its end."""

from msgspec.structs import replace

from fateline.kinds.world.rules.audit import shown
from fateline.kinds.world.rules.effects import Cause, set_objective_value
from fateline.kinds.world.rules.state import FailureProgress, Resolution
from fateline.kinds.world.rules.tick import TickContext

_SCHEDULED = Cause(1, "scenario", "scenario_effect")
_MET = Cause(17, "objectives", "objective_met")
_FAILED = Cause(18, "failure", "failure_triggered")


def run_scenario(ctx: TickContext) -> None:
    """System 1: start the day, then apply scheduled changes and active policies."""
    world = ctx.world
    due = tuple(index for index, holds in ctx.compiled.schedule.get(ctx.tick, ()) if holds(ctx))
    if ctx.tick % ctx.catalog.content.ticks_per_day == 0:
        world.finances["revenueTodayCents"] = world.finances["expensesTodayCents"] = 0
        world.buildings.waste[:] = 0
    applied = ctx.compiled.scenario_effects(due, world.policies).apply(ctx, _SCHEDULED)
    if ctx.events:
        for effect in applied:
            ctx.events.emit("scenario.effect.applied", effect=effect.__struct_config__.tag, tick=ctx.tick)


def evaluate_objectives(ctx: TickContext) -> None:
    """System 17: evaluate every active objective before any of their effects run, then apply the results in order."""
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
        since = _streak(ctx, objectives[objective_id].since, complete[objective_id])
        met = _has_lasted(ctx, since, ctx.catalog.objectives[objective_id].required_duration_ticks)
        objectives[objective_id] = replace(objectives[objective_id], since=since, state="met" if met else "active")
        if met:
            row = shown(f"objectives.{objective_id}.state", _MET.reason, "met", "active")
            ctx.audit.record(_MET.system, row)
            if ctx.events:
                ctx.events.emit("objective.met", objectiveId=objective_id)
            if with_effects:
                compiled.on_completed[objective_id].apply(ctx, _MET)


def _streak(ctx: TickContext, since: int | None, holds: bool) -> int | None:
    """The first tick of the unbroken run for which a condition has held."""
    if not holds:
        return None
    return ctx.tick if since is None else since


def _has_lasted(ctx: TickContext, since: int | None, ticks: int) -> bool:
    return since is not None and ctx.tick - since + 1 >= ticks


def evaluate_failures(ctx: TickContext) -> None:
    """System 18: trigger failures, then decide whether the scenario is won or lost."""
    scenario = ctx.catalog.scenario
    out_of_time = scenario.time_limit_ticks is not None and ctx.tick + 1 >= scenario.time_limit_ticks
    for failure_id, holds in ctx.failing.items():
        forced = out_of_time and failure_id == scenario.time_limit_failure_id
        if commit_failure(ctx, failure_id, holds, forced=forced):
            ctx.compiled.on_triggered[failure_id].apply(ctx, _FAILED)
    resolve_scenario(ctx)


def commit_failure(ctx: TickContext, failure_id: str, holds: bool, *, forced: bool = False) -> bool:
    """Record whether a failure's condition holds in this tick, and return whether the failure has triggered."""
    before = ctx.world.failures[failure_id]
    since = _streak(ctx, before.since, holds)
    triggered = forced or _has_lasted(ctx, since, ctx.catalog.failures[failure_id].required_duration_ticks)
    ctx.world.failures[failure_id] = FailureProgress(triggered, since)
    if ctx.events and since != before.since:
        ctx.events.emit("failure.progressed", failureId=failure_id)
    if ctx.events and triggered:
        ctx.events.emit("failure.triggered", failureId=failure_id)
    return triggered


def resolve_scenario(ctx: TickContext) -> None:
    world = ctx.world
    met = tuple(objective_id for objective_id, progress in world.objectives.items() if progress.state == "met")
    failure_id = next((failure_id for failure_id, failure in world.failures.items() if failure.triggered), None)
    won = 0 < len(met) == len(world.objectives)
    if won and (failure_id is None or ctx.catalog.scenario.resolution_precedence == "objectives_win"):
        world.resolution = Resolution("objectives_met", met, None)
    elif failure_id is not None:
        world.resolution = Resolution("failed", met, failure_id)
        _fail_objectives(ctx)
    else:
        return
    ending = world.resolution
    ctx.audit.record(_FAILED.system, shown("resolution.resolution", "scenario_resolved", ending.resolution))
    if ctx.events:
        lost_to = ending.failure_id or ""
        ctx.events.emit(
            "scenario.resolved", resolution=ending.resolution, objectiveIds=",".join(met), failureId=lost_to
        )


def _fail_objectives(ctx: TickContext) -> None:
    objectives = ctx.world.objectives
    for objective_id, progress in objectives.items():
        if progress.state == "active":
            objectives[objective_id] = replace(progress, state="failed")
            row = shown(f"objectives.{objective_id}.state", "scenario_resolved", "failed", "active")
            ctx.audit.record(_FAILED.system, row)
