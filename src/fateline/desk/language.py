"""What a source language tells an editor, as plain data. A kind offers its languages in `Kind.editors`.

A file is named by its real, absolute path. Lines and columns count from 1, and columns in code points of the text
that `authoring.unsaved.source_text` gives: no byte-order mark, "\\n" for every line break, and accents as they were
typed. Every call is made inside `authoring.unsaved.unsaved`, on one thread, and must bear text that is broken anyhow.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Protocol, TypeAlias

from fateline.core.errors import FatelineError
from fateline.core.findings import Finding

Sort: TypeAlias = Literal[
    "place", "label", "function", "variable", "parameter", "constant", "list", "item", "key", "keyword", "file", "other"
]
"""What a name stands for, by which an editor chooses its icon and colour. A `place` is where a game can be played."""

Colour: TypeAlias = Literal["keyword", "operator", "comment", "string", "number", "tag"] | Sort


class Span(NamedTuple):
    """A stretch of a file. It ends before `end_column`."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int


class Edit(NamedTuple):
    span: Span
    text: str


@dataclass(frozen=True, eq=False, slots=True)
class Symbol:
    """Something with a name. Symbols are compared by identity."""

    sort: Sort
    noun: str
    """The author's word for it, such as "knot"."""
    name: str
    span: Span
    """Its name where it is declared. For a `file`, the start of that file."""
    extent: Span | None = None
    """All that belongs to it, with `span` inside. Only a symbol that has one is in the outline."""
    parent: "Symbol | None" = None
    detail: str = ""
    """Its declaration in brief, as source."""
    about: str = ""
    """Plain text for a hover, such as the comment above it or its opening words."""


class Use(NamedTuple):
    """A name that stands for a symbol, other than in its declaration. In `a.b`, each part is a use."""

    span: Span
    symbol: Symbol
    is_write: bool = False
    is_former: bool = False
    """The text is not the symbol's present name, as in a tag of what it was called, so a rename leaves it."""


class Token(NamedTuple):
    """A stretch of one line."""

    line: int
    column: int
    length: int
    colour: Colour


class Completion(NamedTuple):
    """`text` replaces what has been typed from `column` up to the cursor. The editor does the filtering."""

    text: str
    sort: Sort
    column: int
    detail: str = ""


class Fix(NamedTuple):
    """An edit of a file that does not exist creates it."""

    title: str
    edits: Sequence[Edit]


class Refused(FatelineError):
    """The message tells the author why."""


class Index(Protocol):
    """One game's sources as they stood when it was made. A new one is made after every edit, so keep that cheap."""

    @property
    def files(self) -> Collection[str]: ...

    @property
    def symbols(self) -> Sequence[Symbol]:
        """Parents before their children."""

    @property
    def uses(self) -> Sequence[Use]: ...

    def tokens(self, file: str) -> Iterable[Token]:
        """In any order. Symbols and uses are coloured without being listed here, and win where a token overlaps."""

    def folds(self, file: str) -> Iterable[tuple[int, int]]:
        """First and last lines, besides the extents of symbols."""

    def complete(self, file: str, line: int, column: int) -> Iterable[Completion]: ...

    def rename(self, symbol: Symbol, name: str) -> Iterable[Edit]:
        """What a rename needs besides `name` in the declaration and each use, such as a `was` tag. Raises `Refused`.

        An edit of exactly the span of one of those takes its place.
        """

    def warnings(self) -> Iterable[Finding]:
        """What only an editor can see, such as a rename by hand that saves would miss. Columns are as typed."""

    def fixes(self, finding: Finding) -> Iterable[Fix]:
        """For a finding of the build or the check of this very text, the best first."""

    def spans_of(self, finding: Finding) -> Sequence[Span]:
        """The text that a finding is about: what to underline, or for one of `Examination.lost`, all to grey.

        With none, the name or word at its column is underlined, and the rest of its line is greyed.
        """


class Language(Protocol):
    def is_game(self, file: Path) -> bool:
        """Whether to build the file, when nothing includes it. False for another tool's file, or another kind's."""

    def parts(self, main: Path) -> Collection[Path]:
        """The real paths of all that a file includes, at any depth, whether they exist or not. It must be quick."""

    def index(self, main: Path) -> Index: ...
