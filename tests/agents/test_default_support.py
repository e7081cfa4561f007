"""The defaults of `AgentSupport`, tried on the real kinds with their own `agents` parts taken away."""

import asyncio
import json
import random
from functools import partial

import pytest

import fateline
from fateline.agents.evaluation.running import evaluate
from fateline.agents.evaluation.trials import Options
from fateline.agents.observation import Ending
from fateline.agents.observing import observation_of
from fateline.agents.playtest.running import playtest
from fateline.agents.support import support_for
from fateline.agents.support import tester_for as make_tester
from fateline.content.kinds import known_kinds
from fateline.core.kind import Rules
from fateline.core.results import Move
from fateline.gym import GameEnv
from fateline.host.minds import create_mind, save_endpoint
from tests.agents.service import FakeService
from tests.agents.support import coin_toss, opening
from tests.support import engine_of, harbour


@pytest.fixture(autouse=True)
def no_agents_parts(monkeypatch):
    for kind in known_kinds().values():
        monkeypatch.setattr(type(kind), "agents", None)
    support_for.cache_clear()
    yield
    support_for.cache_clear()


def campaign_of(document):
    [campaign] = fateline.load_registry([document]).campaigns()
    return campaign


def test_a_playtest_counts_endings():
    [tally] = playtest(make_tester(campaign_of(coin_toss())), 20, cores=1).values()
    assert tally.outcomes.keys() == {("right", "win"), ("wrong", "loss")}


def test_the_description_is_the_locked_actions_and_then_the_views_fields():
    assert opening(harbour()).text.splitlines()[2:4] == ["Locked: Sail (The fare is 4 coins.)", "turn: 0"]


@pytest.mark.parametrize("game", ["telling-the-bees", "slack-water"])
def test_a_turn_from_the_wire_has_the_same_text_and_moves(bundled, game):
    async def check():
        sessions, rng = fateline.Sessions(bundled), random.Random(1)
        handle = turn = await sessions.create_session(game, "s")
        for _ in range(8):
            wire = json.loads(json.dumps(fateline.to_wire(turn)))
            here, there = observation_of(handle.kind_id, turn), observation_of(handle.kind_id, wire)
            assert (there.text, there.moves, fateline.to_wire(there.data)) == (here.text, here.moves, wire["scene"])
            move = rng.choice(there.moves)
            turn = await sessions.submit_action(handle.session_id, move.action_id, move.params)
            assert turn.ok

    asyncio.run(check())


def test_a_view_alone_does_not_say_how_a_game_ended():
    async def last_turn():
        sessions = fateline.Sessions(engine_of(coin_toss()))
        return await sessions.submit_action((await sessions.create_session("toss")).session_id, "heads")

    assert observation_of("story-graph", fateline.to_wire(asyncio.run(last_turn()))).ending == Ending()


@pytest.mark.parametrize(
    ("mind", "sealed", "verdicts"),
    [("random", True, {"win", "loss"}), ("bot", True, {"win", "loss"}), ("search", False, {"win"})],
)
def test_an_evaluation_takes_its_verdicts_from_the_rules(folder, tmp_path, mind, sealed, verdicts):
    with FakeService("MOVE: 1") as service:
        save_endpoint(folder, "bot", {"url": service.url, "model": "default"}, None)
        options, make_mind = Options("x", tmp_path / "fixtures", sealed), partial(create_mind, folder=folder)
        runs = evaluate([campaign_of(coin_toss())], [mind], 8, options, make_mind, 1)
    assert {run.verdict for run in runs} == verdicts


def test_gymnasium_says_what_a_kind_must_list():
    with pytest.raises(ValueError, match=r"A story game has no fixed list of actions.*`possible_moves`"):
        GameEnv(harbour())


def test_gymnasium_plays_the_possible_moves_and_sees_the_views_numbers(monkeypatch):
    moves = [Move("end_week"), Move("plan.add", {"actionType": "rest"}), Move("plan.add"), Move("plan.clear")]
    monkeypatch.setattr(Rules, "possible_moves", moves)
    env = GameEnv("slack-water")
    assert env.action_names == ("end_week", "plan.add:actionType=rest", "plan.add", "plan.clear")
    before, _ = env.reset(seed=1)
    after, *_, info = env.step(1)
    assert info["accepted"]
    assert after in env.observation_space
    assert (before["action_mask"][1:].tolist(), after["action_mask"][1:].tolist()) == ([1, 1, 0], [1, 1, 1])
    assert [each.type for each in env.view.kind_view.plan.actions] == ["rest"]
    changed = {env.feature_names[number] for number in (before["features"] != after["features"]).nonzero()[0]}
    assert changed >= {"taken:plan.add:actionType=rest", "view.plan.actions", "view.plan.forecast.time_left"}
