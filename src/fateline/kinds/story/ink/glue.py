"""Finds where glue can meet a tag, which ink's runtimes get wrong.

Glue removes the line breaks on either side of it, and here it always does. In ink's runtimes a tag stands in its way:
glue before a tag goes on joining every later line, and glue after a line of tags joins nothing.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import Enum, auto

from fateline.authoring.source import SourcePosition
from fateline.core.templates import BLANK, GLUE, Template, parse_template
from fateline.kinds.story.ink.blocks import Block, Menu
from fateline.kinds.story.ink.terms import TRUE, Term


class _Tail(Enum):
    """What the text of a move ends in."""

    NOTHING = auto()
    WORDS = auto()
    GLUE = auto()
    BREAK = auto()
    BREAK_AND_TAG = auto()


def glue_beside_tags(start: Block) -> list[SourcePosition]:
    """The lines at which it can happen, taking every test to go either way."""
    found: dict[SourcePosition, None] = {}
    before: dict[Block, set[_Tail]] = defaultdict(set, {start: {_Tail.NOTHING}})
    waiting = {start: None}
    while waiting:
        block, _ = waiting.popitem()
        lines = (step for step in block.steps if isinstance(step, Term))
        tails = {_Tail.NOTHING} if isinstance(block.exit, Menu) else _after_lines(lines, before[block], found)
        for successor in block.successors:
            if not tails <= before[successor]:
                before[successor] |= tails
                waiting[successor] = None
    return sorted(found, key=lambda place: place[:3])


def _after_lines(lines: Iterable[Term], tails: set[_Tail], found: dict[SourcePosition, None]) -> set[_Tail]:
    for line in lines:
        wording, (when, *arguments) = line.value, line.parts
        named = dict(zip(wording.names, arguments, strict=True))
        after = _after_text(parse_template(wording.template), named, wording.place, tails, found)
        if wording.tags:
            if _Tail.GLUE in after:
                found[wording.place] = None
            after = _changed(_changed(after, _Tail.BREAK, _Tail.BREAK_AND_TAG), _Tail.GLUE, _Tail.WORDS)
        if not wording.is_open:
            after = _changed(after, _Tail.WORDS, _Tail.BREAK)
        tails = after if when is TRUE else tails | after
    return tails


def _after_text(
    template: Template,
    arguments: Mapping[str, Term],
    place: SourcePosition,
    tails: set[_Tail],
    found: dict[SourcePosition, None],
) -> set[_Tail]:
    for part in template:
        if part == GLUE:
            if _Tail.BREAK_AND_TAG in tails:
                found[place] = None
            tails = {_Tail.GLUE}
        elif isinstance(part, str):
            tails = {_Tail.WORDS} if part.strip(BLANK) else tails
        elif part.options is not None:
            shows_one = arguments[part.name].kind == "bool" and len(part.options) == 2
            ends = [_after_text(option, arguments, place, tails, found) for option in part.options]
            tails = set().union(*ends, () if shows_one else tails)
        elif (value := arguments[part.name]).op == "lines":
            tails = _after_lines(value.parts, tails, found)
        else:
            tails = {_Tail.WORDS}
    return tails


def _changed(tails: set[_Tail], old: _Tail, new: _Tail) -> set[_Tail]:
    return {new if tail is old else tail for tail in tails}
