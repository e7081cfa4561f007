"""Settings for Python's garbage collector."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_less() -> None:
    """Only for Fateline's own processes. By default the collector runs several times in each turn of a game."""
    gc.set_threshold(20_000, 10, 10)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Building a large game makes no garbage, yet the collector would take more than half of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
