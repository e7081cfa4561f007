"""Which story a file belongs to, wherever it lies and whatever the editor calls it."""

import ntpath
import os
import sys

import pytest
from pygls import uris

from fateline.lsp.addresses import key_of
from tests.lsp.editor import Editor
from tests.lsp.stories import CELLAR, FERRY, HINT, MAIN, errors, marked, shown


def declared_in(buffer, name):
    return [each["uri"] for each in buffer.ask("definition", name) or ()]


def test_an_included_file_opened_alone_is_part_of_the_story_above_it(editor, write):
    main = write("main.ink", "INCLUDE acts/all.ink\nVAR lamp = false\n-> cellar\n")
    write("acts/all.ink", "INCLUDE acts/one/deep/cellar.ink")
    write("acts/one/other.ink", "Another story.")

    buffer = editor.open(write("acts/one/deep/cellar.ink", CELLAR))

    assert errors(buffer) == []
    assert declared_in(buffer, "lamp") == [main.as_uri()]


def test_a_file_becomes_a_part_as_its_include_is_typed(editor, write):
    main = editor.open(write("main.ink", MAIN.partition("\n")[2]))
    cellar = editor.open(write("parts/cellar.ink", CELLAR))
    assert errors(cellar)

    main.splice((0, 0, "INCLUDE parts/cellar.ink\n"))

    assert errors(main) == []
    editor.until(lambda: not errors(cellar))


def test_files_that_were_never_saved_make_a_story(editor, tmp_path):
    main = editor.open(tmp_path / "new" / "main.ink", MAIN)
    assert errors(main)

    cellar = editor.open(tmp_path / "new" / "parts" / "cellar.ink", CELLAR)

    assert cellar.verdict()["state"] == "passed"
    assert errors(main) == []
    assert list(tmp_path.iterdir()) == []


def test_a_text_with_no_name_is_a_story_and_an_old_revision_is_not(editor):
    old = editor.open("git:/story.ink?HEAD", "-> nowhere", "ink")
    new = editor.open("untitled:Untitled-1", "-> nowhere", "ink")

    assert errors(new) == ["nowhere"]
    assert old.uri not in editor.diagnostics


def test_closing_without_saving_goes_back_to_the_file(editor, write):
    main, cellar = editor.open(write("main.ink", MAIN)), editor.open(write("parts/cellar.ink", CELLAR))
    cellar.replace("cellar", "attic")
    editor.until(lambda: errors(main) == ["cellar"])

    cellar.close()

    editor.until(lambda: not errors(main))


@pytest.mark.slow
def test_changes_on_the_disk_are_noticed_unasked(editor, write):
    cellar = write("parts/cellar.ink", CELLAR)
    main = editor.open(write("main.ink", MAIN))
    assert errors(main) == []

    cellar.unlink()
    editor.until(lambda: errors(main))
    write("parts/cellar.ink", CELLAR.replace("END", "NED"))
    editor.until(lambda: shown(editor, cellar) and not errors(main))

    orphan = editor.open(write("parts/attic.ink", "=== attic\n{dust} -> END"))
    assert errors(orphan) == ["dust"]
    write("second.ink", "INCLUDE parts/attic.ink\nVAR dust = 1\n-> attic")
    editor.until(lambda: not errors(orphan))


@pytest.mark.slow
def test_a_missing_picture_is_forgiven_once_it_is_there(editor, write):
    main = write("main.ink", "# IMAGE: well.svg\nA well.")
    editor.open(main)
    editor.until(lambda: "missing_picture" in shown(editor, main))

    write("well.svg", '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"/>')

    editor.until(lambda: "missing_picture" not in shown(editor, main))


@pytest.mark.slow
def test_shared_text_is_grey_only_if_no_story_shows_it_and_a_fault_names_its_story(editor, write):
    write("day.ink", "INCLUDE sky.ink\nVAR hour = 12\n-> sky")
    night = write("night.ink", "INCLUDE sky.ink\nVAR hour = 0\n-> sky")
    sky = editor.open(write("sky.ink", "=== sky\nSee {hour == 12:sun} {hour == 0:moon} {hour == 6:dawn}.\n-> END"))
    sky.built()
    editor.until(lambda: marked(sky, sky.built(), HINT))
    assert marked(sky, sky.built(), HINT) == ["dawn"]

    editor.open(night).replace("VAR hour", "VAR time")

    editor.until(lambda: errors(sky))
    assert {each["message"].partition(":")[0] for each in sky.built() if each["severity"] == 1} == {"In night.ink"}


def test_a_module_is_checked_in_its_story_and_not_in_a_pack_that_has_it_too(editor, write):
    use = "file: _ferry.yaml, exits: {across: home, bench: home}"
    scenes = "scenes:\n  out: {text: Out., goto: ferry}\n  home: {text: In., ending: win}"
    write("journey.yaml", f"id: journey\ntitle: Journey\nincludes:\n  ferry: {{{use}}}\n{scenes}")
    pack = write("p.yaml", f"pack: p\nattachments:\n  trip: {{game: journey, scene: out, text: Go, {use}}}")
    module = editor.open(write("_ferry.yaml", FERRY + "module: {}\n"))

    assert errors(module) == []
    editor.until(lambda: marked(module, module.built(), HINT))

    assert any(each["summary"] == "p.yaml builds." for each in editor.said("fateline/status"))
    assert module.actions("You sit")[-1]["title"] == "Play from here"
    assert editor.open(pack).actions("trip") == []


def test_a_rename_reaches_every_story_that_shares_the_name(editor, write):
    day = editor.open(write("day.ink", "INCLUDE sky.ink\nVAR hour = 12\n-> sky"))
    night = write("night.ink", "INCLUDE sky.ink\nVAR hour = 0\n~ hour++\n-> sky")
    sky, apart = write("sky.ink", "=== sky\nIt is {hour}.\n-> END"), write("apart.ink", "VAR hour = 1\n{hour}")

    editor.apply(day.ask("rename", "hour", newName="time"))

    assert "{time}" in sky.read_text()
    assert "VAR time = 0" in night.read_text()
    assert "~ time++" in night.read_text()
    assert "time" not in apart.read_text()


def test_files_that_include_each_other_are_told_so(editor, write):
    write("a.ink", "INCLUDE b.ink\nA.")
    buffer = editor.open(write("b.ink", "INCLUDE a.ink\nB."))

    assert buffer.verdict()["state"] == "broken"


def test_the_editor_is_answered_in_its_own_spelling_of_a_uri(editor, write):
    path = write("Łódź 100%/a+b #1.ink", "-> nowhere")
    spelling = path.as_uri().replace("%C5%81", "%c5%81").replace("%2B", "+").replace(".ink", "%2Eink")

    buffer = editor.open(spelling, language="ink")

    assert errors(buffer) == ["nowhere"]
    assert path.as_uri() not in editor.diagnostics


@pytest.mark.skipif(sys.platform == "win32", reason="a link takes privileges there")
def test_files_are_named_through_the_link_that_the_editor_came_by(editor, write, tmp_path):
    write("real/main.ink", MAIN)
    write("real/parts/cellar.ink", CELLAR)
    (tmp_path / "link").symlink_to(tmp_path / "real")

    buffer = editor.open(tmp_path / "link/parts/cellar.ink")

    assert declared_in(buffer, "lamp") == [(tmp_path / "link/main.ink").as_uri()]


def test_every_spelling_of_a_file_on_windows_is_one_file(monkeypatch):
    spellings = ["file:///c%3A/My%20Game/%C5%81.ink", "file:///C:/my game/Ł.INK", "file:///c:/MY%20GAME/%c5%82.ink"]
    with monkeypatch.context() as windows:
        windows.setattr(uris, "IS_WIN", True)
        windows.setattr(sys, "platform", "win32")
        windows.setattr(os.path, "normcase", ntpath.normcase)
        keys = {key_of(uris.to_fs_path(each)) for each in spellings}

    assert keys == {"c:\\my game\\ł.ink"}


@pytest.mark.slow
def test_a_workspace_is_searched_for_main_files_and_for_symbols(write, tmp_path):
    main = write("game/main.ink", MAIN.replace("parts/", "../common/"))
    write("other/moor.ink", "-> moor\n=== moor\n= cold_bell\nHeather. -> END")
    with Editor(tmp_path) as editor:
        buffer = editor.open(write("common/cellar.ink", CELLAR))

        found = editor.ask("workspace/symbol", {"query": "CELL"})

        assert declared_in(buffer, "lamp") == [main.as_uri()]
        assert [(each["name"], each.get("containerName")) for each in found] == [
            ("cellar", None),
            ("cold_bell", "moor"),
        ]


@pytest.mark.slow
def test_more_stories_can_be_open_than_there_are_workers(editor, write):
    buffers = [editor.open(write(f"{n}.ink", f"VAR n = {n}\nIt is {{n}}.")) for n in range(5)]

    assert [each.verdict()["state"] for each in buffers] == ["passed"] * 5
    for n, buffer in enumerate(buffers):
        assert f"Values here: {n}" in buffer.hover("{|n}")
