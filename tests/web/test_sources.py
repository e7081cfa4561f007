"""The client's files, checked and run without a browser."""

import re
import subprocess
from pathlib import Path

import pytest

from tests.browsers import program
from tests.web.generate import KINDS, WEB, generated

HERE = Path(__file__).parent
SCRIPTS = [*WEB.rglob("*.js"), *KINDS.glob("*/web/**/*.js")]


def test_the_generated_files_are_current():
    stale = [path.name for path, text in generated().items() if path.read_text(encoding="utf-8") != text]
    assert stale == [], "Run: python -m tests.web.generate"


def test_the_client_type_checks_strictly(node_modules):
    run = subprocess.run([node_modules / ".bin" / "tsc", "-p", HERE], capture_output=True, encoding="utf-8")
    assert (run.returncode, run.stdout) == (0, "")


def mentions(pattern, paths):
    return [
        f"{path.relative_to(WEB.parent)}: {found[0]}"
        for path in paths
        for found in re.finditer(pattern, path.read_text(encoding="utf-8"))
    ]


def test_no_script_turns_text_into_markup_or_code():
    sinks = r"innerHTML|outerHTML|insertAdjacentHTML|DOMParser|document\.write|\beval\(|new Function|@ts-"
    assert mentions(sinks, SCRIPTS) == []


def test_only_transports_and_entry_modules_reach_outside_the_page():
    inner = [path for path in SCRIPTS if path.parent.name != "transport" and path.name != "main.js"]
    outside = r"\bfetch\(|WebSocket|localStorage|sessionStorage|window\.location|\.(push|replace)State|/static/"
    assert mentions(outside, inner) == []


def test_state_and_view_models_import_no_component_or_transport():
    pure = [*WEB.glob("state/*.js"), *WEB.glob("models/*.js")]
    assert mentions(r'(?m)^import .*"\.\./(?!state/|models/).*|\b(document|window)\.\w', pure) == []


@pytest.mark.parametrize("suite", sorted((HERE / "unit").glob("*.test.mjs")), ids=lambda path: path.name)
def test_what_needs_no_page_passes_under_node(suite):
    run = subprocess.run([program("node"), "--test", suite], capture_output=True, encoding="utf-8", timeout=120)
    assert run.returncode == 0, run.stdout
