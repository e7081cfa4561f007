"""What is offered at the cursor, in a line that is not finished yet."""

import pytest

from fateline.kinds.story.ink.names import BUILT_INS
from tests.ink_editor.support import Editor

STORY = """
INCLUDE tools.ink
VAR coins = 0
VAR next = -> town
CONST FARE = 3
LIST bag = rope, lamp
LIST seen = lamp, ship
Hello. # speaker: Ann # mood: calm
== quay(tide)
~ temp owed = 1
- (top) Here.
LINE
= steps
- (climb) Up.
# ending: home win
-> END
== town
= inn
~ temp other = 1
- (bar) -> END
"""


@pytest.fixture
def offered(tmp_path):
    for name in ("art/door #1.png", "sky.JPG", "rain.ogg", ".hidden/a.png", "notes.txt", "parts/two.ink"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(b"")

    def at(line):
        editor = Editor.of(tmp_path, STORY.replace("LINE", line), tools="== function pay(sum)\n~ return\n")
        found = editor.completions()
        typed = line.partition("‸")[0].split("\n")[-1]
        at.replaced = {typed[each.column - 1 :] for each in found}
        return [each.text for each in found]

    return at


@pytest.mark.parametrize(
    "line", ["-> ‸", "* [Go] -> to‸", "<- ‸", "{coins: ->‸", "-> town -> ‸", "{\n- coins: -> ‸\n}"]
)
def test_diverts_come_nearest_first(offered, line):
    assert offered(line) == [
        "top", "climb", "steps", "quay", "town", "tide", "next", "END", "DONE", "town.inn.bar", "town.inn",
    ]  # fmt: skip


def test_a_path_goes_on_from_its_last_dot(offered):
    assert offered("-> town.i‸") == ["inn", "bar"]
    assert offered.replaced == {"i"}
    assert offered("{town.inn.‸}") == ["bar"]
    assert offered("~ bag += seen.‸") == ["lamp", "ship"]
    assert offered("-> nowhere.‸") == []


@pytest.mark.parametrize(
    "line",
    [
        "~ co‸", "~ coins = 1 + ‸", "You have {‸", "You have {co‸} left.", "* {coins > ‸", "* {top} {‸} [Go]",
        "{top: {‸", "-> quay(‸", '~ pay("{‸', "{\n- top: a\n- ‸\n}", "{coins:\n- 1: a\n- F‸", "VAR x = ‸",
        "# assert: always ‸", "# stat: coins; if ‸", "# achievement: a; A; An a.; ‸", "# IMAGE: {‸}.png",
        "{bag ? (rope, ‸",
    ],
)  # fmt: skip
def test_an_expression_is_offered_what_is_in_scope(offered, line):
    found = offered(line)
    assert {"tide", "owed", "coins", "FARE", "rope", "bag.lamp", "seen.lamp", "pay", "town", *BUILT_INS} <= set(found)
    assert not {"other", "sum", "lamp", "END"} & set(found)
    assert found.index("owed") < found.index("coins") < found.index("town")


@pytest.mark.parametrize("line", ["The co‸", "{top: the co‸", "{a|co‸}", "* [co‸]", "// -> ‸", '~ pay("co‸', "- co‸"])
def test_prose_and_comments_are_offered_nothing(offered, line):
    assert offered(line) == []


def test_a_tag_is_offered_our_words_and_inkys_and_the_storys_own(offered):
    found = offered("Text. # IM‸")
    assert {"assert: ", "ending: ", "IMAGE: ", "CLEAR", "mood: "} <= set(found)
    assert "title: " not in found
    assert offered.replaced == {"IM"}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("# IMAGE: ‸", ["sky.JPG", "art/door \\#1.png"]),
        ("Text. # portrait: art/d‸", ["sky.JPG", "art/door \\#1.png"]),
        ('<img src="‸">', ["sky.JPG", "art/door \\#1.png"]),
        ("# AUDIOLOOP: ‸", ["rain.ogg", "false"]),
        ("# stat: ‸", ["coins", "next", "bag", "seen"]),
        ("# ending: ‸", ["home win"]),
        ("# ending: away l‸", ["win", "loss", "neutral", "home win"]),
        ("# proof: ‸", ["entry", "unreachable"]),
        ("# speaker: ‸", ["Ann"]),
        ("# mood: c‸", ["calm"]),
        ("# was: gold ‸", ["now", "dropped"]),
        ("INCLUDE ‸", ["parts/two.ink"]),
    ],
)
def test_a_value_is_offered_what_fits_its_tag(offered, line, expected):
    assert offered(line) == expected


def test_an_assertion_is_offered_its_claims_and_the_endings(offered):
    assert offered("# assert: ‸")[:4] == ["always", "never", "reachable", "ending"]
    assert offered("# assert: reachable ending ‸")[0] == "home"


def test_a_files_name_replaces_all_that_was_typed_of_it(offered):
    offered("# IMAGE: art/door ‸")
    assert offered.replaced == {"art/door "}
