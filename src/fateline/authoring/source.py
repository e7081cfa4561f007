"""A built document together with the way back to the source that it came from."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from fateline.core.canonical import Json, Trail
from fateline.core.findings import Finding


class SourcePosition(NamedTuple):
    """Where something was written. Lines and columns count from 1; source given as Python data has only a `path`."""

    file: str | None = None
    line: int | None = None
    column: int | None = None
    path: str = ""


class SourceMap:
    """Places in the source, by trail from the root of the portable document."""

    def __init__(self, places: Mapping[Trail, SourcePosition] | None = None) -> None:
        self.places: dict[Trail, SourcePosition] = dict(places or {})

    def add(self, trail: Trail, place: SourcePosition) -> None:
        self.places[trail] = place

    def find(self, trail: Iterable[str | int]) -> SourcePosition | None:
        """The place of the longest prefix of `trail` that has one."""
        steps = tuple(trail)
        for length in range(len(steps), -1, -1):
            if (place := self.places.get(steps[:length])) is not None:
                return place
        return None

    def locate(self, finding: Finding) -> Finding:
        """The finding with its file, line and column. One that already has a line is left as it is."""
        place = self.find(finding.trail) if finding.line is None else None
        if place is None:
            return finding
        path = place.path or finding.path
        return msgspec.structs.replace(finding, path=path, file=place.file, line=place.line, column=place.column)

    @property
    def files(self) -> list[str]:
        """Every file that the document came from, for watching."""
        return sorted({place.file for place in self.places.values() if place.file is not None})


@dataclass(frozen=True)
class Built:
    """A portable document and its source map. `modules` are the campaigns that it includes, each built too."""

    document: dict[str, Json]
    source_map: SourceMap
    warnings: tuple[Finding, ...] = ()
    modules: tuple[Built, ...] = ()
