"""What cannot be compiled is refused at its line. A slip that ink lets through is warned of."""

import unicodedata

import pytest

from fateline.authoring import build
from fateline.authoring.building import build_source
from tests.authoring.support import faults_of
from tests.commands import run_fateline
from tests.ink.playing import Reader, written

FAULTS = [
    ("{x + 1", "in the braces"),
    ("A | B", "only inside braces"),
    ("LIST l = a, (b", "an item such as"),
    ("LIST l = a, a", "twice"),
    ("LIST x = a", "also used"),
    ("{red}\nLIST a = red\nLIST b = red", "a.red or b.red"),
    ("{(x, y)}", "no item of a list"),
    ("EXTERNAL beep", "a name and parameters"),
    ("{beep()}\nEXTERNAL beep()", '"beep" is used'),
    ("<- ", "after <-"),
    ("-> k(1)", "takes no arguments"),
    ("~ return 1", "only a function can return"),
    ("CONST C = 1\nCONST C = 2", "another value"),
]


def chain(count, link):
    return "\n".join(link.format(n=n, m=n + 1) for n in range(count))


TOO_LARGE = {
    "8 MB": "A line.\n" * 1_100_000,
    "nested more than 32": "{x:" * 2000 + "a" + "}" * 2000,
    "choices are nested": "\n".join("*" * depth + " a" for depth in range(1, 102)),
    "more than 100 deep": ("{x:\n" + "".join("*" * depth + " a\n" for depth in range(1, 31))) * 30 + "}\n" * 30,
    "1,000 operators": "{" + " + ".join("x" * 1002) + "}",
    "100,000 characters": 'CONST s0 = "ab"\n' + chain(20, "CONST s{m} = s{n} + s{n}"),
}


@pytest.mark.parametrize(("lines", "words"), FAULTS)
def test_a_fault_is_explained_at_its_line(tmp_path, lines, words):
    [fault] = faults_of(written(tmp_path, f"VAR x = 1\n{lines}\n== k\n-> END"))
    assert (fault.line, words in fault.message) == (2 + lines.startswith("CONST"), True), fault


@pytest.mark.slow
@pytest.mark.parametrize("limit", TOO_LARGE)
def test_a_story_past_a_limit_is_told_which(tmp_path, limit):
    fault = faults_of(written(tmp_path, "VAR x = 1\n" + TOO_LARGE[limit]))[0]
    assert (fault.code, limit in fault.message) == ("ink_too_large", True), fault


def test_long_names_and_long_sums_build_and_build_again(tmp_path):
    name, ones = "k" * 500, " + ".join("1" * 1000)
    path = written(tmp_path, f"VAR x = {ones}\n-> {name}\n== {name}\n* (l{name}) {{x}} Go\n- {{x + {ones}}} -> END")
    document = build(path)
    assert Reader(document).pick(0).lines == ["Go", "2000"]
    assert build(path) == document


def test_choices_nest_a_hundred_deep(tmp_path):
    source = "".join(f"{'*' * depth} Down\n" for depth in range(1, 101)) + "Bottom. -> END"
    assert Reader(build(written(tmp_path, source))).pick(*[0] * 100).lines == ["Down", "Bottom."]


def test_faults_in_several_knots_are_reported_together_with_guesses(tmp_path):
    faults = faults_of(written(tmp_path, "VAR coins = 1\n-> harbor\n== harbour\n{cions}\n-> END"))
    assert [(each.line, each.message.split("? ")[0].rpartition("mean ")[2]) for each in faults] == [
        (2, '"harbour"?'),
        (4, '"coins"?'),
    ]


def test_else_without_its_colon_is_a_fault_where_ink_says_so_too(tmp_path):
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
        ("../private.txt", "not an .ink file"),
        ("{outside}", "not an .ink file"),
        ("link.ink", "not an .ink file"),
        ("story.ink", "includes itself"),
        ("missing.ink", "no file"),
    ],
)
def test_only_ink_is_included_from_outside_the_storys_folder(tmp_path, name, words):
    outside, folder = written(tmp_path, "Private.", "private.txt"), tmp_path / "story"
    folder.mkdir()
    (folder / "link.ink").symlink_to(outside)
    [fault] = faults_of(written(folder, f"Hi.\nINCLUDE {name.format(outside=outside)}"))
    assert (fault.line, words in fault.message) == (2, True)


def test_an_included_file_that_ends_in_a_gather_runs_on_into_the_main_file(tmp_path):
    written(tmp_path, "- (top) First.", "opening.ink")
    reader = Reader(build(written(tmp_path, "INCLUDE opening.ink\nSecond.\n* Go\n- Last.")))
    assert (reader.lines, reader.pick("Go").lines) == (["First.", "Second."], ["Go", "Last."])


def test_a_shared_file_can_be_included_from_outside_and_more_than_once(tmp_path):
    written(tmp_path, "{&Tick|Tock}.", "shared.ink")
    (folder := tmp_path / "story").mkdir()
    reader = Reader(build(written(folder, "INCLUDE ../shared.ink\nINCLUDE ../shared.ink\n-> END")))
    assert reader.lines == ["Tick.", "Tick."]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: unicodedata.normalize("NFD", text),
    ],
    ids=["bom", "crlf", "cr", "decomposed"],
)
def test_a_file_builds_the_same_however_it_was_saved(tmp_path, saved):
    text = "# title: Café\nVAR été = 1\n-> café\n== café\nZoë has {été}.\n* [Thé]\nAh.\n- -> END\n"
    expected = build(path := written(tmp_path, text))
    path.write_bytes(saved(text).encode())
    assert build(path) == expected


def test_blanks_around_lines_change_nothing_that_is_read(tmp_path):
    text = "# title: Tea\n-> café\n== café\nZoë waits.\n* [Tea]\nAh.\n- -> END\n"
    reader = Reader(build(written(tmp_path, text.replace("\n", " \t\n\n\t"))))
    assert (reader.tags, reader.lines, reader.pick("Tea").lines) == (["title: Tea"], ["Zoë waits."], ["Ah."])


def warnings_of(path):
    return [(each.code, each.line) for each in build_source(path).warnings if each.code.startswith("ink_")]


@pytest.mark.parametrize(
    ("source", "line", "lines"),
    [
        ("{1:\n- 0: None.\n- else\nMore.\n}", 3, ["else", "More."]),
        ("One.\n-> k.\n== k\nTwo. -> END", 2, ["One.", "Two."]),
        ("One.\n}\nTwo.", 2, ["One."]),
        ("One.\n| Two.", 2, ["One."]),
        ("One \\\n* two.", 1, ["One", "* two."]),
        ("One.\nT\0w\x02o\x1b.", 2, ["One.", "Two."]),
        ("One. # loud ->\nTwo.", 1, ["One.", "Two."]),
        ("-> t ->\n== t\n->-> k -> t\n== k\nHere. -> END", 3, ["Here."]),
        ("{99999999999999999999}", 1, ["9007199254740991"]),
        ("One.\n* (go)\n  {true} Go", 3, ["One."]),
        ("{true:\nINCLUDE other.ink\nOne.\n}", 2, ["One."]),
    ],
)
def test_a_slip_plays_as_in_ink_with_a_warning(tmp_path, source, line, lines):
    path = written(tmp_path, source)
    assert warnings_of(path) == [("ink_slip", line)]
    assert Reader(build(path)).lines == lines


@pytest.mark.parametrize("on_disk", ["Parts/Café.ink", "parts/cafe\u0301.INK"])
def test_an_include_is_found_as_on_windows_and_macos(tmp_path, on_disk):
    (tmp_path / on_disk).parent.mkdir()
    written(tmp_path, "Coffee.", on_disk)
    assert Reader(build(written(tmp_path, "INCLUDE parts\\café.ink"))).lines == ["Coffee."]


def test_a_word_processors_soft_break_keeps_words_apart(tmp_path):
    assert Reader(build(written(tmp_path, "one\vtwo"))).lines == ["one two"]
