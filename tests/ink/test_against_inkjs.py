"""Generated stories give the same text, line breaks, tags and choices here as on inkjs.

INK_STORIES sets how many are tried, and INK_FIRST the first seed.
"""

import os
import random
from importlib import resources
from pathlib import Path

import pytest

import fateline
from fateline.authoring import build
from tests.ink.comparing import compare
from tests.ink.generated import generated_story
from tests.ink.playing import written

pytestmark = pytest.mark.slow

GAMES, TURNS = 4, 25
BATCH = 50


def differences_in(sources, games, inkjs, folder):
    """How many turns were compared, and what differs in each story that does."""
    turns, differences, names = 0, {}, list(sources)
    for start in range(0, len(names), BATCH):
        batch = names[start : start + BATCH]
        for name, theirs in zip(batch, inkjs([{"source": sources[n], "games": games} for n in batch]), strict=True):
            try:
                assert "refused" not in theirs, theirs
                turns += compare(build(written(folder, sources[name], f"story-{name}.ink")), games, theirs["games"])
            except (AssertionError, fateline.ContentError) as error:
                differences[name] = str(error)[:600]
    return turns, differences


def test_generated_stories_play_as_they_do_on_inkjs(inkjs, tmp_path):
    first, count = int(os.environ.get("INK_FIRST", "0")), int(os.environ.get("INK_STORIES", "20"))
    games = [random.Random(game).choices(range(60), k=TURNS) for game in range(GAMES)]
    sources = {seed: generated_story(seed) for seed in range(first, first + count)}
    turns, differences = differences_in(sources, games, inkjs, tmp_path)
    print(f"{turns} turns compared")
    assert not differences, "\n".join(f"seed {seed}: {text}" for seed, text in differences.items())
    assert turns > 20 * count


def test_corners_of_the_language_play_as_they_do_on_inkjs(inkjs, tmp_path):
    sources = Path(__file__).with_name("corners.txt").read_text(encoding="utf-8").split("\n%%\n")
    games = [[0] * 8, [1, 2, 3, 1, 0, 5, 1, 1], [5, 0, 1, 2, 2, 0, 3, 1]]
    turns, differences = differences_in(dict(enumerate(sources)), games, inkjs, tmp_path)
    assert not differences, "\n".join(f"{sources[number]}\n{text}" for number, text in differences.items())
    assert turns > len(games) * len(sources)


def test_the_starter_and_the_bundled_game_are_ordinary_ink(inkjs):
    package = resources.files("fateline")
    files = [package / "kinds/story/starters/starter.ink", package / "games/telling-the-bees/telling-the-bees.ink"]
    games = [random.Random(seed).choices(range(60), k=200) for seed in range(20)]
    for result in inkjs([{"source": file.read_text(encoding="utf-8"), "games": games} for file in files]):
        assert "refused" not in result
        assert [(turns[-1]["labels"], turns[-1]["errors"]) for turns in result["games"]] == [([], [])] * len(games)
