"""A fault points at the very thing that is wrong."""

import pytest

import fateline
from fateline.authoring import build
from tests.ink.playing import written

MARK = "‸"


@pytest.mark.parametrize(
    "source",
    [
        "Go. ->   ‸nowhere",
        "-> a -> ‸nowhere\n== a\n->->",
        "-> ‸a(1)\n== a\n-> END",
        "~  ‸nothing += 1",
        "VAR x = -> ‸nowhere",
        "LIST bag = rope\n{bag ? (rope, ‸lamp)}",
        "Hi /* a comment */ there {‸nothing}",
        "/* a comment\nof two lines */ Hi {‸nothing}",
        "Hi {1: a ‸// a comment",
        "== a(b,‸,c)\nHi.",
        "Hi. ‸{true:\nThere.\n\n== a\nHi.",
    ],
)
def test_the_line_and_column(tmp_path, source):
    before = source.partition(MARK)[0].split("\n")
    with pytest.raises(fateline.ContentError) as raised:
        build(written(tmp_path, source.replace(MARK, "")))
    assert [(each.line, each.column) for each in raised.value.findings] == [(len(before), len(before[-1]) + 1)]
