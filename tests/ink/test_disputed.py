"""Where a runtime of ink departs from the language or from inklecate, and the differential test cannot judge."""

import pytest

from fateline.authoring import build
from fateline.kinds.story.ink.compiler import compile_ink
from tests.ink.playing import Reader, written


def test_division_rounds_toward_zero_whether_or_not_it_is_constant(tmp_path):
    # bink prints the same.
    source = "VAR a = -7\n{a / 2} {7 / -2} {a / -2} {a % 2} {7 % -2}"
    assert Reader(build(written(tmp_path, source))).lines == ["-3 -3 3 -1 1"]


@pytest.mark.parametrize(
    ("source", "warned"),
    [
        ("A <> # t\nB\nC", [1]),
        ("A <>\n-> k\n== k\n# t\nB\nC -> END", [4]),
        ("A\n# t\n<> B\nC", [3]),
        ("VAR x = 0\nA {not x:<>}\n{x:never} # t\nB\nC", [3]),
        ("A <>\n~ f()\nB\nC\n== function f\n# t", [6]),
        ("A # t\n<> B\nC", []),
        ("VAR x = 0\nA <>\n{x:never|B} # t\nC", []),
        ("A <>\nB\nC <>\n* [Go]\n# t\nD", []),
    ],
)
def test_glue_joins_only_its_two_lines_and_is_warned_of_where_it_meets_a_tag(tmp_path, source, warned):
    path = written(tmp_path, source)
    assert Reader(build(path)).lines == ["A B", "C"]
    assert [each.line for each in compile_ink(path).warnings if each.code == "ink_glue_at_tag"] == warned


def test_a_nested_weave_under_a_gather_keeps_its_loose_end(tmp_path):
    reader = Reader(build(written(tmp_path, "- top\n* * a\n- - inner\n* b\n- end\n-> END")))
    assert reader.pick("a").lines == ["a", "inner", "end"]
