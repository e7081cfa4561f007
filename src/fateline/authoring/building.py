"""From source of any form to a validated, stamped portable document."""

import os
from collections.abc import KeysView, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from fateline.authoring.composing import composed
from fateline.authoring.draft import HEAD, BuildFile, Draft
from fateline.authoring.faults import Faults, in_reading_order
from fateline.authoring.reader import read_data, read_file
from fateline.authoring.shapes import Schema, Word
from fateline.authoring.source import BuiltDocument
from fateline.authoring.tree import MapNode, Node
from fateline.authoring.yaml_format import yaml_format, yaml_kinds
from fateline.authoring.yaml_locks import with_yaml_identity
from fateline.content.assembly import MAX_INCLUDE_DEPTH
from fateline.content.compilation import compile_document
from fateline.content.files import YAML_SUFFIXES, is_source, read_document, refuse_foreign_data, refuse_foreign_file
from fateline.content.garbage_collection import collector_paused
from fateline.content.kinds import default_kind, known_kinds, load_part
from fateline.content.versions import stamped
from fateline.core.findings import ContentError, Finding, Report

Source: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]


def schema_of(kind: str) -> Schema:
    """The JSON Schema of a pack's YAML or of a kind's, for editors."""
    head = {"$schema": "http://json-schema.org/draft-07/schema#", "title": f"Fateline {kind} source"}
    if kind == "pack":
        from fateline.authoring.packs import SHAPE

        return head | SHAPE.schema()
    return head | yaml_format(yaml_kinds()[kind]).shape.schema()


@collector_paused()
def build_source(source: Source) -> BuiltDocument:
    """Build a source file, or source as Python data. Raises `ContentError` with every fault, located."""
    build = _Builder()
    if isinstance(source, Mapping):
        refuse_foreign_data(source)
        faults = Faults()
        return build.from_tree(read_data(source, faults), faults)
    built = build.from_file(path := Path(source))
    is_yaml_game = path.suffix.lower() in YAML_SUFFIXES and "campaign" in built.document
    return with_yaml_identity(built, path) if is_yaml_game else built


class _Builder:
    """One source and all that it includes, each file built once."""

    def __init__(self) -> None:
        self._stack: list[Path] = []
        self._done: dict[Path, BuiltDocument | ContentError] = {}

    def from_file(self, path: Path) -> BuiltDocument:
        real = Path(os.path.realpath(path))
        if real in self._stack:
            cycle = " > ".join(each.name for each in (*self._stack[self._stack.index(real) :], real))
            raise ContentError.in_file(path, "include_cycle", f"these include each other: {cycle}.")
        if len(self._stack) > MAX_INCLUDE_DEPTH:
            message = f"includes are nested more than {MAX_INCLUDE_DEPTH} deep."
            raise ContentError.in_file(path, "nesting_too_deep", message)
        if real not in self._done:
            self._stack.append(real)
            try:
                self._done[real] = self._read(path)
            except ContentError as error:
                self._done[real] = error
            self._stack.pop()
        if isinstance(built := self._done[real], ContentError):
            raise built
        return built

    def from_tree(self, tree: Node | None, faults: Faults) -> BuiltDocument:
        if isinstance(tree, MapNode) and "pack" in tree.values:
            from fateline.authoring.packs import build_pack

            return build_pack(tree, faults, self.from_file)
        named = tree.values.get("kind") if isinstance(tree, MapNode) else None
        name = default_kind().name if named is None else Word(tuple(yaml_kinds())).read(named, faults)
        if tree is None or name is None:
            raise faults.error()
        if named is None and isinstance(tree, MapNode) and (meant := guess_kind(tree.values.keys())) != name:
            message = f'this has the keys of another kind of game. Add "kind: {meant}".'
            faults.add("missing_field", tree.position, message)
            raise faults.error()
        kind = yaml_kinds()[name]
        if (source := yaml_format(kind).shape.read(tree, faults)) is None:
            raise faults.error()
        draft = Draft(kind.id, source, faults, self.from_file)
        yaml_format(kind).lower(source, draft)
        return _stamped(_validated(draft.finish(), faults.findings))

    def _read(self, path: Path) -> BuiltDocument:
        for kind in known_kinds().values():
            compile_file: BuildFile | None = load_part(kind.languages.get(path.suffix.lower()), None)
            if compile_file is not None:
                return _stamped(_validated(compile_file(path), []))
        if path.suffix.lower() == ".json":
            return _validated(BuiltDocument.portable(read_document(path), str(path)), [])
        if not is_source(path):
            refuse_foreign_file(path)
        faults = Faults()
        return self.from_tree(read_file(path, faults), faults)


def guess_kind(written: KeysView[str]) -> str:
    """The default kind if the source has the keys that it requires, or else the kind that knows the most of them."""
    kinds = yaml_kinds()
    keys = yaml_format(default_kind()).shape.keys
    if written >= {name for name, key in keys.items() if key.required and name not in HEAD}:
        return default_kind().name
    return max(kinds, key=lambda name: len(written & yaml_format(kinds[name]).shape.keys.keys()))


def _validated(built: BuiltDocument, earlier: list[Finding]) -> BuiltDocument:
    if built.mentions:
        from fateline.authoring.files.gathering import with_files

        built = with_files(built)
    try:
        built = composed(built)
    except ContentError as error:
        raise ContentError(in_reading_order([*earlier, *error.findings])) from None
    report = Report()
    campaign = compile_document(built.document, report)
    if campaign is not None:
        campaign.kind.validate_source(built.document, campaign.rules, report)
    found = [built.source_map.locate(finding) for finding in report.findings]
    if errors := [*earlier, *(finding for finding in found if finding.severity == "error")]:
        raise ContentError(in_reading_order(errors))
    return replace(built, warnings=tuple(in_reading_order([*built.warnings, *found])))


def _stamped(built: BuiltDocument) -> BuiltDocument:
    return replace(built, document=stamped(built.document))
