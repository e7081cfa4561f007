"""Typed models from JSON data, reporting every mismatch rather than the first."""

import types
import typing
from functools import cache
from typing import Any, TypeVar

import msgspec

from fateline.core.canonical import Json, Trail
from fateline.core.findings import Report, quoted

T = TypeVar("T")


class Model(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True):
    """An immutable record that is camelCase on the wire and leaves out fields at their default."""


class StrictModel(Model, frozen=True, forbid_unknown_fields=True):
    """A model that refuses unknown fields, so that a misspelt one is not silently ignored."""


def decode(data: Json, shape: type[T], trail: Trail, report: Report, code: str = "invalid_content") -> T | None:
    """`data` as `shape`, or None with each fault reported under `code`."""
    try:
        return msgspec.convert(data, shape)
    except msgspec.ValidationError as error:
        before = report.error_count
        _explain(data, shape, trail, report, code)
        if report.error_count == before:
            report.error(code, trail, _message_for(error, data))
        return None


def _explain(data: Json, shape: Any, trail: Trail, report: Report, code: str) -> None:
    """Report the faults among the parts of `data`. msgspec stops at the first, so each is converted alone."""
    shape = _narrowed(shape, data)
    origin, arguments = typing.get_origin(shape), typing.get_args(shape)
    if isinstance(data, dict) and _is_struct(shape):
        _explain_fields(data, shape, trail, report, code)
    elif isinstance(data, dict) and origin is dict:
        for key, item in data.items():
            decode(item, arguments[1], (*trail, key), report, code)
    elif isinstance(data, list) and (origin is list or (origin is tuple and arguments[-1] is ...)):
        for index, item in enumerate(data):
            decode(item, arguments[0], (*trail, index), report, code)
    elif isinstance(data, str) and origin is typing.Literal:
        allowed = [str(value) for value in arguments]
        hint = report.suggest(data, allowed) or f" Use one of: {', '.join(allowed)}."
        report.error(code, trail, f"{quoted(data)} is not allowed here.{hint}")


def _explain_fields(data: dict[str, Json], shape: Any, trail: Trail, report: Report, code: str) -> None:
    fields, config = _fields(shape), shape.__struct_config__
    for name, field in fields.items():
        if name in data:
            decode(data[name], field.type, (*trail, name), report, code)
        elif field.required:
            report.error(code, trail, f"the field {quoted(name)} is missing.")
    if config.forbid_unknown_fields:
        for name in data:
            if name != config.tag_field:
                report.require(code, (*trail, name), "such field as", name, fields)


def _narrowed(shape: Any, data: Json) -> Any:
    """The one member of a union that `data` is meant to be, where that can be told."""
    if typing.get_origin(shape) is typing.Annotated:
        return _narrowed(typing.get_args(shape)[0], data)
    if typing.get_origin(shape) not in (typing.Union, types.UnionType):
        return shape
    members = [member for member in typing.get_args(shape) if member not in (type(None), msgspec.UnsetType)]
    if len(members) == 1:
        return _narrowed(members[0], data)
    for member in members:
        if isinstance(data, list) and typing.get_origin(member) in (list, tuple):
            return member
        if isinstance(data, dict) and _is_struct(member):
            config = member.__struct_config__
            if config.tag is None or data.get(config.tag_field) == config.tag:
                return member
    return shape


@cache
def _fields(shape: Any) -> dict[str, msgspec.structs.FieldInfo]:
    return {field.encode_name: field for field in msgspec.structs.fields(shape)}


def _is_struct(shape: Any) -> bool:
    return typing.get_origin(shape) is None and isinstance(shape, type) and issubclass(shape, msgspec.Struct)


def _message_for(error: msgspec.ValidationError, data: Json) -> str:
    text = str(error).replace("`", "")
    found = "" if isinstance(data, dict | list) else f" ({quoted(data)})"
    return f"{text[:1].lower()}{text[1:]}{found}."
