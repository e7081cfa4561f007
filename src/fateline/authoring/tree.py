"""A source as a tree. Scalars are still untyped text, and every node has its position."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from fateline.authoring.source import SourcePosition

Style = Literal["", "'", '"', "|", ">"]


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
        if self.style in ("|", ">"):
            line, column = line + 1, 1
        elif self.style:
            column += 1
        for number in range(line, len(self.lines) + 1):
            written = self.lines[number - 1]
            for index in range(column - 1 if number == line else 0, len(written)):
                if not written[index].isspace():
                    if remaining == 0:
                        return SourcePosition(file, number, index + 1)
                    remaining -= 1
        return self.position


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
