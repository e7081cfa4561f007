"""A whole story: its files read and joined, and what each name in it refers to."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path

from fateline.authoring.faults import Faults
from fateline.authoring.source import SourcePosition
from fateline.authoring.unsaved import exists, size_of, source_bytes
from fateline.content.files import decoded
from fateline.core.findings import Finding, quoted
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.included_files import may_include, path_of_include
from fateline.kinds.story.ink.parser import Parser, check_depths, woven
from fateline.kinds.story.ink.scopes import Scopes, Spot

MAX_SOURCE_BYTES = 8 * 1024 * 1024
"""For all the files of a story together."""
MAX_INCLUDE_DEPTH = 16
_LEAST_BYTES = 1024
"""What a file counts for, however small it is."""


class Source(Scopes):
    def __init__(self, path: Path, faults: Faults) -> None:
        """Raises `ContentError` if the source cannot be parsed."""
        self.faults = faults
        self.root = ast.Flow(SourcePosition(str(path), 1, 1), "")
        self.files: list[str] = []
        self.warnings: list[Finding] = []
        self.line_tags: list[tuple[str, SourcePosition]] = []
        """The template of each tag of a line that has been lowered."""
        self._open: list[Path] = []
        self._bytes_left = MAX_SOURCE_BYTES
        self._main = path
        flows: list[ast.Flow] = []
        try:
            top = self._load(path, SourcePosition(str(path)), flows, 0)
            end = top[-1].place if top else self.root.place
            self.root.body = woven([*top, ast.Gather(end, 1, None), ast.Divert(end, ("DONE",), end, [])], level=1)
            for flow in flows:
                flow.body = woven(flow.body, level=1)
                self._adopt(flow)
            for flow in (self.root, *flows):
                check_depths(flow)
        except ast.InkError as error:
            faults.add(error.code, error.place, error.message)
        super().__init__(self.root)
        self.nodes: dict[ast.Flow, list[ast.Node]] = {}
        self.survey()
        for flow, node in self.everything():
            self._note(flow, node)
        faults.raise_any()

    def survey(self) -> None:
        """List the nodes of each flow, as the tree now is."""
        self.nodes = {flow: list(ast.walk(flow.body)) for flow in self.flows}

    def warn(self, code: str, place: SourcePosition, message: str) -> None:
        self.warnings.append(Finding(code, "", message, "warning", (), place.file, place.line, place.column))

    def everything(self) -> Iterator[tuple[ast.Flow, ast.Node]]:
        return ((flow, node) for flow, nodes in self.nodes.items() for node in nodes)

    def require(self, path: tuple[str, ...], flow: ast.Flow, place: SourcePosition) -> Spot:
        if (found := self.find(path, flow)) is None:
            name = ".".join(path)
            hint = self.faults.suggest(name, self.names_near(flow))
            raise ast.InkError("ink_unknown_name", place, f"no knot, stitch or label is called {quoted(name)}.{hint}")
        return found

    def _load(self, path: Path, asked_at: SourcePosition, flows: list[ast.Flow], depth: int) -> list[ast.Statement]:
        self._open.append(path.resolve())
        parser = Parser(self._read(path, asked_at), str(path), is_main=depth == 0)
        top, own = parser.parse(self.faults)
        if str(path) not in self.files:
            self.files.append(str(path))
            for place, message in parser.slips.items():
                self.warn("ink_slip", place, message)
        flows += own
        joined: list[ast.Statement] = []
        for statement in top:
            joined += self._included(statement, flows, depth) if isinstance(statement, ast.Include) else [statement]
        # An INCLUDE that stands in a knot brings its knots all the same, and its opening lines go to the top.
        for flow in own:
            for statement in flow.body:
                if isinstance(statement, ast.Include):
                    joined += self._included(statement, flows, depth)
        self._open.pop()
        return joined

    def _included(self, include: ast.Include, flows: list[ast.Flow], depth: int) -> list[ast.Statement]:
        include.is_read = True
        path = path_of_include(self._main, include.path)
        try:
            real = path.resolve()
        except (OSError, RuntimeError) as error:
            raise ast.InkError("unreadable_file", include.place, f"cannot read {quoted(include.path)}.") from error
        if not may_include(self._main, real):
            message = f"{quoted(include.path)} is outside the story's folder, and is not an .ink file."
            raise ast.invalid(include.place, message)
        if real in self._open:
            raise ast.invalid(include.place, f"{quoted(include.path)} includes itself.")
        if depth >= MAX_INCLUDE_DEPTH:
            raise ast.too_large(include.place, f"includes are nested more than {MAX_INCLUDE_DEPTH} deep.")
        top = self._load(path, include.place, flows, depth + 1)
        has_points = any(isinstance(statement, ast.Choice | ast.Gather) for statement in top)
        lines = [ast.Weave(include.place, woven(top, level=1), is_file=True)] if has_points else top
        return [*lines, ast.Say(include.place, [])]

    def _read(self, path: Path, asked_at: SourcePosition) -> str:
        try:
            if not exists(path):
                raise ast.InkError("unreadable_file", asked_at, f"there is no file {quoted(path.name)}.")
            self._bytes_left -= max(size_of(path), _LEAST_BYTES)
            if self._bytes_left < 0:
                raise ast.too_large(asked_at, f"the story's files come to more than {MAX_SOURCE_BYTES >> 20} MB.")
            return unicodedata.normalize("NFC", decoded(source_bytes(path)))
        except OSError as error:
            message = f"cannot read {quoted(path.name)}: {error.strerror}."
            raise ast.InkError("unreadable_file", asked_at, message) from error
        except UnicodeDecodeError as error:
            place = SourcePosition(str(path), error.object.count(b"\n", 0, error.start) + 1, 1)
            raise ast.InkError("unreadable_file", place, "this is not UTF-8 text. Save the file as UTF-8.") from error

    def _adopt(self, flow: ast.Flow) -> None:
        parent = flow.parent = flow.parent or self.root
        self._check_name(flow.name, flow.place, parent.children.get(flow.name))
        if parent.is_function:
            self.faults.add("ink_invalid", flow.place, "a function cannot have stitches.")
        parent.children.setdefault(flow.name, flow)

    def _note(self, flow: ast.Flow, node: ast.Node) -> None:
        if flow.is_function and isinstance(node, ast.Choice | ast.Divert):
            self.faults.add("ink_invalid", node.place, "a function cannot hold choices or diverts. Make it a tunnel.")
        elif isinstance(node, ast.Return) and not flow.is_function:
            self.faults.add("ink_invalid", node.place, 'only a function can return. Head it "=== function name ===".')
        elif isinstance(node, ast.Include) and not node.is_read:
            self.warn("ink_slip", node.place, "INCLUDE does nothing inside braces.")
        elif isinstance(node, ast.Choice | ast.Gather) and node.label is not None:
            self._check_name(node.label, node.place, self.labels[flow].get(node.label))
            self.add_label(flow, node.label, node)
        elif isinstance(node, ast.Assign) and node.declares:
            self.temporaries[flow].add(node.name)
        elif isinstance(node, ast.Declare):
            self._declare(node)
        elif isinstance(node, ast.DeclareList):
            name = node.name
            taken = self.lists.get(name) or self.declarations.get(name) or self.root.children.get(name)
            self._check_name(name, node.place, taken)
            self.lists[name] = node
            for item, _, _ in node.items:
                if name in self.lists_with.setdefault(item, {}):
                    self.faults.add("duplicate_id", node.place, f"this list has the item {quoted(item)} twice.")
                self.lists_with[item][name] = None
        elif isinstance(node, ast.External):
            self._check_name(node.name, node.place, self.externals.get(node.name))
            self.externals[node.name] = node

    def _declare(self, node: ast.Declare) -> None:
        earlier = self.declarations.setdefault(node.name, node)
        if earlier.is_constant != node.is_constant:
            self.declarations[node.name], hidden = (earlier, node) if earlier.is_constant else (node, earlier)
            self.warn("ink_slip", hidden.place, f"{quoted(node.name)} is also a CONST, so this VAR does nothing.")
        elif earlier is not node and not node.is_constant:
            self._check_name(node.name, node.place, earlier)
        elif earlier is not node and _spelling(earlier.value) != _spelling(node.value):
            message = f"the constant {quoted(node.name)} has another value elsewhere."
            self.faults.add("ink_invalid", node.place, message)
        self._check_name(node.name, node.place, self.root.children.get(node.name) or self.lists.get(node.name))

    def _check_name(self, name: str, place: SourcePosition, earlier: ast.Node | None) -> None:
        if earlier is not None:
            where = f"{Path(earlier.place.file or '').name}:{earlier.place.line}"
            self.faults.add("duplicate_id", place, f"the name {quoted(name)} is also used at {where}.")


def _spelling(value: ast.Expression) -> list[object]:
    """What is written in an expression, wherever it stands."""
    layout = ("place", "name_place", "span", "is_bracketed")
    fields = (field for node in ast.walk([value]) for name, field in vars(node).items() if name not in layout)
    return [field for field in fields if not isinstance(field, list | ast.Node)]
