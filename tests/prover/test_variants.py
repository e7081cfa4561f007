"""`fateline check` and `fateline map` over packs, modules and the variants of an experiment."""

import json
import shlex

import pytest

from tests.commands import run_fateline
from tests.prover.support import written

PORT = """\
id: port
title: Port
scenes:
  quay:
    text: A quay.
    choices:
      sail: {text: Sail., goto: sea}
  sea: {text: The sea., ending: win}
"""
CAVE = """\
id: cave
title: Cave
module: {}
variables: {rope: false}
scenes:
  mouth:
    text: A mouth.
    choices:
      leave: {text: Leave., goto: out}
      jump: {text: Jump., goto: pit}
  pit:
    text: The bottom of the pit.
    choices:
      climb: {text: Climb., if: rope, goto: out}
  out: {text: Daylight., ending: neutral}
"""
CAVING = """\
pack: caving
experiment: {id: extra, variant: cave, percent: 10}
attachments:
  explore: {game: port, scene: quay, text: Explore., file: _cave.yaml, exits: {out: quay}}
"""
CONTENT = ("port.yaml", "caving.yaml")


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("FATELINE_DB", str(tmp_path / "games.db"))
    for name, text in {"port.yaml": PORT, "_cave.yaml": CAVE, "caving.yaml": CAVING}.items():
        written(tmp_path, name, text)
    return lambda *arguments: run_fateline(*arguments, cwd=tmp_path)


def test_a_trap_that_only_one_variant_has_is_found_at_its_line_in_the_module(run):
    checked = run("check", *CONTENT, "--json")
    plain, variant = json.loads(checked.stdout)
    assert (checked.returncode, plain["status"], "variant" in plain) == (1, "passed", False)
    assert (variant["status"], variant["variant"]) == ("faults", {"extra": "cave"})
    [trap] = (each for each in variant["findings"] if each["code"] == "soft_lock")
    assert (trap["file"], trap["line"]) == ("_cave.yaml", 11)


def test_the_command_under_a_variants_trap_opens_that_variant(run):
    report = run("check", *CONTENT).stdout
    assert "port: proven." in report
    assert "port (extra=cave): FAULTS." in report
    [command] = (line.partition("See it: fateline")[2] for line in report.splitlines() if "See it" in line)
    assert "The bottom of the pit." in run(*shlex.split(command)).stdout


def test_a_fault_that_variants_share_is_told_once(run, tmp_path):
    written(tmp_path, "port.yaml", PORT + "  moon: {text: The moon., ending: win}\n")
    report = run("check", *CONTENT).stdout
    assert (report.count('the ending "moon"'), report.count("FAULTS")) == (1, 2)


def test_each_variant_keeps_its_own_witnesses(run, tmp_path):
    run("check", *CONTENT, "--witnesses", "out")
    files = {path.relative_to(tmp_path / "out").as_posix() for path in tmp_path.glob("out/**/ending-*")}
    assert files == {"port/ending-sea.fixture.json", "port/extra-cave/ending-sea.fixture.json"}


def test_a_map_is_of_one_variant(run):
    assert "explore" not in run("map", *CONTENT, "--format", "dot").stdout
    assert "explore" in run("map", *CONTENT, "--format", "dot", "--variant", "extra=cave").stdout


def test_a_story_with_a_module_is_one_game_and_the_module_has_its_hosts_inputs(run, tmp_path):
    written(tmp_path, "_cave.yaml", CAVE.replace("module: {}", "module: {inputs: rope}"))
    wiring = "variables: {rope: true}\nincludes: {cave: {file: _cave.yaml, inputs: {rope: rope}, exits: {out: sea}}}\n"
    written(tmp_path, "port.yaml", PORT.replace("goto: sea", "goto: cave") + wiring)
    checked = run("check", "port.yaml", "--show", "node:cave::pit")
    assert (checked.returncode, "node:cave::pit: Sail. > Jump." in checked.stdout) == (0, True)
    assert run("map", "port.yaml").returncode == 0


def test_the_command_under_a_trap_opens_its_game_among_several(run):
    report = run("check", "port.yaml", "_cave.yaml").stdout
    [command] = (line.partition("See it: fateline")[2] for line in report.splitlines() if "See it" in line)
    assert "The bottom of the pit." in run(*shlex.split(command)).stdout


def test_an_unknown_variant_is_refused_with_those_that_exist(run):
    refused = run("check", *CONTENT, "--variant", "cave")
    assert (refused.returncode, "There are: extra=cave." in refused.stderr) == (2, True)
