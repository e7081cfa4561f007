"""The files of a story as an editor holds them, and the others in its folder."""

import os
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from fateline.authoring.unsaved import exists, size_of, source_text
from fateline.content.files import read_text
from fateline.core.assets import MAX_FILES, role_of, type_of
from fateline.core.findings import ContentError
from fateline.desk.language import Span
from fateline.kinds.story.ink.included_files import may_include, path_of_include
from fateline.kinds.story.ink.source import MAX_INCLUDE_DEPTH, MAX_SOURCE_BYTES
from fateline.kinds.story.ink_editor.sections import Section, sections_of

_MOST_FOLDERS = 500


class File:
    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text
        self.lines = text.split("\n")
        self.sections = sections_of(text)
        self.included: dict[str, str] = {}
        """The real path for each name after INCLUDE, of the files that could be read."""

    def section_at(self, line: int) -> tuple[int, Section]:
        return next((each for each in reversed(self.sections) if each[0] < line), self.sections[0])

    def placed(self, span: Span, lines_before: int) -> Span:
        """A span of a section, as one of the file."""
        return Span(self.path, span.line + lines_before, span.column, span.end_line + lines_before, span.end_column)

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""

    def end_of(self, line: int) -> Span:
        """The empty span where the story's text on a line ends, if a comment runs on from there, or else its end."""
        before, section = self.section_at(line)
        running_on = (each.column for each in section.comments if each.line == line - before < each.end_line)
        column = next(running_on, len(self.line(line)) + 1)
        return Span(self.path, line, column, line, column)


def read_files(main: Path, *, as_saved: bool = False) -> dict[str, File]:
    """By real path, the main file first. What the build would refuse to read is left out."""
    files: dict[str, File] = {}
    bytes_left = MAX_SOURCE_BYTES

    def read(path: Path, depth: int) -> bool:
        nonlocal bytes_left
        if str(path) in files:
            return True
        try:
            if not (path.is_file() if as_saved else exists(path)):
                return False
            if (bytes_left := bytes_left - (path.stat().st_size if as_saved else size_of(path))) < 0:
                return False
            file = files[str(path)] = File(str(path), read_text(path) if as_saved else source_text(path))
        except (ContentError, OSError):
            return False
        names = (name.path[0] for _, section in file.sections for name in section.names if name.role == "include")
        for name in names if depth < MAX_INCLUDE_DEPTH else ():
            other = real_path(path_of_include(main, name))
            if may_include(main, other) and read(other, depth + 1):
                file.included[name] = str(other)
        return True

    if not read(main, 0):
        files[str(main)] = File(str(main), "")
    return files


def real_path(path: Path) -> Path:
    return Path(os.path.realpath(path))


def names_beside(main: Path, role: str) -> list[str]:
    """The files that a story could name in this role, by their paths from its folder."""
    if role == "include":
        return list(_names(main.parent, lambda name: name.lower().endswith(".ink")))
    return list(islice(_names(main.parent, lambda name: role_of_file(name) == role), MAX_FILES))


def role_of_file(name: str) -> str | None:
    return (media_type := type_of(name)) and role_of(media_type)


def _names(top: Path, is_wanted: Callable[[str], bool]) -> Iterator[str]:
    """The nearest first, since a story may be kept in a folder that has everything else below it."""
    folders = [top]
    for folder in islice(folders, _MOST_FOLDERS):
        try:
            with os.scandir(folder) as listing:
                entries = sorted((each for each in listing if not each.name.startswith(".")), key=lambda e: e.name)
            folders += [Path(each.path) for each in entries if each.is_dir(follow_symlinks=False)]
        except OSError:
            continue
        shown = (each for each in entries if is_wanted(each.name) and each.name.isprintable())
        yield from (Path(each.path).relative_to(top).as_posix() for each in shown)
