"""A cursor over one file of ink, with its comments blanked out."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple, TypeAlias

from fateline.authoring.source import SourcePosition
from fateline.core.findings import quoted
from fateline.kinds.story.ink.syntax import InkError, Node, too_large

MAX_NESTING = 32
"""How deep braces and brackets may nest."""

LETTER = r"[\w\x80-\xff\u0370-\u0377\u0386-\u03ff\u0531-\u06ff\uac00-\ud7af]"
"""What a name is made of. ink takes whole blocks of Unicode, with their marks and signs."""
NAME = rf"(?:[0-9]*+{LETTER}++)"
COMMENT = re.compile(r"//[^\n]*|/\*(?!\*/)(?s:.*?)(?:\*/|\Z)")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
_SPACES = re.compile(r"[ \t]*+")
_LINE_END = re.compile(r"[ \t]*+(?:\n|\Z)")
_BLANK_LINES = re.compile(r"(?:[ \t]*+\n)*+")


Role: TypeAlias = Literal[
    "heading", "parameter", "label", "temp", "variable", "constant", "list", "item", "external", "include",
    "divert", "target", "value", "member", "call", "assign",
    "choice", "gather", "branch", "open", "close", "tag", "words", "string", "number", "keyword", "operator", "todo",
]  # fmt: skip
"""In rows: a name that is declared, a name that is used, and the rest."""


class Mark(NamedTuple):
    """What a stretch of a scanner's text was read as. A `tag` and a `string` take in the marks of what they hold."""

    role: Role
    start: int
    end: int
    node: Node | None = None


class Scanner:
    def __init__(self, source: str, file: str, line: int = 1) -> None:
        self._cuts: list[tuple[list[int], list[int]]] = []
        """For each pass that took text out, the last first: where in its result, and how much up to there."""
        written = self._without(COMMENT, source, lambda comment: "\n" * comment.count("\n"))
        self.file = file
        self.at = 0
        self.marks: list[Mark] = []
        """For an editor. They outlast a fault in their line."""
        self.slips: dict[SourcePosition, str] = {}
        """What ink lets through but the author hardly meant."""
        self._first_line = line
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", source))]
        self._depth = 0
        if control := _CONTROL.search(written):
            message = f"control characters, such as U+{ord(control[0]):04X} here, are left out of the story."
            self.text = written
            self.slips[self.place_of(control.start())] = message
        self.text = self._without(_CONTROL, written, lambda control: " " if control.isspace() else "")

    def _without(self, pattern: re.Pattern[str], text: str, kept: Callable[[str], str]) -> str:
        starts, totals = [-1], [0]

        def cut(found: re.Match[str]) -> str:
            at = found.start()
            for piece in found[0].split("\n") if (left := kept(found[0])) != " " else ():
                starts.append(at - totals[-1])
                totals.append(totals[-1] + len(piece))
                at += len(piece) + 1
            return left

        result = pattern.sub(cut, text)
        if len(starts) > 1:
            self._cuts.insert(0, (starts, totals))
        return result

    def place_of(self, at: int, *, is_end: bool = False) -> SourcePosition:
        """Where an offset is in the source. At a comment, an end lies before it and a start after it."""
        if self._cuts:
            search = bisect_left if is_end or self.text[at : at + 1] in "\n" else bisect_right
            for starts, totals in self._cuts:
                at += totals[search(starts, at) - 1]
        index = bisect_right(self._line_starts, at) - 1
        return SourcePosition(self.file, index + self._first_line, at - self._line_starts[index] + 1)

    @property
    def place(self) -> SourcePosition:
        return self.place_of(self.at)

    @property
    def is_done(self) -> bool:
        return self.at >= len(self.text)

    def sees(self, text: str | tuple[str, ...]) -> bool:
        return self.text.startswith(text, self.at)

    def take(self, text: str, role: Role | None = None) -> bool:
        if found := self.text.startswith(text, self.at):
            self.at += len(text)
            if role:
                self.mark(role, self.at - len(text), self.at)
        return found

    def match(self, pattern: re.Pattern[str], *roles: Role | None) -> re.Match[str] | None:
        """Each role is that of a group, or of the whole if there are none."""
        if found := pattern.match(self.text, self.at):
            self.at = found.end()
            for group, role in enumerate(roles, min(1, pattern.groups)) if roles else ():
                if role and found[group]:
                    self.mark(role, *found.span(group))
        return found

    def mark(self, role: Role, start: int, end: int, node: Node | None = None) -> None:
        self.marks.append(Mark(role, start, end, node))

    def rewind(self, at: int) -> list[Mark]:
        """Go back, and give up the marks from there on."""
        self.at, kept = at, len(self.marks)
        while kept and self.marks[kept - 1].start >= at:
            kept -= 1
        dropped = self.marks[kept:]
        del self.marks[kept:]
        return dropped

    def spaces(self) -> None:
        self.match(_SPACES)

    def blank_lines(self) -> None:
        self.match(_BLANK_LINES)
        self.spaces()

    def line_end(self) -> bool:
        return self.match(_LINE_END) is not None

    def rest_of_line(self) -> str:
        start, end = self.at, self.text.find("\n", self.at)
        self.at = len(self.text) if end < 0 else end
        return self.text[start : self.at].strip()

    def expect(self, text: str, purpose: str) -> None:
        self.spaces()
        if not self.take(text):
            raise self.expected(f"{quoted(text)} {purpose}")

    def expected(self, what: str) -> InkError:
        found = self.text[self.at : self.at + 30].partition("\n")[0].strip()
        return self.error(f"expected {what}, but found {quoted(found) if found else 'the end of the line'}.")

    def error(self, message: str) -> InkError:
        return InkError("ink_syntax", self.place, message)

    @contextmanager
    def nested(self) -> Iterator[None]:
        if self._depth >= MAX_NESTING:
            raise too_large(self.place, f"this is nested more than {MAX_NESTING} deep.")
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1
