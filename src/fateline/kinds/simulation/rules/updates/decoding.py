"""Decodes a stored state, and refuses one that could not be played."""

from collections.abc import Iterator

import msgspec

from fateline.core.canonical import Json
from fateline.core.reasons import GameError
from fateline.kinds.simulation.rules.catalog import Catalog
from fateline.kinds.simulation.rules.context import WeekContext
from fateline.kinds.simulation.rules.defaults import ACTION_TYPES, MAX_PLAN_ENTRIES, PLAYER_ID
from fateline.kinds.simulation.rules.state import State
from fateline.kinds.simulation.rules.stats import ATTRIBUTES, NEEDS
from fateline.kinds.simulation.rules.systems.new_week import unanswerable
from fateline.kinds.simulation.rules.updates.references import (
    unresolved,
)

_ESSENTIAL = ("housing", "location", "goal", "opportunity")
"""Play cannot go on without these definitions. It passes over a missing job, course, item or event."""


def parse_state(data: Json, code: str) -> State:
    try:
        state = msgspec.convert(data, State)
    except msgspec.ValidationError as error:
        raise GameError(code, str(error).replace("`", "")) from None
    for actor in state.actors:
        if set(actor.needs) != set(NEEDS) or set(actor.attributes) != set(ATTRIBUTES):
            raise GameError(code, "the needs or attributes are not the ones that every actor has")
        if actor.committed_time_units + actor.spent_time_units > actor.total_time_units:
            raise GameError(code, "more time is used than the week has")
    actor_ids = [actor.identity.actor_id for actor in state.actors]
    if actor_ids[0] != PLAYER_ID or len(set(actor_ids)) < len(actor_ids):
        raise GameError(code, "the actors are not the player followed by distinct rivals")
    if len(state.plan) > MAX_PLAN_ENTRIES or any(e.type not in (*ACTION_TYPES, "custom") for e in state.plan):
        raise GameError(code, "the plan is not one that could have been made")
    return state


def refuse(code: str, faults: Iterator[str | None]) -> None:
    if fault := next(filter(None, faults), None):
        raise GameError(code, fault)


def unplayable(catalog: Catalog, state: State) -> Iterator[str | None]:
    yield from (unresolved(catalog, state, domain) for domain in _ESSENTIAL)
    for rival in state.actors[1:]:
        if rival.identity.actor_id not in catalog.rivals:
            yield f'the rival "{rival.identity.actor_id}" does not exist'
    for pending in state.world.pending:
        event = catalog.events.get(pending.event_id)
        if event is None or not {choice.id for choice in event.choices} >= set(pending.available_choice_ids):
            yield f'the event "{pending.event_id}" no longer has the choices that are waiting'
    if lapsed := unanswerable(WeekContext(catalog, state.actors, state.world)):
        yield f'there is no way to answer the event "{lapsed[0].event_id}"'


def decode_state(catalog: Catalog, data: Json) -> State:
    state = parse_state(data, "invalid_state")
    refuse("invalid_state", unplayable(catalog, state))
    return state
