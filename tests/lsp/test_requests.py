"""Finding one's way about a story, and changing it."""

import pytest

from tests.lsp.editor import Editor, Refusal
from tests.lsp.stories import CELLAR, FERRY, MAIN, VAULT, errors
from tests.support import ROOT


@pytest.fixture
def vault(editor, write):
    return editor.open(write("vault.ink", VAULT))


def lines(found):
    return [each["range"]["start"]["line"] for each in found]


def coloured(buffer, data):
    names = buffer.editor.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"]
    line = start = 0
    for n in range(0, len(data), 5):
        down, along, length, kind, _ = data[n : n + 5]
        line, start = line + down, along if down else start + along
        ends = {"start": {"line": line, "character": start}, "end": {"line": line, "character": start + length}}
        yield buffer.under(ends), names[kind]


def test_each_part_of_a_divert_leads_to_its_own_declaration(vault):
    assert lines(vault.ask("definition", "str|eet.corner")) == [vault.at("=== street")["line"]]
    assert lines(vault.ask("definition", "street.corner|")) == [vault.at("= corner")["line"]]
    assert vault.ask("definition", "It ra|ins") is None


def test_an_include_leads_to_its_file(editor, write):
    cellar = write("parts/cellar.ink", CELLAR)

    (found,) = editor.open(write("main.ink", MAIN)).ask("definition", "parts/cel|lar")

    assert found["uri"] == cellar.as_uri()


def test_references_and_highlights_find_every_use_and_no_prose(vault):
    uses = vault.ask("references", "VAR co|ins", context={"includeDeclaration": False})
    highlights = vault.ask("documentHighlight", "{co|ins}")

    assert [vault.under(each["range"]) for each in uses] == ["coins"] * 4
    assert sorted(zip(lines(highlights), (each["kind"] for each in highlights), strict=True)) == [
        (1, 3),
        (5, 2),
        (7, 3),
        (9, 2),
        (10, 2),
    ]


def test_the_outline_nests_and_folds_stop_at_the_last_written_line(vault):
    outline = {each["name"]: [child["name"] for child in each["children"]] for each in vault.ask("documentSymbol")}

    assert outline == {"coins": [], "hall": [], "vault": [], "street": ["corner"]}
    assert {"startLine": 12, "endLine": 14} in vault.ask("foldingRange")


def test_colours_fall_on_their_words_after_an_emoji(vault):
    line = {"start": vault.at("A hall"), "end": vault.at(" in it")}

    whole = list(coloured(vault, vault.ask("semanticTokens/full")["data"]))
    part = list(coloured(vault, vault.ask("semanticTokens/range", range=line)["data"]))

    assert {("// Coins in the purse.", "comment"), ("VAR", "keyword"), ("vault", "namespace")} <= set(whole)
    assert [each for each in part if each[1] != "operator"] == [("coins", "variable"), ("5", "number")]


def test_completion_replaces_what_was_typed_while_the_text_is_broken(vault):
    vault.replace("It rains.", "It {rains\n😀 -> va")

    (item,) = (each for each in vault.ask("completion", "😀 -> va|") if each["label"] == "vault")

    assert vault.under(item["textEdit"]["range"]) == "va"
    assert vault.ask("completion", "Gold, |") == []


def test_a_hover_gives_the_values_on_that_line_and_a_way_to_a_knot(vault):
    vault.verdict()

    assert "before: 0  \nafter: 2" in vault.hover("~ co|ins")
    assert "Values here: 0 or 2" in vault.hover("{co|ins}")
    assert "read 3 times, set once" in vault.hover("{co|ins}")
    assert "Leave with" in vault.hover("= cor|ner", "One way here")
    assert "One way here" not in vault.hover("=== va|ult")


def test_a_hover_never_gives_the_values_of_an_earlier_text(vault):
    vault.verdict()

    vault.replace("+= 2", "+= 3")
    assert "0 or 3" in vault.hover("{co|ins}")
    vault.replace("-> vault", "-> valt")
    assert "does not build" in vault.hover("{co|ins}")


def test_an_authors_words_in_a_hover_are_not_markdown(editor, write):
    buffer = editor.open(write("a.ink", '// ![x](y) <b>*z*\nCONST a = "```"\n{a}'))

    hover = buffer.ask("hover", "{|a}")["contents"]["value"]

    assert hover.startswith('````\nCONST a = "```"\n````')
    assert hover.endswith(r"!\[x\](y) \<b\>\*z\*")


def test_a_rename_changes_open_and_closed_files_in_their_own_line_endings(editor, write):
    cellar = write("parts/cellar.ink", "\ufeff" + CELLAR.replace("\n", "\r\n"))
    main = editor.open(write("main.ink", MAIN))
    assert main.ask("prepareRename", "-> cel|lar")["placeholder"] == "cellar"

    editor.apply(main.ask("rename", "-> cel|lar", newName="crypt"))
    main.save()

    assert main.text == MAIN.replace("-> cellar", "-> crypt")
    assert cellar.read_bytes().startswith(b"=== crypt ===\r\n# was: cellar\r\n~ lamp")
    editor.until(lambda: not errors(main))


def test_a_rename_takes_a_closed_file_as_it_is_now(editor, write):
    cellar = write("parts/cellar.ink", CELLAR)
    main = editor.open(write("main.ink", MAIN))
    main.built()
    write("parts/cellar.ink", "// Damp.\n" + CELLAR)

    editor.apply(main.ask("rename", "lamp", newName="torch"))

    assert cellar.read_text() == "// Damp.\n" + CELLAR.replace("lamp", "torch")


@pytest.mark.parametrize(("marked", "name"), [("=== va|ult", "hall"), ("=== va|ult", "two words"), ("Go|ld", "lead")])
def test_a_rename_that_would_break_the_story_is_refused(vault, marked, name):
    with pytest.raises(Refusal) as refusal:
        vault.ask("rename", marked, newName=name)

    assert refusal.value.args[1] == -32803
    assert vault.ask("prepareRename", "Go|ld") is None


def test_a_rename_in_yaml_builds(editor, write):
    buffer = editor.open(write("ferry.yaml", FERRY))

    editor.apply(buffer.ask("rename", "goto: be|nch", newName="seat"))

    assert "goto: seat" in buffer.text
    assert "was: bench" in buffer.text
    assert errors(buffer) == []


@pytest.mark.parametrize(
    ("name", "text", "right", "wrong"),
    [("a.ink", VAULT, "-> vault", "-> valt"), ("a.yaml", FERRY, "goto: bench", "goto: bnech")],
    ids=["ink", "yaml"],
)
def test_a_misspelt_name_has_a_quick_fix(editor, write, name, text, right, wrong):
    buffer = editor.open(write(name, text.replace(right, wrong)))
    buffer.built()

    fixes = buffer.actions(wrong, only=["quickfix"])
    editor.apply(fixes[0]["edit"])

    assert fixes[0]["isPreferred"]
    assert {each["kind"] for each in fixes} == {"quickfix"}
    assert buffer.text == text


def test_a_rename_by_hand_has_a_quick_fix(vault):
    vault.built()
    vault.rewrite(VAULT.replace("coins", "pence"))
    (warning,) = (each for each in vault.built() if each["code"] == "undeclared_rename")

    vault.editor.apply(vault.actions("VAR p|ence")[0]["edit"])

    assert "was: coins" in vault.text
    assert warning["code"] not in [each["code"] for each in vault.built()]


@pytest.mark.slow
@pytest.mark.parametrize(("encoding", "units"), [("utf-8", 10), ("utf-32", 6)])
def test_a_plain_editor_is_answered_in_the_forms_and_units_that_it_knows(tmp_path, encoding, units):
    with Editor(capabilities={"general": {"positionEncodings": [encoding]}}) as editor:
        buffer = editor.open(tmp_path / "a.ink", "é😀 -> rom\n=== room\nIn. -> END")
        at = {"line": 0, "character": units}
        assert buffer.built()[0]["range"]["start"] == at

        change = {"range": {"start": at, "end": at | {"character": units + 1}}, "text": "ro"}
        document = {"uri": buffer.uri, "version": 2}
        editor.tell("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})

        assert buffer.ask("hover", position=at)["contents"]["kind"] == "plaintext"
        assert buffer.ask("documentSymbol")[0]["location"]["uri"] == buffer.uri
        assert list(buffer.ask("rename", position=at, newName="hall")) == ["changes"]
        assert not editor.said("window/workDoneProgress/create")


def test_only_a_story_is_offered_for_play_from_a_line(editor, write):
    world = editor.open(
        write("park.yaml", (ROOT / "src/fateline/kinds/world/starters/starter.yaml").read_text("utf-8"))
    )

    assert world.verdict()["state"] == "passed"
    assert world.actions("title") == []
    assert [each["command"]["command"] for each in world.ask("codeLens")] == ["fateline.verdict"]
