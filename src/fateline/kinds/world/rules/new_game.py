"""A new game."""

from typing import get_args

from fateline.core.kind import Context
from fateline.kinds.world.rules.audit import Audit
from fateline.kinds.world.rules.building_changes import add_building
from fateline.kinds.world.rules.compiled import Script
from fateline.kinds.world.rules.context import Frame
from fateline.kinds.world.rules.language import Counter, FinanceField
from fateline.kinds.world.rules.state import CLOSED, OPEN, Guests, Lot, Progress, Threat, World
from fateline.kinds.world.rules.systems.failure import commit_failure, give_verdict
from fateline.kinds.world.rules.systems.objectives import commit_objectives


def new_world(script: Script, ctx: Context) -> World:
    """The scenario as it opens. It may already be won or lost."""
    catalog, scenario = script.catalog, script.catalog.scenario
    world = World(
        finances=dict.fromkeys(get_args(FinanceField), 0) | {"cashCents": scenario.starting_cash_cents},
        counters=dict.fromkeys(get_args(Counter), 0),
        unlocked=frozenset(scenario.unlocked_content),
        policies=frozenset(scenario.active_policy_ids),
        objectives=dict.fromkeys(catalog.objectives, Progress("active", 0, None)),
        failures=dict.fromkeys(catalog.failures, Threat(False, None)),
        guests=Guests.empty(len(catalog.meters.names)),
    )
    for placed in scenario.building_placements:
        lot = Lot(world.take_numbers(2), placed.definition_id, placed.x, placed.y, placed.rotation)
        add_building(world, catalog, lot, OPEN if placed.open else CLOSED)
    world.take_numbers(len(scenario.scenery_placements))

    frame = Frame(script, world, ctx, Audit())
    commit_objectives(frame, with_effects=False)
    for failure_id, holds in script.fails_when.items():
        commit_failure(frame, failure_id, holds(frame))
    give_verdict(frame)
    return world
