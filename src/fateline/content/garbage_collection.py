"""Making a great many objects at once."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_less() -> None:
    """For a process of our own. By default Python looks for garbage several times in each turn of a game."""
    gc.set_threshold(20_000, 10, 10)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Building a large game makes no garbage, yet searching for some would take more than half of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
