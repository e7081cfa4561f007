"""A cursor over one file of ink, with its comments blanked out."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager

from fateline.authoring.source import SourcePosition
from fateline.core.findings import quoted
from fateline.kinds.story.ink.syntax import InkError, too_large

MAX_NESTING = 32
"""How deep braces and brackets may nest."""

LETTER = r"[\w\x80-\xff\u0370-\u0377\u0386-\u03ff\u0531-\u06ff\uac00-\ud7af]"
"""What a name is made of. ink takes whole blocks of Unicode, with their marks and signs."""
NAME = rf"(?:[0-9]*+{LETTER}++)"
_COMMENT = re.compile(r"//[^\n]*|/\*(?!\*/)(?s:.*?)(?:\*/|\Z)")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
_SPACES = re.compile(r"[ \t]*+")
_LINE_END = re.compile(r"[ \t]*+(?:\n|\Z)")
_BLANK_LINES = re.compile(r"(?:[ \t]*+\n)*+")


class Scanner:
    def __init__(self, source: str, file: str, line: int = 1) -> None:
        written = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), source)
        self.text = _CONTROL.sub(lambda control: " " if control[0].isspace() else "", written)
        self.file = file
        self.at = 0
        self.slips: dict[SourcePosition, str] = {}
        """What ink lets through but the author hardly meant."""
        self._first_line = line
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", self.text))]
        self._depth = 0
        if control := _CONTROL.search(written):
            start = control.start()
            place = SourcePosition(file, line + written.count("\n", 0, start), start - written.rfind("\n", 0, start))
            self.slips[place] = f"control characters, such as U+{ord(control[0]):04X} here, are left out of the story."

    @property
    def place(self) -> SourcePosition:
        index = bisect_right(self._line_starts, self.at) - 1
        return SourcePosition(self.file, index + self._first_line, self.at - self._line_starts[index] + 1)

    @property
    def is_done(self) -> bool:
        return self.at >= len(self.text)

    def sees(self, text: str | tuple[str, ...]) -> bool:
        return self.text.startswith(text, self.at)

    def take(self, text: str) -> bool:
        if found := self.text.startswith(text, self.at):
            self.at += len(text)
        return found

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.at):
            self.at = found.end()
        return found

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
