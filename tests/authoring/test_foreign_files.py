"""Files of other tools, and folders as those tools leave them."""

import json

import pytest

import fateline
from fateline.authoring import build
from tests.commands import run_fateline
from tests.updates.support import HARBOUR, harbour

COMPILED = '{"inkVersion":21,"root":[["^Hello.","\\n",["done",{"#n":"g-0"}],null],"done",null],"listDefs":{}}'
TWEE = ":: StoryTitle\nCave\n\n:: Start\n[[Go in]]\n"
TWINE = '<tw-storydata name="Cave" startnode="1"><tw-passagedata pid="1">Dark.</tw-passagedata></tw-storydata>'
INK, TAKEN = "give it the .ink source", "ink (.ink) or YAML (.yaml)"
FILES = {
    "story.ink.json": (f"\ufeff{COMPILED}", "compiled ink", INK),
    "story.json": (COMPILED, "compiled ink", INK),
    "reordered.json": ('{"root": [], "inkVersion": 21}', "compiled ink", INK),
    "deep.json": ('{\n  "inkVersion": 21, "root": ' + "[" * 300 + "]" * 300 + "}", "compiled ink", INK),
    "story.js": (f"var storyContent = {COMPILED};", "compiled ink", INK),
    "cave.twee": (TWEE, "Twee", TAKEN),
    "CAVE.TW": (":: Start\nDark.\n", "Twee", TAKEN),
    "cave.txt": (TWEE, "Twee", TAKEN),
    "cave.html": (f"<!DOCTYPE html>\n<html><style>{' ' * 600_000}</style>{TWINE}</html>", "Twine story in HTML", TAKEN),
    "archive.html": (TWINE, "Twine story in HTML", TAKEN),
    "cave.yarn": ("title: Start\n---\nDark.\n===\n", "Yarn Spinner", TAKEN),
}
COMMANDS = [
    "build {}", "check {}", "diff {} {}", "export {}", "map {}", "mcp {}", "play {}", "publish {}", "serve {} --port 0",
    "translate {}", "games eval {}",
]  # fmt: skip


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def only_fault(read, source):
    with pytest.raises(fateline.ContentError) as refusal:
        read(source)
    (finding,) = refusal.value.findings
    assert finding.code == "unreadable_file"
    return finding


@pytest.mark.parametrize("read", [fateline.load_registry, fateline.Game, build])
@pytest.mark.parametrize("name", FILES)
def test_a_file_is_named_for_what_it_is(tmp_path, name, read):
    text, what, advice = FILES[name]
    finding = only_fault(read, write(tmp_path, {name: text}) / name)
    assert (what in finding.message, advice in finding.message, finding.file) == (True, True, str(tmp_path / name))


@pytest.mark.parametrize("read", [fateline.load_registry, fateline.Game, build])
def test_compiled_ink_is_known_as_data_too(read):
    assert INK in only_fault(read, json.loads(COMPILED)).message


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("name", ["story.ink.json", "cave.twee"])
def test_every_command_gives_the_advice(tmp_path, command, name):
    text, _, advice = FILES[name]
    run = run_fateline(*command.replace("{}", name).split(), cwd=write(tmp_path, {name: text}))
    assert (run.returncode, run.stderr.startswith(f"{name}: this is"), advice in run.stderr) == (2, True, True)


@pytest.mark.parametrize("name", ["story.ink.json", "cave.twee", "cave.html"])
def test_a_folder_with_nothing_else_gets_the_advice(tmp_path, name):
    text, what, _ = FILES[name]
    assert what in only_fault(fateline.load_registry, write(tmp_path, {name: text, "notes.txt": "To do"})).message


def test_a_game_that_only_mentions_another_tool_is_not_mistaken(tmp_path):
    game = harbour({"coins": "inkVersion", "The ferry waits.": "A sign says <tw-storydata name>."})
    write(tmp_path, {"game.json": json.dumps(game), "cut.json": json.dumps(game)[:-1]})
    assert "tw-storydata" in fateline.Game(tmp_path / "game.json").text
    with pytest.raises(fateline.ContentError, match="not valid JSON"):
        fateline.Game(tmp_path / "cut.json")


def test_compiled_ink_beside_its_source_is_passed_over(tmp_path):
    write(tmp_path, {"story.ink": "Hello.\n", "story.ink.json": FILES["story.ink.json"][0]})
    finding = only_fault(fateline.load_registry, tmp_path)
    assert (finding.file, "Build it first" in finding.message) == (str(tmp_path / "story.ink"), True)
    write(tmp_path, {"harbour.json": json.dumps(harbour())})
    assert [each.id for each in fateline.load_registry(tmp_path).campaigns()] == ["harbour"]


def built_from(folder):
    run = run_fateline("build", folder, "-o", folder / "built")
    assert run.returncode == 0, run.stderr
    return [each.id for each in fateline.load_registry(folder / "built").campaigns()]


def test_a_command_takes_a_folder_as_inky_leaves_it(tmp_path):
    write(tmp_path, {"story.ink": "Hello.\n-> END\n", "story.ink.json": FILES["story.ink.json"][0]})
    assert built_from(tmp_path) == ["story"]


def test_included_files_are_not_games(tmp_path):
    files = {
        "main.ink": "\ufeffINCLUDE cave.ink // dark\r\n  INCLUDE acts\\one.ink\n/*\nINCLUDE other.ink\n*/\n-> cave\n",
        "cave.ink": "== cave\nDark.\n-> sea\n",
        "acts/one.ink": "INCLUDE sea.ink\n== shore\nSand.\n-> END\n",
        "sea.ink": "== sea\nWet.\n-> shore\n",
        "other.ink": "Another story.\n-> END\n",
        "harbour.yaml": HARBOUR,
    }
    assert built_from(write(tmp_path, files)) == ["harbour", "main", "other"]
    assert sorted(each.name for each in tmp_path.glob("*.ink.lock")) == ["main.ink.lock", "other.ink.lock"]


def test_files_that_include_each_other_are_reported(tmp_path):
    write(tmp_path, {"a.ink": "INCLUDE b.ink\nA.\n", "b.ink": "INCLUDE a.ink\nB.\n"})
    run = run_fateline("build", tmp_path, "-o", tmp_path / "built")
    assert (run.returncode, "b.ink:1:" in run.stderr) == (1, True), run.stderr
