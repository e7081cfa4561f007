"""Puts the files that a source names into its document. One that can't be had is a warning, and play goes on."""

import contextlib
import hashlib
import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from fateline.authoring.faults import Faults
from fateline.authoring.files.drawings import Drawing
from fateline.authoring.files.folder import ANY, Found, StoryFolder, UnusableFileError, refusal_of
from fateline.authoring.files.stylesheets import NOTHING, clean_stylesheet
from fateline.authoring.source import BuiltDocument, FileMention, SourcePosition
from fateline.authoring.unsaved import source_text
from fateline.content.file_sources import FileSource
from fateline.core import assets
from fateline.core.assets import CSS, MAX_BYTES, MB, SVG, TYPES, Asset, FileRole, folded, role_of, type_of
from fateline.core.findings import ContentError, Finding, quoted
from fateline.core.results import to_wire

_BRACES = re.compile(r"\{[^{}]*\}")
_MOST_IMPORTS = 100


def with_files(built: BuiltDocument) -> BuiltDocument:
    """`built` with the files that it mentions."""
    gatherer = _Gatherer(Path(built.file).parent if built.file else Path(), built.source_map.files)
    document, positions, is_pack = built.document, dict(built.source_map.positions), "pack" in built.document
    trail = ("pack", "files") if is_pack else ("files",)
    for mention in built.mentions:
        count = len(gatherer.listed)
        gatherer.take(mention)
        added = islice(reversed(gatherer.listed), len(gatherer.listed) - count)
        positions |= {(*trail, name): mention.position for name in added}
    if listed := to_wire(dict(sorted(gatherer.listed.items()))):
        document = document | ({"pack": document["pack"] | {"files": listed}} if is_pack else {"files": listed})
    looked_at = built.source_map.looked_at | gatherer.folder.looked_at
    return replace(
        built,
        document=document,
        source_map=replace(built.source_map, positions=positions, looked_at=looked_at),
        warnings=(*built.warnings, *gatherer.findings()),
        mentions=(),
        file_sources=built.file_sources | gatherer.sources,
    )


class _Gatherer:
    def __init__(self, folder: Path, source_files: Iterable[str]) -> None:
        self.folder = StoryFolder(folder)
        self.shown_folder = folder
        self.listed: dict[str, Asset] = {}
        self.sources: dict[str, FileSource] = {}
        self._source_files = source_files
        self._taken: dict[tuple[str, FileRole], Asset | None] = {}
        self._tried: set[str] = set()
        self._bytes = 0
        self._findings: list[Finding] = []
        self._missing: dict[tuple[FileRole, str], list[FileMention]] = {}
        """By role, and by the name of the file or folder that is not there."""
        self._speller = Faults()

    def take(self, mention: FileMention) -> Asset | None:
        """A name is reported once, where it is first met."""
        key = mention.name, mention.role
        if key not in self._taken:
            self._taken[key], pattern = None, _pattern_in(mention.name)
            if ANY in pattern and not assets.is_address(pattern):
                self._take_all(mention, pattern)
            elif found := self.locate(mention):
                self._taken[key] = self._add(found, mention)
        return self._taken[key]

    def locate(self, mention: FileMention) -> Found | None:
        name, role, position = mention
        paths = assets.spellings_of(name)
        if assets.is_address(name):
            advice = f"Put the {role} in the story's folder, and name it from there."
            self.warn("remote_file", position, f"{quoted(name)} is an address, and is not fetched. {advice}")
        elif cause := next(filter(None, map(refusal_of, paths)), None):
            self._refuse(name, position, cause)
        elif not (paths := [path for path in paths if _has_role(path, role)]):
            suffixes = ", ".join(suffix for suffix, each in TYPES.items() if role_of(each) == role)
            self._refuse(name, position, f"is not of a type that a {role} can be: {suffixes}.")
        elif found := list(filter(None, map(self.folder.find, paths))):
            if exact := next((each for each in found if each.name in paths), None):
                return exact
            message = f"{quoted(name)} is in the wrong letter case. Did you mean {quoted(found[0].name)}?"
            self.warn(f"missing_{role}", position, message)
            return found[0]
        else:
            folder = paths[-1].rpartition("/")[0]
            self._missing.setdefault((role, name if self.folder.find(folder) else folder), []).append(mention)
        return None

    def read(self, found: Found, mention: FileMention) -> bytes | None:
        try:
            return self.folder.read(found, MAX_BYTES[mention.role])
        except UnusableFileError as error:
            self._refuse(found.name, mention.position, str(error))
            return None

    def warn(self, code: str, position: SourcePosition, message: str) -> None:
        file, line, column, path = position
        self._findings.append(Finding(code, path, message, "warning", (), file, line, column))

    def findings(self) -> list[Finding]:
        for (role, cause), (first, *others) in self._missing.items():
            if others:
                count = len(others) + 1
                message = f"there is no folder {quoted(cause)} beside the story, so {count:,} {role}s are missing."
            else:
                message = f"there is no {role} {quoted(first.name)} beside the story.{self._hint(first)}"
            self.warn(f"missing_{role}", first.position, message)
        return self._findings

    def _hint(self, missing: FileMention) -> str:
        """Names are compared without their folder and suffix, which would make any two look alike."""
        path = assets.spellings_of(missing.name)[-1]
        names = {_stem(each): each for each in self.folder.beside(path) if _has_role(each, missing.role)}
        near = self._speller.closest(_stem(path), names)
        return f" Did you mean {quoted(names[near])}?" if near in names else ""

    def _take_all(self, mention: FileMention, pattern: str) -> None:
        name, role, position = mention
        patterns = assets.spellings_of(pattern)
        if cause := next(filter(None, map(refusal_of, patterns)), None):
            return self._refuse(name, position, cause)
        matches = [found for each in patterns for found in self._matching(each) if _has_role(found.name, role)]
        for found in matches:
            self._add(found, mention)
        # Without a suffix, it may come to an address or to some host's own key.
        if not matches and type_of(patterns[-1]):
            self.warn(f"missing_{role}", position, f"no {role} beside the story matches {quoted(name)}.")
        return None

    def _matching(self, pattern: str) -> list[Found]:
        if ANY in pattern:
            return self.folder.matching(pattern, lambda folder: f"{folder}/" in self._source_text)
        return list(filter(None, [self.folder.find(pattern)]))

    @cached_property
    def _source_text(self) -> str:
        texts = []
        for file in self._source_files:
            with contextlib.suppress(ContentError):
                texts.append(source_text(Path(file)))
        return re.sub(r"\\+/?", "/", folded("\n".join(texts))).replace("%20", " ")

    def _add(self, found: Found, mention: FileMention) -> Asset | None:
        if found.name not in self._tried:
            self._tried.add(found.name)
            if self._bytes > assets.MAX_TOTAL_BYTES or len(self.listed) > assets.MAX_FILES:
                return None  # Validation refuses the document, so there is no need to read on.
            if (data := self.read(found, mention)) is not None:
                try:
                    self._list(found, data, mention.position)
                except UnusableFileError as error:
                    self._refuse(found.name, mention.position, str(error))
        return self.listed.get(found.name)

    def _list(self, found: Found, data: bytes, position: SourcePosition) -> None:
        media_type, cleaned = type_of(found.name) or "", None
        if media_type == CSS:
            data = cleaned = clean_stylesheet(data, _SheetLinks(self, (found,), [])).encode()
        elif media_type == SVG:
            drawing = Drawing(data)
            data = cleaned = drawing.data
            if drawing.left_out:
                message = f"{quoted(found.name)} is shown without its {', '.join(list(drawing.left_out)[:5])}."
                self.warn("cleaned_file", position, message)
        if len(data) > (most := MAX_BYTES[role_of(media_type)]):
            raise UnusableFileError(f"comes to more than {most // MB} MB.")
        asset = self.listed[found.name] = Asset(hashlib.sha256(data).hexdigest(), media_type, len(data))
        if asset.stored_name not in self.sources:
            self.sources[asset.stored_name] = FileSource(str(found.path), cleaned)
            self._bytes += asset.size

    def _refuse(self, name: str, position: SourcePosition, cause: str) -> None:
        self.warn("refused_file", position, f"{quoted(name)} {cause}")


@dataclass
class _SheetLinks:
    """The URLs of the last of `sheets`, each of which imports the next. They are relative to it."""

    gatherer: _Gatherer
    sheets: tuple[Found, ...]
    imports: list[Found]

    def url(self, written: str, line: int) -> str:
        path, _, fragment = written.strip().partition("#")
        file = assets.spellings_of(path)[-1]
        if not file or file.lower().endswith(".eot"):  # Font kits still list one, for Internet Explorer.
            return NOTHING
        mention = self._mention(path, "font" if _has_role(file, "font") else "picture", line)
        asset = self.gatherer.take(mention._replace(name=mention.name.replace("{", "%7B")))
        return NOTHING if asset is None else asset.stored_name + f"#{fragment}" * bool(fragment)

    def imported(self, written: str, line: int) -> str:
        mention = self._mention(written.strip(), "stylesheet", line)
        if (found := self.gatherer.locate(mention)) is None or found in self.sheets:
            return ""
        self.imports.append(found)
        if len(self.imports) > _MOST_IMPORTS:
            raise UnusableFileError(f"imports more than {_MOST_IMPORTS} stylesheets.")
        data = self.gatherer.read(found, mention)
        return clean_stylesheet(data or b"", replace(self, sheets=(*self.sheets, found)))

    def _mention(self, written: str, role: FileRole, line: int) -> FileMention:
        sheet = self.sheets[-1].name
        name = written if assets.is_address(written) else posixpath.join(posixpath.dirname(sheet), written)
        return FileMention(name, role, SourcePosition(str(self.gatherer.shown_folder / sheet), line))


def _pattern_in(name: str) -> str:
    pattern, count = name.replace(ANY, "\ufffd"), 1
    while count:
        pattern, count = _BRACES.subn(ANY, pattern)
    return pattern


def _stem(path: str) -> str:
    return folded(posixpath.splitext(posixpath.basename(path))[0])


def _has_role(name: str, role: FileRole) -> bool:
    return (media_type := type_of(name)) is not None and role_of(media_type) == role
