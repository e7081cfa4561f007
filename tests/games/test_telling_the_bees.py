import json
import shutil

import pytest

from fateline.authoring import build
from fateline.content.bundled import bundled_games
from tests.commands import run_fateline

SOURCE = bundled_games()["telling-the-bees"]
LOCK = SOURCE.with_suffix(".ink.lock").read_bytes()  # Read before any test builds the game.


@pytest.mark.slow
def test_it_is_proven_and_of_some_length():
    assert sum(len(text.split()) for text in build(SOURCE)["strings"].values()) >= 3_000
    run = run_fateline("check", "telling-the-bees")
    assert (run.returncode, run.stdout.startswith("telling-the-bees: proven. 8/8 endings")) == (0, True)


def test_its_lock_file_is_up_to_date_so_that_playing_writes_nothing_in_the_package(tmp_path):
    lock = tmp_path / f"{SOURCE.name}.lock"
    lock.write_bytes(LOCK)
    build(shutil.copy(SOURCE, tmp_path))
    ids = json.loads(lock.read_bytes())
    del ids["game"]  # A copy is given an identity of its own.
    assert ids == json.loads(LOCK)
