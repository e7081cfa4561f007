"""Everyone at a table is told of an update once, however it comes."""

import json
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browsers import told_of_updates
from tests.commands import run_fateline
from tests.ink.playing import LISTEN
from tests.server.process import Server
from tests.updates.support import HARBOUR, RENAMED, edited, write
from tests.web.support import ask, from_menu, joined, prose, seated
from tests.world.support import FAIRGROUND

WELL = """\
# id: well
EXTERNAL splash()
VAR word = ""
* [Begin]
{begun}
- (top) A well.
~ splash()
+ (dig) [Dig in edition {edition}] -> top
+ [Leave] {{word}} -> END
"""


@pytest.fixture
def serve(tmp_path):
    """Ask for it before `tabs`, so that the server outlasts the pages."""
    with ExitStack() as stack:
        yield lambda *arguments: stack.enter_context(Server(tmp_path, *arguments))


def click(page, label):
    page.get_by_role("list", name="Choices").get_by_role("button", name=label).click()


def test_a_move_a_reload_an_undo_a_load_and_an_ai_each_tell_everyone_once(serve, tabs, tmp_path):
    def well(edition):
        begun = '    ~ word = "hidden-word"' if edition > 1 else ""
        text = WELL.format(edition=edition, begun=begun)
        return write(tmp_path / "well.ink", text if begun else text.replace('VAR word = ""', "").replace("{word}", ""))

    def publish(edition):
        assert run_fateline("publish", well(edition), "--db", server.database).returncode == 0

    def all_see(edition, moves, *times):
        for page, count in zip((ada, bo), times, strict=True):
            expect(page.get_by_role("list", name="Choices")).to_contain_text(f"edition {edition}")
            expect(page.locator(".story-side .eyebrow")).to_have_text(f"Turn {moves + 1}")
            expect(page.locator(".turn")).to_have_count(moves + 1)
            told_of_updates(page, count)

    server = serve(well(1))
    ada, heard = tabs(), []
    ada.add_init_script(LISTEN)
    ada.on("websocket", lambda socket: socket.on("framereceived", lambda frame: heard.append(frame)))
    bo = joined(tabs(), server, seated(ada, server, "well"), "Bo")
    table = urlsplit(ada.url).path
    click(ada, "Begin")
    all_see(1, 1, 0, 0)
    ask(ada, server, f"{table}/save", name="Early")

    publish(2)
    click(bo, "Dig")
    all_see(2, 2, 1, 1)

    publish(3)
    bo.reload()
    all_see(3, 2, 2, 1)
    assert len(ada.evaluate("heard")) == 2, "an update repeats no call"
    bo.reload()
    all_see(3, 2, 2, 0)

    ask(ada, server, f"{table}/save", name="Late")
    click(ada, "Dig")
    all_see(3, 3, 2, 0)
    publish(4)
    ada.keyboard.press("u")
    all_see(4, 2, 3, 1)
    ada.keyboard.press("u")
    all_see(4, 1, 3, 1)

    from_menu(ada, "Save or load")
    expect(ada.get_by_role("dialog").locator("li small")).to_contain_text(["after 2 moves", "after 1 move"])
    ada.get_by_role("button", name="Load Early").click()
    all_see(4, 1, 4, 2)

    robot = server.guest(token=ask(ada, server, f"{table}/tokens", name="Robot")["token"])
    robot.http.put(f"{table}/seats/run")
    robot_sees = robot.snapshot(table)
    publish(5)
    body = {
        "clientId": "c",
        "sceneSeq": robot_sees["sceneSeq"],
        "actionId": robot_sees["scene"]["actions"][0]["id"],
        "run": "run",
    }
    heard.append(json.dumps(robot.post(f"{table}/actions", **body)))
    all_see(5, 2, 5, 3)

    late = joined(tabs(), server, ada, "Cyd")
    expect(prose(late)).to_contain_text("A well.")
    told_of_updates(late, 0)

    heard += [json.dumps(robot.get(f"{table}/{part}")) for part in ("bootstrap", "history", "story", "strings")]
    assert "hidden-word" not in "".join(heard)
    click(ada, "Leave")
    expect(prose(ada)).to_contain_text("hidden-word")


def test_a_tick_of_the_clock_tells_its_driver_and_everyone_else(serve, tabs, tmp_path):
    text = FAIRGROUND.read_text(encoding="utf-8")
    source = write(tmp_path / "fairground.yaml", text)
    server = serve(source)
    ada = seated(tabs(), server, "fairground")
    bo = joined(tabs(), server, ada, "Bo")
    bo.locator("main.screen > *").wait_for()
    write(source, edited(text, {"title: ": "title: New "}))
    assert run_fateline("publish", source, "--db", server.database).returncode == 0
    table = urlsplit(ada.url).path
    ask(ada, server, f"{table}/clock", clockId="clock", speed=1)
    for _ in range(3):
        assert ask(ada, server, f"{table}/ticks", clockId="clock", ticks=1)["ok"]
    for page in (ada, bo):
        expect(page.get_by_role("heading", level=1)).to_contain_text("New ")
        told_of_updates(page, 1)


def test_under_watch_a_table_that_no_page_shows_follows_an_edit_that_would_pin_it(serve, tabs, tmp_path):
    source = write(tmp_path / "harbour.yaml", HARBOUR)
    server = serve(source, "--watch")
    page = seated(tabs(), server, "harbour")
    click(page, "Carry crates")
    expect(page.locator(".turn")).to_have_count(2)
    table = page.url
    page.goto(server.url)
    write(source, edited(HARBOUR, RENAMED | {"wram": "warm", "The Harbour": "New Harbour"}))
    expect(page.get_by_role("heading", level=3)).to_have_text("New Harbour")
    page.goto(table)
    click(page, "Go inside")
    expect(prose(page)).to_contain_text("warm")
    told_of_updates(page, 0)
