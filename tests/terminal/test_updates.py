"""What a player in the terminal is told of an update, and when."""

import pytest

from tests.commands import run_fateline
from tests.terminal.support import Seated, played
from tests.updates.support import HARBOUR, RENAMED, TYPO, edited, write

NOTICE = "This game has been updated."
NO_CELLAR = {"  cellar:\n": "  vault:\n", "goto: cellar": "goto: vault", "You hide from the losers.": "Barrels."}
NO_CELLAR |= {"climb: {text: Climb out": "rise: {text: Take the stairs"}


@pytest.fixture
def harbour(tmp_path):
    return lambda edits=None: write(tmp_path / "harbour.yaml", edited(HARBOUR, edits or {}))


def notices(output):
    """For the start and for each line typed, how often the notice was printed."""
    return [part.count(NOTICE) for part in output.split("› ")[:-1]]


def test_resuming_and_loading_each_tell_once_and_no_update_is_a_move(harbour):
    played(harbour(), typing=["Carry crates", "save first", "Go inside"])
    typing = ["look", "locale source", "save second", "undo", "look", "load first", "Carry crates", "saves"]
    output = played(harbour(TYPO), typing=typing)
    assert notices(output) == [1, 0, 0, 0, 0, 0, 1, 0, 0]
    assert "second  after 2 moves" in output
    assert "first  after 1 move " in output
    assert "The ferry waits." in output.partition("Took back 1 move.")[2].partition("› ")[0]
    assert NOTICE not in played(harbour(TYPO))


def test_a_pinned_game_plays_its_own_version_and_the_move_that_frees_it_tells(harbour):
    played(harbour(), typing=["Go inside", "Throw dice"])
    output = played(harbour(NO_CELLAR), typing=["look", "Climb out", "Carry crates"])
    assert output.count("You hide from the losers.") == 2
    assert notices(output) == [0, 0, 1, 0]


@pytest.mark.parametrize("undo", ["undo", "undo 2"])
def test_an_undo_that_frees_a_pinned_game_tells_and_the_next_does_not(harbour, undo):
    played(harbour(), typing=["Carry crates", "Go inside", "Throw dice"])
    assert notices(played(harbour(NO_CELLAR), typing=[undo, "undo"])) == [0, 1, 0]


def test_a_game_that_can_never_adopt_is_played_to_its_end(harbour):
    played(harbour(), typing=["Carry crates"])
    output = played(harbour(RENAMED | {"You sail.": "You fly.", "start: 3": "start: 0"}), typing=["Pay the fare"])
    assert ("You sail." in output, NOTICE in output) == (True, False)


def test_an_imported_save_of_a_version_that_is_not_here_is_said_to_be_updated(harbour, tmp_path):
    played(harbour(), "--db", tmp_path / "other.db", typing=["Carry crates", "export game.json"], cwd=tmp_path)
    assert notices(played(harbour(TYPO), typing=["import game.json", "look"], cwd=tmp_path)) == [0, 1, 0]


@pytest.mark.slow
def test_a_publication_is_told_with_the_move_that_brings_it_in(harbour, tmp_path):
    with Seated(harbour(), "--db", tmp_path / "games.db") as seat:
        seat.read_to("Go inside")
        assert run_fateline("publish", harbour(TYPO), "--db", tmp_path / "games.db").returncode == 0
        seat.type("Go inside")
        assert seat.read_to("warm and loud").count(NOTICE) == 1
        seat.type("Go back")
        assert NOTICE not in seat.read_to("The ferry waits")
