"""System 18: trigger failures, then decide whether the scenario is won or lost."""

from msgspec.structs import replace

from fateline.kinds.world.rules.audit import shown
from fateline.kinds.world.rules.effects import Cause
from fateline.kinds.world.rules.state import FailureProgress, Resolution
from fateline.kinds.world.rules.systems.objectives import has_lasted, streak
from fateline.kinds.world.rules.tick import TickContext

_CAUSE = Cause(18, "failure", "failure_triggered")


def evaluate_failures(ctx: TickContext) -> None:
    scenario = ctx.catalog.scenario
    out_of_time = scenario.time_limit_ticks is not None and ctx.tick + 1 >= scenario.time_limit_ticks
    for failure_id, holds in ctx.failing.items():
        forced = out_of_time and failure_id == scenario.time_limit_failure_id
        if commit_failure(ctx, failure_id, holds, forced=forced):
            ctx.compiled.on_triggered[failure_id].apply(ctx, _CAUSE)
    resolve_scenario(ctx)


def commit_failure(ctx: TickContext, failure_id: str, holds: bool, *, forced: bool = False) -> bool:
    """Record whether a failure's condition holds in this tick, and return whether the failure has triggered."""
    before = ctx.world.failures[failure_id]
    since = streak(ctx, before.since, holds)
    triggered = forced or has_lasted(ctx, since, ctx.catalog.failures[failure_id].required_duration_ticks)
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
    ctx.audit.record(_CAUSE.system, shown("resolution.resolution", "scenario_resolved", ending.resolution))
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
            ctx.audit.record(_CAUSE.system, row)
