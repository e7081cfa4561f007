"""A file in sections, cut at its headings. Each is parsed once, for as long as its text stays the same.

Lines count from the start of the section, and spans name no file.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from typing import NamedTuple
from weakref import WeakValueDictionary

from fateline.authoring.faults import Faults
from fateline.authoring.source import SourcePosition
from fateline.desk.language import Colour, Span, Token
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.names import BUILT_INS
from fateline.kinds.story.ink.scanner import COMMENT
from fateline.kinds.story.ink.text_parser import ESCAPE
from fateline.kinds.story.ink_editor.recovery import RecoveringParser
from fateline.kinds.story.ink_editor.tags import Piece, pictures_in, pieces_of_tag

FILES = ("include", "picture", "sound", "stylesheet")
DECLARATIONS = ("variable", "constant", "list", "external")
STOPS = ("END", "DONE")
_NAMES = {
    *FILES, *DECLARATIONS, "heading", "parameter", "label", "temp", "item", "ending", "achievement",
    "divert", "target", "value", "member", "call", "assign", "stat", "ending_named", "former", "present",
}  # fmt: skip
_COLOURS: dict[str, Colour] = {
    **dict.fromkeys(("operator", "open", "close"), "operator"),
    **dict.fromkeys(("keyword", "choice", "gather", "branch"), "keyword"),
    "tag": "tag", "string": "string", "include": "string", "number": "number", "todo": "comment",
}  # fmt: skip
# After a backslash, or a choice's label or condition, the next line is part of the one before.
_CUT = re.compile(r"(?:^|(?<=\n))[^\n\\)}]*+\n(?=[ \t]*+(?:==|=[ \t]*+\w))")
_STEP = re.compile(r"[^. \t]++")
_OPENING = 80
_HEADING, _BLOCK, _BRANCH = range(3)
"""The levels of what can be folded. Choices and gathers lie deeper, by their bullets."""

_parsed: "WeakValueDictionary[str, Section]" = WeakValueDictionary()


class Name(NamedTuple):
    """A name or a dotted path, with the span of each step."""

    role: str
    path: tuple[str, ...]
    spans: tuple[Span, ...]
    node: ast.Node | None
    last_line: int
    """Of what it heads, labels or declares."""
    opening: str
    """The first words after a heading or a label."""


def sections_of(text: str) -> list[tuple[int, "Section"]]:
    """Each with the number of lines before it."""
    comments = [each.span() for each in COMMENT.finditer(text)] if "/*" in text else []
    cuts = [0]
    for found in _CUT.finditer(text):
        before = bisect_right(comments, (found.end(), 0))
        if not before or comments[before - 1][1] < found.end():
            cuts.append(found.end())
    sections, lines = [], 0
    for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True):
        if (section := _parsed.get(part := text[start:end])) is None:
            section = _parsed[part] = Section(part)
        sections.append((lines, section))
        lines += len(section.lines) - 1
    return sections


class Section:
    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = text.split("\n")
        normal = unicodedata.normalize("NFC", text)
        self._typed_columns = {} if normal == text else _typed_columns(self.lines)
        self._parser = parser = RecoveringParser(normal)
        top, flows = parser.parse(Faults())
        parser.finish()
        self._statements = [top, *(flow.body for flow in flows)]
        self.pieces = sorted(self._pieces(), key=lambda piece: (piece.start, -piece.end))
        self.folds: list[tuple[int, int]] = []
        """Of choices, gathers and blocks."""
        self._last_lines: dict[int, int] = {}
        self._fold()
        self.names = [self._name(at) for at, piece in enumerate(self.pieces) if piece.role in _NAMES]

    def span(self, start: int, end: int) -> Span:
        """Of offsets in the text as it was parsed."""
        first, last = self._parser.place_of(start), self._parser.place_of(end, is_end=True)
        return Span("", *self.typed(first), *self.typed(last))

    def typed(self, place: SourcePosition) -> tuple[int, int]:
        line, column = place.line or 1, place.column or 1
        return line, (self._typed_columns[line][column - 1] + 1 if line in self._typed_columns else column)

    def text_of(self, piece: Piece) -> str:
        return self._parser.text[piece.start : piece.end]

    @property
    def header_end(self) -> int:
        """The last line of tags before the first text, or 0."""
        return self._parser.header_end and self._line_of(self._parser.header_end)

    def doubts(self, word: re.Pattern[str]) -> Iterator[Span]:
        """Each place where a word stands in text that could not be read for sure."""
        for start, end in self._parser.doubtful:
            yield from (self.span(*found.span()) for found in word.finditer(self._parser.text, start, end))

    @cached_property
    def nodes_at(self) -> dict[tuple[int, int], list[ast.Node]]:
        """By their line and column."""
        nodes: dict[tuple[int, int], list[ast.Node]] = {}
        for node in ast.walk(self._statements):
            nodes.setdefault(self.typed(node.place), []).append(node)
        return nodes

    @cached_property
    def options(self) -> dict[ast.Node, list[ast.Part]]:
        """Each conditional text and alternative within a line, by its first part."""
        braces = (each for each in ast.walk(self._statements) if isinstance(each, ast.Either | ast.Vary))
        return {option[0]: option for each in braces for option in each.options if option}

    @cached_property
    def piece_of(self) -> dict[ast.Node, Piece]:
        """For words and tags the whole, and for what stands in braces the closing one."""
        return {each.node: each for each in self.pieces if each.node and each.role in ("words", "tag", "close")}

    @cached_property
    def comments(self) -> list[Span]:
        starts = [0, *(found.end() for found in re.finditer("\n", self.text))]

        def place(at: int) -> tuple[int, int]:
            line = bisect_right(starts, at)
            return line, at - starts[line - 1] + 1

        return [Span("", *place(each.start()), *place(each.end())) for each in COMMENT.finditer(self.text)]

    @property
    def comment_folds(self) -> list[tuple[int, int]]:
        """Of each long comment, and each run of lines that have nothing but one."""
        folds: list[tuple[int, int]] = []
        for _, first, column, last, _ in self.comments:
            if first < last or not self.lines[first - 1][: column - 1].strip():
                folds.append((folds.pop()[0] if folds and folds[-1][1] == first - 1 else first, last))
        return [(first, last) for first, last in folds if first < last]

    @cached_property
    def tokens(self) -> list[Token]:
        """What lies within another is painted over it, so that none overlap."""
        coloured = [(self.span(each.start, each.end), colour) for each in self.pieces if (colour := self._colour(each))]
        painted: dict[int, list[Colour | None]] = {}
        for span, colour in (*coloured, *((each, "comment") for each in self.comments)):
            for line in range(span.line, span.end_line + 1):
                row = painted.get(line) or painted.setdefault(line, [None] * len(self.lines[line - 1]))
                start = span.column - 1 if line == span.line else 0
                end = span.end_column - 1 if line == span.end_line else len(row)
                row[start:end] = [colour] * (end - start)
        return [token for line, row in painted.items() for token in self._runs(line, row)]

    def _runs(self, line: int, row: list[Colour | None]) -> Iterator[Token]:
        at = 0
        for colour, run in groupby(row):
            text = self.lines[line - 1][at : at + len(list(run))]
            if colour and text.strip():
                yield Token(line, at + len(text) - len(text.lstrip()) + 1, len(text.strip()), colour)
            at += len(text)

    def _colour(self, piece: Piece) -> Colour | None:
        if piece.role == "call" and self.text_of(piece) in BUILT_INS:
            return "function"
        return "keyword" if piece.role == "divert" and self.text_of(piece) in STOPS else _COLOURS.get(piece.role)

    def _pieces(self) -> Iterator[Piece]:
        marks, text = self._parser.marks, self._parser.text
        has_markup = "<img" in text.lower()
        words = {each.node: each for each in marks if each.role == "words"} if "#" in text else {}
        for mark in marks:
            if mark.start < mark.end:
                yield Piece(*mark)
            if mark.role == "words" and has_markup:
                yield from pictures_in(mark, text)
            elif isinstance(tag := mark.node, ast.Tag) and len(tag.parts) == 1 and tag.parts[0] in words:
                yield from pieces_of_tag(tag, words[tag.parts[0]], text)

    def _line_of(self, end: int) -> int:
        return self._parser.place_of(end, is_end=True).line or 1

    def _fold(self) -> None:
        """Finds the last line of each heading, block, branch, choice and gather."""
        opened: list[tuple[Piece, int]] = []
        reached = 0

        def close(level: int) -> None:
            """Those of this level or deeper, within the innermost block."""
            while opened and (opened[-1][1] >= level) and not (level > _HEADING and opened[-1][1] == _BLOCK):
                end(opened.pop()[0])

        def end(piece: Piece) -> None:
            first, last = self._parser.place_of(piece.start).line or 1, self._line_of(reached)
            self._last_lines[piece.start] = last
            if first < last and piece.role != "heading":
                self.folds.append((first, last))

        for piece in self.pieces:
            text = self.text_of(piece) if piece.role in ("choice", "gather", "keyword") else ""
            if text.startswith("=") and not self._follows_a_heading(piece, opened):
                close(_HEADING)
            elif piece.role in ("heading", "open"):
                opened.append((piece, _HEADING if piece.role == "heading" else _BLOCK))
            elif piece.role == "close":
                close(_BRANCH)
                if opened and opened[-1][1] == _BLOCK:
                    end(opened.pop()[0])
            elif piece.role in ("branch", "choice", "gather"):
                close(level := _BRANCH + sum(map(text.count, "*+-")))
                opened.append((piece, level))
            reached = max(reached, piece.end)
        close(_HEADING)

    def _follows_a_heading(self, piece: Piece, opened: list[tuple[Piece, int]]) -> bool:
        return bool(opened) and "\n" not in self._parser.text[opened[-1][0].start : piece.start]

    def _name(self, index: int) -> Name:
        role, start, end, node = piece = self.pieces[index]
        text = self.text_of(piece)
        if role in FILES:
            text = text.rstrip()
            path, spans = [text if role == "include" else ESCAPE.sub(r"\1", text)], [(start, start + len(text))]
        elif "." in text:
            steps = list(_STEP.finditer(text))
            path, spans = [each[0] for each in steps], [(start + each.start(), start + each.end()) for each in steps]
        else:
            path, spans = [text], [(start, end)]
        placed = tuple(self.span(*each) for each in spans)
        last, opening = placed[0].line, ""
        if role in ("heading", "label"):
            last = self._last_lines.get(start if role == "heading" else self.pieces[index - 1].start, last)
            opening = self._opening(index, last)
        elif role == "list":
            while index + 1 < len(self.pieces) and self.pieces[index + 1].role in ("item", "number"):
                index += 1
            last = self._line_of(self.pieces[index].end)
        return Name(role, tuple(path), placed, node, last, opening)

    def _opening(self, index: int, last_line: int) -> str:
        skipped = 0
        for piece in self.pieces[index : index + _OPENING]:
            skipped = max(skipped, piece.end) if piece.role in ("tag", "string") else skipped
            if piece.end > skipped and isinstance(piece.node, ast.Words) and (words := piece.node.text.strip()):
                is_within = self._line_of(piece.end) <= last_line
                return words[:_OPENING] + "…" * (len(words) > _OPENING) if is_within else ""
        return ""


def _typed_columns(lines: list[str]) -> dict[int, list[int]]:
    """For each line whose accents were typed apart from their letters, the offset in it of each whole character."""
    columns: dict[int, list[int]] = {}
    for number, line in enumerate(lines, 1):
        if not unicodedata.is_normalized("NFC", line):
            starts, start = [], 0
            for at in range(1, len(line) + 1):
                if at == len(line) or not (unicodedata.combining(line[at]) or _joins(line[start:at], line[at])):
                    starts += [start] * len(unicodedata.normalize("NFC", line[start:at]))
                    start = at
            columns[number] = [*starts, len(line)]
    return columns


def _joins(before: str, character: str) -> bool:
    whole, first, second = (unicodedata.normalize("NFC", each) for each in (before + character, before, character))
    return whole != first + second
