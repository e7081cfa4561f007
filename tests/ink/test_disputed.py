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
    ("source", "lines", "warned"),
    [
        ("A <> # t\nB\nC", ["A BC"], [1]),
        ("A # t <>\nB\nC", ["A BC"], [1]),
        ("A <>\n# t\nB\nC", ["A BC"], [2]),
        ("A\n# t\n<> B\nC", ["A", "B", "C"], [3]),
        ("A # t\n<> B\nC", ["A B", "C"], []),
        ("A <>\nB # t\nC", ["A B", "C"], []),
        ("A # t <> u\nB", ["A", "B"], []),
        ("VAR x = 0\nA <>\n{x:never|B} # t\nC", ["A B", "C"], []),
        ("A <>\nB\nC <>\n* [Go]\n# t\nD", ["A B", "C"], []),
    ],
)
def test_glue_that_meets_a_tag_does_as_in_ink_and_is_warned_of(tmp_path, source, lines, warned):
    path = written(tmp_path, source)
    assert Reader(build(path)).lines == lines
    assert [each.line for each in compile_ink(path).warnings if each.code == "ink_glue_at_tag"] == warned


@pytest.mark.parametrize(
    ("source", "line"),
    [
        ('VAR s = "a"\n{not s} {s && true}', "false true"),
        ("{false:\n~ temp t = 2\n}\n~ t = 3\n{t}", "3"),
        ("{RANDOM(3, 1)}", "3"),
        ("-> k\n== k\nVAR x = 1\n= first\nEntered.", "Entered."),
        ("LIST l = a, b, c = 2\n{(b, c) - 1}", "a"),
    ],
)
def test_a_story_goes_on_where_inkjs_fails_for_no_fault_of_its_meaning(tmp_path, source, line):
    assert Reader(build(written(tmp_path, source))).lines == [line]


def test_an_empty_list_keeps_its_origin_when_it_is_assigned_to_another(tmp_path):
    source = "LIST hue = red\nLIST size = big\n~ size = hue\n{LIST_ALL(hue)} {LIST_ALL(size)}"
    assert Reader(build(written(tmp_path, source))).lines == ["red big"]


def test_a_nested_weave_under_a_gather_keeps_its_loose_end(tmp_path):
    reader = Reader(build(written(tmp_path, "- top\n* * a\n- - inner\n* b\n- end\n-> END")))
    assert reader.pick("a").lines == ["a", "inner", "end"]
