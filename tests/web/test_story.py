"""The shelf and the story player, on the bundled games."""

import itertools
import re

from playwright.sync_api import expect

from tests.browsers import PHONE, has_toasted
from tests.web.support import choose, from_menu, prose, too_wide


def tab_to(page, target):
    for _ in range(12):
        page.keyboard.press("Tab")
        if target.evaluate("each => each === document.activeElement"):
            return
    raise AssertionError("Tab does not reach it.")


def test_a_story_is_played_from_the_shelf_to_its_end_by_keyboard_with_the_focus_on_the_new_text(tabs, site, axe):
    page = tabs(site.url)
    start = page.get_by_role("button", name="Play A Faithful Rendering")
    start.wait_for()
    assert axe(page) == []
    tab_to(page, start)
    page.keyboard.press("Enter")
    for turn in itertools.count():
        text = page.locator(f'.turn.current[data-turn="{turn}"] .prose')
        expect(text).to_be_focused()
        expect(text.locator("p").first).to_be_in_viewport()
        if page.locator(".the-end").count():
            break
        if turn == 2:
            assert axe(page) == []
        first = page.locator('.choice[aria-disabled="false"]').first
        if turn % 2:
            tab_to(page, first)
            page.keyboard.press("Enter")
        else:
            page.keyboard.press(first.get_attribute("aria-keyshortcuts"))
    assert turn > 5
    expect(page.locator(".the-end")).to_contain_text(re.compile(r"The End.*1 of \d+ endings"))
    assert axe(page) == []
    tab_to(page, page.get_by_role("button", name="Back to the shelf"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("article").filter(has_text="A Faithful Rendering")).to_contain_text(re.compile("1 of"))
    expect(page.get_by_role("heading", level=1)).to_be_focused()


def test_the_timeline_goes_back_and_branches(play):
    page = play("faithful-rendering")
    for label in ("Ask what happens", "Swear, and mean it", "word for word"):
        choose(page, label)
    steps = page.get_by_role("navigation", name="Timeline").get_by_role("listitem")
    steps.first.get_by_role("button").click()
    expect(page.locator(".turn.opening .prose")).to_be_focused()
    page.keyboard.press("u")
    expect(steps).to_have_count(3)
    steps.nth(1).get_by_role("button", name="Choose again").click()
    expect(page.get_by_role("dialog")).to_contain_text("your last 2 choices")
    page.keyboard.press("Enter")
    expect(steps).to_have_count(1)
    expect(prose(page)).to_be_focused()
    page.get_by_role("button", name="Swear in Vessine").dblclick(delay=60)
    expect(steps).to_have_text([re.compile("beginning"), re.compile("Vessine")])
    page.reload()
    expect(steps).to_have_count(2)


def test_on_a_phone_a_name_is_typed_and_a_game_is_saved_continued_and_loaded(play, axe):
    page = play("telling-the-bees", viewport=PHONE)
    choose(page, "mean the bees")
    page.keyboard.press("1")
    page.keyboard.type("Zoë 2")
    page.keyboard.press("Enter")
    expect(prose(page)).to_contain_text(re.compile("Zoë 2", re.IGNORECASE))
    assert (too_wide(page), axe(page)) == ([], [])
    from_menu(page, "Save or load")
    page.get_by_label("Name of a new save").fill("Knocked")
    page.keyboard.press("Enter")
    has_toasted(page, "Saved.")
    from_menu(page, "Start again")
    page.get_by_role("dialog").get_by_role("button", name="Start again").click()
    expect(page.locator(".turn")).to_have_count(1)
    from_menu(page, "Save or load")
    page.get_by_role("button", name="Load Knocked").click()
    expect(page.locator(".turn")).to_have_count(3)
    table = page.url

    page.get_by_role("link", name="Back to the shelf").click()
    page.get_by_role("button", name="Continue Telling the Bees").click()
    expect(page.locator(".turn")).to_have_count(3)
    assert page.url == table
    page.go_back()
    page.get_by_role("button", name="Saves and achievements of Telling the Bees").click()
    assert too_wide(page) == []
    page.get_by_role("button", name="Delete Knocked").click()
    page.get_by_role("button", name="Delete", exact=True).click()
    expect(page.get_by_role("dialog")).to_contain_text("No saves yet")


def test_a_solo_backend_under_a_sub_path_shows_no_company_and_routes_by_hash(tabs, site):
    page = tabs(f"{site.url}/static/web/catalog.html?only=none")
    page.evaluate("""async () => {
        const [{ start }, ports, { serverBackend }] = await Promise.all(
            ["./app.js", "./transport/browser.js", "./transport/server.js"].map((path) => import(path)));
        await serverBackend.request("create_guest", { body: {} });
        document.querySelector("main").remove();
        await start(document.body, {
            backend: { ...serverBackend, solo: true },
            navigation: ports.hashNavigation(window),
            preferences: ports.storedPreferences({ get localStorage() { throw new Error("forbidden") } }),
            timers: ports.realTimers,
        });
    }""")
    company = page.get_by_role("button", name=re.compile("Invite|Chat|People|device|the table"), include_hidden=True)
    assert company.count() == 0
    page.get_by_role("button", name="Play Telling the Bees").click()
    choose(page, "mean the bees")
    assert re.search(r"/static/web/catalog\.html\?only=none#/tables/[\w-]+$", page.url)
    assert company.count() == 0
    from_menu(page, "Settings")
    page.get_by_role("button", name="Dark").click()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    page.go_back()
    expect(page.get_by_role("button", name="Continue Telling the Bees")).to_be_visible()
