"""What is public can never be withdrawn, so all of it is recorded in public.txt, and the manual lists its names."""

import importlib
import re
import typing

import pytest

import fateline
from tests.support import ROOT, harbour
from tests.surface.__main__ import surface
from tests.surface.names import MODULES
from tests.surface.snapshot import compared, recorded, report

PAGE = (ROOT / "docs" / "embedding.md").read_text(encoding="utf-8")
TABLE = PAGE.partition("## What is public")[2]
LISTED = {
    module: re.findall(r"`(\w+)`", names) for module, names in re.findall(r"^\| `([\w.]+)` \|(.*)", TABLE, re.MULTILINE)
}


def test_the_surface_is_as_recorded():
    breaks, additions = compared(recorded(), surface())
    assert not breaks, f"This would break those who use Fateline:\n{report(breaks, additions)}"
    assert not additions, f"To keep this for ever, run `python -m tests.surface`:\n{report(breaks, additions)}"


@pytest.mark.parametrize(
    ("facts", "is_break"),
    [
        (["1. a (required)", "2. b = 1", "3. c = 2"], False),
        (["1. a = 0", "2. b = 1"], False),
        (["1. a (required)", "2. b = 1", "c (required)"], True),
        (["1. a (required)", "2. c = 2", "3. b = 1"], True),
        (["1. a (required)", "2. b = 2"], True),
        (["1. a (required)", "2. b (required)"], True),
        (["1. a (required)"], True),
    ],
)
def test_a_break_is_told_from_an_addition(facts, is_break):
    breaks, additions = compared({"def f": ["1. a (required)", "2. b = 1"]}, {"def f": facts})
    assert bool(breaks) == is_break
    assert breaks or additions


def test_a_new_subject_is_an_addition_whatever_it_requires():
    assert compared({"def f": []}, {"def g": ["1. a (required)"]}) == (["def f: gone"], ["def g"])


@pytest.mark.parametrize("name", sorted({*MODULES, *LISTED}))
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
