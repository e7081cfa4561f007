"""The screen of a kind that has none of its own, tried on a story with its own taken away."""

import pytest

from fateline.kinds.story import StoryKind
from fateline.kinds.story.rules.runtime import StoryRules
from tests.commands import run_fateline
from tests.support import choice, ending, menu, story, write_json

SCENES = {"desk": menu("Your name?", choice("sign", "end", input="who")), "end": ending("Hello, {who}.", "signed")}
GAME = story(SCENES, {"who": {"type": "text", "initial": "Nobody", "visible": True, "label": "Name"}})


@pytest.fixture
def played(tmp_path, monkeypatch):
    monkeypatch.setattr(StoryKind, "terminal", None)

    def played(typed):
        run = run_fateline("play", write_json(tmp_path / "game.json", GAME | {"formatVersion": 3}), input=typed)
        assert (run.returncode, run.stderr) == (0, "")
        return run.stdout

    return played


@pytest.mark.parametrize("typed", ["1\nOld Tom\n", "1 text='Old Tom'\n"])
def test_an_action_that_takes_text_asks_for_it_unless_it_is_given(played, typed):
    output = played(typed)
    assert ("Your answer" in output) == ("=" not in typed)
    assert "Hello, Old Tom." in output


@pytest.mark.parametrize(("view", "shown"), [(None, "The view has no part"), ([7, 8], "[7, 8]")])
def test_a_view_need_not_have_fields(played, monkeypatch, view, shown):
    monkeypatch.setattr(StoryRules, "project", lambda *_: view)
    assert shown in played("view view\n")
