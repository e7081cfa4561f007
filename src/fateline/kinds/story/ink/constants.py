"""Which variables and temps can hold each constant by name, so that an update can make their values follow it."""

from collections import defaultdict
from collections.abc import Collection

from fateline.core.canonical import Json
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.names import Names
from fateline.kinds.story.rules.program.state import encode_value
from fateline.kinds.story.rules.program.updates.constants import TEMP
from fateline.kinds.story.rules.traversal import closure

_COMPUTED = "*"
_RESULT = "result/"
_COMPARISONS = ("==", "!=", "<", ">", "<=", ">=")


def constants_of(names: Names, typed: Collection[str]) -> dict[str, Json]:
    """The program's `constants` and `computed`. `typed` are the variables that a player types into."""
    copies = _Copies(names)
    copies.fixed.difference_update(typed)
    values = names.constants | {
        name: names.variables[name] for name in names.source.declarations if name in copies.fixed
    }
    holders = {}
    for name in values:
        reached = closure([name], copies.into.__getitem__) | copies.compared[name]
        holders[name] = sorted(
            each for each in reached - copies.fixed if each in names.variables or each.startswith(TEMP)
        )
    constants = {
        name: {"value": encode_value(values[name]), "holders": held}
        for name, held in holders.items()
        if held or name in names.constants
    }
    named = {each for held in holders.values() for each in held}
    computed = sorted(closure([_COMPUTED, *typed], copies.into.__getitem__) & named)
    return {key: value for key, value in {"constants": constants, "computed": computed}.items() if value}


class _Copies:
    def __init__(self, names: Names) -> None:
        self._names, self._source = names, names.source
        self.into: dict[str, list[str]] = defaultdict(list)
        """Where the value of each constant or holder is copied to. Any other value comes from `_COMPUTED`."""
        self.compared: dict[str, set[str]] = defaultdict(set)
        self.fixed = set(names.variables)
        """The variables that nothing assigns, which authors use as constants."""
        for flow, node in self._source.everything():
            self._note(flow, node)

    def _note(self, flow: ast.Flow, node: ast.Node) -> None:
        match node:
            case ast.Declare(name=name, value=value) if (origin := self._origin(value, flow)) != _COMPUTED:
                self.into[origin].append(name)
            case ast.Assign(name=name, value=value):
                self.into[self._origin(value, flow)].append(self._holder(name, flow))
                self.fixed.discard(self._holder(name, flow))
            case ast.Return(value=value) if value is not None:
                self.into[self._origin(value, flow)].append(_RESULT + flow.name)
            case ast.Call(name=name, arguments=arguments):
                self._pass(arguments, (name,), flow)
            case ast.Divert(path=path, arguments=arguments):
                self._pass(arguments, path, flow)
            case ast.Operation(operator=operator, operands=[left, right]) if operator in _COMPARISONS:
                self._compare(left, right, flow)
            case ast.Branching(subject=subject, branches=branches) if subject is not None:
                for test in filter(None, (each.test for each in branches)):
                    self._compare(subject, test, flow)

    def _pass(self, arguments: list[ast.Expression], path: tuple[str, ...], flow: ast.Flow) -> None:
        spot = self._source.find(path, flow) if arguments else None
        for value, (name, is_ref) in zip(arguments, spot.flow.parameters.items() if spot else (), strict=False):
            self.into[origin := self._origin(value, flow)].append(TEMP + name)
            if is_ref:
                self.into[TEMP + name].append(origin)
                self.fixed.discard(origin)

    def _compare(self, left: ast.Expression, right: ast.Expression, flow: ast.Flow) -> None:
        one, other = self._origin(left, flow), self._origin(right, flow)
        self.compared[one].add(other)
        self.compared[other].add(one)

    def _origin(self, value: ast.Expression, flow: ast.Flow) -> str:
        match value:
            case ast.Name(path=(name,)) | ast.Items(names=[ast.Name(path=(name,))]):
                return name if name in self._names.constants else self._holder(name, flow)
            case ast.Call(name=name) if name in self._source.root.children:
                return _RESULT + name
        return _COMPUTED

    def _holder(self, name: str, flow: ast.Flow) -> str:
        temps = self._source.temporaries
        if name in self._names.variables and name not in temps[flow]:
            return name
        return TEMP + name if name in temps[flow] or name in temps[self._source.root] else _COMPUTED
