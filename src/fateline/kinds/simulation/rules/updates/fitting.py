"""Fits a state to other content. A replay repeats this, so its results never change."""

from collections.abc import Collection, Iterator, Mapping

from msgspec.structs import replace

from fateline.core.reasons import GameError
from fateline.core.renames import Renames
from fateline.kinds.simulation.rules.catalog import Catalog
from fateline.kinds.simulation.rules.content import Event, Named
from fateline.kinds.simulation.rules.new_game import new_character
from fateline.kinds.simulation.rules.state import Actor, GoalProgress, State
from fateline.kinds.simulation.rules.systems.decay import is_item_effect
from fateline.kinds.simulation.rules.updates.decoding import refuse, unplayable
from fateline.kinds.simulation.rules.updates.references import (
    DOMAINS,
    defined,
    is_target_in,
    unresolved,
)
from fateline.kinds.simulation.rules.updates.renaming import renamed_state
from fateline.kinds.simulation.rules.updates.survey import Name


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
        drop_leftovers(actor)
    return state


def adopt_state(catalog: Catalog, strings: Mapping[str, str], state: State, planned: Collection[Name]) -> State:
    """Fit a private state to new content, if all that it refers to exists. `planned` are its old `known_targets`."""
    refuse("content_incompatible", (unresolved(catalog, state, domain) for domain in DOMAINS))
    refuse("content_incompatible", unplayable(catalog, state))
    for domain, name in _targets(state):
        if (domain, name) in planned and name not in defined(catalog, domain):
            raise GameError("content_incompatible", f'the {domain} "{name}", which is in the plan, does not exist')
    sync_with_content(catalog, state)
    player = state.actors[0]
    keys = [effect.description_key for effect in player.effects if effect.visible]
    keys += [held.label_key for held in player.credentials]
    refuse("content_incompatible", (f'the text "{key}" does not exist' for key in keys if key not in strings))
    refuse("content_incompatible", unplayable(catalog, state))
    return state


def drop_leftovers(actor: Actor) -> None:
    """Keep one active enrollment a course, and drop the effects of removed items."""
    oldest = {each.course_id: each for each in reversed(actor.enrollments) if each.status == "active"}
    actor.enrollments = tuple(e for e in actor.enrollments if e.status != "active" or e is oldest[e.course_id])
    owned = {possession.instance_id for possession in actor.inventory}
    actor.effects = tuple(effect for effect in actor.effects if not is_item_effect(effect) or effect.source_id in owned)


def sync_with_content(catalog: Catalog, state: State) -> None:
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
