"""The values that VAR and CONST lines give. They may stand anywhere, and use constants that are declared later."""

from graphlib import CycleError, TopologicalSorter

from fateline.core.findings import quoted
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.evaluator import Evaluator
from fateline.kinds.story.ink.scope import Scope
from fateline.kinds.story.ink.terms import Term
from fateline.kinds.story.ink.variables import Variable


def declare(scope: Scope) -> None:
    """Fill the scope's constants and variables. Faults go to the program's."""
    program = scope.program
    constants = {name: each for name, each in program.declarations.items() if each.is_constant}
    needs = {
        name: [
            node.path[0] for node in ast.walk([each.value]) if isinstance(node, ast.Name) and node.path[0] in constants
        ]
        for name, each in constants.items()
    }
    try:
        ordered = [constants[name] for name in TopologicalSorter(needs).static_order()]
    except CycleError as error:
        name = error.args[1][0]
        raise ast.invalid(constants[name].place, f"the constant {quoted(name)} depends on itself.") from None
    everywhere = [node for _, node in program.everything() if isinstance(node, ast.Declare)]
    for declaration in dict.fromkeys([*ordered, *everywhere]):
        name, place = declaration.name, declaration.place
        try:
            value = _value(declaration, scope)
            if not declaration.is_constant:
                scope.variables[name] = Variable(name, value.kind, value.value, place)
            elif scope.constants.setdefault(name, value).value != value.value:
                raise ast.invalid(place, f"the constant {quoted(name)} has another value elsewhere.")
        except ast.InkError as error:
            program.faults.add(error.code, error.place, error.message)


def _value(declaration: ast.Declare, scope: Scope) -> Term:
    evaluator = Evaluator(scope, scope.program.root, declaration.place)
    value = evaluator.value(declaration.value)
    if not value.is_constant or evaluator.steps():
        raise ast.invalid(declaration.place, "a VAR or CONST starts as a number, true, false, a string or a constant.")
    return value
