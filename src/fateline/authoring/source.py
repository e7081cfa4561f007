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

    def __init__(self, positions: Mapping[Trail, SourcePosition] | None = None) -> None:
        self.positions: dict[Trail, SourcePosition] = dict(positions or {})

    def add(self, trail: Trail, position: SourcePosition) -> None:
        self.positions[trail] = position

    def find(self, trail: Iterable[str | int]) -> SourcePosition | None:
        """The place of the longest prefix of `trail` that has one."""
        steps = tuple(trail)
        for length in range(len(steps), -1, -1):
            if (position := self.positions.get(steps[:length])) is not None:
                return position
        return None

    def locate(self, finding: Finding) -> Finding:
        """The finding with its file, line and column. One that already has a line is left as it is."""
        position = self.find(finding.trail) if finding.line is None else None
        if position is None:
            return finding
        path = position.path or finding.path
        return msgspec.structs.replace(
            finding, path=path, file=position.file, line=position.line, column=position.column
        )

    @property
    def files(self) -> list[str]:
        """Every file that the document came from, for watching."""
        return sorted({position.file for position in self.positions.values() if position.file is not None})


@dataclass(frozen=True)
class BuiltDocument:
    """A portable document and its source map. `modules` are the campaigns that it includes, each built too."""

    document: dict[str, Json]
    source_map: SourceMap
    warnings: tuple[Finding, ...] = ()
    modules: tuple[BuiltDocument, ...] = ()
