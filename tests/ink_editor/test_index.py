"""What the index says of a story: its symbols and their uses, its outline, folds and colours."""

import random
import unicodedata

import pytest

from fateline.authoring.unsaved import unsaved
from fateline.kinds.story.ink_editor.recovery import RecoveringParser
from tests.ink_editor.support import Editor

HARBOUR = """
# title: The Harbour
# stat: coins 0..9 Coins; if met > 0
# assert: always coins >= 0 \\|\\| bag ? rope
# assert: ending home: quay.steps.climb
INCLUDE tools.ink
// What is in the purse.
VAR coins = FARE
VAR met = 0
VAR next = -> quay.steps
CONST FARE = 3
LIST bag = (rope), lamp
EXTERNAL ring(bell)
-> quay(1)

=== quay(tide) ===
The coins /* coins */ are {coins}, and {bag has bag.lamp: a lamp|no lamp}.
~ temp owed = FARE - tide
* (work) [Work] "{say("{coins} coins")}"
    ~ pay(coins, owed)
    ~ ring("tenor")
    * * [Rest]
        Phew.
* {work} {TURNS_SINCE(-> steps.climb) > 0} [Go] -> next
- (done)
{
    - done > 1: -> steps
    - else:
        ~ bag += (rope, lamp)
}
-> steps
= steps
- (climb) Up. # IMAGE: art/steps.png
# ending: home win
-> END
"""
TOOLS = """
=== function pay(ref purse, sum) ===
~ purse += sum
=== function say(words) ===
~ return words
"""


@pytest.fixture
def harbour(tmp_path):
    (tmp_path / "art").mkdir()
    (tmp_path / "art/steps.png").write_bytes(b"png")
    return Editor.of(tmp_path, HARBOUR, tools=TOOLS)


def places(editor, name, noun=None):
    return [(each.line, each.column) for each in editor.uses(editor.symbol(name, noun))]


def lines(editor, name, noun=None):
    return [line for line, _ in places(editor, name, noun)]


def test_every_symbol_is_found_with_every_use(harbour):
    assert not harbour.findings()
    found = {(each.noun, each.name): [use.line for use in harbour.uses(each)] for each in harbour.index.symbols}
    assert found == {
        ("knot", "quay"): [4, 9, 13],
        ("stitch", "steps"): [4, 9, 23, 26, 30],
        ("label", "work"): [23],
        ("label", "done"): [26],
        ("label", "climb"): [4, 23],
        ("function", "pay"): [19],
        ("function", "say"): [18],
        ("external function", "ring"): [20],
        ("variable", "coins"): [2, 3, 16, 18, 19],
        ("variable", "met"): [2],
        ("variable", "next"): [23],
        ("constant", "FARE"): [7, 17],
        ("list", "bag"): [3, 16, 16, 28],
        ("list item", "rope"): [3, 28],
        ("list item", "lamp"): [16, 28],
        ("parameter", "tide"): [17],
        ("parameter", "purse"): [2],
        ("parameter", "sum"): [2],
        ("parameter", "words"): [4],
        ("temp", "owed"): [19],
        ("ending", "home"): [4],
        ("included file", "tools.ink"): [5],
        ("picture", "art/steps.png"): [32],
    }
    assert all(harbour.at(each.span) == each.symbol.name for each in harbour.index.uses)
    assert harbour.symbol("art/steps.png").span.file == str(harbour.main.parent / "art/steps.png")


def test_an_assignment_and_a_ref_argument_are_writes(harbour):
    assert [(each.symbol.name, each.span.line) for each in harbour.index.uses if each.is_write] == [
        ("coins", 19),
        ("bag", 28),
        ("purse", 2),
    ]


def test_the_outline_nests_and_tells_what_each_thing_is(harbour):
    def row(name):
        symbol = harbour.symbol(name)
        return symbol.parent and symbol.parent.name, symbol.extent.line, symbol.extent.end_line, symbol.about

    assert row("quay") == (None, 15, 34, "The coins  are")
    assert row("steps") == ("quay", 31, 34, "Up.")
    assert row("work") == ("quay", 18, 22, "Work")
    assert row("lamp") == ("bag", 11, 11, "")
    assert row("coins") == (None, 7, 7, "What is in the purse.")
    assert harbour.symbol("pay").detail == "=== function pay(ref purse, sum) ==="
    assert harbour.symbol("owed").extent is None


def test_choices_blocks_and_comments_fold(harbour):
    file = str(harbour.main)
    assert sorted(harbour.index.folds(file)) == [(18, 22), (21, 22), (24, 30), (25, 28), (27, 28), (32, 34)]
    harbour.type("# title", "// One\n// two\n\n/* three\n== four\n*/\n# title")
    assert sorted(harbour.index.folds(file))[:2] == [(1, 2), (4, 6)]
    assert "four" not in [each.name for each in harbour.index.symbols]


def test_prose_has_no_colour_and_the_rest_has_its_own(tmp_path):
    editor = Editor.of(tmp_path, '* {not x > 1.5} [VAR and 2] {RANDOM(1, 2)}{"a{3}"} # b /* c */ d -> END // e\n')
    text, tokens = editor.text(), sorted(editor.index.tokens(str(editor.main)))
    assert [(text[each.column - 1 :][: each.length], each.colour) for each in tokens if each.colour != "operator"] == [
        ("*", "keyword"), ("1.5", "number"), ("RANDOM", "function"), ("1", "number"), ("2", "number"),
        ('"a', "string"), ("3", "number"), ('"', "string"), ("# b", "tag"), ("/* c */", "comment"), ("d", "tag"),
        ("END", "keyword"), ("// e", "comment"),
    ]  # fmt: skip


def test_a_name_means_what_the_build_takes_it_for(tmp_path):
    editor = Editor.of(
        tmp_path,
        """
        VAR x = 1
        -> a
        == a
        - (top) {x} {x|top} {top || x} -> top
        == b(x)
        - (top) {x} {a.top} -> top
        """,
    )
    # Braces with a bar hold alternatives, which are prose.
    assert places(editor, "x", "variable") == [(4, 10)]
    assert places(editor, "x", "parameter") == [(6, 10)]
    first, second = (each for each in editor.index.symbols if each.name == "top")
    assert [[use.line for use in editor.uses(each)] for each in (first, second)] == [[4, 6], [6]]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("~ temp owed = FARE - tide", "~ temp owed = FARE - tide +"),
        ("a lamp|no lamp}.", "a lamp|no lamp."),
        ("}\n-> steps", "\n-> steps"),
        ("Phew.", "Phew. {met:"),
        ("Phew.", "}"),
        ("Phew.", '~ x = "'),
        ("=== quay(tide) ===", "=== quay(tide,,) ==="),
        ("* * [Rest]", "* * [Rest"),
        ("(rope), lamp", "(rope), lamp, ("),
        ("VAR met = 0", "VAR met ="),
        ("# title: The Harbour", "INCLUDE gone.ink"),
        ("# title: The Harbour", "INCLUDE story.ink"),
    ],
)
def test_a_fault_loses_no_symbol_and_no_use(harbour, old, new):
    def found():
        return {(each.name, use) for each in harbour.index.symbols for use in (each.span, *harbour.uses(each))}

    before = found()
    harbour.type(old, new)
    assert found() >= before


def test_files_as_people_save_them_give_the_same_names(tmp_path):
    source = "VAR café = 1\n\t😀 {café}\x07 /* é */ {café} -> 한글\n== 한글\n-> END\n"
    text = unicodedata.normalize("NFD", source).replace("\n", "\r\n")
    (tmp_path / "story.ink").write_bytes(text.encode("utf-8-sig"))
    editor = Editor(tmp_path / "story.ink")
    assert [unicodedata.normalize("NFC", editor.at(each.span)) for each in editor.index.uses] == [
        "café",
        "café",
        "한글",
    ]
    editor.rename("café", "tea").rename("한글", "end")
    assert "{tea}\x07 /* e\u0301 */ {tea} -> end\n== end\n" in editor.text()


def test_an_edit_parses_only_the_knot_that_it_is_in(harbour, monkeypatch):
    parsed, parse = [], RecoveringParser.parse
    monkeypatch.setattr(RecoveringParser, "parse", lambda self, faults: parsed.append(self.text) or parse(self, faults))
    harbour.type("Phew.", "Phew.\nAt last.")
    assert [each.split("\n")[0] for each in parsed] == ["=== quay(tide) ==="]
    assert harbour.symbol("climb").span.line == 33


@pytest.mark.parametrize("seed", range(4))
def test_any_text_has_an_index_whose_spans_are_true(harbour, seed):
    dice, whole, file = random.Random(seed), harbour.text(), str(harbour.main)
    scraps = [
        *'{}[]()|"#\\~*-=.,:\n\t',
        "/*",
        "*/",
        "//",
        "->",
        "<-",
        "\n== ",
        "e\u0301",
        "\0",
        "# was: a now ",
        "LIST ",
    ]
    for _ in range(40):
        text = whole
        for _ in range(dice.randint(1, 6)):
            at = dice.randrange(len(text))
            text = text[:at] + dice.choice(scraps) + text[at + dice.choice((0, 0, 1, 9)) :]
        harbour.texts[file] = text
        index, rows = harbour.reindex().index, text.split("\n")
        for use in (each for each in index.uses if each.symbol.sort != "file" and not each.is_former):
            written = unicodedata.normalize("NFC", harbour.at(use.span))
            assert written == use.symbol.name or any(each in written for each in ("/*", "\0", "\\"))
        for symbol in (each for each in index.symbols if each.extent):
            assert symbol.extent[1:3] <= symbol.span[1:3] <= symbol.span[3:] <= symbol.extent[3:]
        assert all(each.column + each.length <= len(rows[each.line - 1]) + 1 for each in index.tokens(file))
        assert all(0 < first < last <= len(rows) for first, last in index.folds(file))
        with unsaved(harbour.texts):
            line = dice.randrange(len(rows))
            column = dice.randint(0, len(rows[line])) + 1
            assert all(1 <= each.column <= column for each in index.complete(file, line + 1, column))
        for finding in harbour.findings():
            with unsaved(harbour.texts):
                assert all(each[1:3] <= each[3:] for each in index.spans_of(finding))
            assert all(each.edits for each in harbour.fixes(finding))
