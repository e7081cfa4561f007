"""What a kind tells the author's panel of a game in progress: its variables, and where its text was written."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec

from fateline.authoring.source import BuiltDocument
from fateline.core.canonical import Trail
from fateline.core.kind import Context, Rules
from fateline.core.state import ActionEntry
from fateline.core.text import Line
from fateline.desk.examination import Place


class Variable(msgspec.Struct, frozen=True, rename="camel"):
    name: str
    value: str
    """As the author would write it."""
    scope: str = ""
    """What it belongs to, unless it is global."""
    place: Place | None = None
    before: str | None = None
    """What it held before the last move, if that was something else. It is empty for one that has come into scope."""


class Section(msgspec.Struct, frozen=True):
    """A part of a game that its author has named, such as a knot."""

    name: str
    place: Place | None


class PlayedTurn(NamedTuple):
    """What it takes to play a turn again. The opening has no `state` before it, and no `entry`."""

    state: Any
    entry: ActionEntry | None
    context: Context


class Inspector(ABC):
    """Of the latest build. A game may be on an earlier one, so a method that takes its state takes its rules too."""

    def __init__(self, built: BuiltDocument, rules: Rules[Any]) -> None:
        self._built = built

    @abstractmethod
    def sections(self) -> list[Section]:
        """Those that play can be asked to start from, in the order of the source."""

    @abstractmethod
    def variables(self, rules: Any, state: Any) -> list[Variable]: ...

    @abstractmethod
    def section_at(self, rules: Any, state: Any) -> Section:
        """Where the game waits, or has ended."""

    @abstractmethod
    def choices(self, rules: Any, state: Any) -> dict[str, Place]:
        """Of what is on offer, by action id."""

    @abstractmethod
    def passages(self, lines: Sequence[Line], turn: PlayedTurn | None) -> list[list[Place]]:
        """Where each passage of a turn was written. `turn` is given if it was played on this build."""

    def extent(self, place: Place, source: Sequence[str], paragraph: str) -> range:
        """The numbers of the lines that hold a paragraph of the text which starts at a place in that source."""
        return range(place.line, place.line + 1)

    def place_at(self, trail: Trail) -> Place | None:
        """Of exactly that part of the document, or of a module that it includes."""
        found = (each.source_map.positions.get(trail) for each in with_modules(self._built))
        return next((Place(os.path.abspath(at.file), at.line) for at in found if at and at.file and at.line), None)


def with_modules(built: BuiltDocument) -> Iterator[BuiltDocument]:
    yield built
    for module in built.modules:
        yield from with_modules(module)
