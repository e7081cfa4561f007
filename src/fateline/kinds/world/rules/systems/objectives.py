"""System 17: judge every active objective on the same world, then commit them one by one."""

from msgspec.structs import replace

from fateline.kinds.world.rules.audit import shown
from fateline.kinds.world.rules.context import Frame
from fateline.kinds.world.rules.effects import Cause, set_objective_value

_CAUSE = Cause(17, "objectives", "objective_met")


def judge_objectives(frame: Frame) -> Frame:
    # Judged here because system 18 must not see what the objectives' effects do.
    frame.failing = {failure_id: holds(frame) for failure_id, holds in frame.script.fails_when.items()}
    commit_objectives(frame, with_effects=True)
    return frame


def commit_objectives(frame: Frame, *, with_effects: bool) -> None:
    script, objectives = frame.script, frame.world.objectives
    active = [objective_id for objective_id, progress in objectives.items() if progress.state == "active"]
    complete = {objective_id: script.completion[objective_id](frame) for objective_id in active}
    values = {key: script.progress[key](frame) or 0 for key in active if key in script.progress}
    for objective_id in active:
        if objective_id in values:
            set_objective_value(frame, objective_id, values[objective_id])
        since = streak(frame, objectives[objective_id].since, complete[objective_id])
        met = has_lasted(frame, since, frame.catalog.objectives[objective_id].required_duration_ticks)
        objectives[objective_id] = replace(objectives[objective_id], since=since, state="met" if met else "active")
        if met:
            row = shown(f"objectives.{objective_id}.state", _CAUSE.reason, "met", "active")
            frame.audit.record(_CAUSE.system, row)
            if frame.events:
                frame.events.emit("objective.met", objectiveId=objective_id)
            if with_effects:
                script.on_completed[objective_id].apply(frame, _CAUSE)


def streak(frame: Frame, since: int | None, holds: bool) -> int | None:
    """The first tick of the unbroken run for which a condition has held."""
    if not holds:
        return None
    return frame.tick if since is None else since


def has_lasted(frame: Frame, since: int | None, ticks: int) -> bool:
    return since is not None and frame.tick - since + 1 >= ticks
