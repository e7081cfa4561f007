"""The files that are read for one game, and the names of files in them."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from pathlib import Path

from fateline.authoring.unsaved import exists, source_text
from fateline.core.findings import ContentError
from fateline.desk.language import Span, Symbol
from fateline.desk.yaml.document import Document
from fateline.desk.yaml.parsing import parsed
from fateline.desk.yaml.reading import Reading, Slot, Term

_MOST_LISTED = 5_000


class Sources:
    """`texts` are read in place of their files."""

    def __init__(self, texts: Mapping[str, str] | None = None) -> None:
        self._texts = texts or {}
        self.readings: dict[str, Reading] = {}
        self.files: dict[Path, Symbol] = {}

    def document(self, path: Path) -> Document | None:
        if (text := self._texts.get(str(path))) is None:
            try:
                text = source_text(path) if exists(path) else None
            except (ContentError, OSError):
                return None
        return None if text is None else parsed(str(path), text)

    def add(self, reading: Reading) -> Reading:
        self.readings[reading.document.file] = reading
        return reading

    def link(self, reading: Reading, slot: Slot, suffixes: tuple[str, ...]) -> None:
        """Notes a slot that names another source."""
        file, name = Path(reading.document.file), slot.leaf.text.rstrip()
        if (path := beside(file, name)) is not None and exists(path):
            symbol = self.files.setdefault(path, Symbol("file", "file", path.name, Span(str(path), 1, 1, 1, 1)))
            reading.mention(slot, {name: symbol})
        else:
            reading.mention(slot, FileNames(file.parent, lambda each: each.endswith(suffixes)), "offer")


class FileNames(Mapping[str, Term]):
    """The wanted files in and below a folder, which is not listed until they are asked for."""

    def __init__(self, folder: Path, is_wanted: Callable[[str], bool]) -> None:
        self._folder, self._is_wanted = folder, is_wanted

    @cached_property
    def _terms(self) -> dict[str, Term]:
        wanted = (each for each in files_below(self._folder) if self._is_wanted(each.name.lower()))
        return {each.relative_to(self._folder).as_posix(): Term("file") for each in wanted}

    def __getitem__(self, name: str) -> Term:
        return self._terms[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._terms)

    def __len__(self) -> int:
        return len(self._terms)


def beside(file: Path, name: str) -> Path | None:
    """The real path of a file that another names."""
    return Path(os.path.realpath(file.parent / name)) if name and "\0" not in name and len(name) < 250 else None


def files_below(folder: Path, depth: int = 8) -> Iterator[Path]:
    """The nearest first, without the hidden. Below the folder's own files, only the first few thousand."""
    waiting, left = deque([(folder, 0)]), _MOST_LISTED
    while waiting and left > 0:
        place, level = waiting.popleft()
        try:
            with os.scandir(place) as listing:
                entries = sorted(islice(listing, left if level else None), key=lambda each: each.name)
            left -= len(entries)
            for entry in entries:
                if entry.name.startswith(".") or entry.name == "node_modules":
                    continue
                if not entry.is_dir():
                    yield Path(entry.path)
                elif level < depth:
                    waiting.append((Path(entry.path), level + 1))
        except OSError:
            continue
