"""What a game's past may have done on other content, where its state keeps no record."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from fateline.core.kind import Context, History, Rejected
from fateline.core.pacing import give_way
from fateline.core.renames import Renames
from fateline.core.state import ActionEntry
from fateline.kinds.world.rules import language as lang
from fateline.kinds.world.rules.actions import VERBS
from fateline.kinds.world.rules.audit import Audit
from fateline.kinds.world.rules.new_game import new_world
from fateline.kinds.world.rules.saving.records import Stored
from fateline.kinds.world.rules.state import World
from fateline.kinds.world.rules.tick import TickContext
from fateline.kinds.world.rules.updates import timeline
from fateline.kinds.world.rules.updates.outline import Epoch, Outline

_LONGEST_REPLAY = 20_000
"""In ticks."""
_DOMAIN_OF_PARAM = {"productId": "product", "zoneId": "zone"}


class Hindsight:
    """`before` is the game as its own epoch has it."""

    def __init__(self, new: Epoch, old: Outline | None, before: Stored, renames: Renames, history: History) -> None:
        self._new, self._old, self._catalog = new, old, new.catalog
        self._before, self._renames, self._history = before, renames, history

    def may_have_had(self, stored: Stored, is_wanted: Callable[[lang.Effect], object]) -> bool:
        """Whether a sale, an incident or a policy can have had such an effect yet."""
        return stored.tick > 0 and any(self._sources(stored, lambda effects: any(map(is_wanted, effects))))

    def _sources(self, stored: Stored, has_one: Callable[[Iterable[lang.Effect]], bool]) -> Iterator[bool]:
        catalog, old, counters = self._catalog, self._old, stored.counters
        products = {None, *(self._renames("product", name) for name in old.products)} if old else None
        for offer in (offer for offers in catalog.offer_defs.values() for offer in offers if has_one(offer.effects)):
            if counters["servicesCompleted"] and (products is None or offer.product_id in products):
                yield self._may_have_stood(offer.building_id)
        for incident in catalog.incidents.entries:
            if has_one(incident.on_resolve) or (counters["incidentsRaised"] and has_one(incident.on_start)):
                yield old is None or any(self._renames("incident", name) == incident.id for name in old.incidents)
        for policy in catalog.policies.entries:
            if has_one(policy.while_active):
                switch = timeline.Switch(True, lang.Ref("policy", policy.id))
                yield policy.id in stored.policies or switch in timeline.recurring_switches(catalog)
                yield switch in timeline.past_switches(catalog, stored, self._new.met_at_start)

    def _may_have_stood(self, building: str) -> bool:
        if any(self._renames("building", each.definition_id) == building for each in self._before.buildings):
            return True
        moves = [entry for entry in self._history.log if isinstance(entry, ActionEntry)]
        if all(move.action_id != "demolish" for move in moves):
            return False
        built = {str((move.params or {}).get("definitionId")) for move in moves if move.action_id == "build"}
        drawn = {each.definition_id for each in self._catalog.scenario.building_placements}
        # An earlier update may have renamed what the log names.
        names = {self._renames("building", each) for each in built}
        return building in names | drawn or not names <= {None, *self._catalog.buildings}

    def twin_of(self, stored: Stored) -> World | None:
        """The replayed game, if it has done the same. Being slow, this is only for saves, which cannot be pinned."""
        twin = None if self._history.past else self.replayed
        return twin if twin and (twin.counters, twin.finances) == (stored.counters, stored.finances) else None

    @cached_property
    def replayed(self) -> World | None:
        """The game as the same moves make it on this content, if they can be made and it goes on."""
        compiled, seed = self._new.compiled, self._history.seed
        world = new_world(compiled, Context(seed, 0))
        for entry in self._history.log:
            give_way()
            if isinstance(entry, ActionEntry) and (verb := VERBS.get(entry.action_id)):
                domains = {
                    **_DOMAIN_OF_PARAM,
                    "definitionId": "building" if entry.action_id == "build" else "staff_role",
                }
                params = dict(entry.params or {})
                params |= {k: self._renames(domains[k], str(v)) or v for k, v in params.items() if k in domains}
                if world.resolution or world.tick > _LONGEST_REPLAY:
                    return None
                if isinstance(arguments := verb.arguments(params), Rejected):
                    return None
                ctx = TickContext(compiled, world, Context(seed, entry.seq), Audit())
                if isinstance(verb.run(ctx, *arguments), Rejected):
                    return None
        return None if world.resolution else world
