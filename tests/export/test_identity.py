"""Games that share an origin, run here over a dictionary in place of IndexedDB."""

import json

import pytest

from fateline.authoring import build
from tests.export.support import RENAMED, written
from tests.export.test_table import Disk, Tab, coins
from tests.support import SAMPLES
from tests.updates.test_identity import CAVE, LAMP, edit, story

STRANGER = {"id: story": "id: harbour"}


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def first_format():
    return Disk(json.loads((SAMPLES / "browser-storage-1.json").read_text(encoding="utf-8")))


def kept(tab):
    shelf = tab.ask("shelf")
    return [each["name"] for each in (*shelf["saves"], *shelf["campaigns"][0].get("achievements", ()))]


def test_two_games_of_one_id_keep_their_own_saves_through_a_change_of_id():
    disk, lamp, cave = Disk(), story("a/story.yaml", LAMP), story("b/story.yaml", CAVE)
    first = Tab(build(lamp), disk)
    first.act("continue", "continue")
    first.ask("save", name="Two")
    second = Tab(build(cave), disk)
    assert (second.text, kept(second)) == (f"{CAVE[0]} You have 0.", [])
    assert second.snapshot["sessionId"] != first.snapshot["sessionId"]
    second.act("continue")
    for path, text, names in (
        (lamp, f"{LAMP[0]} You have 2.", ["Two", "First"]),
        (cave, f"{CAVE[0]} You have 1.", ["First"]),
    ):
        tab = Tab(build(edit(path, {"id: story": "id: voyage", "You have": "You hold"})), disk)
        assert (tab.text, kept(tab)) == (text.replace("have", "hold"), names)


def test_a_namesake_neither_takes_nor_spoils_what_an_earlier_export_stored(tmp_path):
    disk, earlier = Disk(), {"harbour": first_format()}
    stranger = Tab(build(story("b/story.yaml", CAVE, STRANGER)), disk, earlier=earlier)
    assert (stranger.act("continue"), kept(stranger)) == (f"{CAVE[0]} You have 1.", ["First"])
    own = Tab(build(written(tmp_path, RENAMED)), disk, earlier=earlier)
    assert (own.act("work"), kept(own)) == (coins(9, "new ferry"), ["Five", "Earner"])
    assert Tab(build(written(tmp_path, RENAMED)), disk, earlier=earlier).text == coins(9, "new ferry")
    assert earlier["harbour"].texts == first_format().texts


def test_games_that_shared_the_first_format_are_parted(tmp_path):
    stranger, alone = build(story("b/story.yaml", CAVE, STRANGER)), Disk()
    tab = Tab(stranger, alone)
    tab.act("continue")
    tab.ask("save", name="Theirs")
    theirs = {key.removeprefix('in/"harbour"/'): text for key, text in alone.texts.items() if key.startswith("in/")}
    disk, earlier = Disk(), {"harbour": Disk(theirs | first_format().texts)}
    own, other = (Tab(each, disk, earlier=earlier) for each in (build(written(tmp_path, RENAMED)), stranger))
    assert (own.text, kept(own)) == (coins(7, "new ferry"), ["Five", "Earner"])
    assert (other.text, kept(other)) == (f"{CAVE[0]} You have 1.", ["Theirs"])


def test_a_game_whose_own_record_is_damaged_is_recognized_by_its_editions():
    disk, lamp = Disk(), story("story.yaml", LAMP)
    Tab(build(lamp), disk).act("continue")
    disk.texts['game/"story"'] = "{"
    assert Tab(build(lamp), disk).text == f"{LAMP[0]} You have 1."


def test_the_sample_of_the_shared_database_opens():
    disk = Disk(json.loads((SAMPLES / "browser-storage-2.json").read_text(encoding="utf-8")))
    lamp, cave = (Tab(build(story(f"{name}/story.yaml", words)), disk) for name, words in (("a", LAMP), ("b", CAVE)))
    assert [(each.text, kept(each)) for each in (lamp, cave)] == [
        (f"{LAMP[0]} You have 1.", ["First"]),
        (f"{CAVE[0]} You have 2.", ["Two", "First"]),
    ]
