"""Lets a host pause long work between its steps, so that others get their turn. No result can depend on it."""

from collections.abc import Callable
from contextvars import ContextVar

PAUSE: ContextVar[Callable[[], None] | None] = ContextVar("pause", default=None)


def give_way() -> None:
    if pause := PAUSE.get():
        pause()
