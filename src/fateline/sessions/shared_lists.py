"""Lists by name, each of which may begin with the start of another and copy none of it."""

from collections.abc import Iterable
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")


class _Part(NamedTuple, Generic[T]):
    base: "_Part[T] | None"
    shared: int
    own: list[T]


class SharedLists(Generic[T]):
    def __init__(self) -> None:
        self._parts: dict[str, _Part[T]] = {}

    def extend(self, name: str, items: Iterable[T]) -> None:
        if name not in self._parts:
            self._parts[name] = _Part(None, 0, [])
        self._parts[name].own.extend(items)

    def branch(self, name: str, source: str, shared: int) -> None:
        """Put the first `shared` items of `source` in front of the list `name`, which has only its own so far."""
        base = self._parts[source]
        while base.base and base.shared >= shared:
            base = base.base
        self._parts[name] = _Part(base, shared, self._parts[name].own)

    def slice(self, name: str, start: int, stop: int) -> list[T]:
        part: _Part[T] | None = self._parts.get(name)
        runs = []
        while part and start < stop:
            if part.shared < stop:
                runs.append(part.own[max(0, start - part.shared) : stop - part.shared])
            stop, part = min(stop, part.shared), part.base
        return [item for run in reversed(runs) for item in run]
