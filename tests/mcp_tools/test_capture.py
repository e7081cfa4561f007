import json

import pytest

from tests.commands import run_fateline
from tests.mcp_tools.support import call, over_stdio

pytestmark = pytest.mark.anyio


async def played(content, *flags, moves):
    async with over_stdio(content, *flags) as client:
        session_id = (await call(client, "start_game", campaignId="harbour", profileId="Ada Lovelace"))["sessionId"]
        for action in moves:
            await call(client, "choose", sessionId=session_id, actionId=action)
    return session_id


@pytest.mark.slow
async def test_a_captured_game_replays_and_holds_nothing_of_its_player(harbour_file, tmp_path):
    session_id = await played(harbour_file, moves=["sail", "wander", "work"])
    printed = run_fateline("capture", session_id)
    fixture = json.loads(printed.stdout)
    assert fixture.keys() == {"name", "config", "campaignVersion", "capturedUnder", "submissions"}
    assert fixture["config"].keys() == {"campaignId", "seed"}
    assert fixture["submissions"] == [{"actionId": "wander"}, {"actionId": "work"}]
    assert not any(private in printed.stdout for private in (session_id, "Ada", "MARKER"))

    path = tmp_path / "report.fixture.json"
    assert run_fateline("capture", session_id, "-o", path).returncode == 0
    assert "match" in run_fateline("replay", path, "--content", harbour_file).stdout
    again = run_fateline("capture", session_id, "-o", path)
    assert (again.returncode, "exists already" in again.stderr) == (2, True)


@pytest.mark.slow
async def test_a_sealed_game_is_captured_only_once_it_has_ended(harbour_file):
    under_way = run_fateline("capture", await played(harbour_file, "--sealed", moves=["work"]))
    assert (under_way.returncode, under_way.stdout, "session_sealed" in under_way.stderr) == (2, "", True)
    assert run_fateline("capture", await played(harbour_file, "--sealed", moves=["work", "work", "sail"])).stdout


def test_a_games_id_stands_for_the_last_one_that_a_profile_played(harbour_file):
    for profile, typed in (("player", "2\n"), ("player", "1\n1\n3\n"), ("ann", "1\n")):
        run_fateline("play", harbour_file, "--new", "--profile", profile, input=typed)
    for options, moves in (((), ["work", "work", "sail"]), (("--profile", "ann"), ["work"])):
        fixture = json.loads(run_fateline("capture", "harbour", *options).stdout)
        assert [each["actionId"] for each in fixture["submissions"]] == moves
    run = run_fateline("capture", "nobody")
    assert (run.returncode, "unknown_session" in run.stderr, "has played harbour" in run.stderr) == (2, True, True)


def test_a_mistyped_database_is_named_and_not_created(tmp_path):
    run = run_fateline("capture", "harbour", "--db", tmp_path / "typo.db")
    assert (run.returncode, "no such database" in run.stderr, (tmp_path / "typo.db").exists()) == (2, True, False)
