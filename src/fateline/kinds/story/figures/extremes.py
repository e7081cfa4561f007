"""The shortest and the longest playthrough.

Games with the same future are one vertex of a graph, whose edges are moves that were played. So every path to the end
is a real playthrough, and a circle on one can be gone round any number of times. Beams of growing width fill the graph
in, towards few words and towards many, until it has the answers or the work is used up.
"""

import heapq
import math
import random
from collections.abc import Hashable, Iterable, Iterator
from itertools import takewhile
from typing import Any, Literal, NamedTuple, TypeAlias

from fateline.kinds.story.figures.reader import Dice, Reader, Reading
from fateline.kinds.story.figures.sampling import most_moves, random_move
from fateline.kinds.story.prover.playing import ForcedContext
from fateline.kinds.story.prover.results import Witness
from fateline.kinds.story.rules.traversal import closure, components

Certainty: TypeAlias = Literal["exact", "found", "unbounded"]

_START, _END = 0, 1
_WIDENING = 4
_LAPS_PER_WIDTH = 6
_OUTCOMES_PER_WIDTH = 8
_SAMPLED_OUTCOMES = 3
_WALKS = 8
_MOST_VERTICES = 300_000


class Extreme(NamedTuple):
    """`found` is the best that was played, which another may beat. Without `words`, no game was seen to end."""

    words: int | None
    certainty: Certainty


def extremes(reader: Reader, work: int, known: Iterable[Witness] = ()) -> tuple[Extreme, Extreme]:
    """`known` are routes to endings, which a search might not find by itself."""
    games, width = _Games(reader, reader.work + work), 1
    for witness in takewhile(lambda _: games.has_time, known):
        games.follow(witness)
    games.wander(reader.work + work // 4)
    shortest, longest = games.shortest(), games.longest()
    while games.has_time and "found" in (shortest.certainty, longest.certainty):
        if shortest.certainty == "found":
            games.beam(width, 1, math.inf if shortest.words is None else shortest.words)
        if longest.certainty == "found":
            games.beam(width, -1, math.inf)
            longest = games.longest()
        shortest, width = games.shortest(), width * _WIDENING
    if reader.heeds_typing:
        shortest = Extreme(shortest.words, "found")
        longest = longest if longest.certainty == "unbounded" else Extreme(longest.words, "found")
    return shortest, longest


class _Games:
    def __init__(self, reader: Reader, limit: int) -> None:
        self._reader, self._limit = reader, limit
        self._chance = random.Random(0)
        self._numbers: dict[Hashable, int] = {}
        self._stages = [(-1, 0), (0, 0)]
        self._edges: list[dict[int, tuple[int, int]]] = [{}, {}]
        """To each successor, the fewest and the most words of a move."""
        self._open: dict[int, tuple[Any, int]] = {_START: (None, 0)}
        """The vertices that may have other edges, each with its state and the outcomes of a move that were allowed."""

    @property
    def has_time(self) -> bool:
        return self._reader.work < self._limit and len(self._edges) < _MOST_VERTICES

    def follow(self, witness: Witness) -> None:
        vertex, state = _START, None
        for move in takewhile(lambda each: not each.text, witness.moves):
            choices = [None] if state is None else [e for e in self._reader.choices(state) if e.id == move.choice]
            if not choices or not (reading := self._reader.read(state, choices[0], ForcedContext(move).rng)):
                return
            vertex, state = self._add(vertex, reading)
            if vertex == _END:
                return

    def wander(self, limit: int) -> None:
        """Random games give the graph its first paths, and most of its circles."""
        reader = self._reader
        for _ in range(_WALKS):
            vertex, state = _START, None
            for _ in range(most_moves(reader)):
                if vertex == _END or reader.work > limit or not (move := random_move(reader, state, self._chance)):
                    break
                vertex, state = self._add(vertex, move[1])

    def beam(self, width: int, sign: int, bound: float) -> None:
        """Go on from the games with the fewest words at each menu, or with a negative sign the most, below a bound."""
        queue, waiting = [(-1, 0, 0)], {(-1, 0, 0): {_START: 0}}
        done: dict[int, int] = {}

        def is_new(vertex: int, words: int) -> bool:
            return words < bound and (vertex not in done or (sign > 0 and words < done[vertex]))

        while queue and self.has_time:
            loop, lap, position = place = heapq.heappop(queue)
            here = sorted((sign * words, each) for each, words in waiting.pop(place).items() if is_new(each, words))
            for signed, vertex in here[:width]:
                words = done[vertex] = abs(signed)
                self._expand(vertex, width * _OUTCOMES_PER_WIDTH)
                self._reader.work += 3 * len(self._edges[vertex])
                for other, span in self._edges[vertex].items():
                    total, (next_loop, next_position) = words + span[sign < 0], self._stages[other]
                    if other == _END:
                        bound = min(bound, total) if sign > 0 else bound
                        continue
                    onward = (next_loop, 0, next_position)
                    if next_loop <= loop:
                        onward = (loop, lap + (next_position <= position), next_position)
                    if onward[1] <= width * _LAPS_PER_WIDTH and is_new(other, total):
                        if onward not in waiting:
                            heapq.heappush(queue, onward)
                        there = waiting.setdefault(onward, {})
                        there[other] = sign * min(sign * total, sign * there.get(other, total))

    def shortest(self) -> Extreme:
        queue, done, nearest_open = [(0, _START)], set[int](), math.inf
        while queue:
            words, vertex = heapq.heappop(queue)
            if vertex == _END:
                return Extreme(words, "exact" if words <= nearest_open else "found")
            if vertex not in done:
                done.add(vertex)
                self._reader.work += 1 + len(self._edges[vertex])
                nearest_open = min(nearest_open, words if vertex in self._open else math.inf)
                for other, (fewest, _) in self._edges[vertex].items():
                    heapq.heappush(queue, (words + fewest, other))
        return Extreme(None, "exact" if nearest_open == math.inf else "found")

    def longest(self) -> Extreme:
        edges, before = self._edges, [list[int]() for _ in self._edges]
        for vertex, onward in enumerate(edges):
            for other in onward:
                before[other].append(vertex)
        ending = closure([_END], before.__getitem__)
        self._reader.work += len(edges) + 6 * len(ending)
        most: dict[int, int] = {}
        for group in reversed(components([_START] * (_START in ending), lambda v: edges[v].keys() & ending)):
            moves = [(other, span[1]) for vertex in group for other, span in edges[vertex].items() if other in ending]
            if any(words and other not in most for other, words in moves):
                return Extreme(None, "unbounded")
            most |= dict.fromkeys(
                group, max((words + most[other] for other, words in moves if other in most), default=0)
            )
        return Extreme(most.get(_START), "found" if self._open else "exact")

    def _expand(self, vertex: int, allowed: int) -> None:
        if vertex not in self._open or self._open[vertex][1] >= allowed or not self.has_time:
            return
        state, is_whole = self._open[vertex][0], True
        for choice in [None] if state is None else self._reader.choices(state):
            for reading in self._outcomes(state, choice, allowed):
                if reading is None:
                    is_whole = False
                else:
                    self._add(vertex, reading)
        if is_whole:
            del self._open[vertex]
        else:
            self._open[vertex] = state, allowed

    def _outcomes(self, state: Any, choice: Any, allowed: int) -> Iterator[Reading | None]:
        """One for each way that the dice can fall. If there are too many, a few of them and None."""
        script: list[int] = []
        for _ in range(allowed):
            if reading := self._reader.read(state, choice, dice := Dice(script)):
                yield reading
            drawn = dice.drawn
            if math.prod(bound for _, bound in drawn[:64]) > allowed and any(v + 1 < bound for v, bound in drawn):
                break
            while drawn and drawn[-1][0] + 1 == drawn[-1][1]:
                drawn.pop()
            if not drawn:
                return
            if not self.has_time:
                break
            script = [value for value, _ in drawn]
            script[-1] += 1
        for _ in range(_SAMPLED_OUTCOMES):
            if reading := self._reader.read(state, choice, Dice(chance=self._chance)):
                yield reading
        yield None

    def _add(self, vertex: int, reading: Reading) -> tuple[int, Any]:
        other, state = _END, None
        if reading.ending is None:
            key, state, stage = self._reader.likeness(reading.state)
            if (other := self._numbers.setdefault(key, len(self._edges))) == len(self._edges):
                self._edges.append({})
                self._stages.append(stage)
                self._open[other] = state, 0
        fewest, most = self._edges[vertex].get(other, (reading.words, reading.words))
        self._edges[vertex][other] = min(fewest, reading.words), max(most, reading.words)
        return other, state
