"""The value types of a world's source: spans, curves, sizes and lists of ids."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from fateline.authoring.draft import ID
from fateline.authoring.faults import Faults
from fateline.authoring.forms import POSITIVE, WORDS, Cursor, Field, FieldType, blank, cents, table, titled
from fateline.authoring.shapes import Counts, Fields, Integer, ListOf, MapOf, Number, Pattern, Schema, Shape, Word
from fateline.authoring.tree import ListNode, MapNode, Node, Scalar
from fateline.core.canonical import Json

NAMED = {
    "name": Field(WORDS, "text.nameKey", "What the player sees it as. Made from its id if left out.", titled),
    "text": Field(WORDS, "text.descriptionKey", "A sentence or two about it.", blank),
}


def null(cursor: Cursor) -> None:
    """The default of a key that the document must hold even when it is empty."""


def ids(shape: Shape = ID) -> FieldType:
    """One id or several. Their order means nothing, so they are sorted."""

    def lower(items: Any, cursor: Cursor) -> Json:
        names = sorted(set(items))
        for index, name in enumerate(names):
            cursor.inside(name, (index,), items.at(items.index(name)))
        return names

    return FieldType(ListOf(shape, or_one=True), lower)


IDS = ids()
TAGGED = {**NAMED, "tags": Field(IDS, "tags", "Words that guests' tastes can be for.", [])}


@dataclass(frozen=True)
class Span(Shape):
    """`40..90`, or one number for both ends."""

    end: Shape

    def read(self, node: Node, faults: Faults) -> tuple[Any, Any] | None:
        if not isinstance(node, Scalar):
            faults.add("invalid_value", node.position, 'expected a number, or a span such as "40..90".')
            return None
        ends = [self.end.read(Scalar(node.position, part.strip()), faults) for part in node.text.split("..", 1)]
        return None if None in ends else (ends[0], ends[-1])

    def schema(self) -> Schema:
        return {"type": ["number", "string"]}


def span(low: int, high: int) -> Json:
    return {"min": low, "max": high}


SPAN = FieldType(Span(Integer()), lambda ends, cursor: span(*ends))
MONEY_SPAN = FieldType(Span(Number()), lambda ends, cursor: span(cents(ends[0], cursor), cents(ends[1], cursor)))


class Points(Shape):
    """One whole number, or a curve as `{input: output, ...}`."""

    _CURVE = MapOf(Integer(), Pattern(re.compile(r"-?[0-9]{1,12}(?:\.[0-9]{1,2})?"), "a number"))

    def read(self, node: Node, faults: Faults) -> int | Fields | None:
        return self._CURVE.read(node, faults) if isinstance(node, MapNode) else Integer().read(node, faults)

    def schema(self) -> Schema:
        return {"anyOf": [{"type": "integer"}, self._CURVE.schema()]}


def curve(interpolation: str, points: dict[int, int]) -> Json:
    return {"interpolation": interpolation, "points": [{"input": x, "output": y} for x, y in sorted(points.items())]}


def points_of(written: Fields, cursor: Cursor, scale: Callable[[float, Cursor], int] | None = None) -> dict[int, int]:
    if scale is None and any("." in key for key in written):
        cursor.fault("invalid_value", "the inputs of this curve are whole numbers.")
    points = {scale(float(key), cursor) if scale else int(float(key)): output for key, output in written.items()}
    return points or {0: 0}


def _pair(text: str) -> tuple[int, int]:
    first, second = re.findall(r"-?[0-9]+", text)
    return int(first), int(second)


SIZE = FieldType(
    Pattern(re.compile(r"[0-9]{1,6} ?[xX×] ?[0-9]{1,6}"), 'a width and a height, as in "2x1"'),
    lambda text, cursor: dict(zip(("width", "height"), _pair(text), strict=True)),
)


def counts(keys: tuple[str, ...] | None = None) -> FieldType:
    return table(POSITIVE, keys)._replace(shape=Counts(MapOf(POSITIVE.shape, Word(keys) if keys else ID)))


class Positions(Shape):
    """One `[x, y]`, or a list of them."""

    def read(self, node: Node, faults: Faults) -> Any:
        if isinstance(node, ListNode) and node.items and isinstance(node.items[0], Scalar):
            node = ListNode(node.position, [node])
        return ListOf(_Position(), or_one=True).read(node, faults)

    def schema(self) -> Schema:
        return ListOf(_Position(), or_one=True).schema()


class _Position(Shape):
    """`[x, y]`."""

    def read(self, node: Node, faults: Faults) -> dict[str, int] | None:
        before = len(faults.findings)
        numbers = ListOf(Integer()).read(node, faults)
        if numbers is not None and len(numbers) == 2:
            return {"x": numbers[0], "y": numbers[1]}
        if len(faults.findings) == before:
            faults.add("invalid_value", node.position, "expected a column and a row, as in [3, 0].")
        return None

    def schema(self) -> Schema:
        return {"type": "array", "items": {"type": "integer"}, "minItems": 2, "maxItems": 2}
