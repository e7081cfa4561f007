"""Rivals' turns: a strategy picks their actions, and the same resolvers as the player's carry them out."""

from collections.abc import Callable, Iterator, Mapping
from typing import TypeAlias

from fateline.core.kind import Rejected
from fateline.kinds.simulation.rules.actions import perform
from fateline.kinds.simulation.rules.context import ActorContext
from fateline.kinds.simulation.rules.formulas import is_unlocked
from fateline.kinds.simulation.rules.state import PlanEntry

_Intents: TypeAlias = Iterator[tuple[str, str | None]]
"""Action types with their targets. Each is carried out before the strategy is asked for the next."""


def _aggressive(ctx: ActorContext) -> _Intents:
    """Apply for the open job with the lowest id; once employed, work, eat and rest every week."""
    if ctx.actor.employment:
        job = ctx.job
        if job and not job.schedule.remote_eligible:
            yield from _journey(ctx, "work")
        yield from (("work", None), ("eat", None), ("rest", None))
        return
    difficulty = ctx.catalog.difficulty
    if difficulty and difficulty.rival_information_access == "enhanced":
        yield from _journey(ctx, "search_for_work")
        yield "search_for_work", None
    if ctx.world.openings:
        yield from _journey(ctx, "apply_for_job")
        yield "apply_for_job", min(opening.job_id for opening in ctx.world.openings)


STRATEGIES: Mapping[str, Callable[[ActorContext], _Intents]] = {"aggressive": _aggressive}


def act(ctx: ActorContext) -> list[PlanEntry]:
    """Play a rival's week, skipping whatever fails, and return the entries that passed."""
    agent_id = ctx.actor.identity.actor_id
    first_id = f"agent-{agent_id}-{ctx.world.week}"
    strategy = STRATEGIES[ctx.catalog.rivals[agent_id].strategy_id]
    passed = []
    for index, (action_type, target_id) in enumerate(strategy(ctx)):
        entry = PlanEntry(f"{first_id}-{index}" if index else first_id, action_type, target_id, {})
        if not isinstance(perform(ctx, entry), Rejected):
            passed.append(entry)
    return passed


def _journey(ctx: ActorContext, action_type: str) -> _Intents:
    return (("travel", place_id) for place_id in _route(ctx, action_type))


def _route(ctx: ActorContext, action_type: str) -> tuple[str, ...]:
    """The fewest steps to a place that allows an action, with ties settled by id; none if there is no way."""
    catalog, start = ctx.catalog, ctx.actor.location_id
    routes: dict[str, tuple[str, ...]] = {start: ()}
    frontier = [start]
    while frontier:
        if arrived := [place_id for place_id in frontier if action_type in catalog.allowed_at[place_id]]:
            return routes[min(arrived)]
        further = []
        for place_id in frontier:
            if catalog.travel_is_free_to_start or "travel" in catalog.allowed_at[place_id]:
                for next_id in sorted(catalog.locations[place_id].connections):
                    if next_id not in routes and is_unlocked(ctx, catalog.locations[next_id]):
                        routes[next_id] = (*routes[place_id], next_id)
                        further.append(next_id)
        frontier = further
    return ()
