"""Every name in a story's files, with the symbol that the build would take it for."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple, TypeAlias

from fateline.authoring.files.folder import StoryFolder, refusal_of
from fateline.authoring.source import SourcePosition
from fateline.core.assets import is_address, spellings_of
from fateline.desk.language import Sort, Span, Symbol
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.names import BUILT_INS
from fateline.kinds.story.ink.scopes import Constant, Item, Meaning, Scopes, Spot, Variable
from fateline.kinds.story.ink_editor.files import File, real_path
from fateline.kinds.story.ink_editor.sections import FILES, STOPS, Name

Key: TypeAlias = Meaning | tuple[str, str]
"""The pair is the role and name of what no expression can read: an external, ending, achievement or file."""

_NOWHERE = SourcePosition()
_SORTS: dict[str, tuple[Sort, str]] = {
    "label": ("label", "label"),
    "parameter": ("parameter", "parameter"),
    "temp": ("variable", "temp"),
    "variable": ("variable", "variable"),
    "constant": ("constant", "constant"),
    "list": ("list", "list"),
    "item": ("item", "list item"),
    "external": ("function", "external function"),
    "ending": ("other", "ending"),
    "achievement": ("other", "achievement"),
}
_LONGEST_DETAIL = 200


@dataclass(eq=False, slots=True)
class Mention:
    """A name or path where it is written. Each step has its symbol, or None."""

    name: Name
    file: File
    lines_before: int
    flow: ast.Flow
    symbols: tuple[Symbol | None, ...] = ()
    declares: bool = False
    is_write: bool = False

    @property
    def spans(self) -> list[Span]:
        return [self.file.placed(each, self.lines_before) for each in self.name.spans]

    @property
    def span(self) -> Span:
        first, last = self.name.spans[0], self.name.spans[-1]
        return self.file.placed(first._replace(end_line=last.end_line, end_column=last.end_column), self.lines_before)

    @property
    def line(self) -> int:
        return self.name.spans[0].line + self.lines_before

    @property
    def text(self) -> str:
        return ".".join(self.name.path)

    @property
    def is_unknown(self) -> bool:
        is_inks = self.text in {"divert": STOPS, "call": BUILT_INS}.get(self.name.role, ())
        return self.symbols[-1] is None and self.name.role != "former" and not is_inks


@dataclass(eq=False)
class Was:
    """A `was` tag, and what it is about: more than one symbol where, say, a knot and an ending have one name."""

    old: Mention
    new: Mention | None = None
    symbols: list[Symbol] = field(default_factory=list)


class _Heading(NamedTuple):
    mention: Mention
    last_line: int


class Story:
    def __init__(self, main: Path, files: dict[str, File]) -> None:
        self.main, self.files = main, files
        self.mentions: list[Mention] = []
        """File by file, in the order written."""
        self.symbols: dict[Key, Symbol] = {}
        self.declarations: dict[Symbol, Mention] = {}
        self.was_tags: list[Was] = []
        self._headings: dict[ast.Flow, _Heading] = {}
        self._resolved: dict[tuple[str, tuple[str, ...], ast.Flow], tuple[Symbol | None, ...]] = {}
        self._ends_of_chains: dict[tuple[str, ast.Flow], list[Symbol]] = {}
        root = ast.Flow(_NOWHERE, "")
        for file in files.values():
            self._gather(file, root)
        self.scopes = Scopes(root)
        self._declare_all()
        self._resolve_all()

    @cached_property
    def keys(self) -> dict[Symbol, Key]:
        return {symbol: key for key, symbol in self.symbols.items()}

    def flow_at(self, file: str, line: int) -> ast.Flow:
        heads = (each.mention for each in reversed(self._headings.values()))
        return next((each.flow for each in heads if each.file.path == file and each.line <= line), self.scopes.root)

    def on_line(self, file: str, line: int) -> list[Mention]:
        return self._by_line.get((file, line), [])

    @cached_property
    def _by_line(self) -> dict[tuple[str, int], list[Mention]]:
        lines: dict[tuple[str, int], list[Mention]] = {}
        for each in self.mentions:
            lines.setdefault((each.file.path, each.line), []).append(each)
        return lines

    def meant(self, role: str, path: tuple[str, ...], flow: ast.Flow) -> tuple[Symbol | None, ...]:
        """The symbol of each step of a path, were it written in this role."""
        if (role, path, flow) not in self._resolved:
            keys = self._steps(role, path, flow)
            self._resolved[role, path, flow] = tuple(None if key is None else self.symbols.get(key) for key in keys)
        return self._resolved[role, path, flow]

    def _gather(self, file: File, root: ast.Flow) -> None:
        flow, knot = root, None
        for before, section in file.sections:
            for name in section.names:
                if isinstance(name.node, ast.Flow):
                    is_knot = file.line(name.spans[0].line + before)[: name.spans[0].column].count("=") > 1
                    parent = root if is_knot else knot or root
                    flow = replace(name.node, body=[], children={}, parent=parent)
                    knot = flow if is_knot else knot
                    # A second of one name keeps its own labels and temps, under a key that no path can have.
                    parent.children[
                        f"{flow.name} {len(self._headings)}" if flow.name in parent.children else flow.name
                    ] = flow
                self.mentions.append(mention := Mention(name, file, before, flow))
                if name.role == "heading":
                    self._headings[flow] = _Heading(mention, name.last_line + before)
                    if parent is not root:
                        self._headings[parent] = self._headings[parent]._replace(last_line=name.last_line + before)

    def _declare_all(self) -> None:
        for flow, (mention, last_line) in self._headings.items():
            is_knot = flow.parent is self.scopes.root
            sort: Sort = "function" if flow.is_function else "place"
            noun = "function" if flow.is_function else "knot" if is_knot else "stitch"
            self._declare(Spot(flow), mention, sort, noun, self._symbol_of(flow.parent), last_line)
        # Where a CONST and a VAR have one name, the constant counts.
        self.scopes.declarations.update(
            (each.text, ast.Declare(_NOWHERE, each.text, ast.Literal(_NOWHERE, 0), is_constant=True))
            for each in self.mentions
            if each.name.role == "constant"
        )
        owner = None
        for mention in self.mentions:
            if (role := mention.name.role) in _SORTS and (key := self._enter(mention, owner)):
                last_line = mention.name.last_line + mention.lines_before
                is_listed = role not in ("parameter", "temp", "ending", "achievement")
                parent = self.symbols.get(Variable(owner or "")) if role == "item" else self._symbol_of(mention.flow)
                sort, noun = _SORTS["constant" if isinstance(key, Constant) else role]
                self._declare(key, mention, sort, noun, parent, last_line if is_listed else None)
            owner = mention.text if role == "list" else owner

    def _enter(self, mention: Mention, owner: str | None) -> Key | None:
        """Tells the scopes of a declaration. `owner` is the latest list."""
        scopes, role, name, flow = self.scopes, mention.name.role, mention.text, mention.flow
        if role == "label":
            scopes.add_label(flow, name, point := ast.Gather(_NOWHERE, 1, name))
            return Spot(flow, point)
        if role in ("parameter", "temp"):
            scopes.temporaries[flow].add(name)
            return Variable(name, flow)
        if role == "item":
            scopes.lists_with.setdefault(name, {})[str(owner)] = None
            return Item(f"{owner}.{name}")
        if role == "list":
            scopes.lists[name] = ast.DeclareList(_NOWHERE, name, [])
        elif role == "variable":
            scopes.declarations.setdefault(name, ast.Declare(_NOWHERE, name, ast.Literal(_NOWHERE, 0), False))
        elif role == "external" and name in scopes.root.children:
            return Spot(scopes.root.children[name])
        elif role != "constant":
            return role, name
        return Constant(name) if scopes.is_constant(name) else Variable(name)

    def _declare(
        self, key: Key, mention: Mention, sort: Sort, noun: str, parent: Symbol | None, last_line: int | None
    ) -> None:
        """A second declaration is a use of the first."""
        if key not in self.symbols:
            file, [span] = mention.file, mention.spans
            extent = (
                None if last_line is None else Span(file.path, span.line, 1, last_line, len(file.line(last_line)) + 1)
            )
            code, _, remark = file.line(span.line).partition("//")
            is_own_line = sort not in ("item", "parameter")
            about = (remark.strip() or _comment_above(file, span.line) or mention.name.opening) if is_own_line else ""
            detail = key.path if isinstance(key, Spot) and key.point else " ".join(code[:_LONGEST_DETAIL].split())
            symbol = Symbol(sort, noun, mention.text, span, span if sort == "item" else extent, parent, detail, about)
            self.symbols[key], self.declarations[symbol], mention.declares = symbol, mention, True
        mention.symbols, mention.is_write = (self.symbols[key],), mention.name.role == "temp"

    def _symbol_of(self, flow: ast.Flow | None) -> Symbol | None:
        return None if flow is None else self.symbols.get(Spot(flow))

    def _resolve_all(self) -> None:
        by_reference: set[ast.Node | None] = set()
        for mention in self.mentions:
            role, path, _, node, _, _ = mention.name
            if mention.symbols:
                continue
            if role in FILES:
                mention.symbols = (self._file(mention),)
                continue
            if role == "former":
                self.was_tags.append(Was(mention))
            elif role == "present":
                self.was_tags[-1].new = mention
            elif node in by_reference:
                role = "assign"
            mention.symbols, mention.is_write = self.meant(role, path, mention.flow), role == "assign"
            if isinstance(node, ast.Call | ast.Divert) and node.arguments:
                by_reference.update(self._given_by_reference(mention.symbols[-1], node.arguments))
        for was in self.was_tags:
            was.symbols = self._renamed_by(was)

    def _given_by_reference(self, callee: Symbol | None, arguments: list[ast.Expression]) -> Iterator[ast.Node]:
        heading = self.declarations[callee].name.node if callee else None
        refs = heading.parameters.values() if isinstance(heading, ast.Flow) else ()
        for argument, is_ref in zip(arguments, refs, strict=False):
            if is_ref:
                yield from argument.names if isinstance(argument, ast.Items) else [argument]

    def _steps(self, role: str, path: tuple[str, ...], flow: ast.Flow) -> list[Key | None]:
        key = None
        with suppress(ast.InkError):
            key = self._meaning(role, path, flow)
        if len(path) == 1:
            return [key]
        if isinstance(key, Item) or (key is None and role != "divert" and path[0] in self.scopes.lists):
            return [Variable(path[0]), *[None] * (len(path) - 2), key]
        if isinstance(key, Variable | Constant):
            return [key] + [None] * (len(path) - 1)
        start = self.scopes.root if role in ("former", "ending_named") else flow
        return [*(self.scopes.find(path[:count], start) if count < 4 else None for count in range(1, len(path))), key]

    def _meaning(self, role: str, path: tuple[str, ...], flow: ast.Flow) -> Key | None:
        scopes, name = self.scopes, ".".join(path)
        match role:
            case "divert":
                return None if name in STOPS else scopes.destination(path, flow)
            case "target":
                return scopes.find(path, flow)
            case "member" if item := scopes.item(path, _NOWHERE):
                return Item(item)
            case "value" | "member":
                return scopes.read(path, flow, _NOWHERE)
            case "assign":
                return scopes.variable(name, flow) or Constant(name)
            case "stat":
                return Variable(name)
            case "call" if name in scopes.lists:
                return Variable(name)
            case "call" if name not in BUILT_INS:
                external = ("external", name) if ("external", name) in self.symbols else None
                return scopes.find(path, scopes.root) or external or scopes.variable(name, flow)
            case "ending_named":
                return ("ending", name) if ("ending", name) in self.symbols else scopes.find(path, scopes.root)
            case "present":
                return next(iter(self._presents(path, flow)), None)
        return None

    def _presents(self, path: tuple[str, ...], flow: ast.Flow) -> list[Key]:
        """What the new name in a `was` tag speaks of."""
        name = ".".join(path)
        if name in self.scopes.temporaries[flow]:
            return [Variable(name, flow)]
        keys = (self.scopes.find(path, flow), Variable(name), ("ending", name), ("achievement", name))
        if found := [key for key in keys if key and key in self.symbols]:
            return [*found]
        with suppress(ast.InkError):
            return [Item(item)] if (item := self.scopes.item(path, _NOWHERE)) else []
        return []

    def _renamed_by(self, was: Was) -> list[Symbol]:
        """After `a now b` and `b now c`, the first is about `c` too."""
        flow, new, seen = was.old.flow, was.new, set()
        if new is None:
            is_dropped = (ast.text_of_tag(was.old.name.node or flow) or "").split()[-1] == "dropped" != was.old.text
            return [symbol] if (symbol := self._symbol_of(flow)) and not is_dropped else []
        while new is not None and new not in seen and (new.text, flow) not in self._ends_of_chains:
            seen.add(new)
            if keys := self._presents(new.name.path, flow):
                self._ends_of_chains[new.text, flow] = [self.symbols[key] for key in keys]
                break
            new = self._later_names.get(new.text)
        symbols = self._ends_of_chains.get((new.text, flow), []) if new else []
        self._ends_of_chains.update({(each.text, flow): symbols for each in seen})
        return symbols

    @cached_property
    def _later_names(self) -> dict[str, Mention | None]:
        return {each.old.text: each.new for each in self.was_tags}

    def _file(self, mention: Mention) -> Symbol | None:
        role, name = mention.name.role, mention.text
        path = mention.file.included.get(name) if role == "include" else self._beside(name)
        if path is None:
            return None
        noun = "included file" if role == "include" else role
        return self.symbols.setdefault(("file", path), Symbol("file", noun, name, Span(path, 1, 1, 1, 1)))

    def _beside(self, name: str) -> str | None:
        paths = [] if is_address(name) else [each for each in spellings_of(name) if not refusal_of(each)]
        found = next(filter(None, map(self._folder.find, paths)), None)
        return found and str(real_path(found.path))

    @cached_property
    def _folder(self) -> StoryFolder:
        return StoryFolder(self.main.parent)


def _comment_above(file: File, line: int) -> str:
    above = (file.line(each).strip() for each in range(line - 1, 0, -1))
    comment = [each.strip("/ \t") for each in takewhile(lambda each: each.startswith("//"), above)]
    return " ".join(each for each in reversed(comment) if any(map(str.isalnum, each)))
