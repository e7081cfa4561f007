"""System 1: start the day, then apply scheduled changes and active policies."""

from fateline.kinds.world.rules.effects import Cause
from fateline.kinds.world.rules.tick import TickContext

_CAUSE = Cause(1, "scenario", "scenario_effect")


def run_scenario(ctx: TickContext) -> None:
    world = ctx.world
    due = tuple(index for index, holds in ctx.compiled.schedule.get(ctx.tick, ()) if holds(ctx))
    if ctx.tick % ctx.catalog.content.ticks_per_day == 0:
        world.finances["revenueTodayCents"] = world.finances["expensesTodayCents"] = 0
        world.buildings.waste[:] = 0
    applied = ctx.compiled.scenario_effects(due, world.policies).apply(ctx, _CAUSE)
    if ctx.events:
        for effect in applied:
            ctx.events.emit("scenario.effect.applied", effect=effect.__struct_config__.tag, tick=ctx.tick)
