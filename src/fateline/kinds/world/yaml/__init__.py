"""Worlds written in YAML: a map drawn as text, and catalogues in which nearly everything has a default."""

import msgspec

from fateline.authoring.draft import HEAD, Draft
from fateline.authoring.forms import Cursor
from fateline.authoring.shapes import Fields, Record
from fateline.authoring.yaml_format import YamlFormat
from fateline.core.kind import CONTENT
from fateline.kinds.world.yaml.catalogues import with_catalogue
from fateline.kinds.world.yaml.game import GAME
from fateline.kinds.world.yaml.lint import lint

_SHAPE = Record(
    "a world",
    HEAD | dict(GAME.record.keys),
    {"goals": "objectives", "roles": "staff", "events": "incidents", "include": "catalogue", "preferences": "tastes"},
)


def _lower(source: Fields, draft: Draft) -> None:
    source = with_catalogue(source, draft)
    content = GAME.lower(source, Cursor(draft, source, CONTENT, source.node.position))
    # Copied, because entries share their defaults and a caller may edit the document.
    draft.content.update(msgspec.json.decode(msgspec.json.encode(content)))
    if not draft.faults.findings:
        for trail, message in lint(draft.content):
            draft.warn("never_works", (*CONTENT, *trail), message)


FORMAT = YamlFormat(_SHAPE, _lower)
