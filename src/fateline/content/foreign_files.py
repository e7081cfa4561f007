"""Recognising the files of other tools, so that they are refused for what they are."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from fateline.content.kinds import known_kinds
from fateline.core.canonical import MAX_DOCUMENT_BYTES
from fateline.core.kind import ForeignFormat


def advice_on_file(path: Path) -> str | None:
    """What to tell an author, if the file's name or the start of its text is another tool's."""
    try:
        if not path.is_file():
            return None
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(MAX_DOCUMENT_BYTES).lstrip()
    except OSError:
        return None
    for each in _formats():
        if path.suffix.lower() in each.suffixes or (each.opening and re.match(each.opening, text)):
            return each.advice
    return None


def advice_on_data(data: object) -> str | None:
    """The same, for JSON that has been parsed."""
    keys = data if isinstance(data, Mapping) and "formatVersion" not in data else ()
    return next((each.advice for each in _formats() if each.key and each.key in keys), None)


def _formats() -> Iterator[ForeignFormat]:
    return (each for kind in known_kinds().values() for each in kind.foreign_formats)
