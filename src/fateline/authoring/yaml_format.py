"""What a kind supplies so that its games can be written in YAML."""

from collections.abc import Callable
from typing import NamedTuple

from fateline.authoring.draft import Draft, PackDraft
from fateline.authoring.shapes import Fields, Record
from fateline.content.kinds import known_kinds, load_part
from fateline.core.canonical import Json, Trail
from fateline.core.kind import Kind


class AttachmentFormat(NamedTuple):
    """How a pack's source adds a module to a game. `lower` gives None once it has reported a fault."""

    shape: Record
    lower: Callable[[str, Fields, PackDraft, Trail], Json]


class YamlFormat(NamedTuple):
    """`shape` says what a source may hold, and `lower` writes such a source into a draft of its document."""

    shape: Record
    lower: Callable[[Fields, Draft], None]
    attachments: AttachmentFormat | None = None


def yaml_kinds() -> dict[str, Kind]:
    """The kinds that can be written in YAML, by the name that follows `kind:`."""
    return {kind.name: kind for kind in known_kinds().values() if kind.yaml}


def yaml_format(kind: Kind) -> YamlFormat:
    """`kind` must be one of the `yaml_kinds`."""
    found: YamlFormat | None = load_part(kind.yaml, None)
    assert found is not None
    return found
