"""A world's screen, in Chromium against a real server."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browsers import PHONE, has_toasted
from tests.server.process import Server
from tests.web.support import ask, joined, seated

WIDTH, HEIGHT = 11, 5


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("worlds"), Path(__file__).with_name("lido.yaml")) as server:
        yield server


@pytest.fixture(autouse=True)
def late_ticks(tabs):
    """A tick that is on its way when the clock stops, or changes hands, is refused."""
    tabs.expecting("409.*/ticks")


def view_of(page):
    return page.request.get(page.url.replace("/tables/", "/v1/tables/") + "/bootstrap").json()["snapshot"]["scene"][
        "view"
    ]["kindView"]


def pixel_of(page, x, y):
    """The middle of a cell, while the whole map is on show."""
    box = page.get_by_role("application").bounding_box()
    scale = min(72, box["width"] / (WIDTH + 0.8), box["height"] / (HEIGHT + 0.8))
    across, down = (x + 0.5 - WIDTH / 2) * scale, (y + 0.5 - HEIGHT / 2) * scale
    return box["x"] + box["width"] / 2 + across, box["y"] + box["height"] / 2 + down


def button(page, name):
    return page.locator("main").get_by_role("button", name=name)


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def verdict(page):
    return page.get_by_role("group", name="Placing").get_by_role("status")


def inspector(page):
    return page.get_by_role("region", name="Inspector")


def clock_moves(page):
    day = page.get_by_role("definition").first
    expect(day).not_to_have_text(day.text_content())


def test_a_world_is_won_by_keyboard_across_a_reload(tabs, server, axe):
    page = tabs(server.url)
    button(page, "Play The Lido").click()
    expect(page.get_by_role("heading", name="The Lido", level=1)).to_be_focused()
    press(page, "b Enter")
    expect(verdict(page)).to_have_text("That can't stand on this ground, or face this way.")
    press(page, "r ArrowRight ArrowRight ArrowRight ArrowRight")
    expect(verdict(page)).to_have_text("It can go here.")
    assert axe(page) == []
    press(page, "Enter")
    expect(inspector(page)).to_contain_text("Needs staff")
    assert [view_of(page)["buildings"][1][key] for key in ("x", "y", "rotation")] == [9, 2, 90]
    press(page, "2")
    clock_moves(page)

    page.reload()
    expect(page.get_by_text("Paused")).to_be_visible()
    assert view_of(page)["tick"] > 0
    press(page, "f")
    expect(page.get_by_role("img", name="Cash went from 400.00 to")).to_be_visible()
    press(page, "p Tab Tab Enter")
    expect(inspector(page)).to_be_focused()
    press(page, "Tab Tab Enter")
    expect(inspector(page)).to_contain_text("1 of 1 posted here")
    press(page, "4")
    ending = page.get_by_role("dialog", name="You have won")
    expect(ending).to_contain_text("1 of 1")
    ending.get_by_role("button", name="Play again").press("Enter")
    expect(button(page, re.compile("^Play$"))).to_be_visible()
    expect(ending).to_be_hidden()


def test_a_table_shares_one_clock_and_builds_while_it_runs(tabs, server):
    ada = seated(tabs(), server, "lido")
    ben = joined(tabs(), server, ada, "Ben")
    button(ada, "10 ticks a second").click()
    expect(ben.get_by_text("Ada runs the clock")).to_be_visible()
    clock_moves(ben)

    ben.get_by_role("tab", name="Build").click()
    button(ben, "Kiosk").click()
    ben.mouse.move(*pixel_of(ben, 2, 0))
    expect(verdict(ben)).to_have_text("Something is already there.")
    ben.mouse.click(*pixel_of(ben, 5, 2))
    ada.get_by_role("tab", name="Places").click()
    expect(button(ada, "Kiosk (5, 2)")).to_be_visible()

    button(ben, "25 ticks a second").click()
    expect(ada.get_by_text("Ben runs the clock")).to_be_visible()
    ben.evaluate("performance.now = ((now) => () => now)(performance.now())")  # However slow this test, Ben is quick.
    button(ada, "Pause").click()
    for page in (ada, ben):
        expect(page.get_by_text("Paused")).to_be_visible()
    ben.locator(".world-play").click()
    has_toasted(ben, "Ada paused the clock first.")
    expect(ben.get_by_role("definition").first).to_have_text(ada.get_by_role("definition").first.text_content())

    demotion = {"data": {"role": "spectator"}, "headers": {"Origin": server.url}}
    ben_id = ask(ben, server, "/guests")["me"]["id"]
    assert ada.request.put(ada.url.replace("/tables/", "/v1/tables/") + f"/members/{ben_id}", **demotion).ok
    expect(ben.get_by_text("Watching", exact=True).last).to_be_visible()
    expect(inspector(ben)).to_contain_text("Squash1.50")
    assert [each.get_attribute("aria-label") for each in inspector(ben).get_by_role("button").all()] == [
        "Close the inspector"
    ]


def test_every_order_can_be_given_while_ticks_arrive(tabs, server):
    page = seated(tabs(), server, "lido")
    press(page, "2")
    page.mouse.move(*pixel_of(page, 3, 0))
    page.mouse.down()
    page.mouse.move(*pixel_of(page, 6, 2), steps=2)
    page.mouse.up()
    expect(inspector(page)).to_be_hidden()
    page.mouse.click(*pixel_of(page, 6, 2))
    price = page.get_by_role("textbox", name="Squash")
    price.fill("2,2")
    for _ in range(6):
        clock_moves(page)
    expect(price).to_be_focused()
    press(page, "5 Enter")
    expect(price).to_have_value("2.25")
    price.fill("99")
    press(page, "Enter")
    has_toasted(page, "That price is outside what may be charged.")
    button(page, "Close for now").click(delay=400)
    expect(button(page, re.compile("^Open$"))).to_be_focused()
    press(page, "Enter")
    expect(button(page, "Close for now")).to_be_focused()
    assert view_of(page)["buildings"][0]["pricesCents"] == {"squash": 225}
    button(page, "Demolish").click()
    page.get_by_role("dialog").get_by_role("button", name="Demolish").click()
    expect(inspector(page)).to_be_hidden()

    press(page, "s Enter")
    button(page, "No post").click()
    with page.expect_response("**/actions"):
        page.get_by_role("combobox", name="Zone").select_option("Shore")
    assert view_of(page)["staff"][0]["zoneId"] == "shore"
    button(page, "Fire").click()
    page.get_by_role("dialog").get_by_role("button", name="Fire").click()
    expect(inspector(page)).to_be_hidden()

    press(page, "a")
    expect(page.get_by_role("tabpanel")).to_contain_text("<script>alert(1)</script>")
    button(page, "Dismiss: Letter").click()
    expect(page.get_by_role("tabpanel")).to_contain_text("Letter Over")
    assert [view_of(page)[key] for key in ("buildings", "staff", "alerts")] == [[], [], []]


def test_a_world_is_lost_by_touch_on_a_phone(tabs, server):
    page = seated(tabs(viewport=PHONE, has_touch=True, is_mobile=True), server, "lido")
    page.get_by_role("tab", name="Build").tap()
    expect(page.get_by_role("tabpanel")).to_contain_text("<b>Bold</b> & dear.")
    button(page, "<img src=x onerror=alert(1)>").tap()
    expect(verdict(page)).to_be_visible()
    touches = page.context.new_cdp_session(page)
    # A pinch about cell (3, 2) that doubles the scale, so that the place where (5, 2) was now shows (4, 2).
    (x, y), target = pixel_of(page, 3, 2), pixel_of(page, 5, 2)
    for kind, gap in (("touchStart", 30), ("touchMove", 45), ("touchMove", 60), ("touchEnd", 0)):
        fingers = [{"id": index, "x": x + side * gap, "y": y} for index, side in enumerate((-1, 1)) if gap]
        touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    page.touchscreen.tap(*target)
    button(page, "Build here").tap()
    expect(inspector(page).get_by_role("heading").first).to_have_text("<img src=x onerror=alert(1)>")
    assert [view_of(page)["buildings"][1][key] for key in ("x", "y")] == [4, 2]
    assert page.evaluate("document.querySelector('main').scrollWidth") == PHONE["width"]
    button(page, "One tick").tap()
    expect(page.get_by_role("dialog", name="You have lost: In the red")).to_contain_text("The bank has closed you.")


def test_each_panel_and_inspector_is_accessible_and_the_map_is_drawn(catalog, axe):
    page = catalog("world-graph")
    screens = page.locator(".example-screen")
    colours = """(canvas) => new Set(new Uint32Array(
        canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer)).size"""
    page.wait_for_function(f"() => ({colours})(document.querySelector('.world-map canvas')) > 1000")
    for index, tab in enumerate(("Build", "Alerts")):
        screens.nth(index).get_by_role("tab", name=tab).click()
    assert axe(page) == []
    for index, tab in enumerate(("Places", "Staff", "Funds")):
        screens.nth(index).get_by_role("tab", name=tab).click()
    screens.first.get_by_role("button", name="Tea stall").click()
    assert axe(page) == []

    moves_and_hidden = """async (count) => {
        const { commandsFor } = await import("../kinds/world/web/commands.js");
        const done = [0, 0], act = async () => ++done[0];
        await commandsFor({ act }, null, (alerts) => (done[1] += alerts.length)).dismiss(Array(count).fill({}));
        return done;
    }"""
    assert [page.evaluate(moves_and_hidden, count) for count in (10, 500)] == [[10, 0], [0, 500]]
