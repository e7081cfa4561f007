"""Walks the structs of content, so that validation and compilation need no list of where each type may occur."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, TypeAlias

from msgspec import Struct
from msgspec.structs import asdict

from fateline.core.canonical import Trail
from fateline.core.conditions import Condition

Node: TypeAlias = tuple[Any, Trail]


@cache
def field_names(shape: type[Struct]) -> dict[str, str]:
    """The attribute behind each field, by the field's name on the wire."""
    return dict(zip(shape.__struct_encode_fields__, shape.__struct_fields__, strict=True))


def walk(value: object, trail: Trail) -> Iterator[Node]:
    """Every struct in `value`, parents first. It does not descend into conditions."""
    if isinstance(value, tuple):
        for index, item in enumerate(value):
            yield from walk(item, (*trail, index))
    elif isinstance(value, Struct):
        yield value, trail
        if not isinstance(value, Condition):
            for name, attribute in field_names(type(value)).items():
                if isinstance(part := getattr(value, attribute), tuple | Struct):
                    yield from walk(part, (*trail, name))


def with_conditions(value: Any, convert: Callable[[Condition], Condition]) -> Any:
    """A copy of `value` with each of its conditions converted."""
    if isinstance(value, Condition):
        return convert(value)
    if isinstance(value, tuple):
        return tuple([with_conditions(item, convert) for item in value])
    if isinstance(value, Struct):
        return type(value)(**{name: with_conditions(part, convert) for name, part in asdict(value).items()})
    return value
