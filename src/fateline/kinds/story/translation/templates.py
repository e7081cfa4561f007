"""The notes that go with a template."""

import re
from dataclasses import replace

from fateline.authoring.translating.extraction import Unit

_ALTERNATIVE = re.compile(r"\{\w+:")


def explained(unit: Unit, is_line: bool, count: str | None) -> Unit:
    """`count` is the first placeholder that is known to print an integer."""
    notes = list(unit.notes)
    if is_line and _ALTERNATIVE.search(unit.text):
        notes.append("In {name:this|that}, the game picks one part. Translate each part, and keep the name.")
    if count is not None:
        notes.append(f"The plural form is chosen by {{{count}}}.")
    return replace(unit, notes=tuple(notes), has_plurals=count is not None, is_line=is_line)
