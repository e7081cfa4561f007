"""Generated stories give the same text, line breaks, tags and choices here as on inkjs.

INK_STORIES sets how many are tried, and INK_FIRST the first seed.
"""

import os
import random

import fateline
from fateline.authoring import build
from tests.ink.generated import generated_story
from tests.ink.playing import Reader, written

GAMES, TURNS = 4, 25


def tidy(text):
    return " ".join(text.split())


def compare(document, picks, turns):
    reader = Reader(document)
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
            for picks, turns in zip(games, theirs["games"], strict=True):
                compare(document, picks, turns)
                turns_compared += len(turns)
        except (AssertionError, fateline.ContentError) as error:
            differences[seed] = str(error)[:600]
    print(f"{turns_compared} turns compared")
    assert not differences, "\n".join(f"seed {seed}: {text}" for seed, text in differences.items())
    assert turns_compared > 10 * count
