"""Fateline: a deterministic narrative-game engine and game host."""

from fateline.content.archive import Archive
from fateline.content.engine import Engine
from fateline.content.experiments import ExperimentSource, HashBuckets
from fateline.content.kinds import register_kinds
from fateline.content.registry import Registry, load_registry
from fateline.core.errors import FatelineError
from fateline.core.findings import ContentError
from fateline.core.ids import CountingIds, IdSource
from fateline.core.reasons import GameError
from fateline.core.results import Action, Outcome, PlayerView, to_wire
from fateline.core.scene import ActionResult, Scene
from fateline.core.state import GameState
from fateline.core.text import Passage
from fateline.core.version import VERSION
from fateline.game import Game
from fateline.kinds import KINDS
from fateline.sessions.errors import SessionError
from fateline.sessions.ports import Channel, Clock, RecordIdSource
from fateline.sessions.results import Catalog, MoveResult, SaveSummary, SessionHandle
from fateline.sessions.service import Sessions
from fateline.sessions.transfer import export_save, export_session, import_save

__version__ = VERSION

register_kinds(KINDS)

__all__ = [
    "Action",
    "ActionResult",
    "Archive",
    "Catalog",
    "Channel",
    "Clock",
    "ContentError",
    "CountingIds",
    "Engine",
    "ExperimentSource",
    "FatelineError",
    "Game",
    "GameError",
    "GameState",
    "HashBuckets",
    "IdSource",
    "MoveResult",
    "Outcome",
    "Passage",
    "PlayerView",
    "RecordIdSource",
    "Registry",
    "SaveSummary",
    "Scene",
    "SessionError",
    "SessionHandle",
    "Sessions",
    "export_save",
    "export_session",
    "import_save",
    "load_registry",
    "to_wire",
]
