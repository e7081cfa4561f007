"""A public name can never be withdrawn, so none is exported unless the manual lists it."""

import importlib
import re

import pytest

from tests.support import ROOT

TABLE = (ROOT / "docs" / "embedding.md").read_text(encoding="utf-8").partition("## What is public")[2]
LISTED = {
    module: re.findall(r"`(\w+)`", names) for module, names in re.findall(r"^\| `([\w.]+)` \|(.*)", TABLE, re.MULTILINE)
}
PROMISED = {"fateline", "fateline.authoring", "fateline.storage", "fateline.testing"}


@pytest.mark.parametrize("name", sorted(PROMISED | LISTED.keys()))
def test_a_module_exports_what_the_manual_lists_and_no_more(name):
    module = importlib.import_module(name)
    assert sorted(module.__all__) == sorted(LISTED[name])
    assert [each for each in module.__all__ if not hasattr(module, each)] == []
