import pytest

import fateline
from tests.support import add, auto, choice, ending, menu, story, when

VARIABLES = {
    "n": {"type": "int", "initial": 0},
    "flag": {"type": "bool", "initial": False},
    "mood": {"type": "enum", "initial": "calm", "values": ["calm", "wild"]},
}


def faults(document):
    with pytest.raises(fateline.ContentError) as caught:
        fateline.load_registry([document])
    return caught.value.findings


def with_choice(**fields):
    return story({"a": menu("A.", choice("go", "a") | fields)}, VARIABLES)


def with_variable(**declaration):
    return story({"a": ending("A.", "a")}, {"v": declaration})


def dice(*weights):
    transitions = [{"weight": weight, "goto": "a"} for weight in weights]
    return story({"a": {"kind": "random", "text": "Roll.", "transitions": transitions}})


@pytest.mark.parametrize(
    ("document", "code"),
    [
        (with_choice(goto="b"), "dangling_reference"),
        (story({"a": menu("A.", choice("go", "a"), choice("go", "a"))}), "duplicate_id"),
        (with_choice(effects=[add("m", 1)]), "undeclared_variable"),
        (with_choice(effects=[add("flag", 1)]), "invalid_consequence_value"),
        (with_choice(effects=[add("n", True)]), "invalid_consequence_value"),
        (with_choice(effects=[{"op": "set", "var": "mood", "value": "sad"}]), "invalid_consequence_value"),
        (with_choice(effects=[{"op": "copy", "var": "n", "from": "flag"}]), "invalid_consequence_value"),
        (with_choice(showWhen=when("weather", "equals", 1)), "unknown_condition_field"),
        (with_choice(showWhen=when("achieved.none", "equals", True)), "unknown_condition_field"),
        (with_choice(showWhen=when("var.flag", "less_than", 1)), "invalid_condition_value"),
        (with_choice(requirements={"not": when("var.n", "equals", True)}), "invalid_condition_value"),
        (with_choice(requirements=when("var.mood", "in", "calm")), "invalid_condition_value"),
        (with_choice(requirements={}), "invalid_content"),
        (with_choice(showwhen=when("var.n", "equals", 1)), "invalid_content"),
        (with_choice(requirementFailKey="absent"), "missing_string_key"),
        (with_variable(type="int", initial=0, visible=True), "missing_label_key"),
        (with_variable(type="int", initial=True), "invalid_variable"),
        (with_variable(type="int", initial=9, max=5), "invalid_variable"),
        (with_variable(type="enum", initial="a"), "invalid_variable"),
        (story({"a": ending("{n}", "a")}, VARIABLES), "non_visible_variable_in_text"),
        (dice(0), "invalid_transition_weight"),
        (dice(1.5), "invalid_transition_weight"),
        (dice(), "invalid_transition_weight"),
        (dice(2**32, 1), "invalid_transition_weight"),
    ],
)
def test_each_fault_has_its_code(document, code):
    assert [finding.code for finding in faults(document)] == [code]


def test_a_fault_says_where_what_and_what_to_try():
    (finding,) = faults(story({"a": menu("A.", choice("go", "dokcs")), "docks": ending("End.", "end")}))
    assert finding.path == "campaign.content.nodes.a.choices[0].goto"
    assert finding.message == 'no scene "dokcs". Did you mean "docks"?'


def test_every_mistyped_field_is_reported_not_only_the_first():
    document = story({"a": menu("A.", choice("go", 1), choice("stay", None)), "b": {"kind": "ending", "text": "B."}})
    assert [finding.path.removeprefix("campaign.content.nodes.") for finding in faults(document)] == [
        "a.choices[0].goto",
        "a.choices[1].goto",
        "b",
    ]


def test_doubtful_shapes_only_warn():
    document = story({"a": auto("A.", "b"), "b": auto("B.", "a"), "lost": ending("Lost.", "lost")})
    registry = fateline.load_registry([document])
    assert {finding.code for finding in registry.warnings} == {
        "unreachable_node",
        "unreachable_cycle",
        "no_reachable_choice",
        "no_reachable_ending",
    }
    with pytest.raises(fateline.GameError) as caught:
        fateline.Engine(registry).create_game("tale")
    assert caught.value.code == "settle_guard_tripped"
