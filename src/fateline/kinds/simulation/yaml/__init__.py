"""Simulations written in YAML. Nearly everything has a default, so a small game is a short file."""

from fateline.authoring.draft import HEAD, Draft
from fateline.authoring.forms import Cursor
from fateline.authoring.shapes import Fields, Record
from fateline.authoring.yaml_format import YamlFormat
from fateline.core.kind import CONTENT
from fateline.kinds.simulation.yaml.game import GAME

_SHAPE = Record(
    "a simulation",
    HEAD | dict(GAME.record.keys),
    {"housing": "homes", "npcs": "characters", "locations": "places", "opportunities": "offers", "tuning": "rules"},
)


def _lower(source: Fields, draft: Draft) -> None:
    draft.content.update(GAME.lower(source, Cursor(draft, source, CONTENT, source.node.position)))


FORMAT = YamlFormat(_SHAPE, _lower)
