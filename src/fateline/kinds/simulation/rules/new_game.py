"""A new game. No system runs before the first plan."""

from collections.abc import Iterable, Sequence

from msgspec.structs import asdict

from fateline.kinds.simulation.rules.actions.living import new_home
from fateline.kinds.simulation.rules.arithmetic import clamp, saturate
from fateline.kinds.simulation.rules.catalog import Catalog
from fateline.kinds.simulation.rules.content import Npc
from fateline.kinds.simulation.rules.defaults import PLAYER_ID, PLAYER_NAME, STARTING_AGE, STARTING_NEEDS
from fateline.kinds.simulation.rules.document import Rival
from fateline.kinds.simulation.rules.modifiers import apply_modifiers, stat_of
from fateline.kinds.simulation.rules.paths import STAT_KEYS
from fateline.kinds.simulation.rules.rewards import general_credential, new_possession
from fateline.kinds.simulation.rules.state import (
    Actor,
    CarriedChain,
    Chain,
    Character,
    Finances,
    GoalProgress,
    Identity,
    State,
    World,
)


def new_game(catalog: Catalog, profile_chains: Iterable[CarriedChain]) -> State:
    scenario = catalog.scenario
    player = _actor(catalog, PLAYER_ID, PLAYER_NAME, scenario.starting_background_ids, scenario.starting_cash_cents)
    player.effects = catalog.content.starting_effects
    player.inventory = tuple(
        new_possession(f"item-{index}", catalog.items[owned.definition_id], owned.quantity, 1)
        for index, owned in enumerate(scenario.starting_inventory)
    )
    lasting = {chain.id for chain in catalog.chains.values() if chain.scope == "profile"}
    carried = tuple(c for c in profile_chains if c.campaign_id == catalog.campaign_id and c.chain_id in lasting)
    world = World(
        week=1,
        starting_location_id=scenario.starting_location_id,
        chains={chain.chain_id: Chain(chain.furthest_step, False) for chain in carried},
        npcs=tuple(new_character(npc) for npc in catalog.npcs.values()),
        goals=tuple(GoalProgress(goal_id, "active", False, 0) for goal_id in dict.fromkeys(scenario.goal_ids)),
    )
    return State((player, *[_rival(catalog, rival) for rival in scenario.rivals]), world, (), carried)


def new_character(npc: Npc) -> Character:
    return Character(npc.id, npc.id, npc.default_role, npc.starting_memories)


def _actor(catalog: Catalog, actor_id: str, name: str, background_ids: Sequence[str], cash_cents: int) -> Actor:
    backgrounds = [catalog.backgrounds[background_id] for background_id in background_ids]
    levels = dict.fromkeys(level for background in backgrounds for level in background.starting_credentials)
    return Actor(
        identity=Identity(actor_id, name, STARTING_AGE, background_ids[0]),
        location_id=catalog.scenario.starting_location_id,
        total_time_units=catalog.content.weekly_time_units,
        committed_time_units=0,
        spent_time_units=0,
        needs=dict(STARTING_NEEDS),
        attributes=asdict(backgrounds[-1].starting_attributes),
        skills={skill: level for background in backgrounds for skill, level in background.starting_skills.items()},
        reputation={},
        flags={},
        counters={},
        finances=Finances(saturate(cash_cents + sum(b.starting_cash_modifier_cents for b in backgrounds))),
        home=new_home(catalog.housing[catalog.scenario.starting_housing_id], 1),
        credentials=tuple(general_credential("background", level, 1) for level in levels if level != "none"),
        traits=tuple(dict.fromkeys(trait for background in backgrounds for trait in background.starting_traits)),
    )


def _rival(catalog: Catalog, rival: Rival) -> Actor:
    actor = _actor(catalog, rival.agent_id, rival.agent_id, [rival.starting_background_id], 0)
    modifiers = rival.initial_conditions + (catalog.difficulty.rival_starting_advantages if catalog.difficulty else ())
    for target in dict.fromkeys(modifier.target for modifier in modifiers):
        if stat := stat_of(target):
            group, key = stat
            stats = getattr(actor, group)
            if key in stats or group not in STAT_KEYS:
                stats[key] = clamp(apply_modifiers(stats.get(key, 0), target, modifiers))
    return actor
