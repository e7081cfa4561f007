"""The paths that conditions can read, and the compilation of conditions to functions of an `ActorContext`."""

from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias

from msgspec import Struct

from fateline.core.conditions import ABSENT, Condition, Query, comparison, compile_condition
from fateline.kinds.simulation.rules import formulas, state
from fateline.kinds.simulation.rules.context import ActorContext, CompiledCondition
from fateline.kinds.simulation.rules.document import Content
from fateline.kinds.simulation.rules.modifiers import stat_of
from fateline.kinds.simulation.rules.stats import ATTRIBUTES, NEEDS
from fateline.kinds.simulation.rules.tree import field_names, with_conditions

Reader: TypeAlias = Callable[[ActorContext], Any]
_Predicate: TypeAlias = Callable[[ActorContext], bool]
_Row: TypeAlias = tuple[ActorContext, Struct]


class Collection(NamedTuple):
    """A list of records in the state. A record's first field is its key."""

    read: Reader
    shape: type[Struct]

    @property
    def fields(self) -> dict[str, str]:
        return {name: attribute for name, attribute in field_names(self.shape).items() if name != "memories"}


COLLECTIONS: Mapping[str, Collection] = {
    "player.inventory": Collection(attrgetter("actor.inventory"), state.Possession),
    "player.relationships": Collection(attrgetter("actor.relationships"), state.Relationship),
    "player.career.pendingApplications": Collection(attrgetter("actor.applications"), state.Application),
    "player.education.enrollments": Collection(attrgetter("actor.enrollments"), state.Enrollment),
    "player.education.credentials": Collection(attrgetter("actor.credentials"), state.Credential),
    "player.projects": Collection(attrgetter("actor.projects"), state.ProjectInstance),
    "player.businesses": Collection(attrgetter("actor.businesses"), state.BusinessInstance),
    "world.npcs": Collection(attrgetter("world.npcs"), state.Character),
}
"""What `exists` and `count` can search."""
OPTIONAL_FIELDS = frozenset({"lastInteractionWeek", "outcome", "completedWeek", "closedWeek", "closedReason"})
STAT_KEYS: Mapping[str, tuple[str, ...]] = {"needs": NEEDS, "attributes": ATTRIBUTES}
"""The groups of stats whose keys are fixed."""

_KEYED: Mapping[str, Collection] = {
    **COLLECTIONS,
    "player.career.history": Collection(attrgetter("actor.history"), state.PastJob),
    "player.finances.accounts": Collection(attrgetter("actor.finances.accounts"), state.Account),
}
_MAPS: Mapping[str, tuple[Reader, Any]] = {
    "player.flags.": (attrgetter("actor.flags"), ABSENT),
    "player.counters.": (attrgetter("actor.counters"), 0),
    "world.flags.": (attrgetter("world.flags"), ABSENT),
    "world.eventCooldowns.": (attrgetter("world.event_cooldowns"), ABSENT),
}
_UNSTARTED = state.Chain(0, False)


def _present(read: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda source: ABSENT if (value := read(source)) is None else value


def _field(record: Reader, attribute: str) -> Reader:
    """Reads a field of a record, giving `ABSENT` if either the record or the field is None."""

    def read(ctx: ActorContext) -> Any:
        value = getattr(record(ctx), attribute, None)
        return ABSENT if value is None else value

    return read


def _fields(prefix: str, record: str, shape: type[Struct]) -> dict[str, Reader]:
    return {f"{prefix}.{name}": _field(attrgetter(record), field) for name, field in field_names(shape).items()}


_LISTS: Mapping[str, Reader] = {
    **{path: collection.read for path, collection in _KEYED.items()},
    "player.traits": attrgetter("actor.traits"),
    "player.education.completedCourseIds": attrgetter("actor.completed_course_ids"),
    "player.education.failedCourseIds": attrgetter("actor.failed_course_ids"),
    "world.firedUniqueEvents": attrgetter("world.fired_unique_events"),
    "resolution.goalsMet": _field(attrgetter("world.resolution"), "goals_met"),
    "resolution.goalsFailed": _field(attrgetter("world.resolution"), "goals_failed"),
}


def _length(items: Reader) -> Reader:
    return lambda ctx: ABSENT if (found := items(ctx)) is ABSENT else len(found)


FIXED_PATHS: Mapping[str, Reader] = {
    "calendar.currentWeek": attrgetter("world.week"),
    "calendar.currentYear": lambda ctx: formulas.year_of(ctx.world.week),
    "calendar.totalTimeUnits": attrgetter("actor.total_time_units"),
    "calendar.committedTimeUnits": attrgetter("actor.committed_time_units"),
    "calendar.spentTimeUnits": attrgetter("actor.spent_time_units"),
    "calendar.energyRecoveryRate": formulas.energy_recovery_rate,
    "player.currentLocationId": attrgetter("actor.location_id"),
    **_fields("player.identity", "actor.identity", state.Identity),
    **_fields("player.finances", "actor.finances", state.Finances),
    "player.finances.overdueBalanceCents": attrgetter("actor.home.overdue_rent_cents"),
    "player.career.totalWeeksEmployed": attrgetter("actor.total_weeks_employed"),
    "player.career.highestTierAchieved": attrgetter("actor.highest_tier"),
    "player.career.effectivePerformance": _present(formulas.effective_performance),
    "player.career.currentEmployment": _present(attrgetter("actor.employment")),
    **_fields("player.career.currentEmployment", "actor.employment", state.Employment),
    **_fields("player.housing", "actor.home", state.Home),
    "player.housing.quality": formulas.home_quality,
    "world.strangenessBase": attrgetter("world.strangeness"),
    "world.strangeness": attrgetter("world.strangeness"),
    "world.headlinePool.shownThisWeek": _present(attrgetter("world.headline_id")),
    "world.headlinePool.cyclesCompleted": attrgetter("world.headline_cycles"),
    "economy.inflation": lambda ctx: 200,
    "economy.unemploymentRate": lambda ctx: 500,
    "economy.interestRate": lambda ctx: 300,
    "resolution": attrgetter("world.resolution"),
    **_fields("resolution", "world.resolution", state.Resolution),
    **_LISTS,
    **{f"{path}.length": _length(items) for path, items in _LISTS.items()},
}


def reader(path: str) -> Reader | None:
    """How to read a path; None if it names nothing."""
    return FIXED_PATHS.get(path) or _stat(path) or _map_entry(path) or _chain_field(path) or _keyed_field(path)


def _stat(path: str) -> Reader | None:
    if (stat := stat_of(path)) is None:
        return None
    group, key = stat
    if group in STAT_KEYS and key not in STAT_KEYS[group]:
        return None
    stats = attrgetter(f"actor.{group}")
    return lambda ctx: ctx.effective(stats(ctx).get(key, 0), path)


def _map_entry(path: str) -> Reader | None:
    prefix = next((prefix for prefix in _MAPS if path.startswith(prefix)), None)
    if prefix is None:
        return None
    (entries, unset), key = _MAPS[prefix], path.removeprefix(prefix)
    return lambda ctx: entries(ctx).get(key, unset)


def _chain_field(path: str) -> Reader | None:
    chain_id, _, name = path.removeprefix("world.chainStates.").rpartition(".")
    attribute = field_names(state.Chain).get(name)
    if not path.startswith("world.chainStates.") or attribute is None:
        return None
    return lambda ctx: getattr(ctx.world.chains.get(chain_id, _UNSTARTED), attribute)


def _keyed_field(path: str) -> Reader | None:
    """`<collection>.<key>.<field>`, of the newest record with that key."""
    prefix = next((prefix for prefix in _KEYED if path.startswith(f"{prefix}.")), None)
    if prefix is None:
        return None
    collection = _KEYED[prefix]
    key, _, name = path[len(prefix) + 1 :].rpartition(".")
    if not key or name not in collection.fields:
        return None
    key_of = attrgetter(collection.shape.__struct_fields__[0])

    def newest(ctx: ActorContext) -> Any:
        for record in reversed(collection.read(ctx)):
            if key_of(record) == key:
                return record
        return None

    return _field(newest, collection.fields[name])


def compile_conditions(content: Content) -> Content:
    """Valid content with each condition compiled to a function. A path that names nothing reads as absent."""
    compiled: Content = with_conditions(content, lambda each: CompiledCondition(test=compile_condition(each, _leaf)))
    return compiled


def _leaf(condition: Condition) -> _Predicate:
    if condition.exists is not None:
        records, matches = _search(condition.exists)
        return lambda ctx: any(matches((ctx, record)) for record in records(ctx))
    compare = comparison(condition.operator, condition.value)
    if condition.count is not None:
        records, matches = _search(condition.count)
        return lambda ctx: compare(sum(matches((ctx, record)) for record in records(ctx)))
    read = reader(condition.field or "") or (lambda ctx: ABSENT)
    return lambda ctx: compare(read(ctx))


def _search(query: Query) -> tuple[Reader, Callable[[_Row], bool]]:
    collection = COLLECTIONS[query.collection]

    def leaf(condition: Condition) -> Callable[[_Row], bool]:
        if condition.field is None:
            nested = _leaf(condition)
            return lambda row: nested(row[0])
        read = _present(attrgetter(collection.fields[condition.field]))
        compare = comparison(condition.operator, condition.value)
        return lambda row: compare(read(row[1]))

    return collection.read, compile_condition(query.where, leaf)
