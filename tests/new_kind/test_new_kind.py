"""A kind that is added to a copy of the package, by one folder and one line, plays everywhere."""

import json
import re
import shlex
import subprocess
import sys

import pytest

import fateline
from tests.mcp_tools.support import call, over_stdio
from tests.new_kind.support import GAME, SEED, output_of


def test_the_package_itself_does_not_know_it():
    with pytest.raises(fateline.ContentError, match="unknown_kind"):
        fateline.load_registry(GAME)


def test_in_the_terminal(game):
    output = output_of("play", game, "--seed", SEED, input="bank\nroll\nview held\nbank\n")
    assert re.search(r"Roll first\..*You roll a 4\..*\b4\b.*You have banked 4 and hold 0\.", output, re.DOTALL)


@pytest.mark.slow
@pytest.mark.anyio
async def test_over_mcp(game):
    async with over_stdio(game) as client:
        started = await call(client, "start_game", campaignId="one-round", seed=SEED)
        for action in ("roll", "bank"):
            result = await call(client, "choose", sessionId=started["sessionId"], actionId=action)
    assert result["scene"]["status"] == "ended"
    assert result["scene"]["view"]["kindView"] == {"banked": 4, "roundsLeft": 0}


def test_in_a_playtest(game):
    report = json.loads(output_of("check", game, "--playtest", 40, "--json"))
    played = report["playtest"]["random"]
    assert {(each["ending"], each["verdict"]) for each in played["endings"]} == {("rich", "win"), ("broke", "loss")}
    assert (sum(played["verdicts"].values()), played["failures"]) == (40, [])


@pytest.mark.slow
def test_in_an_evaluation(game):
    minds = ["--mind", "random", "--mind", "search"]
    report = json.loads(output_of("games", "eval", game, *minds, "--unsealed", "--seeds", 12, "--seed", "s", "--json"))
    random, search = (each["winRate"]["value"] for each in report["results"])
    assert 0 < random < search
    assert output_of("replay", report["fixtures"], "--content", game)


@pytest.mark.slow
def test_on_the_game_host_here_and_over_mcp(game):
    script = game.with_name("script.txt")
    script.write_text("roll\nbank\n", encoding="utf-8")
    playing = ["--script", script, "--seed", SEED]
    assert "scripted won (rich) after 2 turns." in output_of("games", "run", game, *playing)
    output_of("games", "destinations", "add", "far", "mcp", shlex.join(["command=fateline", "mcp", str(game)]))
    assert "scripted finished after 2 turns." in output_of("games", "run", "far", *playing)


LEARNER = """
import sys
from gymnasium.utils.env_checker import check_env
from fateline.gym import GameEnv

env = GameEnv(sys.argv[1])
check_env(env, skip_render_check=True)
rewards = set()
for seed in range(20):
    observation, info = env.reset(seed=seed)
    env.action_space.seed(seed)
    is_over = False
    while not is_over:
        observation, reward, is_over, _, info = env.step(env.action_space.sample(observation["action_mask"]))
    rewards.add(reward)
print(env.action_space.n, *sorted(rewards))
"""


def test_in_gymnasium(game):
    run = subprocess.run([sys.executable, "-c", LEARNER, game], capture_output=True, encoding="utf-8", timeout=120)
    assert run.stdout.split() == ["2", "-1.0", "1.0"], run.stderr
