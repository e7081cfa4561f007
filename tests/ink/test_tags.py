"""Fateline's own features as tags, and the tags that are passed on."""

import pytest

import fateline
from fateline.authoring import build
from fateline.authoring.building import build_source
from fateline.testing import check_determinism, random_fixture
from tests.ink.playing import Reader, written

NAMED = """
    VAR name = "stranger"
    VAR coins = 3
    * [Sign # input: name 20]
    - Hello, {name}.
    * [Wave]
    - Goodbye, {name}, with your {coins} coins.
    """


def reading(folder, source, **options):
    return Reader(build(written(folder, source)), **options)


def test_the_header_describes_the_game(tmp_path):
    source = "# title: Tide: a tale\n# id: tide\n# version: 1.10\n# duration: 5 min\n# notice: Wet.\nHi.\n# version: 9"
    document = build(written(tmp_path, source))
    assert (document["campaign"]["id"], document["campaign"]["version"].split("+")[0]) == ("tide", "1.10")
    assert [document["catalog"][key] for key in ("title", "duration", "contentNotice")] == [
        "Tide: a tale", "5 min", "Wet.",
    ]  # fmt: skip
    assert Reader(document).tags == ["title: Tide: a tale", "version: 9"]


def test_an_untagged_story_is_named_after_its_file_and_its_endings_after_their_knots(tmp_path):
    reader = Reader(build(written(tmp_path, "-> shore\n== shore\nSand. -> END", "LowTide.ink")))
    assert (reader.state.campaign_id, reader.engine.outcome(reader.state).ending_id) == ("low-tide", "shore")
    assert reader.engine.verdict(reader.state) == "neutral"


def test_other_tags_arrive_with_their_passage_or_choice(tmp_path):
    reader = reading(tmp_path, "VAR n = 2\n# above\nOne. # sound: {n}\nTwo.\n* Go # both [# menu] on # after\n- -> END")
    assert [(each.text, each.tags) for each in reader.passages] == [("One.", ("above", "sound: 2")), ("Two.", ())]
    assert reader.actions[0].tags == ("both", "menu")
    assert reader.pick(0).tags == ["both", "after"]


@pytest.mark.parametrize(
    ("pick", "ending", "verdict"), [(0, "home", "win"), (1, "lost", "loss"), (2, "fork", "neutral")]
)
def test_an_ending_tag_holds_for_its_own_choice(tmp_path, pick, ending, verdict):
    source = "-> fork\n== fork\n* a # ending: home win\n-> END\n* b\n# ending: lost loss\n-> END\n* c -> END"
    reader = reading(tmp_path, source).pick(pick)
    assert (reader.engine.outcome(reader.state).ending_id, reader.engine.verdict(reader.state)) == (ending, verdict)
    assert reader.tags == []


def test_bounds_hold_after_each_statement_and_only_a_stat_is_shown(tmp_path):
    source = """
        # stat: coins 0..9 Small change
        # bounds: trust ..2
        VAR coins = 5
        VAR trust = 0
        ~ coins += 20
        ~ coins -= 1
        ~ trust += 7
        {coins} {trust}
        * Go -> END
        """
    reader = reading(tmp_path, source)
    view = str(fateline.to_wire(reader.scene.view))
    assert (reader.lines, "Small change" in view, "trust" in view) == (["8 2"], True, False)


def test_a_locked_choice_says_why_until_its_condition_holds(tmp_path):
    reader = reading(tmp_path, "VAR n = 0\n- (top)\n* {n} [Pay # locked: No money.]\n+ [Work]\n~ n++\n- -> top")
    assert not reader.actions[0].available
    assert "No money." in str(fateline.to_wire(reader.actions[0]))
    assert not reader.engine.submit_action(reader.state, "pay").ok
    assert reader.pick("Work", "Pay").labels == ["Work"]


def test_achievements_are_earned_by_passing_or_by_a_condition(tmp_path):
    source = """
        # achievement: rich; Rich; Hold two coins.; n >= 2
        VAR n = 0
        - (top)
        + [Work]
            ~ n++
        * [Rest]
            # achievement: idle hidden; Idle; Do nothing.
        - -> top
        """
    reader = reading(tmp_path, source)
    earned = [reader.pick(label).scene.view.kind_view.unlocked_achievements for label in ("Work", "Rest", "Work")]
    assert [sorted(each) for each in earned] == [[], ["idle"], ["idle", "rich"]]


def test_a_typed_name_prints_literally_and_survives_a_save_and_its_replay(tmp_path):
    document, name = build(written(tmp_path, NAMED)), "Zoë {coins} <b>"
    game = fateline.Game(document, seed="s")
    game.choose("sign", {"text": name})
    assert game.text.strip() == f"Hello, {name}."
    loaded = fateline.Game.load(document, game.save())
    assert loaded.text == game.text
    loaded.choose("wave")
    assert loaded.text.strip() == f"Goodbye, {name}, with your 3 coins."
    replayed = fateline.Game.load(document, loaded.save())
    assert replayed.undo()
    assert replayed.save() == game.save()


def test_dice_follow_the_seed_and_a_shuffle_deals_each_card_once(tmp_path):
    document = build(written(tmp_path, "- (top)\n{~a|b|c} {RANDOM(1, 6)}\n+ [Again] -> top"))

    def draws(seed):
        reader = Reader(document, seed)
        return [reader.lines[0].split(), *(reader.pick(0).lines[0].split() for _ in range(59))]

    assert draws("a") == draws("a") != draws("b")
    cards, rolls = zip(*draws("a"), strict=True)
    assert {"".join(sorted(cards[start : start + 3])) for start in range(0, 60, 3)} == {"abc"}
    assert set(rolls) == set("123456")
    registry = fateline.load_registry([document])
    check_determinism(registry, random_fixture(registry, "story", "a", moves=10))


def test_arithmetic_never_fails(tmp_path):
    source = "VAR z = 0\nVAR m = -7\nVAR big = 9007199254740991\n{m / 2} {m % 2} {m / z} {m % z} {big * big}"
    assert reading(tmp_path, source).lines == ["-3 -1 0 0 9007199254740991"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("# stat: coin", 'Did you mean "coins"?'),
        ("# stat: coins 5..9", "outside these bounds"),
        ("# bounds: name 0..3", "not a number"),
        ("# ending: Good End", "# ending: home win"),
        ("# ending: home win", 'no "-> END" follows'),
        ("# locked: true", "belongs on the line of a choice"),
        ("* [Pay # locked: Why.]", "needs a condition"),
        ("* [Say # input: coins]", "as a string"),
        ("* [Say # input: name 0]", "from 1 to 1,000"),
        ("# achievement: a; Name", "written like"),
        ("# achievement: a; Name; About; gold > 1", 'nothing is called "gold"'),
        ("# assert: coins >", "expected"),
        ("# assert: always", "needs a condition"),
        ("# assert: RANDOM(1, 2) == 1", "cannot print, roll or change"),
        ("# assert: spend() > 1", "cannot print, roll or change"),
        ("# assert: MAX(coins) > 1", "number 2, not 1"),
        ("# assert: reachable ending home", 'no ending is called "home"'),
        ("# was: gold now silver", 'nothing called "silver"'),
        ("# was: spend", "still in use"),
        ("# stat: coins {coins}", "without braces"),
        ("{true: # stat: coins}", "cannot stand in braces"),
    ],
)
def test_a_tag_that_only_looks_like_ours_stays_a_tag_and_says_why(tmp_path, line, words):
    head = 'VAR coins = 3\nVAR name = ""\n* [Sign] -> on\n== on\nHello.'
    built = build_source(written(tmp_path, f"{head}\n{line}\n== function spend\n~ coins--\n~ return coins"))
    [warning] = [each for each in built.warnings if each.code == "ink_tag_not_ours"]
    assert (warning.line, words in warning.message) == (6, True), warning.message
    reader = Reader(built.document).pick("Sign")
    tags = [*reader.tags, *(tag for action in reader.actions for tag in action.tags)]
    assert tags == [line.partition("# ")[2].replace("{coins}", "3").rstrip("]}")]


@pytest.mark.parametrize("tag", ["id: intro_01", "id: " + "a" * 101, "version: 1.0 beta", "achievement: a; A; B"])
def test_a_header_tag_that_cannot_be_read_stays_a_tag(tmp_path, tag):
    reader = reading(tmp_path, f"# {tag}\nHi.")
    assert (reader.state.campaign_id, reader.tags) == ("story", [tag])


def test_an_ending_keeps_its_first_outcome(tmp_path):
    source = "* a # ending: home win\n-> END\n* b # ending: home loss\n-> END"
    games = [reading(tmp_path, source).pick(pick) for pick in "ab"]
    assert [(each.engine.verdict(each.state), each.tags) for each in games] == [
        ("win", []),
        ("neutral", ["ending: home loss"]),
    ]


def test_typed_text_can_be_tested_and_set(tmp_path):
    source = 'VAR name = ""\n* [Sign # input: name]\n- {name == "Ann": Hi.}\n~ name += "!"\n{name}'
    assert reading(tmp_path, source).pick(0, text="Ann").lines == ["Hi.", "Ann!"]
