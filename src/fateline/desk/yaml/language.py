"""Tells a kind's YAML from other tools' and other kinds', and finds the files that it includes."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from fateline.authoring import packs
from fateline.authoring.building import guess_kind
from fateline.authoring.draft import HEAD
from fateline.authoring.shapes import MapOf
from fateline.authoring.unsaved import source_text
from fateline.authoring.yaml_format import yaml_format, yaml_kinds
from fateline.content.files import YAML_SUFFIXES
from fateline.core.findings import ContentError
from fateline.desk.language import Index
from fateline.desk.yaml.document import Node, entries_of, text_at
from fateline.desk.yaml.parsing import parsed
from fateline.desk.yaml.sources import Sources, beside

PACK = "pack"
_HEAD_KEY = re.compile(r"""\b(?:id|title|pack)["']? *:""")


@dataclass(frozen=True)
class YamlLanguage:
    """`names` are of the kind, and `PACK` if it reads packs. `included` gives the files that a source names."""

    names: tuple[str, ...]
    index_of: Callable[[Path], Index]
    included: Callable[[Node | None], Iterable[str]]

    def is_game(self, file: Path) -> bool:
        return kind_of(root_of(file)) in self.names

    def parts(self, main: Path) -> Collection[Path]:
        return included_by(main, self.included)

    def index(self, main: Path) -> Index:
        return self.index_of(main)


def included_by(main: Path, included: Callable[[Node | None], Iterable[str]]) -> list[Path]:
    """At any depth."""
    waiting, found = [main], {main}
    for file in waiting:
        document = Sources().document(file) if file.suffix.lower() in YAML_SUFFIXES else None
        for name in included(document.root) if document else ():
            if (path := beside(file, name)) is not None and path not in found:
                found.add(path)
                waiting.append(path)
    return waiting[1:]


def root_of(file: Path) -> Node | None:
    """None for most files that are plainly no source, which are not parsed."""
    try:
        text = source_text(file)
    except ContentError:
        return None
    return parsed(str(file), text).root if _HEAD_KEY.search(text) else None


def kind_of(root: Node | None) -> str | None:
    """The name of the kind that a source is meant for, or `PACK`. Most of its keys must be ours."""
    keys = entries_of(root).keys()
    if PACK in keys:
        return PACK if 2 * len(keys & packs.SHAPE.keys.keys()) > len(keys) > 1 else None
    if keys.isdisjoint(("id", "title")):
        return None
    if (name := text_at(root, "kind")) in yaml_kinds():
        return name
    known = yaml_format(yaml_kinds()[name := guess_kind(keys)]).shape.keys
    has_a_section = any(isinstance(known[key].shape, MapOf) for key in keys & known.keys() - HEAD.keys())
    return name if has_a_section and 2 * len(keys & known.keys()) > len(keys) else None
