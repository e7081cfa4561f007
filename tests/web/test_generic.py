"""The screen of a kind that has none of its own. The bundled kinds stand in for one, with their screens taken away."""

import re

import pytest
from playwright.sync_api import expect

from tests.browsers import PHONE, has_toasted
from tests.web.support import ask, joined, seated, too_wide


@pytest.fixture
def generic(tabs):
    """`generic()` is a page that gets the generic screen for every kind."""

    def without_screens(route):
        reply = route.fetch()
        route.fulfill(response=reply, body=re.sub(r"kinds/\w+/web/index", "web/generic/index", reply.text()))

    def opened(**options):
        page = tabs(**options)
        page.route("**/kinds.js", without_screens)
        return page

    return opened


def action(page, name):
    return page.get_by_role("list", name="Actions").get_by_role("button", name=name)


def detail(page, label):
    return page.locator(f'.card > dl > div:has(> dt:text-is("{label}")) > dd')


def test_an_action_takes_typed_parameters_and_a_clock_runs(generic, tabs, site):
    tabs.expecting("409.*/ticks")
    page = seated(generic(viewport=PHONE), site, "sunny-intervals")
    box, advance = page.get_by_label("Parameters"), page.get_by_role("list", name="Actions").get_by_role("button").last
    box.fill("three ticks")
    advance.click()
    has_toasted(page, "Write each parameter as name=value.")
    box.fill("ticks=3")
    advance.click()
    expect(detail(page, "Tick")).to_have_text("3")
    expect(box).to_have_value("")
    assert too_wide(page) == []
    page.get_by_role("group", name="Clock").get_by_role("button", name="Fast").click()
    expect(detail(page, "Tick")).not_to_have_text("3")


def test_a_game_is_played_by_keyboard_while_a_spectator_watches_and_its_end_is_shown(generic, site):
    page = seated(generic(), site, "telling-the-bees")
    watcher = joined(generic(), site, page, "Bo", "spectator")
    expect(action(watcher, "mean the bees")).to_be_disabled()
    expect(watcher.get_by_label("Parameters")).to_have_count(0)
    expect(page.get_by_role("group", name="Clock")).to_have_count(0)
    action(page, "mean the bees").press("Enter")
    expect(page.locator(".generic-text")).to_be_focused()
    page.get_by_role("list", name="Actions").get_by_role("textbox").fill("Zoë")
    page.keyboard.press("Enter")
    expect(watcher.locator(".generic-text")).to_contain_text(re.compile("Zoë", re.IGNORECASE))
    watcher.close()

    table = page.url.replace("/tables/", "/v1/tables/")
    while (snapshot := page.request.get(f"{table}/bootstrap").json()["snapshot"])["scene"]["status"] == "active":
        chosen = next(each for each in snapshot["scene"]["actions"] if each["available"])
        move = {"clientId": str(snapshot["sceneSeq"]), "sceneSeq": snapshot["sceneSeq"], "actionId": chosen["id"]}
        assert ask(page, site, f"{table.partition('/v1')[2]}/actions", **move)["ok"]
    expect(page.get_by_role("heading", name="The End")).to_be_visible()
    page.get_by_role("button", name="Play again").press("Enter")
    expect(action(page, "mean the bees")).to_be_enabled()
