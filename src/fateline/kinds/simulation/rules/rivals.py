"""Rivals: a strategy picks their actions, and the player's own resolvers carry them out."""

from collections.abc import Callable, Iterator, Mapping
from typing import TypeAlias

from fateline.core.kind import Rejected
from fateline.kinds.simulation.rules.actions import perform
from fateline.kinds.simulation.rules.context import ActorContext
from fateline.kinds.simulation.rules.formulas import is_unlocked
from fateline.kinds.simulation.rules.state import Entry

_Intents: TypeAlias = Iterator[tuple[str, str | None]]
"""Action types with their targets. Each is carried out before the strategy is asked for the next."""


def _aggressive(life: ActorContext) -> _Intents:
    """Go for the open job with the lowest id, then keep at it."""
    if life.actor.employment:
        job = life.job
        if job and not job.schedule.remote_eligible:
            yield from _journey(life, "work")
        yield from (("work", None), ("eat", None), ("rest", None))
        return
    difficulty = life.catalog.difficulty
    if difficulty and difficulty.rival_information_access == "enhanced":
        yield from _journey(life, "search_for_work")
        yield "search_for_work", None
    if life.world.openings:
        yield from _journey(life, "apply_for_job")
        yield "apply_for_job", min(opening.job_id for opening in life.world.openings)


STRATEGIES: Mapping[str, Callable[[ActorContext], _Intents]] = {"aggressive": _aggressive}


def act(life: ActorContext) -> list[Entry]:
    """Play a rival's week, skipping whatever fails, and return the entries that passed."""
    agent_id = life.actor.identity.actor_id
    first_id = f"agent-{agent_id}-{life.world.week}"
    strategy = STRATEGIES[life.catalog.rivals[agent_id].strategy_id]
    passed = []
    for index, (action_type, target_id) in enumerate(strategy(life)):
        entry = Entry(f"{first_id}-{index}" if index else first_id, action_type, target_id, {})
        if not isinstance(perform(life, entry), Rejected):
            passed.append(entry)
    return passed


def _journey(life: ActorContext, action_type: str) -> _Intents:
    return (("travel", place_id) for place_id in _route(life, action_type))


def _route(life: ActorContext, action_type: str) -> tuple[str, ...]:
    """The fewest steps to a place that allows an action, with ties settled by id; none if there is no way."""
    catalog, start = life.catalog, life.actor.location_id
    routes: dict[str, tuple[str, ...]] = {start: ()}
    frontier = [start]
    while frontier:
        if arrived := [place_id for place_id in frontier if action_type in catalog.allowed_at[place_id]]:
            return routes[min(arrived)]
        further = []
        for place_id in frontier:
            if catalog.travel_is_free_to_start or "travel" in catalog.allowed_at[place_id]:
                for next_id in sorted(catalog.locations[place_id].connections):
                    if next_id not in routes and is_unlocked(life, catalog.locations[next_id]):
                        routes[next_id] = (*routes[place_id], next_id)
                        further.append(next_id)
        frontier = further
    return ()
