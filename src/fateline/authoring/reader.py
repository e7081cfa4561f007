"""Reads YAML, or the same source as Python data, into a tree. Nothing here knows what a game is."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import yaml

from fateline.authoring.faults import Faults
from fateline.authoring.source import SourcePosition
from fateline.authoring.tree import ListNode, MapNode, Node, Scalar, Style
from fateline.authoring.unsaved import source_bytes
from fateline.content.files import decoded
from fateline.core.canonical import MAX_DOCUMENT_BYTES, MAX_NESTING, JsonError, is_well_formed
from fateline.core.errors import FatelineError

MAX_VALUES = 2_000_000
MAX_REPEATED = 200_000  # Values that aliases may repeat in one file.
_CHARACTERS_PER_VALUE = 64  # Long text counts as several values, so that repeating it is limited too.

_Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_QUOTE = 'Put the whole text in quotes, or start it on the next line after ">".'
_NO_BREAK = "This line has a no-break space where YAML needs an ordinary one."
_LINE_UP = "Check that this line is indented like its neighbours."

# Advice for a syntax error, by the first pattern that the line at fault matches.
_ADVICE = (
    (re.compile(r"^ *```"), "Remove the ``` lines round the text."),
    (re.compile(r"^ *\xa0|:\xa0"), _NO_BREAK),
    (re.compile(r"^ *\t"), "YAML is indented with spaces: replace the tabs."),
    (re.compile(r"""^[^:#]*: +(["']).*\1[^"']*[^\s,}\]"']"""), f"Text cannot go on after a closing quote. {_QUOTE}"),
    (re.compile(r"^[^:#]*: +(?:[*&@`%]|\{.*\} *\w|\[.*\] *\w|- )"), f"Text cannot start with that sign. {_QUOTE}"),
    (re.compile(r"""^[^:#]*: +[^\s{\["'].*:(?: |$)"""), f"A colon and a space start a new key. {_QUOTE}"),
    (re.compile(r"^[ -]*\w+:\S"), "Put a space after the colon."),
)
_OTHER_BREAK = re.compile("[\x85\u2028\u2029]")
_PARAGRAPH_BREAK = re.compile(r"(?<=\S)\n(?=\n*\S)")


class _Abort(FatelineError):
    """A fault after which reading cannot go on."""

    def __init__(self, code: str, position: SourcePosition, message: str) -> None:
        self.code, self.position, self.message = code, position, message


def read_file(path: Path, faults: Faults) -> Node | None:
    """The tree of a YAML file, or None if it cannot be read at all. Either way, faults go to `faults`."""
    file = str(path)
    try:
        text = decoded(source_bytes(path))
    except JsonError:
        faults.add("document_too_large", SourcePosition(file), f"the file is over {MAX_DOCUMENT_BYTES >> 20} MB.")
    except OSError as error:
        faults.add("unreadable_file", SourcePosition(file), f"cannot read the file: {error.strerror}.")
    except UnicodeDecodeError as error:
        position = SourcePosition(file, error.object.count(b"\n", 0, error.start) + 1, 1)
        faults.add("unreadable_file", position, "this is not UTF-8 text. Save the file as UTF-8.")
    else:
        return _read_yaml(unicodedata.normalize("NFC", text), file, faults)
    return None


def _read_yaml(text: str, file: str, faults: Faults) -> Node | None:
    lines = text.split("\n")
    try:
        return _Composer(file, lines, faults).compose(text)
    except _Abort as fault:
        faults.add(fault.code, fault.position, fault.message)
    except yaml.MarkedYAMLError as error:
        position, message = _explain(error, file, lines)
        # The parser reads ahead, so it may meet its own limit before it has handed over the part that passes ours.
        cause = _too_deep(position) if "nesting depth" in message else _Abort("invalid_yaml", position, message)
        faults.add(cause.code, cause.position, cause.message)
    except yaml.reader.ReaderError as error:
        before = text.partition(chr(error.character))[0]
        position = SourcePosition(file, before.count("\n") + 1, len(before) - before.rfind("\n"))
        message = f"the control character U+{error.character:04X} is not allowed. Delete it."
        faults.add("invalid_yaml", position, message)
    return None


def read_data(data: object, faults: Faults) -> Node | None:
    """The tree of source given as dicts, lists and scalars. A key whose value is None counts as left out."""
    try:
        return _DataConverter(faults).convert(data, "", 0)
    except _Abort as fault:
        faults.add(fault.code, fault.position, fault.message)
        return None


def _explain(error: yaml.MarkedYAMLError, file: str, lines: list[str]) -> tuple[SourcePosition, str]:
    problem, context = error.problem or "", error.context or ""
    # An unclosed quote or bracket, or a key with no colon, is noticed late; the context mark is where it began.
    began_earlier = any(word in context for word in ("quoted", "flow", "simple key")) and "escape" not in problem
    mark = error.context_mark if began_earlier else error.problem_mark
    starts = _line_starts(lines)
    line, column = starts[min(mark.line, len(starts) - 1)] if mark else (0, 0)
    column += mark.column if mark else 0
    if "escape" in problem:
        advice = "Inside double quotes, write a backslash as \\\\."
    elif "quoted" in context:
        advice = "The quotation that starts here is not closed."
    elif "flow" in context:
        advice = "Check that this bracket is closed, and put quotes round any text inside it."
    else:
        fallback = "A key needs a colon and a space after it." if "simple key" in context else _LINE_UP
        advice = next((words for pattern, words in _ADVICE if pattern.search(lines[line][:400])), fallback)
        if line and ":\xa0" in lines[line - 1]:
            line, column, advice = line - 1, lines[line - 1].index("\xa0"), _NO_BREAK
    return SourcePosition(file, line + 1, column + 1), f"not valid YAML ({problem}). {advice}"


def _line_starts(lines: list[str]) -> list[tuple[int, int]]:
    """The line and column, from 0, of each of the parser's lines, which also end where no editor's do."""
    starts = []
    for number, line in enumerate(lines):
        starts.append((number, 0))
        if not line.isascii():
            starts += ((number, each.end()) for each in _OTHER_BREAK.finditer(line))
    return starts


@dataclass(slots=True)
class _OpenCollection:
    """A list or map that is still being read."""

    node: ListNode | MapNode
    anchor: str | None
    size_before: int
    height: int = 0
    key: Scalar | None = None


class _Composer:
    """Builds the tree from the parser's events, with no recursion, counting as it goes."""

    def __init__(self, file: str, lines: list[str], faults: Faults) -> None:
        self._file, self._lines, self._faults = file, lines, faults
        self._starts = _line_starts(lines)
        self._anchors: dict[str, tuple[Node, int, int]] = {}  # Each with its size and height.
        self._size = 0
        self._repeated = 0
        self._root = ListNode(SourcePosition(file, 1, 1), [])
        self._open = [_OpenCollection(self._root, None, 0)]

    def compose(self, text: str) -> Node:
        handlers = {
            yaml.ScalarEvent: self._scalar,
            yaml.MappingStartEvent: self._start,
            yaml.SequenceStartEvent: self._start,
            yaml.MappingEndEvent: self._end,
            yaml.SequenceEndEvent: self._end,
            yaml.AliasEvent: self._alias,
        }
        for event in iter(_Parser(text).get_event, None):
            if handler := handlers.get(type(event)):
                handler(event)
        documents = [node for node in self._root.items if not (isinstance(node, Scalar) and node.is_blank)]
        if not documents:
            raise _Abort("invalid_yaml", self._root.position, 'the file is empty. "fateline new" writes a starter.')
        if len(documents) > 1:
            raise _Abort("invalid_yaml", documents[1].position, 'a file holds one document. Remove the "---" above.')
        return documents[0]

    def _position(self, event: Any) -> SourcePosition:
        mark = event.start_mark
        line, column = self._starts[mark.line] if mark.line < len(self._starts) else self._starts[-1]
        return SourcePosition(self._file, line + 1, column + mark.column + 1)

    def _begin(self, event: Any, size: int) -> SourcePosition:
        position = self._position(event)
        self._size += size
        if self._size > MAX_VALUES:
            raise _too_many_values(position)
        if event.tag is not None:
            message = f'"{event.tag}" is a YAML tag, and none is allowed. Quote text that starts with "!".'
            self._faults.add("invalid_yaml", position, f'{message} In a condition, write "not".')
        return position

    def _scalar(self, event: Any) -> None:
        text, style = event.value, cast("Style", event.style or "")
        if style != "|" and "\n" in text and (style == ">" or event.end_mark.line > event.start_mark.line):
            # Folding turns a blank line into a single line break; the writer meant a new paragraph.
            text = _PARAGRAPH_BREAK.sub("\n\n", text)
        size = 1 + len(text) // _CHARACTERS_PER_VALUE
        node = Scalar(self._begin(event, size), text, style, self._lines)
        if event.anchor is not None:
            self._anchors[event.anchor] = node, size, 0
        self._add(node)

    def _start(self, event: Any) -> None:
        position = self._begin(event, 1)
        if len(self._open) > MAX_NESTING:
            raise _too_deep(position)
        node = MapNode(position, {}, {}) if type(event) is yaml.MappingStartEvent else ListNode(position, [])
        self._open.append(_OpenCollection(node, event.anchor, self._size - 1))

    def _end(self, _event: Any) -> None:
        closed = self._open.pop()
        if isinstance(closed.node, MapNode) and "<<" in closed.node.values:
            self._merge(closed.node)
        if closed.anchor is not None:
            self._anchors[closed.anchor] = closed.node, self._size - closed.size_before, closed.height + 1
        self._add_with_height(closed.node, closed.height + 1)

    def _alias(self, event: Any) -> None:
        position = self._position(event)
        if event.anchor not in self._anchors:
            message = f'no anchor "&{event.anchor}" is complete above this alias. Quote text that starts with "*".'
            raise _Abort("invalid_yaml", position, message)
        node, size, height = self._anchors[event.anchor]
        self._size += size
        self._repeated += size
        if self._repeated > MAX_REPEATED:
            raise _Abort("document_too_large", position, f"aliases repeat more than {MAX_REPEATED:,} values.")
        if len(self._open) - 1 + height > MAX_NESTING:
            raise _too_deep(position)
        self._add_with_height(node, height)

    def _add_with_height(self, node: Node, height: int) -> None:
        parent = self._open[-1]
        parent.height = max(parent.height, height)
        self._add(node)

    def _add(self, node: Node) -> None:
        parent = self._open[-1]
        holder, key = parent.node, parent.key
        if isinstance(holder, ListNode):
            holder.items.append(node)
        elif key is not None:
            parent.key = None
            if key.text in holder.keys:
                message = f'"{key.text}" is already given on line {holder.keys[key.text].position.line}.'
                self._faults.add("duplicate_key", key.position, f"{message} Rename or remove one of them.")
            else:
                holder.keys[key.text], holder.values[key.text] = key, node
        elif isinstance(node, Scalar):
            parent.key = node
        else:
            raise _Abort("invalid_yaml", node.position, f"a key must be plain text. If this is text: {_QUOTE}")

    def _merge(self, node: MapNode) -> None:
        """Carry out `<<: *anchor`: the map takes whichever of those entries it lacks."""
        key, merged = node.keys.pop("<<"), node.values.pop("<<")
        for source in merged.items if isinstance(merged, ListNode) else [merged]:
            if isinstance(source, MapNode):
                node.keys, node.values = source.keys | node.keys, source.values | node.values
            else:
                self._faults.add("invalid_yaml", key.position, '"<<" takes an alias of a map, such as "<<: *defaults".')


class _DataConverter:
    """Builds the tree from Python data, under the limits that a file has."""

    def __init__(self, faults: Faults) -> None:
        self._faults = faults
        self._size = 0

    def convert(self, data: object, path: str, depth: int) -> Node:
        position = SourcePosition(path=path)
        self._size += 1 + (len(data) // _CHARACTERS_PER_VALUE if isinstance(data, str) else 0)
        if self._size > MAX_VALUES:
            raise _too_many_values(position)
        if not isinstance(data, Mapping | list | tuple):
            return self._scalar(data, position)
        if depth >= MAX_NESTING:
            raise _too_deep(position)
        if not isinstance(data, Mapping):
            return ListNode(position, [self.convert(item, f"{path}[{at}]", depth + 1) for at, item in enumerate(data)])
        node = MapNode(position, {}, {})
        for name, value in data.items():
            key = self._scalar(name, SourcePosition(path=f"{path}.{name}" if path else str(name)))
            if key.text in node.keys:
                self._faults.add("duplicate_key", key.position, f'"{key.text}" is given twice.')
            elif value is not None:
                node.keys[key.text], node.values[key.text] = key, self.convert(value, key.position.path, depth + 1)
        return node

    def _scalar(self, data: object, position: SourcePosition) -> Scalar:
        if isinstance(data, str):
            if not is_well_formed(data):
                raise _Abort("invalid_value", position, "this text holds half of a surrogate pair.")
            return Scalar(position, data, "'")
        if isinstance(data, int) and abs(data) >= 2**64:
            raise _Abort("invalid_value", position, "this number is too large.")
        if isinstance(data, int | float):
            return Scalar(position, str(data).lower())
        message = f"expected text, a number, a list or a dict, not {type(data).__name__}."
        raise _Abort("invalid_value", position, message)


def _too_deep(position: SourcePosition) -> _Abort:
    return _Abort("nesting_too_deep", position, f"values are nested more than {MAX_NESTING} deep.")


def _too_many_values(position: SourcePosition) -> _Abort:
    return _Abort("document_too_large", position, f"the source holds more than {MAX_VALUES:,} values.")
