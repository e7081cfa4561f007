"""Plays batches of games in worker processes, for playtests and evaluations."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from functools import cache
from typing import TypeVar

import msgspec

from fateline.content.garbage_collection import collect_less
from fateline.content.registry import Registry, load_registry
from fateline.core.campaign import Campaign

B = TypeVar("B")
R = TypeVar("R")

_documents: list[bytes] = []
"""In a worker, the games. Compiled content can't be pickled, so each worker compiles its own."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def play_in_workers(
    campaigns: Iterable[Campaign],
    play: Callable[[Registry, B], R],
    batches: Sequence[B],
    workers: int,
    on_result: Callable[[B, R], None],
) -> None:
    """Calls `play` in a worker for each batch, and `on_result` here as each finishes, in any order."""
    documents = [msgspec.json.encode(campaign.document) for campaign in campaigns]
    context = multiprocessing.get_context("spawn")  # Forking is not safe, since the prover leaves threads running.
    pool = ProcessPoolExecutor(min(workers, len(batches)), context, _start_worker, (documents,))
    try:
        # Workers inherit the block, so Ctrl-C prints no traceback from one that is still importing.
        _block_interrupts(True)
        try:
            pending = {pool.submit(_play_batch, play, batch): batch for batch in batches}
        finally:
            _block_interrupts(False)
        for future in as_completed(pending):
            on_result(pending.pop(future), future.result())
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(documents: list[bytes]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _block_interrupts(False)
    collect_less()
    _documents.extend(documents)


def _block_interrupts(block: bool) -> None:
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_BLOCK if block else signal.SIG_UNBLOCK, [signal.SIGINT])


@cache
def _registry() -> Registry:
    return load_registry([msgspec.json.decode(document) for document in _documents])


def _play_batch(play: Callable[[Registry, B], R], batch: B) -> R:
    return play(_registry(), batch)
