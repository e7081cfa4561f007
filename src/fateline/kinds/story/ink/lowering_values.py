"""Lowers expressions. A call, a roll or a built string becomes an instruction, and what is left changes nothing."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from fateline.authoring.source import SourcePosition
from fateline.core.canonical import Json
from fateline.core.findings import quoted
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.names import BUILT_INS, Names, literal
from fateline.kinds.story.ink.scopes import Constant, Item, Spot, Variable
from fateline.kinds.story.ink.writing import Writer
from fateline.kinds.story.rules.program.expressions import CONSTANTS

_TALLEST = 12
"""A taller expression is worked out in parts, which keeps a document's nesting low."""


def is_settled(value: Json) -> bool:
    """Whether no call can change what it gives."""
    return not isinstance(value, list) or value[0] in (*CONSTANTS, "$", "heard", "ref")


def holder_of(variable: Variable) -> list[str]:
    return ["var" if variable.flow is None else "temp", variable.name]


def _height(value: Json) -> int:
    return 1 + max(map(_height, value)) if isinstance(value, list) else 0


class ValueLowering(ABC):
    def __init__(self, names: Names, flow: ast.Flow, writer: Writer) -> None:
        self.names, self.source, self.flow, self.writer = names, names.source, flow, writer

    @abstractmethod
    def string(self, node: ast.Quoted) -> Json: ...

    def value(self, node: ast.Expression) -> Json:
        match node:
            case ast.Literal(value=value):
                return literal(value)
            case ast.Quoted():
                return self.string(node)
            case ast.Target(path=path):
                return ["->", self.source.require(path, self.flow, node.name_place).id]
            case ast.Name():
                return self._named(node)
            case ast.Items():
                return self._items(node)
            case ast.Call():
                return self.call(node)
        first, chain = ast.chain_of(node)
        result = self.value(first)
        for each in chain:
            result = self._operation(each, result)
        return result

    def kept(self, value: Json, place: SourcePosition) -> Json:
        """What an expression gives now, in a register if that could change."""
        if is_settled(value):
            return value
        holder = ["$", self.writer.register()]
        self.writer.emit(place, "set", holder, value)
        return holder

    def variable(self, name: str) -> list[str] | None:
        found = self.source.variable(name, self.flow)
        return None if found is None else holder_of(found)

    def arguments(self, nodes: Sequence[ast.Expression], refs: Sequence[bool] = ()) -> list[Json]:
        last_call = max((index for index, node in enumerate(nodes) if self.names.calls_in([node])), default=0)
        values = []
        for index, node in enumerate(nodes):
            value = self._reference(node) if index < len(refs) and refs[index] else self.value(node)
            values.append(self.kept(value, node.place) if index < last_call else value)
        return values

    def check_arguments(self, name: str, parameters: Sequence[str], given: int, place: SourcePosition) -> None:
        if given != len(parameters):
            takes = f"({', '.join(parameters)})" if parameters else "no arguments"
            raise ast.invalid(place, f"{quoted(name)} takes {takes}, but is given {given}.")

    def call(self, call: ast.Call, *, is_used: bool = True) -> Json:
        if self.names.is_built_in(call.name):
            return self._built_in(call)
        spot, external = self.source.find((call.name,), self.source.root), self.source.externals.get(call.name)
        if spot is not None and (spot.point is not None or not spot.flow.is_function):
            raise ast.invalid(call.place, f"{quoted(call.name)} is not a function. Divert to it with ->.")
        for declared in (external, spot and spot.flow):
            if declared is not None:
                self.check_arguments(call.name, list(declared.parameters), len(call.arguments), call.place)
        target = call.name if spot or external else self.variable(call.name)
        if target is None:
            raise self.names.unknown("function", call.name, self.flow, call.place)
        values = self.arguments(call.arguments, list(spot.flow.parameters.values()) if spot else ())
        if external is not None:
            if spot is None and is_used:
                advice = f'Write "=== function {call.name} ===" to give it one.'
                message = f"the value of the EXTERNAL {quoted(call.name)} is used, but no host runs in a game. {advice}"
                raise ast.invalid(call.place, message)
            sent = [value[1:] if isinstance(value, list) and value[0] == "ref" else value for value in values]
            self.writer.emit(call.place, "external", call.name, sent)
            if spot is None:
                return None
        register = self.writer.register()
        self.writer.emit(call.place, "call", register, target, *([values] if values else ()))
        return ["$", register]

    def _operation(self, node: ast.Operation, left: Json) -> Json:
        if len(node.operands) == 1:
            if node.operator == "-" and type(left) is int:
                return -left
            result = ["negate" if node.operator == "-" else node.operator, left]
        else:
            left = self.kept(left, node.place) if self.names.calls_in(node.operands[1:]) else left
            result = [node.operator, left, self.value(node.operands[1])]
        return self._bounded(result, node.place)

    def _bounded(self, value: Json, place: SourcePosition) -> Json:
        return self.kept(value, place) if _height(value) > _TALLEST else value

    def _named(self, node: ast.Name) -> Json:
        match self.source.read(node.path, self.flow, node.place):
            case Constant(name):
                return literal(self.names.constants[name])
            case Item(item):
                return ["list", item]
            case Spot() as spot:
                return ["visits", spot.id]
            case Variable() as variable:
                return holder_of(variable)
        raise self.names.unknown("variable, knot, stitch or label", ".".join(node.path), self.flow, node.place)

    def _items(self, node: ast.Items) -> Json:
        ids = [self.source.item(each.path, each.place) for each in node.names]
        if ids == [None]:
            return self._named(node.names[0])
        if None in ids:
            missing = node.names[ids.index(None)]
            raise self.names.unknown("item of a list", ".".join(missing.path), self.flow, missing.place)
        return ["list", *dict.fromkeys(ids)]

    def _reference(self, node: ast.Expression) -> Json:
        name = node.names[0] if isinstance(node, ast.Items) and len(node.names) == 1 else node
        variable = self.variable(".".join(name.path)) if isinstance(name, ast.Name) else None
        if variable is None:
            raise ast.invalid(node.place, "a ref parameter must be given a variable.")
        return ["ref", *variable]

    def _built_in(self, call: ast.Call) -> Json:
        name, place, given = call.name, call.place, len(call.arguments)
        is_list = name in self.names.lists.families and (name in self.names.operators or name not in BUILT_INS)
        takes = min(given, 1) if is_list else len(BUILT_INS[name])
        if given != takes:
            raise ast.invalid(place, f"{name} takes {takes}, not {given}, values.")
        values = self.arguments(call.arguments)
        if is_list:
            return self._bounded(["item", name, *values], place) if values else ["empty", name]
        match name, values:
            case "TURNS" | "CHOICE_COUNT", _:
                return ["turns" if name == "TURNS" else "choices"]
            case "READ_COUNT" | "TURNS_SINCE", [["->", str(target)] | list(target)]:
                return ["visits" if name == "READ_COUNT" else "since", target]
            case "READ_COUNT" | "TURNS_SINCE", _:
                raise ast.invalid(place, f"name the place, as in {name}(-> knot).")
            case "SEED_RANDOM", _:
                self.writer.emit(place, "seed", *values)
                return None
            case "RANDOM", _:
                return self._roll(call, *values)
            case "LIST_RANDOM", [items]:
                items = self.kept(items, place)
                return ["nth", items, self._roll(call, 1, ["LIST_COUNT", items])]
        return self._bounded([name, *values], place)

    def _roll(self, call: ast.Call, low: Json, high: Json) -> Json:
        register = self.writer.register()
        self.writer.emit(call.place, "roll", register, low, high, typed={(): ast.typed(call)})
        return ["$", register]
