"""Typing and deleting at random through real stories. The editor's own copy of the text is the oracle."""

import random
import shutil

import pytest

from fateline.authoring import build
from fateline.content.bundled import bundled_games
from fateline.core.findings import ContentError
from tests.lsp.editor import path_of

PIECES = [
    *"{}[]()|:#~*+-=<>\"'\\/.,&!?% \t\né😀\u2028",
    *("->", "<-", "->->", "===", "/*", "*/", "//", "\n\n", "\n  ", "e\u0301", "- ", ": "),
    *("\nVAR ", "\nLIST ", "\nINCLUDE ", "\n=== function ", "~ temp ", "# was: ", "goto: ", "if: "),
]
AT_A_PLACE = ("completion", "definition", "documentHighlight", "prepareRename", "references")
OF_THE_WHOLE = ("documentSymbol", "foldingRange", "semanticTokens/full", "codeLens")


def ranges_in(answer, uri, own):
    if isinstance(answer, list):
        for each in answer:
            yield from ranges_in(each, uri, own)
    elif isinstance(answer, dict):
        uri = answer.get("uri") or answer.get("textDocument", {}).get("uri") or uri
        if answer.keys() == {"start", "end"} and uri == own:
            yield answer
        for each in answer.values():
            yield from ranges_in(each, uri, own)


def some_offset(text, chance, near=None):
    offset = chance.randrange(len(text) + 1) if near is None else min(len(text), near + chance.choice([0, 1, 3, 60]))
    return offset - (text[offset - 1 : offset + 1] == "\r\n")


def type_at_random(editor, files, seed, edits):
    chance = random.Random(seed)
    buffers = [editor.open(each) for each in files]
    for step in range(edits):
        buffer = chance.choice(buffers)
        start = some_offset(buffer.text, chance)
        end = max(start, some_offset(buffer.text, chance, start))
        copied = buffer.text[(source := some_offset(buffer.text, chance)) : source + 30].replace("\r", "")
        new = chance.choice(["", copied, *chance.sample(PIECES, 4)])
        buffer.splice((start, end, new))
        at = buffer.position(start + len(new))
        answers = [
            buffer.ask(each, position=at, context={"includeDeclaration": True, "triggerKind": 1}) for each in AT_A_PLACE
        ]
        answers.append(buffer.ask(OF_THE_WHOLE[step % len(OF_THE_WHOLE)]))
        if step % 10 == 9:
            answers.append(found := buffer.built())
            for each in found[:3]:
                answers.append(buffer.ask("codeAction", range=each["range"], context={"diagnostics": [each]}))
            if any(each["severity"] == 1 for each in found):
                answers.append(buffer.ask("hover", position=at))
        for each in ranges_in(answers, buffer.uri, buffer.uri):
            buffer.offsets(each)
    return buffers


def faults_of(main):
    try:
        build(main)
    except ContentError as error:
        return {(each.file, each.message) for each in error.findings}
    return set()


def agrees_with_a_build(editor, main, buffers):
    for buffer in buffers:
        buffer.save()
    expected = {each for each in faults_of(main) if each[0] in {str(path_of(each.uri)) for each in buffers}}

    def shown():
        found = ((buffer, each) for buffer in buffers for each in buffer.built() if each["severity"] == 1)
        return {(str(path_of(buffer.uri)), each["message"]) for buffer, each in found}

    assert expected
    editor.until(lambda: shown() == expected)


@pytest.mark.slow
@pytest.mark.parametrize("game", ["left-luggage", "faithful-rendering"])
def test_a_bundled_game_never_gets_an_error_response(editor, tmp_path, game):
    source = bundled_games()[game]
    main = shutil.copytree(source.parent, tmp_path / game) / source.name

    agrees_with_a_build(editor, main, type_at_random(editor, [main], game, 30))


@pytest.mark.slow
@pytest.mark.parametrize(
    "names",
    [["emoji/LD41 Emoji.ink"], ["not-a-halloween-game/main.ink", "not-a-halloween-game/bob.ink"]],
    ids=lambda names: names[0],
)
def test_a_published_game_never_gets_an_error_response(editor, shared, tmp_path, names):
    folder = names[0].partition("/")[0]
    shutil.copytree(shared / "conformance/ink/stories" / folder, tmp_path / folder, copy_function=shutil.copyfile)
    (tmp_path / folder).chmod(0o755)
    files = [tmp_path / each for each in names]

    agrees_with_a_build(editor, files[0], type_at_random(editor, files, folder, 60))
