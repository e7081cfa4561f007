"""Aligns the parts of one sort in two versions of a story, from the surest signs to the weakest.

What is unmistakable is paired first, wherever it stands. Those pairs cut both versions into short runs, which are
aligned in order, as in a diff. Nothing is guessed: parts that cannot be told apart are paired only if they are as many
as before.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import TypeAlias

from fateline.kinds.story.rules.matching.evidence import ALIKE, Evidence, texts_of
from fateline.kinds.story.rules.matching.parts import EFFECT, Part, Sort, prose_before

_Sign: TypeAlias = Callable[[Part], Hashable | None]
_Run: TypeAlias = list[int]

_COMMON = 8
"""A word that more parts share is no lead to any of them."""
_RIVALS = 3
_BAND = 12
_FAMILIAR = 0.4


class Matcher:
    def __init__(
        self, sort: Sort, old: Sequence[Part], new: Sequence[Part], known: Mapping[int, int] | None = None
    ) -> None:
        """`known` are pairs to start from."""
        self.pairs: dict[int, int] = {}
        """Index in `new` to index in `old`."""
        self._sort, self._old, self._new = sort, old, new
        self._taken: set[int] = set()
        self._live = [index for index, part in enumerate(old) if not part.gone]
        self._evidence = Evidence(sort, old, new)
        self._pair((known or {}).values(), known or {})
        self._by_unique(lambda part: (part.within, part.label) if part.label else None)
        self._by_unchanged_flows()
        if len(self.pairs) == len(new) or len(self._taken) == len(old):
            return
        self._by_unique(_whole)
        if sort == "lines":
            self._by_unique(lambda part: (part.within, part.text))
        if sort == "choices":
            self._by_unique(lambda part: (part.within, part.text, part.before) if part.text else None)
            self._by_the_same_beat()
        self._restore(_whole)
        self._by_favourites()
        for olds, news in self._gaps():
            self._align(olds, news)
        self._by_position()
        self._by_what_is_left()
        if sort == "choices" and all(self._unmatched()):
            self._by_touching_up()
            self._by_rewritten_flows()

    def _pair(self, olds: Iterable[int], news: Iterable[int]) -> None:
        for old, new in zip(olds, news, strict=True):
            if old not in self._taken and new not in self.pairs:
                self.pairs[new] = old
                self._taken.add(old)

    def _unmatched(self) -> tuple[_Run, _Run]:
        news = [index for index in range(len(self._new)) if index not in self.pairs]
        return [index for index in self._live if index not in self._taken], news

    def _groups(self, sign: _Sign, olds: Iterable[int], news: Iterable[int]) -> Iterator[tuple[_Run, _Run]]:
        groups: dict[Hashable, tuple[_Run, _Run]] = defaultdict(lambda: ([], []))
        for side, (parts, indexes) in enumerate(((self._old, olds), (self._new, news))):
            for index in indexes:
                groups[sign(parts[index])][side].append(index)
        return (group for key, group in groups.items() if key is not None and all(group))

    def _flows(self) -> Iterator[tuple[_Run, _Run]]:
        return self._groups(lambda part: part.within, self._live, range(len(self._new)))

    def _by_unique(self, sign: _Sign) -> None:
        for olds, news in self._groups(sign, self._live, range(len(self._new))) if all(self._unmatched()) else ():
            if len(olds) == len(news) == 1:
                self._pair(olds, news)

    def _by_unchanged_flows(self) -> None:
        for olds, news in self._flows():
            if [_whole(self._old[each]) for each in olds] == [_whole(self._new[each]) for each in news]:
                self._pair(olds, news)

    def _by_the_same_beat(self) -> None:
        """The only choice after some prose, which does what it did, whatever its words and its knot are now."""
        for olds, news in self._groups(lambda part: prose_before(part)[-1:] or None, self._live, range(len(self._new))):
            old, new = self._old[olds[0]], self._new[news[0]]
            if len(olds) == len(news) == 1 and (bool(old.text), old.body, old.does) == (
                bool(new.text),
                new.body,
                new.does,
            ):
                self._pair(olds, news)

    def _restore(self, sign: _Sign) -> None:
        """A part that was deleted comes back, unless one that is still there looks the same."""
        olds = [index for index in range(len(self._old)) if index not in self._taken]
        for group, news in self._groups(sign, olds, self._unmatched()[1]) if len(self._live) < len(self._old) else ():
            if all(self._old[each].gone for each in group):
                self._pair(group[: len(news)], news[: len(group)])

    def _by_favourites(self) -> None:
        """Pairs that are clearly each other's best, among those that share rare words."""
        olds, news = self._unmatched()
        holders: dict[Hashable, _Run] = defaultdict(list)
        for index in olds if news else ():
            for clue in self._clues(self._old[index]):
                holders[clue].append(index)
        scored = []
        for index in news if olds else ():
            votes: dict[int, float] = defaultdict(float)
            for clue in self._clues(self._new[index]):
                if len(others := holders.get(clue, ())) <= _COMMON:
                    for other in others:
                        votes[other] += 1 / len(others)
            for other in sorted(votes, key=votes.__getitem__, reverse=True)[:_RIVALS]:
                scored.append((self._evidence(self._old[other], self._new[index]), other, index))
        scored.sort(key=lambda each: -each[0].score)
        ranks: dict[tuple[bool, int], list[tuple[float, int, int]]] = defaultdict(list)
        for verdict, old, new in scored:
            for key in ((False, old), (True, new)):
                ranks[key].append((verdict.score, old, new))
        margin = 0.15 if self._sort == "lines" else 0.5
        for verdict, old, new in scored:
            rivals = (
                score
                for score, one, other in (*ranks[False, old][:_COMMON], *ranks[True, new][:_COMMON])
                if (one, other) != (old, new) and one not in self._taken and other not in self.pairs
            )
            if verdict.is_telling and verdict.score - max(rivals, default=0) >= margin:
                self._pair([old], [new])

    def _clues(self, part: Part) -> Iterable[Hashable]:
        clues: list[Hashable] = [(part.within, part.text, None), (part.text, part.does)]
        clues += ((part.text, each, None) for each in part.before or ())
        for role, text in enumerate((part.text, part.body, *(part.before or ()))):
            words, role = self._evidence.like.words(text or ""), min(role, 2)
            clues += [(role, each) for each in (*words, *pairwise(words))]
            clues += [(role, part.within, word) for word in words]
        return dict.fromkeys(clues)

    def _gaps(self) -> Iterator[tuple[_Run, _Run]]:
        """Runs of unmatched parts that follow the same pair or heading, and then runs that precede the same."""
        for step in (1, -1):
            olds = self._runs(self._old, self._live[::step], {index: index for index in self._taken})
            for key, run in self._runs(self._new, range(len(self._new))[::step], self.pairs).items():
                if key in olds:
                    yield olds[key][::step], run[::step]

    def _runs(self, parts: Sequence[Part], order: Iterable[int], known: dict[int, int]) -> dict[int | str, _Run]:
        runs: dict[int | str, _Run] = defaultdict(list)
        anchor: int | str = -1
        flow = None
        for index in order:
            if parts[index].within != flow and parts[index].within in self._evidence.shared_flows:
                anchor = parts[index].within
            flow = parts[index].within
            if index in known:
                anchor = known[index]
            else:
                runs[anchor].append(index)
        return runs

    def _align(self, olds: _Run, news: _Run) -> None:
        """The pairs in order that have most evidence. Of a long run, only those near its diagonal are weighed."""
        for step in (1, -1):
            same = 0
            for old, new in zip(olds[::step], news[::step], strict=False):
                if _whole(self._old[old]) != _whole(self._new[new]):
                    break
                self._pair([old], [new])
                same += 1
            olds, news = olds[::step][same:][::step], news[::step][same:][::step]
        reach = _BAND + min(abs(len(olds) - len(news)), 4 * _BAND)
        rows = []
        for at, old in enumerate(olds):
            middle = at * len(news) // len(olds)
            columns = range(max(0, middle - reach), min(len(news), middle + reach + 1))
            rows.append([(n, self._evidence(self._old[old], self._new[news[n]]).score) for n in columns])
        for row, column in _best_chain(rows, len(news)):
            self._pair([olds[row]], [news[column]])

    def _by_position(self) -> None:
        """Parts whose surroundings were wholly rewritten, one for one between the same neighbours."""
        signs: list[_Sign] = [lambda part: (part.within, part.text)]
        if self._sort == "choices":
            signs += [_unlabelled, lambda part: (part.within, part.does) if part.does else None]
        elif self._sort != "calls":
            signs += [lambda part: (part.within, part.near), lambda part: part.within]
        for sign in signs:
            for gap in self._gaps():
                for olds, news in self._groups(sign, *gap):
                    if len(olds) == len(news) and all(map(self._may_stay, olds, news)):
                        self._pair(olds, news)

    def _may_stay(self, old: int, new: int) -> bool:
        """A call is not the same under another choice, with other words after it."""
        before, now = self._old[old], self._new[new]
        if self._sort != "calls" or before.near == now.near:
            return True
        return bool(before.body) and self._evidence.like(before.body or "", now.body or "") >= ALIKE

    def _by_what_is_left(self) -> None:
        """Parts that were moved or restored, and whose own words are enough to know them by."""
        if self._sort == "choices":
            menus = [Counter((part.within, part.before) for part in parts) for parts in (self._old, self._new)]
            self._by_unique(
                lambda part: (
                    (part.within, part.text)
                    if part.body or part.before is None or any(each[part.within, part.before] > 1 for each in menus)
                    else None
                )
            )
            self._by_unique(lambda part: (_unlabelled(part), part.before) if part.goes or part.does else None)
            self._by_unique(lambda part: part.text if len(self._evidence.like.words(part.text)) > 2 else None)
        elif self._sort == "calls":
            self._by_unique(lambda part: (part.within, part.text, part.near) if part.near else None)
        else:
            self._by_unique(lambda part: (part.within, part.text))
            self._by_unique(lambda part: part.text)
        twins = Counter((part.within, part.text) for part in self._new)
        self._restore(lambda part: (part.within, part.text, part.near) if twins[part.within, part.text] == 1 else None)

    def _by_touching_up(self) -> None:
        """Where much else was reworded too, a choice that stands as before needs only a little of its old words."""
        changed = Counter(
            self._new[new].within for new, old in self.pairs.items() if _differs(self._old[old], self._new[new])
        )
        matched = Counter(self._new[new].within for new in self.pairs)
        is_everywhere = 4 * changed.total() > matched.total()
        for gap in self._gaps():
            for olds, news in self._groups(lambda part: part.within, *gap):
                flow = self._new[news[0]].within
                if len(olds) == len(news) and (is_everywhere or 3 * changed[flow] > matched[flow]):
                    for old, new in zip(olds, news, strict=True):
                        before, now = self._old[old], self._new[new]
                        if self._is_familiar(before, now) and _has_its_logic(before, now):
                            self._pair([old], [new])

    def _is_familiar(self, old: Part, new: Part) -> bool:
        """After prose that nobody touched, its label is not enough: many differ by one word."""
        if old.body and new.body and prose_before(old) == prose_before(new) != ():
            return self._evidence.like(old.body, new.body) >= _FAMILIAR
        return old.body is None or self._own_likeness(old, new) >= _FAMILIAR

    def _own_likeness(self, old: Part, new: Part) -> float:
        like = self._evidence.like
        return max(like(old.text, new.text), like(old.body, new.body) if old.body and new.body else 0)

    def _by_rewritten_flows(self) -> None:
        """Where nearly every word of a knot is new and all else is as it was, its prose was rewritten."""
        for olds, news in self._flows():
            if len(olds) != len(news) or all(each in self.pairs for each in news):
                continue
            before, now = [self._old[each] for each in olds], [self._new[each] for each in news]
            is_in_step = all(self.pairs.get(new, old) == old for old, new in zip(olds, news, strict=True))
            if is_in_step and all(map(_has_its_logic, before, now)):
                texts, others = ({text for part in parts for text in texts_of(part)} for parts in (before, now))
                kept = texts & others
                is_rewritten = 3 * len(kept) < len(texts) and kept.isdisjoint(before[0].before or ())
                if is_rewritten and not self._has_a_stranger(before, now):
                    self._pair(olds, news)

    def _has_a_stranger(self, olds: Sequence[Part], news: Sequence[Part]) -> bool:
        """Whether one part has nothing of the old, while the rest was only touched up."""
        like = self._evidence.like
        own = min(map(self._own_likeness, olds, news))
        leads = [like(*(" ".join(part.before or ()) for part in pair)) for pair in zip(olds, news, strict=True)]
        return own < _FAMILIAR and any(each.before for each in olds) and sum(leads) > 0.7 * len(leads)


def _has_its_logic(old: Part, new: Part) -> bool:
    effects = [[each for each in part.before or () if each.startswith(EFFECT)] for part in (old, new)]
    is_same = old.does in (None, new.does) and old.goes in (None, new.goes) and bool(old.text) == bool(new.text)
    return is_same and (old.before is None or effects[0] == effects[1])


def _whole(part: Part) -> Hashable:
    return part.within, part.text, part.near, part.before, part.body, part.does, part.goes


def _differs(old: Part, new: Part) -> bool:
    return (old.text, old.near, old.body) != (new.text, new.near, new.body)


def _unlabelled(part: Part) -> Hashable:
    return part.within, bool(part.text), part.body, part.does, part.goes


def _best_chain(rows: list[list[tuple[int, float]]], width: int) -> Iterator[tuple[int, int]]:
    """Rows and columns that both rise, with the greatest sum of scores. Of equals, the earliest."""
    links: list[tuple[int, int, int]] = []
    tree = [(0.0, 1)] * (width + 1)  # A Fenwick tree of the best sum before each column, and minus its last link.

    def best(end: int) -> tuple[float, int]:
        found = tree[0]
        while end:
            found, end = max(found, tree[end]), end & (end - 1)
        return found

    for row, cells in enumerate(rows):
        for column, score, (total, link) in [(column, score, best(column)) for column, score in cells if score]:
            at = column + 1
            while at <= width:
                tree[at], at = max(tree[at], (round(total + score, 6), -len(links))), at + (at & -at)
            links.append((row, column, -link))
    last = -best(width)[1]
    while last >= 0:
        row, column, last = links[last]
        yield row, column
