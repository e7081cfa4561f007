"""The words that a story has."""

import pytest

from tests.commands import run_fateline
from tests.maps.support import INN, charted, counted, saved


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("It's a well-known fact, 3.5 times over.", 7),
        ("Wait—what? No -- stop... now … - !", 5),
        ("One // two\n/* three */ four # five six\nTODO: seven\n~ temp eight = 8\n{eight}", 2),
        ('<b>Bold</b>ly <span class="a b c">said</span><br>twice <img src="a.png" alt="no words"> &amp;', 3),
        ("{true: the lamp|no lamp at all} and {~heads|tails} or dog{|s}", 11),
        ("* Hello [back!] right back\n- Done", 5),
        ('* "I am tired[."]," I say.\n- Done', 6),
        ("* [Open the door]\n  Open at last.\n- Done", 7),
        ("* Go on.\n- Done", 3),
        ("我爱你。カタカナです OK", 10),
        ("ภาษาไทยง่ายมาก", 5),
        ("안녕하세요 세계, Привет мир, مرحبا بالعالم, नमस्ते दुनिया", 8),
        ("Zoe\u0308 met 🐈 and 💤💤", 5),
    ],
)
def test_only_what_a_reader_reads_is_counted(tmp_path, lines, words):
    assert counted(saved(tmp_path, f"{lines}\n-> END\n"))["words"] == words


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("* Knock[] twice.\n-", 2),
        ("* [Knock] Knock twice.\n-", 3),
        ("* Go [north] north, then.\n-", 4),
        ("* [Knock]\n  Knock twice.\n-", 3),
        ("* [Knock] -> door\n=== door\nKnock twice.", 3),
        ("* [{true: Ann}] {true: Ann} nods.\n-", 3),
        ("* {true} \\ {true: Ann}[?] nods.\n-", 2),
    ],
)
def test_a_reply_that_only_happens_to_start_with_its_labels_words_counts_them_again(tmp_path, lines, words):
    figures = charted(saved(tmp_path, f"{lines}\n-> END\n"), games=1)["figures"]
    assert [figures["words"], figures["shortest"]["words"]] == [words, words]


def test_words_are_given_by_knot_and_by_file_however_the_files_were_saved(tmp_path):
    (tmp_path / "más.ink").write_bytes("\ufeffFrom afar.\r\n=== far\r\n\tOne two.\r\n= on\r\nThree.\r\n-> END".encode())
    figures = counted(saved(tmp_path, "INCLUDE más.ink\n-> near\n=== near\nA b c d. -> far.on\n"))
    assert {each["name"]: each["words"] for each in figures["knots"]} == {"(top)": 2, "near": 4, "far": 3}
    assert {each["name"]: each["words"] for each in figures["files"]} == {"story.ink": 4, "más.ink": 5}
    assert (figures["words"], figures["shortest"]["words"]) == (9, 7)


def test_yaml_counts_replies_and_a_module_once_however_often_it_is_included(tmp_path):
    module = "id: cave\ntitle: Cave\nmodule: {}\nscenes:\n  mouth: {text: It is dark., ending: neutral}\n"
    saved(tmp_path, module, "_cave.yaml")
    source = """\
id: port
title: A title is not counted
variables: {coins: {start: 3, label: Coins}}
includes:
  one: {file: _cave.yaml, exits: {mouth: two}}
  two: {file: _cave.yaml, exits: {mouth: sea}}
scenes:
  quay:
    text: You have {coins} coins.
    choices:
      sail: {text: Set sail., reply: The wind is <i>fair</i>., goto: sea}
      walk: {text: Walk., goto: one}
  sea: {text: Blue., ending: win}
"""
    figures = counted(saved(tmp_path, source, "port.yaml"))
    assert {each["name"]: each["words"] for each in figures["knots"]} == {"quay": 10, "sea": 1, "one": 3, "two": 3}
    assert {each["name"]: each["words"] for each in figures["files"]} == {"port.yaml": 11, "_cave.yaml": 3}
    assert [figures["words"], figures["shortest"]["words"], figures["longest"]["words"]] == [14, 11, 12]


def test_the_command_says_how_sure_each_figure_is(tmp_path):
    lines = run_fateline("count", saved(tmp_path, INN).name, cwd=tmp_path).stdout.splitlines()
    assert lines[:2] == ["story: 28 words, under 1 min.", "  Shortest  11 words, under 1 min (exact)"]
    assert lines[2].endswith("(the median of 200 random games)")
    assert lines[-6:-4] == ["By knot:", "        23  hall"]


def test_reading_time_is_240_words_a_minute(tmp_path):
    figures = counted(saved(tmp_path, ("word " * 100 + "\n") * 150 + "-> END"))
    assert (figures["minutes"], figures["text"]) == (62.5, "15,000 words, 1 h 2 min")


def test_only_a_story_is_counted(tmp_path):
    assert run_fateline("new", "town.yaml", "--kind", "simulation", cwd=tmp_path).returncode == 0
    run = run_fateline("count", "town.yaml", cwd=tmp_path)
    assert (run.returncode, "Only a story has a word count." in run.stderr) == (2, True)
