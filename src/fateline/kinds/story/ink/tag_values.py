"""What Fateline's tags need to know of values: whether a condition only looks, and what a variable starts as."""

from collections.abc import Iterable

from fateline.authoring.source import SourcePosition
from fateline.core.findings import quoted
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.names import BUILT_INS
from fateline.kinds.story.ink.parser import Parser
from fateline.kinds.story.ink.source import Source

_DICE = ("RANDOM", "LIST_RANDOM", "SEED_RANDOM")
_BUILT_IN = {name: len(parameters) for name, parameters in BUILT_INS.items() if name not in _DICE}
_MAX_STEPS = 200


def read_condition(text: str, place: SourcePosition, flow: ast.Flow, source: Source) -> ast.Expression:
    """Raises `InkError` unless it is a condition that can be tested at any time, to no effect."""
    parser = Parser(text, str(place.file))
    condition = parser.required_expression("a condition")
    if not parser.is_done:
        raise parser.expected("the end of the condition")
    nodes = list(ast.walk([condition]))
    for node in nodes:
        node.place = place
        if isinstance(node, ast.Target):
            node.name_place = place
        _check_name(node, flow, source)
    if _has_effects(nodes, flow, source):
        raise ast.invalid(place, "the condition of a tag cannot print, roll or change anything.")
    return condition


def _check_name(node: ast.Node, flow: ast.Flow, source: Source) -> None:
    place = node.place
    if isinstance(node, ast.Target):
        source.require(node.path, flow, place)
    elif isinstance(node, ast.Items) and len(node.names) > 1:
        if not all(source.item(name.path, place) for name in node.names):
            raise ast.invalid(place, "only the items of lists can stand between commas in brackets.")
    elif isinstance(node, ast.Name):
        name = ".".join(node.path)
        if source.read(node.path, flow, place) is None:
            hint = source.faults.suggest(name, [*source.declarations, *source.lists, *source.names_near(flow)])
            raise ast.invalid(place, f"nothing is called {quoted(name)}.{hint}")
    elif isinstance(node, ast.Call) and node.name not in _DICE:
        function, count = source.root.children.get(node.name), len(node.arguments)
        if node.name in source.lists:
            wanted = min(count, 1)
        elif node.name in _BUILT_IN:
            wanted = _BUILT_IN[node.name]
        elif function is not None and function.is_function:
            wanted = len(function.parameters)
        else:
            raise ast.invalid(place, f"no function is called {quoted(node.name)}.")
        if count != wanted:
            raise ast.invalid(place, f"the arguments of {quoted(node.name)} number {wanted}, not {count}.")


def _has_effects(nodes: Iterable[ast.Node], flow: ast.Flow, source: Source) -> bool:
    waiting, seen = [(flow, node) for node in nodes], set()
    while waiting:
        flow, node = waiting.pop()
        if isinstance(node, ast.Vary | ast.Sequence) or (isinstance(node, ast.Say) and node.parts):
            return True
        if isinstance(node, ast.Assign) and (
            node.name not in source.temporaries[flow] or flow.parameters.get(node.name)
        ):
            return True
        if isinstance(node, ast.Call) and node.name not in _BUILT_IN and node.name not in source.lists:
            function = source.root.children.get(node.name)
            if function is None or node.name in source.externals:
                return True
            if function not in seen:
                seen.add(function)
                waiting += [(function, inner) for inner in source.nodes[function]]
    return False


def starting_value(value: ast.Expression, source: Source) -> bool | int | float | str | None:
    """The number, truth or string that a declaration gives. None for anything else."""
    steps = iter(range(_MAX_STEPS))

    def of(node: ast.Expression) -> bool | int | float | str | None:
        if next(steps, None) is None:
            return None
        if isinstance(node, ast.Literal):
            return node.value
        if isinstance(node, ast.Quoted):
            return ast.plain_text(node.parts)
        if isinstance(node, ast.Items) and len(node.names) == 1:
            return of(node.names[0])
        if isinstance(node, ast.Name) and (declared := source.declarations.get(".".join(node.path))):
            return of(declared.value)
        if not isinstance(node, ast.Operation):
            return None
        *others, right = map(of, node.operands)
        left = others[0] if others else 0
        if isinstance(left, str) or isinstance(right, str):
            return f"{left}{right}" if node.operator == "+" else None
        if left is None or right is None:
            return None
        if node.operator in ("/", "%") and right:
            whole = int(left / right)
            quotient = whole if isinstance(left + right, int) else left / right
            return quotient if node.operator == "/" else left - whole * right
        return {"+": left + right, "-": left - right, "*": left * right}.get(node.operator)

    try:
        return of(value)
    except (OverflowError, ValueError):
        return None
