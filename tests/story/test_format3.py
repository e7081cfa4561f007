import asyncio
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fateline
from fateline.core.templates import escaped

BIGGEST = 2**53 - 1
END = {"kind": "ending", "endingId": "end"}


def story(nodes, variables=None, strings=None, version=3, **content):
    return {
        "formatVersion": version,
        "catalog": {"title": "T"},
        "campaign": {
            "id": "t",
            "kindId": "story-graph",
            "version": "1",
            "titleKey": "t",
            "content": {
                "descriptionKey": "t",
                "variables": variables or {},
                "nodes": {name: {"id": name, **node} for name, node in ({"end": END} | nodes).items()},
                "startNodeId": next(iter(nodes)),
                **content,
            },
        },
        "strings": {"t": "T"} | (strings or {}),
    }


def start(document, seed="s"):
    engine = fateline.Engine(fateline.load_registry([document]))
    return engine, engine.create_game("t", seed=seed)


def saying(*lines, goto="end"):
    return {"kind": "auto", "lines": list(lines), "goto": goto}


def lines(*lines, **rest):
    return [passage.text for passage in start(story({"a": saying(*lines)}, **rest))[1].passages]


def number(initial=0, **rest):
    return {"type": "int", "initial": initial, **rest}


def menu(goto="end", **choice):
    return {"kind": "choice", "choices": [{"id": "go", "labelKey": "t", "goto": goto, **choice}]}


def faults(document):
    with pytest.raises(fateline.ContentError) as caught:
        fateline.load_registry([document])
    return {finding.code for finding in caught.value.findings}


@pytest.mark.parametrize(
    ("op", "left", "right", "expected"),
    [
        ("divide", 7, 2, 3),
        ("divide", -7, 2, -3),
        ("divide", 7, -2, -3),
        ("divide", -7, -2, 3),
        ("divide", 7, 0, 0),
        ("remainder", -7, 2, -1),
        ("remainder", 7, -2, 1),
        ("remainder", 7, 0, 0),
        ("multiply", BIGGEST, 2, BIGGEST),
        ("subtract", -BIGGEST, 1, -BIGGEST),
        ("add", 2, 3, 5),
        ("min", 2, 3, 2),
        ("max", 2, 3, 3),
    ],
)
def test_arithmetic_never_fails(op, left, right, expected):
    assert lines({"text": "{n}", "args": {"n": {"op": op, "left": left, "right": right}}}) == [str(expected)]


@pytest.mark.parametrize(
    ("template", "value", "expected"),
    [
        ("{v}", False, "false"),
        ("{v:yes|no}", True, "yes"),
        ("{v:yes|no}", False, "no"),
        ("a{v:b}", False, "a"),
        ("{v:a|b {v:c|d}|e}", 1, "b d"),
        ("x{v:a|b}", -1, "x"),
        (r"\{v\} \<> {v}", "{v} <> |", "{v} <> {v} <> |"),
    ],
)
def test_a_template_prints_and_picks(template, value, expected):
    assert lines({"key": "k", "args": {"v": value}}, strings={"k": template}) == [expected]


@given(st.lists(st.text("ab{}|<>\\:", min_size=1), min_size=1, max_size=3))
def test_escaped_text_prints_as_it_is(texts):
    assert lines({"text": "".join(map(escaped, texts))}) == ["".join(texts)]


def test_glue_and_open_lines_join_across_nodes():
    first = saying({"text": "One."}, {"text": "It is <>", "tags": ["a"]}, goto="b")
    second = saying({}, {"text": "late"}, {"text": "<>,  and ", "open": True}, {"text": "dark.", "tags": ["b"]})
    passages = start(story({"a": first, "b": second}))[1].passages
    assert [(p.text, p.tags) for p in passages] == [("One.", ()), ("It is late, and dark.", ("a", "b"))]


def test_inserted_lines_are_trimmed_only_on_request():
    inner = [{}, {"text": "five"}, {"text": "never", "when": {"any": []}}]
    assert lines({"text": "{n} eggs", "args": {"n": {"lines": inner, "trim": True}}}) == ["five eggs"]
    assert lines({"text": "{n} eggs", "args": {"n": {"lines": inner}}}) == ["five\neggs"]


def test_a_branch_loops_until_its_case_fails_and_the_settle_limit_is_the_storys():
    again = {"when": {"left": {"read": "var.n"}, "operator": "less_than", "right": 100}, "goto": "loop"}
    again["effects"] = [{"op": "increment", "var": "n", "by": 1}]
    nodes = {"a": menu("loop"), "loop": {"kind": "branch", "cases": [again, {"goto": "end"}]}}
    engine, opening = start(story(nodes, {"n": number()}))
    assert engine.submit_action(opening.state, "go").error.code == "settle_guard_tripped"
    engine, opening = start(story(nodes, {"n": number()}, settleLimit=200))
    assert engine.submit_action(opening.state, "go").changes[-1].value == 100


def test_a_roll_covers_its_range_and_repeats_with_the_seed():
    roll = {"kind": "auto", "goto": "b", "effects": [{"op": "roll", "var": "n", "min": -1, "max": 2}]}
    engine, _ = start(
        story({"a": roll, "b": saying({"text": "{n}", "args": {"n": {"read": "var.n"}}})}, {"n": number()})
    )
    rolls = [[engine.create_game("t", seed=str(seed)).passages[0].text for seed in range(60)] for _ in range(2)]
    assert rolls[0] == rolls[1]
    assert set(rolls[0]) == {"-1", "0", "1", "2"}


def test_an_internal_variable_is_silent_and_stored_only_once_it_differs():
    flip = {"op": "assign", "var": "n", "value": {"op": "subtract", "left": 1, "right": {"read": "var.n"}}}
    engine, opening = start(story({"a": menu("a", effects=[flip])}, {"n": number(internal=True)}))
    once = engine.submit_action(opening.state, "go")
    twice = engine.submit_action(engine.deserialize(engine.serialize(once.state)), "go")
    assert not once.changes
    assert '"variables":{"n":1}' in engine.serialize(once.state)
    assert '"variables":{}' in engine.serialize(twice.state)


def test_an_achievement_sees_what_an_expression_reads():
    condition = {"left": {"op": "add", "left": {"read": "var.n"}, "right": 1}, "operator": "equals", "right": 3}
    earned = [{"id": "two", "nameKey": "t", "descriptionKey": "t", "condition": condition}]
    nodes = {"a": menu("a", effects=[{"op": "increment", "var": "n", "by": 1}])}
    engine, result = start(story(nodes, {"n": number()}, achievements=earned))
    for expected in ((), ("two",)):
        result = engine.submit_action(result.state, "go")
        assert engine.view(result.state).kind_view.unlocked_achievements == expected


def named():
    greeting = saying({"text": "Hello, {name}.", "args": {"name": {"read": "var.name"}}})
    return story({"a": menu("b", input="name"), "b": greeting}, {"name": {"type": "text", "initial": "you"}})


@pytest.mark.parametrize(
    ("params", "expected"),
    [(None, "you"), ({"text": "  "}, "you"), ({"text": " Zoë {coins} <b> <> "}, "Zoë {coins} <b> <>")],
)
def test_typed_text_prints_literally(params, expected):
    engine, opening = start(named())
    assert fateline.to_wire(engine.scene(opening.state).actions[0].input) == {
        "param": "text",
        "maxLength": 40,
        "default": "you",
    }
    assert engine.submit_action(opening.state, "go", params).passages[0].text == f"Hello, {expected}."


@pytest.mark.parametrize(
    ("params", "code"),
    [
        ({"text": "x" * 41}, "invalid_input"),
        ({"text": "a\x1b[2Jb"}, "invalid_input"),
        ({"text": 3}, "invalid_input"),
        ({"name": "x"}, "unexpected_params"),
    ],
)
def test_bad_typed_text_is_rejected(params, code):
    engine, opening = start(named())
    assert engine.submit_action(opening.state, "go", params).error.code == code


@pytest.mark.parametrize("params", [None, {}, {"text": "Zoë"}, {"text": 3}, {"name": "x"}])
def test_a_hidden_choice_that_asks_for_text_answers_as_an_unknown_one_does(params):
    hidden = {"id": "secret", "label": {"text": "Sign"}, "goto": "a", "input": "name", "showWhen": {"any": []}}
    nodes = {"a": {"kind": "choice", "choices": [hidden, {"id": "go", "label": {"text": "Go"}, "goto": "a"}]}}
    engine, opening = start(story(nodes, {"name": {"type": "text", "initial": "you"}}))
    secret, unknown = (engine.submit_action(opening.state, each, params) for each in ("secret", "nothing"))
    assert not secret.ok
    assert fateline.to_wire(secret) == fateline.to_wire(unknown)


def test_a_label_follows_the_state_and_carries_tags():
    label = {"text": "Take {n}", "args": {"n": {"read": "var.n"}}, "tags": ["icon: {n}"]}
    choice = {"id": "go", "label": label, "goto": "a", "effects": [{"op": "increment", "var": "n", "by": 1}]}
    engine, opening = start(story({"a": {"kind": "choice", "choices": [choice]}}, {"n": number()}))
    states = (opening.state, engine.submit_action(opening.state, "go").state)
    shown = [(action.label, action.tags) for state in states for action in engine.scene(state).actions]
    assert shown == [("Take 0", ("icon: 0",)), ("Take 1", ("icon: 1",))]


def test_told_lines_pickle():
    _, opening = start(story({"a": saying({"text": "Hi."})}))
    assert pickle.loads(pickle.dumps(opening.lines)) == opening.lines


def test_sessions_never_hand_over_an_alternative_that_was_not_shown():
    nodes = {"a": saying({"key": "k", "args": {"v": True}}, goto="b"), "b": menu()}
    sessions = fateline.Sessions(start(story(nodes, strings={"k": "{v:shown|secret}"}))[0])

    async def strings():
        return await sessions.get_strings((await sessions.create_session("t")).session_id)

    assert "secret" not in str(asyncio.run(strings()))


def assigning(var, value):
    return {"kind": "auto", "goto": "end", "effects": [{"op": "assign", "var": var, "value": value}]}


@pytest.mark.parametrize(
    ("node", "code"),
    [
        (assigning("n", True), "invalid_consequence_value"),
        (assigning("colour", {"if": {"all": []}, "then": "red", "else": "pink"}), "invalid_consequence_value"),
        (assigning("name", "x"), "invalid_consequence_value"),
        (assigning("n", {"op": "add", "left": 1, "right": "red"}), "invalid_expression"),
        (assigning("n", {"op": "add", "left": 1}), "invalid_expression"),
        (assigning("n", {"if": {"all": []}, "then": 1, "else": False}), "invalid_expression"),
        (assigning("colour", {"read": "ending"}), "invalid_expression"),
        (assigning("n", {"read": "var.m"}), "unknown_condition_field"),
        (menu(showWhen={"field": "var.name", "operator": "equals", "value": "x"}), "unknown_condition_field"),
        (menu(showWhen={"left": {"read": "var.name"}, "operator": "equals", "right": "x"}), "unknown_condition_field"),
        (menu(showWhen={"left": "a", "operator": "less_than", "right": "b"}), "invalid_condition_value"),
        (menu(showWhen={"left": 1, "operator": "equals"}), "invalid_expression"),
        (menu(input="n"), "invalid_variable"),
        (menu(label={"text": "x"}), "invalid_content"),
        (saying({"text": "{who}"}), "invalid_template"),
        (saying({"text": "{n:a", "args": {"n": 1}}), "invalid_template"),
        (saying({"text": "{n:a|b}", "args": {"n": {"read": "var.name"}}}), "invalid_template"),
        (saying({"tags": ["}"]}), "invalid_template"),
        (saying({"key": "nowhere"}), "missing_string_key"),
        ({"kind": "branch", "cases": []}, "invalid_content"),
        ({"kind": "branch", "cases": [{"when": {"all": []}, "goto": "end"}]}, "invalid_content"),
    ],
)
def test_what_could_fail_in_play_is_refused_at_load(node, code):
    variables = {
        "n": number(),
        "name": {"type": "text", "initial": ""},
        "colour": {"type": "enum", "initial": "red", "values": ["red"]},
    }
    assert faults(story({"a": node}, variables)) == {code}


def test_a_format_2_document_cannot_use_format_3():
    assert faults(story({"a": saying({"text": "x"})}, version=2)) == {"unsupported_format"}
