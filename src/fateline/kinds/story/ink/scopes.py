"""The names that a story declares, and what each means where it is written, to the build and the editor alike."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from fateline.authoring.source import SourcePosition
from fateline.core.findings import quoted
from fateline.kinds.story.ink import syntax as ast


class Spot(NamedTuple):
    """Somewhere that can be diverted to and counted: a flow, or a label in it."""

    flow: ast.Flow
    point: ast.Choice | ast.Gather | None = None

    @property
    def id(self) -> str:
        if isinstance(self.point, ast.Choice):
            return f"choice/{self.point.id}"
        return self.path

    @property
    def path(self) -> str:
        return self.flow.id if self.point is None else qualified(self.flow, self.point.label or "")


@dataclass(frozen=True, slots=True)
class Variable:
    """A VAR or a LIST, or else a temp or parameter of `flow`."""

    name: str
    flow: ast.Flow | None = None


@dataclass(frozen=True, slots=True)
class Constant:
    name: str


@dataclass(frozen=True, slots=True)
class Item:
    id: str
    """As `list.item`."""


Meaning: TypeAlias = Spot | Variable | Constant | Item


def qualified(flow: ast.Flow, name: str) -> str:
    return f"{flow.id}.{name}" if flow.id else name


class Scopes:
    def __init__(self, root: ast.Flow) -> None:
        """Its flows are all in place. Their labels and temps, and the declarations, are added afterwards."""
        self.root = root
        self.flows = list(root.everything())
        self.labels: dict[ast.Flow, dict[str, ast.Choice | ast.Gather]] = {flow: {} for flow in self.flows}
        self.temporaries = {flow: set(flow.parameters) for flow in self.flows}
        self.declarations: dict[str, ast.Declare] = {}
        self.lists: dict[str, ast.DeclareList] = {}
        self.externals: dict[str, ast.External] = {}
        self.lists_with: dict[str, dict[str, None]] = {}
        """By the name of an item."""
        self._inner_labels: dict[ast.Flow, dict[str, Spot]] = {}

    def add_label(self, flow: ast.Flow, name: str, point: ast.Choice | ast.Gather) -> None:
        """In the order of `flows`."""
        self.labels[flow][name] = point
        if flow.parent is not None and flow.parent is not self.root:
            self._inner_labels.setdefault(flow.parent, {}).setdefault(name, Spot(flow, point))
        if isinstance(point, ast.Gather) and name in flow.children:
            point.label = f"{name}-gather"  # A stitch may have the same name, but not the same id.

    def item(self, path: tuple[str, ...], place: SourcePosition) -> str | None:
        """The list item that a path names, as `list.item`. Raises `InkError` if it could be of several lists."""
        lists = self.lists_with.get(path[-1], {})
        if len(path) > 1:
            return ".".join(path) if len(path) == 2 and path[0] in lists else None
        names = [f"{name}.{path[0]}" for name in lists]
        if len(names) > 1:
            raise ast.invalid(place, f"{quoted(path[0])} is in several lists. Write {names[0]} or {names[1]}.")
        return names[0] if names else None

    def find(self, path: tuple[str, ...], flow: ast.Flow) -> Spot | None:
        """The place that a path names within `flow`. The nearest name wins."""
        found = None
        for scope in (*reversed(flow.lineage()), self.root):
            if found := Spot(scope) if scope.name == path[0] else self._within(scope, path[0]):
                break
        for name in path[1:]:
            if found is None or found.point is not None:
                return None
            stitch = found.flow.children.get(name)
            found = Spot(stitch) if stitch else self._within(found.flow, name)
        return found

    def variable(self, name: str, flow: ast.Flow) -> Variable | None:
        """What an assignment or a `ref` changes."""
        if name in self.temporaries[flow]:
            return Variable(name, flow)
        if name in self.lists or (name in self.declarations and not self.is_constant(name)):
            return Variable(name)
        return Variable(name, self.root) if name in self.temporaries[self.root] else None

    def is_constant(self, name: str) -> bool:
        return name in self.declarations and self.declarations[name].is_constant

    def read(self, path: tuple[str, ...], flow: ast.Flow, place: SourcePosition) -> Meaning | None:
        """What a name in an expression gives the value of. Raises `InkError`, as `item` does."""
        name = ".".join(path)
        if self.is_constant(name):
            return Constant(name)
        if name not in self.temporaries[flow]:
            if item := self.item(path, place):
                return Item(item)
            if spot := self.find(path, flow):
                return spot
        return self.variable(name, flow)

    def destination(self, path: tuple[str, ...], flow: ast.Flow) -> Spot | Variable | Constant | None:
        """The place that a divert leads to, or what holds it."""
        name, spot = path[0], self.find(path, flow)
        if spot is None:
            is_held = self.is_constant(name) and name not in self.temporaries[flow]
            return Constant(name) if is_held else self.variable(name, flow)
        return Variable(name, flow) if len(path) == 1 and name in self.temporaries[flow] else spot

    def has(self, name: str, flow: ast.Flow) -> bool:
        """Whether a name or path means anything within `flow`."""
        path = tuple(name.split("."))
        return name in self.lists_with or self.read(path, flow, flow.place) is not None

    def is_place(self, whole_path: str) -> bool:
        found = self.find(tuple(whole_path.split(".")), self.root)
        return found is not None and found.path == whole_path

    def names_near(self, flow: ast.Flow) -> Iterator[str]:
        for scope in (*flow.lineage(), self.root):
            yield from (*scope.children, *self.labels[scope])
        for other in self.flows:
            yield from (other.id, *(qualified(other, label) for label in self.labels[other]))

    def _within(self, scope: ast.Flow, name: str) -> Spot | None:
        if name in self.labels[scope]:
            return Spot(scope, self.labels[scope][name])
        if name in scope.children:
            return Spot(scope.children[name])
        return self._inner_labels.get(scope, {}).get(name)
