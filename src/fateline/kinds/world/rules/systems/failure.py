"""System 18: trigger failures, then give the verdict."""

from msgspec.structs import replace

from fateline.kinds.world.rules.audit import shown
from fateline.kinds.world.rules.context import Frame
from fateline.kinds.world.rules.effects import Cause
from fateline.kinds.world.rules.state import Resolution, Threat
from fateline.kinds.world.rules.systems.objectives import has_lasted, streak

_CAUSE = Cause(18, "failure", "failure_triggered")


def judge_failure(frame: Frame) -> Frame:
    scenario = frame.catalog.scenario
    out_of_time = scenario.time_limit_ticks is not None and frame.tick + 1 >= scenario.time_limit_ticks
    for failure_id, holds in frame.failing.items():
        if commit_failure(
            frame, failure_id, holds, forced=out_of_time and failure_id == scenario.time_limit_failure_id
        ):
            frame.script.on_triggered[failure_id].apply(frame, _CAUSE)
    give_verdict(frame)
    return frame


def commit_failure(frame: Frame, failure_id: str, holds: bool, *, forced: bool = False) -> bool:
    """Carry on or end a failure's streak, and return whether it has triggered."""
    before = frame.world.failures[failure_id]
    since = streak(frame, before.since, holds)
    triggered = forced or has_lasted(frame, since, frame.catalog.failures[failure_id].required_duration_ticks)
    frame.world.failures[failure_id] = Threat(triggered, since)
    if frame.events and since != before.since:
        frame.events.emit("failure.progressed", failureId=failure_id)
    if frame.events and triggered:
        frame.events.emit("failure.triggered", failureId=failure_id)
    return triggered


def give_verdict(frame: Frame) -> None:
    world = frame.world
    met = tuple(objective_id for objective_id, progress in world.objectives.items() if progress.state == "met")
    failure_id = next((failure_id for failure_id, threat in world.failures.items() if threat.triggered), None)
    won = 0 < len(met) == len(world.objectives)
    if won and (failure_id is None or frame.catalog.scenario.resolution_precedence == "objectives_win"):
        world.resolution = Resolution("objectives_met", met, None)
    elif failure_id is not None:
        world.resolution = Resolution("failed", met, failure_id)
        _fail_objectives(frame)
    else:
        return
    ending = world.resolution
    frame.audit.record(_CAUSE.system, shown("resolution.resolution", "scenario_resolved", ending.resolution))
    if frame.events:
        lost_to = ending.failure_id or ""
        frame.events.emit(
            "scenario.resolved", resolution=ending.resolution, objectiveIds=",".join(met), failureId=lost_to
        )


def _fail_objectives(frame: Frame) -> None:
    objectives = frame.world.objectives
    for objective_id, progress in objectives.items():
        if progress.state == "active":
            objectives[objective_id] = replace(progress, state="failed")
            row = shown(f"objectives.{objective_id}.state", "scenario_resolved", "failed", "active")
            frame.audit.record(_CAUSE.system, row)
