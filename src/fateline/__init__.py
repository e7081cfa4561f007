"""Fateline: a deterministic narrative-game engine and game host."""

from fateline.content.engine import Engine
from fateline.content.registry import load_registry
from fateline.core.findings import ContentError
from fateline.core.ids import CountingIds
from fateline.core.reasons import GameError
from fateline.core.results import to_wire

__all__ = ["ContentError", "CountingIds", "Engine", "GameError", "load_registry", "to_wire"]
