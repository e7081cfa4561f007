"""What is underlined or greyed for a finding, and the fixes that mend it."""

import asyncio

import pytest

from fateline.authoring.unsaved import unsaved
from fateline.cli.examining import BackgroundExaminer
from tests.ink_editor.support import Editor

STORY = """
VAR coins = 0
LIST bag = rope, lamp
LIST seen = lamp
-> harbour
== harbour
LINE
+ [Count] {coins} {bag} -> harbour
+ [Go] -> town
== town
= inn
- (bar) -> END
== function pay(sum)
~ coins -= sum
"""


def underlined(editor, finding):
    with unsaved(editor.texts):
        return [editor.at(each) for each in editor.index.spans_of(finding)]


@pytest.fixture
def story(tmp_path):
    (tmp_path / "art").mkdir()
    (tmp_path / "art/door.png").write_bytes(b"png")
    return lambda line: Editor.of(tmp_path, STORY.replace("LINE", line), tools="// Nothing yet.")


@pytest.mark.parametrize(
    ("line", "wrong", "right"),
    [
        ("{coins: -> harbuor}", "harbuor", "harbour"),
        ("{coins: -> town.in.bar}", "town.in.bar", "town.inn.bar"),
        ("{coins: -> twon.inn}", "twon.inn", "town.inn"),
        ("{coins: -> inn}", "inn", "town.inn"),
        ("{coins: -> end}", "end", "END"),
        ("/* one */ ~ conis += 1", "conis", "coins"),
        ("~ bag += (rope, rpoe)", "rpoe", "rope"),
        ("~ bag += lamp", "lamp", "bag.lamp"),
        ("~ pya(1)", "pya", "pay"),
        ("{random(1, 2)}", "random", "RANDOM"),
        ("{TURNS_SINCE(-> twn)}", "twn", "town"),
        ("# assert: coin >= 0", "coin", "coins"),
        ("# stat: Coins 0..9", "Coins", "coins"),
        ("Hi. # asert: coins >= 0", "# asert: coins >= 0", "# assert: coins >= 0"),
        ("# IMGAE: art/door.png", "# IMGAE: art/door.png", "# IMAGE: art/door.png"),
        ('# IMAGE: "art/door.png"', '# IMAGE: "art/door.png"', "# IMAGE: art/door.png"),
        ("# BACKGROUND: url('art/door.png')", "# BACKGROUND: url('art/door.png')", "# BACKGROUND: art/door.png"),
        ("Hi. # IMAGE: dor.png", "dor.png", "art/door.png"),
        ("# IMAGE: Art/Door.png", "Art/Door.png", "art/door.png"),
        ('Hi. <img src="art/dor.png">', "art/dor.png", "art/door.png"),
        ("INCLUDE tolls.ink", "tolls.ink", "tools.ink"),
    ],
)
def test_a_slip_is_underlined_and_the_first_fix_mends_it(story, line, wrong, right):
    editor = story(line)
    [finding] = editor.findings()
    assert underlined(editor, finding) == [wrong]
    editor.apply(editor.fixes(finding)[0].edits)
    assert editor.text().split("\n")[5] == right.join(line.rsplit(wrong, 1))
    assert not editor.findings()


@pytest.mark.parametrize(
    ("line", "title"),
    [
        ("~ mood += 1", 'Declare the variable "mood"'),
        ("{coins: -> cellar(1, 2)}", 'Add the knot "cellar"'),
        ("-> cellar ->", 'Add the knot "cellar"'),
        ("{weigh(coins)}", 'Add the function "weigh"'),
        ("INCLUDE cellar.ink", 'Create "cellar.ink"'),
    ],
)
def test_what_is_not_there_yet_can_be_added(story, line, title):
    editor = story(line)
    [finding] = editor.findings()
    fix = editor.fixes(finding)[-1]
    assert fix.title == title
    assert not editor.apply(fix.edits).findings()


@pytest.mark.parametrize(
    ("old", "new", "renames"),
    [
        ("coins", "money", {"variableMap": {"coins": "money"}}),
        ("bag", "sack", {"variableMap": {"bag": "sack"}}),
        ("rope", "cord", {"itemMap": {"bag.rope": "bag.cord"}}),
    ],
)
def test_a_rename_by_hand_is_noticed_even_once_saved_and_can_be_declared(story, old, new, renames):
    editor = story("Hi.").type(old, new).save()
    [finding] = editor.findings()
    assert (finding.code, underlined(editor, finding)) == ("undeclared_rename", [new])
    editor.apply(editor.fixes(finding)[0].edits)
    assert not editor.findings()
    assert editor.build().document["campaign"]["migration"].items() >= renames.items()


def test_a_variable_that_replaces_an_unlike_one_is_no_rename(story):
    editor = story("Hi.").type("VAR coins = 0", 'VAR name = "Ann"').type("{coins}", "").type("coins -= sum", "return")
    assert not editor.findings()


@pytest.mark.parametrize(("old", "new"), [("VAR coins", "VAR money"), ("== harbour", "== quay")])
def test_a_rename_of_the_declaration_alone_can_be_finished(story, old, new):
    editor = story("Hi.").type(old, new)
    fix = editor.fixes(editor.findings()[0])[0]
    assert fix.title == f'Rename "{old.split()[1]}" to "{new.split()[1]}" everywhere'
    assert not editor.apply(fix.edits).findings()
    assert f"# was: {old.split()[1]}" in editor.text()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("VAR coins = 1", "coins"),
        ("~ pay(1, 2)", "pay"),
        ("Hi. # ending: Good End // why", "# ending: Good End"),
        ("{100 * coins / 3 > 1: Hi.}", "100 * coins / 3"),
    ],
)
def test_a_finding_is_underlined_where_it_is(story, line, expected):
    editor = story(line)
    assert [underlined(editor, each) for each in editor.findings()] == [[expected]]


@pytest.mark.slow
def test_only_the_words_that_nobody_reads_are_greyed(story):
    lines = "You are {coins > 0: <i>rich</i>|poor}, {bag ? rope: and {coins} tied} here. // So.\n"
    editor = story(lines + "* {coins > 5} [Buy] // Dear.\n    Sold for {coins}. -> town")

    async def examined():
        examiner = BackgroundExaminer()
        try:
            return (await examiner.examine([str(editor.main)]))[0]
        finally:
            await examiner.close()

    examination = asyncio.run(examined())
    assert ["and {coins} tied"] in [underlined(editor, each.finding) for each in examination.remarks]
    assert sorted(text for each in examination.lost for text in underlined(editor, each)) == [
        "* {coins > 5} [Buy]",
        "<i>rich</i>",
        "Sold for {coins}.",
        "and {coins} tied",
    ]
