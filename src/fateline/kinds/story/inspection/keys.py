"""The keys of the texts that a passage is made of."""

from collections.abc import Iterator

from fateline.core.canonical import Json
from fateline.core.text import Line
from fateline.kinds.story.rules.pieces import PIECES


def keys_in(line: Line) -> list[str]:
    """Those of its own pieces come before those of the texts inside them."""
    pieces = (line.args or {}).get(PIECES)
    if not isinstance(pieces, list):
        return [line.key]
    own = [piece["line"] for piece in pieces if "line" in piece]
    return list(dict.fromkeys([*filter(None, [line.key]), *own, *_nested(pieces)]))


def _nested(data: Json) -> Iterator[str]:
    if isinstance(data, dict) and isinstance(key := data.get("line"), str):
        yield key
    for each in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from _nested(each)
