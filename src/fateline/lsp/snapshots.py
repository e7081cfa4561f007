"""One game's sources at one moment, and the names in them."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from fateline.authoring.unsaved import unsaved
from fateline.desk.language import Index, Language, Span, Symbol
from fateline.lsp.addresses import key_of
from fateline.lsp.texts import Stretch, Text


class Mention(NamedTuple):
    """A use or a declaration."""

    span: Span
    symbol: Symbol
    is_write: bool = False
    is_former: bool = False
    is_declaration: bool = False


class Snapshot:
    """`texts` has every file by its key, with None for one that can't be read."""

    def __init__(
        self,
        main: str,
        language: Language,
        is_playable: bool,
        texts: Mapping[str, Text | None],
        read: Callable[[str], Text | None],
    ) -> None:
        self.main, self.language, self.texts = main, language, texts
        self.is_playable = is_playable
        """Whether its kind can be played from a line."""
        self.key, self.name = key_of(main), Path(main).name
        self.others: dict[str, Text | None] = {}
        """By path, the files that it speaks of and does not include, such as the game that a pack changes."""
        self._read = read

    @property
    def sources(self) -> dict[str, str]:
        return {text.path: text.source for text in self.texts.values() if text}

    @cached_property
    def index(self) -> Index:
        with unsaved(self.sources):
            index = self.language.index(Path(self.main))
        for file in index.files:
            self.text(file)
        return index

    def text(self, file: str) -> Text:
        """Of any file. It is empty if there is none."""
        if (key := key_of(file)) not in self.texts and file not in self.others:
            self.others[file] = self._read(file)
        return self.texts.get(key) or self.others.get(file) or Text.of(file, "", "utf-32")

    def stretch(self, span: Span) -> Stretch:
        return self.text(span.file).stretch(span)

    def indexed_name(self, file: str) -> str | None:
        """The index's spelling of a path."""
        return next((each for each in self.index.files if key_of(each) == key_of(file)), None)

    def mentions_in(self, file: str) -> list[Mention]:
        return self._by_file.get(key_of(file), [])

    def mentions_of(self, symbol: Symbol) -> list[Mention]:
        return [each for mentions in self._by_file.values() for each in mentions if each.symbol is symbol]

    def mention_at(self, file: str, line: int, column: int) -> Mention | None:
        """The name that the cursor is on, or else the one that it is just after."""
        found = [
            each
            for each in self.mentions_in(file)
            if each.span.line <= line <= each.span.end_line and each.span[1:3] <= (line, column) <= each.span[3:]
        ]
        return max(found, key=lambda each: (each.span[1:3], each.is_declaration), default=None)

    @cached_property
    def _by_file(self) -> dict[str, list[Mention]]:
        by_name = defaultdict[str, list[Mention]](list)
        for symbol in self.index.symbols:
            if is_declared(symbol):
                by_name[symbol.span.file].append(Mention(symbol.span, symbol, is_declaration=True))
        for use in self.index.uses:
            by_name[use.span.file].append(Mention(use.span, use.symbol, use.is_write, use.is_former))
        return {key_of(file): mentions for file, mentions in by_name.items()}


def is_declared(symbol: Symbol) -> bool:
    """Whether its name is written at its span, as a file's or a built-in's is not."""
    return symbol.sort not in ("file", "keyword") and symbol.span[1:3] != symbol.span[3:]
