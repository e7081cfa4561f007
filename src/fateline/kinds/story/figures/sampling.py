"""Games of random choices: how long they are, and what they see."""

import random
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from fateline.kinds.story.figures.reader import Dice, Option, Reader, Reading

_FEWEST_GAMES, _MOST_GAMES = 3, 200
_LEAST_MOVES = 2_000
"""A game is given up after this many moves, or more in a large story."""


@dataclass
class Sample:
    """The counters count games."""

    games: int = 0
    lengths: list[int] = field(default_factory=list)
    """The words of each game that came to an ending."""
    unfinished: list[int] = field(default_factory=list)
    """The words so far of each that was given up."""
    seen: Counter[str] = field(default_factory=Counter)
    endings: Counter[str] = field(default_factory=Counter)

    def share(self, *names: str) -> float | None:
        return round(max(self.seen[each] for each in names) / self.games, 4) if self.games else None


def sample(reader: Reader, games: int | None, work: int) -> Sample:
    """Without a number of games, as many as that much work allows."""
    found, limit = Sample(), reader.work + work
    while found.games < (_MOST_GAMES if games is None else games):
        if games is None and found.games >= _FEWEST_GAMES and reader.work > limit:
            break
        _play(reader, random.Random(found.games), found, reader.work + work)
        found.games += 1
    return found


def random_move(reader: Reader, state: Any, chance: random.Random) -> tuple[Option | None, Reading] | None:
    """An open choice that is not refused, and what it leads to."""
    choices: list[Option | None] = [None] if state is None else [*reader.choices(state)]
    while choices:
        choice = choices.pop(chance.randrange(len(choices)))
        if (reading := reader.read(state, choice, Dice(chance=chance))) is not None:
            return choice, reading
    return None


def most_moves(reader: Reader) -> int:
    return max(_LEAST_MOVES, 2 * reader.size)


def _play(reader: Reader, chance: random.Random, found: Sample, limit: int) -> None:
    state, words, taken = None, 0, []
    while (move := random_move(reader, state, chance)) is not None:
        choice, reading = move
        state, words = reading.state, words + reading.words
        taken.append(choice)
        if reading.ending is not None:
            found.lengths.append(words)
            found.endings[reading.ending] += 1
            break
        if len(taken) > most_moves(reader) or reader.work > limit:
            found.unfinished.append(words)
            break
    if state is not None:
        found.seen.update(reader.seen(state, filter(None, taken)))
