"""The syntax tree of an ink story. Nodes compare by identity, so they can key tables."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from fateline.authoring.source import SourcePosition
from fateline.core.errors import FatelineError


class InkError(FatelineError):
    """A fault in the source."""

    def __init__(self, code: str, place: SourcePosition, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.place = place
        self.message = message


def invalid(place: SourcePosition, message: str) -> InkError:
    return InkError("ink_invalid", place, message)


def too_large(place: SourcePosition, message: str) -> InkError:
    return InkError("ink_too_large", place, message)


@dataclass(eq=False)
class Node:
    place: SourcePosition


class Span(NamedTuple):
    """A stretch of a file's text."""

    text: str
    start: int
    end: int


@dataclass(eq=False, kw_only=True)
class Term(Node):
    """An expression. Its `span` takes in any brackets around it, and one that the parser made up has none."""

    span: Span | None = field(default=None, repr=False)
    is_bracketed: bool = False


@dataclass(eq=False)
class Literal(Term):
    value: int | bool | float


@dataclass(eq=False)
class Quoted(Term):
    parts: list[Part]


@dataclass(eq=False)
class Name(Term):
    """A variable, a constant, or the read count of a place."""

    path: tuple[str, ...]


@dataclass(eq=False)
class Target(Term):
    """`-> place` used as a value."""

    path: tuple[str, ...]
    name_place: SourcePosition


@dataclass(eq=False)
class Items(Term):
    """`(red, colours.green)` or `()`. `(x)` is one too, and is only `x` in brackets unless that names an item."""

    names: list[Name]


@dataclass(eq=False)
class Call(Term):
    name: str
    arguments: list[Expression]


@dataclass(eq=False)
class Operation(Term):
    operator: str
    operands: list[Expression]
    height: int = 1


Expression: TypeAlias = Literal | Quoted | Name | Target | Items | Call | Operation


@dataclass(eq=False)
class Words(Node):
    text: str


@dataclass(eq=False)
class Glue(Node):
    pass


@dataclass(eq=False)
class Tag(Node):
    """`directive` is what the tag may be to Fateline. It is None again once the tags have been read."""

    parts: list[Part]
    directive: Directive | None = None


@dataclass(eq=False)
class Print(Node):
    value: Expression


@dataclass(eq=False)
class Either(Node):
    """`{test: this|that}` within a line."""

    test: Expression
    options: list[list[Part]]


@dataclass(eq=False)
class Vary(Node):
    """`{a|b|c}` within a line. `manner` holds ink's words: stopping, cycle, once, shuffle."""

    manner: frozenset[str]
    options: list[list[Part]]
    id: str = ""


@dataclass(eq=False)
class Say(Node):
    """One unit of text. With no parts, it is a bare line break."""

    parts: list[Part]
    ends_line: bool = True
    id: str = ""


@dataclass(eq=False)
class Branch(Node):
    test: Expression | None
    body: list[Statement]


@dataclass(eq=False)
class Branching(Node):
    """A conditional block. With a `subject` it is a switch, whose tests are values to match."""

    subject: Expression | None
    branches: list[Branch]


@dataclass(eq=False)
class Sequence(Node):
    manner: frozenset[str]
    options: list[list[Statement]]
    id: str = ""


@dataclass(eq=False)
class Divert(Node):
    """`ending` is set on an `-> END` or `-> DONE` that an ending tag stands before."""

    path: tuple[str, ...]
    name_place: SourcePosition
    arguments: list[Expression]
    is_tunnel: bool = False
    is_thread: bool = False
    ending: str | None = None
    id: str = ""


@dataclass(eq=False)
class TunnelReturn(Node):
    onward: Divert | None


@dataclass(eq=False)
class Assign(Node):
    name: str
    name_place: SourcePosition
    value: Expression
    declares: bool = False


@dataclass(eq=False)
class Evaluate(Node):
    call: Call


@dataclass(eq=False)
class Return(Node):
    value: Expression | None


@dataclass(eq=False)
class Declare(Node):
    name: str
    value: Expression
    is_constant: bool


@dataclass(eq=False)
class DeclareList(Node):
    """Each item is its name, its number, and whether the list starts with it."""

    name: str
    items: list[tuple[str, int, bool]]


@dataclass(eq=False)
class External(Node):
    name: str
    parameters: list[str]


@dataclass(eq=False)
class Include(Node):
    path: str
    is_read: bool = False


@dataclass(eq=False)
class Directive(Node):
    """One of Fateline's own tags, such as `# ending: home win`. The header is all before a file's first text."""

    word: str
    text: str
    in_header: bool = False


@dataclass(eq=False)
class Choice(Node):
    """`shown` is the text in the menu, and is None for a fallback. The body starts with what choosing it prints."""

    level: int
    is_sticky: bool
    label: str | None
    conditions: list[Expression]
    shown: Say | None
    body: list[Statement]
    directives: list[Directive] = field(default_factory=list)
    echoed: str | None = None
    """If it has text in brackets, what stands before them, unless that has logic."""
    id: str = ""


@dataclass(eq=False)
class Gather(Node):
    level: int
    label: str | None


@dataclass(eq=False)
class Weave(Node):
    """Choices and gathers one level further in, or else at the top of an included file."""

    body: list[Statement]
    is_file: bool = False


Statement: TypeAlias = (
    Say | Branching | Sequence | Divert | TunnelReturn | Assign | Evaluate | Return | Declare | Include | Directive
    | Choice | Gather | Weave | DeclareList | External
)  # fmt: skip
# Blocks and diverts are parts only while their line is being parsed; they then become statements of their own.
Part: TypeAlias = Words | Glue | Tag | Print | Either | Vary | Branching | Sequence | Divert | TunnelReturn


@dataclass(eq=False)
class Flow(Node):
    """The top of the story, a knot, a stitch or a function. `parameters` says of each whether it is a `ref`."""

    name: str
    parameters: dict[str, bool] = field(default_factory=dict)
    is_function: bool = False
    body: list[Statement] = field(default_factory=list)
    children: dict[str, Flow] = field(default_factory=dict)
    parent: Flow | None = field(default=None, repr=False)

    @property
    def id(self) -> str:
        return f"{self.parent.id}.{self.name}" if self.parent and self.parent.parent else self.name

    def lineage(self) -> list[Flow]:
        """The knot and stitch that this lies in, outermost first, itself included."""
        return [*self.parent.lineage(), self] if self.parent else []

    def everything(self) -> Iterator[Flow]:
        yield self
        for child in self.children.values():
            yield from child.everything()


_BRANCHES = (list, Node)


def walk(roots: Iterable[object]) -> Iterator[Node]:
    """Every node in and under `roots`, once each, in reading order."""
    seen: set[Node] = set()
    stack = list(roots)[::-1]
    while stack:
        item = stack.pop()
        if isinstance(item, list):
            stack += item[::-1]
        elif isinstance(item, Node) and item not in seen:
            seen.add(item)
            yield item
            if type(item) is not Words:  # Most are, and a build spends much of its time here.
                stack += [value for value in reversed(vars(item).values()) if isinstance(value, _BRANCHES)]


def bodies(node: Node) -> list[list[Statement]]:
    """The lists of statements directly under a node."""
    if isinstance(node, Flow | Choice | Weave):
        return [node.body]
    if isinstance(node, Branching):
        return [branch.body for branch in node.branches]
    return node.options if isinstance(node, Sequence) else []


def chain_of(operation: Operation) -> tuple[Expression, list[Operation]]:
    """Its leftmost operand, and the operations on that in order. A long chain is too deep to recurse through."""
    chain = [operation]
    while isinstance(first := chain[-1].operands[0], Operation):
        chain.append(first)
    return first, chain[::-1]


def typed(expression: Expression) -> str:
    """As its author typed it. Only the comparison in a switch has to be put together."""
    if (span := expression.span) is not None:
        return span.text[span.start : span.end].strip()
    assert isinstance(expression, Operation)
    return joined(expression.operands, expression.operator, ("&&", "||", "==", "!=", "<", "<=", ">", ">="))


def joined(operands: list[Expression], word: str, looser: tuple[str, ...]) -> str:
    """As they were typed, with `word` between, and with brackets around those that have one of `looser`."""

    def piece(operand: Expression) -> str:
        first = operand
        while len(operands) > 1 and isinstance(first, Operation) and not first.is_bracketed:
            if first.operator in looser:
                return f"({typed(operand)})"
            first = first.operands[0]
        return typed(operand)

    return f" {word} ".join(map(piece, operands))


def text_of_tag(node: Node) -> str | None:
    """None for any other node, and for a tag that has braces or glue."""
    if not isinstance(node, Tag) or not all(isinstance(part, Words) for part in node.parts):
        return None
    return "".join(part.text for part in node.parts if isinstance(part, Words)).strip()


def plain_text(parts: Iterable[Part]) -> str:
    """The words of some text, alternatives included and tags left out, with spaces collapsed."""

    def words(parts: Iterable[Part]) -> Iterator[str]:
        for part in parts:
            if isinstance(part, Words):
                yield part.text
            elif isinstance(part, Print) and isinstance(part.value, Quoted):
                yield from words(part.value.parts)
            elif isinstance(part, Either | Vary):
                for option in part.options:
                    yield from (" ", *words(option), " ")

    return " ".join("".join(words(parts)).split())
