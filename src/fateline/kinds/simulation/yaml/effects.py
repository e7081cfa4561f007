"""Lowers the statements under `effects` to modifiers, and those under `do` to rewards."""

from collections.abc import Iterable
from decimal import Decimal

from fateline.authoring.conditions import ConditionLowering
from fateline.authoring.expressions import Assignment, Constant, Expression, ExpressionError, FunctionCall
from fateline.authoring.forms import Cursor, FieldType, hundredths
from fateline.authoring.shapes import Code, ListOf
from fateline.authoring.tree import Scalar
from fateline.core.canonical import Json
from fateline.kinds.simulation.rules.content import DIMENSIONS
from fateline.kinds.simulation.rules.stats import LEVELS, NEEDS
from fateline.kinds.simulation.yaml.names import STATS, declared, one_of, stat_path

STATEMENTS = ListOf(Code(), or_one=True)
DEFAULT_WEEKS = 2

_OPERATIONS = {"+=": "add", "-=": "subtract", "*=": "multiply", "=": "set"}
_ECONOMY = ("wages", "prices", "rent")
_GRANTS = ("give", "take", "unlock", "offer", "credential")
_OF_EVENTS = ("later", "advance", "stop")


def lower_modifiers(codes: Iterable[Scalar], cursor: Cursor) -> Json:
    modifiers: list[Json] = []
    for statement, code in cursor.draft.statements(codes):
        with cursor.draft.reading(code):
            if isinstance(statement, FunctionCall):
                raise ExpressionError('a standing effect changes a number, as in "happiness += 5".', statement.start)
            modifiers.append(_modifier(statement, cursor))
    return modifiers


MODIFIERS = FieldType(STATEMENTS, lower_modifiers)


def lower_rewards(codes: Iterable[Scalar], cursor: Cursor, weeks: int, *, of_event: bool = False) -> dict[str, Json]:
    """The `rewards`, and an event's follow-ups and chain steps. A change to a need or a price lasts `weeks`."""
    done: dict[str, Json] = {"rewards": []}
    calls = _GRANTS + _OF_EVENTS * of_event
    for statement, code in cursor.draft.statements(codes):
        reader = ConditionLowering(code.text)
        with cursor.draft.reading(code):
            if isinstance(statement, Assignment):
                done["rewards"].append(_change(statement, reader, cursor, weeks))
            elif one_of(cursor, "effect", statement.function, calls, statement.start) in _GRANTS:
                done["rewards"].append(_grant(statement, reader, cursor))
            elif statement.function == "later":
                event, delay = reader.arguments(statement, "event", "weeks")
                event_id = declared(cursor, "events", reader.word(event), event.start)
                done.setdefault("scheduledEvents", []).append({"eventId": event_id, "inWeeks": _amount(delay)})
            else:
                reader.arguments(statement)
                done["advancesChain" if statement.function == "advance" else "endsChain"] = True
    return done


def _modifier(statement: Assignment, cursor: Cursor) -> Json:
    name, at = statement.target.path, statement.start
    group, _, key = name.partition(".")
    is_money = name in _ECONOMY or group in ("revenue", "expenses")
    if name in _ECONOMY:
        target = f"economy.{name}"
    elif is_money:
        target = f"player.businesses.{declared(cursor, 'businesses', key, at)}.{group}"
    elif name == "committed_time":
        target = "calendar.committedTimeUnits"
    else:
        target = stat_path(cursor, name, at) or one_of(cursor, "stat", name, (*STATS, *_ECONOMY, "cash"), at)
    if name == "cash":
        raise ExpressionError('a standing effect changes a stat or a price. Cash changes only in "do".', at)
    if statement.operator not in _OPERATIONS:
        raise ExpressionError('a standing effect uses "+=", "-=", "*=" or "=", on a stat or a price.', at)
    if statement.operator == "*=":
        value = int((Decimal(str(_number(statement.value))) - 1) * 10_000)
    else:
        value = _amount(statement.value, is_money)
    return {"target": target, "operation": _OPERATIONS[statement.operator], "value": value}


def _change(statement: Assignment, reader: ConditionLowering, cursor: Cursor, weeks: int) -> Json:
    name, operator, at = statement.target.path, statement.operator, statement.start
    group, _, key = name.partition(".")
    if group == "flag" and key and operator == "=":
        return {"type": "flag", "target": key, "value": reader.value(statement.value)}
    if group == "skill" and operator == "=":
        return {"type": "skill", "target": declared(cursor, "skills", key, at), "value": _amount(statement.value)}
    permanent = _permanent_reward(name, cursor, at)
    if permanent is None:
        modifier = _modifier(statement, cursor)
        parameters = {"operation": modifier.pop("operation"), "durationWeeks": weeks}
        return {"type": "modifier", **modifier, "parameters": parameters}
    if operator not in ("+=", "-="):
        raise ExpressionError(f'"{name}" changes by "+=" or "-=".', at)
    amount = _amount(statement.value, name == "cash")
    return permanent | {"value": amount if operator == "+=" else -amount}


def _permanent_reward(name: str, cursor: Cursor, at: int) -> dict[str, Json] | None:
    """The reward that changes this value permanently; None if only a modifier can change it."""
    group, _, key = name.partition(".")
    if name == "cash":
        return {"type": "money"}
    if key and group == "counter":
        return {"type": "counter", "target": key}
    if key and group in DIMENSIONS:
        npc = declared(cursor, "characters", key, at)
        return {"type": "relationship", "target": npc, "parameters": {"dimension": group}}
    if name not in NEEDS and (path := stat_path(cursor, name, at)):
        return {"type": group if key else "attribute", "target": path}
    return None


def _grant(call: FunctionCall, reader: ConditionLowering, cursor: Cursor) -> Json:
    (argument,) = reader.arguments(call, "id")
    name, at = reader.word(argument), argument.start
    if call.function == "credential":
        return {"type": "credential", "value": one_of(cursor, "level", name, LEVELS, at)}
    if call.function == "offer":
        return {"type": "opportunity", "target": declared(cursor, "offers", name, at)}
    if call.function == "unlock":
        courses, places = cursor.source.section("courses").written, cursor.source.section("places").written
        one_of(cursor, "course or place", name, (*courses, *places), at)
        return {"type": "unlock_course" if name in courses else "unlock_location", "target": name}
    item = declared(cursor, "items", name, at)
    return {"type": "item", "target": item, "value": 1 if call.function == "give" else -1}


def _number(expression: Expression) -> float:
    if isinstance(expression, Constant) and not isinstance(expression.value, bool | str):
        return expression.value
    raise ExpressionError("expected a number here.", expression.start)


def _amount(expression: Expression, is_money: bool = False) -> int:
    number = _number(expression)
    amount = hundredths(number) if is_money else number
    if not isinstance(amount, int):
        raise ExpressionError("money has two decimal places at most, and other numbers none.", expression.start)
    return amount
