"""A guest's games and saves: their lists, their files, and what the page says when something is refused."""

import re

import pytest
from playwright.sync_api import expect

from fateline.table.protocol.values import Limits
from tests.browsers import PHONE, has_toasted
from tests.server.process import Server
from tests.support import harbour, write_json
from tests.web.support import ask, choose, downloaded, from_menu, games, joined, press, prose, seated, too_wide, upload


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shelf")
    with Server(folder, write_json(folder / "harbour.json", harbour())) as started:
        yield started


def to_the_shelf(page):
    page.get_by_role("link", name="Back to the shelf").click()


def test_an_unfinished_game_stays_beside_a_later_finished_one_and_each_is_opened_and_deleted(tabs, server, axe):
    tabs.expecting("404")
    page = seated(tabs(), server, "harbour")
    bo = joined(tabs(), server, page, "Bo")
    choose(page, "Work")
    choose(page, "Work")
    page.keyboard.press("u")
    expect(prose(page)).to_contain_text("2 coins")
    to_the_shelf(page)
    press(page, "New game")
    for label in ("Work", "Work", "Sail"):
        choose(page, label)
    to_the_shelf(page)
    expect(games(page)).to_have_text(
        [re.compile(r"A Tale Finished.*Ending: Sailed.*3 moves"), re.compile(r"You have 2 coins.*1 move .*with Bo")]
    )
    expect(page.get_by_role("article")).to_contain_text("Found: Sailed")
    assert axe(page) == []
    press(page, "Saves and achievements")
    expect(page.get_by_role("list", name="Endings found")).to_have_text("Sailed")
    page.keyboard.press("Escape")
    games(page).first.get_by_role("button").first.click()
    expect(page.locator(".the-end")).to_be_visible()
    to_the_shelf(page)
    press(page, "Continue A Tale")
    expect(prose(page)).to_contain_text("2 coins")

    bo.goto(server.url)
    expect(games(bo)).to_contain_text(["Playing at the table of Ada"])
    games(bo).get_by_role("button").first.click()
    expect(prose(bo)).to_contain_text("2 coins")
    to_the_shelf(page)
    press(page, "Delete A Tale, 1 move")
    expect(page.get_by_role("dialog")).to_contain_text("also for Bo")
    press(page.get_by_role("dialog"), "Delete")
    expect(games(page)).to_contain_text(["Finished"])
    expect(games(page)).to_have_count(1)
    expect(bo.get_by_role("heading", name="This game has been deleted")).to_be_visible()


def test_every_one_of_many_games_is_found_on_a_phone_and_a_friends_table_is_left(tabs, server):
    page, ann = seated(tabs(viewport=PHONE), server, "harbour"), server.guest("Ann")
    choose(page, "Work")
    for _ in range(104):
        ask(page, server, "/sessions", campaignId="harbour")
    table = ann.open("harbour")
    ask(page, server, "/invites/accept", code=ann.post(f"{table}/invites")["code"])
    for action in ("work", "work", "sail"):
        ann.act(table, action)
    to_the_shelf(page)
    expect(games(page).first).to_contain_text("FinishedPlayed at the table of Ann")
    expect(games(page)).to_have_count(2)
    press(page, "All 106 games")
    library = page.get_by_role("dialog", name="Your games and saves")
    expect(games(library)).to_have_count(106)
    assert too_wide(page) == []
    library.get_by_role("searchbox").fill(" ANN")
    press(library, "Leave A Tale")
    page.get_by_role("button", name="Leave", exact=True).click()
    expect(library).to_contain_text("None of your games matches.")
    assert len(ann.snapshot(table)["members"]) == 1
    library.get_by_role("searchbox").fill("coins 2")
    expect(games(library)).to_have_count(1)
    library.get_by_role("button", name="Finished", exact=True).click()
    expect(games(library)).to_have_count(0)
    library.get_by_role("button", name="Unfinished").click()
    games(library).get_by_role("button").first.click()
    expect(prose(page)).to_contain_text("2 coins")


def test_a_list_that_does_not_load_says_so_and_never_that_it_is_empty(tabs, server):
    tabs.expecting("ERR_CONNECTION_REFUSED")
    page = seated(tabs(), server, "harbour")
    ask(page, server, f"/tables/{page.url.rpartition('/')[2]}/save", name="Kept")

    def fails_and_recovers(within, what, then_shows):
        expect(within.get_by_role("alert")).to_contain_text(f"{what} could not be loaded.")
        expect(within).not_to_contain_text(re.compile("No (saves|games) yet"))
        page.unroute_all()
        press(within, "Try again")
        expect(within).to_contain_text(then_shows)

    page.route("**/v1/saves", lambda route: route.abort("connectionrefused"))
    from_menu(page, "Save or load")
    fails_and_recovers(page.get_by_role("dialog"), "Your saves", "Kept")
    page.route(re.compile(r"/v1/sessions\?"), lambda route: route.abort("connectionrefused"))
    page.goto(server.url)
    fails_and_recovers(page.get_by_role("main"), "Your games", "You have 0 coins")


def test_saves_and_games_go_to_another_guest_as_files_that_show_no_secret(tabs, server, tmp_path):
    tabs.expecting("400")
    ada, bo = (seated(tabs(), server, "harbour", seed="MARKER") for _ in range(2))
    choose(ada, "Work")
    ask(ada, server, f"/tables/{ada.url.rpartition('/')[2]}/save", name="Two coins")
    choose(ada, "Work")
    from_menu(ada, "Save or load")
    save = downloaded(ada, ada.get_by_role("button", name="Download the save Two coins"))
    ada.goto(server.url)
    game = downloaded(ada, games(ada).get_by_role("button", name="Download"))
    assert b"MARKER" not in save.read_bytes() + game.read_bytes()

    from_menu(bo, "Save or load")
    choosing, file = bo.get_by_role("button", name="Import a save"), tmp_path / "file"
    with file.open("wb") as huge:
        huge.truncate(Limits().import_bytes + 1)
    upload(bo, choosing, file)
    has_toasted(bo, "at most 16 MiB", "bad")
    file.write_text("A shopping list")
    with bo.expect_response("**/v1/saves") as refused:
        upload(bo, choosing, file)
    has_toasted(bo, refused.value.json()["error"]["message"], "bad")
    file.write_text(save.read_text("utf-8"), encoding="utf-8-sig", newline="\r\n")
    upload(bo, choosing, file)
    press(bo, "Load Two coins")
    expect(prose(bo)).to_contain_text("2 coins")

    to_the_shelf(bo)
    press(bo, "Saves and achievements")
    upload(bo, choosing, game)
    bo.get_by_role("listitem").filter(has_text="after 2 moves").get_by_text("Load").click()
    expect(prose(bo)).to_contain_text("4 coins")


def test_a_save_whose_outcome_is_unknown_is_looked_for(tabs, server):
    tabs.expecting("503")
    page = seated(tabs(), server, "harbour")
    unknown = {"error": {"code": "outcome_unknown", "message": "Unknown.", "retryable": True}, "snapshot": None}
    page.route("**/save", lambda route: (route.fetch(), route.fulfill(status=503, json=unknown)))
    from_menu(page, "Save or load")
    page.get_by_label("Name of a new save").fill("Perhaps")
    page.keyboard.press("Enter")
    has_toasted(page, "may or may not have gone through")
    expect(page.get_by_role("button", name="Load Perhaps")).to_have_count(1)


def test_a_refusal_by_a_quota_opens_the_list_in_which_to_make_room(tabs, tmp_path, axe):
    tabs.expecting("409")
    with Server(tmp_path, write_json(tmp_path / "harbour.json", harbour()), "--quota", 0.002) as server:
        page = seated(tabs(), server, "harbour")
        for name in ("First", "Second"):
            ask(page, server, f"/tables/{page.url.rpartition('/')[2]}/save", name=name)
        library = page.get_by_role("dialog", name="Your games and saves")
        from_menu(page, "Save or load")
        page.keyboard.type("Third\n")
        expect(library.get_by_role("alert")).to_contain_text("too many saves")
        press(library, "Delete First")
        page.get_by_role("button", name="Delete", exact=True).click()
        expect(library).to_contain_text("1 of 2 saves")
        expect(library).not_to_contain_text(re.compile(r"of \d+ table"))
        library.get_by_role("tab", name="Games").click()
        expect(games(library)).to_contain_text(["Open now"])
        press(library, "Delete A Tale")
        expect(page.get_by_role("dialog").last).to_contain_text("the game that you have open now")
        press(page, "Cancel")
        press(library, "Close")
        page.get_by_role("button", name="Save", exact=True).click()
        has_toasted(page, "Saved.Third")

        to_the_shelf(page)
        press(page, "New game")
        expect(library).to_contain_text("1 of 1 game")
        assert axe(page) == []
        press(library, "Delete A Tale")
        page.get_by_role("button", name="Delete", exact=True).click()
        expect(library).to_contain_text("No games yet")
        press(library, "Close")
        press(page, "Play A Tale")
        expect(prose(page)).to_be_visible()
        page.close()
