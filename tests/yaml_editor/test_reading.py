"""What is found in YAML, whole or broken: names at their exact places, outline, folds and colours."""

import random

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from fateline.authoring.unsaved import unsaved
from fateline.core.findings import Finding
from tests.support import ROOT
from tests.yaml_editor.support import (
    HARBOUR,
    PACKAGE,
    PROJECT,
    faults_of,
    index_of,
    language_of,
    named,
    offsets,
    text_of,
    write,
)

STARTERS = sorted(PACKAGE.glob("kinds/*/starters/starter.yaml"))
GAMES = sorted(path for path in PACKAGE.glob("games/*/*.yaml") if not path.name.startswith("_"))


def uses_of(index, path):
    symbol = named(index, path)
    return [each for each in index.uses if each.symbol is symbol]


def test_every_use_is_at_its_name_whatever_the_style(folder):
    write(folder, PROJECT)
    index = index_of(folder / "winter.yaml")
    assert set(index.files) == {str(folder / name) for name in PROJECT}
    for each in (*index.uses, *index.symbols):
        symbol = getattr(each, "symbol", each)
        assert symbol.sort == "file" or text_of(each.span) == symbol.name
    assert len(uses_of(index, "variables/coins")) == 13
    assert [each.is_write for each in uses_of(index, "variables/bribed")] == [False, True]
    assert [each.span.file for each in uses_of(index, "scenes/stairs/help")] == [str(folder / "harbour.yaml")]


@settings(max_examples=60)
@given(
    st.lists(st.text("a é\"'\\\t:#👩-", max_size=12), min_size=2, max_size=4),
    st.sampled_from([None, '"', "'", "|", ">"]),
    st.booleans(),
    st.booleans(),
    st.integers(10, 60),
)
def test_a_use_is_found_however_a_yaml_writer_lays_it_out(words, style, is_flow, is_unicode, width):
    text = " {coins} ".join(each.replace("\\", "\\\\") for each in words)
    source = {"id": "a", "title": "A", "variables": {"coins": 1}, "scenes": {"a": {"text": text}}}
    written = yaml.dump(source, default_style=style, default_flow_style=is_flow, allow_unicode=is_unicode, width=width)
    main = ROOT / "unsaved.yaml"
    with unsaved({main: written}):
        assert [text_of(each.span) for each in index_of(main).uses] == ["coins"] * (len(words) - 1)


@pytest.mark.parametrize(
    "broken",
    [
        'text: "Room.',
        "text: {Room",
        "text: [Room, {a: 'b",
        "text: Room: one",
        "tex",
        "text:Room.",
        "\ttext: Room.",
        "text: *nothing",
        "text: Room.\n    text: Again.",
        "text: \x07Room.\n   stray: 1",
        "- text: Room.",
        "text: Room.\n<<<<<<< HEAD",
    ],
)
def test_a_broken_line_costs_no_name_elsewhere(folder, broken):
    whole = index_of(write(folder, PROJECT))
    main = write(folder, {"harbour.yaml": HARBOUR.replace("text: Room.", broken)})
    assert faults_of(main)
    index = index_of(main)
    assert [each.name for each in index.symbols] == [each.name for each in whole.symbols]
    assert [each.symbol.name for each in index.uses] == [each.symbol.name for each in whole.uses]
    assert all(each.symbol.sort == "file" or text_of(each.span) == each.symbol.name for each in index.uses)


@pytest.mark.parametrize("source", STARTERS, ids=lambda path: path.parts[-3])
def test_any_damage_leaves_answers_that_lie_inside_the_text(folder, source):
    dice, main, language = random.Random(1), folder / "a.yaml", language_of(source)
    whole = HARBOUR if "story" in source.parts else source.read_text(encoding="utf-8")
    for _ in range(30):
        text = whole
        for _ in range(dice.randint(1, 4)):
            at = dice.randrange(len(text))
            text = (
                text[:at]
                + dice.choice([*"\"'{}[]:-&*#|>\n\t\\?!,", "", "e\u0301", "\n- "])
                + text[at + dice.choice([0, 1, 9]) :]
            )
        lines = text.split("\n")
        with unsaved({main: text}):
            index = language.index(main)
            for each in index.symbols:
                assert each.extent is None or each.extent[1:3] <= each.span[1:3] <= each.span[3:] <= each.extent[3:]
            for token in index.tokens(str(main)):
                assert 0 < token.column < token.column + token.length <= len(lines[token.line - 1]) + 1
            assert all(0 < first < last <= len(lines) for first, last in index.folds(str(main)))
            line = dice.randrange(len(lines))
            column = dice.randint(1, len(lines[line]) + 1)
            assert all(each.column <= column for each in index.complete(str(main), line + 1, column))


def test_aliases_and_brackets_past_the_limits_are_not_followed(folder):
    laughs = "".join(f"  s{n + 1}: &s{n + 1} [{', '.join([f'*s{n}'] * 9)}]\n" for n in range(30))
    text = f"id: a\ntitle: A\nscenes:\n  s0: &s0 [a]\n{laughs}  deep: {'[' * 50_000}\n  end: {{goto: s0}}\n"
    index = index_of(write(folder, {"a.yaml": text}))
    assert [each.symbol.name for each in index.uses] == ["s0"]


def test_the_outline_and_folds_follow_the_text(folder):
    main = write(folder, PROJECT)
    index = index_of(main)
    cellar, outcome = named(index, "scenes/cellar"), named(index, "scenes/quay/dice/won")
    assert (cellar.sort, cellar.noun, cellar.about) == ("place", "scene", "Cellar.")
    assert text_of(cellar.extent).endswith("if: coins > 20, goto: bed}")
    assert (outcome.noun, outcome.detail) == ("outcome", "won: {do: bribed = yes; rope = true}")
    lines = HARBOUR.split("\n")
    folds = {lines[first - 1].split(":")[0].strip(): lines[last - 1].strip() for first, last in index.folds(str(main))}
    assert folds["text"].startswith("You have {coins}")
    assert folds["assertions"].startswith("- {ending: rest")


def test_code_is_coloured_and_prose_is_not(folder):
    text = (
        "id: a # one\ntitle: 'A # not 1'\nvariables: {n: 4}\nscenes:\n"
        "  a: &first\n    text: Not 2 or {n > 3 and visited(a):this|that}\n    ending: win\n"
    )
    main = write(folder, {"a.yaml": text})
    lines = text.split("\n")
    tokens = sorted(index_of(main).tokens(str(main)))
    found = [(lines[line - 1][column - 1 :][:length], colour) for line, column, length, colour in tokens]
    assert [word for word, colour in found if colour == "key"] == [
        "id",
        "title",
        "variables",
        "scenes",
        "text",
        "ending",
    ]
    assert [each for each in found if each[1] != "key"] == [
        ("# one", "comment"),
        ("4", "number"),
        ("&first", "tag"),
        ("{", "operator"),
        (">", "operator"),
        ("3", "number"),
        ("and", "keyword"),
        ("visited", "function"),
        (":", "operator"),
        ("|", "operator"),
        ("}", "operator"),
        ("win", "keyword"),
    ]


@pytest.mark.parametrize(
    "source", [path for path in STARTERS if "story" not in path.parts], ids=lambda path: path.parts[-3]
)
def test_the_uses_in_other_kinds_are_those_that_the_build_misses_when_misspelt(folder, source):
    text = source.read_text(encoding="utf-8")
    main = write(folder, {"a.yaml": text})
    uses = index_of(main).uses
    assert len(uses) >= 4
    for use in uses:
        start, end = offsets(text, use.span)
        write(folder, {"a.yaml": f"{text[:start]}zzz{text[end:]}"})
        assert any("zzz" in each.message for each in faults_of(main)), use


def test_a_world_finds_what_its_catalogue_declares():
    main = PACKAGE / "games/sunny-intervals/sunny-intervals.yaml"
    catalogue = main.with_name("_seaside.yaml")
    assert list(language_of(main).parts(main)) == [catalogue]
    assert any(each.span.file == str(main) and each.symbol.span.file == str(catalogue) for each in index_of(main).uses)


@pytest.mark.parametrize("source", GAMES, ids=lambda path: path.stem)
def test_the_bundled_games_are_read(source):
    index = index_of(source)
    assert len(index.uses) > 20
    assert all(each.symbol.sort == "file" or text_of(each.span) == each.symbol.name for each in index.uses)


@pytest.mark.parametrize(
    ("text", "is_ours"),
    [
        ("id: a\nscenes:\n", True),
        ("id: a\ntitle: A\nkind: simulation\n", True),
        ("id: a\ntitle: A\nkind: simulaton\njobs:\n", True),
        ("pack: a\nstrings:\n", True),
        ("{id: a, title: A, scenes: {a: {ending: win", True),
        ("", False),
        ("id: intro\ntitle: Introduction\nauthor: Ann\n", False),
        ("apiVersion: v1\nkind: Pod\nmetadata: {id: 3}\n", False),
        ("id: build\nvariables: {a: 1}\nstages: [a]\nscript: b\nimage: c\n", False),
        ("pack: 6\nbottles: 12\nbrewery: Ann's\n", False),
    ],
)
def test_other_tools_files_are_left_alone(folder, text, is_ours):
    assert (language_of(write(folder, {"a.yaml": text})) is not None) == is_ours


def test_parts_are_found_through_cycles_and_missing_files(folder):
    story = "id: {0}\ntitle: T\nscenes:\nincludes:\n  x: {{file: {1}}}\n  y: {{file: gone.yaml}}\n"
    main = write(folder, {"a.yaml": story.format("a", "in/b.yaml"), "in/b.yaml": story.format("b", "../a.yaml")})
    assert set(language_of(main).parts(main)) == {folder / each for each in ("in/b.yaml", "gone.yaml", "in/gone.yaml")}
    assert len(index_of(main).files) == 2


@pytest.mark.parametrize(
    ("code", "at", "message", "greyed"),
    [
        (
            "unreachable_text",
            "mood == angry:",
            "loud, and … coins jingle",
            ["loud, and {coins:no|one|some} coins\n      jingle"],
        ),
        ("unreachable_text", "coins:no", 'the text "one" can never be shown.', ["one"]),
        ("unreachable_text", "No {coins}", "No {coins}.", ["No {coins}."]),
        ("unreachable_choice", "cheat:", "Cheat", ["cheat", "Cheat"]),
    ],
)
def test_only_the_words_that_are_lost_are_greyed(folder, code, at, message, greyed):
    main = write(folder, PROJECT)
    before = HARBOUR.partition(at)[0]
    finding = Finding(
        code, "", message, "warning", (), str(main), before.count("\n") + 1, len(before) - before.rfind("\n")
    )
    assert list(map(text_of, index_of(main).spans_of(finding))) == greyed
