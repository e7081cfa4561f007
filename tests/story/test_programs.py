"""Hand-made programs and their states: what is refused, where, and that no small input asks for vast work."""

import json

import pytest

import fateline
from fateline.authoring import build
from tests.ink.playing import written
from tests.ink.runaways import RUNAWAYS

END = ["end", 9, "over"]
MENU = [["offer", 1, "go", 1, "go", False], ["wait", 1]]


def program(*blocks, procedures=None, strings=None, **content):
    content |= {
        "descriptionKey": "t.go",
        "keyPrefix": "t.",
        "procedures": {"": {"blocks": blocks}} | (procedures or {}),
    }
    return {
        "formatVersion": 4,
        "catalog": {"title": "Go", "description": "", "duration": "", "contentNotice": "", "featured": False},
        "campaign": {"id": "t", "kindId": "story-graph", "version": "1.0.0", "titleKey": "t.go", "content": content},
        "strings": {"t.go": "Go"} | (strings or {}),
    }


def engine_of(document):
    return fateline.Engine(fateline.load_registry([document]))


@pytest.mark.parametrize(
    ("instruction", "code"),
    [
        (["fly", 1], "invalid_content"),
        (["say"], "invalid_content"),
        (["say", 1, "absent"], "missing_string_key"),
        (["say", 1, "~~"], "invalid_identifier"),
        (["say", 1, {"text": "{who}"}], "invalid_template"),
        (["say", 1, {"tags": ["{"]}], "invalid_template"),
        (["set", 1, ["var", "absent"], 1], "undeclared_variable"),
        (["set", 1, ["$", "name"], 1], "invalid_content"),
        (["set", 1, ["new", "x"], ["+", 1]], "invalid_expression"),
        (["set", 1, ["new", "x"], 0.5], "invalid_expression"),
        (["set", 1, ["new", "x"], ["heard", 1]], "invalid_expression"),
        (["set", 1, ["new", "x"], ["list", "no.item"]], "dangling_reference"),
        (["jump", 1, 7], "dangling_reference"),
        (["jump", 1, "nowhere"], "dangling_reference"),
        (["jump", 1, "f"], "invalid_content"),
        (["call", 1, 0, "f", [1]], "invalid_content"),
        (["return", 1], "invalid_content"),
        (["offer", 1, "go", 0, "go"], "dangling_reference"),
        (["next", 1, 0, "s", "cycle", 0], "invalid_content"),
        (["earn", 1, "absent"], "dangling_reference"),
    ],
)
def test_a_wrong_instruction_is_refused_at_its_own_path(instruction, code):
    function = {"f": {"function": True, "blocks": [[]]}}
    with pytest.raises(fateline.ContentError) as raised:
        engine_of(program([["unless", 1, True, 0], instruction, END], procedures=function))
    [finding] = raised.value.findings
    assert (finding.code, finding.trail[:7]) == (code, ("campaign", "content", "procedures", "", "blocks", 0, 1))


@pytest.mark.slow
@pytest.mark.parametrize("name", RUNAWAYS)
def test_a_runaway_is_refused_with_its_line(tmp_path, name):
    engine = engine_of(build(written(tmp_path, RUNAWAYS[name])))
    state = engine.create_game("story").state
    before = engine.serialize(state)
    result = engine.submit_action(state, "go")
    assert (result.error.code, "At story.ink:" in result.error.message) == ("settle_guard_tripped", True)
    assert engine.serialize(result.state) == before


@pytest.mark.slow
def test_many_diverts_to_many_values_load():
    knots = {
        f"k{n}": {"blocks": [[["tunnel", 1, "~on", ["var", "to"]], ["leave", 1, ["->", f"k{n}"]]]]} for n in range(9000)
    }
    engine = engine_of(
        program(MENU, [["jump", 1, "k0"]], procedures=knots, variables={"to": {"initial": ["->", "k1"]}})
    )
    assert engine.submit_action(engine.create_game("t").state, "go").error.code == "settle_guard_tripped"


def test_text_that_is_heard_and_repeated_within_itself_is_refused():
    heard = [
        [["heard", 2, n], ["say", 2, {"text": "{a}" * 2000, "args": {"a": ["heard", n]}, "open": True}]]
        for n in range(3)
    ]
    body = [*(["listen", 2, n] for n in range(3)), ["say", 2, {"key": "go", "open": True}], *sum(heard[::-1], []), END]  # noqa: RUF017
    engine = engine_of(program(MENU, body))
    assert "At line 2, a line grows too long" in engine.submit_action(engine.create_game("t").state, "go").error.message


def test_choices_may_not_fill_a_state_with_copies_of_a_long_string():
    counted = ["set", 2, ["new", "n"], ["+", ["temp", "n"], 1]]
    loop = [counted, ["offer", 2, "again", 3, "go", False], ["unless", 2, [">", ["temp", "n"], 900], 2], ["wait", 2]]
    engine = engine_of(program(MENU, [["set", 2, ["new", "long"], "x" * 99_000]], loop, [END]))
    assert engine.submit_action(engine.create_game("t").state, "go").error.code == "settle_guard_tripped"


def repeated(levels):
    inner = repeated(levels - 1) if levels > 1 else "ha"
    return {"pieces": [{"text": "{a}" * 1000, "args": {"a": inner}}]}


@pytest.fixture
def forge():
    show = ["say", 2, {"text": "{s}", "args": {"s": ["var", "s"]}}]
    engine = engine_of(program(MENU, [show, ["jump", 2, 0]], variables={"s": {"initial": "", "labelKey": "t.go"}}))
    state = json.loads(engine.serialize(engine.create_game("t").state))
    return engine, lambda **fields: engine.deserialize(json.dumps(state | {"kindState": state["kindState"] | fields}))


@pytest.mark.parametrize(
    "fields",
    [
        {"turn": 2**53 - 1},
        {"choices": [{"id": "go", "frame": 0, "label": {"key": "", "args": repeated(4)}}]},
        {"choices": [{"id": "go", "frame": 5}]},
        {"frames": [{"on": 0, "call": "none"}]},
        {"variables": {"s": {"text": "a", "parts": ["a"], "weight": 1, "depth": -99}}},
        {"variables": {"s": {"float": "inf"}}},
        {"variables": {"s": {"ref": "s"}}},
    ],
)
def test_a_forged_state_is_refused(forge, fields):
    with pytest.raises(fateline.GameError) as raised:
        forge[1](**fields)
    assert raised.value.code == "invalid_state"


def test_a_string_that_is_heavier_than_it_claims_keeps_only_its_words(forge):
    engine, forged = forge
    state = forged(variables={"s": {"text": "plain", "parts": [repeated(4)], "weight": 1, "depth": 0}})
    assert engine.view(state).kind_view.stats[0].value == engine.submit_action(state, "go").passages[0].text == "plain"
