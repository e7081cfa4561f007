"""What the editor has open, and the one thread on which that text is read."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from lsprotocol import types

from fateline.authoring.unsaved import unsaved
from fateline.lsp.addresses import Addresses, key_of
from fateline.lsp.finder import Finder, languages_of
from fateline.lsp.texts import Change, Stretch, Text

T = TypeVar("T")


class Workspace:
    def __init__(self) -> None:
        self.addresses = Addresses()
        self.texts: Mapping[str, Text] = {}
        """By key. These are replaced and never changed, so that a question keeps the moment it was asked at."""
        self.versions: Mapping[str, int] = {}
        self.packs = frozenset[str]()
        """The keys of the main files that a build has shown to be packs."""
        self._thread = ThreadPoolExecutor(1, "language")
        self.use_encoding(types.PositionEncodingKind.Utf16)

    def use_encoding(self, encoding: str) -> None:
        """In whose units the editor counts columns. It says before it opens anything."""
        self._encoding, self._finder = encoding, Finder(encoding)

    def open(self, document: types.TextDocumentItem) -> None:
        path = self.addresses.opened(document.uri, str(getattr(document.language_id, "value", document.language_id)))
        if path is not None and languages_of(path):
            self._hold(Text.of(path, document.text, self._encoding), document.version)

    def change(self, params: types.DidChangeTextDocumentParams) -> Iterator[tuple[Text, Change]]:
        """Makes each change, and gives the text after it."""
        if (text := self.text_at(params.text_document.uri)) is None:
            return
        for given in params.content_changes:
            if isinstance(given, types.TextDocumentContentChangePartial):
                text, change = text.edited(Stretch.of(given.range), given.text)
            else:
                old, text = text, Text.of(text.path, given.text, self._encoding)
                change = old.change_to(text)
            yield text, change
        self._hold(text, params.text_document.version)

    def close(self, uri: str) -> None:
        if (closed := self.addresses.closed(uri)) is not None:
            self.texts = {key: text for key, text in self.texts.items() if key != closed}
            self.versions = {key: version for key, version in self.versions.items() if key != closed}

    def text_at(self, uri: str) -> Text | None:
        path = self.addresses.path_of(uri)
        return self.texts.get(key_of(path)) if path else None

    def ask(self, question: Callable[[Finder], T]) -> "asyncio.Future[T]":
        """Of the text as it is now, whatever is typed before the answer comes."""
        texts, roots, packs = self.texts, self.addresses.roots, self.packs

        def answer() -> T:
            self._finder.update(texts, roots, packs)
            with unsaved({text.path: text.source for text in texts.values()}):
                return question(self._finder)

        return asyncio.get_running_loop().run_in_executor(self._thread, answer)

    def _hold(self, text: Text, version: int) -> None:
        self.texts = {**self.texts, key_of(text.path): text}
        self.versions = {**self.versions, key_of(text.path): version}
