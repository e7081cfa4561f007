"""What is public without an import: the package's extras, commands, routes, socket frames and MCP tools."""

import asyncio
import importlib
import json
import tomllib
from unittest.mock import Mock

import gymnasium
import msgspec
import typer
from mcp import Client

import fateline
from fateline.cli.app import _application
from fateline.host.routes import hosted
from fateline.kinds.simulation.rules.view import SimulationView
from fateline.kinds.story.rules.view import StoryView
from fateline.kinds.world.rules.view import WorldView
from fateline.mcp.server import mcp_server
from fateline.table.protocol.frames import Close
from fateline.table.protocol.openapi import COOKIE, openapi
from fateline.table.protocol.routes import PAGES, ROUTES, SOCKET
from tests.support import ROOT, engine_of
from tests.surface.snapshot import REQUIRED


def package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [f"extra {name}" for name in project["optional-dependencies"] if name != "dev"]
    importlib.import_module("fateline.gym")
    environments = [f"Gymnasium environment {name}" for name in gymnasium.registry if name.startswith("fateline/")]
    yield f"package {project['name']}", [*(f"program {name}" for name in project["scripts"]), *extras, *environments]


def commands(command=None, title="command fateline"):
    command = command or typer.main.get_command(_application([]))
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    facts = [f"{n}.{_parameter(each, each.name.upper())}" for n, each in enumerate(arguments, 1)]
    for option in (each for each in command.params if each not in arguments):
        long, *others = sorted([*option.opts, *option.secondary_opts], key=len, reverse=True)
        facts += [long + _parameter(option), *(f"{other} goes with {long}" for other in others)]
        facts += [f"${option.envvar} sets {long}"] if option.envvar else []
    yield title, facts
    for name, below in sorted(getattr(command, "commands", {}).items()):
        yield from commands(below, f"{title} {name}")


def _parameter(parameter, value="VALUE"):
    if getattr(parameter, "is_flag", False):
        return ""
    many = "..." if parameter.multiple or parameter.nargs == -1 else ""
    default = "" if parameter.default is None else f" = {parameter.default}"
    return f" {value}{many}{REQUIRED if parameter.required else default}"


def service():
    added = hosted(Mock())  # Only its catalog is read.
    document = openapi((*ROUTES, *added.routes))
    schemas = document["components"]["schemas"]
    places = [*(f"page {path}" for path in PAGES), *(f"mount {path}" for path in added.mounts)]
    yield "service", [*places, f"cookie {COOKIE}"]
    sent = [schemas["ClientFrame"]]
    for path, methods in sorted(document["paths"].items()):
        for method, operation in sorted(methods.items()):
            facts = [f"named {operation['operationId']}", f"for {operation['x-access']}"]
            queries = (each for each in operation["parameters"] if each["in"] == "query")
            facts += [f"?{each['name']}: {_type(each['schema'])}{REQUIRED * each['required']}" for each in queries]
            if body := operation.get("requestBody"):
                sent.append(_schema_of(body))
                facts.append(f"body {_type(sent[-1])}{REQUIRED}")
            yield f"route {method.upper()} {path}", [*facts, f"-> {_type(_schema_of(operation['responses']['200']))}"]
    frames = [
        f"{side} sends {tag}: {name.rpartition('/')[2]}"
        for side in ("client", "server")
        for tag, name in schemas[f"{side.title()}Frame"]["discriminator"]["mapping"].items()
    ]
    yield f"socket {SOCKET}", [*frames, *(f"closes with {code.value}" for code in Close)]
    requests = set()
    for schema in sent:
        sent += [schemas[name] for name in _references(schema) - requests]
        requests |= _references(schema)
    for name, schema in sorted(schemas.items()):
        if name not in ("ClientFrame", "ServerFrame"):
            yield f"json {name}", _fields(schema, is_sent=name in requests)


def views():
    """What each kind puts in `kindView`."""
    for view in (StoryView, SimulationView, WorldView):
        for name, schema in sorted(msgspec.json.schema(view)["$defs"].items()):
            yield f"json {view.__name__}{f'/{name}' * (name != view.__name__)}", _fields(schema, is_sent=False)


def tools():
    async def listed():
        async with Client(mcp_server(fateline.Sessions(engine_of()))) as client:
            return (await client.list_tools()).tools

    for tool in sorted(asyncio.run(listed()), key=lambda tool: tool.name):
        yield f"tool {tool.name}", _fields(tool.input_schema, is_sent=True)


def _schema_of(message):
    return message["content"]["application/json"]["schema"]


def _references(schema):
    return {part.partition('"')[0] for part in json.dumps(schema).split("#/components/schemas/")[1:]}


def _fields(schema, is_sent):
    """`is_sent` is for what clients send, where a new field that is required breaks them."""
    if "properties" not in schema:
        return [_type(schema)]
    required = schema.get("required", ()) if is_sent else ()
    return [f"{name}: {_type(each)}{REQUIRED * (name in required)}" for name, each in schema["properties"].items()]


def _type(schema):
    if "$ref" in schema:
        return schema["$ref"].rpartition("/")[2]
    if "anyOf" in schema or "enum" in schema:
        return " | ".join(sorted([*map(_type, schema.get("anyOf", ())), *map(json.dumps, schema.get("enum", ()))]))
    if "prefixItems" in schema:
        return f"[{', '.join(map(_type, schema['prefixItems']))}]"
    if schema.get("type") == "array":
        return f"list[{_type(schema.get('items', {}))}]"
    if isinstance(schema.get("additionalProperties"), dict):
        return f"map[{_type(schema['additionalProperties'])}]"
    return schema.get("type", "any")
