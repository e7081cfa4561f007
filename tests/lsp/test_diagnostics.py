"""Faults, findings and grey text, as an editor is told of them."""

import unicodedata

import pytest

from tests.lsp.stories import CELLAR, ERROR, FERRY, HINT, MAIN, VAULT, WARNING, errors, marked, shown

PUBLISH = "textDocument/publishDiagnostics"


def test_a_fault_comes_and_goes_with_unsaved_text_and_nothing_is_written(editor, write):
    path = write("vault.ink", VAULT)
    buffer = editor.open(path)

    buffer.replace("-> vault", "-> valt")
    assert errors(buffer) == ["valt"]
    assert buffer.verdict()["summary"] == "vault.ink does not build: 1 fault."
    buffer.replace("valt", "vault")
    assert errors(buffer) == []

    assert buffer.verdict()["state"] == "faults"
    assert list(path.parent.iterdir()) == [path]
    assert path.read_text(encoding="utf-8") == VAULT


def test_the_check_gives_causes_and_greys_just_the_words_that_are_lost(editor, write):
    buffer = editor.open(write("vault.ink", VAULT))

    found = buffer.checked()

    assert [each.strip() for each in marked(buffer, found, HINT)] == [
        "a butler",
        "Gold, everywhere.",
        "+ {coins > 5} [Pay the guard] -> vault",
    ]
    assert all(each["tags"] == [1] for each in found if each["severity"] == HINT)
    said = {buffer.under(each["range"])[0]: each["message"] for each in found if each["severity"] == HINT}
    assert (said["G"], said["+"]) == ("No player ever sees this.", "No player can ever take this choice.")
    assert "a butler" in marked(buffer, found, WARNING)
    (vault,) = (each for each in found if each["code"] == "unreachable_ending")
    (cause,) = vault["relatedInformation"]
    assert "coins > 5" in cause["message"]
    assert cause["location"]["range"]["start"]["line"] == buffer.at("+ {coins > 5}")["line"]


def test_the_verdict_is_shown_as_progress_as_a_lens_and_on_request(editor, write):
    buffer = editor.open(write("vault.ink", VAULT))
    summary = buffer.verdict()["summary"]

    editor.until(lambda: any(each["value"].get("message") == summary for each in editor.said("$/progress")))
    command = buffer.ask("codeLens")[0]["command"]
    editor.ask("workspace/executeCommand", command)

    assert summary.startswith("Faults. 1/2 endings")
    assert command["title"] == editor.said("window/showMessage")[-1]["message"] == summary


def test_findings_move_with_their_text_and_never_blink_while_it_is_checked_again(editor, write):
    buffer = editor.open(write("vault.ink", VAULT))
    before = sorted((each["code"], buffer.under(each["range"])) for each in buffer.checked())
    since = len(editor.heard)

    buffer.replace("-> hall\n", "Evening 🌙.\n\n-> hall\n")
    buffer.checked()

    published = [each for each in editor.said(PUBLISH, since) if each["uri"] == buffer.uri]
    assert published
    for each in published:
        assert sorted((found["code"], buffer.under(found["range"])) for found in each["diagnostics"]) == before


def test_warnings_and_findings_stay_while_a_word_is_half_typed(editor, write):
    buffer = editor.open(write("vault.ink", VAULT.replace("It rains.", "It {not coins == 2:rains}.")))
    before = [each["code"] for each in buffer.checked()]
    since = len(editor.heard)

    buffer.replace("-> hall\n", "-> hal\n")
    buffer.built()

    first = next(each for each in editor.said(PUBLISH, since) if each["uri"] == buffer.uri)
    assert "ink_grouping" in before
    assert [each["code"] for each in first["diagnostics"]] == ["ink_unknown_name", *before]


def test_a_finding_goes_as_soon_as_its_cause_is_edited_and_the_last_edit_decides(editor, write):
    buffer = editor.open(write("vault.ink", VAULT))
    buffer.checked()

    for old, new in [("5} [", "7} ["), ("7} [", "9} ["), ("9} [", "1} [")]:
        buffer.replace(old, new)

    assert not any('"vault"' in each["message"] for each in buffer.built())
    assert marked(buffer, buffer.checked(), HINT) == ["a butler"]


@pytest.mark.slow
def test_findings_do_not_outlast_a_story_that_stays_broken(editor, write):
    buffer = editor.open(write("vault.ink", VAULT))
    buffer.checked()

    buffer.replace("It rains.", "It rains. -> nowhere")

    editor.until(lambda: [each["severity"] for each in editor.diagnostics[buffer.uri]["diagnostics"]] == [ERROR])


def test_a_fault_in_another_file_is_shown_there_and_cleared(editor, write):
    main, cellar = write("main.ink", MAIN), write("parts/cellar.ink", CELLAR)
    buffer = editor.open(main)

    buffer.replace("VAR lamp", "VAR torch")
    editor.until(lambda: shown(editor, cellar))
    buffer.replace("VAR torch", "VAR lamp")
    editor.until(lambda: not shown(editor, cellar))

    buffer.replace("VAR lamp", "VAR torch")
    editor.until(lambda: shown(editor, cellar))
    buffer.replace("INCLUDE parts/cellar.ink", "")
    editor.until(lambda: not shown(editor, cellar))
    assert errors(buffer) == ["cellar"]
    buffer.close()
    editor.until(lambda: not shown(editor, main))


def test_a_fault_in_the_lock_file_is_shown_in_the_story(editor, write):
    lock = write("vault.ink.lock", "<<<<<<< HEAD")
    buffer = editor.open(write("vault.ink", VAULT))

    (fault,) = buffer.built()

    assert fault["relatedInformation"][0]["location"]["uri"] == lock.as_uri()
    lock.unlink()
    buffer.save()
    editor.until(lambda: not errors(buffer))


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("Tea", "T\x0ce\u2028a\x85"),
    ],
    ids=["crlf", "cr", "bom", "decomposed", "not-line-breaks"],
)
def test_positions_hold_however_the_text_is_written(editor, tmp_path, saved):
    buffer = editor.open(tmp_path / "tea.ink", saved("Tea ☕ café déjà 😀😀 -> rom\n=== room\n😀é -> END\n"))
    assert errors(buffer) == ["rom"]

    buffer.replace("rom", "room")
    buffer.replace("END", "hell")

    assert errors(buffer) == ["hell"]


def test_a_whole_new_text_replaces_the_old(editor, write):
    buffer = editor.open(write("vault.ink", VAULT))

    buffer.rewrite(VAULT.replace("-> vault", "-> valt"))

    assert errors(buffer) == ["valt"]


def test_yaml_is_built_and_checked(editor, write):
    buffer = editor.open(write("ferry.yaml", FERRY))
    assert any("You cross." in each for each in marked(buffer, buffer.checked(), HINT))

    buffer.replace("goto: bench", "goto: bnech")

    assert errors(buffer) == ["bnech"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".github/workflows/ci.yml", "name: CI\non: [push]\njobs:\n  test:\n    steps:\n      - id: one\n"),
        ("compose.yaml", "services:\n  db: {image: postgres\n"),
        ("deploy.yaml", "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n"),
        ("_config.yml", "title: My blog\ndescription: Notes\ntheme: minima\n"),
        ("notes.txt", "-> nowhere"),
    ],
)
def test_another_tools_file_is_left_alone(editor, write, name, text):
    other, story = editor.open(write(name, text)), editor.open(write("story.ink", "-> nowhere"))

    other.replace(text[:2], text[:2] * 2)
    story.replace("nowhere", "anywhere")

    assert errors(story) == ["anywhere"]
    assert other.uri not in editor.diagnostics
    assert [other.ask(each) for each in ("documentSymbol", "codeLens", "semanticTokens/full")] == [None] * 3
    assert other.actions("") is None


def test_like_words_are_told_apart_and_a_choice_is_grey_only_where_its_echo_is_too(editor, write):
    lines = [
        "VAR no = false",
        "{not no: odd}{no: odd} and {no: odd|even}",
        "* (ask) Ask {ask: again|once}",
        "- -> END",
        "Dead,",
        "and buried.",
        "== attic",
        "-> END",
    ]
    found = (buffer := editor.open(write("twins.ink", "\n".join(lines)))).checked()

    grey = sorted(buffer.offsets(each["range"]) for each in found if each["severity"] == HINT)
    assert [buffer.position(start) for start, _ in grey[:2]] == [buffer.at("{no: |odd}"), buffer.at("and {no: |odd")]
    assert [buffer.text[start:end] for start, end in grey] == ["odd", "odd", "Dead,", "and buried."]
    warned = sorted(buffer.offsets(each["range"]) for each in found if each["severity"] == WARNING)
    assert warned[:2] == [grey[0], grey[2]]
    assert [buffer.text[start:end] for start, end in warned[2:]] == ["attic"]


def test_yaml_is_grey_in_the_right_place_and_not_where_an_alias_shows_it(editor, write):
    source = """\
id: twice
title: Twice
variables: {gold: 0}
scenes:
  a:
    text: &words "\\"Caf\\u00e9\\"\\n{gold > 0: rich|poor}, {gold > 5: vast}."
    choices:
      win: &win {text: Win, goto: end, if: gold > 0}
      earn: {text: Earn, goto: b, do: gold += 1}
  b: {text: *words, choices: {take: *win}}
  end: {text: Done., ending: win}
"""
    buffer = editor.open(write("twice.yaml", source))
    assert sorted(marked(buffer, buffer.checked(), HINT)) == ["vast", "win"]


def test_a_story_with_no_choice_yet_has_nothing_wrong(editor, write):
    assert editor.open(write("new.ink", "Once upon a time.\n")).checked() == []
