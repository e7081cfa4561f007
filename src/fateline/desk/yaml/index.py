"""Answers an editor's questions from the readings of a game's files."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Generic, TypeVar

from fateline.content.garbage_collection import collector_paused
from fateline.core.findings import Finding, nearest
from fateline.desk.language import Colour, Completion, Edit, Fix, Refused, Span, Symbol, Token, Use
from fateline.desk.yaml.document import Document, Leaf
from fateline.desk.yaml.edits import scalar
from fateline.desk.yaml.reading import Mention, Term
from fateline.desk.yaml.sources import Sources

ProjectT = TypeVar("ProjectT")

_BETWEEN_LEAVES = re.compile(r"(?<!\S)#.*|[&*][^\s,\[\]{}]+")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"')
_SUGGESTION = re.compile(r' Did you mean "(.*)"\?')
_BARE = re.compile(r"[^\W\d]\w*(?:-\w+)*|[0-9]+")
_ANY_LETTER = "x"


class YamlIndex(Generic[ProjectT]):
    """`read` adds the readings of some games, and of all that they name."""

    @collector_paused()
    def __init__(self, main: Path, read: Callable[[Sources, Sequence[Path]], ProjectT]) -> None:
        self.main, self._read = main, read
        self.sources = Sources()
        self.project = read(self.sources, [main])
        self._readings = self.sources.readings

    @property
    def files(self) -> Collection[str]:
        return self._readings.keys()

    @cached_property
    def symbols(self) -> Sequence[Symbol]:
        return [*(symbol for each in self._readings.values() for symbol in each.symbols), *self.sources.files.values()]

    @cached_property
    def uses(self) -> Sequence[Use]:
        uses: dict[tuple[Span, Symbol], Use] = {}
        for mention in (mention for reading in self._readings.values() for mention in reading.mentions):
            if isinstance(symbol := mention.meaning, Symbol) and (span := span_of(mention)) != symbol.span:
                uses[span, symbol] = Use(span, symbol, mention.role == "write", mention.role == "former")
        return list(uses.values())

    def tokens(self, file: str) -> Iterable[Token]:
        if (reading := self._readings.get(file)) is None:
            return
        document = reading.document
        terms = (
            (each.start, each.end, term.sort) for each in reading.mentions if isinstance(term := each.meaning, Term)
        )
        stretches = {(start, end): colour for start, end, colour in (*_punctuation(document), *terms, *reading.colours)}
        for (start, end), colour in stretches.items():
            span = document.span(start, min(end, document.line_end(start)))
            if span.end_column > span.column:
                yield Token(span.line, span.column, span.end_column - span.column, colour)

    def folds(self, file: str) -> Iterable[tuple[int, int]]:
        if (reading := self._readings.get(file)) is None:
            return ()
        spans = (reading.document.span(entry.key.start, entry.end) for entry in reading.document.entries.values())
        return sorted({(span.line, span.end_line) for span in spans if span.end_line > span.line})

    @collector_paused()
    def complete(self, file: str, line: int, column: int) -> Iterable[Completion]:
        """The text is read again with a letter at the cursor, so that there is a name there even if none is typed."""
        if file not in self._readings:
            return ()
        document = self._readings[file].document
        at = document.offset(line, column)
        typed = document.text[:at] + _ANY_LETTER + document.text[at:]
        self._read(sources := Sources({file: typed}), [self.main])
        mentions = sources.readings[file].mentions if file in sources.readings else ()
        offers: dict[str, Completion] = {}
        for mention in mentions:
            if mention.start <= at < mention.end and mention.role not in ("declaration", "former"):
                first_line, first_column = document.position(mention.start)
                for name, meaning in mention.names.items() if first_line == line else ():
                    if name != mention.text and not _is_given(mention, name):
                        detail = meaning.about or (meaning.noun if isinstance(meaning, Symbol) else "")
                        offers.setdefault(name, Completion(_spelt(mention, name), meaning.sort, first_column, detail))
        return offers.values()

    def rename(self, symbol: Symbol, name: str) -> Iterable[Edit]:
        advice = f'Rename it by hand with "was: {symbol.name}", and mend what the build then reports.'
        raise Refused(f"Not every use of {symbol.name} can be found. {advice}")

    def fixes(self, finding: Finding) -> Iterable[Fix]:
        if (mention := self.unknown_in(finding)) is None:
            return ()
        suggested = _SUGGESTION.search(finding.message)
        names = [name for name in mention.names if not _is_given(mention, name)]
        name = suggested[1] if suggested and suggested[1] in names else nearest(mention.text, names)
        if name is None:
            return ()
        text = name if mention.role == "key" and mention.slot.holder else _spelt(mention, name)
        return [Fix(f'Change to "{name}"', [Edit(span_of(mention), text)])]

    def warnings(self) -> Iterable[Finding]:
        return ()

    def spans_of(self, finding: Finding) -> Sequence[Span]:
        return [span_of(mention)] if (mention := self.unknown_in(finding)) else ()

    def unknown_in(self, finding: Finding) -> Mention | None:
        """The name that a finding quotes and that stands for nothing, nearest to where it was found."""
        if finding.file not in self._readings or finding.line is None:
            return None
        at = self._readings[finding.file].document.offset(finding.line, finding.column or 1)
        quoted = _QUOTED.findall(_SUGGESTION.sub("", finding.message))
        words = {*quoted, *(part for each in quoted for part in re.findall(r"[\w-]+", each))}
        unknown = (each for word in words for each in self._unknown.get((finding.file, word), ()))
        return min(unknown, key=lambda each: (each.end <= at, abs(each.start - at)), default=None)

    @cached_property
    def _unknown(self) -> dict[tuple[str, str], list[Mention]]:
        found: dict[tuple[str, str], list[Mention]] = {}
        for file, reading in self._readings.items():
            for each in reading.mentions:
                if each.role != "former" and each.text not in each.names:
                    found.setdefault((file, each.text), []).append(each)
        return found


def span_of(mention: Mention) -> Span:
    return mention.document.span(mention.start, mention.end)


def _is_given(mention: Mention, name: str) -> bool:
    """Whether the map that the mention is a key of has that key already."""
    holder = mention.slot.holder
    entry = holder.entries.get(name) if holder and mention.text == mention.slot.leaf.text else None
    return entry is not None and entry.holder is holder


def _spelt(mention: Mention, name: str) -> str:
    leaf = mention.slot.leaf
    if mention.role == "key":
        return name if leaf.style or mention.document.text.startswith(":", leaf.end) else f"{name}: "
    if mention.is_bare:
        quote = "'" if leaf.style == '"' else '"'
        return name if _BARE.fullmatch(name) else f"{quote}{name}{quote}"
    is_whole = not leaf.style and mention.text == leaf.text
    return scalar(name) if is_whole and re.search(r"[,:#\[\]{}]", name) else name


def _punctuation(document: Document) -> Iterator[tuple[int, int, Colour]]:
    """Comments, anchors and aliases."""
    done = 0
    for leaf in (*document.leaves, Leaf(0, 0, "", "", len(document.text))):
        for each in _BETWEEN_LEAVES.finditer(document.text, done, leaf.body):
            yield each.start(), each.end(), "comment" if each[0].startswith("#") else "tag"
        done = max(done, leaf.end)
