"""From source of any form to a validated, stamped portable document."""

import importlib
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, TypeAlias, cast

from fateline.authoring.composing import composed
from fateline.authoring.draft import Draft
from fateline.authoring.faults import Faults, in_reading_order
from fateline.authoring.reader import read_data, read_file
from fateline.authoring.shapes import Fields, Record, Schema, Word
from fateline.authoring.source import Built, SourceMap, SourcePosition
from fateline.authoring.tree import MapNode, Node
from fateline.content.assembly import MAX_INCLUDE_DEPTH
from fateline.content.bulk import collector_paused
from fateline.content.compilation import compile_document
from fateline.content.files import read_json
from fateline.content.versions import stamped
from fateline.core.findings import ContentError, Finding, Report
from fateline.kinds.story.rules.assertions import read_assertions
from fateline.kinds.story.rules.runtime import StoryRules

Source: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]

FRONT_ENDS = {
    "story": "fateline.kinds.story.yaml",
    "simulation": "fateline.kinds.simulation.yaml",
    "world-graph": "fateline.kinds.world.yaml",
}
"""What an author writes after `kind:`, and the module that reads such a source."""


class FrontEnd(Protocol):
    """A module that turns one kind's source into its content."""

    KIND_ID: str
    SHAPE: Record

    def lower(self, source: Fields, draft: Draft) -> None: ...


def front_end(kind: str) -> FrontEnd:
    return cast("FrontEnd", importlib.import_module(FRONT_ENDS[kind]))


def schema_of(kind: str) -> Schema:
    """The JSON Schema of one kind's source, for editors."""
    head = {"$schema": "http://json-schema.org/draft-07/schema#", "title": f"Fateline {kind} source"}
    if kind == "pack":
        from fateline.authoring.packs import SHAPE

        return head | SHAPE.schema()
    return head | front_end(kind).SHAPE.schema()


@collector_paused()
def build_source(source: Source) -> Built:
    """Build a `.yaml` or `.ink` file, or source as Python data. Raises `ContentError` with every fault, located."""
    build = _Build()
    if isinstance(source, Mapping):
        faults = Faults()
        return build.from_tree(read_data(source, faults), faults)
    return build.from_file(Path(source))


class _Build:
    """One source and all that it includes, each file built once."""

    def __init__(self) -> None:
        self._open: list[Path] = []
        self._done: dict[Path, Built | ContentError] = {}

    def from_file(self, path: Path) -> Built:
        real = Path(os.path.realpath(path))
        if real in self._open:
            circle = " > ".join(each.name for each in (*self._open[self._open.index(real) :], real))
            raise _refusal("include_cycle", path, f"these include each other: {circle}.")
        if len(self._open) > MAX_INCLUDE_DEPTH:
            raise _refusal("nesting_too_deep", path, f"includes are nested more than {MAX_INCLUDE_DEPTH} deep.")
        if real not in self._done:
            self._open.append(real)
            try:
                self._done[real] = self._read(path)
            except ContentError as error:
                self._done[real] = error
            self._open.pop()
        if isinstance(built := self._done[real], ContentError):
            raise built
        return built

    def from_tree(self, tree: Node | None, faults: Faults) -> Built:
        if isinstance(tree, MapNode) and "pack" in tree.values:
            from fateline.authoring.packs import build_pack

            return build_pack(tree, faults, self.from_file)
        named = tree.values.get("kind") if isinstance(tree, MapNode) else None
        kind = "story" if named is None else Word(tuple(FRONT_ENDS)).read(named, faults)
        if tree is None or kind is None:
            raise faults.error()
        if named is None and isinstance(tree, MapNode) and (meant := _kind_meant(tree)) != kind:
            faults.add("missing_field", tree.place, f'this has the keys of another kind of game. Add "kind: {meant}".')
            raise faults.error()
        reader = front_end(kind)
        if (source := reader.SHAPE.read(tree, faults)) is None:
            raise faults.error()
        draft = Draft(reader.KIND_ID, source, faults, self.from_file)
        reader.lower(source, draft)
        return _stamped(_validated(draft.finish(), faults.findings))

    def _read(self, path: Path) -> Built:
        if path.suffix.lower() == ".ink":
            from fateline.kinds.story.ink import compile_ink

            return _stamped(_validated(compile_ink(path), []))
        if path.suffix.lower() == ".json":
            return _validated(Built(read_json(path), SourceMap({(): SourcePosition(str(path))})), [])
        faults = Faults()
        return self.from_tree(read_file(path, faults), faults)


def _kind_meant(tree: MapNode) -> str:
    """The kind that knows the most of a source's keys."""
    if "scenes" in tree.values:
        return "story"
    return max(FRONT_ENDS, key=lambda kind: len(tree.values.keys() & front_end(kind).SHAPE.keys.keys()))


def _validated(built: Built, earlier: list[Finding]) -> Built:
    try:
        built = composed(built)
    except ContentError as error:
        raise ContentError(in_reading_order([*earlier, *error.findings])) from None
    report = Report()
    campaign = compile_document(built.document, report)
    if campaign is not None and isinstance(campaign.rules, StoryRules):
        read_assertions(built.document, campaign.rules.story, report)
    found = [built.source_map.locate(finding) for finding in report.findings]
    if errors := [*earlier, *(finding for finding in found if finding.severity == "error")]:
        raise ContentError(in_reading_order(errors))
    return replace(built, warnings=tuple(in_reading_order([*built.warnings, *found])))


def _stamped(built: Built) -> Built:
    return replace(built, document=stamped(built.document))


def _refusal(code: str, path: Path, message: str) -> ContentError:
    return ContentError([Finding(code, "", message, "error", file=str(path))])
