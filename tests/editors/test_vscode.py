"""The extension as `make vscode` packages it, as far as it can be tried without VS Code."""

import json
import subprocess
import tomllib
import zipfile
from pathlib import Path

import pytest

from fateline.core.version import VERSION
from fateline.lsp.playing import PLAY
from tests.editors.manual import lines_for
from tests.programs import program
from tests.support import ROOT

STORY = {"mon récit.ink": "", "part.ink": "", "other.ink": ""}
# The client's modules extend the editor's classes as they load.
LOAD_THE_CLIENT = """
const Module = require("node:module"), load = Module._load;
Module._load = (name, ...rest) => (name === "vscode" ? new Proxy({}, { get: () => class {} }) : load(name, ...rest));
console.log(typeof require("vscode-languageclient/node").LanguageClient);
"""


@pytest.fixture(scope="module")
def extension(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vscode")
    program("npm")
    subprocess.run([program("make"), "vscode", f"DIST={folder}"], cwd=ROOT, check=True, timeout=300)
    with zipfile.ZipFile(folder / "fateline.vsix") as package:
        package.extractall(folder)
    return folder / "extension"


@pytest.fixture
def editor(extension, tmp_path):
    """Gives what the extension did. `programs` are the folders that have a `fateline`."""

    def run(programs=("path",), files=STORY, steps=(), setting="", is_trusted=True):
        for name in programs:
            (tmp_path / name).mkdir(parents=True)
            (tmp_path / name / "fateline").touch(0o755)
        given = {"files": files, "steps": steps, "setting": setting, "isTrusted": is_trusted}
        given["folder"] = str(tmp_path / "work")
        command = [program("node"), Path(__file__).with_name("editor.js"), extension, json.dumps(given)]
        environment = {"PATH": str(tmp_path / "path"), "HOME": str(tmp_path / "home")}
        return json.loads(subprocess.run(command, env=environment, capture_output=True, check=True).stdout)

    return run


@pytest.mark.slow
def test_the_package_has_all_that_it_names(extension, editor):
    manifest = json.loads((extension / "package.json").read_text(encoding="utf-8"))
    contributes = manifest["contributes"]
    assert manifest["version"] == VERSION
    assert json.loads((extension / contributes["languages"][0]["configuration"]).read_text())["comments"]
    commands = {each["command"] for each in contributes["commands"]}
    assert commands == set(editor(is_trusted=False)["commands"])
    assert {each["command"] for menu in contributes["menus"].values() for each in menu} <= commands
    loaded = subprocess.run([program("node"), "-e", LOAD_THE_CLIENT], cwd=extension, capture_output=True, text=True)
    assert (loaded.stdout, loaded.stderr) == ("function\n", "")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("programs", "setting", "found"),
    [
        (["path", "home/.local/bin"], "", "path"),
        (["path", "work/.venv/bin"], "", "work/.venv/bin"),
        (["home/.local/bin", "work"], "", "home/.local/bin"),
        (["path", "home/tools"], "~/tools/fateline", "home/tools"),
        (["path", "work/env"], "${workspaceFolder}/env/fateline", "work/env"),
    ],
)
def test_the_program_is_found(editor, tmp_path, programs, setting, found):
    assert editor(programs, setting=setting)["did"][0] == ["start", str(tmp_path / found / "fateline"), "lsp"]


@pytest.mark.slow
@pytest.mark.parametrize(("programs", "setting"), [([], ""), (["path"], "/no/fateline")])
def test_a_missing_program_is_reported_once_with_advice(editor, programs, setting):
    [(action, message)] = editor(programs, setting=setting)["did"]
    assert action == "tell"
    assert setting in message
    assert "set fateline.path" in message


@pytest.mark.slow
def test_nothing_is_run_until_the_workspace_is_trusted(editor):
    did = editor(is_trusted=False, steps=["fateline.playFromHere", "trust"])["did"]
    assert [each[0] for each in did] == ["tell", "start", "status"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "starts"),
    [("id: a\nscenes:\n", True), ("pack: a\n", True), ("id: a\ntitle: A\nkind: b\n", True), ("kind: Pod\n", False)],
)
def test_only_our_yaml_starts_the_server(editor, text, starts):
    assert bool(editor(files={"a.yaml": text})["did"]) == starts


@pytest.mark.slow
def test_play_from_here_first_saves_the_files_of_that_game(editor):
    assert editor(steps=["fateline.playFromHere"])["did"][1:] == [
        ["status", "$(pass) passed"],
        ["save", "mon récit.ink"],
        ["save", "part.ink"],
        [PLAY, "file:///mon%20r%C3%A9cit.ink", 7],
    ]


def test_the_lines_for_helix_give_both_languages_the_server():
    settings = tomllib.loads(lines_for("languages.toml"))
    assert settings["language-server"] == {"fateline": {"command": "fateline", "args": ["lsp"]}}
    assert {each["name"]: each["language-servers"][0] for each in settings["language"]} == dict.fromkeys(
        ("ink", "yaml"), "fateline"
    )
