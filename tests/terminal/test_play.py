import json
import re

import pytest

from tests.authoring.support import written
from tests.commands import run_fateline
from tests.support import choice, ending, harbour, menu, story, write_json
from tests.terminal.support import Seated, last_turn, played
from tests.translating.support import fill_in, translate

SPITE = "\x1b[2J\x1b]0;title\x07\x9b31m [red]red[/red] [whisper] :smile:\r"
ROOMS = """
scenes:
  hall: {text: A hall., choices: {up: {text: Go up, goto: attic}}}
  attic: {text: An attic., choices: {out: {text: Climb out, goto: roof}}}
  roof: {text: A roof., ending: win}
"""


@pytest.fixture
def source(tmp_path):
    return write_json(tmp_path / "harbour.json", harbour())


def test_a_game_is_played_to_its_end_through_a_pipe(source):
    output = played(source, typing=["3", "1", "Work", "sail"])
    for shown in ("Sail (locked: The fare is 4 coins.)", "Achievement: Earner", "Coins", "You sail.", "1 of 2 endings"):
        assert shown in output
    assert "\x1b" not in output
    assert "MARKER" not in output


@pytest.mark.slow
def test_a_new_process_resumes_with_the_same_text_and_applies_nothing_twice(source):
    before = last_turn(played(source, "--seed", "s", typing=["2"], process=True))
    prose = [line for line in before.splitlines()[1:] if line and "Achievement" not in line and "(+" not in line]
    assert "Dice roll." in prose
    for output in (played(source), played(source, typing=["save dock", "1", "load dock"])):
        assert [line for line in prose if line not in last_turn(f"› {output}")] == []
        assert "MARKER" not in output


def test_a_seed_decides_the_dice(source):
    games = [played(source, "--seed", seed, "--profile", str(n), typing=["2"] * 4) for n, seed in enumerate("aab")]
    assert games[0] == games[1] != games[2]


def test_undo_goes_back_and_is_where_play_resumes(source):
    assert "You have 2 coins." in last_turn(played(source, typing=["1", "1", "1", "1", "undo", "undo 2"]))
    assert "You have 2 coins." in played(source)


def test_a_save_file_moves_a_game_to_another_database(source, tmp_path):
    played(source, typing=["1", "1", "export game.json"], cwd=tmp_path)
    elsewhere = ["--db", tmp_path / "other.db"]
    assert "You sail." in played(source, *elsewhere, "--import", tmp_path / "game.json", typing=["3"])
    (tmp_path / "game.json").write_text((tmp_path / "game.json").read_text().replace('"coins":4', '"coins":9'))
    output = played(source, typing=["import game.json", "look"], cwd=tmp_path)
    assert "checksum" in output
    assert "You have 4 coins." in last_turn(output)


def test_the_menu_lists_published_stories_with_progress(shared):
    folder = shared / "campaigns" / "story-graph"
    catalogs = [
        json.loads(path.read_text())["catalog"] for path in folder.glob("*.json") if path.name != "manifest.json"
    ]
    output = played(folder, typing=["1", "1", "menu"])
    listed = last_turn(output)
    assert listed.count("endings 0/") == sum(not each.get("hidden") for each in catalogs) > 0
    assert listed.count("in progress") == 1


def test_prose_is_wrapped_to_the_terminal(tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    assert max(map(len, played("faithful-rendering").splitlines())) <= 40


@pytest.mark.slow
def test_prose_cannot_steer_a_real_terminal(tmp_path):
    document = story({"a": menu(SPITE, choice("go", "b", label=SPITE)), "b": ending("Done.", "b")})
    document["strings"]["tale.title"] = SPITE
    with Seated(write_json(tmp_path / "tale.json", document)) as seat:
        output = seat.read_to("›")
    assert "\x1b[1" in output, "colour is on"
    plain = re.sub(r"\x1b\[[0-9;]*m", "", output).replace("\r\n", "\n")
    assert re.findall(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", plain) == []
    assert plain.count("[red]red[/red] [whisper] :smile:") == 3


def test_no_color_is_honoured(source):
    with Seated(source, NO_COLOR="1") as seat:
        assert re.findall(r"\x1b\[[0-9;]*3[0-9]m", seat.read_to("›")) == []


def test_a_player_types_a_name(tmp_path):
    named = "variables: {name: {max_length: 16}}\nscenes:\n  a: {choices: {x: {text: Sign, ask: name, goto: b}}}\n"
    path = written(tmp_path, named + "  b: {text: 'Hello, {name}.', ending: win}")
    assert "Hello, Zoë {coins} <b>." in played(path, typing=["1", "x" * 17, "Zoë {coins} <b>"])


@pytest.mark.slow
def test_watch_replays_to_the_same_place_and_outlives_a_fault(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # A long path would be folded in the middle of the place that it names.
    with Seated(written(tmp_path, ROOMS).name, "--watch") as seat:
        seat.read_to("Go up")
        seat.type("1")
        seat.read_to("Climb out")
        written(tmp_path, ROOMS.replace("goto: roof", "goto: rof"))
        assert "tale.yaml:5:" in seat.read_to("still playing")
        written(tmp_path, ROOMS.replace("An attic.", "A dusty attic."))
        assert "replayed 1 move" in seat.read_to("A dusty attic.")
        seat.type("1")
        seat.read_to("A roof.")


def test_a_game_that_is_not_there_gets_a_guess():
    run = run_fateline("play", "faithful-rendring")
    assert (run.returncode, 'Did you mean "faithful-rendering"?' in run.stderr) == (2, True)


def test_a_save_or_fixture_of_a_game_that_is_only_in_the_database_is_refused_and_play_goes_on(source, tmp_path):
    played(source, typing=["1", "export game.json"], cwd=tmp_path)
    assert run_fateline("capture", "harbour", "-o", tmp_path / "game.fixture.json").returncode == 0
    other = written(tmp_path, ROOMS)
    for option, name in (("--import", "game.json"), ("--at", "game.fixture.json")):
        run = run_fateline("play", other, option, tmp_path / name, input="")
        assert (run.returncode, "harbour is not loaded" in run.stderr) == (2, True), run.stderr
    output = played(other, typing=["import game.json", "1"], cwd=tmp_path)
    assert "harbour is not loaded" in " ".join(output.split())
    assert "An attic." in last_turn(output)
    assert "no saves" in played(source, typing=["saves"])


def test_a_lone_game_that_an_experiment_withholds_is_said_to_be_so(tmp_path):
    written(tmp_path, ROOMS)
    pack = tmp_path / "trial.yaml"
    pack.write_text("pack: trial\nexperiment: {id: trial, variant: new, percent: 0}\ngames: [tale.yaml]\n")
    assert "No game here is on offer" in played(pack)


def test_an_update_is_not_counted_as_a_move(tmp_path):
    played(written(tmp_path, ROOMS))
    output = played(written(tmp_path, ROOMS.replace("A hall.", "A cold hall.")), typing=["save", "saves", "restart"])
    assert "A cold hall." in output
    assert "after 0 moves" in output
    assert "Continuing" not in output
    assert "Leave this game" not in output


@pytest.mark.slow
def test_watch_shows_a_translation_as_it_is_written(tmp_path):
    source = written(tmp_path, ROOMS)
    with Seated(source, "--watch", "--locale", "fr") as seat:
        seat.read_to("Go up")
        translate(source, "fr")
        seat.read_to("Rebuilt")
        for wording in ("Un hall.", "Une salle."):
            fill_in(tmp_path / "locales" / "tale.fr.po", {"tale.scene.hall": wording})
            assert "Rebuilt" in seat.read_to(wording)


def test_a_story_that_cannot_start_says_so_once(tmp_path):
    run = run_fateline("play", written(tmp_path, "scenes: {a: {text: A., goto: b}, b: {text: B., goto: a}}"), input="")
    assert (run.returncode, run.stderr.count("settle_guard_tripped")) == (2, 1)
    assert run.stderr.startswith("tale can't start.")


def test_a_choice_is_picked_by_first_words_that_no_other_has(tmp_path):
    forks = """
scenes:
  a:
    text: A fork.
    choices: {x: {text: Go left now, goto: b}, y: {text: Go right now, goto: c}, z: {text: Save the cat, goto: c}}
  b: {text: Leftward., ending: win}
  c: {text: Rightward., ending: win}
"""
    output = played(written(tmp_path, forks), typing=["go", "go ri", "save the", "go left"])
    assert "Rightward." not in output
    assert 'Saved as "the"' in output
    assert "Leftward." in last_turn(output)


def test_export_to_a_folder_writes_a_file_in_it(source, tmp_path):
    (tmp_path / "kept").mkdir()
    played(source, typing=["export .", "export kept"], cwd=tmp_path)
    assert (tmp_path / "harbour.save.json").read_text() == (tmp_path / "kept" / "harbour.save.json").read_text()


def test_a_folder_plays_its_sources_and_not_an_older_build_beside_them(tmp_path):
    assert run_fateline("build", written(tmp_path, ROOMS), "-o", tmp_path).returncode == 0
    written(tmp_path, ROOMS.replace("A hall.", "A cold hall."))
    assert "A cold hall." in played(tmp_path)


@pytest.mark.slow
def test_a_game_that_is_already_built_starts_without_importing_the_compilers(source, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imported = set(
        re.findall(r"\| +([\w.]+)$", run_fateline("play", source, input="", process=True).stderr, re.MULTILINE)
    )
    assert "fateline.sessions.service" in imported
    assert imported & {"yaml", "lark", "fateline.authoring.building"} == set()
