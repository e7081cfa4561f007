"""Who a browser is: recovery keys, links to another device, other tabs, and invitations."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browsers import PHONE, has_toasted
from tests.server.process import Server
from tests.support import harbour, write_json
from tests.web.support import (
    ask,
    choose,
    downloaded,
    followed,
    from_account,
    from_menu,
    games,
    joined,
    press,
    prose,
    say,
    seated,
    too_wide,
    upload,
)

NAME = "What should the table call you?"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guests")
    with Server(folder, write_json(folder / "harbour.json", harbour())) as started:
        yield started


def is_on_the_shelf_as(page, name):
    expect(page.locator(".shelf-name")).to_have_text(name)


def link_of(server, name="Ann"):
    """A program that is at a table, that table, and a link that signs a browser in as the program."""
    guest = server.guest(name)
    table = guest.open("harbour")
    return guest, table, server.url + guest.post(f"{table}/grants")["url"]


def use_key(page, key):
    page.get_by_label("Recovery key", exact=True).fill(key)
    page.keyboard.press("Enter")


def test_a_key_is_offered_kept_and_replaced_and_signs_a_browser_in_until_its_guest_is_erased(
    tabs, server, axe, tmp_path
):
    tabs.expecting("401")
    page = tabs(server.url, permissions=["clipboard-read", "clipboard-write"])
    offer = page.get_by_role("button", name="Keep a recovery key")
    expect(page.get_by_role("button", name="Sign in with a key")).to_be_visible()
    expect(offer).to_be_hidden()
    name = page.locator(".shelf-name").inner_text()
    press(page, "Play A Tale")
    choose(page, "Work")
    page.get_by_role("link", name="Back to the shelf").click()
    offer.click()
    old = page.locator(".key-card code").inner_text()
    press(page, "Replace the key")
    page.get_by_role("button", name="Replace", exact=True).click()
    has_toasted(page, "Your key was replaced.")
    press(page, "Copy")
    has_toasted(page, "Copied.")
    key = page.evaluate("navigator.clipboard.readText()")
    assert page.locator(".key-card code").inner_text() == key != old
    text = downloaded(page, page.get_by_role("dialog").get_by_role("button", name="Download")).read_text("utf-8")
    page.keyboard.press("Escape")
    expect(offer).to_be_hidden()

    phone = tabs(server.url, viewport=PHONE)
    press(phone, "Sign in with a key")
    use_key(phone, old)
    expect(phone.get_by_role("dialog").get_by_role("alert")).to_contain_text("not a recovery key")
    (tmp_path / "key.txt").write_text(text, encoding="utf-16", newline="\r\n")
    upload(phone, phone.get_by_role("button", name="Use a key file"), tmp_path / "key.txt")
    press(phone, f"Continue as {name}")
    expect(games(phone)).to_contain_text(["You have 2 coins"])

    other = page.context.new_page()
    other.goto(server.url)
    is_on_the_shelf_as(other, name)
    from_account(page, "Sign out")
    expect(page.locator(".key-card code")).to_have_text(key)
    expect(page.get_by_role("button", name="Sign out")).to_be_disabled()
    page.get_by_label("I have kept this key").check()
    assert axe(page) == []
    press(page, "Sign out")
    expect(other.get_by_role("heading", name="You have been signed out")).to_be_visible()
    press(page, "Sign in with a key")
    use_key(page, f" {key.lower().replace('-', ' ')} ")
    press(page, f"Continue as {name}")
    expect(games(page)).to_have_count(1)
    is_on_the_shelf_as(other, name)

    from_account(page, "Erase everything")
    press(page.get_by_role("dialog", name=f"Erase {name} for good?"), "Erase everything")
    has_toasted(page, f"{name} has been erased.")
    games(phone).get_by_role("button").first.click()
    expect(phone.get_by_role("heading", name="You have been signed out")).to_be_visible()
    press(phone, "Sign in with a key")
    use_key(phone, key)
    expect(phone.get_by_role("dialog").get_by_role("alert")).to_contain_text("not a recovery key")


def test_a_link_asks_first_and_cancelling_keeping_apart_and_merging_all_lose_nothing(tabs, server, axe):
    tabs.expecting("401|404")
    _, table, link = link_of(server, "<b>Ann")
    page = seated(tabs(viewport=PHONE), server, "harbour", name="Bo")
    choose(page, "Work")
    page.goto(link)
    expect(page.get_by_role("listitem")).to_contain_text(["<b>AnnHas 1 game", "BoHas 1 game"])
    expect(page.locator(".notice")).to_contain_text("Merge only if both are you.")
    expect(page.get_by_role("button", name="Merge the two")).to_contain_text("key of Bo then sign in as <b>Ann")
    assert (page.url, too_wide(page), axe(page)) == (server.url + table, [], [])
    press(page, "Cancel")
    is_on_the_shelf_as(page, "Bo")

    page.goto(link)
    press(page, "Keep them apart")
    key = page.locator(".key-card code").inner_text()
    expect(page.get_by_role("button", name="Continue as")).to_be_disabled()
    page.get_by_label("I have kept this key").check()
    press(page, "Continue as <b>Ann")
    expect(prose(page)).to_have_text("The quay. You have 0 coins.")

    page.goto(server.url)
    expect(games(page)).to_contain_text(["You have 0 coins"])
    expect(games(page)).to_have_count(1)
    from_account(page, "Sign in with a key")
    use_key(page, key)
    merge = page.get_by_role("button", name="Merge the two")
    merge.dispatch_event("click", {"detail": 2})  # The end of a double click on what was there before.
    assert merge.get_attribute("aria-disabled") == "false"
    merge.click()
    is_on_the_shelf_as(page, "Bo")
    expect(games(page)).to_have_count(2)


@pytest.mark.parametrize("cookie_arrives", [False, True])
def test_a_merge_whose_reply_is_cut_is_finished_after_a_reload(tabs, server, cookie_arrives):
    tabs.expecting("ERR_CONNECTION_RESET|401")
    ann, _, link = link_of(server)
    page, cuts = seated(tabs(), server, "harbour", name="Bo"), []
    cookies = page.context.cookies()

    def cut(route):
        route.fetch()
        if not cookie_arrives:
            page.context.clear_cookies()
            page.context.add_cookies(cookies)
        route.abort("connectionreset")
        cuts.append(route)

    page.goto(link)
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)  # The page does not get to try again by itself.
    page.route("**/handoff", cut, times=1)
    with page.expect_event("requestfailed"):
        press(page, "Merge the two")
    page.reload()
    page.clock.resume()
    proceed = page.get_by_role("button", name="Continue as Ann")
    expect(proceed.or_(prose(page))).to_be_visible()
    if proceed.count():
        proceed.click()
    choose(page, "Work")
    assert (len(cuts), len(ann.get("/sessions")["games"])) == (1, 2)


def test_other_tabs_follow_and_what_they_had_queued_is_never_sent_as_the_new_guest(tabs, server):
    tabs.expecting("409|401|404|ERR_CONNECTION_RESET")
    ann, table, link = link_of(server)
    page = seated(tabs(), server, "harbour", name="Bo")
    ask(page, server, "/invites/accept", code=ann.post(f"{table}/invites")["code"])
    shared, shelf, other = (page.context.new_page() for _ in range(3))
    shared.goto(server.url + table)
    shelf.goto(server.url)
    held = []
    shared.route(re.compile("/(actions|chat)$"), lambda route: route.continue_() if held[1:] else held.append(route))
    with shared.expect_request("**/actions"):
        press(shared, "Work")
    with shared.expect_request("**/chat"):
        say(shared, "First")
    say(shared, "Queued")
    is_on_the_shelf_as(shelf, "Bo")

    other.goto(link)
    press(other, "Keep them apart")
    other.get_by_label("I have kept this key").check()
    followed(other)
    is_on_the_shelf_as(shelf, "Ann")
    expect(page.get_by_role("heading", name="This browser is now signed in as someone else")).to_be_visible()
    has_toasted(shared, "This browser is now signed in as Ann.")
    for route, ending in zip(held, ("actions", "chat"), strict=True):
        with shared.expect_response(f"**/{ending}") as again:
            route.abort("connectionreset")
        assert again.value.json()["error"]["code"] == "guest_changed"
    say(shared, "As Ann")
    expect(other.locator(".said-text")).to_have_text(["As Ann"])
    assert ann.snapshot(table)["moveCount"] == 0


def test_a_tab_that_missed_the_change_of_guest_is_refused_and_then_follows(tabs, server):
    tabs.expecting("409")
    ann, _, link = link_of(server)
    page = tabs(server.url)
    page.get_by_role("button", name="Play A Tale").wait_for()
    address = urlsplit(link)
    grant = address.fragment.removeprefix("grant=")
    ask(page, server, "/handoff", tableId=address.path.removeprefix("/tables/"), grant=grant)
    press(page, "Play A Tale")
    is_on_the_shelf_as(page, "Ann")
    assert len(ann.get("/sessions")["games"]) == 1


def test_two_servers_on_one_host_name_and_both_names_of_this_machine_each_keep_their_guest(tabs, server, site):
    page = seated(tabs(), server, "harbour", name="Bo")
    seated(page, site, "telling-the-bees", name="Cyd")
    for url, name in {server.url: "Bo", site.url: "Cyd"}.items():
        for address in (url, url.replace("127.0.0.1", "localhost")):
            page.goto(address)
            is_on_the_shelf_as(page, name)
    page.goto(link_of(server)[2].replace("127.0.0.1", "localhost"))
    expect(page.get_by_role("listitem")).to_contain_text(["Ann", "Bo"])


def test_a_dead_invitation_asks_no_name_and_a_good_one_says_whose_it_is_and_explains_a_bad_name(tabs, server, axe):
    tabs.expecting("400|404|409")
    ann, table, _ = link_of(server)
    withdrawn, good = (ann.post(f"{table}/invites", role="spectator", uses=1) for _ in range(2))
    ann.http.delete(f"{table}/invites/{withdrawn['id']}")
    page = tabs(server.url + withdrawn["url"])
    expect(page.get_by_role("heading", name="You could not join")).to_be_visible()

    page.goto(server.url + good["url"])
    expect(page.get_by_role("main")).to_contain_text("Ann invites you to watch “A Tale”.")
    for name, reason in {"  ": "blank", "ANN ": "has that name", "\u200b": "blank"}.items():
        page.get_by_label(NAME).fill(name)
        page.keyboard.press("Enter")
        expect(page.get_by_label(NAME)).to_have_accessible_description(re.compile(reason))
    assert axe(page) == []
    page.keyboard.type("Bo")
    page.keyboard.press("Enter")
    expect(page).to_have_url(server.url + table)
    expect(tabs(server.url + good["url"]).get_by_role("heading", name="You could not join")).to_be_visible()
    page.goto(server.url + good["url"])
    expect(page).to_have_url(server.url + table)

    namesake, theirs, _ = link_of(server, "Bo")
    page.goto(server.url + namesake.post(f"{theirs}/invites")["url"])
    expect(page.get_by_label(NAME)).to_have_accessible_description(re.compile("has that name"))
    page.goto(server.url)
    from_account(page, "Change your name")
    page.get_by_label(NAME).fill("Ann")
    page.keyboard.press("Enter")
    expect(page.get_by_label(NAME)).to_have_accessible_description(re.compile("has that name"))


def test_having_chosen_a_name_is_not_handed_on_to_the_browsers_next_guest(tabs, server):
    ann, table, _ = link_of(server)
    page = tabs(f"{server.url}/static/web/catalog.html?only=none")
    page.evaluate("localStorage.setItem('fateline.named', 'yes')")  # As earlier releases kept it.
    invitation = server.url + ann.post(f"{table}/invites")["url"]
    page.goto(invitation)
    expect(page).to_have_url(server.url + table)
    page.context.clear_cookies()
    page.goto(invitation)
    expect(page.get_by_label(NAME)).to_be_focused()


def test_the_menu_of_a_closed_table_offers_only_what_still_works(tabs, server):
    ada = seated(tabs(), server, "harbour")
    bo = joined(tabs(), server, ada, "Bo")
    ask(ada, server, f"{urlsplit(ada.url).path}/close")
    for page in (ada, bo):
        expect(page.locator("#table-menu button")).to_have_text(["Achievements", "Settings", "Recovery key"])
    expect(ada.locator(".banners")).to_contain_text("still on your shelf")
    expect(bo.locator(".banners")).to_contain_text("has left your shelf")
    from_menu(bo, "Recovery key")
    expect(bo.locator(".key-card code")).not_to_be_empty()
