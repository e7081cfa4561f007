"""What the YAML formats of all kinds share: the head of a source file, and the portable document being written."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from fateline.authoring.expressions import (
    AlreadyReportedError,
    Assignment,
    ExpressionError,
    FunctionCall,
    parse_effects,
)
from fateline.authoring.faults import Faults
from fateline.authoring.shapes import Boolean, Fields, Key, ListOf, Pattern, Record, Text
from fateline.authoring.source import BuiltDocument, FileMention, SourceMap, SourcePosition
from fateline.authoring.tree import Scalar
from fateline.authoring.unsaved import exists
from fateline.content.file_sources import FileSource
from fateline.content.kinds import kind_choices
from fateline.core.assets import FileRole
from fateline.core.canonical import Json, Trail
from fateline.core.findings import ContentError, Finding
from fateline.core.fingerprints import NO_IDENTITY

CAMPAIGN_ID = Pattern(re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*"), 'an id in lower case with hyphens, like "night-ferry"')
IDENTITY = Pattern(CAMPAIGN_ID.pattern, 'an identity in lower case with hyphens, like "5f0c21aa-9be4d713"')
VERSION = Pattern(re.compile(r"[0-9A-Za-z][0-9A-Za-z.-]{0,63}"), 'a version like "1.0.0"')
ID = Pattern(re.compile(r"\w[\w-]{0,99}"), 'an id made of letters, digits, "_" and "-"')

_SOURCE_LINK = Record(
    "a source",
    {"label": Key(Text(), "What the link says.", required=True), "href": Key(Text(), "Its address.", required=True)},
)

HEAD = {
    "id": Key(CAMPAIGN_ID, "The name that commands and programs know the game by.", required=True),
    "identity": Key(IDENTITY, "Tells this game from any other of the same id. A new one makes it a new game."),
    "title": Key(Text(), "The name that players see.", required=True),
    "kind": Key(Text(), f"The kind of game: {kind_choices(' (the default)')}."),
    "version": Key(VERSION, "Your own version number; 1.0.0 if left out. A build adds a digest of the content."),
    "description": Key(Text(), "A sentence or two for the game menu."),
    "duration": Key(Text(), 'How long a game takes, such as "20 minutes".'),
    "content_notice": Key(Text(), "What players may want to be warned of."),
    "featured": Key(Boolean(), "Put the game first in menus."),
    "hidden": Key(Boolean(), "Keep the game out of menus. It can still be played."),
    "sources": Key(ListOf(_SOURCE_LINK), "Links that credit what the game draws on."),
}
"""The keys that open a source file of any kind."""

BuildFile: TypeAlias = Callable[[Path], BuiltDocument]
"""Builds another source or portable file, refusing a cycle. Raises `ContentError`."""


class Draft:
    """A portable document under construction. A kind fills `content`, and marks each part's source position.

    The source may be at fault, in which case `faults` already says so and entries are missing from its `Fields`.
    The kind then writes something valid in their place, so that validation can find the other faults too.
    """

    def __init__(self, kind_id: str, head: Fields, faults: Faults, build_module: BuildFile) -> None:
        self.faults = faults
        self._build_module = build_module
        file = head.node.position.file
        self.folder = Path(file).parent if file else Path()
        self.id: str = head.get("id", "untitled")
        self.format_version = 2
        self.source_map = SourceMap({(): head.node.position})
        self.strings: dict[str, str] = {}
        self.modules: list[BuiltDocument] = []
        self.warnings: list[Finding] = []
        self._mentions: list[FileMention] = []
        self._file_sources: dict[str, FileSource] = {}
        self.content: dict[str, Json] = {}
        self.campaign: dict[str, Json] = {
            "id": self.id,
            "kindId": kind_id,
            "version": head.get("version", "1.0.0"),
            "titleKey": self.text("title", head.get("title", self.id), head.at("title")),
            "content": self.content,
        }
        self.listing: dict[str, Json] = {}
        """Further entries for the document's catalog."""
        self.extras: dict[str, Json] = {}
        """Further entries for the document's root."""
        self.description_key = self.text("description", head.get("description", ""), head.at("description"))
        self._head = head
        if identity := head.get("identity"):
            self.extras["identity"] = identity
            self.mark(("identity",), head.at("identity"))
        if head.get("title") == "":
            faults.add("invalid_value", head.key_at("title"), "the title is empty.")
        for name in ("id", "version"):
            self.mark(("campaign", name), head.at(name))

    def mark(self, trail: Trail, position: SourcePosition) -> None:
        """Record that what lies at `trail` in the document was written at `position`."""
        self.source_map.positions[trail] = position

    def quote(self, trail: Trail, text: str) -> None:
        """Record how the condition or roll that lies at `trail` was typed."""
        self.source_map.written[trail] = text.strip()

    def warn(self, code: str, trail: Trail, message: str) -> None:
        """Note a warning about what lies at `trail`, whose position must have been marked."""
        self.warnings.append(self.source_map.locate(Finding(code, "", message, "warning", trail)))

    def mention_file(self, name: str, role: FileRole, position: SourcePosition) -> None:
        """Have the build find, check and carry a file. `name` is as the author wrote it, and may be an address.

        Write a part that is worked out in play in braces, with anything between them: `faces/{mood}.png`.
        """
        self._mentions.append(FileMention(name, role, position))

    def text(self, name: str, text: str, position: SourcePosition) -> str:
        """Put text in the string table and return its key. Make `name` from ids, so that edits elsewhere keep it."""
        key = f"{self.id}.{name}"
        if self.strings.setdefault(key, text) != text:
            message = f'two texts would share the key "{key}". Rename one of the ids.'
            self.faults.add("string_conflict", position, message)
        self.source_map.positions["strings", key] = position
        return key

    @contextmanager
    def reading(self, code: Scalar) -> Iterator[None]:
        """Turn an `ExpressionError` raised in the block into a fault at its position in `code`."""
        try:
            yield
        except ExpressionError as error:
            self.report(error, code)

    def statements(self, codes: Iterable[Scalar]) -> Iterator[tuple[Assignment | FunctionCall, Scalar]]:
        """Each statement with the code that holds it. Code that can't be parsed is reported and left out."""
        for code in codes:
            with self.reading(code):
                yield from ((statement, code) for statement in parse_effects(code.text))

    def report(self, error: ExpressionError, code: Scalar, start: int = 0) -> None:
        """`start` is where the expression begins in `code`."""
        if not isinstance(error, AlreadyReportedError):
            self.faults.add(error.code, code.position_at(start + error.offset), str(error))

    def included(self, fields: Fields) -> BuiltDocument | None:
        """The game in the file that `fields` names, or None once its faults are reported."""
        if "file" not in fields:
            return None
        path = self.folder / fields["file"]
        if "\0" in fields["file"] or not exists(path):
            self.faults.add("dangling_reference", fields.at("file"), f'there is no file "{path}".')
            return None
        try:
            module = self._build_module(path)
        except ContentError as error:
            self.faults.findings += error.findings
            return None
        if "campaign" not in module.document:
            self.faults.add("invalid_value", fields.at("file"), f'"{path}" is a pack, and a game is needed here.')
            return None
        self._file_sources |= module.file_sources
        self.source_map.looked_at |= module.source_map.looked_at
        return module

    def finish(self) -> BuiltDocument:
        head = self._head
        catalog = {
            "title": head.get("title", self.id),
            "description": head.get("description", ""),
            "duration": head.get("duration", ""),
            "contentNotice": head.get("content_notice", ""),
            "featured": head.get("featured", False),
        }
        if head.get("hidden"):
            catalog["hidden"] = True
        if sources := [dict(source) for source in head.get("sources", ()) if len(source) == len(_SOURCE_LINK.keys)]:
            catalog["sources"] = sources
        document = {"formatVersion": self.format_version, "catalog": catalog | self.listing, "campaign": self.campaign}
        document |= {"strings": self.strings} | self.extras
        return self.built(document)

    def built(self, document: dict[str, Json]) -> BuiltDocument:
        parts = tuple(self.warnings), tuple(self.modules), NO_IDENTITY, tuple(self._mentions), self._file_sources
        return BuiltDocument(document, self.source_map, *parts)


class PackDraft:
    """A pack under construction. `draft` holds its faults and source map."""

    def __init__(self, source: Fields, faults: Faults, build_game: BuildFile) -> None:
        self.draft = Draft("", source, faults, build_game)
        self.draft.source_map = SourceMap({(): source.node.position})
        self.id: str = source.get("pack", "untitled")
        self.games: list[Json] = []
        self.strings: dict[str, str] = {}
        self._versions: set[tuple[str, str]] = set()

    def add_text(self, key: str, text: str, position: SourcePosition) -> str:
        self.strings[key] = text
        self.draft.mark(("pack", "strings", key), position)
        return key

    def add_game(self, game: BuiltDocument, *, hidden: bool) -> None:
        """A `hidden` game is a module: it is added once however often it is attached, and kept out of menus."""
        document = game.document
        name = (document["campaign"]["id"], document["campaign"]["version"])
        if hidden and name in self._versions:
            return
        self._versions.add(name)
        for trail, position in game.source_map.positions.items():
            self.draft.mark(("pack", "campaigns", len(self.games), *trail), position)
        for trail, text in game.source_map.written.items():
            self.draft.quote(("pack", "campaigns", len(self.games), *trail), text)
        self.games.append(document | {"catalog": document["catalog"] | {"hidden": True}} if hidden else document)
        self.draft.warnings += game.warnings
