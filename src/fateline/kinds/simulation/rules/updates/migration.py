"""A campaign's migration: steps that rename or remove the content ids in saves of one earlier version."""

from collections.abc import Mapping

from msgspec.structs import replace

from fateline.core.canonical import Json
from fateline.core.reasons import GameError
from fateline.core.renames import Renames
from fateline.kinds.simulation.rules.catalog import Catalog
from fateline.kinds.simulation.rules.context import WeekContext
from fateline.kinds.simulation.rules.document import Default, Migration, Remap, Remove
from fateline.kinds.simulation.rules.state import Actor, PlanEntry, State
from fateline.kinds.simulation.rules.systems.new_week import unanswerable
from fateline.kinds.simulation.rules.updates.decoding import parse_state
from fateline.kinds.simulation.rules.updates.fitting import drop_leftovers, sync_with_content
from fateline.kinds.simulation.rules.updates.references import (
    Rename,
    is_target_in,
    rename_ids,
    unresolved,
)
from fateline.kinds.simulation.rules.updates.renaming import renamed_state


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
        drop_leftovers(actor)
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
    sync_with_content(catalog, state)
    lapsed = {pending.id for pending in unanswerable(WeekContext(catalog, state.actors, world))}
    world.pending = tuple(pending for pending in world.pending if pending.id not in lapsed)
    return replace(state, plan=_without_targets(state.plan, lapsed))
