"""What holds across the whole package, and import-linter cannot see."""

import ast
import importlib
import pkgutil

import pytest

import fateline
from fateline.content.kinds import known_kinds
from tests.support import ROOT

PACKAGE = ROOT / "src" / "fateline"
WIRING = ("cli", "kinds", "__init__.py")


def kinds_named_in(source):
    """A string that holds a kind's id, package or clock action."""
    names = {name for kind in known_kinds().values() for name in (kind.id, kind.package, kind.clock_action) if name}
    texts = [node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant)]
    return {name for name in names for text in texts if isinstance(text, str) and name in text}


def test_no_shared_package_names_a_kind():
    shared = [path for path in PACKAGE.rglob("*.py") if path.relative_to(PACKAGE).parts[0] not in WIRING]
    assert shared
    assert {path: names for path in shared if (names := kinds_named_in(path.read_text(encoding="utf-8")))} == {}


@pytest.mark.parametrize(
    "source", ['kind.id == "world-graph"', 'import_module("fateline.kinds.story.diff")', 'act("advance_ticks")']
)
def test_the_check_sees_a_kind_that_is_named(source):
    assert kinds_named_in(source)


def test_every_error_is_a_fateline_error():
    for module in pkgutil.walk_packages(fateline.__path__, "fateline."):
        if not module.name.endswith((".__main__", ".browser.worker")):  # These run only as a program, or in Pyodide.
            importlib.import_module(module.name)
    ours, unvisited = set(), [BaseException]
    while unvisited:
        error = unvisited.pop()
        unvisited += error.__subclasses__()
        if error.__module__.startswith("fateline."):
            ours.add(error)
    assert fateline.SessionError in ours
    assert [error for error in ours if not issubclass(error, fateline.FatelineError)] == []
