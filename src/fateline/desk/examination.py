"""What the check says of a source, as plain data, and the port through which an author's tools ask for it.

A file is named by its absolute path. Lines and columns count from 1, and columns in code points.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, Protocol

import msgspec

from fateline.core.canonical import Json
from fateline.core.errors import FatelineError
from fateline.core.findings import Finding


class Place(msgspec.Struct, frozen=True):
    file: str
    line: int


class Remark(msgspec.Struct, frozen=True, rename="camel"):
    """A finding with its explanation. A `failure` stops play, and a `fault` loses content."""

    grade: Literal["failure", "fault", "warning", "undecided"]
    finding: Finding
    causes: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()
    witness: str | None = None
    """The name of the route that shows it, if one does."""


class Examination(msgspec.Struct, frozen=True, rename="camel"):
    """One game, as `fateline check` reports it. Only a story is proven: another game has just its warnings."""

    game: str
    version: str
    status: Literal["passed", "faults", "not_proven"]
    summary: str
    remarks: tuple[Remark, ...]
    lost: tuple[Finding, ...] = ()
    """Each line, conditional text, alternative and choice that play never shows. The message may have its words."""


class Arrival(msgspec.Struct, frozen=True, rename="camel"):
    """A game that has been played from the start to a place."""

    game: str
    save: str
    """As a save file holds it."""
    labels: tuple[str, ...]
    """The choices that were taken."""
    note: str = ""
    """Why it stops short of the place, if it does."""


class Values(msgspec.Struct, frozen=True, rename="camel"):
    """What a variable can hold when play comes to a line."""

    text: str
    """Plain text, such as `0 to 3; perhaps also 5`. An assignment has two lines, `before: …` and `after: …`."""
    is_exact: bool
    is_of_the_line: bool = True
    """False for a line that play does not run, such as a declaration. The values are then those of the whole game."""


class NoAnswer(FatelineError):
    """The message tells the author why."""


class Examiner(Protocol):
    """Checks sources in the background. The other questions are about what was last examined, and wait for it."""

    async def examine(
        self,
        content: Sequence[str],
        unsaved: Mapping[str, str] | None = None,
        so_far: Callable[[list[Examination]], None] | None = None,
    ) -> list[Examination]:
        """Build and check what the command-line arguments `content` name, and write no file.

        `unsaved` has the text of files as an editor holds them. Raises `ContentError` if they do not build. Cancelling
        this stops the work, and so does calling it again, whereupon the earlier call raises `NoAnswer`.
        A check that takes more than a few seconds gives `so_far`, now and then, the faults that it is already sure of.
        """

    async def arrive(self, target: Place | str, game: str | None = None) -> Arrival:
        """Play to a line, or along a witness such as `node:cellar` or `trap:1`. Raises `NoAnswer`.

        Where no game comes to it, play stops at the nearest place that one does, and the arrival's note says so.
        """

    async def values(self, place: Place, name: str) -> Values:
        """Of a variable, as it is written on that line. Raises `NoAnswer`."""

    async def chart(self, game: str) -> Json:
        """What the map draws, with its figures. Raises `NoAnswer`."""

    async def close(self) -> None: ...
