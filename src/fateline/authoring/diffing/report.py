"""The report of `fateline diff`, as `--json` prints it."""

from typing import Literal, NamedTuple

from fateline.content.registry import Registry
from fateline.core.campaign import Campaign
from fateline.core.canonical import Trail
from fateline.core.decoding import Model
from fateline.core.findings import Finding


class FileLocation(Model, frozen=True):
    file: str
    line: int | None = None
    column: int | None = None


class ContentChange(Model, frozen=True):
    """`at` is in the old content for a thing that was removed, and in the new for any other."""

    change: Literal["added", "removed", "changed", "renamed"]
    noun: str
    id: str
    was: str | None = None
    details: tuple[str, ...] = ()
    at: FileLocation | None = None


class LikelyRename(Model, frozen=True):
    """A thing that was removed, and one that was added which looks like it."""

    noun: str
    old: str
    new: str
    at: FileLocation | None = None


class PinCause(Model, frozen=True):
    """Why a game stays pinned. Unless it is `certain`, that depends on what the player has done."""

    code: str
    message: str
    certain: bool = True
    advice: str = ""
    """What would let such games adopt."""
    at: FileLocation | None = None
    """The part of the new content that the advice concerns."""


class ResumePoint(Model, frozen=True):
    """A point in the old content at which a game may be waiting, such as a scene."""

    id: str
    verdict: Literal["adopts", "pinned", "depends"]
    causes: tuple[PinCause, ...] = ()
    at: FileLocation | None = None


class Pinned(Model, frozen=True):
    code: str
    message: str
    count: int
    advice: str = ""


class AdoptionCounts(Model, frozen=True):
    """How many games would adopt the update, and why the rest would not. `current` ones are on it already."""

    adopt: int
    pinned: tuple[Pinned, ...]
    current: int
    ended: int


class EpochComparison(Model, frozen=True):
    """Two epochs compared. It has `places` if the kind's differ lists resume points, and a `sample` otherwise."""

    old_version: str | None
    new_version: str | None
    assignments: dict[str, str]
    changes: tuple[ContentChange, ...]
    undeclared_renames: tuple[LikelyRename, ...]
    places: tuple[ResumePoint, ...] | None = None
    sample: AdoptionCounts | None = None


class GameDiff(Model, frozen=True):
    """There is one comparison for each variant of the game's experiments."""

    campaign_id: str
    comparisons: tuple[EpochComparison, ...]
    sessions: AdoptionCounts | None = None
    saves: AdoptionCounts | None = None

    @property
    def needs_attention(self) -> bool:
        all_counts = [self.sessions, self.saves, *(each.sample for each in self.comparisons)]
        resume_points = [point for each in self.comparisons for point in each.places or ()]
        return (
            any(counts.pinned for counts in all_counts if counts)
            or any(point.verdict != "adopts" for point in resume_points)
            or any(each.undeclared_renames for each in self.comparisons)
        )


class EpochSource(NamedTuple):
    """An epoch, and the registry that knows where it was written. An archived one has none."""

    campaign: Campaign
    registry: Registry | None

    def location(self, trail: Trail) -> FileLocation | None:
        if self.registry is None:
            return None
        found = self.registry.locate(self.campaign, Finding("", "", "", "warning", trail))
        return None if found.file is None else FileLocation(found.file, found.line, found.column)
