"""Gives a game the values that new content would have given it for what the player has already done."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from fateline.kinds.simulation.rules.arithmetic import saturate
from fateline.kinds.simulation.rules.catalog import Catalog
from fateline.kinds.simulation.rules.content import Reward
from fateline.kinds.simulation.rules.context import WeekContext
from fateline.kinds.simulation.rules.new_game import new_game
from fateline.kinds.simulation.rules.rewards import WORLD_FLAGS, RewardSource, grant
from fateline.kinds.simulation.rules.state import Chain, State
from fateline.kinds.simulation.rules.systems import decay
from fateline.kinds.simulation.rules.updates.deeds import Deed, Deeds
from fateline.kinds.simulation.rules.updates.survey import Name, Survey, written_by

_ORDER_IN_A_WEEK = ("opportunity", "project", "course", "decay", "event", "goal")


def held_values(state: State) -> set[Name]:
    """The lasting values that a game has. All but items stay in it once they have been set."""
    player, world = state.actors[0], state.world
    held: dict[str, Iterable[str]] = {
        "flag": [*player.flags, *(WORLD_FLAGS + name for name in world.flags)],
        "counter": player.counters,
        "skill": player.skills,
        "reputation": player.reputation,
        "chain": world.chains,
        "character": (known.npc_id for known in player.relationships),
        "item": (owned.definition_id for owned in player.inventory),
        "credential": (each.level for each in player.credentials),
    }
    return {(domain, name) for domain, names in held.items() for name in names}


def givable_values(catalog: Catalog, survey: Survey) -> set[Name]:
    return held_values(new_game(catalog, ())) | survey.writers.keys()


def derive(
    catalog: Catalog, survey: Survey, state: State, deeds: Deeds, wanted: Collection[Name], seq: int
) -> dict[Name, Name]:
    """Give the private `state` the `wanted` values. Returns the doubtful ones, each with a thing that sets it."""
    owners = dict.fromkeys(owner for name in sorted(wanted) for owner in survey.writers.get(name, ()))
    done = [deed for owner in owners for deed in deeds.of(owner)]
    doubts = {name: deed.owner for name in sorted(wanted) if (deed := _doubtful(name, done))}
    if certain := set(wanted) - doubts.keys():
        _copy(certain, _rehearsed(catalog, state, done, certain, seq), state)
    if doubts and (replayed := deeds.replayed):
        _copy(doubts, replayed, state)
        return {}
    return doubts


def _doubtful(name: Name, done: list[Deed]) -> Deed | None:
    """A deed of which it is not known what it did to a value."""
    writing = [deed for deed in done if any(result.writes(name) for result in deed.results)]
    for deed in writing:
        first, *others = (result.writes(name) for result in deed.results)
        if any(other != first for other in others) or (deed.may_repeat and any(map(_adds_up, first))):
            return deed
        is_undated = deed.owner[0] == "goal" and name[0] == "flag"
        if is_undated and any(other.results[0].writes(name) != first for other in writing):
            return deed
    return None


def _adds_up(write: object) -> bool:
    if isinstance(write, Reward):
        sets_skill = write.type == "skill" and "." not in (write.target or "")
        return not sets_skill and write.type not in ("flag", "unlock_course", "unlock_location", "credential")
    return isinstance(write, tuple) and write[1] is None


def _rehearsed(catalog: Catalog, state: State, done: list[Deed], wanted: Collection[Name], seq: int) -> State:
    """A new game in which the deeds have had their results, week by week, for the `wanted` values alone."""
    fresh = new_game(catalog, ())
    week = WeekContext(catalog, fresh.actors[:1], fresh.world)
    week.seq, world, player = seq, week.world, week.player.actor
    player.inventory = tuple(replace(o, instance_id=f"{o.instance_id}-{seq}") for o in player.inventory)
    steps: list[tuple[int, str, Deed | None]] = [(deed.week, deed.owner[0], deed) for deed in done]
    if any(domain in ("skill", "character") for domain, _ in wanted):
        steps += [(number, "decay", None) for number in range(1, state.world.week)]
    for world.week, _, deed in sorted(steps, key=lambda step: (step[0], _ORDER_IN_A_WEEK.index(step[1]))):
        if deed is None:
            decay.needs(week.player)
            decay.relationships(week)
            continue
        result = deed.results[0]
        rewards = [reward for reward in result.rewards if written_by(reward) in wanted]
        grant(week.player, rewards, RewardSource(deed.owner[1], "system", ""))
        if result.advances:
            chain, step = result.advances
            reached = world.chains.get(chain, Chain(0, False)).current_step
            world.chains = world.chains | {
                chain: Chain(saturate(reached + 1) if step is None else max(reached, step), True)
            }
        if result.ends:
            reached = world.chains.get(result.ends, Chain(0, False)).current_step
            world.chains = world.chains | {result.ends: Chain(reached, False)}
    return State((player,), world)


def _copy(names: Collection[Name], source: State, state: State) -> None:
    other, player, world = source.actors[0], state.actors[0], state.world
    for domain, field in (("flag", "flags"), ("counter", "counters"), ("skill", "skills"), ("reputation",) * 2):
        getattr(player, field).update({k: v for k, v in getattr(other, field).items() if (domain, k) in names})
    world.flags = world.flags | {k: v for k, v in source.world.flags.items() if ("flag", WORLD_FLAGS + k) in names}
    world.chains = world.chains | {k: v for k, v in source.world.chains.items() if ("chain", k) in names}
    player.relationships += tuple(each for each in other.relationships if ("character", each.npc_id) in names)
    player.inventory += tuple(each for each in other.inventory if ("item", each.definition_id) in names)
    player.credentials += tuple(e for e in other.credentials if not e.course_id and ("credential", e.level) in names)
