"""How a world may end: as things stand, and by meeting its objectives."""

import operator
from collections import Counter
from collections.abc import Iterator
from math import inf

from fateline.core.kind import Context
from fateline.kinds.world.rules import language as lang
from fateline.kinds.world.rules.audit import Audit
from fateline.kinds.world.rules.catalog import Catalog
from fateline.kinds.world.rules.compiled import CompiledContent
from fateline.kinds.world.rules.saving.reading import read_world
from fateline.kinds.world.rules.saving.records import Stored
from fateline.kinds.world.rules.tick import TickContext
from fateline.kinds.world.rules.updates.timeline import Switch, recurring_effects, switched_by, switches_on

_OPPOSITE = {"eq": "ne", "ne": "eq", "lt": "gte", "gte": "lt", "gt": "lte", "lte": "gt"}
_ORDERINGS = {"lt": operator.lt, "lte": operator.le, "gt": operator.gt, "gte": operator.ge}


def countdowns(compiled: CompiledContent, stored: Stored) -> dict[str, int]:
    """In how many ticks each failure would end the game if nothing changed, and under "" a win."""
    catalog, tick, limit = compiled.catalog, stored.tick, compiled.catalog.scenario.time_limit_ticks
    ctx = TickContext(compiled, read_world(catalog, stored, "invalid_state"), Context("", 0), Audit())

    def left(since: int | None, ticks: int) -> int:
        return max(1, ticks - (0 if since is None else tick - since))

    found = {
        name: left(failure.since, catalog.failures[name].required_duration_ticks)
        for name, failure in stored.failures.items()
        if compiled.fails_when[name](ctx)
    }
    unmet = {name: progress.since for name, progress in stored.objectives.items() if progress.state != "met"}
    if stored.objectives and all(compiled.completion[name](ctx) for name in unmet):
        waits = (left(since, catalog.objectives[name].required_duration_ticks) for name, since in unmet.items())
        found[""] = max(waits, default=1)
    return {name: ticks for name, ticks in found.items() if limit is None or tick + ticks <= limit}


def lost_objectives(catalog: Catalog, stored: Stored) -> list[str]:
    """Those that can no longer be met. It errs towards hope, so what it rules out can never happen."""
    prospects = _Prospects(catalog, stored)
    return [name for name in stored.objectives if name not in prospects.met]


class _Prospects:
    def __init__(self, catalog: Catalog, stored: Stored) -> None:
        self._catalog, self._stored = catalog, stored
        scenario = catalog.scenario
        self._last_tick = inf if scenario.time_limit_ticks is None else scenario.time_limit_ticks - 1
        self._on = switches_on(catalog, stored)
        self._effects: list[tuple[lang.Effect, float]] = [(effect, inf) for effect in recurring_effects(catalog)]
        self.met = {name for name, progress in stored.objectives.items() if progress.state == "met"}
        changes = [c for c in scenario.scheduled_changes if stored.tick <= c.due_tick <= self._last_tick]
        while True:
            due = [change for change in changes if self._may(change.condition)]
            met = [name for name in stored.objectives if name not in self.met and self._may_meet(name)]
            if not (due or met):
                break
            changes = [change for change in changes if change not in due]
            self.met.update(met)
            self._effects += [(effect, 1) for change in due for effect in change.effects]
            self._effects += [(effect, 1) for name in met for effect in catalog.objectives[name].on_completed]

    def _may_meet(self, name: str) -> bool:
        objective, since = self._catalog.objectives[name], self._stored.objectives[name].since
        first = self._stored.tick if since is None else since
        return first + objective.required_duration_ticks - 1 <= self._last_tick and self._may(objective.completion)

    def _may_be(self, switch: Switch, is_on: bool) -> bool:
        return (switch in self._on) == is_on or any(switched_by(e) == (switch, is_on) for e, _ in self._effects)

    def _may(self, condition: lang.Condition, outcome: bool = True) -> bool:
        """Whether the condition may yet come out so."""
        match condition:
            case lang.Constant(value):
                return value == outcome
            case lang.Not(inner):
                return self._may(inner, not outcome)
            case lang.AllOf(parts) | lang.AnyOf(parts):
                results = (self._may(part, outcome) for part in parts)
                return all(results) if outcome == isinstance(condition, lang.AllOf) else any(results)
            case lang.Compare(metric, op, value):
                low, high = self._range(metric)
                test = op if outcome else _OPPOSITE[op]
                if test in _ORDERINGS:
                    return bool(_ORDERINGS[test](low, value) or _ORDERINGS[test](high, value))
                return low <= value <= high if test == "eq" else not low == value == high
            case lang.ObjectiveIs(name, "met" | "active" as state) if name in self._stored.objectives:
                return name in self.met if outcome == (state == "met") else self._stored.objectives[name].state != "met"
            case lang.ContentUnlocked(ref):
                return self._may_be(Switch(False, ref), outcome)
            case lang.PolicyActive(name):
                return self._may_be(Switch(True, lang.Ref("policy", name)), outcome)
            case lang.IncidentActive(name) if outcome:
                return self._may_occur(name)
        return True

    def _may_occur(self, name: str) -> bool:
        catalog = self._catalog
        return (
            name in self._stored.incidents.definition_id
            or catalog.incidents[name].trigger_condition is not None
            or any(each.litter and each.litter.incident_definition_id == name for each in catalog.products.entries)
            or any(isinstance(e, lang.StartIncident) and e.incident_definition_id == name for e, _ in self._effects)
        )

    def _range(self, metric: lang.Metric) -> tuple[float, float]:
        catalog, stored = self._catalog, self._stored
        match metric:
            case lang.TickMetric():
                return stored.tick, self._last_tick
            case lang.DayMetric():
                day = catalog.content.ticks_per_day
                return stored.tick // day, inf if self._last_tick == inf else self._last_tick // day
            case lang.CounterMetric(counter):
                return stored.counters[counter], inf
            case lang.FinanceMetric("revenueTotalCents" | "expensesTotalCents" as field):
                return stored.finances[field], inf
            case lang.ObjectiveMetric(name) if (
                name in stored.objectives and not catalog.objectives[name].progress_metric
            ):
                steps, value = list(self._steps_of(name)), stored.objectives[name].value
                return value + sum(min(0, step) for step in steps), value + sum(max(0, step) for step in steps)
            case lang.EntityCount(entity, name):
                return 0, self._most(entity, name)
            case lang.IncidentCount(str(name), _) if not self._may_occur(name):
                return 0, 0
        return -inf, inf

    def _steps_of(self, name: str) -> Iterator[float]:
        for effect, times in self._effects:
            if isinstance(effect, lang.ObjectiveDelta) and effect.objective_id == name and effect.delta:
                yield effect.delta * times

    def _most(self, entity: str, name: str | None) -> float:
        catalog, stored = self._catalog, self._stored
        if entity == "guest":
            if name is not None and all(entry.archetype_id != name for entry in catalog.pool):
                return stored.guests.archetype_id.count(name)
            return max(len(stored.guests.number), catalog.scenario.guest_spawning.max_active_guests)
        if name is None:
            return inf
        if entity == "staff":
            return max(sum(member.role_id == name for member in stored.staff), catalog.staff_limits.get(name, inf))
        standing = Counter(placed.definition_id for placed in (*stored.buildings, *stored.sites))[name]
        may_build = self._may_be(Switch(False, lang.Ref("building", name)), True)
        return max(standing, catalog.building_limits.get(name, inf) if may_build else 0)
