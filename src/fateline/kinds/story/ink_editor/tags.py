"""What stands inside a tag or in markup: the names in Fateline's own tags, and the names of files."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from fateline.core.assets import FileRole
from fateline.kinds.story.ink import syntax as ast
from fateline.kinds.story.ink.directives import FORMS
from fateline.kinds.story.ink.parser import Parser, own_tag
from fateline.kinds.story.ink.scanner import Mark
from fateline.kinds.story.rules.cues import PICTURES, SOUNDS, is_file

FILE_TAGS: Mapping[str, FileRole] = {
    **dict.fromkeys((*PICTURES, "cover"), "picture"),
    **dict.fromkeys(SOUNDS, "sound"),
    "stylesheet": "stylesheet",
}
IMG_START = r"""(?i:<img\b[^<>]*?\bsrc\s*+=\s*+\\?+["'])"""
_IMG = re.compile(rf"""{IMG_START}([^"'<>]+?)\\?["']""")
_CHARACTER = re.compile(r"\\.?|.", re.DOTALL)
_VALUE = re.compile(r"\s*+(\w++)\s*+:\s*+(.*)", re.DOTALL)
_GROUPS = {
    "name": "stat", "ending": "ending_named", "old": "former", "new": "present",
    "low": "number", "high": "number", "length": "number",
    "claim": "keyword", "outcome": "keyword", "hidden": "keyword", "dropped": "keyword", "what": "keyword",
}  # fmt: skip
_OWN_GROUPS = {
    ("ending", "id"): "ending",
    ("achievement", "id"): "achievement",
    ("achievement", "name"): "string",
    ("midgame", "name"): "assign",
}


class Piece(NamedTuple):
    """As a `Mark`, with the roles that only an editor tells apart."""

    role: str
    start: int
    end: int
    node: ast.Node | None = None


def pieces_of_tag(tag: ast.Tag, words: Mark, text: str) -> Iterator[Piece]:
    """Of a tag that is nothing but these words."""
    assert isinstance(words.node, ast.Words)
    if (found := _VALUE.match(words.node.text.rstrip())) is None:
        return
    word, value = found.groups()
    offsets = [*(each.start() for each in _CHARACTER.finditer(text, words.start, words.end)), words.end]
    if word.lower() in FILE_TAGS and is_file(value):
        yield Piece(FILE_TAGS[word.lower()], offsets[found.start(2)], offsets[found.end(2)], tag)
    elif own_tag(tag) and word in FORMS and (parts := re.fullmatch(FORMS[word][0], value)):
        yield Piece("keyword", offsets[found.start(1)], offsets[found.end(1)])
        for role, start, end, node in _pieces_of_value(word, parts, tag):
            yield Piece(role, offsets[found.start(2) + start], offsets[found.start(2) + end], node)


def _pieces_of_value(word: str, parts: re.Match[str], tag: ast.Tag) -> Iterator[Piece]:
    for group, written in parts.groupdict().items():
        if written and group == "when":
            at = parts.start(group)
            yield from (Piece(role, at + start, at + end, node) for role, start, end, node in _condition(written))
        elif written and (role := _OWN_GROUPS.get((word, group)) or _GROUPS.get(group)):
            yield Piece(role, *parts.span(group), tag)


def _condition(text: str) -> list[Mark]:
    """Nothing if it is prose, as in some other engine's tag of the same word."""
    parser = Parser(text, "")
    with suppress(ast.InkError):
        parser.expression()
    return parser.marks if parser.is_done else []


def pictures_in(words: Mark, text: str) -> Iterator[Piece]:
    return (Piece("picture", *found.span(1)) for found in _IMG.finditer(text, words.start, words.end))
