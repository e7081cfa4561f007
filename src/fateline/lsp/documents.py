"""An open file as a request sees it."""

from typing import NamedTuple

from lsprotocol import types

from fateline.desk.language import Span, Symbol
from fateline.lsp.addresses import Addresses, key_of
from fateline.lsp.finder import Finder
from fateline.lsp.snapshots import Mention, Snapshot
from fateline.lsp.texts import Text


class Document(NamedTuple):
    """An open file, in the largest game that has it."""

    finder: Finder
    addresses: Addresses
    snapshot: Snapshot
    text: Text
    file: str
    """As the index names it."""

    def mention_at(self, position: types.Position) -> tuple[Snapshot, Mention] | None:
        found = ((each, each.mention_at(self.file, *self.text.place(position))) for each in self._games(self.file))
        return next(((snapshot, mention) for snapshot, mention in found if mention), None)

    def namesakes(self, snapshot: Snapshot, symbol: Symbol) -> list[tuple[Snapshot, Symbol]]:
        """A name in a file that several games include is a symbol in each of them."""
        found = [(snapshot, symbol)]
        for game, known in found:  # The list grows as it is read.
            for span in (each.span for each in game.mentions_of(known) if not each.is_former):
                for other in set(self._games(span.file)) - {each for each, _ in found}:
                    if (same := other.mention_at(*span[:3])) and same.span[1:] == span[1:]:
                        found.append((other, same.symbol))
        return found

    def location(self, snapshot: Snapshot, span: Span) -> types.Location:
        return types.Location(self.addresses.uri_of(span.file), snapshot.stretch(span).as_range())

    def has(self, span: Span) -> bool:
        return key_of(span.file) == key_of(self.file)

    def _games(self, file: str) -> list[Snapshot]:
        return self.finder.snapshots_of(file)
