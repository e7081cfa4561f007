"""The build's parser, made to go on after a fault at the very next line."""

import re

from fateline.authoring.source import SourcePosition
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.parser import Parser

_CLOSING = re.compile(r"[}|]")
_MOST_READINGS = 4
"""Each unclosed block has its lines read again. Past this many times the text, blocks are no longer tried."""


class RecoveringParser(Parser):
    def __init__(self, source: str) -> None:
        super().__init__(source, "")
        self.doubtful: list[tuple[int, int]] = []
        """The stretches that could not be read, or only by guessing. A name there may have no mark."""
        self.header_end = 0
        """The end of the last line of tags before the first text."""
        self._open_blocks: list[int] = []
        """Where each block starts that could not be read as one, until its closing brace."""
        self._rereading_left = _MOST_READINGS * len(self.text)

    def block(self) -> list[ast.Statement]:
        return super().block() if self._rereading_left >= 0 else []

    def heading(self) -> ast.Flow:
        place, start = self.place, self.at
        self.finish()
        try:
            return super().heading()
        except ast.InkError:
            self._skip_line(start)
            return ast.Flow(place, "")

    def statement(self, place: SourcePosition, *, in_block: bool) -> list[ast.Statement]:
        start = self.at
        if not in_block and self.match(_CLOSING, "close"):
            self.doubtful.append((self._open_blocks.pop() if self._open_blocks else start, self.at))
            return []
        try:
            statements = super().statement(place, in_block=in_block)
            if self._open_blocks and self.text.startswith("-", start) and self.marks[-1].role == "gather":
                self.branch_test()
        except ast.InkError:
            if in_block and self._rereading_left < 0:
                raise
            self._recover(start, in_block=in_block)
            return []
        if self._in_header and self.text.startswith("#", start):
            self.header_end = start + len(self.text[start : self.at].rstrip())
        return statements

    def finish(self) -> None:
        """No block goes on past a heading, or past the end."""
        self.doubtful += [(start, self.at) for start in self._open_blocks[:1]]
        self._open_blocks.clear()
        self._braces_at.clear()

    def _recover(self, start: int, *, in_block: bool) -> None:
        end = self._end_of_line(start)
        if self.at > end and self.text.count("{", start, end) > self.text.count("}", start, end):
            # The lines of the block are read again, as if it had not been opened.
            self._rereading_left -= self.at - end
            first_line = [each for each in self.rewind(start) if each.start < end]
            self.marks += [each._replace(end=min(each.end, end)) for each in first_line]
            self._open_blocks += [start] * (not in_block)
        elif self.at > end:
            end = self.text.rindex("\n", start, self.at)
            self.rewind(end)
        self.at = end
        self.doubtful.append((start, end))

    def _skip_line(self, start: int) -> None:
        self.at = self._end_of_line(start)
        self.doubtful.append((start, self.at))

    def _end_of_line(self, start: int) -> int:
        end = self.text.find("\n", start)
        return len(self.text) if end < 0 else end
