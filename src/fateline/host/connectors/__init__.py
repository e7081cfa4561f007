"""The bundled extensions, one for each type of connector."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from fateline.content.kinds import known_kinds
from fateline.extensions import Connector, GameExtension, Host, Projection, Runtime, Settings, Skill
from fateline.host.connectors.mcp import Mcp, parse_command
from fateline.host.connectors.native import Native
from fateline.host.connectors.remote import Remote, parse_destination
from fateline.host.connectors.settings import require_known
from fateline.host.modules import Module
from fateline.table.service import TableService

_NUMBER_WORDS = {2: "two", 3: "three", 4: "four", 5: "five"}


class _Bundled(Module):
    def instructions(self) -> str:
        """The skill's file is a template, which lists each kind's own instructions."""
        items = ["- " + kind.instructions.replace("\n", "\n  ") for kind in known_kinds().values() if kind.instructions]
        return super().instructions().format(count=_NUMBER_WORDS.get(len(items), len(items)), kinds="\n".join(items))


def bundled(service: TableService) -> Sequence[Module]:
    native = partial(Native, service)
    return [
        _module("native", Connector("native", "This host's games"), require_known, native, "A table in the browser"),
        _module("mcp", Connector("mcp", "An MCP server in a subprocess"), parse_command, Mcp),
        _module("remote", Connector("session_server", "A table on another server"), parse_destination, Remote),
    ]


def _module(
    name: str,
    connector: Connector,
    parse: Callable[[Mapping[str, str]], object],
    make: Callable[[Host], Native | Mcp | Remote],
    activity: str = "Text at a table",
) -> Module:
    made: Native | Mcp | Remote

    def create(host: Host) -> Runtime:
        nonlocal made  # The registry asks for the projection after calling this.
        made = make(host)
        return host.create_runtime(made.execute)

    extension = GameExtension(
        contract_version=1,
        id=name,
        connector=connector,
        skill=Skill("Playing Fateline", "fateline.md"),
        settings=Settings(name, parse),
        activity=activity,
        create=create,
    )
    return _Bundled(extension, lambda _: Projection(recover=made.recover), Path(__file__).parent)
