"""Turns YAML, ink or Python data into portable documents."""

from typing import Any

from fateline.authoring.building import Source, build_source

__all__ = ["build"]


def build(source: Source) -> dict[str, Any]:
    """The portable document of a `.yaml` or `.ink` file, or of the same source as Python data.

    Its version is the source's own, then `+` and a digest of the content.
    Raises `ContentError`, whose `findings` list every fault with its file, line and column.
    """
    return build_source(source).document
