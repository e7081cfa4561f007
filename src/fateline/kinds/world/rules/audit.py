"""Audit rows. A batch of ticks reports each value once, however often it changed."""

from fateline.core.canonical import Scalar
from fateline.core.results import Change


def shown(path: str, reason: str, value: Scalar, previous: Scalar | None = None) -> Change:
    """A row that the player may see."""
    return Change(path, "set", value, reason, True, previous)


def hidden(path: str, reason: str, value: Scalar, previous: Scalar | None = None) -> Change:
    """A row that only the host may see."""
    return Change(path, "set", value, reason, False, previous)


class Audit:
    """Keeps one row for each path and reason: the first `previous` and the last `value`."""

    def __init__(self) -> None:
        self._rows: dict[tuple[str, str], tuple[int, Change, Change]] = {}

    def record(self, system: int, row: Change) -> None:
        key = (row.path, row.reason)
        earlier = self._rows.get(key)
        self._rows[key] = (min(system, earlier[0]), earlier[1], row) if earlier else (system, row, row)

    def rows(self) -> list[Change]:
        ordered = sorted(self._rows.items(), key=lambda item: (item[1][0], item[0]))
        return [
            Change(last.path, "set", last.value, last.reason, last.visible, first.previous)
            for _, (_, first, last) in ordered
            if first.previous != last.value
        ]
