"""A story that uses all of ink, through sessions, storage and each way to play."""

import asyncio
import pickle
from functools import partial

import pytest
from gymnasium.utils.env_checker import check_env
from mcp import Client

import fateline
from fateline.agents import support
from fateline.agents.evaluation.running import evaluate
from fateline.agents.evaluation.trials import Options
from fateline.agents.playtest.running import playtest
from fateline.authoring import build
from fateline.gym import GameEnv
from fateline.host.folder import HostFolder
from fateline.host.minds import create_mind
from fateline.mcp.server import mcp_server
from fateline.storage import SqlStore
from fateline.testing import check_determinism, random_fixture
from tests.commands import run_fateline
from tests.gym.test_environment import lit, open_actions, step
from tests.ink.playing import pedlar, written
from tests.mcp_tools.support import call
from tests.server.local import running
from tests.support import engine_of
from tests.terminal.support import Seated, played

CHIME = [{"name": "chime", "arguments": ["till", 0.5, ["wares.lamp"]]}]
UNSTARTABLE = "VAR bag = ()\n{bag / 2}"
FAULT = "At pedlar.ink:29, / cannot be used on a list and a number."


@pytest.fixture(scope="module")
def document(tmp_path_factory):
    return build(pedlar(tmp_path_factory.mktemp("pedlar")))


def calls_in(turn):
    return [call for passage in fateline.to_wire(turn)["passages"] for call in passage.get("calls", ())]


def test_a_stored_game_keeps_its_calls_and_goes_on_after_undo_and_load(document, tmp_path):
    async def play():
        with SqlStore(tmp_path / "games.db") as store:
            sessions = fateline.Sessions(engine_of(document), persistence=store)
            game = await sessions.create_session("pedlar", profile_id="ann")
            bought = await sessions.submit_action(game.session_id, "buy")
            assert calls_in(bought) == CHIME
            assert [(each.path, each.value) for each in bought.changes] == [("var.pack", "lamp"), ("var.purse", "3.75")]
            save = await sessions.save_game(game.session_id)
            later = await sessions.submit_action(game.session_id, "buy/2")
        with SqlStore(tmp_path / "games.db") as store:
            sessions = fateline.Sessions(engine_of(document), persistence=store)
            resumed = await sessions.resume_session(game.session_id, transcript=True)
            assert (calls_in(resumed.transcript[1]), resumed.passages) == (CHIME, later.passages)
            for again in (await sessions.load_game(save.save_id), await sessions.branch_session(game.session_id, 1)):
                assert calls_in(again) == CHIME
                move = await sessions.submit_action(again.session_id, "buy/2")
                assert (move.scene.actions, move.passages) == (later.scene.actions, later.passages)

    asyncio.run(play())


@pytest.mark.slow
def test_it_replays_whoever_listens(tmp_path):
    path = pedlar(tmp_path)
    path.write_text(path.read_text().replace("+ [Pace.] -> pace", ""))
    registry = fateline.load_registry([build(path)])
    fixtures = [random_fixture(registry, "pedlar", seed) for seed in "abc"]
    assert any(each["actionId"].startswith("buy") for fixture in fixtures for each in fixture["submissions"])
    for fixture in fixtures:
        check_determinism(registry, fixture)


def test_the_terminal_shows_lists_and_fractions_and_outlives_a_refused_move(tmp_path):
    turns = played(pedlar(tmp_path), typing=["1", "buy salt", "divide", "go home"]).split("› ")
    assert "Pack none   Purse ████░░░░ 5   Title nobody" in turns[0]
    assert turns[2].startswith("buy salt\n\nPack lamp, salt   Purse ██░░░░░░ 2.5 (-1.25)   Title nobody\n")
    assert FAULT in " ".join(turns[3].split())
    assert "The End: you win" in turns[4]


def test_the_terminal_shows_a_stat_that_changes_type(tmp_path):
    source = '# stat: rank Rank\nVAR rank = "low"\n* [Up]\n~ rank = 2\n- * [Down]\n~ rank = "lost"\n- -> END'
    turns = played(written(tmp_path, source), typing=["1", "1"]).split("› ")
    assert ("Rank 2\n" in turns[1], "Rank lost\n" in turns[2]) == (True, True)


def test_the_terminal_says_why_a_story_cannot_start(tmp_path):
    run = run_fateline("play", written(tmp_path, UNSTARTABLE), input="")
    assert run.returncode == 2
    assert run.stderr.startswith("story can't start. The story cannot go on that way. At story.ink:2, /")


@pytest.mark.slow
def test_watch_outlives_an_edit_that_refuses_a_move_or_the_opening(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = "VAR bag = ()\nA gate.\n* [Go] A yard.\n- * [Rest] -> END"
    with Seated(written(tmp_path, source).name, "--watch") as seat:
        seat.read_to("Go")
        seat.type("1")
        seat.read_to("Rest")
        written(tmp_path, source.replace("A gate.", "{bag / 2}"))
        assert "Traceback" not in seat.read_to("story.ink:2")
        written(tmp_path, source.replace("A yard.", "{bag / 2}"))
        seat.read_to("A gate.")
        seat.type("1")
        seat.read_to("story.ink:3")


@pytest.mark.anyio
async def test_mcp_delivers_calls_and_faults(document, tmp_path):
    engine = engine_of(document, build(written(tmp_path, UNSTARTABLE)))
    async with Client(mcp_server(fateline.Sessions(engine))) as client:
        session = {"sessionId": (await call(client, "start_game", campaignId="pedlar"))["sessionId"]}
        move = await call(client, "choose", **session, actionId="buy")
        assert (calls_in(move), "comet" in str(move), "swordfish" in str(move)) == (CHIME, False, False)
        refused = await call(client, "choose", **session, actionId="divide_the_wares")
        assert (refused["error"]["code"], refused["error"]["message"].endswith(FAULT)) == ("story_fault", True)
        failed = await client.call_tool("start_game", {"campaignId": "story"})
        assert (failed.is_error, "At story.ink:2" in failed.structured_content["error"]["message"]) == (True, True)


def test_a_table_delivers_calls_to_all_and_says_why_a_story_cannot_start(document, tmp_path):
    with running(engine_of(document, build(written(tmp_path, UNSTARTABLE))), tmp_path / "games.db") as local:
        ann, bob = local.guest(), local.guest("Bob")
        table = ann.open("pedlar")
        ann.seat(table, bob)
        assert calls_in(ann.act(table, "buy")) == calls_in(bob.snapshot(table)) == CHIME
        assert calls_in(bob.get(f"{table}/story")["turns"][1]) == CHIME
        failed = ann.http.post("/tables", json={"campaignId": "story"})
        assert (failed.status_code < 500, "At story.ink:2" in failed.text) == (True, True)


def playtested(document, games):
    [campaign] = fateline.load_registry([document]).campaigns()
    tester = support.tester_for(campaign)
    return playtest(tester, games, cores=1)["random"].data(tester)


def test_a_playtest_counts_knots_stitches_labels_and_choices(tmp_path):
    source = """
        VAR next = -> cellar.deep
        * [Go] -> next
        * (stay) {false} [Stay] -> END
        === cellar
        -> END
        = deep
        {word()}
        * [Dig] -> END
        * {false} [Fly]
        - (sky) Up.
        # ending: flown win
        -> END
        === function word()
        Dark.
    """
    never = playtested(build(written(tmp_path, source)), 5)["neverSeen"]
    assert never["nodes"] == ["cellar.deep.sky"]
    assert (never["choices"], "flown" in never["endings"]) == (["cellar.deep/fly", "top/stay"], True)


@pytest.mark.slow
def test_a_playtest_reports_faults_and_runaways_with_their_lines(document):
    failures = {each["code"]: each["message"] for each in playtested(document, 12)["failures"]}
    assert (FAULT[:-1] in failures["story_fault"], "pedlar.ink:42" in failures["settle_guard_tripped"]) == (True, True)


def test_gymnasium_has_fixed_actions_for_a_choice_that_is_offered_several_times(document):
    env = GameEnv(document, render_mode="ansi")
    env.reset(seed=0)
    assert open_actions(env) == {"buy", "spare/1", "spare/2", "give_your_name", "pace", "divide_the_wares", "go_home"}
    assert "Buy salt." in env.render()
    stats = {name: value for name, value in lit(env, step(env, "spare/2", "buy")[0]).items() if "stat:" in name}
    assert stats == {"stat:pack?lamp": 1, "stat:pack?salt": 1, "stat:purse": 0.25, "stat:title=nobody": 1}
    assert step(env, "divide_the_wares")[4] == {"accepted": False}
    assert step(pickle.loads(pickle.dumps(env)), "go_home")[1:3] == (1, True)


@pytest.mark.slow
def test_gymnasium_accepts_the_environment(document):
    check_env(GameEnv(document), skip_render_check=True)


@pytest.mark.parametrize(
    ("source", "has_spares"),
    [
        ("* [Go] -> far\n* [Wait] -> far\n== far\n* [Go] -> END", False),
        ("{true:\n* [Go] -> END\n}\n-> far\n== far\n* [Go] -> END", True),
        ("VAR n = 0\n- (again)\n~ n++\n{true:\n+ [Go] -> END\n}\n{n < 2: -> again}", True),
        ("-> near ->\n* [Go] -> END\n== near\n{true:\n* [Go] -> END\n}\n->->", True),
    ],
)
def test_gymnasium_has_spare_actions_only_where_names_can_meet(tmp_path, source, has_spares):
    env = GameEnv(written(tmp_path, source))
    env.reset(seed=0)
    assert (len(open_actions(env)), "spare/1" in env.action_names) == (2, has_spares)


def test_gymnasium_offers_every_repeated_choice_or_says_that_it_cannot(tmp_path):
    menu = "\n== menu(n)\n{n > 1: <- menu(n - 1)}\n+ [Pick {n}] -> END"
    env = GameEnv(written(tmp_path, "-> menu(65)" + menu))
    env.reset(seed=0)
    assert len(open_actions(env)) == 65
    with pytest.raises(ValueError, match="more than 64 times"):
        GameEnv(written(tmp_path, "-> menu(66)" + menu, "long.ink")).reset(seed=0)


@pytest.mark.slow
def test_the_search_mind_finds_the_win_past_moves_that_are_refused(tmp_path):
    path = pedlar(tmp_path)
    path.write_text(path.read_text().replace("+ [Pace.] -> pace", "+ [Give up.] -> attic"))
    campaigns = list(fateline.load_registry([build(path)]).campaigns())
    minds = partial(create_mind, folder=HostFolder(tmp_path / "host"))
    runs = evaluate(campaigns, ["search"], 2, Options("x", tmp_path, sealed=False), minds, 1)
    assert [(run.ending, run.failed) for run in runs] == [("home", False)] * 2
