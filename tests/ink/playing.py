"""Building and playing ink stories in tests."""

import shutil
import textwrap
from pathlib import Path

import fateline

LISTEN = 'self.heard = []; document.addEventListener("fateline:call", ({ detail }) => heard.push(detail));'
"""A page's script, which collects the calls of external functions."""


def written(folder, source, name="story.ink"):
    path = folder / name
    path.write_text(textwrap.dedent(source).lstrip("\n"), encoding="utf-8")
    return path


def copied(source, folder):
    """A story's folder, somewhere that its lock file may be written."""
    return shutil.copytree(source.parent, folder / source.parent.name) / source.name


class Reader:
    """One game, seen as a reader sees it."""

    def __init__(self, document, seed="s", engine=None):
        self.engine = engine or fateline.Engine(fateline.load_registry([document]))
        self._show(self.engine.create_game(document["campaign"]["id"], seed=seed))

    def _show(self, result):
        assert result.ok, result.error
        self.state, self.passages = result.state, result.passages
        self.scene = self.engine.scene(self.state)
        self.lines = [line for passage in result.passages for line in passage.text.split("\n") if line]
        self.tags = [tag for passage in result.passages for tag in passage.tags]
        self.actions = self.scene.actions
        self.labels = [action.label for action in self.actions]
        return self

    def pick(self, *choices, **params):
        """By position or by label."""
        for choice in choices:
            action = self.actions[choice if isinstance(choice, int) else self.labels.index(choice)]
            self._show(self.engine.submit_action(self.state, action.id, params=params or None))
        return self


def pedlar(folder):
    """A story with lists, a thread, floats, built strings, an external function and two moves that are refused."""
    return Path(shutil.copy(Path(__file__).with_name("pedlar.ink"), folder))
