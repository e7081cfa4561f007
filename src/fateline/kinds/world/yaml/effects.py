"""Lowers the statements under a world's `do` keys to the document's effects."""

from typing import Any, Literal

from fateline.authoring.expressions import Assignment, ExpressionError, FunctionCall
from fateline.authoring.forms import Cursor, FieldType
from fateline.authoring.shapes import Code, ListOf
from fateline.core.canonical import Json
from fateline.kinds.world.yaml.conditions import Lowering
from fateline.kinds.world.yaml.names import BUILDING_METERS, COUNTERS, declared, meters_of, one_of

EffectTrigger = Literal["service", "incident"] | None
"""What triggers a list of effects, which decides the guest and the building that a bare meter name refers to."""

_CALLS = ("unlock", "lock", "enact", "repeal", "start", "end")


def effects(trigger: EffectTrigger = None) -> FieldType:
    def lower(codes: Any, cursor: Cursor) -> Json:
        made: list[Json] = []
        for statement, code in cursor.draft.statements(codes):
            reader = _Effects(code.text, cursor, trigger)
            with cursor.draft.reading(code):
                made.append(reader.call(statement) if isinstance(statement, FunctionCall) else reader.change(statement))
                cursor.inside("", (len(made) - 1,), code.position_at(statement.start))
        return made

    return FieldType(ListOf(Code(), or_one=True), lower)


class _Effects(Lowering):
    def __init__(self, text: str, cursor: Cursor, trigger: EffectTrigger) -> None:
        super().__init__(text, cursor)
        self._trigger = trigger

    def change(self, statement: Assignment) -> Json:
        cursor, path, at = self._cursor, statement.target.path, statement.start
        if statement.operator not in ("+=", "-="):
            raise ExpressionError('a world\'s effects add and take away: write "+=" or "-=".', at)
        delta = self.number(statement.value, is_money=path == "cash") * (1 if statement.operator == "+=" else -1)
        *whose, name = path.split(".")
        meters = meters_of(cursor)
        if whose == ["progress"]:
            objective = declared(cursor, "objectives", name, at)
            return {"kind": "objective_progress", "objectiveId": objective, "delta": delta}
        one_of(cursor, "meter", name, (*meters, *BUILDING_METERS, *(() if whose else ("cash", *COUNTERS))), at)
        if name in meters:
            guests = self._guests(whose, name, at)
            return {
                "kind": "guest_meter_delta",
                "meter": meters[name],
                "definitionId": name,
                "delta": delta,
                "guests": guests,
            }
        if name in BUILDING_METERS:
            buildings = self._buildings(whose, name, at)
            return {"kind": "building_meter_delta", "meter": name, "delta": delta, "buildings": buildings}
        if name == "cash":
            return {"kind": "finance_delta", "field": "cashCents", "cents": delta}
        return {"kind": "counter_increment", "counter": COUNTERS[name], "amount": delta}

    def _guests(self, whose: list[str], name: str, at: int) -> Json:
        match whose:
            case [] if self._trigger:
                return {"kind": f"current_{self._trigger}_guest"}
            case ["guests"]:
                return {"kind": "all"}
            case ["guests", archetype]:
                return {"kind": "archetype", "archetypeId": declared(self._cursor, "guests", archetype, at)}
            case ["queue", building]:
                return {
                    "kind": "building_queue",
                    "buildingDefinitionId": declared(self._cursor, "buildings", building, at),
                }
        raise ExpressionError(f'say whose: "guests.{name}", "guests.KIND.{name}" or "queue.BUILDING.{name}".', at)

    def _buildings(self, whose: list[str], name: str, at: int) -> Json:
        match whose:
            case [] if self._trigger:
                return {"kind": f"current_{self._trigger}_building"}
            case ["buildings"]:
                return {"kind": "all"}
            case ["buildings", building]:
                return {"kind": "definition", "buildingDefinitionId": declared(self._cursor, "buildings", building, at)}
        raise ExpressionError(f'say whose: "buildings.{name}" or "buildings.KIND.{name}".', at)

    def call(self, call: FunctionCall) -> Json:
        match one_of(self._cursor, "effect", call.function, _CALLS, call.start):
            case "unlock" | "lock":
                return {"kind": call.function, "content": {"kind": "building", "id": self.named(call, "buildings")}}
            case "enact" | "repeal":
                policy_id = self.named(call, "policies")
                return {"kind": "set_policy_active", "policyId": policy_id, "active": call.function == "enact"}
            case "start":
                return self._start(call)
        if self._trigger == "incident" and not call.arguments:
            return {"kind": "resolve_incident", "incidentDefinitionId": self._cursor.id, "incidents": "current"}
        incident_id = self.named(call, "incidents")
        return {"kind": "resolve_incident", "incidentDefinitionId": incident_id, "incidents": "all_active"}

    def _start(self, call: FunctionCall) -> Json:
        if not 1 <= len(call.arguments) <= 3:
            raise ExpressionError('write this as "start(incident)" or "start(incident, where, amount)".', call.start)
        incident, *rest = call.arguments
        here = ("guest", "building") if self._trigger else ()
        places = ("world", *here, *self._cursor.source.section("zones").written)
        where = one_of(self._cursor, "place", self.word(rest[0]), places, rest[0].start) if rest else "world"
        target = {"kind": f"current_{where}"} if where in here else {"kind": "zone", "zoneId": where}
        return {
            "kind": "start_incident",
            "incidentDefinitionId": declared(self._cursor, "incidents", self.word(incident), incident.start),
            "target": {"kind": "none"} if where == "world" else target,
            "amount": self.number(rest[1]) if len(rest) > 1 else 1,
        }
