"""The author's panel in a real browser."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from fateline.cli.play_from_here import play_from_here
from fateline.content.kinds import known_kinds
from fateline.desk.examination import Place
from fateline.export.client import client_files
from fateline.words.catalogs import Catalogs
from tests.browsers import PHONE, has_toasted
from tests.commands import run_fateline
from tests.server.process import Server, wait_until
from tests.web.support import choose, joined, press, prose, too_wide

STORY = """\
# id: mill # title: The Mill
# stylesheet: mill.css
INCLUDE parts/loft.ink
LIST bag = rope, lamp
VAR has_key = false
VAR motto = "<b>Grind</b> on"
{filler}
-> yard
=== yard
The yard is empty.
The wheel turns.
* [Take the rope]
    ~ bag += rope
    -> yard
* {{has_key}} [Unlock the store]
    Sacks. -> END
+ {{bag ? rope}} [Climb] -> loft
""".format(filler="\n".join(f"VAR sack_{number} = {number}" for number in range(300)))
LOFT = """\
=== loft
~ temp rungs = 9
Dust hangs in the light.
* [Jump] -> END
"""
CAVE = """\
id: cave
title: Cave
module: {}
scenes:
  mouth: {text: Dark., choices: {out: {text: Go out., goto: exit}}}
  exit: {text: Daylight., ending: neutral}
"""
PORT = """\
id: port
title: Port
includes:
  one: {file: _cave.yaml, exits: {exit: two}}
  two: {file: _cave.yaml, exits: {exit: sea}}
scenes:
  quay: {text: A quay., goto: one}
  sea: {text: Blue., ending: win}
"""
STYLESHEET = "*, aside, .desk, button, body, :root { color: lime !important; letter-spacing: 3px !important }"


def line_of(text):
    return 1 + next(number for number, line in enumerate(STORY.split("\n")) if text in line)


@pytest.fixture(scope="module")
def mill(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my tales")
    (folder / "parts").mkdir()
    for name, text in {"mill.ink": STORY, "parts/loft.ink": LOFT, "mill.css": STYLESHEET}.items():
        (folder / name).write_text(text, encoding="utf-8")
    with Server(tmp_path_factory.mktemp("server"), folder / "mill.ink", "--watch") as server:
        yield server, folder / "mill.ink"


@pytest.fixture
def author(tabs, mill):
    page = tabs(mill[0].authors_url)
    expect(prose(page)).to_contain_text("The yard is empty.")
    return page


def panel(page):
    return page.get_by_role("complementary", name="Author’s panel")


def tab(page, name):
    panel(page).get_by_role("tab", name=name).click()


def chosen_line(page):
    return panel(page).get_by_role("listbox", name="Lines").get_by_role("option", selected=True)


def rows(page, title):
    return panel(page).get_by_role("table", name=title, exact=True).get_by_role("row")


def overlap(page):
    story, desk = page.locator(".table").bounding_box(), panel(page).bounding_box()
    return min(story["x"] + story["width"] - desk["x"], story["y"] + story["height"] - desk["y"]) > 1


def test_the_printed_address_opens_the_story_with_its_variables_and_leaves_no_key(author, mill, axe):
    server, page = mill[0], author
    assert re.fullmatch(rf"{server.url}/tables/[\w-]+", page.url)
    assert server.authors_url.partition("=")[2] not in page.content() + str(page.context.cookies())
    tab(page, "Variables")
    expect(rows(page, "Variables").filter(has_text="motto")).to_contain_text("<b>Grind</b> on")
    choose(page, "Take the rope")
    expect(rows(page, "Changed by the last move")).to_have_text(["bag() → (rope)"])
    choose(page, "Climb")
    expect(rows(page, "Temporary")).to_have_text(["rungs in loft9"])
    page.get_by_role("searchbox").fill("SACK_299")
    expect(rows(page, "Variables")).to_have_text(["sack_299299"])
    expect(prose(page).locator("p")).to_have_css("color", "rgb(0, 255, 0)")
    styled = "(all) => all.filter((each) => getComputedStyle(each).letterSpacing === '3px').length"
    assert panel(page).locator("*").evaluate_all(styled) == 0
    assert [each for each in axe(page) if "desk" in each] == []

    table = page.url
    page.goto(server.authors_url)
    expect(prose(page)).to_have_text("Dust hangs in the light.")
    assert page.url == table


def test_a_click_shows_a_lines_source_and_links_to_the_chosen_editor(author, mill):
    page, source = author, mill[1]
    path = source.as_uri().removeprefix("file://")
    expect(panel(page).get_by_role("tab", name="Check")).to_have_accessible_name("Check 1 finding")
    page.get_by_text("The wheel turns.").click()
    expect(chosen_line(page)).to_have_text(f"{line_of('The wheel')}The wheel turns.")
    link = page.get_by_role("link", name="Open in editor")
    expect(link).to_have_attribute("href", f"vscode://file{path}:{line_of('The wheel')}:1")
    press(page, "Source of choice 1")
    expect(chosen_line(page)).to_contain_text("* [Take the rope]")
    choose(page, "Take the rope")
    choose(page, "Climb")
    prose(page).get_by_text("Dust").click()
    expect(chosen_line(page)).to_have_text("3Dust hangs in the light.")
    page.locator(".chosen").get_by_text("Climb").click()
    expect(chosen_line(page)).to_contain_text("[Climb] -> loft")

    press(page, "Panel settings")
    page.get_by_role("dialog").get_by_label("Editor").select_option(label="Another…")
    page.get_by_label("Address").fill("mine://{line}{path}")
    page.keyboard.press("Escape")
    expect(link).to_have_attribute("href", f"mine://{line_of('[Climb]')}{path}")


def test_a_finding_and_a_knot_are_played_to_by_a_route_that_can_be_undone(author, axe):
    page = author
    finding = panel(page).get_by_role("list", name="Findings").locator("> li")
    expect(finding).to_contain_text([f"mill.ink:{line_of('Unlock')}"])
    press(finding, "Play to here")
    expect(panel(page).get_by_role("status")).to_contain_text("has_key")

    page.get_by_label("Play from").fill("lift")
    page.keyboard.press("Enter")
    expect(panel(page).get_by_role("status")).to_contain_text("Can’t play from lift.")
    page.get_by_label("Play from").fill("loft")
    page.keyboard.press("Enter")
    page.get_by_text("Played to loft, by 2 choices").click()
    expect(page.get_by_role("list", name="Route").get_by_role("listitem")).to_have_text(["Take the rope", "Climb"])
    expect(page.locator(".prose")).to_contain_text(["The yard", "The yard", "Dust"])
    assert [each for each in axe(page) if "desk" in each] == []
    press(page.locator(".turn.current"), "Choose again")
    expect(page.locator(".prose")).to_have_count(2)
    expect(panel(page).get_by_role("status")).to_be_empty()


def test_the_map_marks_where_play_is_and_plays_from_a_knot(author):
    page, desk = author, panel(author)
    tab(page, "Map")
    here = desk.locator('[aria-current="location"]')
    expect(here).to_contain_text("yard")
    desk.get_by_role("button", name=re.compile("^loft, ")).click()
    press(desk, "Play from here")
    expect(prose(page)).to_have_text("Dust hangs in the light.")
    expect(here).to_contain_text("loft")
    assert not overlap(page)
    desk.get_by_role("button", name="Source", exact=True).click()
    expect(chosen_line(page)).to_have_text("1=== loft")
    tab(page, "Map")
    press(desk, "Figures")
    expect(desk.get_by_role("tabpanel")).to_contain_text(re.compile("shortest", re.IGNORECASE))


def test_a_scene_of_a_module_that_is_included_twice_is_played_to_in_the_right_copy(tabs, tmp_path):
    (tmp_path / "_cave.yaml").write_text(CAVE, encoding="utf-8")
    (source := tmp_path / "port.yaml").write_text(PORT, encoding="utf-8")
    with Server(tmp_path, source, "--watch") as server:
        page = tabs(server.authors_url)
        desk, status = panel(page), panel(page).get_by_role("status")
        for typed, said in {"mouth": "2 places have that name.", "two::mouth": "two::mouth, by 1 choice"}.items():
            page.get_by_label("Play from").fill(typed)
            page.keyboard.press("Enter")
            expect(status).to_contain_text(said)
        choose(page, "Go out")
        tab(page, "Map")
        desk.get_by_role("searchbox").fill("two::exit")
        page.keyboard.press("Enter")
        press(desk, "Play from here")
        expect(status).to_contain_text("two::exit, by 2 choices")
        expect(status).to_contain_text("The game that you left is among your saves.")
        page.close()


def test_a_double_click_opens_a_box_that_its_first_click_has_covered(author):
    page = author
    page.set_viewport_size({"width": 1280, "height": 500})
    tab(page, "Map")
    loft = panel(page).get_by_role("button", name=re.compile("^loft, "))
    loft.hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(panel(page).get_by_role("heading", name="loft")).to_be_visible()
    expect(loft).to_have_attribute("aria-expanded", "true")


def test_it_works_by_keyboard_and_beside_the_story_in_any_window(author, axe):
    page, keys = author, author.keyboard.press
    keys("`")
    expect(panel(page).get_by_role("tab", name="Check")).to_be_focused()
    keys("ArrowRight")
    expect(chosen_line(page)).to_contain_text("=== yard")
    panel(page).get_by_role("button", name="previous line").focus()
    for text in ("[Take the rope]", "The wheel turns.", "The yard is empty."):
        keys("Enter")
        expect(chosen_line(page)).to_contain_text(text)
    page.get_by_label("Lines").focus()
    for key in ("End", "ArrowUp", "Enter", "`"):
        keys(key)
    expect(panel(page).get_by_role("status")).to_contain_text(f"Played to mill.ink:{line_of('[Climb]')}")
    expect(prose(page)).to_be_focused()

    width = panel(page).bounding_box()["width"]
    page.get_by_role("separator", name="Size of the panel").press("ArrowLeft")
    assert (panel(page).bounding_box()["width"] > width, overlap(page), too_wide(page)) == (True, False, [])
    page.set_viewport_size(PHONE)
    assert (overlap(page), too_wide(page), [each for each in axe(page) if "desk" in each]) == (False, [], [])
    press(page, "Hide the panel")
    expect(page.get_by_role("button", name="Author’s panel")).to_be_focused()
    expect(page.get_by_role("button", name="Source of choice")).to_have_count(0)
    assert not overlap(page)


def test_a_save_brings_the_author_faults_and_findings_and_a_guest_nothing(author, tabs, mill):
    (server, source), page, guest, fetched = mill, author, tabs(), []
    guest.on("request", lambda request: fetched.append(request.url))
    guest.on("websocket", lambda socket: fetched.append(socket.url))
    joined(guest, server, page, "Bo")
    expect(prose(guest)).to_contain_text("The yard is empty.")
    try:
        source.write_text(STORY.replace("-> loft", "-> lfot"), encoding="utf-8")
        expect(panel(page).get_by_role("alert")).to_contain_text(f"mill.ink:{line_of('[Climb]')}")
        expect(panel(page).get_by_role("alert").locator("pre")).to_contain_text("[Climb] -> lfot")
        choose(guest, "Take the rope")
        assert "lfot" not in guest.content()

        source.write_text(STORY.replace("has_key = false", "has_key = true"), encoding="utf-8")
        expect(panel(page).get_by_role("alert")).to_be_empty()
        expect(panel(page).get_by_role("tab", name="Check")).to_have_accessible_name("Check no findings")
        expect(guest.get_by_role("button", name="Unlock the store")).to_be_visible()
        assert [url for url in fetched if "desk" in url] == []
        expect(panel(guest)).to_have_count(0)
    finally:
        source.write_text(STORY, encoding="utf-8")
    expect(panel(page).get_by_role("tab", name="Check")).to_have_accessible_name("Check 1 finding")


def test_an_editor_opens_the_panel_at_a_line_and_then_moves_the_open_one(tabs, mill, monkeypatch):
    server, source = mill
    monkeypatch.setenv("XDG_DATA_HOME", str(server.folder / "data"))

    def asked(file, line):
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(asyncio.run, play_from_here(source, Place(str(file), line))).result()

    page = tabs(wait_until(lambda: asked(source.parent / "parts" / "loft.ink", 3)))
    expect(prose(page)).to_have_text("Dust hangs in the light.")
    expect(panel(page).get_by_role("status")).to_contain_text("Played to parts/loft.ink:3")
    assert asked(source, line_of("The wheel")) is None
    expect(page.locator(".prose")).to_have_text(["The yard is empty.The wheel turns."])


def test_a_wrong_key_opens_nothing_and_takes_nothing_away(author, tabs, mill):
    wrong = f"{mill[0].url}/#author=wrong"
    visitor = tabs(wrong)
    has_toasted(visitor, "That is not the author’s key.")
    expect(visitor.get_by_role("heading", level=3)).to_have_text("The Mill")
    assert (visitor.url, panel(visitor).count()) == (f"{mill[0].url}/", 0)
    visitor.evaluate("(url) => location.assign(url)", mill[0].authors_url)
    expect(panel(visitor)).to_be_visible()

    author.goto(wrong)
    expect(prose(author)).to_be_visible()
    press(author, "Panel settings")
    press(author, "Forget the key")
    author.reload()
    expect(prose(author)).to_be_visible()
    expect(panel(author)).to_have_count(0)


def test_another_kind_has_its_faults_and_its_check_through_a_restart(tabs, tmp_path):
    tabs.expecting("WebSocket connection|ERR_CONNECTION")
    source = tmp_path / "life.yaml"
    assert run_fateline("new", source, "--kind", "simulation").returncode == 0
    with Server(tmp_path, source, "--watch") as server:
        page = tabs(server.authors_url)
        page.locator("main.screen > *").wait_for()
        expect(panel(page).get_by_role("tab")).to_have_text([re.compile("Check.*finding"), "Source"])
        server.kill()
        expect(panel(page).get_by_role("status")).to_contain_text("The server has stopped.")
        server.start()
        source.write_text(source.read_text(encoding="utf-8") + "\ncolour: blue\n", encoding="utf-8")
        expect(panel(page).get_by_role("alert")).to_contain_text("colour: blue")


def test_a_story_that_starts_broken_opens_as_soon_as_it_is_mended(tabs, tmp_path):
    (source := tmp_path / "tale.ink").write_text("Once. -> uppon\n=== upon\nA time. -> END\n", encoding="utf-8")
    with Server(tmp_path, source, "--watch") as server:
        page = tabs(server.authors_url)
        expect(panel(page).get_by_role("alert")).to_contain_text('Did you mean "upon"?')
        source.write_text(source.read_text(encoding="utf-8").replace("uppon", "upon"), encoding="utf-8")
        expect(prose(page)).to_contain_text("A time.")
        page.close()


def test_an_export_has_nothing_of_the_panel():
    for kind in known_kinds().values():
        assert [name for name in client_files(kind, Catalogs()) if "desk" in name] == []
