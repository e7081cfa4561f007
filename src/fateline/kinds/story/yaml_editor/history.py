"""Finds renames that were made by hand, from a story as it is saved and as it was when first seen."""

import functools
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from fateline.authoring.unsaved import unsaved
from fateline.desk.language import Symbol
from fateline.desk.yaml.document import Document
from fateline.desk.yaml.reading import Keys
from fateline.desk.yaml.sources import Sources
from fateline.kinds.story.yaml_editor.stories import Story

_LEAST_SHARED = 0.5


def earlier_versions(file: Path) -> list[Document]:
    return list(dict.fromkeys(filter(None, (_first_seen(file), _saved(file)))))


def undeclared_renames(story: Story, earlier: Iterable[Document]) -> dict[Symbol, str]:
    """The old name of each thing that stands where another did, and is much like it."""
    found: dict[Symbol, str] = {}
    for document in earlier:
        if document is not story.reading.document and (old := _story_in(document)).id == story.id:
            found |= _Comparison(old, story).renames
    return found


def _saved(file: Path) -> Document | None:
    with unsaved({}):
        return Sources().document(file)


_first_seen = functools.lru_cache(maxsize=64)(_saved)


@functools.lru_cache(maxsize=16)
def _story_in(document: Document) -> Story:
    return Story(document, lambda file, name: None)


class _Comparison:
    def __init__(self, old: Story, new: Story) -> None:
        self._old, self._new = old, new
        self.renames: dict[Symbol, str] = {}
        self._old_paths: dict[Keys, Keys] = {}
        self._declared: dict[Keys, set[str]] = defaultdict(set)
        """The former names, by the map that they were in."""
        for slot in new.reading.slots:
            if slot.path[-1] == "was":
                self._declared[slot.path[:-2]].add(slot.leaf.text)
                self._old_paths[slot.path[:-1]] = (*slot.path[:-2], slot.leaf.text)
            elif slot.path[2:3] == ("values_were",) or slot.path[0] in ("dropped", "migrations"):
                self._declared[slot.path[:2] if slot.path[0] == "variables" else ()].add(slot.leaf.text)
        for path, names in list(new.reading.names.items()):
            self._compare(path, names)
        for name, enum in new.enums.items():
            if was := old.enums.get(self._old_path(("variables", name))[-1]):
                pairs = _in_the_same_place(was.slots, enum.values, self._declared["variables", name])
                self.renames.update((enum.values[now], before) for before, now in pairs)

    def _compare(self, path: Keys, names: dict[str, Symbol]) -> None:
        before = self._old.reading.names.get(self._old_path(path), {})
        for was, now in _in_the_same_place(before, names, self._declared[path] | self._declared[()]):
            words, others = _words(self._old, before[was]), _words(self._new, names[now])
            is_inventory = names[now].noun == "variable" and now not in self._new.variables
            if len(words & others) >= _LEAST_SHARED * len(words | others) and not is_inventory:
                self.renames[names[now]] = was
                self._old_paths[*path, now] = (*path, was)

    def _old_path(self, path: Keys) -> Keys:
        old: Keys = ()
        for length, key in enumerate(path, 1):
            is_kept = key in self._old.reading.names.get(old, {})
            old = (*old, key if is_kept else self._old_paths.get(path[:length], path[:length])[-1])
        return old


def _in_the_same_place(old: Collection[str], new: Collection[str], known: set[str]) -> Iterator[tuple[str, str]]:
    gone, added = _by_neighbour(old, new), _by_neighbour(new, old)
    for neighbour, names in gone.items():
        if len(names) == len(added[neighbour]):
            yield from (pair for pair in zip(names, added[neighbour], strict=True) if pair[0] not in known)


def _by_neighbour(names: Iterable[str], others: Collection[str]) -> dict[str, list[str]]:
    """Those that `others` lacks, by the nearest name before them that it has."""
    found: dict[str, list[str]] = defaultdict(list)
    neighbour = ""
    for name in names:
        if name in others:
            neighbour = name
        else:
            found[neighbour].append(name)
    return found


def _words(story: Story, symbol: Symbol) -> set[str]:
    entry = story.reading.entries[symbol]
    return set(re.findall(r"\w+", story.reading.document.text[entry.start : entry.end]))
