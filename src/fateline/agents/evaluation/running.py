"""Playing every trial. Built-in minds share the cores. Models are called from this process, which has the keys."""

import asyncio
import multiprocessing
import signal
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from functools import cache

import msgspec

from fateline.agents.evaluation.trials import PlainIds, Run, Terms, Trial, play
from fateline.agents.minds import BUILT_IN, built_in_mind
from fateline.agents.observation import Mind
from fateline.content.garbage_collection import collect_less
from fateline.content.registry import Registry, load_registry
from fateline.core.campaign import Campaign
from fateline.core.engine import PureEngine

_ALONE_SECONDS = 1.0
"""Starting a worker takes about as long as this, so a short evaluation starts none."""
_BATCHES_PER_WORKER = 64
_FAILURES_BEFORE_GIVING_UP = 3

Record = Callable[[Run], None]
MindFactory = Callable[..., Mind]
"""Takes a mind's name, and by keyword its `seed` and optionally its `script`."""

_documents: dict[str, bytes] = {}
"""In a worker, the games by id."""


def evaluate(
    campaigns: Sequence[Campaign],
    minds: Sequence[str],
    seeds: int,
    terms: Terms,
    create_mind: MindFactory,
    workers: int,
    progress: Callable[[int, int], None] | None = None,
) -> list[Run]:
    """Every run, by game, mind and number. Raises `ValueError`, before any play, for a mind that can't be made."""
    for name in minds:
        create_mind(name, seed="", script=terms.script)
    terms.folder.mkdir(parents=True, exist_ok=True)
    trials = [Trial(mind, campaign.id, n) for campaign in campaigns for mind in minds for n in range(1, seeds + 1)]
    runs: dict[Trial, Run] = {}

    def record(run: Run) -> None:
        runs[Trial(run.mind, run.game, run.number)] = run
        if progress:
            progress(len(runs), len(trials))

    engine = PureEngine(Registry.of(campaigns), ids=PlainIds())
    waiting = deque(trial for trial in trials if trial.mind in BUILT_IN)
    asyncio.run(_play_here(engine, waiting, terms, record, None if workers == 1 else _ALONE_SECONDS))
    if waiting:
        _play_in_workers(campaigns, list(waiting), terms, record, workers)
    asking = deque(trial for trial in trials if trial.mind not in BUILT_IN)
    asyncio.run(_ask_models(engine, asking, terms, record, create_mind, workers))
    return [runs[trial] for trial in trials]


async def _play_here(
    engine: PureEngine, waiting: deque[Trial], terms: Terms, record: Record, seconds: float | None = None
) -> None:
    began = time.monotonic()
    while waiting and (seconds is None or time.monotonic() < began + seconds):
        trial = waiting.popleft()
        record(await play(engine, trial, built_in_mind(trial.mind, trial.mind_seed, terms.script), terms))
        await asyncio.sleep(0)  # Ctrl-C arrives as a cancellation, and a game may never wait.


def _play_in_workers(
    campaigns: Sequence[Campaign], trials: list[Trial], terms: Terms, record: Record, workers: int
) -> None:
    documents = {campaign.id: msgspec.json.encode(campaign.document) for campaign in campaigns}
    stride = min(len(trials), workers * _BATCHES_PER_WORKER)
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(min(workers, stride), context, _start_worker, (documents,))
    try:
        # Workers inherit this, so that Ctrl-C gets no traceback from one that is still importing.
        _hold_interrupts(True)
        try:
            batches = [pool.submit(_batch, trials[offset::stride], terms) for offset in range(stride)]
        finally:
            _hold_interrupts(False)
        for batch in as_completed(batches):
            for run in batch.result():
                record(run)
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(documents: dict[str, bytes]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _hold_interrupts(False)
    collect_less()
    _documents.update(documents)


def _hold_interrupts(hold: bool) -> None:
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_BLOCK if hold else signal.SIG_UNBLOCK, [signal.SIGINT])


@cache
def _worker_engine() -> PureEngine:
    return PureEngine(load_registry([msgspec.json.decode(each) for each in _documents.values()]), ids=PlainIds())


def _batch(trials: list[Trial], terms: Terms) -> list[Run]:
    runs: list[Run] = []
    asyncio.run(_play_here(_worker_engine(), deque(trials), terms, runs.append))
    return runs


async def _ask_models(
    engine: PureEngine, waiting: deque[Trial], terms: Terms, record: Record, create_mind: MindFactory, workers: int
) -> None:
    """A model that has never answered is given up on, so that a wrong address or key costs little time."""
    silences: dict[str, list[Run]] = {trial.mind: [] for trial in waiting}

    async def work() -> None:
        while waiting:
            trial = waiting.popleft()
            run = await play(engine, trial, create_mind(trial.mind, seed=trial.mind_seed), terms)
            record(run)
            if run.moves or run.illegal_moves:
                silences.pop(trial.mind, None)
            elif run.failed and trial.mind in silences:
                silences[trial.mind].append(run)
                if len(silences[trial.mind]) >= _FAILURES_BEFORE_GIVING_UP:
                    raise ValueError(f"{trial.mind} does not answer. {run.stopped}")

    await asyncio.gather(*(work() for _ in range(min(workers, len(waiting)))))
