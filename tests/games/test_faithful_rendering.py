import random

import fateline
from tests.games.support import campaign_of


def test_play_alone_finds_many_endings_in_a_story_of_some_length():
    document = campaign_of("faithful-rendering").document
    assert sum(len(text.split()) for text in document["strings"].values()) >= 4_000
    start, endings = fateline.Game(document, seed="s"), set()
    for seed in range(300):
        game, chance = start.clone(), random.Random(seed)
        while not game.outcome.terminal:
            game.choose(chance.choice([action.id for action in game.actions if action.available]))
        endings.add(game.outcome.ending_id)
    assert len(endings) >= 8
