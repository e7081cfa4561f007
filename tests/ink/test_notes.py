"""What a build keeps for the prover: notes in the program, and conditions as they were typed."""

import os

import pytest

import fateline
from fateline.authoring import build
from fateline.authoring.building import build_source
from fateline.cli.build_cache import built_from
from tests.ink.playing import Reader, written


def notes_of(built):
    procedures = built.document["campaign"]["content"]["procedures"]
    found = ((name, each) for name, procedure in procedures.items() for block in procedure["blocks"] for each in block)
    return sorted((*each[1:], name) for name, each in found if each[0] == "note")


def codes_of(built):
    return [each.code for each in built.warnings]


def quoted_in(built):
    """Each typed text, after the name of its instruction and of its argument."""
    procedures = built.document["campaign"]["content"]["procedures"]
    return [
        (procedures[name]["blocks"][block][index][0], *argument, text)
        for (_, _, _, name, _, block, index, *argument), text in built.source_map.written.items()
    ]


def test_what_a_host_enters_is_not_unreachable(tmp_path):
    source = "* Go -> END\n== shop\n# proof: entry\n= till\nHello. -> back\n== back\nBye. -> END\n== lost\nNo. -> END"
    built = build_source(written(tmp_path, source))
    assert notes_of(built) == [(3, "entry", "shop")]
    assert [each.message for each in built.warnings] == ['nothing leads to "lost".']


@pytest.mark.parametrize("source", ["# proof: entry\nHi.", "-> k\n== k\n* Go # proof: entry\n-> END", "# proof: yes"])
def test_a_proof_tag_that_cannot_be_read_stays_a_tag(tmp_path, source):
    built = build_source(written(tmp_path, source))
    assert (notes_of(built), "ink_tag_not_ours" in codes_of(built)) == ([], True)


def test_unreachable_is_noted_where_it_stands_and_changes_nothing_in_play(tmp_path):
    source = """
        VAR debug = false
        One <>
        {debug: Gold.} # proof: unreachable
        two {debug:a # proof: unreachable|b} {f()}
        {debug:
            # proof: unreachable debug menu
            Menu.
        }
        * {debug} [Cheat # proof: unreachable] -> END
        * [Go] -> END
        # proof: unreachable
        Old.
        == function f
        # proof: unreachable
        ~ return 3
        """
    built = build_source(written(tmp_path, source))
    assert [(line, name) for line, _, name in notes_of(built)] == [
        (3, ""),
        (4, ""),
        (6, ""),
        (9, ""),
        (11, ""),
        (14, "f"),
    ]
    reader = Reader(built.document)
    assert (reader.lines, reader.tags, reader.labels, built.warnings) == (["One two b 3"], [], ["Go"], ())


def test_an_ending_may_offer_to_play_again(tmp_path):
    source = """
        # assert: reachable ending free
        -> start
        == start
        + [Open] Free.
            # ending: free win
            ++ [Again] -> start
        """
    built = build_source(written(tmp_path, source))
    assert (notes_of(built), built.warnings) == ([(5, "ending", "free", "start")], ())
    assert built.document["campaign"]["content"]["outcomes"] == {"free": "win"}
    reader = Reader(built.document).pick("Open")
    assert (reader.tags, reader.engine.verdict(reader.state), reader.pick("Again").labels) == ([], None, ["Open"])


@pytest.mark.parametrize(
    ("body", "is_noted"),
    [
        ("# ending: x\n-> END", False),
        ("# ending: x\n{k > 1:\n-> END\n- else:\n-> DONE\n}\n-> k", False),
        ("* a # ending: x\n-> END\n* b -> k", False),
        ("# ending: x\n-> k", True),
        ("# ending: x\n{k > 1: -> k}\n-> END", True),
        ("{k > 1:\n# ending: x\n}\n+ [Again] -> k", True),
        ("* a # ending: x\n* b\n- Well.\n+ [Again] -> k", True),
    ],
)
def test_an_ending_is_noted_only_where_play_can_go_on(tmp_path, body, is_noted):
    built = build_source(written(tmp_path, f"-> k\n== k\n{body}"))
    assert [each[1:3] for each in notes_of(built)] == [("ending", "x")] * is_noted
    assert "ink_tag_not_ours" not in codes_of(built)


def test_quitting_after_a_noted_ending_ends_the_game_with_its_name(tmp_path):
    built = build_source(written(tmp_path, "-> k\n== k\n# ending: x win\n+ [Again] -> k\n+ [Quit] -> END"))
    reader = Reader(built.document).pick("Again", "Quit")
    assert (notes_of(built), reader.engine.outcome(reader.state).ending_id) == ([(3, "ending", "x", "k")], "x")


def test_a_noted_ending_needs_a_name(tmp_path):
    document = build(written(tmp_path, "Hi."))
    document["campaign"]["content"]["procedures"][""]["blocks"][0].insert(0, ["note", 1, "ending"])
    with pytest.raises(fateline.ContentError, match="an ending needs an id"):
        fateline.load_registry([document])


@pytest.mark.parametrize(
    ("source", "quotes"),
    [
        ("{ gold  > 6 :\nRich.\n}", [("unless", "gold  > 6")]),
        ("{\n- not gold: A\n- (gold>1): B\n}", [("unless", "not gold"), ("unless", "(gold>1)")]),
        ("{gold + 1:\n- 2: A\n- gold > 1: B\n}", [("unless", "gold + 1 == 2"), ("unless", "gold + 1 == (gold > 1)")]),
        ("{gold: -> END}", [("unless", "gold")]),
        ("* {gold or 1} A", [("offer", "gold or 1")]),
        (
            "* {gold or 1} {gold<2} [A {gold==1:b}]",
            [("offer", "if", "gold==1"), ("offer", "(gold or 1) and gold<2"), ("offer", "[", "")],
        ),
        ("* Say so[.] again.", [("offer", "[", "Say so")]),
        ("* {gold and 1} {gold or 1 and 2} A", [("offer", "gold and 1 and (gold or 1 and 2)")]),
        ("{gold>1:{a|b}}", [("unless", "not (gold>1)"), ("say", "if", "gold>1")]),
        ('~ temp s = "{gold:a|b}"', [("compose", "gold", "gold")]),
        ("~ gold = 1 + RANDOM(1,gold)", [("roll", "RANDOM(1,gold)")]),
    ],
)
def test_conditions_are_kept_as_they_were_typed(tmp_path, source, quotes):
    assert quoted_in(build_source(written(tmp_path, f"VAR gold = 0\n{source}"))) == quotes


def test_those_of_a_yaml_story_are_too_and_outlast_the_cache(tmp_path):
    source = """
        id: toll
        title: Toll
        variables: {gold: 0}
        scenes:
          gate:
            text: "{gold>1:Rich|Poor}"
            choices:
              pay: {text: "Pay{gold == 3: all}", if: gold>0, needs: 2 < gold, goto: town}
          town: {text: In., ending: win}
        """
    path = written(tmp_path, source, "toll.yaml")
    build_source(path)
    for each in tmp_path.glob("toll.*"):
        os.utime(each, (0, 0))
    gate = ("campaign", "content", "nodes", "gate")
    assert (
        built_from(path).source_map.written
        == built_from(path).source_map.written
        == {
            (*gate, "lines", 0, "args", "gold_1", 0): "gold>1",
            (*gate, "choices", 0, "label", "args", "gold_3", 0): "gold == 3",
            (*gate, "choices", 0, "showWhen"): "gold>0",
            (*gate, "choices", 0, "requirements"): "gold>0 and 2 < gold",
        }
    )
