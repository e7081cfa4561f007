"""Where an edit leaves the author, and what they are told."""

import random
import shutil
from pathlib import Path

import msgspec
import pytest

import fateline
from fateline.authoring import build
from fateline.core.engine import replay_log
from fateline.core.saves import Loaded
from fateline.core.state import ActionEntry, Log
from fateline.replay.retracing import retrace
from tests.support import SAMPLES
from tests.watch.support import HOUSE, TO_THE_ROOF, write

TRADE = "Who are you?\n* (thief) [A thief]\n* (cook) [A cook]\n- A hall,"
ROOF = "A roof, high over the town. You have {}."
YAML = """\
id: house
title: The House
scenes:
  hall: {text: A hall., choices: {up: {text: Go up, goto: attic}, stay: {text: Stay, goto: out}}}
  attic: {text: An attic., choices: {climb: {text: Climb out, goto: roof}, down: {text: Go down, goto: hall}}}
  roof: {text: A roof., choices: {jump: {text: Jump, goto: out}}}
  out: {text: The street., ending: win}
"""


class Story:
    """A source, with every version of it that has been saved."""

    def __init__(self, path, text=None):
        self.path, self.archive = path, fateline.Archive()
        self.engine = fateline.Engine(self.archive)
        self.campaign = self.save(text)

    def save(self, text):
        if text is not None:
            write(self.path, text)
        [holding] = self.archive.publish(fateline.load_registry([build(self.path)])).values()
        self.campaign = self.archive.latest(holding.id)
        return self.campaign

    def play(self, *labels, seed="test"):
        state = self.engine.create_game(self.campaign.id, seed).state
        for label in labels:
            [action] = [each for each in self.engine.scene(state).actions if each.label == label]
            state = self.engine.submit_action(state, action.id).state
        return Loaded(state, replay_compatible=True)

    def edit(self, game, text):
        """The game, its last words, and how it differs."""
        again = retrace(self.engine, game, self.save(text))
        *_, last = replay_log(self.engine, again.state)
        assert self.engine.serialize(last.state) == self.engine.serialize(again.state)
        words = " ".join(each.text for each in (*last.passages, self.engine.scene(last.state).body)).strip()
        return Loaded(last.state, replay_compatible=True), words, " ".join(again.changes)


def edited(text, *pairs):
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new)
    return text


EDITS = {
    "a choice is reworded": ([("[Open a trunk]", "[Open the trunk]")], ROOF.format(5), ""),
    "a reward changes": ([("+= 5", "+= 7")], ROOF.format(7), ""),
    "a menu is put first": ([("A hall,", TRADE)], ROOF.format(5), 'Chose "A thief" for you.'),
    "only one choice of a new menu leads on": (
        [("A hall,", TRADE), ("* [Climb out]", "* [Give up] -> END\n* {cook} [Climb out]")],
        ROOF.format(5),
        'Chose "A cook" for you.',
    ),
    "a menu is put before the last words": (
        [("== roof\n", "== roof\nWind.\n* [Fall] -> END\n* [Hold on]\n- ")],
        ROOF.format(5),
        'Chose "Hold on" for you.',
    ),
    "a menu is put after the last words": (
        [("* [Jump]", "* [Sit]\n* [Stand]\n- Well?\n* [Jump]")],
        ROOF.format(5),
        "",
    ),
    "a choice is removed": (
        [("* [Open a trunk]\n    ~ coins += 5\n", "")],
        ROOF.format(0),
        'Left out "Open a trunk". Chose "Walk on" for you.',
    ),
    "a menu is removed": (
        [("* [Open a trunk]\n    ~ coins += 5\n* [Walk on]\n- ", "")],
        ROOF.format(0),
        'Left out "Open a trunk".',
    ),
    "two menus change places": (
        [
            ("A hall,", "-> attic\n== hall\nA hall,"),
            ("[Go up] -> attic", "[Go up] -> hatch"),
            ("- A hatch", "- -> hall\n== hatch\nA hatch"),
        ],
        ROOF.format(5),
        "at another point.",
    ),
    "a choice now needs another before it": (
        [("* [Walk on]", "* (walked) [Walk on]"), ("* [Climb out]", "* [Give up] -> END\n* {walked} [Climb out]")],
        ROOF.format(0),
        'Left out "Open a trunk". Chose "Walk on" for you.',
    ),
    "the last choice leads elsewhere": (
        [
            ("-> roof", "-> cellar"),
            ("[Stay] -> END", "[Stay] -> roof"),
            ("== roof", "== cellar\nA cellar.\n-> END\n== roof"),
        ],
        "A cellar.",
        "No way like yours leads to where you were.",
    ),
    "the way is cut off": (
        [("* [Climb out] -> roof", "* {coins > 9} [Climb out] -> roof\n* [Give up] -> END")],
        "A hatch is overhead.",
        'Left out "Climb out". No way like yours leads to where you were.',
    ),
}


@pytest.mark.parametrize(("pairs", "words", "told"), EDITS.values(), ids=EDITS)
def test_the_author_is_taken_back_and_told_how(tmp_path, pairs, words, told):
    story = Story(tmp_path / "house.ink", HOUSE)
    game, shown, changes = story.edit(story.play(*TO_THE_ROOF), edited(HOUSE, *pairs))
    assert (shown, game.state.seed) == (words, "test")
    assert changes.endswith(told) if told.startswith("at") else changes == told


def test_a_whole_new_chapter_is_passed(tmp_path):
    chapter = "".join(f"Room {n}.\n* [Die {n}] -> END\n* [Left {n}]\n* [Right {n}]\n- " for n in range(20))
    story = Story(tmp_path / "house.ink", HOUSE)
    game, shown, changes = story.edit(story.play(*TO_THE_ROOF), edited(HOUSE, ("A hatch", f"{chapter}A hatch")))
    assert (shown, game.state.log.length) == (ROOF.format(5), 23)
    assert changes == 'Chose "Left 0", "Left 1", "Left 2" and 17 more for you.'


def test_a_story_that_now_goes_on_past_its_end_shows_how(tmp_path):
    story = Story(tmp_path / "house.ink", HOUSE)
    longer = edited(HOUSE, ("[Jump] -> END", "[Jump] You fly.\n    ** [Land] -> END"))
    game, shown, changes = story.edit(story.play(*TO_THE_ROOF, "Jump"), longer)
    assert (game.state.status, shown, changes) == ("active", "You fly.", "")


@pytest.mark.parametrize(
    ("pairs", "told"),
    [
        ([("climb:", "clamber:")], ""),
        ([("attic", "loft")], ""),
        ([("climb: {text: Climb out", "leave: {text: Leave")], 'Took "Leave" for "Climb out".'),
        (
            [
                ("goto: attic", "goto: stair"),
                ("  roof:", "  stair: {choices: {run: {text: Run, goto: attic}}}\n  roof:"),
            ],
            'Chose "Run" for you.',
        ),
    ],
)
def test_so_it_is_in_yaml(tmp_path, pairs, told):
    story = Story(tmp_path / "house.yaml", YAML)
    assert story.edit(story.play("Go up", "Climb out"), edited(YAML, *pairs))[1:] == ("A roof.", told)


def test_what_was_typed_is_typed_again(tmp_path):
    signed = "variables: {name: {max_length: 9}}\n" + edited(
        YAML, ("Go up,", "Go up, ask: name,"), ("A roof.", "'{name}.'")
    )
    story = Story(tmp_path / "house.yaml", signed)
    state = story.engine.submit_action(story.play().state, "up", {"text": "Łucja"}).state
    game = Loaded(story.engine.submit_action(state, "climb").state, replay_compatible=True)
    assert story.edit(game, edited(signed, ("up:", "upstairs:")))[1] == "Łucja."


@pytest.mark.parametrize("sides", [6, 1_000_000])
def test_a_roll_that_opened_the_way_is_kept_when_a_menu_comes_before_it(tmp_path, sides):
    rolling = edited(HOUSE, ("+= 5", f"= RANDOM(1, {sides})"))
    story = Story(tmp_path / "house.ink", rolling)
    game = story.play(*TO_THE_ROOF)
    coins = game.state.kind_state.variables["coins"]
    gated = edited(rolling, ("* [Climb out]", f"* [Give up] -> END\n* {{coins == {coins}}} [Climb out]"))
    game, shown, changes = story.edit(game, edited(gated, ("A hall,", TRADE)))
    assert (shown, changes) == (ROOF.format(coins), 'Chose "A thief" for you.')
    game, shown, _ = story.edit(game, gated)
    assert (shown, game.state.seed) == (ROOF.format(coins), "test")


def test_a_game_whose_rolls_are_not_known_finds_its_place_or_is_left_to_an_update(tmp_path):
    for sides in (4, 1_000_000):
        gated = edited(
            HOUSE,
            ("+= 5", f"= RANDOM(1, {sides})"),
            ("* [Climb out]", "* [Give up] -> END\n* {coins == 3} [Climb out]"),
        )
        story = Story(tmp_path / f"house-{sides}.ink", gated)
        state = msgspec.structs.replace(story.play(*TO_THE_ROOF, seed="loaded 2=2 seed s").state, seed="check")
        game = Loaded(state, replay_compatible=False)
        if sides == 4:
            assert story.edit(game, edited(gated, ("A roof", "A wet roof")))[1].endswith("town. You have 3.")
        else:
            assert retrace(story.engine, game, story.save(edited(gated, ("A roof", "A wet roof")))) is None


def test_a_game_that_took_an_update_is_followed_across_it(tmp_path):
    story = Story(tmp_path / "house.ink", HOUSE)
    state = story.engine.adopt(story.play("Go up").state, story.save(HOUSE + "* [Sing] -> END\n").version)
    for action in ("open_a_trunk", "climb_out"):
        state = story.engine.submit_action(state, action).state
    assert story.edit(Loaded(state, True), edited(HOUSE, ("A hall,", TRADE)))[1] == ROOF.format(5)


def test_another_kind_of_game_goes_on_past_a_move_that_it_now_refuses(tmp_path):
    story = Story(Path(shutil.copy(SAMPLES / "sources-1" / "lodger.yaml", tmp_path)))
    state = story.play().state
    moves = [next(each for each in story.engine.moves(state) if each.action_id == "end_week")] * 2
    for move in moves:
        state = story.engine.submit_action(state, move.action_id, move.params).state
    first, second = state.log
    log = Log.of([first, ActionEntry(1, "fly"), ActionEntry(2, second.action_id, second.params)])
    again = retrace(story.engine, Loaded(msgspec.structs.replace(state, log=log), True), story.campaign)
    assert (again.kept, again.changes) == (2, ['Left out "fly", which the game now refuses [unknown_action].'])


@pytest.mark.slow
def test_menus_put_anywhere_in_the_intercept_leave_the_author_where_they_were(shared, tmp_path):
    """A menu whose choices all do nothing changes no variable and no later menu, so the first game is the oracle."""
    path = shutil.copy(shared / "conformance/ink/the-intercept/TheIntercept.ink", tmp_path / "intercept.ink")
    story, rng = Story(path), random.Random(21)
    games = []
    for length in range(6, 36, 3):
        state = story.play().state
        while state.log.length < length and (moves := story.engine.moves(state)):
            state = story.engine.submit_action(state, rng.choice(moves).action_id).state
        games.append((state, story.engine.scene(state).actions))
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    heads = [n for n, line in enumerate(lines) if line.strip().startswith("=") and "function" not in line]
    for n in heads:
        lines[n] += f"\n-> pause_{n} ->" if lines[n + 1].strip()[:1] not in ("=", "") else ""
    pauses = "".join(f"\n=== pause_{n}\n+ [Breathe {n}]\n+ [Blink {n}]\n- ->->" for n in heads)
    campaign, added = story.save("\n".join(lines) + pauses), 0
    for state, actions in games:
        again = retrace(story.engine, Loaded(state, True), campaign)
        last = again.state
        while (moves := story.engine.moves(last)) and moves[0].action_id.startswith("breathe"):  # After the last words.
            last = story.engine.submit_action(last, moves[0].action_id).state
        assert (again.kept, last.kind_state.variables) == (state.log.length, state.kind_state.variables)
        assert [each.label for each in story.engine.scene(last).actions] == [each.label for each in actions]
        added += last.log.length - state.log.length
    assert added > len(games)
