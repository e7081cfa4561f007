"""Reads YAML that may be broken. What does not parse is split by its indentation, so a fault costs only its line."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import yaml

from fateline.authoring.reader import MAX_REPEATED
from fateline.core.canonical import MAX_NESTING
from fateline.desk.yaml.document import Document, Entry, Items, Leaf, Node, Table

_Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_ANCHOR = re.compile(r"(?:[&!][^\s,\]}]*(?:\s+|#.*)*)*")
_CONTENT = re.compile(r"^([ \t]*+)(?!#|(?:---|\.\.\.|```\w*) *$)\S", re.MULTILINE)
_DASH = re.compile(r"-(?!\S)")
_KEY = re.compile(r"""["']?([^\s"'].*?)["']?(?: *:(?!\S)|$)[ \t]*""", re.MULTILINE)
_HEAD = re.compile(r"(?:&(\S+) *)?(?:#.*)?$", re.MULTILINE)
_BRACKET = re.compile(r"""(?:(?<=[\[{,:] )|(?<=[\[{,])|^)("(?:[^"\\]|\\.)*+"?|'[^']*+'?)|[\[\]{}]""")
_MOST_MENDED = 4_000
_MOST_STRAYS = 100


@functools.lru_cache(maxsize=64)
def parsed(file: str, typed: str) -> Document:
    """Documents are shared, so treat them as read-only."""
    document = Document(file, typed)
    document.root = _Reader(document).block(0, len(document.text), 0)
    document.leaves.sort(key=lambda leaf: leaf.start)
    return document


@dataclass(slots=True)
class _Open:
    node: Items | Table
    anchor: str | None
    size_before: int
    key: Leaf | None = None


class _Reader:
    def __init__(self, document: Document) -> None:
        self._document, self._text = document, document.text
        self._anchors: dict[str, tuple[Node, int]] = {}
        self._size = self._repeated = self._strays = 0

    def block(self, start: int, end: int, depth: int) -> Node | None:
        """The node in a stretch of whole lines, but for what may stand before `start` on the first."""
        if found := self._parse(start, end):
            return found
        column = start - self._document.line_start(start)
        lines = [
            (start + max(0, each.end(1) - column), len(each[1].expandtabs(2)))
            for each in _CONTENT.finditer(" " * column + self._text[start:end])
        ]
        if not lines or depth > MAX_NESTING // 4:
            return None
        if self._text[lines[0][0]] == "{" and not depth:
            return self._value(lines[0][0], end, depth)
        is_list = all(_DASH.match(self._text, at) for at, indent in lines if indent == lines[0][1])
        cuts = self._cuts(lines, is_list)
        whole = (Items if is_list else Table)(cuts[0], cuts[0], False)
        for first, following in pairwise([*cuts, end]):
            last = end if following == end else self._document.line_start(following)
            if isinstance(whole, Items):
                self._item(whole, first, last, depth)
            else:
                self._entry(whole, first, last, depth)
        self._merge(whole)
        return whole

    def _cuts(self, lines: list[tuple[int, int]], is_list: bool) -> list[int]:
        """Where each item or entry starts, given the start and the indent of each line."""
        cuts: list[int] = []
        least = inner = lines[0][1]
        for (at, indent), (_, following) in pairwise([*lines, (0, 0)]):
            if cuts and (indent > least or (not is_list and _DASH.match(self._text, at))):
                continue
            line = self._text[at : self._document.line_end(at)]
            if following > inner > least and ":" not in line and not is_list and self._strays < _MOST_STRAYS:
                # A word or a merge marker in the margin does not end the entry that it interrupts.
                self._text = f"{self._text[:at]}{' ' * len(line)}{self._text[at + len(line) :]}"
                self._strays += 1
                continue
            cuts.append(at)
            least, inner = indent if line.rstrip().endswith(":") else least, following
        return cuts

    def _item(self, whole: Items, start: int, end: int, depth: int) -> None:
        if item := self._value(start + bool(_DASH.match(self._text, start)), end, depth, is_item=True):
            whole.items.append(item)
            whole.end = max(whole.end, item.end)

    def _entry(self, whole: Table, start: int, end: int, depth: int) -> None:
        if isinstance(part := self._parse(start, end), Table):
            for entry in part.written:
                entry.holder = whole
                self._enter(entry)
        elif head := _KEY.match(self._text, start, min(end, start + _MOST_MENDED)):
            key = self._leaf(*head.span(1))
            value = self._value(head.end(), end, depth) or self._leaf(head.end(), head.end())
            self._enter(Entry(key, value, value.start, value.end, whole))

    def _value(self, start: int, end: int, depth: int, *, is_item: bool = False) -> Node | None:
        line_end = min(end, self._document.line_end(start))
        start = line_end - len(self._text[start:line_end].lstrip())
        if head := _HEAD.match(self._text, start, line_end):
            size = self._size
            node = self.block(min(end, line_end + 1), end, depth + 1)
            if node is not None and head[1]:
                self._anchors[head[1]] = node, self._size - size
            return node
        written = self._text[start:end].rstrip()
        if written[0] in "{[\"'":
            for each in (written, self._text[start:line_end]) if len(written) < _MOST_MENDED else ():
                if node := self._parse(start, start + len(each), _closers(each)):
                    return node
        elif is_item:
            return self.block(start, end, depth + 1)
        return self._leaf(start, start + len(written))

    def _leaf(self, start: int, end: int) -> Leaf:
        self._document.leaves.append(leaf := Leaf(start, end, self._text[start:end], "", start))
        return leaf

    def _break(self, offset: int) -> None:
        if self._document.broken_at is None:
            self._document.broken_at = offset

    def _parse(self, start: int, end: int, closers: str = "") -> Node | None:
        document = self._document
        first, line_start = document.position(start)[0] - 1, document.line_start(start)
        starts = document.line_starts

        def offset(mark: Any) -> int:
            return int(min(end, starts[min(first + mark.line, len(starts) - 1)] + mark.column))

        try:
            events = list(_shallow(_Parser(" " * (start - line_start) + self._text[start:end] + closers)))
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            self._break(offset(mark) if mark else start)
            return None
        top = Items(start, end, False)
        opened = [_Open(top, None, 0)]
        for event in events:
            if isinstance(event, yaml.NodeEvent | yaml.CollectionEndEvent):
                self._take(event, offset(event.start_mark), offset(event.end_mark), opened)
        found = [each for each in top.items if not (isinstance(each, Leaf) and each.is_blank)]
        if len(found) > 1:
            self._break(found[1].start)
        return found[0] if found else None

    def _take(self, event: Any, start: int, end: int, opened: list[_Open]) -> None:
        node: Node
        self._size += 1
        if type(event) is yaml.ScalarEvent:
            node = self._scalar(event, start, end)
            end = node.end
            if event.anchor:
                self._anchors[event.anchor] = node, 1 + len(event.value) // 64
        elif type(event) is yaml.AliasEvent:
            node = self._alias(str(event.anchor), start)
        elif isinstance(event, yaml.CollectionStartEvent):
            sort = Table if type(event) is yaml.MappingStartEvent else Items
            opened.append(_Open(sort(start, end, bool(event.flow_style)), event.anchor, self._size))
            return
        else:
            closed = opened.pop()
            node = closed.node
            node.end = end if node.is_flow else node.end
            start, end = node.start, node.end
            self._merge(node)
            if closed.anchor:
                self._anchors[closed.anchor] = node, self._size - closed.size_before
        self._add(opened[-1], node, start, end)

    def _scalar(self, event: Any, start: int, end: int) -> Leaf:
        style, body = event.style or "", start
        if event.anchor or event.tag:
            body = ((found := _ANCHOR.match(self._text, start, end)) and found.end()) or start
        if event.tag:
            self._break(start)
        if style in ("|", ">"):
            end = start + len(self._text[start:end].rstrip())
            body = min(end, self._document.line_end(body))
        elif style:
            body = min(end, body + 1)
        self._document.leaves.append(leaf := Leaf(start, end, event.value, style, body))
        return leaf

    def _alias(self, anchor: str, start: int) -> Node:
        node, size = self._anchors.get(anchor, (None, 0))
        self._repeated += size
        if node is None or self._repeated > MAX_REPEATED:
            self._break(start)
            return self._leaf(start, start)
        self._size += size
        node.is_shared = True
        return node

    def _add(self, parent: _Open, node: Node, start: int, end: int) -> None:
        holder = parent.node
        holder.end = max(holder.end, end)
        if isinstance(holder, Items):
            holder.items.append(node)
        elif parent.key is not None:
            self._enter(Entry(parent.key, node, start, end, holder))
            parent.key = None
        elif isinstance(node, Leaf):
            parent.key = node
        else:
            self._break(start)
            parent.key = self._leaf(start, start)

    def _enter(self, entry: Entry) -> None:
        table = entry.holder
        table.written.append(entry)
        self._document.entries.setdefault(entry.key, entry)
        table.end = max(table.end, entry.end)
        if table.entries.setdefault(entry.key.text, entry) is not entry:
            self._break(entry.key.start)

    def _merge(self, node: Items | Table) -> None:
        if isinstance(node, Table) and (merged := node.entries.pop("<<", None)):
            for source in merged.value.items if isinstance(merged.value, Items) else [merged.value]:
                if isinstance(source, Table):
                    node.entries = source.entries | node.entries
                else:
                    self._break(merged.key.start)


def _shallow(parser: Any) -> Iterator[Any]:
    depth = 0
    for event in iter(parser.get_event, None):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_NESTING:
            raise yaml.YAMLError
        yield event


def _closers(text: str) -> str:
    """What would close the quote and the brackets that a text leaves open."""
    waiting: list[str] = []
    for each in _BRACKET.finditer(text):
        if quotation := each[1]:
            waiting += quotation[0] * (len(quotation) == 1 or quotation[-1] != quotation[0])
        elif each[0] in "[{":
            waiting.append("]" if each[0] == "[" else "}")
        else:
            waiting = waiting[:-1]
    return "".join(reversed(waiting))
