"""What an extension adds to the host: tools, routes, recovery and closing."""

import json
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from fateline.extensions.errors import ExtensionError
from fateline.extensions.ports import Guard, Receipt

_MAX_ITEMS = 64


@dataclass(frozen=True, slots=True)
class Caller:
    """Who is asking, as the host has authenticated it: the owner, or the mind of one run."""

    is_owner: bool
    player: str | None = None
    run_id: str | None = None


@dataclass(frozen=True, slots=True)
class Tool:
    """Named `ID_something`. `call` gets arguments that fit the JSON Schema, and returns JSON data."""

    name: str
    description: str
    schema: Mapping[str, Any]
    call: Callable[[Mapping[str, Any], Caller], Awaitable[Any]]


@dataclass(frozen=True, slots=True)
class RouteRequest:
    """`body` is the request's JSON, or {} if it has none. Headers are left out, since they hold the owner's token."""

    method: str
    path: str
    query: Mapping[str, str]
    body: Any
    caller: Caller


@dataclass(frozen=True, slots=True, kw_only=True)
class Projection:
    tools: Sequence[Tool] = ()
    paths: Sequence[str] = ()
    """Exact paths under `/v1/games/ext/ID/`."""
    handle: Callable[[RouteRequest], Awaitable[tuple[int, Any]]] | None = None
    """Answers a request to one of the paths with a status and JSON data."""
    recover: Callable[[Receipt, Guard], Awaitable[bool]] | None = None
    """True only on proof that the run has ended. It may stop that run after calling the guard, and never rejoins."""
    close: Callable[[], Awaitable[None]] | None = None


def validated(given: object, extension_id: str) -> Projection:
    """Validate a projection and return a copy."""
    if not isinstance(given, Projection):
        raise _invalid("project_game_extension must return a Projection")
    tools, paths = tuple(given.tools), tuple(given.paths)
    if len(tools) > _MAX_ITEMS or len(paths) > _MAX_ITEMS:
        raise _invalid(f"An extension may have {_MAX_ITEMS} tools and {_MAX_ITEMS} paths")
    tools = tuple(_validated_tool(tool, extension_id) for tool in tools)
    if len({tool.name for tool in tools}) < len(tools):
        raise _invalid("Two tools have the same name")
    prefix = f"/v1/games/ext/{extension_id}"
    for path in paths:
        if not (isinstance(path, str) and re.fullmatch(rf"{prefix}(/[\w-][\w.-]*)+", path, re.ASCII)):
            raise _invalid(f"A path must be exact, and under {prefix}/")
    if paths and given.handle is None:
        raise _invalid("Paths need a handle function")
    if not all(part is None or callable(part) for part in (given.handle, given.recover, given.close)):
        raise _invalid("handle, recover and close must be functions")
    return replace(given, tools=tools, paths=paths)


def _validated_tool(tool: object, extension_id: str) -> Tool:
    from jsonschema import Draft202012Validator, SchemaError

    if not (isinstance(tool, Tool) and isinstance(tool.description, str) and callable(tool.call)):
        raise _invalid("Each tool must be a Tool, with a description and a function")
    if not (isinstance(tool.name, str) and re.fullmatch(rf"{extension_id}_[\w-]{{1,63}}", tool.name, re.ASCII)):
        raise _invalid(f"A tool's name must be {extension_id}_ and then letters, digits, _ or -")
    try:
        schema = json.loads(json.dumps(dict(tool.schema), allow_nan=False))
        Draft202012Validator.check_schema(schema)
    except (TypeError, ValueError, SchemaError):
        schema = {}
    if schema.get("type") != "object":
        raise _invalid(f'The schema of {tool.name} must be a JSON Schema with the type "object"')
    return replace(tool, schema=schema)


def _invalid(rule: str) -> ExtensionError:
    return ExtensionError("invalid_projection", f"{rule}.")
