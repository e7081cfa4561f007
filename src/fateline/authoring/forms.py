"""Tables that say, for each key of a source, what may be written there and where it goes in the document."""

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
class Site:
    """Where a value goes. `name` is made of ids, and keys its text; `id` is that of the nearest thing with one."""

    draft: Draft
    source: Fields
    trail: Trail
    place: SourcePosition
    name: str = ""
    id: str = ""

    def inside(self, name: str, steps: Trail, place: SourcePosition) -> "Site":
        site = replace(self, trail=(*self.trail, *steps), place=place, name=f"{self.name}.{name}".strip("."))
        self.draft.mark(site.trail, place)
        return site

    def text(self, words: str) -> str:
        return self.draft.text(self.name, words, self.place)

    def fault(self, code: str, message: str) -> None:
        self.draft.faults.add(code, self.place, message)


class Part(NamedTuple):
    """A shape, and how a value of that shape is written in the document."""

    shape: Shape
    lower: Callable[[Any, Site], Json] = lambda value, site: value


class Entry(NamedTuple):
    """One key. `to` is a dotted path in the document, or empty if the form's `finish` deals with the value.

    `default` stands in the document when the key is left out or at fault: JSON, a function of the site, or None.
    """

    part: Part
    to: str
    about: str
    default: Json = None
    required: bool = False


@dataclass(frozen=True)
class Form:
    """A record. `finish` sees what was written and what the entries made of it, and adds the rest."""

    noun: str
    entries: Mapping[str, Entry]
    finish: Callable[[Fields, Json, Site], None] | None = None

    @cached_property
    def record(self) -> Record:
        keys = {name: Key(entry.part.shape, entry.about, entry.required) for name, entry in self.entries.items()}
        return Record(self.noun, keys)

    @property
    def part(self) -> Part:
        return Part(self.record, self.lower)

    def lower(self, fields: Fields, site: Site) -> Json:
        made: dict[str, Json] = {}
        for name, entry in self.entries.items():
            if not entry.to or (name not in fields and entry.default is None):
                continue
            *outer, last = steps = tuple(entry.to.split("."))
            inner = site.inside(name, steps, fields.at(name) if name in fields else site.place)
            holder = made
            for step in outer:
                holder = holder.setdefault(step, {})
            if name in fields:
                holder[last] = entry.part.lower(fields[name], inner)
            else:
                holder[last] = entry.default(inner) if callable(entry.default) else entry.default
        if self.finish is not None:
            self.finish(fields, made, site)
        return made

    def by_id(self, id_field: str = "id") -> Part:
        """A map by id, written as a list. An entry at fault stays in it, so that what names it is not blamed too."""

        def lower(entries: Fields, site: Site) -> Json:
            return [
                {id_field: name} | self.lower(entries.section(name), replace(inner, id=name))
                for index, name in enumerate(entries.written)
                if (inner := site.inside(name, (index,), entries.key_at(name)))
            ]

        return Part(MapOf(self.record, ID), lower)


def many(part: Part) -> Part:
    def lower(items: Any, site: Site) -> Json:
        return [part.lower(item, site.inside(str(n), (n,), items.at(n))) for n, item in enumerate(items)]

    return Part(ListOf(part.shape, or_one=True), lower)


def table(part: Part, keys: tuple[str, ...] | None = None) -> Part:
    def lower(entries: Fields, site: Site) -> Json:
        return {key: part.lower(value, site.inside(key, (key,), entries.key_at(key))) for key, value in entries.items()}

    return Part(MapOf(part.shape, Word(keys) if keys else ID), lower)


def word(*options: str) -> Part:
    return Part(Word(options))


def hundredths(amount: float) -> int | None:
    """Money as cents, or a percentage as basis points; None if that is not a whole number within range."""
    scaled = Decimal(str(amount)) * 100
    return int(scaled) if scaled == int(scaled) and abs(scaled) <= MAX_INTEGER else None


def cents(amount: float, site: Site) -> int:
    """`hundredths`, with a fault in place of None."""
    if (scaled := hundredths(amount)) is None:
        site.fault("invalid_value", f"{amount} is too large, or has more than two decimal places.")
    return scaled or 0


def _amount(amount: float, site: Site) -> int:
    if amount < 0:
        site.fault("invalid_value", f"expected an amount of 0 or more, found {amount}.")
    return cents(max(0, amount), site)


def titled(site: Site) -> str:
    """The default name of a thing: its id, in words."""
    return site.text(site.id.replace("_", " ").replace("-", " ").capitalize())


def blank(site: Site) -> str:
    return site.text("")


WORDS = Part(Text(), lambda words, site: site.text(words))
REFERENCE = Part(ID)
FLAG = Part(Boolean())
WHOLE = Part(Integer())
COUNT = Part(Integer(0))
POSITIVE = Part(Integer(1))
SCORE = Part(Integer(0, 100))
MONEY = Part(Number(), _amount)
BALANCE = PERCENT = Part(Number(), cents)
