"""A public name can never be withdrawn, so none is exported unless the manual lists it."""

import importlib
import re
import typing

import pytest

import fateline
from tests.support import ROOT, harbour

PAGE = (ROOT / "docs" / "embedding.md").read_text(encoding="utf-8")
TABLE = PAGE.partition("## What is public")[2]
LISTED = {
    module: re.findall(r"`(\w+)`", names) for module, names in re.findall(r"^\| `([\w.]+)` \|(.*)", TABLE, re.MULTILINE)
}
PROMISED = {"fateline", "fateline.authoring", "fateline.storage", "fateline.testing"}


@pytest.mark.parametrize("name", sorted(PROMISED | LISTED.keys()))
def test_a_module_exports_what_the_manual_lists_and_no_more(name):
    module = importlib.import_module(name)
    assert sorted(module.__all__) == sorted(LISTED[name])
    assert [each for each in module.__all__ if not hasattr(module, each)] == []


TYPES = re.findall(r"^\| `(\w+)` \|[^|]*\|(.*)", PAGE.partition("## Types")[2].partition("\n## ")[0], re.MULTILINE)


def test_the_types_have_the_members_that_the_manual_gives_them():
    assert len(TYPES) > 10
    registry = fateline.load_registry(harbour())
    for name, members in TYPES:
        holders = (registry, registry.latest("harbour")) if name == "Registry" else (getattr(fateline, name),)
        for member in re.findall(r"`(\w+)", members):
            assert any(hasattr(holder, member) for holder in holders), f"{name}.{member}"


def test_what_an_operation_returns_can_be_named():
    operations = [each for name, each in vars(fateline.Sessions).items() if not name.startswith("_")]
    assert len(operations) == 13
    for operation in operations:
        returned = typing.get_type_hints(operation)["return"]
        for each in (returned, *typing.get_args(returned)):
            assert not getattr(each, "__module__", "").startswith("fateline") or each.__name__ in fateline.__all__
