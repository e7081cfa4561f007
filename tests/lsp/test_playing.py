"""Play from here, and what is left running afterwards."""

import subprocess
import sys

import httpx2
import psutil
import pytest

from tests.lsp.editor import PATIENCE, Editor, Refusal
from tests.lsp.stories import CELLAR, MAIN, VAULT
from tests.server.process import wait_until

TRAP = "-> hall\n=== hall\n+ [Leave] -> END\n+ [Jump] -> pit\n=== pit\nDark.\n+ [Wait] -> pit\n"


def destination(url):
    origin, _, ticket = url.partition("/#play=")
    assert origin.startswith("http://127.0.0.1:")
    reply = httpx2.post(f"{origin}/v1/desk/redeem", json={"ticket": ticket}, trust_env=False, timeout=PATIENCE)
    return reply.json()["destination"]["target"]


def told(editor, command):
    editor.ask("workspace/executeCommand", command)
    return editor.said("window/showMessage")[-1]["message"]


def have_ended(processes):
    def is_running(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    wait_until(lambda: not any(map(is_running, processes)))
    return True


def test_each_knot_and_stitch_has_a_lens(editor, write):
    buffer = editor.open(write("vault.ink", VAULT))

    found = [each for each in buffer.ask("codeLens") if each["command"]["title"] == "Play from here"]

    assert [buffer.under(each["range"]) for each in found] == ["hall", "vault", "street", "corner"]


def test_neither_unsaved_nor_broken_text_plays_an_older_version(editor, write):
    main, cellar = editor.open(write("main.ink", MAIN)), editor.open(write("parts/cellar.ink", CELLAR))
    (action,) = main.actions("Down", only=["source"])

    cellar.replace("END", "NED")
    assert told(editor, action["command"]).startswith("Save cellar.ink first")
    cellar.save()
    assert told(editor, action["command"]).startswith("main.ink does not build, so it can't be played. cellar.ink:4")

    assert not editor.said("window/showDocument")


@pytest.mark.parametrize("arguments", [None, [], ["file:///a.ink"], [3, 3], ["http://a", 1], ["file:///a.ink", -1]])
def test_the_command_refuses_other_arguments(editor, arguments):
    with pytest.raises(Refusal, match="takes a file's URI and a line"):
        editor.ask("workspace/executeCommand", {"command": "fateline.play", "arguments": arguments})


@pytest.mark.slow
def test_a_line_and_a_finding_open_in_the_browser_and_nothing_outlives_a_killed_server(write):
    path = write("trap.ink", TRAP)
    with Editor() as editor:
        buffer = editor.open(path)
        trap = next(each for each in buffer.checked() if each["severity"] == 1)
        witness, line = buffer.ask("codeAction", range=trap["range"], context={"diagnostics": [trap]})

        for action in (witness, line):
            editor.ask("workspace/executeCommand", action["command"])

        pages = editor.said("window/showDocument")
        assert all(each["external"] for each in pages)
        place = {"file": str(path), "line": trap["range"]["start"]["line"] + 1}
        assert [destination(each["uri"]) for each in pages] == ["trap:1", place]
        children = psutil.Process(editor.process.pid).children(recursive=True)
        assert len(children) >= 3
        editor.process.kill()
        assert have_ended(children)


@pytest.mark.slow
def test_an_editor_that_opens_no_pages_is_told_the_address_and_its_exit_ends_everything(write):
    path = write("trap.ink", TRAP)
    with Editor(capabilities={}) as editor:
        message = told(editor, editor.open(path).actions("Dark")[-1]["command"])
        assert destination(message.removeprefix("To play, open ")) == {"file": str(path), "line": 6}
        children = psutil.Process(editor.process.pid).children(recursive=True)

        editor.ask("shutdown", None)
        editor.tell("exit", None)

        assert editor.process.wait(PATIENCE) == 0
        assert have_ended(children)
        assert editor.log == ""


@pytest.mark.slow
@pytest.mark.parametrize("how", ["its pipe closes", "its process ends"])
def test_the_server_ends_with_an_editor_that_says_nothing(write, how):
    waiting = [sys.executable, "-c", "import sys; sys.stdin.read()"]
    with subprocess.Popen(waiting, stdin=subprocess.PIPE) as parent, Editor(process_id=parent.pid) as editor:
        editor.open(write("vault.ink", VAULT)).built()
        children = psutil.Process(editor.process.pid).children(recursive=True)

        (editor.process if how == "its pipe closes" else parent).stdin.close()

        assert editor.process.wait(PATIENCE) == 1
        assert have_ended(children)
        assert editor.log == ""


@pytest.mark.slow
def test_workers_that_die_are_replaced(editor, write):
    buffer = editor.open(write("vault.ink", VAULT))
    buffer.verdict()
    workers = psutil.Process(editor.process.pid).children()
    for each in workers:
        each.kill()
    assert have_ended(workers)

    buffer.replace("+= 2", "+= 9")

    assert buffer.verdict()["state"] == "passed"
