"""The bundled extensions, one for each type of connector."""

from collections.abc import Sequence
from pathlib import Path

from fateline.content.kinds import known_kinds
from fateline.host.connectors import mcp
from fateline.host.connectors.native import Native
from fateline.host.connectors.remote import Remote
from fateline.host.modules import Module
from fateline.table.service import TableService

_NUMBER_WORDS = {2: "two", 3: "three", 4: "four", 5: "five"}


class _Bundled(Module):
    def instructions(self) -> str:
        """The skill's file is a template, which lists each kind's own instructions."""
        items = ["- " + kind.instructions.replace("\n", "\n  ") for kind in known_kinds().values() if kind.instructions]
        return super().instructions().format(count=_NUMBER_WORDS.get(len(items), len(items)), kinds="\n".join(items))


def bundled(service: TableService) -> Sequence[Module]:
    folder, native, remote = Path(__file__).parent, Native(service), Remote()
    return [
        _Bundled(native.extension, native.project, folder),
        _Bundled(mcp.extension, mcp.project, folder),
        _Bundled(remote.extension, remote.project, folder),
    ]
