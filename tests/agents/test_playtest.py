import pytest

from fateline.agents import support
from fateline.agents.playtest import running
from tests.commands import run_fateline
from tests.prover.support import campaign_of, checked, dice, tower
from tests.support import auto, choice, ending, harbour, menu, story, write_json


def played(document, games, **options):
    own = support.tester_for(campaign_of(document))
    return running.playtest(own, games, **options)["random"].data(own)


def test_shares_lengths_and_content_never_seen():
    nodes = {
        "fork": menu("A fork.", choice("left", "short"), choice("right", "bridge")),
        "bridge": menu("A bridge.", choice("cross", "planks")),
        "planks": dice("Planks.", long=3_000_000, fall=1_000_000, rare=1),
        **{name: ending(".", name, verdict) for name, verdict in [("short", "win"), ("long", "win"), ("fall", "loss")]},
        "rare": ending(".", "rare"),
    }
    data = played(story(nodes), 2000, cores=1)
    shares = {each["ending"]: each["share"] for each in data["endings"]}
    assert shares == pytest.approx({"short": 1 / 2, "long": 3 / 8, "fall": 1 / 8}, abs=0.03)
    assert data["verdicts"]["loss"] == round(2000 * shares["fall"])
    assert (data["lengths"]["min"], data["lengths"]["max"]) == (1, 2)
    assert data["neverSeen"] == {"endings": ["rare"], "nodes": ["rare"], "choices": []}
    assert data["failures"] == []


def test_the_seed_decides_the_report_and_the_cores_do_not(monkeypatch):
    alone = played(harbour(), 300, cores=1)
    assert played(harbour(), 300, cores=1, seed="other") != alone
    monkeypatch.setattr(running, "_SECONDS_BEFORE_WORKERS", 0)
    assert played(harbour(), 300, cores=2) == alone


def test_a_game_that_goes_on_is_unfinished():
    data = played(story({"a": menu("A.", choice("again", "a")), "b": ending("B.", "b")}), 3, max_moves=7)
    assert (data["verdicts"], data["lengths"]["max"]) == ({"unfinished": 3}, 7)


def test_a_refused_move_is_a_failure():
    nodes = {
        "a": menu("A.", choice("in", "spin"), choice("out", "b")),
        "spin": auto(".", "spin"),
        "b": ending(".", "b"),
    }
    [failure] = played(story(nodes), 20)["failures"]
    assert (failure["code"], failure["fixture"].submissions[0].action_id) == ("settle_guard_tripped", "in")


def test_the_shortest_failed_game_is_left_as_a_fixture(tmp_path):
    path = write_json(tmp_path / "tower.json", tower())
    [failure] = checked(path, "--playtest", 50, exit_code=1)["playtest"]["random"]["failures"]
    assert (failure["code"], failure["fixture"]["submissions"]) == ("stuck", [{"actionId": "drop"}])
    assert "A locked door." in run_fateline("play", path, "--at", tmp_path / failure["file"], input="").stdout


def test_another_kind_is_validated_and_played(tmp_path):
    assert run_fateline("new", "life", "--kind", "simulation", cwd=tmp_path).returncode == 0
    report = checked(tmp_path / "life.yaml", "--playtest", 2, "--max-moves", 40, exit_code=0)
    assert (report["kind"], {each["games"] for each in report["playtest"].values()}) == ("simulation", {2})
    assert "softLock" not in report
