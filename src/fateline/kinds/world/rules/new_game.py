"""A new game."""

from typing import get_args

from fateline.core.kind import Context
from fateline.kinds.world.rules.audit import Audit
from fateline.kinds.world.rules.building_changes import add_building
from fateline.kinds.world.rules.compiled import CompiledContent
from fateline.kinds.world.rules.language import Counter, FinanceField
from fateline.kinds.world.rules.layout import PlacedBuilding
from fateline.kinds.world.rules.state import CLOSED, OPEN, FailureProgress, Guests, ObjectiveProgress, World
from fateline.kinds.world.rules.systems.scenario import commit_failure, commit_objectives, resolve_scenario
from fateline.kinds.world.rules.tick import TickContext


def new_world(compiled: CompiledContent, move_ctx: Context) -> World:
    """The state at tick 0. It may already be won or lost."""
    catalog, scenario = compiled.catalog, compiled.catalog.scenario
    world = World(
        finances=dict.fromkeys(get_args(FinanceField), 0) | {"cashCents": scenario.starting_cash_cents},
        counters=dict.fromkeys(get_args(Counter), 0),
        unlocked=frozenset(scenario.unlocked_content),
        policies=frozenset(scenario.active_policy_ids),
        objectives=dict.fromkeys(catalog.objectives, ObjectiveProgress("active", 0, None)),
        failures=dict.fromkeys(catalog.failures, FailureProgress(False, None)),
        guests=Guests.empty(len(catalog.meters.names)),
    )
    for each in scenario.building_placements:
        placed = PlacedBuilding(world.take_numbers(2), each.definition_id, each.x, each.y, each.rotation)
        add_building(world, catalog, placed, OPEN if each.open else CLOSED)
    world.take_numbers(len(scenario.scenery_placements))

    ctx = TickContext(compiled, world, move_ctx, Audit())
    commit_objectives(ctx, with_effects=False)
    for failure_id, holds in compiled.fails_when.items():
        commit_failure(ctx, failure_id, holds(ctx))
    resolve_scenario(ctx)
    return world
