"""Shapes describe what a source may hold. A shape converts a tree to typed values, and gives its JSON Schema."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

from fateline.authoring.faults import Faults
from fateline.authoring.source import SourcePosition
from fateline.authoring.tree import ListNode, MapNode, Node, Scalar
from fateline.core.canonical import MAX_INTEGER

Schema = dict[str, Any]

_INTEGER = re.compile(r"[-+]?[0-9]{1,20}(?:_[0-9]{3}){0,6}(?:\.0+)?")
_DECIMAL = re.compile(r"[-+]?[0-9]{1,15}\.[0-9]+")
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_ANY_SCALAR = ["string", "number", "boolean"]  # An editor's YAML takes `1.10` for a number even where we read text.


class Fields(dict[str, Any]):
    """A typed map. An entry that was at fault is left out, but is still `written`."""

    __slots__ = ("node",)
    node: MapNode

    def at(self, key: str) -> SourcePosition:
        """Where a key's value was written, or where the map was if it lacks the key."""
        return self.node.values.get(key, self.node).position

    def key_at(self, key: str) -> SourcePosition:
        """Where the key itself was written."""
        return self.node.keys.get(key, self.node).position

    def section(self, key: str) -> Fields:
        """The map under a key, or an empty one if it is missing or at fault."""
        if key in self:
            return cast("Fields", self[key])
        empty = Fields()
        empty.node = MapNode(self.at(key), {}, {})
        return empty

    @property
    def written(self) -> Mapping[str, Node]:
        """Every entry that the author wrote, valid or not."""
        return self.node.values

    @property
    def is_valid(self) -> bool:
        """Whether every entry was read, so that a key which seems to be missing really is."""
        return len(self) == len(self.node.values)


class Items(list[Any]):
    """A typed list, without the items that were at fault."""

    __slots__ = ("positions",)
    positions: list[SourcePosition]

    def at(self, index: int) -> SourcePosition:
        """Where an item was written."""
        return self.positions[index]


class Shape(ABC):
    """What one value may be."""

    @abstractmethod
    def read(self, node: Node, faults: Faults) -> Any:
        """The typed value, or None once the fault has been reported."""

    @abstractmethod
    def schema(self) -> Schema:
        """The JSON Schema of this shape, for editors."""


def _mismatch(node: Node, expected: str, faults: Faults, advice: str = "") -> None:
    if isinstance(node, Scalar):
        found = f'"{node.text[:40].strip()}"' if node.text else "nothing"
    else:
        found = "a list" if isinstance(node, ListNode) else '"key: value" entries'
    faults.add("invalid_value", node.position, f"expected {expected}, found {found}.{advice}")


def _is_blank(node: Node) -> bool:
    return isinstance(node, Scalar) and node.is_blank


class Code(Shape):
    """An expression, or other text that is parsed further: it stays a `Scalar`, so faults inside it get a position."""

    def read(self, node: Node, faults: Faults) -> Any:
        if isinstance(node, Scalar):
            return node
        _mismatch(node, "text", faults, ' Quote text that starts with "{" or "[", or that holds ": ".')
        return None

    def schema(self) -> Schema:
        return {"type": _ANY_SCALAR}


class Prose(Code):
    """Text for players, kept as a `Scalar`, with a check that YAML has not cut it short at a `#`."""

    def read(self, node: Node, faults: Faults) -> Any:
        if isinstance(node, Scalar) and not node.style and node.lines and node.position.line and node.position.column:
            rest = node.lines[node.position.line - 1][node.position.column - 1 + len(node.text) :]
            if "#" in rest and re.match(r"\s+#\w", rest):
                message = 'YAML drops everything from " #". Quote the text, or start a comment with "# ".'
                faults.add("invalid_value", node.position, message)
        return super().read(node, faults)


class Text(Prose):
    """Text, whatever it looks like, without the blank space at its end."""

    def read(self, node: Node, faults: Faults) -> str | None:
        scalar = super().read(node, faults)
        return None if scalar is None else scalar.text.rstrip()


@dataclass(frozen=True)
class Pattern(Shape):
    """Text that matches a regular expression; `expected` says so in words."""

    pattern: re.Pattern[str]
    expected: str

    def read(self, node: Node, faults: Faults) -> str | None:
        if isinstance(node, Scalar) and self.pattern.fullmatch(node.text):
            return node.text
        _mismatch(node, self.expected, faults)
        return None

    def schema(self) -> Schema:
        return {"type": _ANY_SCALAR}


@dataclass(frozen=True)
class Word(Shape):
    """One of a fixed set of words."""

    options: tuple[str, ...]

    def read(self, node: Node, faults: Faults) -> str | None:
        if isinstance(node, Scalar) and node.text in self.options:
            return node.text
        guess = faults.suggest(node.text, self.options) if isinstance(node, Scalar) else ""
        _mismatch(node, f"one of {', '.join(self.options)}", faults, guess)
        return None

    def schema(self) -> Schema:
        return {"enum": list(self.options)}


@dataclass(frozen=True)
class Integer(Shape):
    """A whole number, in decimal: `010` is ten."""

    minimum: int = -MAX_INTEGER
    maximum: int = MAX_INTEGER

    def read(self, node: Node, faults: Faults) -> int | None:
        if not (isinstance(node, Scalar) and _INTEGER.fullmatch(node.text)):
            _mismatch(node, "a whole number", faults)
            return None
        value = int(node.text.partition(".")[0])
        if self.minimum <= value <= self.maximum:
            return value
        bound = f"at least {self.minimum:,}" if value < self.minimum else f"at most {self.maximum:,}"
        _mismatch(node, f"a number of {bound}", faults)
        return None

    def schema(self) -> Schema:
        return {"type": "integer", "minimum": self.minimum, "maximum": self.maximum}


class Number(Shape):
    """A whole number, or one with a decimal point."""

    def read(self, node: Node, faults: Faults) -> float | None:
        if isinstance(node, Scalar) and _INTEGER.fullmatch(node.text):
            return Integer().read(node, faults)
        if isinstance(node, Scalar) and _DECIMAL.fullmatch(node.text):
            return float(node.text)
        _mismatch(node, "a number", faults)
        return None

    def schema(self) -> Schema:
        return {"type": "number"}


class Boolean(Shape):
    """`true` or `false`; also `yes`, `no`, `on` and `off`, which mean nothing else here."""

    def read(self, node: Node, faults: Faults) -> bool | None:
        if isinstance(node, Scalar) and node.text.lower() in _TRUTH:
            return _TRUTH[node.text.lower()]
        _mismatch(node, "true or false", faults)
        return None

    def schema(self) -> Schema:
        return {"enum": [True, False, "yes", "no", "on", "off"]}


class Value(Code):
    """A scalar whose type is inferred from how it is written. Quoted, it is always text."""

    def read(self, node: Node, faults: Faults) -> bool | float | str | None:
        if super().read(node, faults) is None or not isinstance(node, Scalar):
            return None
        if node.style:
            return node.text
        if _INTEGER.fullmatch(node.text) or _DECIMAL.fullmatch(node.text):
            return Number().read(node, faults)
        return _TRUTH.get(node.text.lower(), node.text)


@dataclass(frozen=True)
class ListOf(Shape):
    """A list. With `or_one`, a single item may stand without its dash."""

    item: Shape
    or_one: bool = False

    def read(self, node: Node, faults: Faults) -> Items | None:
        if isinstance(node, ListNode):
            nodes = node.items
        elif _is_blank(node):
            nodes = []
        elif self.or_one:
            nodes = [node]
        else:
            _mismatch(node, "a list", faults, ' Start each item with "- ", or write [a, b].')
            return None
        items = Items()
        items.positions = []
        for entry in nodes:
            if (value := self.item.read(entry, faults)) is not None:
                items.append(value)
                items.positions.append(entry.position)
        return items

    def schema(self) -> Schema:
        many = {"type": "array", "items": self.item.schema()}
        return {"anyOf": [self.item.schema(), many]} if self.or_one else many


def _open_map(node: Node, expected: str, faults: Faults) -> Fields | None:
    fields = Fields()
    if isinstance(node, MapNode):
        fields.node = node
    elif _is_blank(node):
        fields.node = MapNode(node.position, {}, {})
    else:
        _mismatch(node, expected, faults, " Remove the dashes." if isinstance(node, ListNode) else "")
        return None
    return fields


@dataclass(frozen=True)
class MapOf(Shape):
    """A map whose keys are ids that the author chooses."""

    value: Shape
    key: Pattern | Word | None = None

    def read(self, node: Node, faults: Faults) -> Fields | None:
        fields = _open_map(node, 'entries that each start with an id, as in "my_id: ..."', faults)
        if fields is None:
            return None
        for name, entry in fields.written.items():
            is_named = self.key is None or self.key.read(fields.node.keys[name], faults) is not None
            if (value := self.value.read(entry, faults)) is not None and is_named:
                fields[name] = value
        return fields

    def schema(self) -> Schema:
        return {"type": ["object", "null"], "additionalProperties": self.value.schema()}


@dataclass(frozen=True)
class Counts(Shape):
    """`{name: count, ...}`; or one name or a list of names, for 1 of each."""

    table: MapOf

    def read(self, node: Node, faults: Faults) -> Any:
        names = node.items if isinstance(node, ListNode) else [node]
        keys = {name.text: name for name in names if isinstance(name, Scalar) and not name.is_blank}
        if len(keys) == len(names):
            node = MapNode(node.position, {text: Scalar(key.position, "1") for text, key in keys.items()}, keys)
        return self.table.read(node, faults)

    def schema(self) -> Schema:
        return {"anyOf": [self.table.schema(), {"type": ["string", "array"], "items": {"type": "string"}}]}


@dataclass(frozen=True)
class Key:
    """One key of a record, with the sentence that an editor shows for it."""

    shape: Shape
    about: str
    required: bool = False


@dataclass(frozen=True)
class Record(Shape):
    """A map with known keys. `noun` is as in "a scene"; `mistakes` maps keys people try to the key they want."""

    noun: str
    keys: Mapping[str, Key]
    mistakes: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def _required(self) -> list[str]:
        return [name for name, key in self.keys.items() if key.required]

    def read(self, node: Node, faults: Faults) -> Fields | None:
        fields = _open_map(node, f'{self.noun} (such as "{next(iter(self.keys))}: ...")', faults)
        if fields is None:
            return None
        meant = set()
        for name, entry in fields.node.values.items():
            if (key := self.keys.get(name)) is None:
                meant.add(self._report_unknown(name, fields, faults))
            elif (value := key.shape.read(entry, faults)) is not None:
                fields[name] = value
        for name in self._required:
            if name not in fields.node.values and name not in meant:
                faults.add("missing_field", node.position, f'{self.noun} needs "{name}". {self.keys[name].about}')
        return fields

    def _report_unknown(self, name: str, fields: Fields, faults: Faults) -> str | None:
        meant = self.mistakes.get(name) or faults.closest(name, self.keys)
        if meant:
            advice = f'Did you mean "{meant}"?'
        elif _is_blank(fields.written[name]):
            advice = 'If it is the rest of a text, quote the text: inside "{...}" a comma ends it.'
        else:
            advice = f"It takes {', '.join(self.keys)}."
        faults.add("unknown_field", fields.key_at(name), f'{self.noun} has no "{name}". {advice}')
        return meant

    def schema(self) -> Schema:
        return {
            "type": "object",
            "properties": {name: key.shape.schema() | {"description": key.about} for name, key in self.keys.items()},
            "required": list(self._required),
            "additionalProperties": False,
        }


@dataclass(frozen=True)
class Shorthand(Shape):
    """A record that may be cut down to the value of one key: `for_list` if that is a list, and else `for_one`."""

    record: Record
    for_one: str
    for_list: str

    def read(self, node: Node, faults: Faults) -> Fields | None:
        if not isinstance(node, MapNode) and not _is_blank(node):
            node = MapNode(node.position, {self.for_list if isinstance(node, ListNode) else self.for_one: node}, {})
        return self.record.read(node, faults)

    def schema(self) -> Schema:
        return {"anyOf": [self.record.schema(), {"type": [*_ANY_SCALAR, "array"]}]}
