"""import-linter keeps impure modules out of the core and the kinds. This keeps out what needs no import."""

import ast

import pytest

from tests.support import ROOT

IMPURE_BUILTINS = {"open", "print", "input", "eval", "exec", "hash", "id", "__import__"}
IMPURE_ATTRIBUTES = {"random", "load", "save", "fromfile", "loadtxt", "datetime64"}


def impurities(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) in IMPURE_BUILTINS:
            yield node.func.id
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in ("np", "numpy"):
            yield from IMPURE_ATTRIBUTES & {node.attr}


def test_the_core_and_the_kinds_call_nothing_impure():
    files = [path for layer in ("core", "kinds") for path in (ROOT / "src/fateline" / layer).rglob("*.py")]
    found = {str(path): names for path in files if (names := list(impurities(path.read_text(encoding="utf-8"))))}
    assert files
    assert found == {}


@pytest.mark.parametrize("source", ["open('f')", "x = hash('a') % 6", "np.random.rand()", "eval(text)"])
def test_the_check_sees_an_impure_call(source):
    assert list(impurities(source))
