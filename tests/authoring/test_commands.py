import json

import jsonschema
import pytest
import yaml

import fateline
from fateline.authoring import build
from fateline.authoring.yaml_format import yaml_kinds
from fateline.content.bundled import bundled_games
from tests.authoring.support import written
from tests.commands import run_fateline


@pytest.mark.parametrize("kind", yaml_kinds())
def test_a_starter_plays_at_once_and_fits_the_schema_that_it_names(tmp_path, kind):
    assert run_fateline("new", "Café night", "--kind", kind, cwd=tmp_path).returncode == 0
    path = tmp_path / "Café night.yaml"
    document, text = build(path), path.read_text(encoding="utf-8")
    assert (document["campaign"]["id"], document["catalog"]["title"]) == ("cafe-night", "Café Night")
    assert fateline.Game(document).actions
    schema = json.loads((tmp_path / text.splitlines()[0].partition("$schema=")[2]).read_text())
    jsonschema.validate(yaml.safe_load(text), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(text) | {"titel": "x"}, schema)


def test_the_bundled_story_fits_the_schema():
    schema = json.loads(run_fateline("build", "--schema", "story").stdout)
    jsonschema.validate(yaml.safe_load(bundled_games()["faithful-rendering"].read_text(encoding="utf-8")), schema)


def test_new_never_overwrites(tmp_path):
    path = written(tmp_path, "mine: true")
    assert run_fateline("new", path).returncode == 2
    assert "mine" in path.read_text()


def test_build_writes_a_folder_that_loads_and_warns_at_a_line(tmp_path):
    path = written(tmp_path, "scenes:\n  a: {choices: {go: {text: Go, goto: b}}}\n  b: {ending: win}\n  c: {goto: b}")
    run = run_fateline("build", path, "-o", tmp_path / "out")
    assert (run.returncode, run.stderr.startswith(f"{path}:6:3: warning: nothing leads")) == (0, True), run.stderr
    assert sorted(each.name for each in (tmp_path / "out").iterdir()) == ["manifest.json", "tale.json"]
    assert fateline.load_registry([tmp_path / "out"]).latest("tale").document == build(path)


def test_a_faulty_source_writes_nothing(tmp_path):
    run = run_fateline("build", written(tmp_path, "scenes: {a: {goto: b}}"), "-o", tmp_path / "out", "--json")
    assert (run.returncode, [each["code"] for each in json.loads(run.stdout)["findings"]]) == (
        1,
        ["dangling_reference"],
    )
    assert not (tmp_path / "out").exists()


def test_a_source_builds_to_the_same_file_alone_as_among_others(tmp_path):
    (tmp_path / "_part.yaml").write_text(
        "id: part\ntitle: Part\nmodule: {}\nscenes: {z: {text: Z., ending: neutral}}\n"
    )
    (tmp_path / "whole.yaml").write_text(
        "id: whole\ntitle: Whole\nincludes: {aside: {file: _part.yaml, exits: {z: b}}}\nscenes:\n"
        "  a: {text: A., choices: {go: {text: Go, goto: aside}}}\n  b: {text: B., ending: win}\n"
    )
    for arguments in (("-o", "alone"), ("faithful-rendering", "-o", "among")):
        run = run_fateline("build", "whole.yaml", *arguments, cwd=tmp_path)
        assert run.returncode == 0, run.stderr
    assert (tmp_path / "alone" / "whole.json").read_bytes() == (tmp_path / "among" / "whole.json").read_bytes()
