import asyncio
from dataclasses import replace

import pytest

import fateline
from fateline.agents.lookahead import observe_session
from fateline.extensions import Decision, Halt, Move, Observation, RunError
from fateline.host.minds import create_mind, mind_names
from tests.agents.support import coin_toss, naming, opening, played
from tests.support import engine_of, harbour


@pytest.fixture
def mind(folder):
    return lambda name, *script, seed="1": create_mind(name, seed=seed, script=script or None, folder=folder)


def decide(mind, observation):
    return asyncio.run(mind.decide(observation))


def wins(engine, game, make_mind, games, sealed):
    endings = [played(engine, game, make_mind(str(n)), f"game-{n}", sealed)[-1].ending for n in range(games)]
    return sum(ending.verdict == "win" for ending in endings)


def test_the_factory_names_what_is_wrong(folder, mind):
    assert mind_names(folder) == ["scripted", "random", "search"]
    with pytest.raises(ValueError, match='Did you mean "search"'):
        mind("serch")
    with pytest.raises(ValueError, match="needs a script"):
        mind("scripted")


def test_a_script_names_moves_by_id_or_label(mind):
    script = mind("scripted", "# The fare first.", "work", "", "  WORK\t", "Sail")
    assert played(engine_of(harbour()), "harbour", script)[-1].ending.id == "sailed"


def test_a_label_matches_however_its_accents_and_spaces_were_saved(mind):
    move = Move("in", None, "Into the\u00a0caf\u00e9")
    assert decide(mind("scripted", "into  the cafe\u0301"), Observation("", [move])) == Decision(move)


def test_a_script_gives_params(mind, bundled):
    script = mind("scripted", "plan.add actionType=eat", "Rest", "plan.remove\tindex=0")
    seen = played(bundled, "slack-water", script, most=2)[-1]
    assert [each.type for each in seen.data.view.kind_view.plan.actions] == ["eat", "rest"]
    for line, text in [('sign text="Ada O\'Hara"', "Ada O'Hara"), ("sign text=7", "7")]:
        assert decide(mind("scripted", line), opening(naming())).move.params == {"text": text}


def test_a_script_is_typed_into_a_game_that_takes_text(mind):
    assert decide(mind("scripted", "go north"), Observation("A field.", free_text=True)) == Decision(text="go north")


def test_a_script_stops_when_it_is_used_up_refused_or_lost(mind):
    seen, script = opening(harbour()), mind("scripted", "work")
    decide(script, seen)
    with pytest.raises(RunError, match='"work" was refused: No'):
        decide(script, replace(seen, refused="No"))
    with pytest.raises(Halt):
        decide(script, seen)
    with pytest.raises(RunError, match=r'"sail" names no one move on offer: work; wander$'):
        decide(mind("scripted", "sail"), seen)


def test_the_random_mind_follows_its_seed_and_does_not_repeat_a_refused_move(mind):
    seen = Observation("", [Move(str(number)) for number in range(8)])

    def order(seed):
        player = mind("random", seed=seed)
        return [decide(player, replace(seen, refused="No" if n else None)).move.action_id for n in range(8)]

    assert order("a") == order("a") != order("b")
    assert sorted(order("a")) == list("01234567")


@pytest.mark.parametrize("name", ["random", "search"])
def test_a_mind_that_picks_says_so_when_there_is_nothing_to_pick(mind, name):
    with pytest.raises(RunError, match="no move"):
        decide(mind(name), Observation("A field.", free_text=True))


def test_search_calls_every_toss_when_it_may_branch_and_only_half_when_sealed(mind):
    def search(seed):
        return mind("search", seed=seed)

    assert wins(engine_of(coin_toss()), "toss", search, 100, sealed=False) == 100
    assert 35 <= wins(engine_of(coin_toss()), "toss", search, 100, sealed=True) <= 65


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "games"), [("faithful-rendering", 20), ("telling-the-bees", 20), ("slack-water", 1), ("pond", 3)]
)
def test_search_wins_what_chance_mostly_loses(mind, bundled, game, games):
    assert wins(bundled, game, lambda seed: mind("search", seed=seed), games, sealed=False) == games
    assert wins(bundled, game, lambda seed: mind("random", seed=seed), games, sealed=False) < games / 2


def test_search_thinks_again_when_someone_else_has_moved(mind, bundled):
    async def check():
        sessions, search = fateline.Sessions(bundled), mind("search")
        turn = await sessions.create_session("faithful-rendering", "s")
        session_id, overruled = turn.session_id, 0
        while not (seen := await observe_session(sessions, session_id, "story-graph", turn)).ending:
            move = (await search.decide(seen)).move
            if overruled < 2:
                move, overruled = next(each for each in seen.moves if each != move), overruled + 1
            turn = await sessions.submit_action(session_id, move.action_id)
            assert turn.ok
        return seen.ending.verdict

    assert asyncio.run(check()) == "win"
