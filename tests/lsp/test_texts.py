"""Edits and positions, against a text that is held as the editor's own code units."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lsprotocol.types import Position

from fateline.lsp.texts import Point, Stretch, Text

CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
pieces = st.lists(st.sampled_from(["a", "é", "€", "😀", "\n", "\r\n", "\x0c", "\u2028"]), max_size=6).map("".join)


def point_after(text, encoding):
    *above, last = re.split(r"\r?\n", text)
    codec, size = CODECS[encoding]
    return Point(len(above), len(last.encode(codec)) // size)


@pytest.mark.parametrize("encoding", CODECS)
@settings(max_examples=60)
@given(pieces, pieces, pieces, pieces)
def test_an_edit_replaces_its_stretch_and_what_is_around_it_moves_along(encoding, before, old, new, after):
    def between(head, middle):
        return Stretch(point_after(head, encoding), point_after(head + middle, encoding))

    text = Text.of("a.ink", f"<{before}{old}{after}>", encoding)

    edited, change = text.edited(between(f"<{before}", old), new)

    assert edited.source == f"<{before}{new}{after}>".replace("\r\n", "\n")
    assert change.moved(between("", f"<{before}")) == between("", f"<{before}")
    assert change.moved(between(f"<{before}{old}", f"{after}>")) == between(f"<{before}{new}", f"{after}>")
    assert text.point(*text.place(Position(*change.old.end))) == change.old.end


def test_a_position_past_the_end_of_a_line_or_of_the_text_is_that_end():
    text = Text.of("a.ink", "a😀\r\nb", "utf-16")

    assert text.edited(Stretch(Point(0, 99), Point(0, 99)), "!")[0].source == "a😀!\nb"
    assert text.edited(Stretch(Point(1, 0), Point(2, 0)), "c\n")[0].source == "a😀\nc\n"
