"""The bundled extensions, one for each kind of connector."""

from collections.abc import Sequence
from pathlib import Path

from fateline.host.connectors import mcp
from fateline.host.connectors.native import Native
from fateline.host.connectors.remote import Remote
from fateline.host.modules import Module
from fateline.table.service import TableService


def bundled(service: TableService) -> Sequence[Module]:
    folder, native, remote = Path(__file__).parent, Native(service), Remote()
    return [
        Module(native.extension, native.project, folder),
        Module(mcp.extension, mcp.project, folder),
        Module(remote.extension, remote.project, folder),
    ]
