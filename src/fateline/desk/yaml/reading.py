"""Walks a document by its shape, and notes each name in it with the names that could stand there."""

from collections import ChainMap, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from fateline.authoring.shapes import Boolean, Counts, Integer, ListOf, MapOf, Number, Record, Shape, Shorthand, Word
from fateline.desk.language import Colour, Sort, Symbol
from fateline.desk.yaml.document import Document, Entry, Items, Leaf, Node, Table, entries_of, text_at

Keys: TypeAlias = tuple[str, ...]
"""The keys that lead from the top of a file to a value. A list adds none."""
Role: TypeAlias = Literal["declaration", "use", "write", "former", "key", "offer"]

_MOST_QUOTED = 200


class Term(NamedTuple):
    """A word that the author does not declare, such as a key or the name of a picture."""

    sort: Sort
    about: str = ""


Names: TypeAlias = Mapping[str, Symbol | Term]
TRUTHS = dict.fromkeys(("true", "false"), Term("keyword"))


@dataclass(eq=False, slots=True)
class Slot:
    """A leaf in one of its places: an alias gives it several. `holder` has it as a key, if it is one."""

    leaf: Leaf
    shape: Shape | None
    path: Keys
    holder: Table | None = None


@dataclass(eq=False, slots=True)
class Mention:
    """`names` may be filled in later. A `former` name need not be among them, and an `offer` is only for completion."""

    document: Document
    slot: Slot
    start: int
    end: int
    text: str
    names: Names
    role: Role
    is_bare: bool = False
    """It is in an expression, without quotes."""

    @property
    def meaning(self) -> Symbol | Term | None:
        return None if self.role == "offer" else self.names.get(self.text)


class Unread(NamedTuple):
    """Text whose names are not known, because it is at fault."""

    offset: int
    text: str


@dataclass(eq=False)
class Reading:
    """One file. `sorts` has each noun of its shape whose sort is not `other`, with None if its id declares nothing."""

    document: Document
    shape: Record
    sorts: Mapping[str, Sort | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.root = self.document.root
        self.slots: list[Slot] = []
        """The values, and the keys that the author chooses and that declare nothing."""
        self.mentions: list[Mention] = []
        self.symbols: list[Symbol] = []
        self.names: dict[Keys, dict[str, Symbol]] = defaultdict(dict)
        """What each map by id declares."""
        self.entries: dict[Symbol, Entry] = {}
        self.unread: list[Unread] = []
        self.colours: list[tuple[int, int, Colour]] = []
        self._declared: dict[Leaf, Symbol] = {}
        self._terms: dict[int, Names] = {}
        if self.root is not None:
            self._walk(self.root, self.shape, (), None)

    def mention(
        self,
        slot: Slot,
        names: Names,
        role: Role = "use",
        part: tuple[int, int] | None = None,
        *,
        is_bare: bool = False,
    ) -> Mention:
        """`part` is a stretch of the slot's text, or else all of it is meant."""
        start, end = part or (0, len(slot.leaf.text.rstrip()))
        stretch = self.document.stretch(slot.leaf, start, end)
        mention = Mention(self.document, slot, *stretch, slot.leaf.text[start:end], names, role, is_bare)
        self.mentions.append(mention)
        return mention

    def declare(self, slot: Slot, sort: Sort, noun: str, parent: Symbol | None) -> Symbol:
        """For a name that is a value, and so has no entry."""
        if slot.leaf not in self._declared:
            name = slot.leaf.text.rstrip()
            span = self.document.span(*self.document.stretch(slot.leaf, 0, len(name)))
            self.symbols.append(symbol := Symbol(sort, noun, name, span, None, parent))
            self._declared[slot.leaf] = symbol
        return self._declared[slot.leaf]

    def colour(self, leaf: Leaf, start: int, end: int, colour: Colour) -> None:
        self.colours.append((*self.document.stretch(leaf, start, end), colour))

    def _walk(self, node: Node, shape: Shape, path: Keys, parent: Symbol | None) -> None:
        if isinstance(shape, Counts):
            inner = shape.table
            self._walk(node, inner if isinstance(node, Table) or not inner.key else ListOf(inner.key), path, parent)
        elif isinstance(shape, Shorthand) and not isinstance(node, Table):
            key = shape.for_list if isinstance(node, Items) else shape.for_one
            self._walk(node, shape.record.keys[key].shape, (*path, key), parent)
            if isinstance(node, Leaf) and self.document.starts_a_line(node):
                self.mention(Slot(node, None, path), self._keys_of(shape.record), "key")
        elif isinstance(shape, Shorthand):
            self._walk(node, shape.record, path, parent)
        elif isinstance(shape, ListOf):
            for item in node.items if isinstance(node, Items) else [node]:
                self._walk(item, shape.item, path, parent)
        elif isinstance(node, Leaf):
            self._leaf(Slot(node, shape, path))
        elif isinstance(node, Table) and isinstance(shape, Record):
            self._record(node, shape, path, parent)
        elif isinstance(node, Table) and isinstance(shape, MapOf):
            self._map(node, shape, path, parent)
        else:
            self._skip(node)

    def _leaf(self, slot: Slot) -> None:
        leaf, shape = slot.leaf, slot.shape
        if leaf.is_blank:
            return
        if isinstance(shape, MapOf | Record):
            self._skip(leaf)
        if isinstance(shape, Record):
            self.mention(slot, self._keys_of(shape), "key")
            return
        self.slots.append(slot)
        if isinstance(shape, Word):
            self.mention(slot, dict.fromkeys(shape.options, Term("keyword")))
        elif isinstance(shape, Boolean):
            self.mention(slot, TRUTHS, "offer")
            self.colour(leaf, 0, len(leaf.text), "keyword")
        elif isinstance(shape, Integer | Number):
            self.colour(leaf, 0, len(leaf.text), "number")

    def _record(self, table: Table, shape: Record, path: Keys, parent: Symbol | None) -> None:
        for name, entry in table.entries.items():
            self.mention(Slot(entry.key, None, (*path, name), table), self._keys_of(shape), "key")
            if (key := shape.keys.get(name)) is None:
                self._skip(entry.value)
            elif not path and isinstance(key.shape, MapOf) and _record_of(key.shape):
                section = self._declare(entry, "key", "section", None, key.about)
                self._walk(entry.value, key.shape, (name,), section)
            else:
                self._walk(entry.value, key.shape, (*path, name), parent)

    def _map(self, table: Table, shape: MapOf, path: Keys, parent: Symbol | None) -> None:
        record = _record_of(shape)
        noun = record.noun.partition(" ")[2] if record else ""
        sort = self.sorts.get(noun, "other") if noun else None
        for name, entry in table.entries.items():
            slot, holder = Slot(entry.key, shape.key, (*path, name), table), parent
            if sort is None or isinstance(shape.key, Word):
                self._leaf(slot)
            elif name:
                about = next(filter(None, (text_at(entry.value, key) for key in ("label", "name", "text"))), "")
                holder = self.names[path][name] = self._declare(entry, sort, noun, parent, about)
                self.mention(slot, self.names[path], "declaration")
            self._walk(entry.value, shape.value, slot.path, holder)

    def _declare(self, entry: Entry, sort: Sort, noun: str, parent: Symbol | None, about: str) -> Symbol:
        """What an alias repeats is one symbol, since it has one name."""
        key, document = entry.key, self.document
        if key not in self._declared:
            span = document.span(*document.stretch(key, 0, len(key.text)))
            extent = document.span(key.start, max(key.end, entry.end))
            is_short = span.line == extent.end_line and entry.end - key.start <= _MOST_QUOTED
            detail = document.text[key.start : entry.end] if is_short else ""
            about = " ".join(about[:_MOST_QUOTED].split()) + "…" * (len(about) > _MOST_QUOTED)
            symbol = self._declared[key] = Symbol(sort, noun, key.text, span, extent, parent, detail, about)
            self.symbols.append(symbol)
            self.entries[symbol] = entry
        return self._declared[key]

    def _keys_of(self, shape: Record) -> Names:
        if id(shape) not in self._terms:
            self._terms[id(shape)] = {name: Term("key", key.about) for name, key in shape.keys.items()}
        return self._terms[id(shape)]

    def _skip(self, node: Node) -> None:
        self.unread += (Unread(leaf.start, leaf.text) for leaf in _leaves_in(node))


def either(*names: Names) -> Names:
    """It follows later changes to each."""
    return ChainMap(*names)  # type: ignore[arg-type]


def _record_of(shape: MapOf) -> Record | None:
    value = shape.value
    return value.record if isinstance(value, Shorthand) else value if isinstance(value, Record) else None


def _leaves_in(node: Node) -> Iterator[Leaf]:
    waiting = [node]
    for each in waiting:
        if isinstance(each, Leaf):
            yield each
        waiting += each.items if isinstance(each, Items) else ()
        waiting += (part for entry in entries_of(each).values() for part in (entry.key, entry.value))
