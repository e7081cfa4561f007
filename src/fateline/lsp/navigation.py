"""Definitions, references, outlines and folds, from any language's index."""

from collections.abc import Iterator
from itertools import islice

from lsprotocol import types
from lsprotocol.types import DocumentHighlightKind, SymbolKind

from fateline.desk.language import Sort, Symbol
from fateline.lsp.addresses import Addresses, key_of
from fateline.lsp.documents import Document
from fateline.lsp.finder import Finder
from fateline.lsp.snapshots import Snapshot, is_declared
from fateline.lsp.texts import Stretch

_KINDS: dict[Sort, SymbolKind] = {
    "place": SymbolKind.Namespace,
    "label": SymbolKind.Field,
    "function": SymbolKind.Function,
    "variable": SymbolKind.Variable,
    "parameter": SymbolKind.Variable,
    "constant": SymbolKind.Constant,
    "list": SymbolKind.Enum,
    "item": SymbolKind.EnumMember,
    "key": SymbolKind.Property,
    "file": SymbolKind.File,
}
_MOST_GAMES, _MOST_SYMBOLS = 30, 2_000


def definition(document: Document, params: types.DefinitionParams) -> list[types.Location] | None:
    if (found := document.mention_at(params.position)) is None:
        return None
    snapshot, symbol = found[0], found[1].symbol
    return [document.location(snapshot, symbol.span)] if symbol.sort == "file" or is_declared(symbol) else None


def references(document: Document, params: types.ReferenceParams) -> list[types.Location] | None:
    if (found := document.mention_at(params.position)) is None:
        return None
    spans = {
        (key_of(each.span.file), *each.span[1:]): (snapshot, each.span)
        for snapshot, symbol in document.namesakes(found[0], found[1].symbol)
        for each in snapshot.mentions_of(symbol)
        if params.context.include_declaration or not each.is_declaration
    }
    return [document.location(*spans[key]) for key in sorted(spans)]


def highlights(document: Document, params: types.DocumentHighlightParams) -> list[types.DocumentHighlight] | None:
    if (found := document.mention_at(params.position)) is None:
        return None
    return [
        types.DocumentHighlight(
            document.text.stretch(each.span).as_range(),
            DocumentHighlightKind.Write if each.is_write or each.is_declaration else DocumentHighlightKind.Read,
        )
        for each in found[0].mentions_in(document.file)
        if each.symbol is found[1].symbol
    ]


def outline(document: Document) -> list[types.DocumentSymbol]:
    top: list[types.DocumentSymbol] = []
    children: dict[Symbol, list[types.DocumentSymbol]] = {}
    for symbol in sorted(outlined(document), key=lambda each: (_depth(each), each.span)):
        name, extent = (document.text.stretch(each) for each in (symbol.span, symbol.extent or symbol.span))
        whole = Stretch(min(name.start, extent.start), max(name.end, extent.end))
        siblings = next((children[each] for each in _parents(symbol) if each in children), top)
        children[symbol] = []
        siblings.append(
            types.DocumentSymbol(
                name=symbol.name,
                kind=_kind(symbol),
                range=whole.as_range(),
                selection_range=name.as_range(),
                detail=symbol.noun,
                children=children[symbol],
            )
        )
    return top


def flat_outline(document: Document) -> list[types.SymbolInformation]:
    symbols = sorted(outlined(document), key=lambda each: each.span)
    return [_information(document.snapshot, each, document.addresses) for each in symbols]


def outlined(document: Document) -> Iterator[Symbol]:
    symbols = document.snapshot.index.symbols
    return (each for each in symbols if each.extent and each.name.strip() and document.has(each.span))


def folds(document: Document, _: types.FoldingRangeParams) -> list[types.FoldingRange]:
    """An editor keeps one fold for each first line."""
    extents = [(each.extent.line, each.extent.end_line) for each in outlined(document) if each.extent]
    longest: dict[int, int] = {}
    for first, last in (*extents, *document.snapshot.index.folds(document.file)):
        while last > first and not document.text.line(last).strip():
            last -= 1
        if last > longest.get(first, first):
            longest[first] = last
    return [types.FoldingRange(first - 1, last - 1) for first, last in sorted(longest.items())]


def workspace_symbols(finder: Finder, addresses: Addresses, query: str) -> list[types.SymbolInformation]:
    """Those whose full names have the query's letters in order, and first those that have it whole."""
    wanted = "".join(query.casefold().split())
    found = {}
    for snapshot in islice(finder.every_snapshot(), _MOST_GAMES):
        for symbol in snapshot.index.symbols:
            name = full_name(symbol).casefold()
            letters = iter(name)
            if is_declared(symbol) and symbol.name.strip() and all(letter in letters for letter in wanted):
                found[wanted not in symbol.name.casefold(), name, symbol.span] = snapshot, symbol
    return [_information(*found[key], addresses) for key in sorted(found)[:_MOST_SYMBOLS]]


def full_name(symbol: Symbol) -> str:
    return ".".join(each.name for each in reversed([symbol, *_parents(symbol)]))


def _information(snapshot: Snapshot, symbol: Symbol, addresses: Addresses) -> types.SymbolInformation:
    location = types.Location(addresses.uri_of(symbol.span.file), snapshot.stretch(symbol.span).as_range())
    container = full_name(symbol.parent) if symbol.parent else None
    return types.SymbolInformation(location=location, name=symbol.name, kind=_kind(symbol), container_name=container)


def _kind(symbol: Symbol) -> SymbolKind:
    return _KINDS.get(symbol.sort, SymbolKind.Object)


def _parents(symbol: Symbol) -> Iterator[Symbol]:
    while symbol.parent is not None:
        yield (symbol := symbol.parent)


def _depth(symbol: Symbol) -> int:
    return sum(1 for _ in _parents(symbol))
