"""Editing a story keeps its ids, and so its saves and translations."""

import json
import random
import shutil

import pytest

import fateline
from fateline.authoring import build
from tests.authoring.support import faults_of
from tests.ink.playing import written
from tests.support import SAMPLES

INN = """
VAR coins = 0
-> inn
=== inn
{The fire is lit.|The fire is low.|The fire is out.}
* [Ask about the road]
    Washed out, he says.
* [Sweep the floor]
    ~ coins += 2
    He pays you.
+ [Go down to the cellar]
    -> cellar ->
    You climb back up.
+ [Count your money]
    You have {coins}.
- -> inn
=== cellar
It is dark.
* [Tap a barrel] Hollow.
+ [Wait] Nothing.
- ->->
"""


def edited(source, *pairs):
    for old, new in pairs:
        assert old in source
        source = source.replace(old, new)
    return source


def labels(game):
    return [action.label for action in game.actions]


def take(game, *wanted):
    for label in wanted:
        assert game.choose(game.actions[labels(game).index(label)].id).ok
    return game


def carried(folder, moves, *pairs):
    """A game saved on the story as it was, and loaded on the story as edited."""
    game = take(fateline.Game(build(written(folder, INN)), seed="s"), *moves)
    return fateline.Game.load(build(written(folder, edited(INN, *pairs))), game.save())


def test_a_choice_inserted_above_changes_neither_the_old_choices_nor_what_was_used(tmp_path):
    game = carried(tmp_path, ["Ask about the road"], ("* [Ask about", "* [Ask about the weather]\n Wet.\n* [Ask about"))
    assert labels(game) == ["Ask about the weather", "Sweep the floor", "Go down to the cellar", "Count your money"]
    assert game.choose("sweep_the_floor").ok
    assert game.text.split("\n\n")[:2] == ["He pays you.", "The fire is out."]
    assert "You have 2." in take(game, "Count your money").text


@pytest.mark.parametrize(
    "pairs",
    [
        [("Sweep the floor", "Sweep the dusty floor")],
        [("Sweep the floor", "Make yourself useful")],
        [("Sweep the floor", "Make yourself useful"), ("He pays you.", "Two coins, grudgingly.")],
        [("* [Sweep the floor]", "* (chores) [Sweep the floor]")],
        [("* [Sweep the floor]\n    ~ coins += 2\n    He pays you.\n", ""),
         ("- -> inn", "* [Sweep the floor]\n He pays you.\n- -> inn")],
        [("=== inn\n", "=== inn\n# was: tavern\n"), ("{The fire", "Rain.\n{Your fire")],
    ],
    ids=["reworded", "rewritten", "wholly-rewritten", "labelled", "moved", "other-text"],
)  # fmt: skip
def test_a_used_choice_stays_used_and_a_sequence_keeps_its_place(tmp_path, pairs):
    game = carried(tmp_path, ["Sweep the floor"], *pairs)
    assert labels(game) == ["Ask about the road", "Go down to the cellar", "Count your money"]
    assert "The fire is out." in take(game, "Count your money").text


def test_a_twin_inserted_above_a_used_choice_is_the_new_one(tmp_path):
    game = carried(tmp_path, ["Sweep the floor"], ("* [Sweep", "* [Sweep the floor]\n A mouse!\n* [Sweep"))
    assert "A mouse!" in take(game, "Sweep the floor").text
    assert "Sweep the floor" not in labels(game)


def test_a_game_saved_in_a_tunnel_returns_to_its_own_caller(tmp_path):
    new = ("* [Ask about", "+ [Hide]\n -> cellar ->\n They have gone.\n* [Ask about")
    assert "You climb back up." in take(carried(tmp_path, ["Go down to the cellar"], new), "Wait").text


def test_dropping_what_the_compiler_invented_pins_nobody(tmp_path):
    gone = [("{The fire is lit.|The fire is low.|The fire is out.}", "Warm."), ("-> cellar ->", "Locked.")]
    moves = ["Go down to the cellar", "Tap a barrel", "Ask about the road"]
    game = carried(tmp_path, moves, *gone, (INN[INN.index("=== cellar") :], ""), ("* [Ask", "+ [Ask"))
    assert "Locked." in take(game, "Go down to the cellar").text


def test_was_carries_a_game_across_renames(tmp_path):
    renames = [
        ("inn", "tavern"),
        ("coins", "purse"),
        ("cellar ->", "vault ->"),
        ("=== cellar", "=== vault\n# was: cellar"),
    ]
    tags = [("=== tavern", "=== tavern\n# was: inn"), ("VAR", "# was: coins now purse\nVAR")]
    game = carried(tmp_path, ["Sweep the floor", "Go down to the cellar"], *renames, *tags)
    assert "You have 2." in take(game, "Tap a barrel", "Count your money").text
    assert "Sweep the floor" not in labels(game)
    assert labels(take(game, "Go down to the cellar")) == ["Wait"]


def test_a_variable_renamed_without_a_word_does_not_load_as_another_game(tmp_path):
    with pytest.raises(fateline.GameError, match="coins"):
        carried(tmp_path, ["Sweep the floor"], ("coins", "purse"))


def test_a_deleted_choice_lends_its_id_to_nothing_and_gets_it_back(tmp_path):
    def ids(source):
        return {each.label: each.id for each in fateline.Game(build(written(tmp_path, source))).actions}

    first, block = ids(INN), "* [Ask about the road]\n    Washed out, he says.\n"
    ids(edited(INN, (block, "")))
    other = edited(INN, (block, ""), ("- -> inn", "* [Ask about the road to Rome] Long.\n- -> inn"))
    assert ids(other)["Ask about the road to Rome"] not in first.values()
    assert first.items() <= ids(edited(other, ("* [Sweep", block + "* [Sweep"))).items()


def test_lines_keep_their_keys_through_any_run_of_insertions_moves_and_rewordings(tmp_path):
    chance, words = random.Random(1), [f"w{n}" for n in range(500)]
    lines, keys = {n: chance.sample(words, 8) for n in range(12)}, {}
    for step in range(40):
        strings = build(written(tmp_path, "\n".join(map(" ".join, lines.values()))))["strings"]
        by_text = {text: key for key, text in strings.items()}
        now = {n: by_text[" ".join(line)] for n, line in lines.items()}
        assert keys.items() <= now.items()
        keys, order = now, list(lines.items())
        order.insert(chance.randrange(len(order)), order.pop(chance.randrange(len(order))))
        order.insert(chance.randrange(len(order)), (100 + step, chance.sample(words, 8)))
        chance.choice(order)[1][chance.randrange(8)] = chance.choice(words)
        lines = dict(order)


def test_building_again_changes_nothing(tmp_path):
    path, lock = written(tmp_path, INN), tmp_path / "story.ink.lock"
    first, stamp = build(path), lock.stat().st_mtime_ns
    assert (build(path), lock.stat().st_mtime_ns) == (first, stamp)


def test_the_first_lock_format_still_gives_its_ids(tmp_path):
    """The sample was written for INN, whose choices have been reworded since."""
    shutil.copy(SAMPLES / "ink-lock-format-1.lock", tmp_path / "story.ink.lock")
    source = edited(INN, ("Sweep the floor", "Make yourself useful"), ("Count your money", "Count up your money"))
    ids = [each.id for each in fateline.Game(build(written(tmp_path, source))).actions]
    assert ids == ["ask_about_the_road", "sweep_the_floor", "go_down_to_the", "count_your_money"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text.replace('  "lines"', '<<<<<<< HEAD\n  "lines"'),
        lambda text: text.replace('"lockVersion": 2', '"lockVersion": 3'),
        lambda text: json.dumps({**json.loads(text), "choices": json.loads(text)["choices"] * 2}),
        lambda text: "",
    ],
    ids=["conflict", "newer", "twice", "empty"],
)
def test_a_damaged_lock_file_is_reported_and_left_as_it_is(tmp_path, damage):
    path, lock = written(tmp_path, INN), tmp_path / "story.ink.lock"
    build(path)
    lock.write_text(text := damage(lock.read_text()))
    [fault] = faults_of(path)
    assert (fault.code, fault.file, lock.read_text()) == ("ink_bad_lock", str(lock), text)
