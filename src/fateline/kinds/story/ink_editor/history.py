"""What saves may know of a story: its names as they have been on disk since the editor opened it."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from fateline.desk.language import Symbol
from fateline.kinds.story.ink.scanner import LETTER
from fateline.kinds.story.ink_editor.files import read_files
from fateline.kinds.story.ink_editor.story import Story

_NEED_TAGS = ("variable", "list", "list item", "ending", "achievement")
"""A build recognises the others by itself."""
_WORD = re.compile(rf"{LETTER}++")
_LEAST_LIKENESS = 0.5
_MOST_COMPARED = 50


class History:
    def __init__(self, main: Path) -> None:
        self._main = main
        self._saved: Story | None = None
        self._names: set[tuple[str, str]] = set()
        self._opened = self._as_saved()
        self.latest: Story | None = None
        """Holding it keeps its sections parsed."""

    def knows(self, symbol: Symbol) -> bool:
        """Whether a game can have been played while it had this name."""
        self._as_saved()
        return (symbol.noun, symbol.name) in self._names

    def renames(self, story: Story) -> dict[Symbol, str]:
        """The symbols that seem to have been renamed by hand with no `was` tag, each with its old name."""
        found: dict[Symbol, str] = {}
        for earlier in dict.fromkeys([self._as_saved(), self._opened]):
            found |= _likely_renames(earlier, story)
        return found

    def successors(self, name: str, story: Story) -> list[Symbol]:
        """The new symbols whose declarations stand where that of a name once did."""
        found = []
        for earlier in dict.fromkeys([self._as_saved(), self._opened]):
            gone, fresh = _missing(earlier, story), _missing(story, earlier)
            changed = {each.name for each in (*gone, *fresh)}
            olds = {(each.noun, _context(earlier, each.span[:2], name, changed)) for each in gone if each.name == name}
            found += [each for each in fresh if (each.noun, _context(story, each.span[:2], each.name, changed)) in olds]
        return list(dict.fromkeys(found))

    def _as_saved(self) -> Story:
        files = read_files(self._main, as_saved=True)
        texts = [(each.path, each.text) for each in files.values()]
        if self._saved is None or texts != [(each.path, each.text) for each in self._saved.files.values()]:
            self._saved = Story(self._main, files)
            self._names |= _names(self._saved)
        return self._saved


def _names(story: Story) -> set[tuple[str, str]]:
    return {(each.noun, each.name) for each in story.declarations}


def _missing(story: Story, other: Story) -> list[Symbol]:
    """Those of one that the other lacks."""
    names = _names(other)
    return [each for each in story.declarations if (each.noun, each.name) not in names]


def _likely_renames(earlier: Story, story: Story) -> Iterator[tuple[Symbol, str]]:
    gone, fresh = _missing(earlier, story), _missing(story, earlier)
    changed = {each.name for each in (*gone, *fresh)}
    declared = {each.old.name.path[-1] for each in story.was_tags}
    gone = [each for each in gone if each.noun in _NEED_TAGS and each.name not in declared][:_MOST_COMPARED]
    fresh = [each for each in fresh if each.noun in _NEED_TAGS][:_MOST_COMPARED]
    if not (gone and fresh):
        return
    before, now = _contexts(earlier, gone, changed), _contexts(story, fresh, changed)
    pairs = [(old, new) for old in gone for new in fresh if old.noun == new.noun]
    likeness = {(a, b): (before[a] & now[b]).total() / (before[a] | now[b]).total() for a, b in pairs}
    taken: set[Symbol] = set()
    for old, new in sorted(pairs, key=lambda pair: -likeness[pair]):
        if likeness[old, new] >= _LEAST_LIKENESS and taken.isdisjoint((old, new)):
            taken.update((old, new))
            yield new, old.name


def _contexts(story: Story, symbols: list[Symbol], changed: set[str]) -> dict[Symbol, Counter[str]]:
    contexts = {each: Counter[str]() for each in symbols}
    for mention in story.mentions:
        if (symbol := mention.symbols[-1]) is not None and symbol in contexts:
            contexts[symbol][_context(story, (mention.file.path, mention.line), symbol.name, changed)] += 1
    return contexts


def _context(story: Story, place: tuple[str, int], name: str, changed: set[str]) -> str:
    """A line without the names that may have changed."""
    line = story.files[place[0]].line(place[1]).partition("//")[0]
    return "".join(
        _WORD.sub(lambda word: "@" if word[0] == name else "?" if word[0] in changed else word[0], line).split()
    )
