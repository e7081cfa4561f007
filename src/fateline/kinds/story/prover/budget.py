"""The time and memory that a proof may use."""

import time
from collections.abc import Callable

from fateline.core.errors import FatelineError

DEFAULT_SECONDS = 60.0
DEFAULT_MEGABYTES = 1024
LEAST_MEGABYTES = 128

_RESERVED_MEGABYTES = 96
"""For the interpreter and the story itself."""
_BYTES_PER_NODE = 64
"""A diagram node with its share of the tables, and as much again for the search's own records."""


class LimitReached(FatelineError):
    """A search ran out of time, memory or depth. The message is the reason that the proof reports."""


class Budget:
    def __init__(self, seconds: float, megabytes: int, on_check: Callable[[], None] | None = None) -> None:
        self.on_check = on_check
        self._deadline = time.monotonic() + seconds
        self._megabytes = megabytes
        self.nodes = min(2**31, (max(megabytes, LEAST_MEGABYTES) - _RESERVED_MEGABYTES) * 2**20 // _BYTES_PER_NODE)
        """The most nodes that a search's diagrams may have."""

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def check(self) -> None:
        if self.on_check is not None:
            self.on_check()
        if time.monotonic() > self._deadline:
            raise LimitReached("timeout")

    def share(self, seconds: float) -> "Budget":
        """A budget with the same memory, and at most `seconds` of the time that is left."""
        return Budget(min(seconds, self.seconds_left), self._megabytes, self.on_check)
