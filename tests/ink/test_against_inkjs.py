"""Generated stories give the same text, line breaks, tags and choices here as on inkjs.

INK_STORIES sets how many are tried, and INK_FIRST the first seed.
"""

import os
import random
from importlib import resources

import fateline
from fateline.authoring import build
from tests.ink.generated import generated_story
from tests.ink.playing import Reader, written

GAMES, TURNS = 4, 25


def tidy(text):
    return " ".join(text.split())


def compare(document, games, their_games):
    engine = fateline.Engine(fateline.load_registry([document]))
    for picks, turns in zip(games, their_games, strict=True):
        compare_game(Reader(document, engine=engine), picks, turns)


def compare_game(reader, picks, turns):
    for pick, turn in zip(picks, turns, strict=False):
        assert reader.lines == [tidy(line) for line in turn["text"].split("\n") if line.strip()]
        assert reader.tags == turn["tags"]
        labels = [(tidy(action.label), list(action.tags)) for action in reader.actions]
        assert labels == [(tidy(text), [tidy(tag) for tag in tags]) for text, tags in turn["labels"]]
        if labels:
            reader.pick(pick % len(labels))
        else:
            assert (reader.engine.outcome(reader.state).ending_id is None) == bool(turn["errors"]), turn["errors"]


def test_generated_stories_play_as_they_do_on_inkjs(inkjs, tmp_path):
    first, count = int(os.environ.get("INK_FIRST", "0")), int(os.environ.get("INK_STORIES", "25"))
    chooser, seeds = random.Random(first), range(first, first + count)
    games = [[chooser.randrange(60) for _ in range(TURNS)] for _ in range(GAMES)]
    jobs = [{"source": generated_story(seed), "games": games} for seed in seeds]
    turns_compared, differences = 0, {}
    for seed, job, theirs in zip(seeds, jobs, inkjs(jobs), strict=True):
        try:
            assert "refused" not in theirs, theirs
            document = build(written(tmp_path, job["source"], f"story-{seed}.ink"))
            compare(document, games, theirs["games"])
            turns_compared += sum(map(len, theirs["games"]))
        except (AssertionError, fateline.ContentError) as error:
            differences[seed] = str(error)[:600]
    print(f"{turns_compared} turns compared")
    assert not differences, "\n".join(f"seed {seed}: {text}" for seed, text in differences.items())
    assert turns_compared > 10 * count


# A choice's own text changes a temp; a choice waits while its tunnel returns; a function's text is trimmed;
# a knot and a file open with a nested choice; tags stand on lines of their own.
CORNERS = [
    "-> k(1)\n== k(p)\n+ [{up(p)}]\n+ [{up(p)}]\n- {p} -> END\n== function up(ref x)\n~ x++\n~ return x",
    "-> a(5) ->\n+ Out -> END\n== a(p)\n-> b ->\n{p}\n->->\n== b\n{true:\n* Back ->->\n}\n->->",
    "{f()}a\n~ g()\nb -> k\n== k\n~ h(0)\n-> END\n== function f\nword <>\n== function g\n{1} <>\n"
    "== function h(n)\n{k > 1:\none\n- else:\ntwo\n}",
    "-> k\n== k\n* * a\n- - inner\n* b\n* c\n- last -> END",
    "* * a\n- - inner\n* b\n- last -> END",
    "A # t -> k\n== k\n# x\n# y\n* F\n# z\n* [G] # v\n- H\n# last\n-> END",
]


def test_corners_play_as_they_do_on_inkjs(inkjs, tmp_path):
    games = [[0, 0, 0], [1, 1, 1]]
    for number, theirs in enumerate(inkjs([{"source": source, "games": games} for source in CORNERS])):
        document = build(written(tmp_path, CORNERS[number], f"corner-{number}.ink"))
        compare(document, games, theirs["games"])


def test_the_starter_and_the_bundled_game_are_ordinary_ink(inkjs):
    package = resources.files("fateline")
    files = [package / "kinds/story/starters/starter.ink", package / "games/telling-the-bees/telling-the-bees.ink"]
    games = [random.Random(seed).choices(range(60), k=200) for seed in range(20)]
    for result in inkjs([{"source": file.read_text(encoding="utf-8"), "games": games} for file in files]):
        assert "refused" not in result
        assert [(turns[-1]["labels"], turns[-1]["errors"]) for turns in result["games"]] == [([], [])] * len(games)
