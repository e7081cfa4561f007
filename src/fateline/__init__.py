"""Fateline: a deterministic narrative-game engine and game host."""

from fateline.content.archive import Archive
from fateline.content.engine import Engine
from fateline.content.experiments import ExperimentSource, HashBuckets
from fateline.content.registry import load_registry
from fateline.core.findings import ContentError
from fateline.core.ids import CountingIds
from fateline.core.reasons import GameError
from fateline.core.results import to_wire
from fateline.core.version import VERSION
from fateline.game import Game
from fateline.sessions.errors import SessionError
from fateline.sessions.service import Sessions
from fateline.sessions.transfer import export_save, export_session, import_save

__version__ = VERSION

__all__ = [
    "Archive",
    "ContentError",
    "CountingIds",
    "Engine",
    "ExperimentSource",
    "Game",
    "GameError",
    "HashBuckets",
    "SessionError",
    "Sessions",
    "export_save",
    "export_session",
    "import_save",
    "load_registry",
    "to_wire",
]
