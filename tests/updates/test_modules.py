import json

import pytest

import fateline
from fateline.authoring import build
from tests.support import choice, ending, engine_of, menu, play, story, when
from tests.updates.support import HARBOUR, LIGHTHOUSE, Live, edited, faults, harbour, write

COUNT = {"n": {"type": "int", "initial": 0, "min": 0, "max": 9}}


def level(name, inner=None, **binding):
    """A module that counts, and that may go one level further down."""
    step = choice("count", "here", effects=[{"op": "increment", "var": "n", "by": 1}])
    choices = [step, choice("up", "out"), *([choice("down", "in")] if inner else [])]
    document = story({"here": menu("Here.", *choices), "out": ending("Out.", "out")}, COUNT, id=name)
    document["campaign"]["content"]["module"] = {"inputs": ["n"], "outputs": ["n"]}
    if inner:
        wiring = {"exits": {"out": "here"}, "inputs": {"n": "n"}, "outputs": {"n": "n"}} | binding
        document["campaign"]["includes"] = [
            {"alias": "in", "ref": {"id": inner, "version": "1.0.0"}, "binding": wiring}
        ]
    return document


def test_prefixes_chain_and_values_are_copied_in_and_out():
    engine = engine_of(level("top", "middle"), level("middle", "bottom"), level("bottom"))
    deep = play(engine, "top", "count", "down", "count", "down", "count")
    inside = json.loads(engine.serialize(deep.state))["kindState"]
    assert (inside["currentNodeId"], inside["variables"]) == ("in::in::here", {"n": 1, "in::n": 2, "in::in::n": 3})
    assert play(engine, "top", "down").passages == ()
    back = play(engine, "top", "count", "down", "count", "down", "count", "up", "up")
    assert (back.state.status, [each.text for each in back.passages]) == ("active", ["Out."])
    assert json.loads(engine.serialize(back.state))["kindState"]["variables"]["n"] == 3


def test_faulty_wiring_is_refused():
    plain, reading, other_type = level("bottom"), level("bottom"), level("bottom")
    del plain["campaign"]["content"]["module"]
    reading["campaign"]["content"]["nodes"]["here"]["choices"][0]["showWhen"] = when("ending", "equals", "out")
    other_type["campaign"]["content"]["variables"]["on"] = {"type": "bool", "initial": False}
    other_type["campaign"]["content"]["module"]["inputs"].append("on")
    assert faults(level("top", "bottom"), plain) == faults(level("top", "bottom"), reading) == ["include_not_module"]
    assert faults(level("top", "bottom", inputs={"on": "n"}), other_type) == ["binding_type_mismatch"]
    assert faults(level("top", "bottom", exits={}, outputs={"x": "n"}), level("bottom")) == [
        "exit_unmapped",
        "binding_undeclared",
    ]
    assert faults(level("a", "b"), level("b", "a")) == ["include_cycle"]
    assert faults(level("top", "bottom")) == ["dangling_reference"]
    assert "nesting_too_deep" in faults(*(level(f"m{n}", f"m{n + 1}") for n in range(40)), level("m40"))


@pytest.mark.anyio
async def test_a_save_follows_renames_inside_a_module_and_of_its_alias(folder):
    def host(alias, more=""):
        include = f"includes:\n  {alias}: {{file: _lighthouse.yaml, exits: {{done: quay}}, inputs: {{{more}}}\n"
        return build(write("harbour.yaml", edited(HARBOUR, {"goto: inn": f"goto: {alias}"}) + include))

    write("_lighthouse.yaml", LIGHTHOUSE)
    live = Live(host("light", "purse: coins}"))
    game = await live.start("drink")
    write(
        "_lighthouse.yaml",
        edited(LIGHTHOUSE, {"purse": "bag", "{start": "{was: purse, start", "stairs:": "steps:\n    was: stairs"}),
    )
    live.publish(host("tower", "bag: coins}, was: light"))
    await live.sessions.resume_session(game)
    inside = await live.inside(game)
    assert (inside["currentNodeId"], inside["variables"]) == ("tower::steps", {"coins": 3, "tower::bag": 3})


def test_an_old_name_that_is_still_in_use_is_refused_at_its_line(folder):
    with pytest.raises(fateline.ContentError, match=r"harbour.yaml:18:\d+: .*still in use"):
        build(write("harbour.yaml", edited(HARBOUR, {"  cellar:\n": "  cellar:\n    was: inn\n"})))


def test_assigning_one_variable_to_another_is_a_copy():
    document = harbour({"variables:": "variables:\n  savings: {start: 9, min: 0, max: 20}", "+= 2": "= savings"})
    (effect,) = document["campaign"]["content"]["nodes"]["quay"]["choices"][0]["effects"]
    assert effect == {"op": "copy", "var": "coins", "from": "savings"}
    assert play(engine_of(document), "harbour", "work").changes[0].value == 9
