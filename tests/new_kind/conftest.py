import os
import re
import shutil
from pathlib import Path

import pytest

import fateline
from tests.new_kind.support import GAME
from tests.support import write_json


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    copy = tmp_path_factory.mktemp("package") / "fateline"
    shutil.copytree(Path(fateline.__file__).parent, copy)
    shutil.copytree(Path(__file__).with_name("pig"), copy / "kinds" / "pig")
    listed = copy / "kinds" / "__init__.py"
    text, count = re.subn(r"(?m)^(_FOLDERS = \(.*)\)$", r'\1, "pig")', listed.read_text(encoding="utf-8"))
    assert count == 1
    listed.write_text(text, encoding="utf-8")
    return copy


@pytest.fixture
def game(package, tmp_path, monkeypatch):
    """The game's file. The processes that a test starts use the copy of the package."""
    monkeypatch.setenv("PYTHONPATH", str(package.parent), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    return write_json(tmp_path / "one-round.json", GAME)
