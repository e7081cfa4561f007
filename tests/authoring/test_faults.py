from importlib import resources

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fateline
from fateline.authoring import build
from tests.authoring.support import faults_of, written

STARTER = (resources.files("fateline.kinds.story") / "starters" / "starter.yaml").read_text(encoding="utf-8")


def test_every_fault_is_reported_at_once_with_its_place_and_a_guess(tmp_path):
    path = written(
        tmp_path,
        """
        variables:
          coins: {start: 2, lable: Coins}
          mood: [calm, angry]
          luck: 0
        scenes:
          quay:
            text: Lucky {luck}.
            choices:
              go:
                text: Go
                needs: luck > 1 and mod == calm
                do: mood = angyr; coins += 1
                goto: dokcs
          docks: {ending: wine}
        """,
    )
    assert [(each.line, each.column, each.code, each.message.rpartition(". ")[2]) for each in faults_of(path)] == [
        (4, 21, "unknown_field", 'Did you mean "label"?'),
        (9, 18, "non_visible_variable_in_text", "Give it a label, or leave it out."),
        (13, 29, "undeclared_variable", 'Did you mean "mood"?'),
        (14, 13, "invalid_consequence_value", 'Did you mean "angry"?'),
        (15, 15, "dangling_reference", 'Did you mean "docks"?'),
        (16, 19, "invalid_value", 'Did you mean "win"?'),
    ]
    assert str(faults_of(path)[4]).startswith(f'{path}:15:15: no scene "dokcs". Did you mean "docks"?')


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("scenes:\n  a: {ending: win}\n  a: {ending: loss}", "already given on line 4"),
        ("scenes:\n\ta: {ending: win}", "tabs"),
        ("scenes:\n  a:\n    text: She said: go\n    ending: win", "quotes"),
        ("scenes:\n  a:\n    text: Room #4\n    ending: win", "drops everything"),
        ("scenes:\n  a: {text: Hi}", "leads nowhere"),
        ("scenes:\n  a: {goto: a, ending: win}", "not both"),
        ("scenes:\n  a: {text: 'a { b', ending: win}", "backslash"),
        ("scenes:\n  a: {text: '{turn > 1:b', ending: win}", "never closed"),
        ("scenes:\n  a: {branch: {b: {if: turn > 1, goto: a}}}", "last case"),
        ("scenes:\n  a: {chance: {b: {weight: 2}}}", 'needs "goto"'),
        ("scenes:\n  a: {choices: {b: {text: B, if: turn = 1}}}", '"=="'),
        ("scenes:\n  a: {choices: {b: {text: B, if: visited(c)}}}", 'no scene "c"'),
        ("scenes:\n  a: {choices: {b: {text: B, locked: No.}}}", '"needs"'),
        ("scenes:", "at least one scene"),
        ("variables: {mood: calm}\nscenes: {a: {do: mood = x, ending: win}}", "List the words"),
        ("variables: {turn: 0}\nscenes: {a: {ending: win}}", "reserved"),
        ("variables: {n: 0}\nscenes: {a: {do: n += 1.5, ending: win}}", "whole numbers"),
        ("variables: {n: {type: text}}\nscenes: {a: {choices: {b: {text: B, if: n == 'x'}}}}", "never tested"),
        ("scenes: {a: {ending: win}}\nassertions: [{reachable: b}]", 'no ending "b"'),
        ("scenes: {a: {goto: m}}\nincludes: {m: {file: tale.yaml}}", "include each other"),
        ("scenes: {a: {goto: m}}\nincludes: {m: {file: gone.yaml}}", "no file"),
        ("kind: stroy", 'Did you mean "story"?'),
    ],
)
def test_one_mistake_is_one_fault_that_names_its_cause(tmp_path, body, said):
    [fault] = faults_of(written(tmp_path, body))
    assert said in fault.message


def test_an_alias_bomb_is_refused(tmp_path):
    bomb = "".join(f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]\n" for n in range(1, 12))
    assert "alias" in faults_of(written(tmp_path, f"k0: &k0 [x]\n{bomb}"))[-1].message


def test_nesting_and_size_past_the_limits_are_refused(tmp_path):
    assert faults_of(written(tmp_path, "scenes: " + "[" * 100_000))[0].code == "nesting_too_deep"
    with (tmp_path / "tale.yaml").open("wb") as file:
        file.truncate(65 << 20)
    assert faults_of(tmp_path / "tale.yaml")[0].code == "document_too_large"


def test_a_fault_in_python_data_has_its_path():
    [fault] = faults_of({"id": "tale", "title": "T", "scenes": {"a": {"goto": "b"}}})
    assert fault.path == "scenes.a.goto"


@pytest.mark.slow
@settings(max_examples=400)
@given(
    st.lists(
        st.tuples(
            st.integers(0, len(STARTER)),
            st.integers(0, 30),
            st.sampled_from(
                ["", "{", "}", "[", ":", " ", "\n", "-", "|", "0", "true", "coins", "quay", "[]", "{}", "'"]
            ),
        ),
        min_size=1,
        max_size=3,
    )
)
def test_a_damaged_source_builds_or_gets_located_faults(tmp_path_factory, edits):
    text = STARTER
    for start, length, junk in edits:
        text = text[:start] + junk + text[start + length :]
    path = tmp_path_factory.getbasetemp() / "damaged.yaml"
    path.write_text(text, encoding="utf-8")
    try:
        fateline.load_registry([build(path)])
        faults = ()
    except fateline.ContentError as error:
        faults = error.findings
    assert [fault for fault in faults if fault.file != str(path) or not fault.line] == []
