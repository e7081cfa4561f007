"""Brings up to date what a state copied from its content. Agreed pay, rent and prices, and timed effects, stay."""

from msgspec.structs import replace

from fateline.kinds.simulation.rules.catalog import Catalog
from fateline.kinds.simulation.rules.content import TIERS
from fateline.kinds.simulation.rules.context import WeekContext
from fateline.kinds.simulation.rules.formulas import free_positions
from fateline.kinds.simulation.rules.new_game import new_character, new_game
from fateline.kinds.simulation.rules.state import Actor, Credential, JobOpening, QueuedEvent, State
from fateline.kinds.simulation.rules.systems.decay import is_item_effect
from fateline.kinds.simulation.rules.updates.renaming import scheduled_by


def refresh_copies(catalog: Catalog, state: State) -> None:
    world = state.world
    fresh = {actor.identity.actor_id: actor for actor in new_game(catalog, ()).actors}
    for actor in state.actors:
        start = fresh[actor.identity.actor_id]
        actor.traits = start.traits
        if actor is not state.actors[0]:
            actor.skills = start.skills | actor.skills
        _refresh_career(catalog, actor)
        _refresh_credentials(catalog, actor, world.week)
        _refresh_effects(catalog, actor)
    world.npcs = tuple(
        replace(
            new_character(npc),
            memories=tuple(
                each
                for each in npc.starting_memories
                if world.week == 1 or each.expires_at_week is None or each.expires_at_week >= world.week - 1
            ),
        )
        for npc in catalog.npcs.values()
    )
    week = WeekContext(catalog, state.actors, world)
    world.openings = tuple(filter(None, (_opening(week, each) for each in world.openings)))
    world.queue = tuple(_queued(catalog, entry) for entry in world.queue)
    fired = [name for name in world.event_cooldowns if name in catalog.events and catalog.events[name].unique]
    world.fired_unique_events += tuple(sorted(set(fired).difference(world.fired_unique_events)))


def _refresh_career(catalog: Catalog, actor: Actor) -> None:
    jobs = catalog.jobs
    actor.history = tuple(
        replace(past, employer_id=job.employer_id, tier=job.tier) if (job := jobs.get(past.job_id)) else past
        for past in actor.history
    )
    actor.applications = tuple(
        replace(sent, contested=job.contested) if (job := jobs.get(sent.job_id)) else sent
        for sent in actor.applications
    )
    tiers = [actor.highest_tier, *(past.tier for past in actor.history)]
    if actor.employment and (job := jobs.get(actor.employment.job_id)):
        tiers.append(job.tier)
    actor.highest_tier = max(tiers, key=TIERS.index)


def _refresh_credentials(catalog: Catalog, actor: Actor, now: int) -> None:
    """A course that was passed confers what it does now, as well as what it did then."""
    held = {(each.course_id, each.level) for each in actor.credentials}
    for course in filter(None, map(catalog.courses.get, actor.completed_course_ids)):
        if course.awards_credential != "none" and (course.id, course.awards_credential) not in held:
            name = f"{course.id}-credential-{now - 1}"
            actor.credentials += (Credential(name, course.id, now - 1, course.awards_credential, course.name_key),)


def _refresh_effects(catalog: Catalog, actor: Actor) -> None:
    items = {owned.instance_id: catalog.items.get(owned.definition_id) for owned in actor.inventory}
    starting = {(effect.id, effect.source_id): effect for effect in catalog.content.starting_effects}
    refreshed = []
    for effect in actor.effects:
        if not is_item_effect(effect) or not (item := items.get(effect.source_id)):
            refreshed.append(starting.get((effect.id, effect.source_id), effect))
        elif item.effects:
            refreshed.append(replace(effect, modifiers=item.effects, stacking=item.stacking))
    actor.effects = tuple(refreshed)


def _opening(week: WeekContext, opening: JobOpening) -> JobOpening | None:
    if (job := week.catalog.jobs.get(opening.job_id)) is None:
        return opening
    free, advertised = free_positions(week, job), opening.positions_available
    positions = free if free is None or advertised is None else min(free, advertised)
    return None if positions == 0 else replace(opening, contested=job.contested, positions_available=positions)


def _queued(catalog: Catalog, entry: QueuedEvent) -> QueuedEvent:
    origin = scheduled_by(entry)
    source = catalog.events.get(origin[0]) if origin else None
    return replace(entry, chain_id=source.chain_id) if source else entry
