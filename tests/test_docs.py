"""The manual's examples run.

A page's blocks run in order in one folder: a block with `title="FILE"` is written to that file, or applied to it if it
is a `diff`. `python` blocks share one namespace, and each `$ ` line of a `console` block must exit with 0, or with N
where it ends in `# exit N`. In the README and the tutorial, a command must also print the lines that follow it.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!https?:)([^)#]+)")


def apply_diff(path, block):
    lines = [line or " " for line in block.splitlines()]
    old, new = ("".join(f"{line[1:]}\n" for line in lines if line[0] != absent) for absent in "+-")
    text = path.read_text(encoding="utf-8")
    assert text.count(old) == 1, f"{path} should have this once:\n{old}"
    path.write_text(text.replace(old, new), encoding="utf-8")


def run_commands(block, is_verbatim):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        expected = re.search(r"# exit (\d)$", command)
        run = subprocess.run(
            ["bash", "-c", command],
            env=os.environ | {"PATH": path},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert run.returncode == (int(expected[1]) if expected else 0), f"{command}\n{run.stdout}{run.stderr}"
        assert not is_verbatim or shown in run.stdout + run.stderr


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for language, title, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if title and language == "diff":
            apply_diff(Path(title), block)
        elif title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(block, encoding="utf-8")
        elif language == "python":
            exec(compile(block, page.name, "exec"), namespace)
        elif language == "console":
            run_commands(block, is_verbatim=page.name in ("README.md", "tutorial.md"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_of_a_page_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    assert [link for link in LINK.findall(prose) if not (page.parent / link).exists()] == []
