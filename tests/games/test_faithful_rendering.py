import random

import fateline
from fateline.authoring import build
from fateline.content.bundled import bundled_games


def test_play_alone_finds_many_endings_in_a_story_of_some_length():
    document = build(bundled_games()["faithful-rendering"])
    assert sum(len(text.split()) for text in document["strings"].values()) >= 4_000
    start, endings = fateline.Game(document, seed="s"), set()
    for seed in range(300):
        game, chance = start.clone(), random.Random(seed)
        while not game.outcome.terminal:
            game.choose(chance.choice([action.id for action in game.actions if action.available]))
        endings.add(game.outcome.ending_id)
    assert len(endings) >= 8
