"""What cannot be compiled is refused by name, at its line."""

import unicodedata

import pytest

from fateline.authoring import build
from fateline.authoring.building import build_source
from tests.authoring.support import faults_of
from tests.commands import run_fateline
from tests.ink.playing import Reader, written

UNSUPPORTED = [
    ("lists", "LIST colours = red, (green)"),
    ("lists", "{LIST_COUNT(x)}"),
    ("threads", "<- k"),
    ("floats", "{x * 1.5}"),
    ("floats", "{FLOAT(x)}"),
    ("external functions", "EXTERNAL beep(x)"),
    ("recursion", "~ return f(n - 1)", "{f(3)}\n== function f(n)"),
    ("recursion", "* Deeper -> t ->\n* Back\n- ->->", "-> t ->\n== t"),
    ("divert variables", "VAR next = -> k"),
    ("divert variables", "-> x"),
    ("divert parameters", "== scene(-> back)"),
    ("SEED_RANDOM", "~ SEED_RANDOM(3)"),
    ("CHOICE_COUNT", "{CHOICE_COUNT()}"),
    ("POW", "{POW(2, x)}"),
    ("strings built during play", '~ temp s = "at {x}"'),
    ("a variable that changes type", '~ x = "one"'),
    ("comparing a string with a number", "{s == x}", 'VAR s = "1"'),
    ("a choice offered twice", "+ Go -> k\n}\n{top < 3: -> top}", "- (top)\n{x:"),
    ("->-> END", "->-> END"),
    ("glue inside a tag", "A line. # loud <>"),
]


def chain(count, link):
    return "\n".join(link.format(n=n, m=n + 1) for n in range(count))


TOO_LARGE = {
    "8 MB": "A line.\n" * 1_100_000,
    "nested more than 32": "{x:" * 2000 + "a" + "}" * 2000,
    "choices are nested": "\n".join("*" * depth + " a" for depth in range(1, 99)),
    "60 operators": "{" + " + ".join("x" * 999) + "}",
    "at most 60 characters": "== " + "k" * 61,
    "functions call one another": "{f0()}\n" + chain(20, "== function f{n}\n~ f{m}()") + "\n== function f20\nHi",
    "200,000 steps": "~ f0()\n" + chain(12, "== function f{n}" + "\n~ f{m}()" * 9) + "\n== function f12\n~ return",
    "tunnels call one another": "-> t0 ->\n" + chain(20, "== t{n}\n-> t{m} ->\n->->") + "\n== t20\n->->",
    "10,000 characters": 'CONST s0 = "ab"\n' + chain(20, "CONST s{m} = s{n} + s{n}"),
}


@pytest.mark.parametrize("case", UNSUPPORTED, ids=lambda case: case[0])
def test_a_construct_is_refused_by_name_at_its_line(tmp_path, case):
    name, line, *before = case
    head = "\n".join(["VAR x = 1", *before, ""])
    fault = faults_of(written(tmp_path, f"{head}{line}\n== k\n-> END"))[0]
    assert (fault.code, fault.line) == ("ink_unsupported", head.count("\n") + 1)
    assert name in fault.message


@pytest.mark.slow
@pytest.mark.parametrize("limit", TOO_LARGE)
def test_a_story_past_a_limit_is_told_which(tmp_path, limit):
    fault = faults_of(written(tmp_path, "VAR x = 1\n" + TOO_LARGE[limit]))[0]
    assert (fault.code, limit in fault.message) == ("ink_too_large", True), fault


@pytest.mark.slow
def test_tunnels_are_not_copied_for_each_call(tmp_path):
    source = "-> t0 ->\n" + chain(12, "== t{n}" + "\n-> t{m} ->" * 9 + "\n->->") + "\n== t12\n+ Go\n- ->->"
    document = build(written(tmp_path, source))
    assert len(document["campaign"]["content"]["nodes"]) < 200
    assert Reader(document).pick(*[0] * 100).lines == ["Go"]


def test_a_loop_with_no_choice_in_it_ends_in_a_rejection(tmp_path):
    reader = Reader(build(written(tmp_path, "VAR x = 0\n* Go\n- (top)\n~ x++\n{x > 0: -> top}")))
    assert reader.engine.submit_action(reader.state, "go").error.code == "settle_guard_tripped"


def test_faults_in_several_knots_are_reported_together_with_guesses(tmp_path):
    faults = faults_of(written(tmp_path, "VAR coins = 1\n-> harbor\n== harbour\n{cions}\n-> END"))
    assert [(each.line, each.message.split("? ")[0].rpartition("mean ")[2]) for each in faults] == [
        (2, '"harbour"?'),
        (4, '"coins"?'),
    ]


def test_else_without_its_colon_is_not_printed_as_text(tmp_path):
    [fault] = faults_of(written(tmp_path, "VAR x = 1\n{x > 1:\nYes.\n- else\nNo.\n}"))
    assert (fault.line, '"- else:"' in fault.message) == (4, True)


def test_an_empty_file_gets_a_warning(tmp_path):
    written(tmp_path, "")
    assert "story.ink:1:1: " in run_fateline("build", "story.ink", cwd=tmp_path).stderr


def test_includes_are_read_from_the_main_files_folder_and_their_faults_name_them(tmp_path):
    (tmp_path / "parts").mkdir()
    main = written(tmp_path, "INCLUDE parts/a.ink\n-> a")
    written(tmp_path, "INCLUDE parts/b.ink\n== a\nA. -> b", "parts/a.ink")
    written(tmp_path, "== b\nB. -> END", "parts/b.ink")
    assert Reader(build(main)).lines == ["A. B."]
    part = written(tmp_path, "== b\nB. -> c", "parts/b.ink")
    assert [(each.file, each.line) for each in faults_of(main)] == [(str(part), 2)]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("../outside.ink", "outside"),
        ("{outside}", "outside"),
        ("link.ink", "outside"),
        ("story.ink", "already part"),
        ("missing.ink", "no file"),
    ],
)
def test_an_include_stays_in_the_storys_folder(tmp_path, name, words):
    outside, folder = written(tmp_path, "Private.", "outside.ink"), tmp_path / "story"
    folder.mkdir()
    (folder / "link.ink").symlink_to(outside)
    [fault] = faults_of(written(folder, f"Hi.\nINCLUDE {name.format(outside=outside)}"))
    assert (fault.line, words in fault.message) == (2, True)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", " \t\n\n\t"),
        lambda text: unicodedata.normalize("NFD", text),
    ],
    ids=["bom", "crlf", "cr", "blanks", "decomposed"],
)
def test_a_file_builds_the_same_however_it_was_saved(tmp_path, saved):
    text = "# title: Café\nVAR été = 1\n-> café\n== café\nZoë has {été}.\n* [Thé]\nAh.\n- -> END\n"
    expected = build(path := written(tmp_path, text))
    path.write_bytes(saved(text).encode())
    assert build(path) == expected


def warnings_of(path):
    return [(each.code, each.line) for each in build_source(path).warnings if each.code.startswith("ink_")]


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ("One <>\n# loud\ntwo.\nThree.", [2]),
        ("One.\n# loud\n<> two.", [3]),
        ("One <>\ntwo. # loud\nThree.", []),
        ("One. # loud\n<> Two.", []),
    ],
)
def test_glue_that_can_meet_a_tag_is_warned_of(tmp_path, source, lines):
    assert warnings_of(written(tmp_path, f"{source}\n-> END")) == [("ink_glue_at_tag", line) for line in lines]


def test_an_else_with_no_colon_is_a_fault(tmp_path):
    fault = faults_of(written(tmp_path, "VAR x = 1\n{x:\n- 1: One.\n- else\nMore.\n}"))[0]
    assert (fault.code, fault.line) == ("ink_syntax", 4)
