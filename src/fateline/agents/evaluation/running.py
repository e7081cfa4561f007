"""Plays every trial. Built-in minds share the cores. Models are called from this process, which has the keys."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

from fateline.agents.evaluation.trials import FixedIds, Options, Run, Trial, play
from fateline.agents.minds import BUILT_IN, built_in_mind
from fateline.agents.observation import Mind
from fateline.agents.workers import play_in_workers
from fateline.content.registry import Registry
from fateline.core.campaign import Campaign
from fateline.core.engine import PureEngine

_SECONDS_BEFORE_WORKERS = 1.0
"""Starting a worker takes about as long as this, so a short evaluation starts none."""
_BATCHES_PER_WORKER = 64
_FAILURES_BEFORE_GIVING_UP = 3

Record = Callable[[Run], None]
MindFactory = Callable[..., Mind]
"""Takes a mind's name, and by keyword its `seed` and optionally its `script`."""


def evaluate(
    campaigns: Sequence[Campaign],
    minds: Sequence[str],
    seeds: int,
    options: Options,
    create_mind: MindFactory,
    workers: int,
    progress: Callable[[int, int], None] | None = None,
) -> list[Run]:
    """Every run, by game, mind and number. Raises `ValueError`, before any play, for a mind that can't be made."""
    for name in minds:
        create_mind(name, seed="", script=options.script)
    options.folder.mkdir(parents=True, exist_ok=True)
    trials = [Trial(mind, campaign.id, n) for campaign in campaigns for mind in minds for n in range(1, seeds + 1)]
    runs: dict[Trial, Run] = {}

    def record(*finished: Run) -> None:
        runs.update((Trial(run.mind, run.game, run.number), run) for run in finished)
        if progress:
            progress(len(runs), len(trials))

    engine = PureEngine(Registry.of(campaigns), ids=FixedIds())
    waiting = deque(trial for trial in trials if trial.mind in BUILT_IN)
    asyncio.run(_play_here(engine, waiting, options, record, None if workers == 1 else _SECONDS_BEFORE_WORKERS))
    if waiting:
        rest, stride = list(waiting), min(len(waiting), workers * _BATCHES_PER_WORKER)
        batches = [rest[offset::stride] for offset in range(stride)]
        play_in_workers(campaigns, partial(_play_batch, options), batches, workers, lambda _, played: record(*played))
    model_trials = deque(trial for trial in trials if trial.mind not in BUILT_IN)
    asyncio.run(_ask_models(engine, model_trials, options, record, create_mind, workers))
    return [runs[trial] for trial in trials]


async def _play_here(
    engine: PureEngine, waiting: deque[Trial], options: Options, record: Record, seconds: float | None = None
) -> None:
    began = time.monotonic()
    while waiting and (seconds is None or time.monotonic() < began + seconds):
        trial = waiting.popleft()
        record(await play(engine, trial, built_in_mind(trial.mind, trial.mind_seed, options.script), options))
        await asyncio.sleep(0)  # Lets Ctrl-C cancel this task, since a game may never await anything.


def _play_batch(options: Options, registry: Registry, trials: list[Trial]) -> list[Run]:
    runs: list[Run] = []
    asyncio.run(_play_here(PureEngine(registry, ids=FixedIds()), deque(trials), options, runs.append))
    return runs


async def _ask_models(
    engine: PureEngine, waiting: deque[Trial], options: Options, record: Record, create_mind: MindFactory, workers: int
) -> None:
    """Gives up on a model that fails without ever answering, so that a wrong address or key costs little time."""
    failed_runs: dict[str, list[Run]] = {trial.mind: [] for trial in waiting}

    async def work() -> None:
        while waiting:
            trial = waiting.popleft()
            run = await play(engine, trial, create_mind(trial.mind, seed=trial.mind_seed), options)
            record(run)
            if run.moves or run.illegal_moves:
                failed_runs.pop(trial.mind, None)
            elif run.failed and trial.mind in failed_runs:
                failed_runs[trial.mind].append(run)
                if len(failed_runs[trial.mind]) >= _FAILURES_BEFORE_GIVING_UP:
                    raise ValueError(f"{trial.mind} does not answer. {run.stopped}")

    await asyncio.gather(*(work() for _ in range(min(workers, len(waiting)))))
