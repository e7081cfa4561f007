"""A file's text, and the conversion between an editor's positions and Fateline's lines and columns."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple, Self

from lsprotocol import types

from fateline.desk.language import Span

_BREAK = re.compile(r"\r\n?|\n")
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")
_BOM = "\ufeff"


class Point(NamedTuple):
    """As the editor counts: from 0, and in the units of the encoding that it chose."""

    line: int
    character: int


class Stretch(NamedTuple):
    start: Point
    end: Point

    @classmethod
    def of(cls, given: types.Range) -> Self:
        return cls(*sorted(Point(each.line, each.character) for each in (given.start, given.end)))

    def as_range(self) -> types.Range:
        return types.Range(types.Position(*self.start), types.Position(*self.end))

    def touches(self, other: "Stretch") -> bool:
        return self.start <= other.end and other.start <= self.end


class Change(NamedTuple):
    """A stretch that was replaced, and where what replaced it ends."""

    old: Stretch
    end: Point

    def moved(self, stretch: Stretch) -> Stretch:
        """Where the same text is now. What is left of it may be empty."""
        start = self._moved(stretch.start, self.end)
        end = stretch.end if stretch.end <= self.old.start else self._moved(stretch.end, self.old.start)
        return Stretch(start, max(start, end))

    def spares(self, stretch: Stretch) -> bool:
        """Whether it is on other lines, and moves none of the stretch's."""
        start, end = self.old
        return stretch.end.line < start.line or (stretch.start.line > end.line == self.end.line)

    def alters(self, stretch: Stretch) -> bool:
        """Whether it changes the lines of a stretch, rather than adding or removing whole lines beside them."""
        (start, end), first, last = self.old, stretch.start.line, stretch.end.line
        is_above = end == (first, 0) and self.end.character == 0 and start.character == 0
        return start.line <= last and end.line >= first and not is_above

    def _moved(self, point: Point, inside: Point) -> Point:
        start, end = self.old
        if point < end:
            return point if point < start else inside
        if point.line == end.line:
            return Point(self.end.line, self.end.character + point.character - end.character)
        return Point(point.line + self.end.line - end.line, point.character)


@dataclass(frozen=True, eq=False)
class Text:
    path: str
    lines: tuple[str, ...]
    encoding: str
    newline: str = "\n"

    @classmethod
    def of(cls, path: str, text: str, encoding: str) -> Self:
        first_break = _BREAK.search(text)
        return cls(path, _lines_of(text), encoding, first_break[0] if first_break else "\n")

    @cached_property
    def source(self) -> str:
        """As `source_text` gives it."""
        return "\n".join(self.lines).removeprefix(_BOM)

    def line(self, number: int) -> str:
        text = self.lines[number - 1] if 1 <= number <= len(self.lines) else ""
        return text.removeprefix(_BOM) if number == 1 else text

    def point(self, line: int, column: int) -> Point:
        """The nearest one, for a place that the text does not have."""
        if line > len(self.lines):
            return self._point_at(len(self.lines) - 1, len(self.lines[-1]))
        row = max(line, 1) - 1
        return self._point_at(row, max(column, 1) - 1 + self._hidden(row))

    def stretch(self, span: Span) -> Stretch:
        start = self.point(span.line, span.column)
        return Stretch(start, max(start, self.point(span.end_line, span.end_column)))

    def place(self, position: types.Position) -> tuple[int, int]:
        """A line and a column."""
        row, offset = self._located(Point(position.line, position.character))
        return row + 1, max(offset - self._hidden(row), 0) + 1

    def typed_column(self, line: int, column: int) -> int:
        """A build counts columns after it has joined each letter and its accents into one."""
        text = self.line(line)
        if unicodedata.is_normalized("NFC", text):
            return column
        return bisect_right(range(len(text) + 1), column - 1, key=lambda n: len(unicodedata.normalize("NFC", text[:n])))

    def edited(self, stretch: Stretch, text: str) -> tuple[Self, Change]:
        (first, start), (last, end) = self._located(stretch.start), self._located(stretch.end)
        before, new = self.lines[first][:start], list(_lines_of(text))
        old = Stretch(self._point_at(first, start), self._point_at(last, end))
        new[0] = before + new[0]
        change = Change(old, Point(first + len(new) - 1, self._offsets(new[-1])[-1]))
        new[-1] += self.lines[last][end:]
        return replace(self, lines=(*self.lines[:first], *new, *self.lines[last + 1 :])), change

    def change_to(self, new: "Text") -> Change:
        """From the first line that differs to the last."""
        most = min(len(self.lines), len(new.lines))
        head = next((n for n in range(most) if self.lines[n] != new.lines[n]), most)
        tail = next((n for n in range(most - head) if self.lines[-1 - n] != new.lines[-1 - n]), most - head)
        return Change(Stretch(Point(head, 0), Point(len(self.lines) - tail, 0)), Point(len(new.lines) - tail, 0))

    def _located(self, point: Point) -> tuple[int, int]:
        """Indexes into `lines`."""
        if point.line >= len(self.lines):
            return len(self.lines) - 1, len(self.lines[-1])
        return point.line, bisect_right(self._offsets(self.lines[point.line]), point.character) - 1

    def _point_at(self, row: int, index: int) -> Point:
        return Point(row, self._offsets(self.lines[row])[min(index, len(self.lines[row]))])

    def _hidden(self, row: int) -> int:
        return int(row == 0 and self.lines[0].startswith(_BOM))

    def _offsets(self, line: str) -> Sequence[int]:
        """Of each character and of the end, in the editor's units."""
        if line.isascii() or self.encoding == types.PositionEncodingKind.Utf32:
            return range(len(line) + 1)
        return _offsets_in(line, self.encoding == types.PositionEncodingKind.Utf8)


@lru_cache(16)
def _offsets_in(line: str, is_utf8: bool) -> list[int]:
    return [0, *accumulate(len(each.encode()) if is_utf8 else 1 + (each > "\uffff") for each in line)]


def _lines_of(text: str) -> tuple[str, ...]:
    return tuple(_BREAK.split(_HALF_A_PAIR.sub("\ufffd", text)))
