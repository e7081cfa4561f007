"""Lowers a world's condition expressions to the document's conditions and metrics."""

from fateline.authoring.conditions import ConditionLowering
from fateline.authoring.expressions import (
    BooleanOp,
    Comparison,
    Constant,
    Expression,
    ExpressionError,
    FunctionCall,
    Not,
    parse_expression,
)
from fateline.authoring.forms import Cursor, FieldType, hundredths
from fateline.authoring.shapes import Code
from fateline.authoring.tree import Scalar
from fateline.core.canonical import Json
from fateline.kinds.world.yaml.names import BUILDING_METERS, COUNTERS, declared, meters_of, one_of

ALWAYS: Json = {"kind": "constant", "value": True}
NEVER: Json = {"kind": "constant", "value": False}

_OPERATORS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "lte", ">": "gt", ">=": "gte"}
_MONEY = {
    "cash": "cashCents",
    "revenue": "revenueTotalCents",
    "expenses": "expensesTotalCents",
    "revenue_today": "revenueTodayCents",
    "expenses_today": "expensesTodayCents",
}
_ENTITIES = {"guests": "guest", "staff": "staff", "buildings": "building"}
_INCIDENTS = {"incidents": "active", "resolved": "resolved"}
AGGREGATES = ("average", "min", "max", "sum")
_TESTS = ("met", "failed", "unlocked", "policy", "happening")
NAMES = ("tick", "day", "progress", *_MONEY, *COUNTERS, *_ENTITIES, *_INCIDENTS)


class Lowering(ConditionLowering):
    def __init__(self, text: str, cursor: Cursor) -> None:
        super().__init__(text)
        self._cursor = cursor

    def condition(self, expression: Expression) -> Json:
        match expression:
            case BooleanOp(operator=operator, operands=operands):
                return {"kind": "all" if operator == "and" else "any", "conditions": [*map(self.condition, operands)]}
            case Not(operand=operand):
                return {"kind": "not", "condition": self.condition(operand)}
            case Constant(value=bool(value)):
                return ALWAYS if value else NEVER
        test = super().condition(expression)
        return test if "kind" in test else ALWAYS

    def comparison(self, test: Comparison) -> Json:
        if test.operator not in _OPERATORS:
            raise ExpressionError(f"compare numbers with one of {' '.join(_OPERATORS)}.", test.start)
        metric = self.metric(test.left)
        value = self.number(test.right, is_money=metric["kind"] == "finance")
        return {"kind": "compare", "metric": metric, "op": _OPERATORS[test.operator], "value": value}

    def truth(self, expression: Expression) -> Json:
        if not isinstance(expression, FunctionCall) or expression.function in AGGREGATES:
            return {"kind": "compare", "metric": self.metric(expression), "op": "gt", "value": 0}
        match one_of(self._cursor, "test", expression.function, _TESTS, expression.start):
            case "unlocked":
                building = self.named(expression, "buildings")
                return {"kind": "content_unlocked", "content": {"kind": "building", "id": building}}
            case "policy":
                return {"kind": "policy_active", "policyId": self.named(expression, "policies")}
            case "happening":
                return {"kind": "incident_active", "incidentDefinitionId": self.named(expression, "incidents")}
        return {
            "kind": "objective_state",
            "objectiveId": self.named(expression, "objectives"),
            "state": expression.function,
        }

    def named(self, call: FunctionCall, section: str) -> str:
        """The one argument of a call, which is an id under `section`."""
        (argument,) = self.arguments(call, "id")
        return declared(self._cursor, section, self.word(argument), argument.start)

    def number(self, expression: Expression, *, is_money: bool = False) -> int:
        if isinstance(expression, Constant) and not isinstance(expression.value, bool | str):
            value = hundredths(expression.value) if is_money else expression.value
            if isinstance(value, int):
                return value
        wanted = "a sum of money" if is_money else "a whole number"
        raise ExpressionError(f'expected {wanted}, found "{self.written(expression)}".', expression.start)

    def metric(self, expression: Expression) -> Json:
        if isinstance(expression, FunctionCall):
            return self._aggregate(expression)
        cursor, at = self._cursor, expression.start
        name, _, key = self.field(expression).partition(".")
        if name in (*meters_of(cursor), *BUILDING_METERS) and name not in NAMES:
            raise ExpressionError(f'there are many of these. Write "average({name})", or min, max or sum.', at)
        one_of(cursor, "figure", name, NAMES, at)
        if name in _ENTITIES:
            only = declared(cursor, name, key, at) if key else None
            return {"kind": "entity_count", "entity": _ENTITIES[name], "definitionId": only}
        if name in _INCIDENTS:
            only = declared(cursor, "incidents", key, at) if key else None
            return {"kind": "incident_count", "incidentDefinitionId": only, "state": _INCIDENTS[name]}
        if name == "progress":
            return {"kind": "objective_progress", "objectiveId": declared(cursor, "objectives", key, at)}
        if key:
            raise ExpressionError(f'"{name}" has no parts. Leave out ".{key}".', at)
        if name in _MONEY:
            return {"kind": "finance", "field": _MONEY[name]}
        return {"kind": "counter", "counter": COUNTERS[name]} if name in COUNTERS else {"kind": name}

    def _aggregate(self, call: FunctionCall) -> Json:
        cursor, meters = self._cursor, meters_of(self._cursor)
        how = one_of(cursor, "way to sum up", call.function, AGGREGATES, call.start)
        what, *among = call.arguments if len(call.arguments) == 2 else self.arguments(call, "what")
        name, _, product = self.word(what).partition(".")
        one_of(cursor, "meter", name, (*meters, *BUILDING_METERS, "queue", "stock"), what.start)
        section = "guests" if name in meters else "buildings"
        only = declared(cursor, section, self.word(among[0]), among[0].start) if among else None
        if product and name != "stock":
            raise ExpressionError(f'"{name}" has no parts. Leave out ".{product}".', what.start)
        if name in meters:
            return {
                "kind": "guest_meter",
                "meter": meters[name],
                "definitionId": name,
                "aggregate": how,
                "archetypeId": only,
            }
        return {
            "kind": "building_metric",
            "metric": {"queue": "queue_length", "stock": "inventory"}.get(name, name),
            "aggregate": how,
            "buildingDefinitionId": only,
            "productId": declared(cursor, "products", product, what.start) if product else None,
        }


def _lower_metric(code: Scalar, cursor: Cursor) -> Json:
    with cursor.draft.reading(code):
        return Lowering(code.text, cursor).metric(parse_expression(code.text))
    return None


CONDITION = FieldType(Code(), lambda code, cursor: Lowering(code.text, cursor).lower(code, cursor.draft))
METRIC = FieldType(Code(), _lower_metric)
