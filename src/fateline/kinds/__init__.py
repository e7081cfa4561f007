"""The one list of the kinds of game. Each is a folder here, whose `KIND` describes it."""

import importlib

from fateline.core.kind import Kind

_FOLDERS = ("story", "simulation", "world")

KINDS: tuple[Kind, ...] = tuple(importlib.import_module(f"{__name__}.{folder}").KIND for folder in _FOLDERS)
