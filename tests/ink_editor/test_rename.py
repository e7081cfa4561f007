"""A rename changes every use and nothing else, and saves follow it."""

import random

import pytest

import fateline
from fateline.authoring import build
from fateline.desk.language import Refused
from tests.ink.playing import copied, pedlar
from tests.ink_editor.oracle import Before
from tests.ink_editor.support import Editor
from tests.ink_editor.test_index import HARBOUR, TOOLS

INN = """
# title: The Inn
# assert: reachable ending town.gate
VAR gold = 1
CONST PRICE = 2
LIST bag = rope,
    lamp
-> inn(0)
== inn(nights)
~ temp bill = cost(nights)
- (top) You have {gold} gold.
* (sweep) [Sweep]
    ~ gold += PRICE
    ~ bag += lamp
    # achievement: tidy; Tidy; Sweep the floor.
    -> top
+ [Leave] {bill} {bag} -> town
== town
= gate
-> END
== function cost(count)
~ return count
"""
REAL = (
    "the-intercept/TheIntercept.ink", "stories/cs247/main.ink", "stories/emoji/LD41 Emoji.ink",
    "stories/innkeeper/story.ink", "stories/jekyll-and-hyde/jekyll_and_hyde.ink", "stories/kpop/main.ink",
    "stories/not-a-halloween-game/main.ink", "stories/roguelike/ink_roguelike.ink", "stories/tsiolkov-sky/main.ink",
)  # fmt: skip


@pytest.fixture
def inn(tmp_path):
    return Editor.of(tmp_path, INN)


def tags(editor):
    """Each `was` tag, after the line that it follows."""
    assert not editor.findings()
    lines = [each.strip() for each in editor.text().split("\n")]
    return [(lines[at - 1], line) for at, line in enumerate(lines) if line.startswith("# was")]


def check_each(editor, most=None):
    before = Before(editor)
    named = [at for at, each in enumerate(editor.index.symbols) if each.sort != "file"]
    for position in random.Random(1).sample(named, min(most or len(named), len(named))):
        before.check(position)
    return len(named)


def test_any_symbol_can_be_renamed_and_the_story_and_its_saves_play_as_before(tmp_path, inn):
    assert check_each(inn) == 15
    assert check_each(Editor(pedlar(tmp_path))) > 10
    assert check_each(Editor.of(tmp_path, HARBOUR.replace("# IMAGE: art/steps.png", ""), tools=TOOLS)) == 21


@pytest.mark.slow
@pytest.mark.parametrize("story", REAL)
def test_the_same_holds_of_real_stories(shared, tmp_path, story):
    editor = Editor(copied(shared / "conformance/ink" / story, tmp_path))
    assert all(editor.at(use.span) == use.symbol.name for use in editor.index.uses if use.symbol.sort != "file")
    assert check_each(editor, most=1) > 20


@pytest.mark.slow
def test_the_same_holds_of_inks_conformance_cases(shared, tmp_path):
    cases = sorted(shared.glob("conformance/ink/ink-proof/I*[02468]/story.ink"))
    assert sum(check_each(Editor(copied(each, tmp_path))) for each in cases) > 100


@pytest.mark.parametrize(
    ("old", "expected"),
    [
        ("gold", ("VAR new = 1", "# was: gold now new")),
        ("bag", ("lamp", "# was: bag now new")),
        ("rope", ("lamp", "# was: rope now bag.new")),
        ("inn", ("== new(nights)", "# was: inn")),
        ("gate", ("= new", "# was: gate")),
        ("top", ("== inn(nights)", "# was: top now new")),
        ("bill", ("== inn(nights)", "# was: bill now new")),
        ("tidy", ("# assert: reachable ending town.gate", "# was: tidy now new")),
        # Under the heading, it would keep Inky from going on to the stitch.
        ("town", ("# assert: reachable ending new.gate", "# was: town now new")),
    ],
)
def test_the_tag_goes_beside_what_was_renamed(inn, old, expected):
    assert tags(inn.rename(old, "new")) == [expected]


@pytest.mark.parametrize(("old", "path"), [("inn", "new"), ("gate", "town.new"), ("top", "inn.new")])
def test_a_tag_is_kept_out_of_the_way_of_glue(inn, old, path):
    inn.type("[Leave]", "[Leave] So <>").save().rename(old, "new")
    [(before, tag)] = tags(inn)
    assert (before.startswith("# assert"), tag) == (True, f"# was: {old} now {path}")


@pytest.mark.parametrize("old", ["PRICE", "cost", "count"])
def test_what_no_save_holds_gets_no_tag(inn, old):
    assert tags(inn.rename(old, "new")) == []


def test_a_name_that_was_never_saved_gets_no_tag(inn):
    assert tags(inn.type("VAR gold", "VAR fresh = 0\nVAR gold").rename("fresh", "new")) == []
    assert [tag for _, tag in tags(inn.rename("gold", "coins").rename("coins", "cash"))] == ["# was: gold now cash"]


@pytest.mark.parametrize("first", ["gold", "bag", "lamp", "inn", "sweep", "bill", "tidy"])
def test_saves_of_every_earlier_name_load_after_each_rename_and_after_going_back(inn, first):
    saves, name = [], first
    for new in ("second", "third", first, "third", "second"):
        game = fateline.Game(build(inn.main), seed="s")
        assert game.choose(game.actions[0].id).ok
        saves.append(game.save())
        inn.rename(name, name := new).save()
        assert not inn.findings()
        fresh = fateline.Game(document := build(inn.main), seed="s")
        fresh.choose(fresh.actions[0].id)
        for loaded in (fateline.Game.load(document, each) for each in saves):
            assert loaded.view.kind_view == fresh.view.kind_view
            assert loaded.clone().choose("leave").passages == fresh.clone().choose("leave").passages


def test_a_tag_that_a_rename_undoes_leaves_the_rest_of_its_line(inn):
    inn.type("{gold} gold.", "{gold} gold. # was: coins now gold # calm").save().rename("gold", "coins")
    assert "{coins} gold. # calm\n" in inn.text()
    assert tags(inn) == [("VAR coins = 1", "# was: gold now coins")]


def test_a_tag_does_not_go_into_a_comment(inn):
    inn.type("VAR gold = 1", "VAR gold = 1 /* and\nso on */").save().rename("gold", "coins")
    assert inn.build().document["campaign"]["migration"]["variableMap"] == {"gold": "coins"}


def test_temps_of_two_knots_are_renamed_apart(tmp_path):
    editor = Editor.of(tmp_path, "-> a(1)\n== a(x)\n+ [{x}] -> b(x)\n== b(y)\n+ [{y}] -> END\n")
    editor.rename("y", "z").rename("x", "y")
    assert editor.build().document["campaign"]["migration"]["tempMap"] == {"a": {"x": "y"}, "b": {"y": "z"}}


def test_a_label_may_leave_its_name_to_one_in_a_stitch(tmp_path):
    editor = Editor.of(tmp_path, "-> a\n== a\n- (top) {top} -> b\n= b\n- (top) {top}\n* [Go] -> END\n")
    assert tags(editor.rename("top", "first")) == [("== a", "# was: top now first")]


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("gold", "two words", "can't be a name"),
        ("gold", "12", "can't be a name"),
        ("gold", "not", "ink's own"),
        ("inn", "END", "ink's own"),
        ("cost", "RANDOM", "ink's own"),
        ("gold", "town", "The knot at story.ink:17"),
        ("gold", "bill", "The temp at story.ink:9"),
        ("top", "sweep", "The label at story.ink:11"),
        ("bill", "nights", "The parameter at story.ink:8"),
        ("rope", "lamp", "The list item at story.ink:6"),
        ("tidy", "a b", "can't be an id"),
    ],
)
def test_a_name_that_is_taken_or_cannot_be_one_is_refused(inn, old, new, why):
    with pytest.raises(Refused, match=why):
        inn.rename(old, new)


@pytest.mark.parametrize(
    ("source", "old", "why"),
    [
        ("== a\n- (new) Hi.\n= b\n- (x) -> new\n", "x", 'story.ink:4, "new" would then mean the label at story.ink:4'),
        ("LIST a = x\nLIST b = new\n{new}\n", "x", "more than one list"),
        ("VAR x = 1\n# was: new dropped\nHi.\n", "x", "a save could mean either"),
        ("VAR x = 1\nVAR y = 1\n# was: new now y\nHi.\n", "x", "a save could mean either"),
        ("VAR x = 1\n~ x = 1 + * x\n", "x", "story.ink:2 can't be read"),
    ],
)
def test_a_rename_that_could_change_what_something_means_is_refused(tmp_path, source, old, why):
    with pytest.raises(Refused, match=why):
        Editor.of(tmp_path, source).rename(old, "new")


def test_a_name_that_ink_would_read_as_something_else_is_refused(tmp_path):
    with pytest.raises(Refused, match="would not read"):
        Editor.of(tmp_path, "VAR x = 1\n{x: a}\n").rename("x", "once")


def test_a_rename_works_while_another_line_is_broken(inn):
    inn.type("-> top\n", "{bag: -> top\n").rename("gold", "coins").type("{bag: -> top\n", "-> top\n")
    assert tags(inn) == [("VAR coins = 1", "# was: gold now coins")]


CARRIED = "-> a\n== a\n~ temp {first} = 7\n-> {to}\n{heading}\n{{{second}}}\n~ temp {second} = 1\n* [Go] -> END\n"


@pytest.mark.parametrize(("to", "heading"), [("b", "= b"), ("b", "== b"), ("b.c", "== b\n= c")])
def test_temps_that_share_a_value_are_neither_parted_nor_joined(tmp_path, to, heading):
    editor = Editor.of(tmp_path, CARRIED.format(first="x", second="x", to=to, heading=heading))
    for temp in (each for each in editor.index.symbols if each.name == "x"):
        with pytest.raises(Refused, match=r"share a value\. Pass it"):
            editor.rename(temp, "y")
    editor = Editor.of(tmp_path, CARRIED.format(first="x", second="y", to=to, heading=heading))
    for old, new in ("xy", "yx"):
        with pytest.raises(Refused, match=r"share a value\. Choose another"):
            editor.rename(old, new)
    assert "~ temp z = 7" in editor.rename("x", "z").text()


LISTS = """\
LIST bag = (rope)
LIST mood = (calm)
VAR all = ()
{lines}
* [Go] -> END
== function add(ref to, x)
~ to += x
"""


@pytest.mark.parametrize(
    ("lines", "is_refused"),
    [
        ("{bag + mood}", True),
        ("~ all = (rope, calm)\n{LIST_ALL(all)}", True),
        ("~ all = mood\n~ add(all, bag(1))\n{all}", True),
        ("~ all = (rope, calm)\n{all ? rope: Yes.} {LIST_MIN(all)} {bag} {mood}", False),
        ("~ all = bag\n{all}\n~ all = mood\n{all}", False),
    ],
)
def test_a_list_keeps_its_place_among_those_that_it_is_printed_with(tmp_path, lines, is_refused):
    editor = Editor.of(tmp_path, LISTS.format(lines=lines))
    text = fateline.Game(build(editor.main), seed="s").text
    by_hand = editor.text().replace("bag", "sack")
    assert fateline.Game(editor.rename("bag", "kit").build().document, seed="s").text == text
    if is_refused:
        with pytest.raises(Refused, match=r'"mood".* comes before'):
            editor.rename("kit", "sack")
    else:
        editor.rename("kit", "sack")
    editor.texts = {str(editor.main): by_hand}
    assert (fateline.Game(editor.build().document, seed="s").text != text) == is_refused


def test_a_save_needs_no_epoch_to_cross_a_rename_among_choices_that_threads_offer(tmp_path):
    source = """
        LIST wares = rope, lamp, map
        VAR bag = ()
        VAR seen = 0
        -> shop
        == shop
        <- counter
        + [Leave] -> END
        == counter
        ~ seen++
        <- offers(LIST_ALL(wares) - bag)
        + {seen == 2} [Tip] -> shop
        == offers(list)
        {not list: -> DONE}
        <- offer(LIST_MIN(list))
        <- offers(list - LIST_MIN(list))
        -> DONE
        == offer(ware)
        + [Buy {ware}]
            ~ bag += ware
            -> shop
        """
    editor = Editor.of(tmp_path, source)
    game = fateline.Game(build(editor.main), seed="s")
    game.choose(game.actions[1].id)
    loaded = fateline.Game.load(editor.rename("wares", "goods").build().document, game.save())
    assert [each.label for each in loaded.actions] == [each.label for each in game.actions]
