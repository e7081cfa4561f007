"""The page shows a table's roles, links and closing as they are."""

from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.browsers import has_toasted
from tests.web.support import ask, joined, say
from tests.web.test_seating import STORY, people


def test_a_role_is_shown_once_it_is_changed_and_a_demotion_withdraws_the_link(play, tabs, site):
    tabs.expecting("404|409")
    page, bo = play(STORY), site.guest("Bo")
    invites = f"{site.url}/v1{urlsplit(page.url).path}/invites"
    for _ in range(2):
        with page.expect_response(invites):
            page.get_by_role("button", name="Invite", exact=True).click()
        page.get_by_role("button", name="To watch").click()
        page.keyboard.press("Escape")
    assert page.request.get(invites).json() == {"invites": []}
    page.get_by_role("button", name="Invite", exact=True).click()
    page.get_by_role("button", name="Make a link").click()
    code = page.get_by_label("Invitation link").input_value().partition("=")[2]
    page.keyboard.press("Escape")
    bo.post("/invites/accept", code=code)

    refusal = {"error": {"code": "fixed_role", "message": "Not now.", "retryable": False}, "snapshot": None}
    page.route("**/members/*", lambda route: route.fulfill(status=409, json=refusal), times=1)
    role = people(page).get_by_label("Role of Bo")
    role.select_option("spectator")
    has_toasted(page, "Not now.")
    expect(role).to_have_value("player")
    role.select_option("spectator")
    has_toasted(page, "it no longer works for anyone")
    expect(role).to_have_value("spectator")
    page.get_by_role("button", name="Invite", exact=True).click()
    expect(page.get_by_role("button", name="Make a link")).to_be_visible()
    assert site.guest().http.post("/invites/accept", json={"code": code}).status_code == 404


def test_chat_waits_for_a_composition_and_a_closed_table_offers_nothing_that_fails(play, tabs, site, axe):
    page = play(STORY)
    bo = joined(tabs(), site, page, "Bo")
    box = bo.get_by_role("textbox", name="Message")
    box.fill("にほん")
    for composing in ({"isComposing": True}, {"keyCode": 229}):
        for key in ("Enter", "Escape"):
            box.dispatch_event("keydown", {"key": key, **composing})
    expect(box).to_have_value("にほん")
    say(bo, "日本")
    expect(page.locator(".said-text")).to_have_text(["日本"])

    people(bo).get_by_role("button", name="Change name").click()
    ask(page, site, f"{urlsplit(page.url).path}/close")
    page.reload()
    for each in (page, bo):
        expect(each.locator(".bar .badge")).to_have_text("Closed")
        expect(each.get_by_role("dialog")).to_have_count(0)
        expect(each.locator("main").get_by_role("button", disabled=False, name="Choose again")).to_have_count(0)
        expect(each.get_by_role("list", name="Choices").get_by_role("button", disabled=False)).to_have_count(0)
        expect(people(each).locator("button, select")).to_have_count(0)
        expect(people(each)).not_to_contain_text("here")
        each.get_by_role("tab", name="Chat").click()
        expect(each.get_by_role("textbox")).to_have_count(0)
    assert axe(bo) == []
