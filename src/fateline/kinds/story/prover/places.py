"""From a line of the source to the parts of the document that it was built into."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Generic, TypeAlias, TypeVar

from fateline.core.canonical import Trail
from fateline.core.findings import Finding
from fateline.desk.examination import Place

T = TypeVar("T")
Locate: TypeAlias = Callable[[Finding], Finding]


class ByLine(Generic[T]):
    def __init__(self, marks: Iterable[tuple[Trail, T]], locate: Locate) -> None:
        self._lines: dict[str | None, dict[int, dict[T, None]]] = defaultdict(lambda: defaultdict(dict))
        for trail, thing in marks:
            if (found := locate(Finding("", "", "", "warning", trail))).line is not None:
                self._lines[found.file][found.line][thing] = None

    def on(self, place: Place) -> list[T]:
        return list(self._lines.get(place.file, {}).get(place.line, ()))

    def at_or_above(self, place: Place) -> list[T]:
        """What is on the line or, as for a comment or the rest of a paragraph, on the nearest one above it."""
        above = (line for line in self._lines.get(place.file, ()) if line <= place.line)
        return self.on(Place(place.file, max(above, default=0)))
