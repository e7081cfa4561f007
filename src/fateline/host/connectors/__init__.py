"""The bundled extensions, one for each kind of connector."""

from collections.abc import Sequence
from pathlib import Path

from fateline.host.connectors.native import Native
from fateline.host.modules import Module
from fateline.play.app.service import PlayService


def bundled(service: PlayService) -> Sequence[Module]:
    folder = Path(__file__).parent
    return [Module(each.extension, each.project, folder) for each in (Native(service),)]
