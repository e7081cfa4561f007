import asyncio
import gc
import json
import random
import types
from dataclasses import replace
from operator import attrgetter

import pytest

import fateline
from fateline.agents.lookahead import look_ahead_in
from fateline.agents.observing import LiveObservation, observation_of
from fateline.agents.playtest.running import playtest
from fateline.agents.support import tester_for as make_tester
from fateline.core.state import GameState
from fateline.extensions import Ending, Move, RunError
from fateline.host.minds import create_mind
from tests.agents.support import coin_toss, opening, played
from tests.support import engine_of, harbour

ONE_OF_EACH_KIND = ["telling-the-bees", "slack-water", "pond"]


def reachable_from(root):
    """Every value that code could get to from `root`, short of going through a module or a class."""
    found, waiting = {}, [root]
    while waiting:
        each = waiting.pop()
        if id(each) not in found and not isinstance(each, type | types.ModuleType):
            found[id(each)] = each
            is_function = isinstance(each, types.FunctionType)
            waiting += (each.__closure__ or ()) if is_function else gc.get_referents(each)
    return list(found.values())


@pytest.mark.slow
@pytest.mark.parametrize("game", ONE_OF_EACH_KIND)
def test_a_mind_sees_exactly_what_a_persons_client_is_sent(bundled, game):
    async def check():
        sessions, chance = fateline.Sessions(bundled), random.Random(1)
        turn = await sessions.create_session(game, "s")
        session_id, kind_id, state = turn.session_id, turn.kind_id, bundled.create_game(game, "s").state
        while True:
            wire = json.loads(json.dumps(fateline.to_wire(turn)))
            seen = observation_of(kind_id, turn)
            assert seen == observation_of(kind_id, wire)
            assert fateline.to_wire(seen.data) == wire["scene"]
            assert all(part["text"] in seen.text for part in (*wire["passages"], wire["scene"]["body"]))
            assert list(seen.moves) == list(bundled.moves(state))
            if seen.ending:
                assert seen.ending == Ending(bundled.outcome(state).terminal_id, bundled.verdict(state))
                return
            look_ahead, foreseen = await look_ahead_in(sessions, session_id), None
            while foreseen is None:
                foreseen = await look_ahead(move := chance.choice(seen.moves))
            turn = await sessions.submit_action(session_id, move.action_id, move.params)
            state = bundled.submit_action(state, move.action_id, move.params).state
            assert replace(foreseen, look_ahead=None) == observation_of(kind_id, turn)

    asyncio.run(check())


@pytest.mark.parametrize("game", ONE_OF_EACH_KIND)
def test_a_playtests_player_sees_what_a_mind_does(bundled, game):
    campaign, result = bundled.content.latest(game), bundled.create_game(game, "s")
    fields = attrgetter("text", "moves", "view", "ending", "kind_id", "free_text", "look_ahead")
    [seen], live = played(bundled, game, None, most=0), LiveObservation(campaign, result)
    assert (fields(live), tuple(live.passage_keys)) == (fields(seen), seen.passage_keys)


def test_a_storys_playtest_builds_no_text_and_no_view(monkeypatch):
    [campaign] = fateline.load_registry([coin_toss()]).campaigns()
    for method in ("render", "body", "project"):
        monkeypatch.setattr(type(campaign.rules), method, None)
    assert not playtest(make_tester(campaign), 5, cores=1)["random"].failures


def test_a_story_is_its_page_its_stats_and_its_locked_choices():
    seen = opening(harbour())
    assert seen.text == "The quay. You have 0 coins.\n\nStats: Coins 0 of 99\nLocked: Sail (The fare is 4 coins.)"
    assert seen.moves == [Move("work", None, "Work"), Move("wander", None, "Wander")]


@pytest.mark.parametrize("sealed", [True, False])
def test_nothing_hidden_can_be_reached_from_an_observation_of_a_sealed_game(folder, sealed):
    mind = create_mind("random", seed="1", folder=folder)
    values = reachable_from(played(engine_of(harbour()), "harbour", mind, seed="MARKER-seed", sealed=sealed))
    leaks = [each for each in values if isinstance(each, GameState) or (isinstance(each, str) and "MARKER" in each)]
    assert bool(leaks) != sealed  # Looking ahead holds the state, which shows that this search would find it.


def test_a_sealed_game_looks_the_same_whichever_way_the_coin_will_fall(folder):
    games = [
        played(engine_of(coin_toss()), "toss", create_mind("search", seed="1", folder=folder), seed=str(number))
        for number in range(20)
    ]
    assert {game[-1].ending.id for game in games} == {"right", "wrong"}
    assert all(game[0] == games[0][0] and game[0].look_ahead is None for game in games)


def test_looking_ahead_leaves_the_session_and_its_listeners_alone():
    async def check():
        events = []
        sessions = fateline.Sessions(engine_of(harbour(), emitter=types.SimpleNamespace(emit=events.append)))
        handle = await sessions.create_session("harbour")
        heard, look_ahead = len(events), await look_ahead_in(sessions, handle.session_id)
        assert await look_ahead(Move("sail")) is None
        twice = await (await look_ahead(Move("work"))).look_ahead(Move("work"))
        assert (await twice.look_ahead(Move("sail"))).ending == Ending("sailed", "win")
        assert len(events) == heard
        assert await sessions.get_scene(handle.session_id) == handle.scene

    asyncio.run(check())


@pytest.mark.parametrize("scene", [None, {}, {"view": {"kindView": {}}}, {"view": {"kindView": {"stats": 1}}}])
def test_what_is_not_a_scene_is_refused_in_words(scene):
    with pytest.raises(RunError, match="can't read"):
        observation_of("story-graph", {"scene": scene})


def test_a_turn_of_an_unknown_kind_is_refused_in_words():
    wire = {"scene": fateline.to_wire(opening(harbour()).data)}
    with pytest.raises(RunError, match="can't read"):
        observation_of("chess", wire)
