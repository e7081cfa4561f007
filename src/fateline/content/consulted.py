"""Which files and folders a build has asked for, whether or not they were there and whether or not it succeeds."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_paths: ContextVar[set[Path] | None] = ContextVar("consulted", default=None)


@contextmanager
def consulted() -> Iterator[set[Path]]:
    token = _paths.set(paths := set[Path]())
    try:
        yield paths
    finally:
        _paths.reset(token)


def note_consulted(path: Path | str) -> None:
    if (paths := _paths.get()) is not None:
        paths.add(Path(path))
