"""What is too large is refused before it is built, and what was written always loads."""

import json
import tracemalloc
from pathlib import Path

import pytest

import fateline
from fateline.authoring import build
from fateline.core import canonical
from fateline.core.engine import replay_log, replaying
from tests.commands import run_fateline
from tests.support import ROOT, engine_of, harbour, play, write_json

FAIRGROUND = ROOT / "tests" / "world" / "fairground.yaml"
SLACK_WATER = ROOT / "src" / "fateline" / "games" / "slack-water" / "slack-water.yaml"


@pytest.mark.parametrize(
    ("before", "part", "after"),
    [
        ("[", "[],", "[]]"),
        ("[", '"",', "0]"),
        ('{"state":{"actionLog":[', "[],", "[]]}}"),
        ('{"state":{"actionLog":[', '{"seq":0},', '{"seq":0}]}}'),
        ('{"state":{"actionLog":[],"kindState":[', "{},", "{}]}}"),
        ('{"state":{"actionLog":[{"seq":0,"derived":[', "[],", "[]]}]}}"),
    ],
)
def test_a_save_of_too_many_values_is_refused_unbuilt(monkeypatch, before, part, after):
    monkeypatch.setattr(canonical, "MAX_MARKS", 1000)
    engine, text = engine_of(harbour()), before + part * 100_000 + after
    tracemalloc.start()
    with pytest.raises(fateline.GameError, match="over 1,000 values"):
        engine.load(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15 * len(text)


def test_commas_in_prose_are_not_values(monkeypatch):
    monkeypatch.setattr(canonical, "MAX_MARKS", 10)
    prose = ['well, "[{" \\', "," * 100]
    assert canonical.parse_json(json.dumps(prose)) == prose


def test_a_save_loads_however_long_its_log(monkeypatch):
    engine = engine_of(harbour())
    state = play(engine, "harbour", *["work"] * 200).state
    monkeypatch.setattr(canonical, "MAX_DOCUMENT_BYTES", 2000)
    monkeypatch.setattr(canonical, "MAX_MARKS", 100)
    assert len(text := engine.save(state)) > 2000
    assert engine.load("\ufeff" + text).state == engine.deserialize(engine.serialize(state)) == state


def test_a_save_that_would_not_load_is_not_made(monkeypatch):
    engine = engine_of(harbour())
    state = engine.create_game("harbour", "s" * 3000).state
    monkeypatch.setattr(canonical, "MAX_DOCUMENT_BYTES", 2000)
    with pytest.raises(fateline.GameError, match="would not load"):
        engine.save(state)


@pytest.mark.skipif(not Path("/dev/zero").exists(), reason="there is no endless file")
@pytest.mark.parametrize("name", ["save.json", "story.yaml", "story.json"])
def test_an_endless_file_is_refused(tmp_path, name):
    (endless := tmp_path / name).symlink_to("/dev/zero")
    game = write_json(tmp_path / "harbour.json", harbour())
    arguments = [game, "--import", endless] if name == "save.json" else [endless]
    result = run_fateline("play", *arguments, "--db", tmp_path / "games.db")
    assert (result.returncode != 0, "Traceback" in result.stderr, name in result.stderr) == (True, False, True)


@pytest.mark.parametrize(
    ("source", "action_id", "params"),
    [(FAIRGROUND, "advance_ticks", {"ticks": 1}), (SLACK_WATER, "plan.add", {"actionType": "rest"})],
)
def test_an_undeclared_param_is_refused_in_a_new_move_and_replays_from_a_log(source, action_id, params):
    engine, padded = engine_of(build(source)), params | {"padding": "x"}
    start = engine.create_game(source.stem, "s").state
    refused = engine.submit_action(start, action_id, padded).error
    assert (refused.code, refused.path) == ("unexpected_params", "padding")
    assert engine.submit_action(start, "dance", padded).error.code == "unknown_action"

    stored = engine.load(engine.save(replaying(engine).submit_action(start, action_id, padded).state)).state
    *_, replayed = replay_log(engine, stored)
    assert '"padding"' in engine.serialize(replayed.state) == engine.serialize(stored)
