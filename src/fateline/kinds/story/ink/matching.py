"""Finds which entry of the lock file each part of an edited story used to be, from the surest signs to the weakest."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from difflib import SequenceMatcher

from fateline.kinds.story.ink.lock_file import Entry

_ALIKE = 0.6
_MAX_COMPARISONS = 100_000

_Sign = Callable[[list[Entry], int], Hashable | None]


class Matcher:
    def __init__(self, old: list[Entry], new: list[Entry]) -> None:
        self.pairs: dict[int, int] = {}
        """Index in `new` to index in `old`."""
        self._old, self._new = old, new
        self._comparisons = 0
        self._by(lambda es, n: (es[n].within, es[n].label) if es[n].label else None)
        self._by(lambda es, n: (es[n].within, es[n].text, es[n].near, _text(es, n - 1), _text(es, n + 1)))
        self._by(lambda es, n: (es[n].within, es[n].text, es[n].near, _text(es, n + 1)))
        self._by(lambda es, n: (es[n].within, es[n].text, es[n].near, _text(es, n - 1)))
        self._by(lambda es, n: (es[n].within, es[n].text, es[n].near))
        self._by(lambda es, n: (es[n].text, es[n].near) if es[n].near else None)
        self._by(lambda es, n: None if es[n].gone else (es[n].within, es[n].text))
        self._by(lambda es, n: None if es[n].gone else es[n].text)
        self._by_what_follows()
        self._by_likeness()
        self._by_position()

    def _unmatched(self) -> tuple[list[int], list[int]]:
        taken = set(self.pairs.values())
        return [n for n in range(len(self._old)) if n not in taken], [
            n for n in range(len(self._new)) if n not in self.pairs
        ]

    def _by(self, sign: _Sign) -> None:
        """Pair, in order, the entries that have the same sign."""
        olds, news = self._unmatched()
        waiting: dict[Hashable, list[int]] = defaultdict(list)
        for index in reversed(olds):
            waiting[sign(self._old, index)].append(index)
        waiting.pop(None, None)
        for index in news:
            if found := waiting.get(sign(self._new, index)):
                self.pairs[index] = found.pop()

    def _by_what_follows(self) -> None:
        counts = [Counter((e.within, e.near) for e in entries if not e.gone) for entries in (self._old, self._new)]

        def sign(entries: list[Entry], index: int) -> Hashable | None:
            key = entries[index].within, entries[index].near
            return key if key[1] and not entries[index].gone and counts[0][key] == counts[1][key] == 1 else None

        self._by(sign)

    def _by_likeness(self) -> None:
        olds, news = self._unmatched()
        within: dict[str, list[int]] = defaultdict(list)
        for index in olds:
            within[self._old[index].within] += [] if self._old[index].gone else [index]
        scores = []
        for index in news:
            candidates = within[self._new[index].within]
            self._comparisons += len(candidates)
            matcher = SequenceMatcher(None, b=_words(self._new[index]), autojunk=False)
            for other in candidates if self._comparisons <= _MAX_COMPARISONS else ():
                matcher.set_seq1(_words(self._old[other]))
                if matcher.quick_ratio() >= _ALIKE and (score := matcher.ratio()) >= _ALIKE:
                    scores.append((-score, index, other))
        taken: set[int] = set()
        for _, index, other in sorted(scores):
            if index not in self.pairs and other not in taken:
                self.pairs[index] = other
                taken.add(other)

    def _by_position(self) -> None:
        """Entries that were wholly rewritten, one for one, after the same neighbour."""
        olds = _runs(self._old, {index: index for index in self.pairs.values()})
        for key, run in _runs(self._new, self.pairs).items():
            if len(olds.get(key, ())) == len(run):
                self.pairs.update(zip(run, olds[key], strict=True))


def _runs(entries: list[Entry], known: dict[int, int]) -> dict[tuple[str, int], list[int]]:
    runs: dict[tuple[str, int], list[int]] = defaultdict(list)
    last: dict[str, int] = {}
    for index, entry in enumerate(entries):
        if index in known:
            last[entry.within] = known[index]
        elif not entry.gone:
            runs[entry.within, last.get(entry.within, -1)].append(index)
    return runs


def _text(entries: list[Entry], index: int) -> str:
    return entries[index].text if 0 <= index < len(entries) and not entries[index].gone else ""


def _words(entry: Entry) -> list[str]:
    return "".join(each if each.isalnum() else " " for each in entry.text.casefold()).split()
