"""The commands work on ink, and point at its lines."""

import json

import pytest

import fateline
from fateline.authoring import build
from tests.commands import run_fateline
from tests.ink.playing import written
from tests.terminal.support import Seated
from tests.translating.support import entries, fill_in, translate

GATE = """
VAR coins = 0
-> gate
=== gate
You have {coins} {coins == 1:coin|coins}, and {it rains|it pours}.
* [Sweep]
    ~ coins++
* {coins > 1} [Pay]
    In. -> END
+ [Leave] -> END
- -> gate
"""


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_starter_is_proven_and_plays(tmp_path):
    assert run_fateline("new", "Café night.ink").returncode == 0
    check = run_fateline("check", "Café night.ink")
    assert (check.returncode, check.stdout.startswith("cafe-night: proven. 3/3 endings")) == (0, True)
    play = run_fateline("play", "Café night.ink", input="1\nZoë {coins} <b>\n2\n3\n")
    assert "Well, Zoë {coins} <b>, you have" in play.stdout
    assert "with some hens" in play.stdout


def test_check_points_at_a_choice_that_never_opens_and_a_broken_assertion(tmp_path):
    written(tmp_path, GATE.replace("    ~ coins++", "    ~ coins++\n    # assert: coins == 0"))
    run = run_fateline("check", "story.ink", "--json")
    assert run.returncode == 1
    places = {(each["file"], each["line"]) for each in json.loads(run.stdout)["findings"]}
    assert {("story.ink", 7), ("story.ink", 8)} <= places


def test_check_finds_where_the_choices_run_out(tmp_path):
    written(
        tmp_path, "-> well\n== well\nDeep.\n* [Shout] -> well\n* {not well.look} [Go] -> END\n* (look) [Look] -> well"
    )
    run = run_fateline("check", "story.ink")
    assert (run.returncode, "story.ink:4:" in run.stdout, "trap:1" in run.stdout) == (1, True, True)


def test_the_map_gives_each_scene_its_ink_line(tmp_path):
    written(tmp_path, GATE)
    assert run_fateline("map", "story.ink", "--playtest", "5", "-o", "map.html").returncode == 0
    page = (tmp_path / "map.html").read_text(encoding="utf-8")
    assert ('"files":["story.ink"]' in page, '"file":0,"line":3,' in page) == (True, True)


def test_diff_tells_of_an_inserted_choice_and_nothing_else(tmp_path):
    (tmp_path / "old.json").write_text(json.dumps(build(written(tmp_path, GATE))))
    written(tmp_path, GATE.replace("* [Sweep]", "* [Sing]\n* [Sweep]"))
    run = run_fateline("diff", "old.json", "story.ink", "--check")
    assert run.returncode == 0
    told = [line for line in run.stdout.splitlines() if "story.ink:" in line]
    assert told
    assert all("story.ink:5:" in line for line in told), run.stdout


def test_a_line_is_one_unit_and_keeps_its_translation_when_lines_are_inserted(tmp_path):
    path, po = written(tmp_path, GATE), tmp_path / "locales/story.fr.po"
    translate("story.ink", "fr")
    [(key, entry)] = [(key, entry) for key, entry in entries(po).items() if "You have" in str(entry.id)]
    assert "You have {coins} {if:coin|coins}, and {time:it rains|it pours}." in entry.id
    assert [(file.rpartition("/")[2], line) for file, line in entry.locations] == [("story.ink", 4)]
    fill_in(po, {key: ("{time:Il pleut|Il tonne}, et vous avez {coins} {if:sou|sous}.",)})
    written(tmp_path, GATE.replace("You have", "A gate.\nYou have"))
    translate("story.ink", "fr")
    engine = fateline.Engine(fateline.load_registry([build(path)], translations=po.parent))
    passages = engine.create_game("story", locale="fr").passages
    assert [each.text for each in passages] == ["A gate.", "Il pleut, et vous avez 0 sous."]


@pytest.mark.slow
def test_watch_follows_an_included_file_and_outlives_a_fault(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # A long path would be folded in the middle of the place that it names.
    (tmp_path / "parts").mkdir()
    attic = "== attic\nAn attic.\n* [Climb out] A roof. -> END"
    written(tmp_path, attic, "parts/attic.ink")
    main = "INCLUDE parts/attic.ink\n* [Go up] -> attic"
    with Seated(written(tmp_path, main).name, "--watch") as seat:
        seat.read_to("Go up")
        seat.type("1")
        seat.read_to("Climb out")
        written(tmp_path, attic.replace("END", "nowhere"), "parts/attic.ink")
        assert "attic.ink:3:" in seat.read_to("still playing")
        written(tmp_path, main.replace("* [Go up]", "* [Stay] -> END\n* [Go on up]"))
        written(tmp_path, attic.replace("An attic.", "A dusty attic."), "parts/attic.ink")
        assert "replayed 1 move" in seat.read_to("A dusty attic.")
