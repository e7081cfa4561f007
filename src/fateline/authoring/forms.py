"""Forms: tables that give, for each key of a source, its type and its path in the document."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from fateline.authoring.draft import ID, Draft
from fateline.authoring.shapes import Boolean, Fields, Integer, Key, ListOf, MapOf, Number, Record, Shape, Text, Word
from fateline.authoring.source import SourcePosition
from fateline.core.canonical import MAX_INTEGER, Json, Trail


@dataclass(frozen=True)
class Cursor:
    """A value's trail in the document and position in the source. `name` keys its text; `id` is the nearest id."""

    draft: Draft
    source: Fields
    trail: Trail
    position: SourcePosition
    name: str = ""
    id: str = ""

    def inside(self, name: str, steps: Trail, position: SourcePosition) -> "Cursor":
        cursor = replace(self, trail=(*self.trail, *steps), position=position, name=f"{self.name}.{name}".strip("."))
        self.draft.mark(cursor.trail, position)
        return cursor

    def text(self, words: str) -> str:
        return self.draft.text(self.name, words, self.position)

    def fault(self, code: str, message: str) -> None:
        self.draft.faults.add(code, self.position, message)


class FieldType(NamedTuple):
    """A shape, and how a value of that shape is written in the document."""

    shape: Shape
    lower: Callable[[Any, Cursor], Json] = lambda value, cursor: value


class Field(NamedTuple):
    """One key. `to` is a dotted path in the document, or empty if the form's `finish` deals with the value.

    `default` is used when the key is left out or at fault: JSON, a function of the cursor, or None.
    """

    type: FieldType
    to: str
    about: str
    default: Json = None
    required: bool = False


@dataclass(frozen=True)
class Form:
    """A record. `finish` gets the written fields and the JSON that was made of them, and may add to that."""

    noun: str
    entries: Mapping[str, Field]
    finish: Callable[[Fields, Json, Cursor], None] | None = None

    @cached_property
    def record(self) -> Record:
        keys = {name: Key(entry.type.shape, entry.about, entry.required) for name, entry in self.entries.items()}
        return Record(self.noun, keys)

    @property
    def type(self) -> FieldType:
        return FieldType(self.record, self.lower)

    def lower(self, fields: Fields, cursor: Cursor) -> Json:
        made: dict[str, Json] = {}
        for name, entry in self.entries.items():
            if not entry.to or (name not in fields and entry.default is None):
                continue
            *outer, last = steps = tuple(entry.to.split("."))
            inner = cursor.inside(name, steps, fields.at(name) if name in fields else cursor.position)
            holder = made
            for step in outer:
                holder = holder.setdefault(step, {})
            if name in fields:
                holder[last] = entry.type.lower(fields[name], inner)
            else:
                holder[last] = entry.default(inner) if callable(entry.default) else entry.default
        if self.finish is not None:
            self.finish(fields, made, cursor)
        return made

    def by_id(self, id_field: str = "id") -> FieldType:
        """A map by id, written as a list. A faulty entry stays in it, so that references to it are not reported too."""

        def lower(entries: Fields, cursor: Cursor) -> Json:
            return [
                {id_field: name} | self.lower(entries.section(name), replace(inner, id=name))
                for index, name in enumerate(entries.written)
                if (inner := cursor.inside(name, (index,), entries.key_at(name)))
            ]

        return FieldType(MapOf(self.record, ID), lower)


def many(item_type: FieldType) -> FieldType:
    def lower(items: Any, cursor: Cursor) -> Json:
        return [item_type.lower(item, cursor.inside(str(n), (n,), items.at(n))) for n, item in enumerate(items)]

    return FieldType(ListOf(item_type.shape, or_one=True), lower)


def table(item: FieldType, keys: tuple[str, ...] | None = None) -> FieldType:
    def lower(entries: Fields, cursor: Cursor) -> Json:
        return {key: item.lower(each, cursor.inside(key, (key,), entries.key_at(key))) for key, each in entries.items()}

    return FieldType(MapOf(item.shape, Word(keys) if keys else ID), lower)


def word(*options: str) -> FieldType:
    return FieldType(Word(options))


def hundredths(amount: float) -> int | None:
    """Money as cents, or a percentage as basis points; None if that is not a whole number within range."""
    scaled = Decimal(str(amount)) * 100
    return int(scaled) if scaled == int(scaled) and abs(scaled) <= MAX_INTEGER else None


def cents(amount: float, cursor: Cursor) -> int:
    """`hundredths`, with a fault in place of None."""
    if (scaled := hundredths(amount)) is None:
        cursor.fault("invalid_value", f"{amount} is too large, or has more than two decimal places.")
    return scaled or 0


def _amount(amount: float, cursor: Cursor) -> int:
    if amount < 0:
        cursor.fault("invalid_value", f"expected an amount of 0 or more, found {amount}.")
    return cents(max(0, amount), cursor)


def titled(cursor: Cursor) -> str:
    """The default name of a thing: its id, in words."""
    return cursor.text(cursor.id.replace("_", " ").replace("-", " ").capitalize())


def blank(cursor: Cursor) -> str:
    return cursor.text("")


WORDS = FieldType(Text(), lambda words, cursor: cursor.text(words))
REFERENCE = FieldType(ID)
FLAG = FieldType(Boolean())
WHOLE = FieldType(Integer())
COUNT = FieldType(Integer(0))
POSITIVE = FieldType(Integer(1))
SCORE = FieldType(Integer(0, 100))
MONEY = FieldType(Number(), _amount)
BALANCE = PERCENT = FieldType(Number(), cents)
