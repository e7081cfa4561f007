"""What a kind tells the author's panel of a game in progress: its variables, and where its text was written."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar, cast

import msgspec

from fateline.authoring.source import BuiltDocument
from fateline.content.modules import modules_of
from fateline.core.campaign import Campaign
from fateline.core.canonical import Trail
from fateline.core.kind import Context, Rules
from fateline.core.state import ActionEntry
from fateline.core.text import Line
from fateline.desk.examination import Place

R = TypeVar("R", bound=Rules[Any])
S = TypeVar("S")


class Variable(msgspec.Struct, frozen=True, rename="camel"):
    name: str
    value: str
    """As the author would write it."""
    scope: str = ""
    """What it belongs to, unless it is global."""
    place: Place | None = None
    is_count: bool = False
    """Whether it is a count of visits, which the game keeps by itself."""
    before: str | None = None
    """What it held before the last move, if that was something else. It is empty for one that has come into scope."""


class Section(msgspec.Struct, frozen=True):
    """A part of a game that its author has named, such as a knot."""

    name: str
    place: Place | None
    witness: str | None = None
    """The name of the route to it, where its line would not do: a module may be included twice."""


class PlayedTurn(NamedTuple):
    """What it takes to play a turn again. The opening has no `state` before it, and no `entry`."""

    state: Any
    entry: ActionEntry | None
    context: Context


class Inspector(ABC, Generic[R, S]):
    """Of the latest build. A game may be on an earlier one, so a method that takes its state takes its rules too."""

    def __init__(self, built: BuiltDocument, campaign: Campaign) -> None:
        self._built = built
        self.campaign = campaign
        self.rules = cast("R", campaign.rules)

    @abstractmethod
    def sections(self) -> list[Section]:
        """Those that play can be asked to start from, in the order of the source."""

    @abstractmethod
    def variables(self, rules: R, state: S) -> list[Variable]: ...

    @abstractmethod
    def section_at(self, rules: R, state: S) -> Section:
        """Where the game waits, or has ended."""

    @abstractmethod
    def choices(self, rules: R, state: S) -> dict[str, Place]:
        """Of what is on offer, by action id."""

    @abstractmethod
    def passages(self, lines: Sequence[Line], turn: PlayedTurn | None) -> list[list[Place]]:
        """Where each passage of a turn was written. `turn` is given if it was played on this build."""

    def extent(self, place: Place, source: Sequence[str], paragraph: str) -> range:
        """The numbers of the lines that hold a paragraph of the text which starts at a place in that source."""
        return range(place.line, place.line + 1)

    def place_at(self, trail: Trail) -> Place | None:
        """Of exactly that part of the document, which may have come from a module."""
        return next(_places_at(self._built, trail), None)

    def places_of(self, keys: Iterable[str]) -> list[Place]:
        """Of the texts with these keys."""
        return list(dict.fromkeys(filter(None, (self.place_at(("strings", key)) for key in keys))))


def full_name(file: str) -> str:
    """Links are not followed, so that an editor opens the file under the name that it knows."""
    return os.path.normpath(Path(file).absolute())


def literal(value: bool | int | str) -> str:
    return json.dumps(value, ensure_ascii=False)


def _places_at(built: BuiltDocument, trail: Trail) -> Iterator[Place]:
    if (at := built.source_map.positions.get(trail)) and at.file and at.line:
        yield Place(full_name(at.file), at.line)
    if built.modules and (modules := modules_of(built.document)):
        for include, module in zip(built.document["campaign"].get("includes", ()), built.modules, strict=False):
            if inner := trail if trail[0] == "strings" else modules.trail_in_module(trail, include["alias"]):
                yield from _places_at(module, inner)
