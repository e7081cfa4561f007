import json

import pytest

import fateline
from fateline.core.events import Events
from tests.support import Recorder, engine_of, harbour, play


def test_an_old_state_stays_valid_after_later_moves():
    engine = engine_of(harbour())
    start = play(engine, "harbour").state
    before = engine.serialize(start)
    first, second = (engine.submit_action(start, action).state for action in ("work", "wander"))
    assert engine.serialize(start) == before
    assert [[entry.action_id for entry in state.log] for state in (first, second)] == [["work"], ["wander"]]


def test_default_ids_differ_and_counting_ids_count():
    random, counting = fateline.Engine(fateline.load_registry([harbour()])), engine_of(harbour())
    assert len({random.create_game("harbour").state.seed for _ in range(2)}) == 2
    states = [counting.create_game("harbour").state for _ in range(2)]
    assert [(state.game_id, state.seed) for state in states] == [
        ("counting-game-id-0", "counting-seed-0"),
        ("counting-game-id-1", "counting-seed-1"),
    ]


def test_an_empty_map_of_params_is_logged_and_is_the_engines_own_copy():
    engine, params = engine_of(harbour()), {}
    state = engine.submit_action(play(engine, "harbour").state, "work", params).state
    params["later"] = 1
    assert json.loads(engine.serialize(state))["actionLog"] == [{"actionId": "work", "params": {}, "seq": 0}]


@pytest.mark.parametrize(
    "params",
    [{"a": [1]}, {"a": None}, {"a": float("nan")}, {"a": "\ud800"}, {"a": 2**60}, {1: 1}, "a", {"a": "x" * 5000}],
)
def test_params_that_could_not_be_logged_are_rejected(params):
    engine = engine_of(harbour())
    assert engine.submit_action(play(engine, "harbour").state, "work", params).error.code == "invalid_params"


@pytest.mark.parametrize(
    ("campaign", "seed", "code"),
    [
        ("nowhere", "s", "unknown_campaign"),
        ("harbour", "\ud800", "invalid_argument"),
        ("harbour", 7, "invalid_argument"),
    ],
)
def test_a_game_that_cannot_start_says_why(campaign, seed, code):
    with pytest.raises(fateline.GameError) as caught:
        engine_of(harbour()).create_game(campaign, seed=seed)
    assert caught.value.code == code


def test_nothing_handed_out_can_be_changed_to_reach_the_state():
    engine = engine_of(harbour())
    result = play(engine, "harbour", "wander")
    before = engine.serialize(result.state)
    with pytest.raises(AttributeError):
        engine.view(result.state).kind_view.stats[0].value = 50
    fateline.to_wire(engine.scene(result.state))["view"]["kindView"]["unlockedAchievements"].clear()
    assert engine.serialize(result.state) == before
    assert engine.scene(result.state).view.kind_view.unlocked_achievements == ("earner",)


def test_a_state_has_no_wire_form():
    with pytest.raises(TypeError, match="serialize"):
        fateline.to_wire(play(engine_of(harbour()), "harbour").state)


def test_events_are_numbered_within_each_resolution():
    engine = engine_of(harbour(), emitter=(events := Recorder()))
    state = play(engine, "harbour").state
    events.clear()
    engine.submit_action(state, "wander")
    assert [event.ordinal for event in events] == list(range(len(events)))
    assert {(event.game_id, event.seq) for event in events} == {("counting-game-id-0", 0)}
    assert [event.data for event in events.named("rng.stream.derived")] == [{"streamId": "action:0"}]
    assert events[-1].name == "core.action.accepted"


def test_the_core_reports_a_rejected_id_only_if_the_player_was_shown_it():
    engine = engine_of(harbour(), emitter=(events := Recorder()))
    state = play(engine, "harbour").state
    for action in ("sail", "tunnel", "typed by a player"):
        engine.submit_action(state, action)
    assert [event.data for event in events.named("core.action.rejected")] == [{"actionId": "sail"}, None, None]


def test_an_emitter_that_raises_changes_nothing():
    class Broken:
        def emit(self, event):
            raise OSError

    quiet, broken = engine_of(harbour()), engine_of(harbour(), emitter=Broken())
    assert len({each.serialize(play(each, "harbour", "wander", "work", "sail").state) for each in (quiet, broken)}) == 1


def test_an_undeclared_event_is_a_bug():
    with pytest.raises(LookupError, match=r"kind\.story-graph\.made\.up"):
        Events((Recorder(),), kind_id="story-graph").emit("made.up")
