"""Validated content as look-up tables. Arrays name a definition by its position in its catalogue, sorted by id."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from fateline.core.canonical import MAX_INTEGER
from fateline.kinds.world.rules import limits
from fateline.kinds.world.rules.content import (
    TASK_TYPES,
    Archetype,
    Building,
    Definition,
    Meter,
    Product,
    Range,
    Service,
    ServiceProduct,
    Wait,
    WorldContent,
)
from fateline.kinds.world.rules.curves import FLAT, CurveBank
from fateline.kinds.world.rules.language import Effect, GuestMeterDelta, MeterKind, ServedGuest
from fateline.kinds.world.rules.tables import NONE, Mask, ints
from fateline.kinds.world.rules.tilemap import TileMap

E = TypeVar("E", bound=Definition)
MeterName = tuple[MeterKind, str]

DANGER_POINTS = {"info": 0, "minor": 1, "major": 10, "critical": 100}


class DefinitionIndex(Mapping[str, E], Generic[E]):
    """The entries of one catalogue, sorted by id, and found by id or by position."""

    def __init__(self, entries: Iterable[E]) -> None:
        self.entries = tuple(sorted(entries, key=lambda entry: entry.id))
        self.ids = tuple(entry.id for entry in self.entries)
        self.index = {entry_id: index for index, entry_id in enumerate(self.ids)}

    def __getitem__(self, entry_id: str) -> E:
        return self.entries[self.index[entry_id]]

    def __iter__(self) -> Iterator[str]:
        return iter(self.ids)

    def __len__(self) -> int:
        return len(self.ids)


class OfferDef(NamedTuple):
    """One product, or the free service, of a building definition. NONE stands for unlimited units."""

    building_id: str
    product_id: str | None
    product: Product | None
    service_ticks: int
    initial_units: int
    capacity: int
    restock_priority: int
    effects: tuple[Effect, ...]
    tags: frozenset[str]

    @property
    def default_cents(self) -> int:
        return self.product.price.default_cents if self.product else 0

    def nearest_price(self, cents: int) -> int:
        """The nearest price that may be charged."""
        band = self.product and self.product.price
        return min(max(cents, band.minimum_cents), band.maximum_cents) if band else 0

    def nearest_stock(self, units: int | None) -> int | None:
        """The nearest stock that can be held. None is unlimited."""
        if self.initial_units == NONE:
            return None
        if units is None:
            return self.initial_units
        return units if self.capacity == NONE else min(units, self.capacity)


def profiles_of(archetype: Archetype) -> list[tuple[MeterName, Range]]:
    """The meters that an archetype carries and where each starts, in the order they are drawn."""
    found: list[tuple[MeterName, Range]] = [(("need", need.need_id), need.initial) for need in archetype.needs]
    found += [(("condition", profile.definition_id), profile.initial) for profile in archetype.conditions]
    found += [(("opinion", profile.definition_id), profile.initial) for profile in archetype.opinions]
    found += [(("preference", profile.definition_id), profile.initial) for profile in archetype.preferences]
    return found


class Meters:
    """Every guest meter, in the order of the guest table's extra columns: needs first and preferences last."""

    def __init__(self, content: WorldContent, archetypes: DefinitionIndex[Archetype]) -> None:
        needs, preferences = DefinitionIndex(content.needs).entries, DefinitionIndex(content.preferences).entries
        kinds: dict[MeterKind, Iterable[Meter]] = {
            "need": needs,
            "condition": DefinitionIndex(content.guest_conditions).entries,
            "opinion": DefinitionIndex(content.opinions).entries,
            "preference": preferences,
        }
        self.definitions = {(kind, meter.id): meter for kind, meters in kinds.items() for meter in meters}
        self.names: tuple[MeterName, ...] = tuple(self.definitions)
        self.index = {name: index for index, name in enumerate(self.names)}
        self.needs, self.preferences = needs, preferences
        self.need_columns = slice(0, len(needs))
        self.preference_columns = slice(len(self.names) - len(preferences), None)
        # A meter that a guest does not have stays at its minimum.
        self.minimum = ints(meter.minimum for meter in self.definitions.values())
        self.maximum = ints(meter.maximum for meter in self.definitions.values())
        self.carried: Mask = np.zeros((len(self.names), len(archetypes)), dtype=np.bool_)
        for column, archetype in enumerate(archetypes.entries):
            self.carried[[self.index[name] for name, _ in profiles_of(archetype)], column] = True

        profiles = [{profile.need_id: profile for profile in entry.needs} for entry in archetypes.entries]
        pairs = [listed.get(need.id) for need in needs for listed in profiles]
        self.drift = CurveBank([pair.drift_by_current_value if pair else FLAT for pair in pairs])
        self.utility = CurveBank([pair.utility_by_current_value if pair else FLAT for pair in pairs])
        # Adding an archetype to this gives the position of its curve for each need, in either bank.
        self.first_curve = np.arange(len(needs), dtype=np.int64)[:, None] * len(archetypes)
        self.satisfied = ints(need.satisfied_at_or_above for need in needs)[:, None]
        critical = ints(need.critical_below for need in needs)[:, None]
        self.critical = np.where(self.carried[self.need_columns], critical, -MAX_INTEGER)

    def bounds(self, meter: int) -> tuple[int, int]:
        return self.minimum.item(meter), self.maximum.item(meter)

    def raised_by(self, offer_def: OfferDef) -> tuple[bool, ...]:
        """For each need, whether buying this raises it."""
        raised = {
            effect.definition_id
            for effect in offer_def.effects
            if isinstance(effect, GuestMeterDelta) and effect.meter == "need" and effect.delta > 0
            if isinstance(effect.guests, ServedGuest)
        }
        return tuple(need.id in raised for need in self.needs)

    def attracted_by(self, offer_def: OfferDef) -> tuple[bool, ...]:
        """For each preference, whether this offer suits it."""
        return tuple(not offer_def.tags.isdisjoint(preference.target_tags) for preference in self.preferences)


class Weights:
    """The weight that each archetype gives to each term of an offer's score."""

    def __init__(self, archetypes: tuple[Archetype, ...]) -> None:
        self.taste = ints(entry.preference_utility_per_point for entry in archetypes)
        self.quality = ints(entry.quality_utility_per_point for entry in archetypes)
        self.looks = ints(entry.attractiveness_utility_per_point for entry in archetypes)
        self.travel = ints(entry.travel_penalty_per_cost for entry in archetypes)
        self.wait = ints(entry.queue_penalty_per_tick for entry in archetypes)
        self.danger = ints(entry.safety_penalty_per_point for entry in archetypes)
        self.switch_threshold = ints(entry.switch_threshold_utility for entry in archetypes)
        self.price = CurveBank([entry.price_resistance for entry in archetypes])
        self.price_curves = np.arange(len(archetypes), dtype=np.int64)[:, None]
        # NONE for those who leave when nothing is on offer.
        self.fallback_wait = ints(
            max(0, e.fallback.ticks) if isinstance(e.fallback, Wait) else NONE for e in archetypes
        )


class Catalog:
    """The content that the start scenario can use, indexed for play."""

    def __init__(self, content: WorldContent) -> None:
        self.content = content
        self.scenario = scenario = DefinitionIndex(content.scenarios)[content.start_scenario_id]
        self.terrain = DefinitionIndex(content.terrain)
        self.scenery = DefinitionIndex(content.scenery)
        self.products = DefinitionIndex(content.products)
        self.buildings = DefinitionIndex(content.buildings)
        self.archetypes = DefinitionIndex(content.guest_archetypes)
        self.roles = DefinitionIndex(content.staff_roles)
        self.incidents = DefinitionIndex(content.incidents)
        self.policies = DefinitionIndex(content.policies)
        self.achievements = DefinitionIndex(content.achievements)
        self.objectives = DefinitionIndex(entry for entry in content.objectives if entry.id in scenario.objective_ids)
        self.failures = DefinitionIndex(entry for entry in content.failures if entry.id in scenario.failure_ids)

        self.tiles = TileMap(DefinitionIndex(content.maps)[scenario.map_id], self.terrain)
        self.offer_limit = limits.offers_on(self.tiles.size)
        self.meters = Meters(content, self.archetypes)
        self.weights = Weights(self.archetypes.entries)
        self.offer_defs = {entry.id: self._offer_defs_of(entry) for entry in self.buildings.entries}
        self.building_limits = {limit.definition_id: limit.maximum for limit in scenario.building_limits}
        self.staff_limits = {limit.definition_id: limit.maximum for limit in scenario.staff_limits}
        self.pool = sorted(scenario.guest_spawning.pool, key=lambda entry: entry.archetype_id)
        self.work_rates = {
            role.id: {rate.task_type: rate.effort_per_tick for rate in role.work_rates} for role in self.roles.entries
        }

        incidents = self.incidents.entries
        self.danger_points = ints(DANGER_POINTS[entry.severity] for entry in incidents)
        self.is_litter: Mask = np.array([entry.kind == "litter" for entry in incidents], dtype=np.bool_)
        self.cooldowns = ints(entry.cooldown_ticks for entry in incidents)
        self.resolver_types = ints(
            TASK_TYPES.index(entry.resolver_task_type) if entry.resolver_task_type else NONE for entry in incidents
        )

    def _offer_defs_of(self, building: Building) -> tuple[OfferDef, ...]:
        service = building.operation
        if not isinstance(service, Service):
            return ()
        tags = frozenset(building.tags)
        if not service.products:
            ticks = service.base_service_ticks
            return (OfferDef(building.id, None, None, ticks, NONE, NONE, 0, service.effects, tags),)

        def offer_def(sold: ServiceProduct) -> OfferDef:
            product = self.products[sold.product_id]
            return OfferDef(
                building_id=building.id,
                product_id=product.id,
                product=product,
                service_ticks=service.base_service_ticks if sold.service_ticks is None else sold.service_ticks,
                initial_units=NONE if sold.initial_units is None else sold.initial_units,
                capacity=NONE if sold.capacity is None else sold.capacity,
                restock_priority=sold.restock_task_priority,
                effects=service.effects + product.effects,
                tags=tags.union(product.tags),
            )

        return tuple(offer_def(sold) for sold in sorted(service.products, key=lambda sold: sold.product_id))

    def offers_used(self, definition_ids: Iterable[str]) -> int:
        """How much of the map's limit on offers these buildings take."""
        return sum(max(1, len(self.offer_defs[definition_id])) for definition_id in definition_ids)
