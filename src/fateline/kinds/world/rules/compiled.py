"""A campaign's conditions and effect lists, compiled to closures."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from fateline.kinds.world.rules.catalog import Catalog
from fateline.kinds.world.rules.conditions import Test, compile_condition, compile_metric
from fateline.kinds.world.rules.effects import Effects
from fateline.kinds.world.rules.language import Condition, Effect
from fateline.kinds.world.rules.layout import Layout
from fateline.kinds.world.rules.state import World

_CELLS_OF_CACHED_LAYOUTS = 2**16


class Roll(NamedTuple):
    """An incident that can start by chance."""

    definition: int
    scope: str
    trigger: Test
    chance: int
    weight: int


class Script:
    """Incidents are indexed by position, and everything else by id."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog

        def test(condition: Condition) -> Test:
            return compile_condition(condition, catalog)

        def effects(listed: Iterable[Effect]) -> Effects:
            return Effects(listed, catalog)

        wares = [ware for wares in catalog.wares.values() for ware in wares]
        self.on_sale = {(ware.building_id, ware.product_id): effects(ware.effects) for ware in wares}

        incidents = list(enumerate(catalog.incidents.entries))
        self.on_start = [effects(entry.on_start) for _, entry in incidents]
        self.on_resolve = [effects(entry.on_resolve) for _, entry in incidents]
        self.resolves_when = {
            i: test(entry.resolution_condition) for i, entry in incidents if entry.resolution_condition
        }
        self.rolls = [
            Roll(index, e.roll_scope, test(e.trigger_condition), e.roll_chance_basis_points, e.selection_weight)
            for index, e in incidents
            if e.trigger_condition and e.selection_weight > 0
        ]
        self.is_rolled = np.zeros(len(incidents), dtype=np.bool_)
        self.is_rolled[[roll.definition for roll in self.rolls]] = True

        objectives, failures = catalog.objectives.entries, catalog.failures.entries
        self.completion = {entry.id: test(entry.completion) for entry in objectives}
        self.progress = {e.id: compile_metric(e.progress_metric, catalog) for e in objectives if e.progress_metric}
        self.on_completed = {entry.id: effects(entry.on_completed) for entry in objectives}
        self.fails_when = {entry.id: test(entry.condition) for entry in failures}
        self.on_triggered = {entry.id: effects(entry.on_triggered) for entry in failures}
        self.earned_when = {entry.id: test(entry.condition) for entry in catalog.achievements.entries}

        self.schedule: dict[int, list[tuple[int, Test]]] = {}
        for index, change in sorted(enumerate(catalog.scenario.scheduled_changes), key=lambda item: -item[1].priority):
            self.schedule.setdefault(change.due_tick, []).append((index, test(change.condition)))
        self.scenario_effects = lru_cache(64)(self._scenario_effects)

        # A live state holds its own layout. This serves those that have just been decoded.
        self._layouts = lru_cache(max(2, _CELLS_OF_CACHED_LAYOUTS // max(catalog.ground.size, 512)))(
            partial(Layout, catalog)
        )

    def _scenario_effects(self, changes: tuple[int, ...], policies: frozenset[str]) -> Effects:
        """These scheduled changes and then these policies, as one list."""
        listed = [effect for index in changes for effect in self.catalog.scenario.scheduled_changes[index].effects]
        listed += [effect for policy in sorted(policies) for effect in self.catalog.policies[policy].while_active]
        return Effects(listed, self.catalog)

    def layout_of(self, world: World) -> Layout:
        return world.layout or self._layouts(world.placements, world.sites)
