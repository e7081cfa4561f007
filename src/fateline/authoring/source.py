"""A built document, and the map from its parts to their positions in the source."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import msgspec

from fateline.content.file_sources import FileSource, sources_beside
from fateline.content.files import SourcedDocument
from fateline.core.assets import FileRole
from fateline.core.canonical import Json, Trail
from fateline.core.findings import Finding
from fateline.core.fingerprints import NO_IDENTITY, Identity


class SourcePosition(NamedTuple):
    """Where something was written. Lines and columns count from 1; source given as Python data has only a `path`."""

    file: str | None = None
    line: int | None = None
    column: int | None = None
    path: str = ""


class FileMention(NamedTuple):
    """A file's name as a source has it. Braces stand for a part that is worked out in play."""

    name: str
    role: FileRole
    position: SourcePosition


@dataclass
class SourceMap:
    """Positions in the source, by trail from the root of the portable document."""

    positions: dict[Trail, SourcePosition]
    written: dict[Trail, str] = field(default_factory=dict)
    """Conditions and rolls as their author typed them, for reports to quote."""
    looked_at: dict[str, str] = field(default_factory=dict)
    """The pictures and the like that the build read, and the folders that it searched, each with its stamp."""
    left_out: list[SourcePosition] = field(default_factory=list)
    """Of the lines that nothing leads to, which the document need not have."""

    def find(self, trail: Iterable[str | int]) -> SourcePosition | None:
        """The position of the longest prefix of `trail` that has one."""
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
        file, line, column, path = position
        return msgspec.structs.replace(finding, path=path or finding.path, file=file, line=line, column=column)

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
    identity: Identity = NO_IDENTITY
    mentions: tuple[FileMention, ...] = ()
    """The files that the source names, until they have been gathered."""
    file_sources: dict[str, FileSource] = field(default_factory=dict)

    @classmethod
    def portable(cls, document: Json, file: str | None, identity: Identity = NO_IDENTITY) -> BuiltDocument:
        """A document that was read as it is, so that only its file is known, and what a build wrote beside that."""
        beside = sources_beside(document, Path(file)) if file else {}
        return cls(document, SourceMap({(): SourcePosition(file)}), identity=identity, file_sources=beside)

    @property
    def file(self) -> str | None:
        return self.source_map.positions.get((), SourcePosition()).file

    def sourced(self) -> SourcedDocument:
        return SourcedDocument(self.document, self.file, self.source_map.locate, self.identity, self.file_sources)
