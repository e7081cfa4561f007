"""System 1: start the day, then apply scheduled changes and active policies."""

from fateline.kinds.world.rules.context import Frame
from fateline.kinds.world.rules.effects import Cause

_CAUSE = Cause(1, "scenario", "scenario_effect")


def run_scenario(frame: Frame) -> Frame:
    world = frame.world
    due = tuple(index for index, holds in frame.script.schedule.get(frame.tick, ()) if holds(frame))
    if frame.tick % frame.catalog.content.ticks_per_day == 0:
        world.finances["revenueTodayCents"] = world.finances["expensesTodayCents"] = 0
        world.buildings.waste[:] = 0
    applied = frame.script.scenario_effects(due, world.policies).apply(frame, _CAUSE)
    if frame.events:
        for effect in applied:
            frame.events.emit("scenario.effect.applied", effect=effect.__struct_config__.tag, tick=frame.tick)
    return frame
