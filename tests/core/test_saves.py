import json
import os
import pickle
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fateline
from fateline.core.canonical import hash_of
from tests.support import SAMPLES, auto, choice, ending, engine_of, harbour, menu, play, story

ENGINE = engine_of(harbour())
SAVE = ENGINE.save(play(ENGINE, "harbour", "work", "wander").state)


def resigned(edit):
    save = json.loads(SAVE)
    edit(save)
    save["checksum"] = hash_of({"replayCompatible": save["replayCompatible"], "state": save["state"]})
    return json.dumps(save)


def refusal(text, engine=ENGINE):
    with pytest.raises(fateline.GameError) as caught:
        engine.load(text)
    return caught.value.code


def test_every_recorded_game_replays_byte_for_byte_under_any_hash_seed(shared):
    for hash_seed in ("0", "12345"):
        run = subprocess.run(
            [sys.executable, shared / "conformance/run_traces.py"],
            env=os.environ | {"PYTHONHASHSEED": hash_seed},
            capture_output=True,
            text=True,
        )
        assert (run.returncode, run.stdout) == (0, "traces: 204 passed, 0 failed\n"), run.stderr


def test_saves_of_the_typescript_engine_load_play_on_and_save_the_same(shared):
    engine = fateline.Engine(fateline.load_registry([shared / "campaigns/story-graph"]))
    paths = sorted((shared / "conformance/saves").glob("*.json"))
    assert paths
    for path in paths:
        text = path.read_text(encoding="utf-8").strip()
        state = engine.load(text).state
        theirs = json.loads(text)["engineVersion"]
        assert engine.save(state) == text.replace(
            f'"engineVersion":"{theirs}"', f'"engineVersion":"{fateline.__version__}"'
        )
        assert state.status == "ended" or engine.submit_action(state, engine.moves(state)[0].action_id).ok


def test_the_sample_of_save_format_1_opens_and_plays_on():
    engine = fateline.Engine(fateline.load_registry([SAMPLES / "story-format-2.json"]))
    state = engine.load((SAMPLES / "save-format-1.json").read_text(encoding="utf-8")).state
    assert len(state.log) == 2
    assert engine.outcome(engine.submit_action(state, "sail").state).terminal_id == "sailed"


@given(st.integers(0, len(SAVE) - 1))
def test_a_truncated_save_is_refused(length):
    assert refusal(SAVE[:length]) == "invalid_state"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"turn":', '"turn":1'),
        ('"replayCompatible":true', '"replayCompatible":false'),
        ('"checksum":"', '"checksum":"0'),
    ],
)
def test_an_edited_save_fails_its_checksum(old, new):
    assert refusal(SAVE.replace(old, new)) == "invalid_state"


@pytest.mark.parametrize(
    "edit",
    [
        lambda save: save.update(campaignId="other"),
        lambda save: save["state"].update(status="ended"),
        lambda save: save["state"].update(formatVersion=2),
        lambda save: save["state"].update(seed=7),
        lambda save: save["state"]["actionLog"].reverse(),
        lambda save: save["state"]["actionLog"][0].update(params={"a": {"b": 1}}),
        lambda save: save["state"]["kindState"].update(currentNodeId="lane"),
        lambda save: save["state"]["kindState"].update(turn=True),
        lambda save: save["state"]["kindState"].update(unlockedAchievements=["invented"]),
        lambda save: save["state"]["kindState"]["variables"].update(coins=True),
        lambda save: save["state"]["kindState"]["variables"].update(coins=100),
        lambda save: save["state"]["kindState"]["variables"].pop("plot"),
    ],
)
def test_a_save_that_cannot_be_run_is_refused_even_with_a_good_checksum(edit):
    assert refusal(resigned(edit)) == "invalid_state"


@pytest.mark.parametrize("field", [{"saveFormatVersion": 2}, {"serializationVersion": 2}, {"kindVersion": "9.0.0"}])
def test_a_save_of_another_format_asks_for_a_migration(field):
    assert refusal(resigned(lambda save: save.update(field))) == "save_requires_migration"


def test_another_engine_version_is_no_reason_to_refuse():
    assert ENGINE.load(resigned(lambda save: save.update(engineVersion="99.0"))).replay_compatible


def test_a_save_needs_its_campaign_and_a_way_to_its_version():
    assert refusal(SAVE, engine_of(harbour(id="other"))) == "unknown_campaign"
    assert refusal(SAVE, engine_of(harbour(version="2.0.0"))) == "save_requires_migration"


def test_a_migrated_save_keeps_its_values_and_is_marked_for_good():
    engine = engine_of(harbour(version="2.0.0", migration={"fromVersion": "1.0.0"}))
    once = engine.load(SAVE)
    twice = engine.load(engine.save(once.state, replay_compatible=once.replay_compatible))
    assert engine.view(once.state) == ENGINE.view(ENGINE.load(SAVE).state)
    assert (once.replay_compatible, twice.replay_compatible) == (False, False)
    assert engine.serialize(once.state) == engine.serialize(twice.state)


def test_a_migration_that_loses_the_current_scene_fails():
    nodes = {"pier": menu("Pier.", choice("go", "end")), "end": ending("End.", "end")}
    assert refusal(SAVE, engine_of(story(nodes, id="harbour", version="2", migration={"fromVersion": "1.0.0"}))) == (
        "migration_failed"
    )


def test_a_bare_state_round_trips_and_never_migrates():
    state = ENGINE.load(SAVE).state
    assert ENGINE.deserialize(ENGINE.serialize(state)) == state
    with pytest.raises(fateline.GameError, match="is not here"):
        engine_of(harbour(version="2", migration={"fromVersion": "1.0.0"})).deserialize(ENGINE.serialize(state))


def test_a_very_long_game_can_be_compared_pickled_and_dropped():
    engine = engine_of(story({"a": menu("A.", choice("again", "b")), "b": auto("", "a")}))
    state = play(engine, "tale", *["again"] * 30_000).state
    assert pickle.loads(pickle.dumps(state)) == state
