"""A lock file of version 1 does not say what stands around its entries. This works out what can still be known.

It holds the lines in order and the choices in order, but not how the two interleave. The story as it is now shows that,
except around the lines that are new or gone.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from fateline.kinds.story.ink.lock_file import Entry, Lock
from fateline.kinds.story.ink.outline import Outline
from fateline.kinds.story.rules.matching.evidence import ALIKE
from fateline.kinds.story.rules.matching.likeness import Likeness
from fateline.kinds.story.rules.matching.parts import Sort, digest, excerpt, prose_before

_Lead = tuple[str, ...] | None


class Surroundings:
    def __init__(self, lock: Lock, outline: Outline, pairs: Mapping[int, int]) -> None:
        """`pairs` has the index in the lock file of each of the story's lines that it holds."""
        self._lock, self._outline = lock, outline
        things = [outline.thing(node) for node in outline.entries["lines"]]
        said = {outline.thing(node): entry.near for node, entry in outline.entries["choices"].items()}
        # A line may have moved up beside a choice, where it has no entry.
        kept = {at: things[index] for index, at in pairs.items()}
        moved_up = said.keys() - set(things)
        kept |= {at: text for at, each in enumerate(lock.lines) if (text := excerpt(each.text)) in moved_up}
        self._positions: dict[str, list[int]] = defaultdict(list)
        for at, thing in sorted(kept.items()):
            self._positions[thing].append(at)
        nears = {each.near for each in lock.choices if not each.gone}
        digests = {thing: digest(thing) for thing in things} | said
        self._unknown = {thing for thing, near in digests.items() if near not in nears} - self._positions.keys()
        self._unknown -= {excerpt(each.text) for each in lock.choices}
        self._grown = {
            each.within for index, each in enumerate(outline.entries["lines"].values()) if index not in pairs
        }
        self._deleted: dict[str, list[list[int]]] = defaultdict(list)
        """For each knot, the runs of lines that it has lost."""
        for index, line in enumerate(lock.lines):
            if index not in kept and not line.gone:
                runs = self._deleted[line.within]
                runs += [] if runs and runs[-1][-1] == index - 1 else [[]]
                runs[-1].append(index)

    def filled(self, sort: Sort) -> list[Entry]:
        old, new = getattr(self._lock, sort), list(self._outline.entries[sort].values())
        filled = [replace(each, before=None, body=None, does=None, goes=None) for each in old]
        if sort == "choices":
            filled = self._with_bodies(filled, new)
        twins: dict[tuple[str, str], tuple[list[int], list[Entry]]] = defaultdict(lambda: ([], []))
        for index, entry in enumerate(old):
            twins[entry.within, entry.text][0].extend([] if entry.gone else [index])
        flows = {each.within for each in (*old, *self._lock.lines) if not each.gone}
        for entry in new:
            line = self._last_line(entry, -1)
            home = entry.within if entry.within in flows or line is None else self._lock.lines[line].within
            twins[home, entry.text][1].append(entry)
        for (flow, _), (indexes, entries) in twins.items():
            if sort != "calls" or not any(each.near for each in (*entries, *(old[index] for index in indexes))):
                for index, lead in zip(indexes, self._leads(flow, len(indexes), entries), strict=False):
                    filled[index] = replace(filled[index], before=lead)
        for index, now in self._in_steady_flows(sort, old, new):
            filled[index] = replace(filled[index], before=now.before, body=now.body, does=now.does, goes=now.goes)
        return filled

    def _in_steady_flows(self, sort: Sort, old: Sequence[Entry], new: Sequence[Entry]) -> Iterator[tuple[int, Entry]]:
        """The entries of each knot that was at most reworded, with what they are now."""
        like = Likeness((each.text for each in old), (each.text for each in new))
        flows: dict[str, tuple[list[int], list[Entry]]] = defaultdict(lambda: ([], []))
        for index, entry in enumerate(old):
            flows[entry.within][0].extend([] if entry.gone else [index])
        for entry in new:
            flows[entry.within][1].append(entry)
        for flow, (indexes, entries) in flows.items():
            if len(indexes) == len(entries) and flow not in self._grown and flow not in self._deleted:
                pairs = [(old[index], now) for index, now in zip(indexes, entries, strict=True)]
                changed = [(was, now) for was, now in pairs if (was.text, was.near) != (now.text, now.near)]
                has_moved = {(was.text, was.near) for was, _ in changed} & {(now.text, now.near) for _, now in changed}
                if not has_moved and all(
                    was.near == now.near or (sort != "calls" and like(was.text, now.text) >= ALIKE)
                    for was, now in changed
                ):
                    yield from zip(indexes, entries, strict=True)

    def _with_bodies(self, old: Sequence[Entry], new: Sequence[Entry]) -> list[Entry]:
        lines = {digest(each.text): excerpt(each.text) for each in self._lock.lines}
        same = {
            (flow, text, each.near): each for each in new for flow in (each.within, None) for text in (each.text, None)
        }
        filled = []
        for entry in old:
            keys = ((entry.within, entry.text), (entry.within, None), (None, entry.text))
            now = next(filter(None, (same.get((flow, text, entry.near)) for flow, text in keys)), None)
            if not entry.near:
                filled.append(replace(entry, body="", does="", goes=""))
            elif now is not None:
                filled.append(replace(entry, body=now.body, does=now.does, goes=now.goes))
            else:
                filled.append(replace(entry, body=lines.get(entry.near)))
        return filled

    def _leads(self, flow: str, count: int, now: Sequence[Entry]) -> list[_Lead]:
        """What was read before each of a knot's entries that have the same words. Nothing if that is in doubt."""
        places: list[tuple[int, _Lead]] = []
        for entry in now:
            prose = prose_before(entry)
            if not prose or not self._unknown.issuperset(prose):
                previous = places[-1][0] if places else -1
                line = self._last_line(entry, previous)
                places.append((previous if line is None else line, entry.before))
        runs, missing = self._deleted.get(flow, []), count - len(places)
        if missing == len(runs):
            lost = [run[-1] for run in runs]
        elif missing > 0 and (len(runs) == 1 or missing == sum(map(len, runs))):
            lost = [line for run in runs for line in run][-missing:]
        else:
            lost = []
        if len(lost) != missing:
            return [each.before for each in now] if len(now) == count else []
        for line in lost:
            at = next((at for at, (other, _) in enumerate(places) if other > line), len(places))
            places.insert(at, (line, (excerpt(self._lock.lines[line].text),)))
        return [lead for _, lead in places]

    def _last_line(self, entry: Entry, after: int) -> int | None:
        """Where the last line before an entry was. Of several that read the same, the first `after` a place."""
        for thing in reversed(entry.before or ()):
            if positions := self._positions.get(thing):
                return positions[min(bisect_right(positions, after), len(positions) - 1)]
        return None
