"""The kinds of game. Each is imported on first use, so that a story never waits for NumPy."""

import importlib

from fateline.core.kind import Kind

KIND_IDS = ("story-graph", "simulation", "world-graph")


def kind_named(kind_id: str) -> Kind:
    """One of `KIND_IDS`."""
    if kind_id not in KIND_IDS:
        raise KeyError(kind_id)
    kind: Kind = importlib.import_module(f"{__name__}.{kind_id.replace('-', '_')}").KIND
    return kind
