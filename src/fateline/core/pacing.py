"""Lets a host pause long work between its steps, and see whose work is whose. No result can depend on either."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import ParamSpec, Protocol, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class Meter(Protocol):
    def metered(self, work: Callable[P, T]) -> Callable[P, T]: ...


PAUSE: ContextVar[Callable[[], None] | None] = ContextVar("pause", default=None)
METER: ContextVar[Meter | None] = ContextVar("meter", default=None)


def give_way() -> None:
    if pause := PAUSE.get():
        pause()


def metered(work: Callable[P, T]) -> Callable[P, T]:
    """`work`, charged to the request that is running now, in whichever thread or callback it is done."""
    return meter.metered(work) if (meter := METER.get()) else work
