import json

import pytest

import fateline
from tests.support import Recorder, add, auto, choice, ending, engine_of, harbour, menu, play, story, when

COUNTER = {"type": "int", "initial": 0, "min": 0, "max": 5, "visible": True, "label": "N"}


def test_a_secret_choice_is_rejected_exactly_as_an_unknown_one():
    engine = engine_of(harbour())
    state = play(engine, "harbour").state
    secret, unknown = (fateline.to_wire(engine.submit_action(state, action)) for action in ("tunnel", "nonsense"))
    assert secret == unknown
    assert secret["error"]["code"] == "unknown_action"


def test_a_locked_choice_is_shown_with_its_reason_and_rejected_with_it():
    engine = engine_of(harbour())
    state = play(engine, "harbour").state
    locked, result = engine.scene(state).actions[2], engine.submit_action(state, "sail")
    assert (locked.available, locked.reason) == (False, "The fare is 4 coins.")
    assert (result.error.code, [message.text for message in result.messages]) == ("requirement_unmet", [locked.reason])
    assert result.state is state


def test_rejections_come_in_order():
    engine = engine_of(harbour())
    start, end = play(engine, "harbour").state, play(engine, "harbour", "work", "work", "sail").state
    assert engine.submit_action(end, "nonsense", {"a": 1}).error.code == "session_ended"
    assert engine.submit_action(start, "nonsense", {"a": 1}).error.code == "unexpected_params"


def test_effects_are_clamped_once_after_them_all():
    nodes = {
        "a": menu(
            "A.", choice("go", "a", effects=[add("n", 9), add("n", -6)]), choice("up", "a", effects=[add("n", 9)])
        )
    }
    engine = engine_of(story(nodes, {"n": COUNTER}))
    assert [(change.previous, change.value) for change in play(engine, "tale", "go").changes] == [(0, 3)]
    assert [(change.previous, change.value) for change in play(engine, "tale", "up", "up").changes] == [(5, 5)]


def test_an_unbounded_integer_stops_at_the_largest_that_json_holds():
    nodes = {"a": menu("A.", choice("go", "a", effects=[add("n", 2**53 - 1)]))}
    engine = engine_of(story(nodes, {"n": {"type": "int", "initial": 5}}))
    assert play(engine, "tale", "go", "go").changes[0].value == 2**53 - 1


def test_the_opening_passages_are_told_and_creation_unlocks_nothing():
    nodes = {"intro": auto("Once: {n}, {{n}}, {1}.", "a", add("n", 1)), "a": menu("A.", choice("go", "a"))}
    award = {"id": "one", "name": "One", "condition": when("var.n", "equals", 1)}
    engine = engine_of(story(nodes, {"n": COUNTER}, [award]))
    opening = play(engine, "tale")
    assert ([passage.text for passage in opening.passages], opening.changes) == (["Once: 1, {1}, {1}."], ())
    assert [change.path for change in engine.submit_action(opening.state, "go").changes] == ["achieved.one"]


def test_an_achievement_that_holds_from_the_start_is_unlocked_by_the_first_move():
    award = {"id": "none", "name": "None", "condition": when("var.n", "equals", 0)}
    engine = engine_of(story({"a": menu("A.", choice("go", "a"))}, {"n": COUNTER}, [award]))
    assert [change.path for change in play(engine, "tale", "go").changes] == ["achieved.none"]


def test_a_later_achievement_sees_an_unlock_at_once_and_an_earlier_one_a_move_later():
    awards = [
        {"id": name, "name": name, "condition": condition}
        for name, condition in (
            ("early", when("achieved.middle", "equals", True)),
            ("middle", when("visited.b", "equals", 1)),
            ("late", when("achieved.middle", "equals", True)),
        )
    ]
    nodes = {"a": menu("A.", choice("stay", "a"), choice("go", "b")), "b": menu("B.", choice("go", "a"))}
    engine = engine_of(story(nodes, {}, awards))
    unlocks = [play(engine, "tale", "stay", *["go"] * moves).changes for moves in (1, 2, 3)]
    assert [[change.path for change in each] for each in unlocks] == [
        ["achieved.middle", "achieved.late"],
        ["achieved.early"],
        [],
    ]


@pytest.mark.parametrize(("passes", "code"), [(63, None), (64, "settle_guard_tripped")])
def test_a_move_may_enter_64_nodes_and_no_more(passes, code):
    chain = {f"n{index}": auto("On.", f"n{index + 1}") for index in range(passes)}
    engine = engine_of(story({"a": menu("A.", choice("go", "n0")), **chain, f"n{passes}": ending("End.", "end")}))
    state = play(engine, "tale").state
    result = engine.submit_action(state, "go")
    assert (result.error and result.error.code) == code
    assert json.loads(engine.serialize(state))["kindState"]["visitedCounts"] == {"a": 1}


def test_a_requirement_is_traced_leaf_by_leaf_as_its_nots_make_it_count():
    needs = {
        "all": [{"not": when("var.n", "equals", 1)}, {"not": when("var.n", "equals", 0)}, when("turn", "equals", 0)]
    }
    engine = engine_of(
        story({"a": menu("A.", choice("go", "a", requirements=needs))}, {"n": COUNTER}), emitter=(events := Recorder())
    )
    engine.submit_action(play(engine, "tale").state, "go")
    assert [event.data["satisfied"] for event in events.named("requirement.evaluated")] == [True, False]


def test_the_view_has_bounds_values_and_the_ending():
    mood = {"type": "enum", "initial": "calm", "values": ["calm", "wild"], "visible": True, "label": "Mood"}
    engine = engine_of(story({"end": ending("End.", "done", "win")}, {"n": COUNTER, "Mood": mood}))
    state = play(engine, "tale").state
    view = fateline.to_wire(engine.view(state))["kindView"]
    assert [(stat["label"], stat.get("max"), stat.get("values")) for stat in view["stats"]] == [
        ("Mood", None, ["calm", "wild"]),
        ("N", 5, None),
    ]
    assert (view["ending"], engine.verdict(state)) == ({"endingId": "done", "outcome": "win"}, "win")
    assert fateline.to_wire(engine.outcome(state)) == {"terminal": True, "terminalId": "done", "endingId": "done"}
