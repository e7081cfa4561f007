"""A YAML file as an editor needs it: every node with the exact stretch of text that it was written in."""

import functools
import re
import unicodedata
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

from fateline.desk.language import Span

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_ESCAPE = r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[\s\S])"
_CHARACTERS = {'"': re.compile(rf"{_ESCAPE}|\S"), "'": re.compile(r"''|\S")}
_CHARACTER = re.compile(r"\S")


@dataclass(eq=False, slots=True)
class Node:
    """It starts at its anchor, if it has one."""

    start: int
    end: int
    is_shared: bool = field(default=False, kw_only=True)
    """An alias repeats it."""


@dataclass(eq=False, slots=True)
class Leaf(Node):
    text: str
    style: str
    body: int
    """Where the text starts, after any anchor, quote or `>`."""

    @property
    def is_blank(self) -> bool:
        return not self.text and not self.style


@dataclass(eq=False, slots=True)
class Items(Node):
    is_flow: bool
    items: list[Node] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Entry:
    """`start` and `end` are where the value, or an alias of it, is written."""

    key: Leaf
    value: Node
    start: int
    end: int
    holder: "Table"

    @property
    def is_alias(self) -> bool:
        return self.start != self.value.start


@dataclass(eq=False, slots=True)
class Table(Node):
    is_flow: bool
    entries: dict[str, Entry] = field(default_factory=dict)
    """With those that `<<` brings in."""
    written: list[Entry] = field(default_factory=list)


def entries_of(node: Node | None) -> dict[str, Entry]:
    return node.entries if isinstance(node, Table) else {}


def value_at(node: Node | None, *keys: str) -> Node | None:
    for key in keys:
        node = entry.value if (entry := entries_of(node).get(key)) else None
    return node


def text_at(node: Node | None, *keys: str) -> str:
    return found.text.rstrip() if isinstance(found := value_at(node, *keys), Leaf) else ""


def leaves_of(node: Node | None) -> list[Leaf]:
    """The items of a list, or the one that stands for a list."""
    nodes = node.items if isinstance(node, Items) else [node]
    return [each for each in nodes if isinstance(each, Leaf) and not each.is_blank]


class Document:
    """Offsets count in `text`, whose accents are composed as a build composes them. Spans count in what was typed."""

    def __init__(self, file: str, typed: str) -> None:
        self.file, self.typed = file, typed
        self.text = _UNPRINTABLE.sub(" ", unicodedata.normalize("NFC", typed))
        self.line_starts = [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]
        self._typed_lines = None if unicodedata.is_normalized("NFC", typed) else typed.split("\n")
        self._places: dict[Leaf, dict[int, tuple[int, int]] | None] = {}
        self.root: Node | None = None
        self.leaves: list[Leaf] = []
        self.entries: dict[Leaf, Entry] = {}
        """By their keys."""
        self.broken_at: int | None = None
        """The first place where it is not YAML that a build takes."""

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self.line_starts, offset)
        column = offset - self.line_starts[line - 1]
        if self._typed_lines is not None:
            columns = _typed_columns(self._typed_lines[line - 1])
            column = columns[min(column, len(columns) - 1)]
        return line, column + 1

    def span(self, start: int, end: int) -> Span:
        return Span(self.file, *self.position(start), *self.position(end))

    def offset(self, line: int, column: int) -> int:
        line = max(1, min(line, len(self.line_starts) - 1))
        before = max(0, column - 1)
        if self._typed_lines is not None:
            before = bisect_left(_typed_columns(self._typed_lines[line - 1]), before)
        return min(self.line_starts[line - 1] + before, self.line_starts[line] - 1)

    def where(self, offset: int) -> str:
        return f"line {self.position(offset)[0]} of {Path(self.file).name}"

    def leaf_at(self, offset: int) -> Leaf | None:
        count = bisect_right(self.leaves, offset, key=lambda leaf: leaf.start)
        return self.leaves[count - 1] if count and offset < self.leaves[count - 1].end else None

    def line_start(self, offset: int) -> int:
        return self.line_starts[bisect_right(self.line_starts, offset) - 1]

    def line_end(self, offset: int) -> int:
        return self.line_starts[bisect_right(self.line_starts, offset)] - 1

    def starts_a_line(self, node: Node) -> bool:
        return not self.text[self.line_start(node.start) : node.start].strip()

    def stretch(self, leaf: Leaf, start: int, end: int) -> tuple[int, int]:
        """Where a part of a leaf's text was written, whatever its quotes, escapes and folding."""
        if leaf not in self._places:
            self._places[leaf] = self._aligned(leaf)
        if (places := self._places[leaf]) is None:
            return leaf.body + start, leaf.body + end
        first = next((places[at] for at in range(start, end) if at in places), (leaf.body, leaf.body))
        last = next((places[at] for at in reversed(range(start, end)) if at in places), first)
        return first[0], last[1]

    def _aligned(self, leaf: Leaf) -> dict[int, tuple[int, int]] | None:
        """YAML only moves white space about, so the other characters pair off. None if the text is as written."""
        if self.text.startswith(leaf.text, leaf.body) and not (leaf.style and re.search(r"['\\]", leaf.text)):
            return None
        written = _CHARACTERS.get(leaf.style, _CHARACTER).finditer(self.text, leaf.body, leaf.end)
        shown = (each.span() for each in written if not _escapes_a_space(each[0]))
        return dict(zip((each.start() for each in _CHARACTER.finditer(leaf.text)), shown, strict=False))


@functools.lru_cache(maxsize=256)
def _typed_columns(line: str) -> list[int]:
    """Where each character of a line starts, and where it ends, once its accents are composed."""
    columns: list[int] = []
    start = 0
    for end in range(1, len(line) + 1):
        if end < len(line) and unicodedata.combining(line[end]):
            continue
        length = len(unicodedata.normalize("NFC", line[start:end]))
        if end == len(line) or len(unicodedata.normalize("NFC", line[start : end + 1])) > length:
            columns += (min(start + each, end - 1) for each in range(length))
            start = end
    return [*columns, len(line)]


def _escapes_a_space(written: str) -> bool:
    if len(written) > 2:
        return chr(min(int(written[2:], 16), 0xFFFF)).isspace()
    return len(written) == 2 and (written[1].isspace() or written[1] in "ntrvfN_LP")
