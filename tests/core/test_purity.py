"""import-linter keeps impure modules out of the core and the kinds. This keeps out what needs no import."""

import ast
import re

import pytest

from tests.support import ROOT

IMPURE_BUILTINS = {"open", "print", "input", "eval", "exec", "hash", "id", "__import__"}
IMPURE_ATTRIBUTES = {"random", "load", "save", "fromfile", "loadtxt", "datetime64"}
UNSTABLE_MATH = re.compile(
    r"(a|arc)?(sin|cos|tan)[h2]?|(exp|log)(2|10|m1|1p)?|pow|(float_)?power|cbrt|hypot|erfc?|l?gamma"
)
"""Their last bit differs between platforms."""


def impurities(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) in IMPURE_BUILTINS:
            yield node.func.id
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in ("np", "numpy", "math"):
            yield from IMPURE_ATTRIBUTES & {node.attr}
            yield from filter(UNSTABLE_MATH.fullmatch, [node.attr])
        elif isinstance(node, ast.ImportFrom) and node.module in ("numpy", "math"):
            yield from filter(UNSTABLE_MATH.fullmatch, (each.name for each in node.names))


def test_the_core_and_the_kinds_call_nothing_impure():
    files = [path for layer in ("core", "kinds/*/rules") for path in (ROOT / "src/fateline").glob(f"{layer}/**/*.py")]
    found = {str(path): names for path in files if (names := list(impurities(path.read_text(encoding="utf-8"))))}
    assert files
    assert found == {}


@pytest.mark.parametrize(
    "source",
    ["open('f')", "x = hash('a') % 6", "np.random.rand()", "eval(text)", "math.exp(1)", "from math import log2"],
)
def test_the_check_sees_an_impure_call(source):
    assert list(impurities(source))
