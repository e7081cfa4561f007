"""A source as a tree. Scalars are still untyped text, and every node has its position."""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass
from typing import Literal

from fateline.authoring.source import SourcePosition

Style = Literal["", "'", '"', "|", ">"]

_SPELLINGS = {
    "": re.compile(r"\S"),
    "'": re.compile(r"''|\S"),
    '"': re.compile(r"\\(?:x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}|.?)|\S"),
}
"""How one character of the text is written."""
_GAP = re.compile(r"\s*(?:#.*)?")
_ANCHOR = re.compile(rf"&\S+{_GAP.pattern}")


@dataclass(slots=True, eq=False)
class Scalar:
    """One value as it was typed: `no` and `1.10` stay text until a shape says what they are."""

    position: SourcePosition
    text: str
    style: Style = ""
    lines: list[str] | None = None  # The whole file, shared by its scalars.

    @property
    def is_blank(self) -> bool:
        """Whether nothing at all follows the key."""
        return not self.text and not self.style

    def position_at(self, offset: int) -> SourcePosition:
        """Where the character at `offset` of the text was written."""
        file, line, column, _ = self.position
        if self.lines is None or line is None or column is None or not (offset or self.style):
            return self.position
        # YAML only ever moves white space about, so counting the other characters finds the position.
        remaining = sum(not character.isspace() for character in self.text[:offset])
        line, column = _past_an_anchor(self.lines, line, column)
        if self.style in ("|", ">"):
            line, column = line + 1, 1
        elif self.style:
            column += 1
        spelling = _SPELLINGS.get(self.style, _SPELLINGS[""])
        for number in range(line, len(self.lines) + 1):
            for found in spelling.finditer(self.lines[number - 1], column - 1 if number == line else 0):
                if not _is_an_escaped_space(found[0], self.style):
                    if remaining == 0:
                        return SourcePosition(file, number, found.start() + 1)
                    remaining -= 1
        return self.position


def _past_an_anchor(lines: list[str], line: int, column: int) -> tuple[int, int]:
    pattern = _ANCHOR
    while line <= len(lines) and (found := pattern.match(lines[line - 1], column - 1)):
        if found.end() < len(lines[line - 1]):
            return line, found.end() + 1
        line, column, pattern = line + 1, 1, _GAP
    return line, column


def _is_an_escaped_space(written: str, style: Style) -> bool:
    if style != '"' or not written.startswith("\\"):
        return False
    code = int(written[2:], 16) if written[2:] else 0
    return chr(min(code, sys.maxunicode)).isspace() or written[1:].strip() in ("", *"tnvfrN_LP")


@dataclass(slots=True, eq=False)
class ListNode:
    position: SourcePosition
    items: list[Node]


@dataclass(slots=True, eq=False)
class MapNode:
    position: SourcePosition
    values: dict[str, Node]
    keys: dict[str, Scalar]


Node = Scalar | ListNode | MapNode
