"""Games that were stored while ink compiled to a graph go on with the same text and dice.

The release that made the samples also recorded how each of them went on.
"""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

import fateline
from fateline.authoring import build
from fateline.core.canonical import hash_of
from fateline.storage import SqlArchive, SqlStore
from tests.commands import run_fateline
from tests.export.test_table import Disk, Tab
from tests.support import SAMPLES
from tests.updates.support import edited, report

pytestmark = pytest.mark.anyio

FOLDER = SAMPLES / "ink-graph-1"
WAITING, ENDED = "1bb8aeed52dd5ec6c6c5bfaba873ead5", "3fb0ce2b6a8615a77cd7328b9ff0f697"
NO_FORTUNE = {"* (fortune) [Have your fortune told]": "* (fortune) {false} [Have your fortune told]"}
"""After this edit, the moves of the stored games cannot be made again."""


def stored(name):
    return (FOLDER / name).read_text(encoding="utf-8")


NOW, *LATER = json.loads(stored("continued.json"))


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FOLDER, tmp_path / "fair")


def rebuilt(folder, edits=None):
    (folder / "fair.ink").write_text(edited(stored("fair.ink"), edits or {}), encoding="utf-8")
    return build(folder / "fair.ink")


def seen(game):
    return {"text": game.text, "labels": [action.label for action in game.actions]}


def goes_on(game, turns=LATER):
    return [{"move": turn["move"]} | (game.choose(turn["move"]).ok and seen(game)) for turn in turns]


def read(result):
    text = "\n\n".join(passage.text for passage in result.passages)
    return {"text": text, "labels": [action.label for action in result.scene.actions]}


async def played(sessions, session_id):
    return [{"move": turn["move"]} | read(await sessions.submit_action(session_id, turn["move"])) for turn in LATER]


@pytest.mark.parametrize("has_lock", [True, False])
def test_a_save_goes_on_in_the_rebuilt_story_and_can_be_undone(folder, has_lock):
    if not has_lock:
        (folder / "fair.ink.lock").unlink()
    game = fateline.Game.load(document := rebuilt(folder), stored("save.json"))
    assert seen(game) == NOW
    assert goes_on(fateline.Game.load(document, game.save())) == LATER
    assert [game.undo() for _ in range(6)] == [True] * 5 + [False]
    assert game.text == "The gate is open."


def test_rebuilding_keeps_every_id_of_the_lock_file(folder):
    rebuilt(folder)
    before, now = json.loads(stored("fair.ink.lock")), json.loads((folder / "fair.ink.lock").read_bytes())
    for section in before.keys() - {"lockVersion"}:
        assert all(old.items() <= new.items() for old, new in zip(before[section], now[section], strict=True))


def test_a_save_that_had_adopted_an_edit_keeps_its_dice(folder):
    game = fateline.Game.load(document := rebuilt(folder), stored("updated-save.json"))
    turns = json.loads(stored("updated-continued.json"))
    assert goes_on(again := fateline.Game.load(document, game.save()), turns) == turns
    assert again.undo()


@pytest.mark.parametrize("edits", [{}, NO_FORTUNE], ids=["by its log", "by its state"])
def test_an_ended_game_keeps_its_ending_and_achievements(folder, edits):
    game = fateline.Game.load(rebuilt(folder, edits), stored("ended-save.json"))
    assert (game.outcome.terminal_id, game.state.status, game.actions) == ("home", "ended", ())
    assert game.view.kind_view.unlocked_achievements == ("told",)


def test_a_serialized_state_is_read_only_if_it_is_the_same_game(folder):
    text = json.dumps(json.loads(stored("save.json"))["state"])
    engine = fateline.Engine(fateline.load_registry([rebuilt(folder)]))
    result = engine.submit_action(engine.deserialize(text), LATER[0]["move"])
    assert "\n\n".join(passage.text for passage in result.passages) == LATER[0]["text"]
    with pytest.raises(fateline.GameError, match="is not here"):
        fateline.Engine(fateline.load_registry([rebuilt(folder, NO_FORTUNE)])).deserialize(text)


@pytest.mark.parametrize("has_lock", [True, False])
def test_a_save_whose_moves_cannot_be_made_again_goes_on_from_its_state(folder, has_lock):
    if not has_lock:
        (folder / "fair.ink.lock").unlink()
    game = fateline.Game.load(document := rebuilt(folder, NO_FORTUNE), stored("save.json"))
    assert seen(game)["labels"] == NOW["labels"]
    assert not game.undo()
    assert goes_on(game) == LATER
    turns = json.loads(stored("updated-continued.json"))
    assert goes_on(fateline.Game.load(document, stored("updated-save.json")), turns) == turns


@pytest.mark.parametrize("more", [{}, NO_FORTUNE], ids=["by its log", "by its state"])
def test_a_save_follows_renames_and_gains_a_choice(folder, more):
    edits = {"coins": "money", "stall(": "booth(", "~ temp target": "# was: stall\n~ temp target"}
    edits |= {"VAR name": "# was: coins now money\nVAR name", "+ [Leave]": "+ [Run] -> END\n+ [Leave]"}
    game = fateline.Game.load(rebuilt(folder, edits | more), stored("save.json"))
    assert seen(game)["labels"] == ["Throw once", "Run", "Leave"]
    assert [each["text"] for each in goes_on(game)] == [each["text"].replace("coins", "money") for each in LATER]


def test_what_the_player_earned_outweighs_the_log(folder):
    save = json.loads(stored("save.json"))
    save["state"]["kindState"]["variables"]["coins"] = 50
    save["checksum"] = hash_of({"replayCompatible": True, "state": save["state"]})
    game = fateline.Game.load(rebuilt(folder), json.dumps(save))
    assert "with 50 coins, Zoë." in goes_on(game, [{"move": "leave"}])[0]["text"]


@pytest.mark.parametrize(
    ("edits", "why"),
    [
        ({"coins": "money"}, 'the variable "coins" no longer exists'),
        ({"told;": "warned;"}, 'the achievement "told" no longer exists'),
        ({"0..99": "0..3", "coins = 5": "coins = 3"}, "can no longer hold its value"),
        ({"-> stall(2, coins) ->": "Shut."}, "the call of the tunnel"),
    ],
)
def test_a_save_that_would_be_another_game_is_refused(folder, edits, why):
    with pytest.raises(fateline.GameError, match=why):
        fateline.Game.load(rebuilt(folder, edits), stored("save.json"))


@pytest.mark.parametrize("edits", [None, {}, NO_FORTUNE], ids=["on its epoch", "by its log", "by its state"])
async def test_a_session_goes_on_beside_its_archived_epoch(folder, edits):
    with SqlStore(folder / "games.sqlite") as store:
        archive = SqlArchive(store)
        if edits is not None:
            archive.publish(fateline.load_registry([rebuilt(folder, edits)]))
        sessions = fateline.Sessions(fateline.Engine(archive), persistence=store, profiles=store, channel=archive)
        resumed = await sessions.resume_session(WAITING)
        assert (read(resumed), resumed.updated) == (NOW, edits is not None)
        assert await played(sessions, WAITING) == LATER
        for count in (5, 5 + resumed.updated):
            assert await played(sessions, (await sessions.branch_session(WAITING, count)).session_id) == LATER
        [save] = await sessions.list_saves("zoe")
        assert await played(sessions, (await sessions.load_game(save.save_id)).session_id) == LATER
        assert read(await sessions.resume_session(ENDED))["text"] == LATER[-1]["text"]


async def test_a_session_goes_on_without_its_epoch(folder):
    with SqlStore(folder / "games.sqlite") as store:
        sessions = fateline.Sessions(fateline.Engine(fateline.load_registry([rebuilt(folder)])), persistence=store)
        resumed = await sessions.resume_session(WAITING, transcript=True)
        assert (read(resumed), resumed.transcript[0].passages[0].text) == (NOW, "The gate is open.")
        assert await played(sessions, WAITING) == LATER
        assert await played(sessions, (await sessions.branch_session(WAITING, 5)).session_id) == LATER
        [save] = await sessions.list_saves("zoe")
        assert await played(sessions, (await sessions.load_game(save.save_id)).session_id) == LATER
        assert read(await sessions.resume_session(ENDED))["text"] == LATER[-1]["text"]


async def test_a_session_that_cannot_be_converted_is_left_intact(folder):
    def rows():
        with closing(sqlite3.connect(folder / "games.sqlite")) as connection:
            return connection.execute("select * from fateline_sessions").fetchall()

    before, registry = rows(), fateline.load_registry([rebuilt(folder, {"coins": "money"})])
    with SqlStore(folder / "games.sqlite") as store, pytest.raises(fateline.SessionError, match="coins"):
        await fateline.Sessions(fateline.Engine(registry), persistence=store).resume_session(WAITING)
    assert rows() == before


def test_a_new_export_goes_on_with_the_game_in_the_browser(folder):
    tab = Tab(rebuilt(folder), Disk(), earlier={"fair": Disk(json.loads(stored("browser-storage.json")))})
    tab.act(*(turn["move"] for turn in LATER))
    texts = ["\n\n".join(each["text"] for each in turn["passages"]) for turn in tab.ask("story")["turns"]]
    assert texts[5:] == [turn["text"] for turn in (NOW, *LATER)]


def test_a_fixture_matches_on_the_rebuilt_source(folder):
    run = run_fateline("replay", folder / "fair.fixture.json", "--content", folder / "fair.ink")
    assert (run.returncode, run.stdout.split()[-1]) == (0, "match")


def test_the_first_publication_says_in_few_words_that_games_adopt(folder):
    database = ("--db", folder / "games.sqlite")
    [game] = report("publish", folder / "fair.ink", *database)["games"]
    [comparison] = game["comparisons"]
    assert [each["id"] for each in comparison["changes"]] == ["format"]
    assert [each["verdict"] for each in comparison["places"]] == ["adopts"] * 3
    assert [(game[sort]["adopt"], game[sort]["pinned"]) for sort in ("sessions", "saves")] == [(1, [])] * 2


async def test_a_game_of_a_program_stays_pinned_when_its_graph_comes_back(folder):
    with SqlStore(folder / "games.sqlite") as store:
        archive = SqlArchive(store)
        graph = archive.latest("fair")
        archive.publish(fateline.load_registry([rebuilt(folder)]))
        engine = fateline.Engine(archive)
        with pytest.raises(fateline.GameError, match="cannot go back") as refusal:
            engine.adopt(engine.create_game("fair").state, graph.version)
    assert refusal.value.code == "content_incompatible"
    run = run_fateline("publish", "--back-to", f"fair@{graph.version}", "--db", folder / "games.sqlite")
    assert "Pinned: the game is of a program" in run.stdout
