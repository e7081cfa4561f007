"""The report of `fateline diff`, as `--json` prints it."""

from typing import Literal, NamedTuple

from fateline.content.registry import Registry
from fateline.core.campaign import Campaign
from fateline.core.canonical import Trail
from fateline.core.decoding import Model
from fateline.core.findings import Finding


class Location(Model, frozen=True):
    file: str
    line: int | None = None
    column: int | None = None


class Change(Model, frozen=True):
    """`at` is in the old content for a thing that was removed, and in the new for any other."""

    change: Literal["added", "removed", "changed", "renamed"]
    noun: str
    id: str
    was: str | None = None
    details: tuple[str, ...] = ()
    at: Location | None = None


class Suspect(Model, frozen=True):
    """A thing that was removed, and one that was added which looks like it."""

    noun: str
    old: str
    new: str
    at: Location | None = None


class Cause(Model, frozen=True):
    """Why a game stays pinned. Unless it is `certain`, that depends on what the player has done."""

    code: str
    message: str
    certain: bool = True


class Spot(Model, frozen=True):
    """A place in the old content where a game may be waiting."""

    id: str
    verdict: Literal["adopts", "pinned", "depends"]
    causes: tuple[Cause, ...] = ()
    at: Location | None = None


class Pinned(Model, frozen=True):
    code: str
    message: str
    count: int


class Tally(Model, frozen=True):
    """What would become of some games. Those that are `current` are on the new content already."""

    adopt: int
    pinned: tuple[Pinned, ...]
    current: int
    ended: int


class Comparison(Model, frozen=True):
    """One epoch against another. A story has `places`; a game of another kind has a `sample` of played positions."""

    old_version: str | None
    new_version: str | None
    assignments: dict[str, str]
    changes: tuple[Change, ...]
    undeclared_renames: tuple[Suspect, ...]
    places: tuple[Spot, ...] | None = None
    sample: Tally | None = None


class GameDiff(Model, frozen=True):
    """There is one comparison for each variant of the game's experiments."""

    campaign_id: str
    comparisons: tuple[Comparison, ...]
    sessions: Tally | None = None
    saves: Tally | None = None

    @property
    def needs_attention(self) -> bool:
        tallies = [self.sessions, self.saves, *(each.sample for each in self.comparisons)]
        spots = [spot for each in self.comparisons for spot in each.places or ()]
        return (
            any(tally.pinned for tally in tallies if tally)
            or any(spot.verdict != "adopts" for spot in spots)
            or any(each.undeclared_renames for each in self.comparisons)
        )


class Side(NamedTuple):
    """An epoch, and the registry that knows where it was written. An archived one has none."""

    campaign: Campaign
    registry: Registry | None

    def location(self, trail: Trail) -> Location | None:
        if self.registry is None:
            return None
        found = self.registry.locate(self.campaign, Finding("", "", "", "warning", trail))
        return None if found.file is None else Location(found.file, found.line, found.column)
