"""Neovim, set up as the manual says, with the real `fateline lsp`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from fateline.authoring import build
from tests.editors.manual import lines_for
from tests.programs import program

pytestmark = pytest.mark.slow

FILES = {
    "well.ink": """\
INCLUDE cellar.ink
VAR coins = 1
-> well
=== well
Ça brille 🪙: {coins}.
* [Fish]
    ~ coins += 2
    -> well
+ Là 🪜 -> cellar
""",
    "cellar.ink": "=== cellar\nYou have {coins} left.\n{coins > 1: Rich.}\n-> END\n",
    "harbour.yaml": """\
id: harbour
title: The Harbour
variables:
  coins: {start: 1, min: 0, max: 9, label: Coins}
includes:
  tower: {file: _tower.yaml, exits: {done: quay}}
scenes:
  quay:
    text: "Ça brille 🪙: {coins}."
    choices:
      fish: {text: Fish, once: true, do: coins += 2}
      climb: {text: Climb, goto: tower}
      sail: {text: Là 🪜, if: coins > 1, goto: ocean}
  ocean: {text: You sail., ending: win}
""",
    "_tower.yaml": "id: tower\ntitle: The Tower\nmodule: {}\nscenes:\n  done: {text: A view., ending: neutral}\n",
}

STEPS = """
dofile(vim.env.AUTHOR).run(function(author, seen)
  for name, each in pairs({
    ink = { main = "well.ink", part = "cellar.ink", way = "-> ", place = "cellar", elsewhere = "-> cellar" },
    yaml = { main = "harbour.yaml", part = "_tower.yaml", way = "goto: ", place = "ocean", elsewhere = "{done" },
  }) do
    local saw, use = {}, each.way .. each.place
    seen[name] = saw
    author.open(each.main)
    author.replace(use, use .. "r")
    saw.fault = author.diagnostic(name == "ink" and "ink_unknown_name" or "dangling_reference")
    saw.fix = author.quick_fix()
    saw.fixed = author.text(each.main)
    author.go(each.way .. each.place:sub(1, 1))
    saw.completions = author.completions()
    author.go("🪙: {co")
    saw.hover = author.hover()
    author.replace("coins += 2", "coins += 0")
    if name == "ink" then author.open(each.part) end
    saw.finding = author.diagnostic("unreachable_")
    author.open(each.main)
    author.replace("coins += 0", "coins += 2")
    author.go(each.elsewhere)
    saw.definition = author.definition()
    author.rename("vault")
    author.open(each.main)
    author.go("🪙: {co")
    author.rename("gold")
    saw.renamed = { [each.main] = author.text(each.main), [each.part] = author.text(each.part) }
  end
end)
"""


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    """One run, since starting the server costs more than all that is asked of it."""
    home = tmp_path_factory.mktemp("neovim")
    (stories := home / "my stories").mkdir()
    for name, text in FILES.items():
        (stories / name).write_text(text, encoding="utf-8")
    (home / "init.lua").write_text(lines_for("init.lua"), encoding="utf-8")
    (home / "steps.lua").write_text(STEPS, encoding="utf-8")
    environment = os.environ | {
        **{f"XDG_{name}_HOME": str(home / name) for name in ("CONFIG", "DATA", "STATE", "CACHE")},
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "AUTHOR": str(Path(__file__).with_name("author.lua")),
        "SEEN": str(home / "seen.json"),
    }
    command = [program("nvim"), "--headless", "-n", "-i", "NONE", "-u", home / "init.lua", "-S", home / "steps.lua"]
    run = subprocess.run(
        command, cwd=stories, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=240
    )
    seen = json.loads((home / "seen.json").read_text(encoding="utf-8"))
    assert "failure" not in seen, f"{seen}\n{run.stderr.decode()}"
    assert b"rror" not in run.stderr
    return seen, stories


@pytest.fixture(params=["ink", "yaml"])
def language(request):
    return request.param


@pytest.fixture
def saw(session, language):
    return session[0][language]


def test_a_fault_in_unsaved_text_is_marked_and_fixed(saw, language):
    main, place = {"ink": ("well.ink", "cellar"), "yaml": ("harbour.yaml", "ocean")}[language]
    assert saw["fault"]["text"] == f"{place}r"
    assert f'Did you mean "{place}"?' in saw["fault"]["message"]
    assert place in saw["fix"]
    assert saw["fixed"] == FILES[main]


def test_the_check_finds_what_an_edit_has_shut_off(saw):
    assert "never" in saw["finding"]["message"]


def test_places_are_completed(saw, language):
    assert set(saw["completions"]) >= {"ink": {"well", "cellar"}, "yaml": {"quay", "tower", "ocean"}}[language]


def test_a_hover_gives_the_values_of_a_variable(saw):
    assert "1 or 3" in saw["hover"]


def test_a_definition_is_found_across_an_include(saw, language):
    assert saw["definition"]["file"] == {"ink": "cellar.ink", "yaml": "_tower.yaml"}[language]
    assert saw["definition"]["from"].startswith({"ink": "cellar", "yaml": "done:"}[language])


def test_a_rename_changes_every_file_and_is_declared(saw, language, tmp_path):
    for name, text in saw["renamed"].items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    main, old = {"ink": ("well.ink", "cellar"), "yaml": ("harbour.yaml", "done")}[language]
    assert "🪙: {gold}" in saw["renamed"][main]
    assert "{coins" not in "".join(saw["renamed"].values())
    declared = json.dumps(build(tmp_path / main)["campaign"]["migration"])
    assert all(name in declared for name in ("coins", "gold", old, "vault"))


def test_nothing_is_written(session):
    assert {each.name: each.read_text(encoding="utf-8") for each in session[1].iterdir()} == FILES
