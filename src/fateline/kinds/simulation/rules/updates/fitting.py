"""Decodes a stored state, and fits one to other content. A replay repeats the fitting, so its results never change."""

from collections.abc import Collection, Iterator, Mapping

import msgspec
from msgspec.structs import replace

from fateline.core.canonical import Json
from fateline.core.reasons import GameError
from fateline.core.renames import Renames
from fateline.kinds.simulation.rules.catalog import Catalog
from fateline.kinds.simulation.rules.content import Event, Named
from fateline.kinds.simulation.rules.context import WeekContext
from fateline.kinds.simulation.rules.defaults import ACTION_TYPES, MAX_PLAN_ENTRIES, PLAYER_ID
from fateline.kinds.simulation.rules.document import Default, Migration, Remap, Remove
from fateline.kinds.simulation.rules.new_game import new_character
from fateline.kinds.simulation.rules.state import Actor, GoalProgress, PlanEntry, State
from fateline.kinds.simulation.rules.stats import ATTRIBUTES, NEEDS
from fateline.kinds.simulation.rules.systems.decay import is_item_effect
from fateline.kinds.simulation.rules.systems.new_week import unanswerable
from fateline.kinds.simulation.rules.updates.references import (
    DOMAINS,
    Rename,
    defined,
    is_target_in,
    rename_ids,
    unresolved,
)
from fateline.kinds.simulation.rules.updates.renaming import renamed_state
from fateline.kinds.simulation.rules.updates.survey import Name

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


def _refuse(code: str, faults: Iterator[str | None]) -> None:
    if fault := next(filter(None, faults), None):
        raise GameError(code, fault)


def _unplayable(catalog: Catalog, state: State) -> Iterator[str | None]:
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
    _refuse("invalid_state", _unplayable(catalog, state))
    return state


def known_targets(catalog: Catalog, state: State) -> tuple[Name, ...]:
    """The definitions that the plan names. It may name ids that never existed, too."""
    return tuple(name for name in _targets(state) if name[1] in defined(catalog, name[0]))


def _targets(state: State) -> Iterator[Name]:
    for domain in DOMAINS:
        yield from ((domain, e.target_id) for e in state.plan if e.target_id and is_target_in(e, domain))


def declared_state(catalog: Catalog, state: State, renames: Renames) -> State:
    """A private state under the names of the new content, and without what was dropped."""
    state = renamed_state(catalog, state, renames)
    for actor in state.actors if renames else ():
        _drop_leftovers(actor)
    return state


def adopt_state(catalog: Catalog, strings: Mapping[str, str], state: State, planned: Collection[Name]) -> State:
    """Fit a private state to new content, if all that it refers to exists. `planned` are its old `known_targets`."""
    _refuse("content_incompatible", (unresolved(catalog, state, domain) for domain in DOMAINS))
    _refuse("content_incompatible", _unplayable(catalog, state))
    for domain, name in _targets(state):
        if (domain, name) in planned and name not in defined(catalog, domain):
            raise GameError("content_incompatible", f'the {domain} "{name}", which is in the plan, does not exist')
    _sync_with_content(catalog, state)
    player = state.actors[0]
    keys = [effect.description_key for effect in player.effects if effect.visible]
    keys += [held.label_key for held in player.credentials]
    _refuse("content_incompatible", (f'the text "{key}" does not exist' for key in keys if key not in strings))
    _refuse("content_incompatible", _unplayable(catalog, state))
    return state


def migrate_state(
    catalog: Catalog, strings: Mapping[str, str], migration: Migration, was: Renames, data: Json
) -> State:
    state = parse_state(data, "migration_failed")
    for step in migration.steps:
        if isinstance(step, Remap | Remove):
            state = _apply_step(state, step)
        elif isinstance(step, Default):
            for actor in state.actors if step.domain == "housing" else ():
                actor.home.definition_id = actor.home.definition_id or step.id
        elif fault := unresolved(catalog, state := renamed_state(catalog, state, was), step.domain):
            raise GameError("migration_failed", fault)
    state = renamed_state(catalog, state, was)
    if fault := unresolved(catalog, state, "housing"):
        raise GameError("migration_failed", f"{fault}, and no default step gives another")
    state = _drop_unplayable(catalog, state)
    for actor in state.actors:
        _drop_leftovers(actor)
        actor.effects = tuple(e if e.description_key in strings else replace(e, visible=False) for e in actor.effects)
    return state


def migration_renames(migration: Migration | None) -> Renames:
    steps = migration.steps if migration else ()
    return Renames(*({str(step.domain): _changes(step)} for step in steps if isinstance(step, Remap | Remove)))


def _changes(step: Remap | Remove) -> Mapping[str, str | None]:
    return step.map if isinstance(step, Remap) else dict.fromkeys(step.ids)


def _apply_step(state: State, step: Remap | Remove) -> State:
    changes = _changes(step)

    def rename(old: str) -> str | None:
        return changes.get(old, old)

    instances = _instance_ids(state)
    rename_ids(state, step.domain, rename)
    for actor in state.actors:
        _rename_derived(actor, step.domain, rename)
    plan = _without_targets(state.plan, instances - _instance_ids(state))
    moved = [(e, rename(e.target_id) if is_target_in(e, step.domain) and e.target_id else e.target_id) for e in plan]
    kept = [replace(entry, target_id=target) for entry, target in moved if target or not entry.target_id]
    return replace(state, plan=tuple(kept))


def _rename_derived(actor: Actor, domain: str, rename: Rename) -> None:
    """Rename the ids inside other values: the flag of an unlocked course, and the source of an effect."""
    for flag in sorted(actor.flags) if domain == "course" else ():
        if flag.startswith("unlocked:") and (new := rename(flag.removeprefix("unlocked:"))):
            actor.flags.setdefault(f"unlocked:{new}", actor.flags[flag])
    actor.effects = tuple(
        replace(effect, source_id=rename(effect.source_id) or effect.source_id)
        if effect.source_kind == domain != "item"
        else effect
        for effect in actor.effects
    )


def _instance_ids(state: State) -> set[str]:
    return {owned.instance_id for owned in state.actors[0].inventory} | {pending.id for pending in state.world.pending}


def _without_targets(plan: tuple[PlanEntry, ...], gone: set[str]) -> tuple[PlanEntry, ...]:
    return tuple(entry for entry in plan if entry.target_id not in gone)


def _drop_unplayable(catalog: Catalog, state: State) -> State:
    """Drop or replace what the new content lacks and no migration step can name, so that play can go on."""
    rivals = [rival for rival in state.actors[1:] if rival.identity.actor_id in catalog.rivals]
    state = replace(state, actors=(state.actors[0], *rivals))
    world, start = state.world, catalog.scenario.starting_location_id
    rename_ids(state, "location", lambda name: name if name in catalog.locations else start)
    rename_ids(state, "goal", lambda name: name if name in catalog.goals else None)
    rename_ids(state, "opportunity", lambda name: name if name in catalog.opportunities else None)
    rename_ids(state, "achievement", lambda name: name if name in catalog.achievements else None)
    world.openings = tuple({opening.job_id: opening for opening in world.openings}.values())
    _sync_with_content(catalog, state)
    lapsed = {pending.id for pending in unanswerable(WeekContext(catalog, state.actors, world))}
    world.pending = tuple(pending for pending in world.pending if pending.id not in lapsed)
    return replace(state, plan=_without_targets(state.plan, lapsed))


def _drop_leftovers(actor: Actor) -> None:
    """Keep one active enrollment a course, and drop the effects of removed items."""
    oldest = {each.course_id: each for each in reversed(actor.enrollments) if each.status == "active"}
    actor.enrollments = tuple(e for e in actor.enrollments if e.status != "active" or e is oldest[e.course_id])
    owned = {possession.instance_id for possession in actor.inventory}
    actor.effects = tuple(effect for effect in actor.effects if not is_item_effect(effect) or effect.source_id in owned)


def _sync_with_content(catalog: Catalog, state: State) -> None:
    """Add new characters, goals and choices, and refresh the values that the state copied from definitions."""
    world, known = state.world, {npc.id: npc for npc in state.world.npcs}
    world.npcs = tuple(known.get(npc.id) or new_character(npc) for npc in catalog.npcs.values())
    if world.resolution is None:
        pursued = {progress.definition_id for progress in world.goals}
        added = [goal_id for goal_id in dict.fromkeys(catalog.scenario.goal_ids) if goal_id not in pursued]
        world.goals += tuple(GoalProgress(goal_id, "active", False, 0) for goal_id in added)
    if world.starting_location_id not in catalog.locations:
        world.starting_location_id = catalog.scenario.starting_location_id
    world.headline_pool = tuple(name for name in world.headline_pool if name in catalog.headlines)
    world.pending = tuple(
        replace(pending, available_choice_ids=tuple(choice.id for choice in event.choices))
        if (event := catalog.events.get(pending.event_id))
        else pending
        for pending in world.pending
    )
    for actor in state.actors:
        _refresh_copies(catalog, actor)


def _refresh_copies(catalog: Catalog, actor: Actor) -> None:
    if actor.employment and (job := catalog.jobs.get(actor.employment.job_id)):
        actor.employment.employer_id = job.employer_id
    actor.home.landlord_npc_id = catalog.housing[actor.home.definition_id].landlord_npc_id
    actor.credentials = tuple(
        replace(held, label_key=course.name_key) if (course := catalog.courses.get(held.course_id)) else held
        for held in actor.credentials
    )
    sources: Mapping[str, Mapping[str, Event | Named | None]] = {
        "event": catalog.events,
        "course": catalog.courses,
        "item": {owned.instance_id: catalog.items.get(owned.definition_id) for owned in actor.inventory},
    }
    actor.effects = tuple(
        replace(effect, description_key=source.description_key)
        if (source := sources.get(effect.source_kind, {}).get(effect.source_id))
        else effect
        for effect in actor.effects
    )
