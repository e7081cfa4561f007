import fateline
from tests.support import harbour


def test_a_turns_text_is_its_passages_and_then_the_scene():
    game = fateline.Game(harbour(), seed="s")
    game.choose("wander")
    assert game.text.split("\n\n")[:4] == ["A lane, and a coin.", "A yard. Now 2.", "Steps.", "Dice roll."]
    assert game.text.endswith(game.scene.body.text)


def test_undo_goes_back_one_accepted_move_and_stops_at_the_start():
    game = fateline.Game(harbour(), seed="s")
    opening = game.save()
    assert [game.choose(action).ok for action in ("work", "sail")] == [True, False]
    assert [game.undo(), game.undo()] == [True, False]
    assert game.save() == opening


def test_a_clone_goes_its_own_way():
    game = fateline.Game(harbour(), seed="s")
    game.choose("work")
    clone = game.clone()
    clone.choose("work")
    clone.choose("sail")
    assert (clone.outcome.terminal_id, game.outcome.terminal) == ("sailed", False)


def test_a_loaded_game_has_its_text_and_its_past():
    game = fateline.Game(harbour(), seed="s")
    game.choose("wander")
    loaded = fateline.Game.load(harbour(), game.save())
    assert (loaded.text, loaded.actions, loaded.view) == (game.text, game.actions, game.view)
    assert loaded.undo()
    assert loaded.text == "The quay. You have 0 coins."
