"""What the names of a story stand for: its constants, its variables' first values, and its functions."""

from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter

from fateline.authoring.source import SourcePosition
from fateline.core.canonical import Json
from fateline.core.findings import quoted
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.source import Source
from fateline.kinds.story.rules.program.expressions import misuse
from fateline.kinds.story.rules.program.operators import operators
from fateline.kinds.story.rules.program.values import Fault, Items, Lists, Runaway, Target, Value, joined, spelt
from fateline.kinds.story.rules.traversal import closure

BUILT_INS = {
    "RANDOM": ("low", "high"), "SEED_RANDOM": ("seed",), "LIST_RANDOM": ("list",),
    "READ_COUNT": ("-> place",), "TURNS_SINCE": ("-> place",), "TURNS": (), "CHOICE_COUNT": (),
    "MIN": ("a", "b"), "MAX": ("a", "b"), "POW": ("base", "exponent"),
    "INT": ("number",), "FLOAT": ("number",), "FLOOR": ("number",), "CEILING": ("number",),
    "LIST_COUNT": ("list",), "LIST_VALUE": ("list",), "LIST_MIN": ("list",), "LIST_MAX": ("list",),
    "LIST_ALL": ("list",), "LIST_INVERT": ("list",), "LIST_RANGE": ("list", "low", "high"),
}  # fmt: skip
"""Ink's own functions, with their parameters."""


class Names:
    def __init__(self, source: Source) -> None:
        """Faults go to the source's."""
        self.source = source
        self.declared_lists = {name: [[item, n] for item, n, _ in each.items] for name, each in source.lists.items()}
        self.lists = Lists(self.declared_lists)  # type: ignore[arg-type]
        self.operators = operators(self.lists)
        self.constants: dict[str, Value] = {}
        self.variables: dict[str, Value] = {}
        for name, each in source.lists.items():
            items = tuple(self.lists.by_id[f"{name}.{item}"] for item, _, is_there in each.items if is_there)
            self.variables[name] = Items(items) if items else Items((), (name,))
        self._declare()
        self._speakers = self._find_speakers()

    def is_built_in(self, name: str) -> bool:
        return name in BUILT_INS or name in self.lists.families

    def calls_in(self, roots: Iterable[object]) -> list[ast.Call]:
        """The calls that run the story's own code, and so may change what is read after them."""
        return [node for node in ast.walk(roots) if isinstance(node, ast.Call) and not self.is_built_in(node.name)]

    def may_print(self, expression: ast.Expression) -> bool:
        return any(self._callee(call) in self._speakers for call in self.calls_in([expression]))

    def unknown(self, what: str, name: str, flow: ast.Flow, place: SourcePosition) -> ast.InkError:
        source = self.source
        items = (item.name for item in self.lists.by_id.values())
        known = (
            *source.declarations,
            *source.lists,
            *sorted(source.temporaries[flow]),
            *source.names_near(flow),
            *items,
        )
        message = f"no {what} is called {quoted(name)}.{source.faults.suggest(name, known)}"
        return ast.InkError("ink_unknown_name", place, message)

    def _callee(self, call: ast.Call) -> str:
        """Empty for a call through a variable, which may be of any function."""
        return call.name if call.name in self.source.root.children or call.name in self.source.externals else ""

    def _find_speakers(self) -> set[str]:
        callers: dict[str, list[str]] = {}
        speakers = [""]
        for flow in self.source.flows:
            for node in self.source.nodes[flow] if flow.is_function else ():
                if isinstance(node, ast.Call) and not self.is_built_in(node.name):
                    callers.setdefault(self._callee(node), []).append(flow.name)
                elif isinstance(node, ast.Say) and node.parts:
                    speakers.append(flow.name)
        return closure(speakers, lambda name: callers.get(name, ()))

    def _declare(self) -> None:
        """VAR and CONST lines may stand anywhere, and use constants that are declared later."""
        declarations = self.source.declarations
        flows = {node: flow for flow, node in self.source.everything() if isinstance(node, ast.Declare)}
        constants = {name: each for name, each in declarations.items() if each.is_constant}
        needs = {
            name: [n.path[0] for n in ast.walk([each.value]) if isinstance(n, ast.Name) and n.path[0] in constants]
            for name, each in constants.items()
        }
        try:
            ordered = [constants[name] for name in TopologicalSorter(needs).static_order()]
        except CycleError as error:
            name = error.args[1][0]
            raise ast.invalid(constants[name].place, f"the constant {quoted(name)} depends on itself.") from None
        for each in dict.fromkeys([*ordered, *declarations.values()]):
            try:
                value = self._constant(each.value, flows[each])
            except ast.InkError as error:
                self.source.faults.add(error.code, error.place, error.message)
            except Fault as fault:
                code = "ink_too_large" if isinstance(fault, Runaway) else "ink_invalid"
                self.source.faults.add(code, each.place, f"{fault}.")
            else:
                if each.is_constant and isinstance(value, float) and value.is_integer():
                    value = int(value)  # As on inkjs.
                (self.constants if each.is_constant else self.variables)[each.name] = value

    def constant(self, node: ast.Node, flow: ast.Flow) -> Value:
        """Raises `InkError` unless it is made of constants alone."""
        try:
            return self._constant(node, flow)
        except Fault as fault:
            raise ast.invalid(node.place, f"{fault}.") from None

    def _constant(self, node: ast.Node, flow: ast.Flow) -> Value:
        match node:
            case ast.Literal(value=value) | ast.Words(text=value):
                return value
            case ast.Print(value=inner):
                return self._constant(inner, flow)
            case ast.Quoted(parts=parts):
                words: Value = ""
                for part in parts:
                    words = joined(words, spelt(self._constant(part, flow)))
                return str(words)
            case ast.Target(path=path):
                return Target(self.source.require(path, flow, node.name_place).id)
            case ast.Name(path=(name,)) | ast.Items(names=[ast.Name(path=(name,))]) if name in self.constants:
                return self.constants[name]
            case ast.Name() | ast.Items():
                ids = [self.source.item(each.path, each.place) for each in getattr(node, "names", [node])]
                if all(ids):
                    return Items(tuple(self.lists.by_id[str(each)] for each in dict.fromkeys(ids)))
            case ast.Operation():
                first, chain = ast.chain_of(node)
                result = self._constant(first, flow)
                for each in chain:
                    name = "negate" if (each.operator, len(each.operands)) == ("-", 1) else each.operator
                    result = self._applied(
                        name, [result, *(self._constant(other, flow) for other in each.operands[1:])]
                    )
                return result
            case ast.Call(name=name, arguments=arguments) if name in self.operators:
                return self._applied(name, [self._constant(each, flow) for each in arguments])
        raise ast.invalid(node.place, "a VAR or CONST starts as a number, a string, a list, a divert or a constant.")

    def _applied(self, name: str, values: list[Value]) -> Value:
        types = tuple(map(type, values))
        if types not in self.operators[name]:
            raise misuse(name, types)
        result: Value = self.operators[name][types].concrete(*values)
        return str(result) if isinstance(result, str) else result


def literal(value: Value) -> Json:
    """The expression for a constant."""
    if isinstance(value, Items):
        return ["list", *(item.id for item in value.items)] if value.items else ["empty", *value.origins]
    if isinstance(value, Target):
        return ["->", value.place]
    return ["float", repr(value)] if isinstance(value, float) else value
