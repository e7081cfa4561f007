import json

import pytest

from tests.commands import run_fateline
from tests.support import harbour, write_json
from tests.terminal.support import played


@pytest.fixture
def recorded(tmp_path):
    """A story, and a fixture of it whose outcome has been recorded."""
    source = write_json(tmp_path / "harbour.json", harbour())
    fixture = {
        "name": "sail",
        "config": {"campaignId": "harbour", "seed": "s"},
        "campaignVersion": "1.0.0",
        "capturedUnder": "0",
        "submissions": [{"actionId": each} for each in ("sail", "work", "work", "sail")],
    }
    path = write_json(tmp_path / "sail.fixture.json", fixture)
    assert run_fateline("replay", path, "--content", source, "--record").returncode == 0
    return source, path


def verdict(source, fixture):
    run = run_fateline("replay", fixture, "--content", source, "--json")
    [result] = json.loads(run.stdout)["results"]
    return run.returncode, result["verdict"], result.get("at", result.get("reason"))


def test_the_story_fixtures_of_the_typescript_engine_match(shared):
    folder = shared / "conformance" / "replay" / "story-graph"
    run = run_fateline("replay", folder, "--content", shared / "campaigns" / "story-graph", "--json")
    assert [each["verdict"] for each in json.loads(run.stdout)["results"]] == ["match"] * 3, run.stdout


def test_a_recording_matches_until_the_rules_change(recorded):
    source, fixture = recorded
    assert verdict(source, fixture) == (0, "match", None)
    dearer = harbour()
    dearer["campaign"]["content"]["nodes"]["quay"]["choices"][2]["requirements"]["value"] = 5
    assert verdict(write_json(source, dearer), fixture) == (1, "diverged", 3)


@pytest.mark.parametrize(
    ("other", "reason"), [({"version": "2.0.0"}, "campaign_version_missing"), ({"id": "port"}, "campaign_withdrawn")]
)
def test_a_fixture_without_its_content_is_unrunnable(recorded, other, reason):
    source, fixture = recorded
    assert verdict(write_json(source, harbour(**other)), fixture) == (1, "unrunnable", reason)


def test_a_damaged_fixture_is_named(recorded):
    source, fixture = recorded
    fixture.write_text(fixture.read_text()[:-9])
    run = run_fateline("replay", fixture, "--content", source)
    assert (run.returncode, run.stderr.startswith(f"{fixture}:1:")) == (2, True)


def test_play_opens_where_a_fixture_ends(recorded):
    source, fixture = recorded
    assert "You have 4 coins." in played(source, "--at", fixture, typing=["undo"])


def test_a_fixture_of_ones_own_game_asks_for_its_content(recorded):
    run = run_fateline("replay", recorded[1])
    assert (run.returncode, "--content" in run.stderr) == (1, True)
