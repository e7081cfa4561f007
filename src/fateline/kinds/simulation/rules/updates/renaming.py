"""Applies declared renames to every id that a state holds, including those inside flags and the ids of instances."""

import re
from collections.abc import Iterable, Mapping
from functools import partial
from typing import TypeVar

from msgspec.structs import astuple, replace

from fateline.core.epochs import FOREVER, Pinned
from fateline.core.findings import quoted
from fateline.core.renames import Renames
from fateline.kinds.simulation.rules.actions.living import new_home
from fateline.kinds.simulation.rules.catalog import Catalog
from fateline.kinds.simulation.rules.content import Effect, Modifier
from fateline.kinds.simulation.rules.rewards import WORLD_FLAGS
from fateline.kinds.simulation.rules.state import Actor, CarriedChain, Credential, PlanEntry, QueuedEvent, State, World
from fateline.kinds.simulation.rules.updates.references import DOMAINS, defined, is_target_in, rename_ids
from fateline.kinds.simulation.rules.updates.survey import ACHIEVED, ATTENDED, PREFIXES, UNLOCKED, named_by

V = TypeVar("V")

_SYSTEM_SOURCES = ("goal", "opportunity", "project")
_OWN_FLAGS = {UNLOCKED: ("course", "location"), ACHIEVED: ("achievement",), ATTENDED: ("course",)}
_BUSINESSES = "player.businesses."


def scheduled_by(entry: QueuedEvent) -> tuple[str, int] | None:
    """The event that scheduled an entry, and the week in which it did."""
    head = entry.id.removesuffix(f"-{entry.event_id}-{entry.due_week}")
    found = re.fullmatch(r"scheduled-(.+)-([0-9]{1,16})-[0-9]+-[0-9]+", head)
    return found and (found[1], int(found[2]))


def renamed_state(catalog: Catalog, state: State, renames: Renames) -> State:
    """Changes the private `state`, and returns the rest of the result. Raises `Pinned` if progress would be merged."""
    return _Renaming(catalog, renames).state(state) if renames else state


def renamed_chains(chains: Iterable[CarriedChain], renames: Renames) -> tuple[CarriedChain, ...]:
    """Once each and in order. A profile keeps a chain under each name that it has had, and the furthest counts."""
    named = ((chain, renames("chain", chain.chain_id)) for chain in chains)
    renamed = (replace(chain, chain_id=name) for chain, name in named if name)
    return tuple({(c.campaign_id, c.chain_id): c for c in sorted(renamed, key=astuple)}.values())


class _Renaming:
    def __init__(self, catalog: Catalog, renames: Renames) -> None:
        self._catalog, self._renames = catalog, renames

    def state(self, state: State) -> State:
        world, player = state.world, state.actors[0]
        rivals = self._by_name("rival", {rival.identity.actor_id: rival for rival in state.actors[1:]})
        for name, rival in rivals.items():
            rival.identity = replace(rival.identity, actor_id=name, name=name)
        state = replace(state, actors=(player, *rivals.values()))
        self._by_name("chain", world.chains)
        self._by_name("goal", {progress.definition_id: progress for progress in world.goals})
        waiting = {pending.id: pending.event_id for pending in world.pending}
        plan = [self._answer(entry, waiting) for entry in state.plan]
        before, new_ids = _instances(state), self._world(world)
        for actor in state.actors:
            self._actor(actor)
        for domain in DOMAINS:
            rename_ids(state, domain, partial(self._or_start, domain))
        world.openings = tuple({opening.job_id: opening for opening in world.openings}.values())
        gone = before - new_ids.keys() - _instances(state)
        kept = (self._planned(entry, new_ids) for entry in plan if entry.target_id not in gone)
        return replace(state, plan=tuple(filter(None, kept)))

    def _kept(self, domain: str, name: str) -> str:
        return self._renames(domain, name) or name

    def _or_start(self, domain: str, name: str) -> str | None:
        """Nobody can be without a place, a home or a background."""
        scenario = self._catalog.scenario
        start = {"location": scenario.starting_location_id, "housing": scenario.starting_housing_id, "background": name}
        return self._renames(domain, name) or start.get(domain)

    def _by_name(self, domain: str, values: Mapping[str, V], prefix: str = "") -> dict[str, V]:
        origins: dict[str, str] = {}
        for old in values:
            if (new := self._renames(domain, prefix + old)) is not None and origins.setdefault(new, old) != old:
                why = f"the game has both the {domain} {quoted(origins[new])} and {quoted(old)}, which are now one"
                raise Pinned(why, advice='name one of them under "dropped" instead', wait=FOREVER)
        return {new.removeprefix(prefix): values[old] for new, old in origins.items()}

    def _world(self, world: World) -> dict[str, str]:
        """Returns the new id of each decision and offer that is left."""
        renames, new_ids = self._renames, {}
        for pending in world.pending:
            if event := renames("event", pending.event_id):
                new_ids[pending.id] = pending.id.replace(f"pending-{pending.event_id}-", f"pending-{event}-", 1)
        for offer in world.offers:
            if name := renames("opportunity", offer.definition_id):
                new_ids[offer.id] = offer.id.replace(offer.definition_id, name, 1)
        world.pending = tuple(
            replace(
                each,
                id=new_ids.get(each.id, each.id),
                available_choice_ids=tuple(renames.part("choice", each.event_id, c) for c in each.available_choice_ids),
            )
            for each in world.pending
        )
        world.offers = tuple(replace(offer, id=new_ids.get(offer.id, offer.id)) for offer in world.offers)
        world.queue = tuple(map(self._queued, world.queue))
        world.flags = self._by_name("flag", world.flags, WORLD_FLAGS)
        npcs = self._by_name("character", {npc.id: npc for npc in world.npcs}).items()
        world.npcs = tuple(replace(npc, id=name, definition_id=name) for name, npc in npcs)
        world.starting_location_id = self._kept("location", world.starting_location_id)
        world.headline_id = world.headline_id and renames("headline", world.headline_id)
        world.headline_pool = tuple(dict.fromkeys(self._kept("headline", name) for name in world.headline_pool))
        if end := world.resolution:
            met, failed = (sorted(self._kept("goal", g) for g in each) for each in (end.goals_met, end.goals_failed))
            world.resolution = replace(end, goals_met=tuple(met), goals_failed=tuple(failed))
        return new_ids

    def _queued(self, entry: QueuedEvent) -> QueuedEvent:
        if origin := scheduled_by(entry):
            middle = entry.id[len(f"scheduled-{origin[0]}") : -len(f"{entry.event_id}-{entry.due_week}")]
            source, event = self._kept("event", origin[0]), self._kept("event", entry.event_id)
            entry = replace(entry, id=f"scheduled-{source}{middle}{event}-{entry.due_week}")
        return replace(entry, chain_id=entry.chain_id and self._renames("chain", entry.chain_id))

    def _answer(self, entry: PlanEntry, waiting: Mapping[str, str]) -> PlanEntry:
        event, choice = waiting.get(entry.target_id or ""), entry.parameters.get("choiceId")
        if event is None or not isinstance(choice, str):
            return entry
        return replace(entry, parameters=entry.parameters | {"choiceId": self._renames.part("choice", event, choice)})

    def _planned(self, entry: PlanEntry, new_ids: Mapping[str, str]) -> PlanEntry | None:
        if not entry.target_id:
            return entry
        domain = next((domain for domain in DOMAINS if is_target_in(entry, domain)), None)
        target = self._renames(domain, entry.target_id) if domain else new_ids.get(entry.target_id, entry.target_id)
        return replace(entry, target_id=target) if target else None

    def _actor(self, actor: Actor) -> None:
        catalog, home = self._catalog, actor.home
        actor.skills = self._by_name("skill", actor.skills)
        actor.reputation = self._by_name("reputation", actor.reputation)
        actor.counters = self._by_name("counter", actor.counters)
        flags = self._by_name("flag", actor.flags)
        actor.flags = {}
        for old, value in flags.items():
            for new in self._own_flags(old):
                actor.flags[new] = actor.flags.get(new) or value
        actor.history = tuple(
            replace(
                past,
                employer_id=self._kept("employer", past.employer_id),
                end_reason=self._renames.part("dismissal", past.job_id, past.end_reason),
            )
            for past in actor.history
        )
        actor.effects = tuple(map(self._effect, actor.effects))
        actor.credentials = tuple(map(self._credential, actor.credentials))
        if self._renames("housing", home.definition_id) is None:
            start = new_home(catalog.housing[catalog.scenario.starting_housing_id], home.moved_in_week)
            owed = ("rent_due_week", "overdue_rent_cents", "missed_payments", "eviction_stage")
            actor.home = replace(start, definition_id=home.definition_id, **{f: getattr(home, f) for f in owed})

    def _own_flags(self, flag: str) -> Iterable[str]:
        """A course and a place with one id share the flag that unlocks them, so it may become two."""
        prefix = next((prefix for prefix in _OWN_FLAGS if flag.startswith(prefix)), None)
        if prefix is None:
            return (flag,)
        name = flag.removeprefix(prefix)
        now = {domain: self._renames(domain, name) for domain in _OWN_FLAGS[prefix]}
        if all(new == name for new in now.values()):
            return (flag,)
        return [prefix + new for domain, new in now.items() if new and new in defined(self._catalog, domain)]

    def _effect(self, effect: Effect) -> Effect:
        effect = replace(effect, modifiers=tuple(map(self._modifier, effect.modifiers)))
        old, week, key = effect.source_id, effect.applied_week, effect.description_key
        prefix = effect.id.removesuffix(f":{old}:{week}")
        domains = _SYSTEM_SOURCES if effect.source_kind == "system" else (effect.source_kind,)
        if prefix == effect.id or effect.source_kind not in ("system", "event", "course"):
            return effect
        sources = [defined(self._catalog, domain).get(self._kept(domain, old)) for domain in domains]
        # A goal, an offer and a project may share an id, and then the key of the text tells them apart.
        known = [each for each in sources if each is not None]
        known.sort(key=lambda each: each.description_key.replace(each.id, old) != key.replace(each.id, old))
        if not known:
            return replace(effect, visible=False) if any(self._renames(d, old) is None for d in domains) else effect
        source = known[0]
        return replace(
            effect, id=f"{prefix}:{source.id}:{week}", source_id=source.id, description_key=source.description_key
        )

    def _modifier(self, modifier: Modifier) -> Modifier:
        if (name := named_by(modifier.target)) and name[0] in PREFIXES:
            return replace(modifier, target=PREFIXES[name[0]] + self._kept(*name))
        if modifier.target.startswith(_BUSINESSES):
            business, _, figure = modifier.target.removeprefix(_BUSINESSES).rpartition(".")
            return replace(modifier, target=f"{_BUSINESSES}{self._kept('business', business)}.{figure}")
        return modifier

    def _credential(self, held: Credential) -> Credential:
        tail = f"-{'credential' if held.course_id else held.level}-{held.awarded_week}"
        old = held.id.removesuffix(tail)
        domains = ("course",) if held.course_id else ("event", "course", *_SYSTEM_SOURCES)
        new = next((new for domain in domains if (new := self._kept(domain, old)) != old), None)
        return held if new is None else replace(held, id=new + tail)


def _instances(state: State) -> set[str]:
    """The ids of all that a plan can name and that is not a definition."""
    player, world = state.actors[0], state.world
    owned = [each.instance_id for each in player.inventory]
    owned += [each.instance_id for each in player.projects] + [each.instance_id for each in player.businesses]
    return {*owned, *(each.id for each in world.pending), *(each.id for each in world.offers)}
