"""The summed results of a playtest. Tallies add up exactly, so the result is the same on any number of cores."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from fateline.agents.playtest.tester import Item, Tester
from fateline.core.canonical import Json
from fateline.replay.fixtures import Fixture

_BARS = "▁▂▃▄▅▆▇█"
_CHART_WIDTH = 60
_LISTED = 12


class Failure(NamedTuple):
    """`code` is `crash`, `stuck` or the code of a rejection. The fixture is the shortest game that shows it."""

    code: str
    message: str
    fixture: Fixture

    @property
    def rank(self) -> tuple[int, str]:
        return len(self.fixture.submissions), self.fixture.name


@dataclass
class Tally:
    """The games of one player. The counters count games, except `totals`, which sums each measure by period."""

    outcomes: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By ending and verdict. A game that has neither is `unfinished` or `failed`."""
    lengths: Counter[int] = field(default_factory=Counter)
    seen: Counter[Item] = field(default_factory=Counter)
    causes: Counter[str] = field(default_factory=Counter)
    totals: Counter[tuple[str, int]] = field(default_factory=Counter)
    samples: Counter[tuple[str, int]] = field(default_factory=Counter)
    failed: Counter[str] = field(default_factory=Counter)
    failures: dict[str, Failure] = field(default_factory=dict)

    @property
    def games(self) -> int:
        return self.outcomes.total()

    def add_failure(self, failure: Failure) -> None:
        """Keeps the shortest game for each message."""
        kept = self.failures.get(failure.message, failure)
        self.failures[failure.message] = min(kept, failure, key=lambda each: each.rank)

    def add(self, other: "Tally") -> None:
        for name, counter in vars(self).items():
            if isinstance(counter, Counter):
                counter.update(getattr(other, name))
        for failure in other.failures.values():
            self.add_failure(failure)

    def data(self, tester: Tester) -> dict[str, Json]:
        never: dict[str, list[str]] = {category: [] for category, _ in tester.content()}
        for category, name in sorted(set(tester.content()) - self.seen.keys()):
            never[category].append(name)
        charts: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for (name, period), count in sorted(self.samples.items()):
            charts[name].append((period, round(self.totals[name, period] / count, 2)))
        verdicts = Counter[str]()
        for (_, verdict), count in self.outcomes.items():
            verdicts[verdict] += count
        return {
            "games": self.games,
            "endings": [
                {"ending": ending or None, "verdict": verdict, "games": count, "share": count / self.games}
                for (ending, verdict), count in sorted(self.outcomes.items(), key=lambda each: (-each[1], each[0]))
            ],
            "verdicts": dict(sorted(verdicts.items())),
            "lengths": self._lengths(),
            "neverSeen": never,
            "causesOfLoss": dict(sorted(self.causes.items(), key=lambda each: (-each[1], each[0]))),
            "charts": dict(charts),
            "failures": [
                {"code": each.code, "message": each.message, "games": self.failed[message], "fixture": each.fixture}
                for message, each in sorted(self.failures.items())
            ],
        }

    def _lengths(self) -> dict[str, float]:
        lengths = sorted(self.lengths)
        so_far = list(zip(lengths, accumulate(self.lengths[each] for each in lengths), strict=True))
        median, p90 = (next(each for each, count in so_far if count >= part * self.games) for part in (0.5, 0.9))
        mean = round(sum(length * count for length, count in self.lengths.items()) / self.games, 2)
        return {"min": lengths[0], "median": median, "p90": p90, "max": lengths[-1], "mean": mean}


def described(player: str, data: Json, period: str) -> Iterator[str]:
    """A tally's `data` as lines of text, without its failures."""
    yield f"{data['games']:,} game{'s' * (data['games'] != 1)} by the {player} player:"
    for each in data["endings"]:
        name = f"{each['ending']} ({each['verdict']})" if each["ending"] else each["verdict"]
        yield f"  {each['share']:6.1%}  {name}"
    yield "  Moves: {min} at least, {median} in the median game, {p90} at the 90th percentile, {max} at most.".format(
        **data["lengths"]
    )
    if causes := data["causesOfLoss"]:
        yield f"  Lost to: {_listed([f'{cause} ({games})' for cause, games in causes.items()])}"
    for category, names in data["neverSeen"].items():
        if names:
            yield f"  Never seen, {len(names)} of the {category}: {_listed(names)}"
    for name, points in data["charts"].items():
        means = [mean for _, mean in points]
        span = f"{period} {points[0][0]} to {points[-1][0]}, mean {min(means):g} to {max(means):g}"
        yield f"  {''.join(_bars(means))}  {name} ({span})"


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_LISTED]) + (", …" if len(names) > _LISTED else "")


def _bars(values: list[float]) -> Iterable[str]:
    low, spread = min(values), max(values) - min(values) or 1
    stride = -(-len(values) // _CHART_WIDTH)
    return (_BARS[round((value - low) / spread * (len(_BARS) - 1))] for value in values[::stride])
