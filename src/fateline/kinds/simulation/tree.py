"""Walking content, so that validation and compilation need no list of where each shape may occur."""

from collections.abc import Iterator
from functools import cache
from typing import Any, TypeAlias

from msgspec import Struct

from fateline.core.canonical import Trail
from fateline.core.conditions import Condition

Node: TypeAlias = tuple[Any, Trail]


@cache
def field_names(shape: type[Struct]) -> dict[str, str]:
    """The attribute behind each field, by the field's name on the wire."""
    return dict(zip(shape.__struct_encode_fields__, shape.__struct_fields__, strict=True))


def walk(value: object, trail: Trail) -> Iterator[Node]:
    """Every struct in `value`, parents first. A condition counts as one."""
    if isinstance(value, tuple):
        for index, item in enumerate(value):
            yield from walk(item, (*trail, index))
    elif isinstance(value, Struct):
        yield value, trail
        if not isinstance(value, Condition):
            for name, attribute in field_names(type(value)).items():
                if isinstance(part := getattr(value, attribute), tuple | Struct):
                    yield from walk(part, (*trail, name))
