"""For a kind that is written as sections of things by id: where an id from which section can stand."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fateline.authoring import shapes
from fateline.authoring.draft import ID
from fateline.authoring.expressions import Assignment, Comparison, Expression, FunctionCall, ListLiteral, Name, parts_of
from fateline.content.files import YAML_SUFFIXES
from fateline.desk.language import Sort
from fateline.desk.yaml.code import Code
from fateline.desk.yaml.document import Node, text_at
from fateline.desk.yaml.index import YamlIndex
from fateline.desk.yaml.language import YamlLanguage
from fateline.desk.yaml.reading import Names, Reading, Slot, Term, either
from fateline.desk.yaml.sources import Sources, beside


@dataclass(frozen=True)
class Sections:
    """In each table, a value is the names of sections with spaces between."""

    shape: shapes.Record
    under: Mapping[str, str]
    """For the ids under a key, whether they are its values or the keys of its map."""
    after: Mapping[str, str]
    """For the id after a word and a dot."""
    given_to: Mapping[str, Sequence[str]]
    """For the arguments of a function."""
    compared_with: Mapping[str, str] = field(default_factory=dict)
    words: Collection[str] = ()
    """The other names that an expression can hold."""
    alone: str = ""
    """For the ids that an expression holds like those."""
    effects: Collection[str] = ()
    """The keys of effects."""
    drawings: Collection[str] = ()
    """The keys whose text is no expression."""
    sorts: Mapping[str, Sort | None] = field(default_factory=dict)
    shared: tuple[str, shapes.Record] | None = None
    """The key that names a file of further sections, and that file's shape."""

    def language(self, kind: str) -> YamlLanguage:
        return YamlLanguage((kind,), lambda main: YamlIndex(main, self._read), self._included)

    def _included(self, root: Node | None) -> Iterable[str]:
        return [text_at(root, self.shared[0])] if self.shared else ()

    def _read(self, sources: Sources, mains: Sequence[Path]) -> None:
        for main in mains:
            if (document := sources.document(main)) is None:
                continue
            readings = [sources.add(Reading(document, self.shape, self.sorts))]
            path = beside(main, text_at(document.root, self.shared[0])) if self.shared else None
            if self.shared and path and path != main and (shared := sources.document(path)):
                readings.append(sources.add(Reading(shared, self.shared[1], self.sorts)))
            names = _Names(self, readings)
            for reading in readings:
                for slot in reading.slots:
                    if self.shared and slot.path == self.shared[:1]:
                        sources.link(reading, slot, YAML_SUFFIXES)
                    else:
                        names.read(reading, slot)


class _Names:
    def __init__(self, sections: Sections, readings: Sequence[Reading]) -> None:
        self._sections, self._readings = sections, readings
        words = dict.fromkeys((*sections.words, *sections.after, *sections.compared_with), Term("keyword"))
        words |= dict.fromkeys(sections.given_to, Term("function"))
        self._first: Names = either(words, self._of(sections.alone))

    def read(self, reading: Reading, slot: Slot) -> None:
        sections = self._sections
        key = slot.path[-2 if slot.holder else -1]
        if slot.shape is ID and key in sections.under and slot.path[0] not in ("dropped", "migration"):
            reading.mention(slot, self._of(sections.under[key]))
        elif type(slot.shape) is shapes.Code and key not in sections.drawings:
            for code, part in Code(reading, slot).parts(are_effects=key in sections.effects):
                self._expression(code, part)

    def _of(self, sections: str) -> Names:
        return either(*(reading.names[name,] for name in sections.split() for reading in self._readings))

    def _expression(self, code: Code, expression: Expression) -> None:
        match expression:
            case Name():
                self._path(code, expression)
            case Comparison(left=Name(path=name), right=right):
                self._expression(code, expression.left)
                for each in right.items if isinstance(right, ListLiteral) else [right]:
                    if name in self._sections.compared_with:
                        code.mention(each, self._of(self._sections.compared_with[name]))
            case FunctionCall(function=name, arguments=arguments, start=start):
                code.mention(Name(start, start + len(name), name), self._first)
                for each, sections in zip(arguments, self._sections.given_to.get(name, ()), strict=False):
                    if sections:
                        code.mention(each, self._of(sections))
                    else:
                        self._expression(code, each)
            case Assignment(target=target):
                self._path(code, target)
            case _:
                for each in parts_of(expression):
                    self._expression(code, each)

    def _path(self, code: Code, name: Name) -> None:
        first, *rest = name.path.split(".")
        start = name.start + len(first)
        code.mention(Name(name.start, start, first), self._first)
        for number, word in enumerate(rest if first in self._sections.after else ()):
            sections = f"{self._sections.after[first] * (not number)} {self._sections.alone}"
            code.mention(Name(start + 1, start := start + 1 + len(word), word), self._of(sections))
