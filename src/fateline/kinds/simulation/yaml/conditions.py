"""Lowers a simulation's condition expressions to the document's condition trees."""

from collections.abc import Callable, Mapping

from fateline.authoring.conditions import OPERATORS, ConditionLowering, leaf
from fateline.authoring.expressions import (
    Comparison,
    Constant,
    Expression,
    ExpressionError,
    FunctionCall,
    ListLiteral,
    Name,
)
from fateline.authoring.forms import Cursor, FieldType, hundredths
from fateline.authoring.shapes import Code
from fateline.authoring.tree import Scalar
from fateline.core.canonical import Json
from fateline.kinds.simulation.rules.content import DIMENSIONS, EVICTION_STAGES, TIERS
from fateline.kinds.simulation.rules.defaults import ACTION_TYPES
from fateline.kinds.simulation.rules.stats import LEVELS
from fateline.kinds.simulation.yaml.names import STATS, declared, one_of, stat_path

_JOB = "player.career.currentEmployment"
_MONEY = {
    "cash": "player.finances.cashCents",
    "savings": "player.finances.savingsCents",
    "invested": "player.finances.accounts.investment-primary.balanceCents",
    "debt": "player.finances.debtCents",
    "arrears": "player.finances.overdueBalanceCents",
    "pay": f"{_JOB}.weeklyPayCents",
}
_NUMBERS = {
    "week": "calendar.currentWeek",
    "strangeness": "world.strangeness",
    "performance": "player.career.effectivePerformance",
    "warnings": f"{_JOB}.warnings",
    "attendance": f"{_JOB}.attendanceRatio",
    "weeks_employed": "player.career.totalWeeksEmployed",
    "home_quality": "player.housing.quality",
    "home_damage": "player.housing.damage",
}
IDS = {
    "job": (f"{_JOB}.jobId", "jobs"),
    "home": ("player.housing.definitionId", "homes"),
    "place": ("player.currentLocationId", "places"),
}
_RANKS: Mapping[str, tuple[str, tuple[str, ...]]] = {
    "tier": ("player.career.highestTierAchieved", TIERS),
    "eviction": ("player.housing.evictionStage", EVICTION_STAGES),
}
_ORDER: Mapping[str, Callable[[int, int], bool]] = {
    "<": int.__lt__,
    "<=": int.__le__,
    ">": int.__gt__,
    ">=": int.__ge__,
}
_PATH_ROOTS = ("calendar.", "player.", "world.", "economy.", "resolution")
KNOWN = (*STATS, *_MONEY, *_NUMBERS, *IDS, *_RANKS, "employed")


def _exists(collection: str, **fields: Json) -> Json:
    where = [leaf(name, "in" if isinstance(value, list) else "==", value) for name, value in fields.items()]
    return {"exists": {"collection": f"player.{collection}", "where": {"all": where}}}


PREDICATES: Mapping[str, tuple[str, Callable[[str], Json]]] = {
    "has": ("items", lambda id_: _exists("inventory", definitionId=id_, broken=False)),
    "knows": ("characters", lambda id_: _exists("relationships", npcId=id_)),
    "enrolled": ("courses", lambda id_: _exists("education.enrollments", courseId=id_, status="active")),
    "passed": ("courses", lambda id_: leaf("player.education.completedCourseIds", "contains", id_)),
    "started": ("projects", lambda id_: _exists("projects", definitionId=id_)),
    "finished": ("projects", lambda id_: _exists("projects", definitionId=id_, status="completed")),
    "running": ("businesses", lambda id_: _exists("businesses", definitionId=id_, status="operating")),
    "happened": ("events", lambda id_: leaf(f"world.eventCooldowns.{id_}", ">=", 1)),
    "trait": ("traits", lambda id_: leaf("player.traits", "contains", id_)),
    "achieved": ("achievements", lambda id_: leaf(f"player.flags.achieved:{id_}", "==", True)),
}


def lower_condition(code: Scalar, cursor: Cursor) -> Json:
    return _Lowering(code.text, cursor).lower(code, cursor.draft)


CONDITION = FieldType(Code(), lower_condition)
ALWAYS: Json = {"all": []}


class _Lowering(ConditionLowering):
    def __init__(self, text: str, cursor: Cursor) -> None:
        super().__init__(text)
        self._cursor = cursor

    def comparison(self, test: Comparison) -> Json:
        if isinstance(test.left, FunctionCall) and test.left.function == "count":
            return {
                "count": self._query(test.left),
                "operator": OPERATORS[test.operator],
                "value": self.value(test.right),
            }
        name = super().field(test.left)
        if name in IDS:
            path, section = IDS[name]
            return self._words(path, test, lambda word, at: declared(self._cursor, section, word, at))
        if name in _RANKS:
            return self._ranked(name, test)
        path = self.field(test.left)
        if name.startswith("flag.") or path == name:
            return leaf(path, test.operator, self.value(test.right))
        value = self._number(test.right, name in _MONEY)
        compared = leaf(path, test.operator, value)
        if name == "invested" and test.operator in _ORDER and _ORDER[test.operator](0, value):
            return {"any": [compared, {"field": path, "operator": "equals"}]}  # No account counts as an empty one.
        return compared

    def truth(self, expression: Expression) -> Json:
        if isinstance(expression, FunctionCall):
            return self._predicate(expression)
        name = super().field(expression)
        if name == "employed":
            return {"field": _JOB, "operator": "not_equals"}
        path = self.field(expression)
        return leaf(path, "==", True) if name.startswith("flag.") or path == name else leaf(path, ">", 0)

    def field(self, expression: Expression) -> str:
        name, cursor, at = super().field(expression), self._cursor, expression.start
        group, _, key = name.partition(".")
        if name.startswith(_PATH_ROOTS):
            return name
        if path := stat_path(cursor, name, at) or _MONEY.get(name) or _NUMBERS.get(name):
            return path
        if key and group in DIMENSIONS:
            return f"player.relationships.{declared(cursor, 'characters', key, at)}.{group}"
        if key and group == "step":
            return f"world.chainStates.{declared(cursor, 'chains', key, at)}.currentStep"
        if key and group == "did":
            return f"player.counters.did_{one_of(cursor, 'action', key, ACTION_TYPES, at)}"
        if key and group in ("flag", "counter"):
            return f"player.{group}s.{key}"
        advice = " Compare it with something." if name in KNOWN else cursor.draft.faults.suggest(name, KNOWN)
        raise ExpressionError(f'"{name}" is not a number or a flag.{advice}', at, "unknown_condition_field")

    def _number(self, expression: Expression, is_money: bool) -> Json:
        if isinstance(expression, ListLiteral):
            return [self._number(item, is_money) for item in expression.items]
        if isinstance(expression, Constant) and not isinstance(expression.value, bool | str):
            value = hundredths(expression.value) if is_money else expression.value
            if value is not None:
                return value
        raise ExpressionError(f'expected a number, found "{self.written(expression)}".', expression.start)

    def _words(self, path: str, test: Comparison, check: Callable[[str, int], str]) -> Json:
        if test.operator in ("in", "not in") and isinstance(test.right, ListLiteral):
            return leaf(path, test.operator, [check(self.word(item), item.start) for item in test.right.items])
        if test.operator not in ("==", "!="):
            raise ExpressionError('compare this with "==", "!=" or "in [...]".', test.start)
        return leaf(path, test.operator, check(self.word(test.right), test.right.start))

    def _ranked(self, name: str, test: Comparison) -> Json:
        path, ranks = _RANKS[name]
        if test.operator not in _ORDER:
            return self._words(path, test, lambda word, at: one_of(self._cursor, name, word, ranks, at))
        mark = ranks.index(one_of(self._cursor, name, self.word(test.right), ranks, test.right.start))
        return leaf(path, "in", [rank for index, rank in enumerate(ranks) if _ORDER[test.operator](index, mark)])

    def _predicate(self, call: FunctionCall) -> Json:
        if call.function == "exists":
            return {"exists": self._query(call)}
        one_of(self._cursor, "test", call.function, (*PREDICATES, "credential", "exists"), call.start)
        (argument,) = self.arguments(call, "id")
        if call.function == "credential":
            lowest = LEVELS.index(one_of(self._cursor, "level", self.word(argument), LEVELS, argument.start))
            return _exists("education.credentials", level=list(LEVELS[lowest:]))
        section, test = PREDICATES[call.function]
        return test(declared(self._cursor, section, self.word(argument), argument.start))

    def _query(self, call: FunctionCall) -> Json:
        collection, where = self.arguments(call, "collection", "condition")
        inner = ConditionLowering(self.text)
        query = {"collection": collection.path if isinstance(collection, Name) else "", "where": inner.condition(where)}
        self.errors += inner.errors
        return query
