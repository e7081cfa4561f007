"""Semantic tokens, of the protocol's standard types so that every theme has a colour for them."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from lsprotocol import types

from fateline.desk.language import Colour
from fateline.lsp.documents import Document

_TYPES: dict[Colour, str] = {
    "place": "namespace",
    "label": "namespace",
    "function": "function",
    "variable": "variable",
    "parameter": "parameter",
    "constant": "variable",
    "list": "enum",
    "item": "enumMember",
    "key": "property",
    "keyword": "keyword",
    "file": "string",
    "other": "type",
    "operator": "operator",
    "comment": "comment",
    "string": "string",
    "number": "number",
    "tag": "macro",
}
LEGEND = types.SemanticTokensLegend(sorted(set(_TYPES.values())), ["declaration", "readonly", "modification"])
_NUMBERS = {colour: list(LEGEND.token_types).index(name) for colour, name in _TYPES.items()}


class _Run(NamedTuple):
    start: int
    end: int
    type: int
    modifiers: int


def tokens(document: Document, params: types.SemanticTokensParams) -> types.SemanticTokens:
    return _tokens(document, range(1, len(document.text.lines) + 1))


def tokens_in(document: Document, params: types.SemanticTokensRangeParams) -> types.SemanticTokens:
    return _tokens(document, range(params.range.start.line + 1, params.range.end.line + 2))


def _tokens(document: Document, wanted: range) -> types.SemanticTokens:
    runs = defaultdict[int, list[_Run]](list)
    listed = (each for each in document.snapshot.index.tokens(document.file) if each.line in wanted)
    for line, column, length, colour in sorted(listed, key=lambda each: -each.length):
        runs[line].append(_Run(column, column + length, _NUMBERS[colour], 2 * (colour == "constant")))
    for span, symbol, is_write, _, is_declaration in document.snapshot.mentions_in(document.file):
        if span.line == span.end_line and span.line in wanted:
            modifiers = is_declaration + 2 * (symbol.sort == "constant") + 4 * is_write
            runs[span.line].append(_Run(span.column, span.end_column, _NUMBERS[symbol.sort], modifiers))
    data: list[int] = []
    last_line = last_start = 0
    for line in sorted(runs):
        for run in _without_overlaps(runs[line]):
            (row, start), (_, end) = document.text.point(line, run.start), document.text.point(line, run.end)
            if end > start:
                data += (row - last_line, start - last_start * (row == last_line), end - start, *run[2:])
                last_line, last_start = row, start
    return types.SemanticTokens(data)


def _without_overlaps(runs: list[_Run]) -> Iterator[_Run]:
    """A later one is painted over an earlier one."""
    ordered = sorted(runs)
    if all(before.end <= after.start for before, after in pairwise(ordered)):
        yield from ordered
        return
    painted: list[_Run | None] = [None] * max(each.end for each in runs)
    for each in runs:
        painted[each.start : each.end] = [each] * (each.end - each.start)
    start = 0
    for run, columns in groupby(painted):
        end = start + len(list(columns))
        if run is not None:
            yield run._replace(start=start, end=end)
        start = end
