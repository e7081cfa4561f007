"""What an author on Windows meets: narrow encodings, another shell, and files that an editor holds open."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import typer

from fateline.authoring import build
from fateline.cli.app import _application
from fateline.cli.streams import as_meant, command_line
from fateline.content import busy_files
from tests.commands import run_fateline
from tests.server.process import wait_until

NAME, ODD = "Łódź 🚂.ink", "Żółć-東京-🎲"
STORY = """\
# id: lodz
# title: Łódź — “東京” 🚂
VAR żółć = 0
It’s Łódź — “the boat” 🚂…
* [Żaba 🐸] -> żaba
* [Zoë] -> END
* {żółć > 1} [Nigdy 東京] -> END
== żaba
Żaba 🐸.
* {żółć > 1} [Dalej] -> END
"""
MIND = ["--url", "http://127.0.0.1:9/v1", "--model", ODD, "--max-calls", "1"]
RUNS = {
    "new": [[f"{ODD}.ink"], [NAME]],
    "build": [[NAME, "-o", ODD], [NAME, "-o", ODD, "--json"], [f"{ODD}.yaml"]],
    "check": [[NAME, "--playtest", "2", "--witnesses", ODD], [NAME, "--json"], [NAME, "--show", "node:żaba"]],
    "count": [[NAME], [NAME, "--json"]],
    "map": [[NAME, "-o", f"{ODD}.html"], [NAME, "--format", "dot"]],
    "diff": [[f"{ODD}.ink", NAME], [f"{ODD}.ink", NAME, "--json"]],
    "translate": [[NAME], [NAME, "pl"], [NAME, "--check", "--json"]],
    "words": [["pl", "--folder", f"{ODD} words"]],
    "play": [[NAME, "--seed", ODD, "--locale", "ja"]],
    "capture": [["lodz"], ["lodz", "-o", f"{ODD}.fixture.json"]],
    "replay": [[f"{ODD}.fixture.json", "--content", NAME], [f"{ODD}.fixture.json", "--content", NAME, "--json"]],
    "publish": [[NAME, "--allow-faults"], ["--history"], ["--history", "--json"]],
    "export": [[NAME, "-o", f"{ODD} web"]],
    "preview": [[ODD]],
    "serve": [[NAME, "--origin", ODD]],
    "mcp": [[f"{ODD}.yaml"]],
    "lsp": [[ODD]],
    "db usage": [[], ["--json"]],
    "db prune": [[]],
    "db erase": [[ODD]],
    "games run": [[NAME, "--player", ODD, "--pace", "0", "--max-turns", "2"]],
    "games runs": [[], ["--json"]],
    "games eval": [[NAME, "--seeds", "1", "--workers", "1", "--fixtures", f"{ODD} runs"]],
    "games stop": [[ODD]],
    "games recover": [[ODD]],
    "games screen": [[]],
    "games token": [[]],
    "games credentials": [[]],
    "games credentials add": [[ODD]],
    "games credentials remove": [[ODD]],
    "games destinations": [[]],
    "games destinations add": [["far", ODD]],
    "games destinations remove": [[ODD]],
    "games extensions": [[]],
    "games extensions add": [[ODD]],
    "games extensions remove": [[ODD]],
    "games minds add": [["odd", *MIND]],
    "games minds": [[], ["--json"]],
    "games minds remove": [[ODD]],
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (folder := tmp_path / ODD).mkdir()
    (folder / NAME).write_text(STORY, encoding="utf-8")
    monkeypatch.chdir(folder)
    monkeypatch.setenv("FATELINE_DB", str(folder / f"{ODD}.db"))
    return folder


def commands_of(group, path=()):
    for name, command in group.commands.items():
        inner = hasattr(command, "commands")
        yield from [" ".join((*path, name))] * (not inner or command.invoke_without_command)
        yield from commands_of(command, (*path, name)) if inner else ()


@pytest.mark.slow
def test_every_command_prints_what_ascii_cannot_spell(folder):
    """Each code page has all of ASCII, so what gets through here gets through there."""
    assert set(RUNS) == set(commands_of(typer.main.get_command(_application([]))))
    for command, runs in RUNS.items():
        for arguments in (*runs, ["--help"]):
            run = run_fateline(*command.split(), *arguments, input="1\nsave\nhistory\n", encoding="ascii")
            assert (run.returncode in (0, 1, 2), bool(run.stdout + run.stderr)) == (True, True), (command, arguments)
            assert "can't spell" not in run.stderr, (command, arguments)
            if "--json" in arguments:
                assert json.loads(run.stdout) is not None


@pytest.mark.parametrize(
    ("encoding", "shown"),
    [
        ("ascii", 'It\'s Lodz -- "the boat" [steam locomotive]...'),
        ("cp437", 'It\'s Lódz -- "the boat" [steam locomotive]...'),
        ("cp1252", "It’s Lódz — “the boat” [steam locomotive]…"),
        ("cp932", "It’s Lodz -- “the boat” [steam locomotive]…"),
    ],
)
def test_text_stays_readable_json_whole_and_commands_usable(folder, encoding, shown):
    assert shown in run_fateline("play", NAME, input="", encoding=encoding).stdout
    assert run_fateline("check", NAME, "--json", encoding=encoding).stdout.count(json.dumps(NAME)) > 0
    [command, *_] = re.findall("See it: (.*)", run_fateline("check", NAME, encoding=encoding).stdout)
    opened = run_fateline(*shlex.split(command)[1:], input="", encoding=encoding)
    assert (opened.returncode, "aba [frog face]." in opened.stdout) == (0, True)


def test_a_file_that_is_printed_is_utf_8(folder):
    run = run_fateline("map", NAME, "--format", "dot", encoding="cp1252")
    assert "żaba" in run.stdout.encode("cp1252", "replace").decode(errors="replace")


def test_a_file_whose_name_is_not_text_is_refused_in_words(folder):
    (folder / NAME).rename(name := "caf\udce9.ink")
    run = run_fateline("check", name)
    assert (run.returncode, run.stderr.startswith("caf\ufffd.ink: this system can't spell")) == (2, True)


def test_a_line_is_read_as_utf_8_or_else_in_the_code_page(folder):
    assert "The End" in run_fateline("play", NAME, input="Zoë\n", encoding="cp1252").stdout


@pytest.mark.slow
def test_a_real_server_in_the_c_locale_tells_a_fault_in_a_file_that_it_cannot_spell(folder):
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONIOENCODING": "cp1252"}
    command = [sys.executable, "-X", "warn_default_encoding", "-m", "fateline", "serve", NAME, "--watch", "--port", "0"]
    with (log := Path("log")).open("wb") as output:
        server = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=environment)
    try:
        wait_until(lambda: b"Ctrl+C" in log.read_bytes())
        Path(NAME).write_text(STORY + "== dalej\n-> żaba_東京\n", encoding="utf-8")
        wait_until(lambda: b"still playing" in log.read_bytes())
    finally:
        server.terminate()
        assert server.wait(60) == 0
    said = log.read_text(encoding="cp1252")
    assert ('is called "zaba_<U+6771><U+4EAC>"' in said, "EncodingWarning" in said) == (True, False)


def as_windows_reads(line):
    """What cmd.exe and PowerShell agree on: words, and double quotes around text in which neither expands anything."""
    words = shlex.split(line, posix=False)
    assert " ".join(words) == line
    assert all(re.fullmatch(r'[\w./:=+-]+|"[^"%!$`“”]*(?<!\\)"', word) for word in words)
    return [word.strip('"') for word in words]


@pytest.mark.parametrize(
    "name",
    [
        NAME,
        "my story.ink",
        "C:\\Ann's tales\\a&b (1).ink",
        "out\\",
        "100%PATH%!$x`.ink",
        "<U+0041>",
        "a,b;@c",
        "\udce9\n",
    ],
)
def test_a_printed_command_names_the_same_file_in_each_shell(name):
    assert as_meant(as_windows_reads(command_line("play", name, is_windows=True))) == ["fateline", "play", name]
    assert as_meant(shlex.split(command_line("play", name, is_windows=False))) == ["fateline", "play", name]


def test_a_line_of_an_included_file_is_named_with_either_slash(folder):
    (folder / "parts").mkdir()
    (folder / "parts" / "end.ink").write_text("== end\n{RANDOM(1, 2) == 1: Heads.}\n-> END\n", encoding="utf-8")
    (folder / "coin.ink").write_text("INCLUDE parts\\end.ink\n* [Toss] -> end\n", encoding="utf-8")
    for name in ("text:parts/end.ink:2", "text:parts\\end.ink:2"):
        assert "Toss" in run_fateline("check", "coin.ink", "--show", name).stdout


def test_files_that_an_editor_holds_open_are_still_written_and_read(folder, monkeypatch):
    build(NAME)
    (folder / NAME).write_text(STORY + "== more\nQuite new words.\n-> END\n", encoding="utf-8")
    real_open, refusals = Path.open, [PermissionError(13, "The editor is saving it")] * 2

    def refuse(*_):
        raise PermissionError(13, "It is being used by another process")

    def opened(path, *arguments, **options):
        if path.name == NAME and refusals:
            raise refusals.pop()
        return real_open(path, *arguments, **options)

    monkeypatch.setattr(busy_files, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(busy_files, "time", SimpleNamespace(sleep=lambda _: None))
    monkeypatch.setattr(Path, "replace", refuse)
    monkeypatch.setattr(Path, "open", opened)
    assert run_fateline("translate", NAME, "pl").returncode == 0
    for written in (f"{NAME}.lock", "locales/lodz.pl.po"):
        assert "quite new words" in Path(written).read_text(encoding="utf-8").lower()
    assert list(folder.rglob(".*")) == []
