"""A campaign's conditions and effect lists, compiled to closures."""

from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from fateline.kinds.world.rules.catalog import Catalog
from fateline.kinds.world.rules.conditions import Predicate, compile_condition, compile_metric
from fateline.kinds.world.rules.effects import Effects
from fateline.kinds.world.rules.layout import layout_cache


class Roll(NamedTuple):
    """An incident that can start by chance."""

    definition: int
    scope: str
    trigger: Predicate
    chance: int
    weight: int


class CompiledContent:
    """What the systems evaluate and apply. Incidents are indexed by position, and everything else by id."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        test, effects = partial(compile_condition, catalog=catalog), partial(Effects, catalog=catalog)

        offer_defs = [offer_def for offer_defs in catalog.offer_defs.values() for offer_def in offer_defs]
        self.on_sale = {(each.building_id, each.product_id): effects(each.effects) for each in offer_defs}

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

        self.schedule: dict[int, list[tuple[int, Predicate]]] = {}
        for index, change in sorted(enumerate(catalog.scenario.scheduled_changes), key=lambda item: -item[1].priority):
            self.schedule.setdefault(change.due_tick, []).append((index, test(change.condition)))
        self.scenario_effects = lru_cache(64)(self._scenario_effects)

        self.layouts = layout_cache(catalog)

    def _scenario_effects(self, changes: tuple[int, ...], policies: frozenset[str]) -> Effects:
        """The effects of these scheduled changes and then of these policies, as one list."""
        listed = [effect for index in changes for effect in self.catalog.scenario.scheduled_changes[index].effects]
        listed += [effect for policy in sorted(policies) for effect in self.catalog.policies[policy].while_active]
        return Effects(listed, self.catalog)
