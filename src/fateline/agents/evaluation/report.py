"""An evaluation's report, as data and as a table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

import msgspec

from fateline.agents.evaluation.statistics import Estimate, mean, proportion
from fateline.agents.evaluation.trials import Options, Run
from fateline.core.results import Verdict

_STOPS_SHOWN = 3


class EndingShare(msgspec.Struct, frozen=True):
    """How many games had one ending. `ending` and `verdict` are both None for the games that did not end."""

    ending: str | None
    verdict: Verdict | None
    games: int
    rate: Estimate


class Result(msgspec.Struct, frozen=True, rename="camel"):
    """One mind on one game. `moves` and `illegal_moves` are means per game; the tokens are totals."""

    game: str
    mind: str
    games: int
    win_rate: Estimate
    moves: Estimate
    illegal_moves: Estimate
    endings: list[EndingShare]
    input_tokens: int
    output_tokens: int


class Report(msgspec.Struct, frozen=True):
    seed: str
    sealed: bool
    fixtures: str
    results: list[Result]
    runs: Sequence[Run]


def report_of(runs: Sequence[Run], options: Options) -> Report:
    results = [_result(list(group)) for _, group in groupby(runs, lambda run: (run.game, run.mind))]
    return Report(options.seed, options.sealed, str(options.folder), results, runs)


def table_of(report: Report) -> Iterator[str]:
    rows = [("Game", "Mind", "Games", "Wins", "Moves", "Illegal moves")]
    rows += [
        (each.game, each.mind, f"{each.games:,}", _percent(each.win_rate), _mean(each.moves), _mean(each.illegal_moves))
        for each in report.results
    ]
    yield from _aligned(rows)
    for each in report.results:
        tokens = f" ({each.input_tokens:,} tokens in, {each.output_tokens:,} out)" * bool(each.input_tokens)
        yield f"\n{each.game}, {each.mind}{tokens}"
        yield from _aligned(
            [("", e.ending or "(unfinished)", e.verdict or "", f"{e.games:,}", _percent(e.rate)) for e in each.endings]
        )
        stops = Counter(run.stopped for run in report.runs if (run.game, run.mind) == (each.game, each.mind))
        del stops[None]
        yield from (f"  {count:,} stopped: {why}" for why, count in stops.most_common(_STOPS_SHOWN))
    sealing = "Sealed" if report.sealed else "Unsealed"
    yield f"\nIn brackets: 95% confidence intervals. {sealing}, with --seed {report.seed}"
    yield f"Fixtures: {report.fixtures}"


def _result(runs: list[Run]) -> Result:
    endings = Counter((run.ending, run.verdict) for run in runs)
    ordered = sorted(endings.items(), key=lambda pair: (-pair[1], pair[0][0] or "", pair[0][1] or ""))
    return Result(
        game=runs[0].game,
        mind=runs[0].mind,
        games=len(runs),
        win_rate=proportion(sum(run.verdict == "win" for run in runs), len(runs)),
        moves=mean([run.moves for run in runs]),
        illegal_moves=mean([run.illegal_moves for run in runs]),
        endings=[EndingShare(*ending, count, proportion(count, len(runs))) for ending, count in ordered],
        input_tokens=sum(run.input_tokens for run in runs),
        output_tokens=sum(run.output_tokens for run in runs),
    )


def _percent(rate: Estimate) -> str:
    return f"{rate.value:6.1%} [{rate.low:.1%}, {rate.high:.1%}]"


def _mean(figure: Estimate) -> str:
    return f"{figure.value:.1f}" + ("" if figure.low is None else f" [{figure.low:.1f}, {figure.high:.1f}]")


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
