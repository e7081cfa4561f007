"""A choice counts only for the scene that its player was reading. Bo is a program; Ada's page has a stopped clock."""

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browsers import PHONE, has_toasted
from tests.server.process import Server, wait_until
from tests.support import harbour, write_json
from tests.web.support import ask, choose, seated
from tests.web.test_generic import action, generic  # noqa: F401
from tests.web.test_simulation import STALL, button, in_week, planned
from tests.web.test_world import pixel_of, view_of

NOTICED = 1200


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fairness")
    (folder / "stall.yaml").write_text(STALL, encoding="utf-8")
    games = write_json(folder / "harbour.json", harbour()), folder / "stall.yaml", Path(__file__).with_name("lido.yaml")
    with Server(folder, *games, "telling-the-bees") as started:
        yield started


class Table:
    def __init__(self, page, server, game):
        page.clock.install(time=0)
        self.page, self.bo = seated(page, server, game), server.guest("Bo")
        self.path = urlsplit(page.url).path
        self.bo.post("/invites/accept", code=ask(page, server, f"{self.path}/invites")["code"])
        expect(page.locator("#open-people")).to_have_attribute("title", "People (2)")
        page.clock.pause_at(3600)

    def bo_plays(self, action_id, **params):
        assert self.bo.act(self.path, action_id, **({"params": params} if params else {}))["ok"]

    def movers(self):
        entries = self.bo.get(f"{self.path}/history", limit=200)["entries"]
        return [each["author"]["name"] for each in entries if each["event"]["kind"] == "action"]

    def is_told(self, text):
        """The loss is told, and then forgotten so that the next must be told anew."""
        has_toasted(self.page, text)
        self.page.evaluate("delete document.documentElement.dataset.toasts")

    def reads(self):
        self.page.clock.run_for(NOTICED)


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def at_turn(page, turn):
    expect(page.locator(".turn.current")).to_have_attribute("data-turn", str(turn))


def wander(page):
    return page.get_by_role("list", name="Choices").get_by_role("button", name="Wander")


def test_a_click_tap_or_key_that_follows_anothers_choice_is_not_played_and_its_player_is_told(tabs, server):
    tabs.expecting("409")
    table = Table(page := tabs(has_touch=True), server, "harbour")
    gestures = [
        (0, lambda spot: page.mouse.click(*spot)),
        (600, lambda _: page.mouse.click(*middle(wander(page)))),
        (60, lambda spot: page.touchscreen.tap(*spot)),
        (1100, lambda _: page.keyboard.press("2")),
        (300, lambda _: page.keyboard.press("Enter")),
        (300, lambda _: page.keyboard.press("u")),
    ]
    for turn, (gap, gesture) in enumerate(gestures, 1):
        wander(page).focus()
        spot = middle(wander(page))
        table.bo_plays("work")
        at_turn(page, turn)
        expect(wander(page)).to_be_disabled()
        page.clock.run_for(gap)
        gesture(spot)
        table.is_told("Bo chose first: Work")
        table.reads()

    wander(page).hover()
    page.mouse.down()
    table.bo_plays("work")
    at_turn(page, 7)
    table.reads()
    page.mouse.up()
    table.is_told("Bo chose first: Work")

    held = []  # The scene has come, and its text has not.
    page.route("**/story*", lambda route: held.append(route), times=1)
    with page.expect_request("**/story*"):
        table.bo_plays("work")
    page.keyboard.press("2")
    table.is_told("Bo chose first: Work")
    table.reads()
    held[0].continue_()
    at_turn(page, 8)
    page.keyboard.press("2")
    table.is_told("Bo chose first: Work")
    table.reads()

    for _ in range(3):  # No time passes between a player's own moves.
        choose(page, "Work")
    page.keyboard.press("u")
    at_turn(page, 10)
    choose(page, "Work")
    assert table.movers() == ["Bo"] * 8 + ["Ada"] * 4


def test_the_same_guests_other_window_and_a_change_of_session_come_first_too(tabs, server):
    table = Table(page := tabs(), server, "harbour")
    ask(page, server, f"{table.path}/actions", clientId="other", sceneSeq=1, actionId="work")
    at_turn(page, 1)
    page.keyboard.press("1")
    table.is_told("Your other window chose first: Work")
    table.reads()
    ask(page, server, f"{table.path}/branch", sceneSeq=3, atActionCount=0)
    at_turn(page, 0)
    page.keyboard.press("1")
    table.is_told("Ada went back to an earlier turn.The game has moved on")
    assert table.movers() == ["Ada"]


def test_an_answer_whose_question_has_gone_is_not_played_and_the_rest_of_it_presses_no_shortcut(tabs, server):
    table = Table(page := tabs(), server, "telling-the-bees")
    choose(page, "mean the bees")
    page.get_by_role("list", name="Choices").get_by_role("textbox").press_sequentially("Agent")
    asking = next(each for each in table.bo.snapshot(table.path)["scene"]["actions"] if each.get("input"))
    table.bo_plays(asking["id"], text="Bo")
    table.is_told("Bo chose first")
    for key in "1u1":
        page.clock.run_for(1000)
        page.keyboard.press(key)
    page.clock.run_for(2000)
    page.keyboard.press("1")
    at_turn(page, 3)
    assert table.movers() == ["Ada", "Bo", "Ada"]


def test_the_generic_screen_is_as_fair(generic, server):  # noqa: F811
    table = Table(page := generic(), server, "harbour")
    table.bo_plays("work")
    expect(action(page, "Wander")).to_be_disabled()
    page.mouse.click(*middle(action(page, "Wander")))
    table.is_told("Bo chose first: Work")
    table.reads()
    action(page, "Wander").click()
    expect(page.locator(".generic-text")).to_contain_text("Dice roll.")
    assert table.movers() == ["Bo", "Ada"]


def test_two_add_to_one_plan_and_only_the_plan_that_was_read_is_cut_or_played(tabs, server):
    tabs.expecting("409")
    table = Table(page := tabs(), server, "stall")
    table.bo_plays("plan.add", actionType="eat")
    planned(page, "Eat")
    button(page, "Rest").click()
    planned(page, "Eat", "Rest")
    for key in ("e", "Backspace"):
        page.keyboard.press(key)
        table.is_told("Bo chose first")
    table.reads()

    spot = middle(button(page, "Rest"))
    table.bo_plays("end_week")
    in_week(page, 2)
    for gesture in (lambda: page.mouse.click(*spot), lambda: page.keyboard.press("1")):
        gesture()
        table.is_told("Bo chose first")
    table.reads()

    answer = view_of(page)["options"][0]["params"]  # Answering it puts the week's tiles where the decision was.
    table.bo_plays("plan.add", **answer)
    expect(button(page, "Rest")).to_be_visible()
    page.keyboard.press("1")
    table.is_told("Bo chose first")
    assert table.movers() == ["Bo", "Ada", "Bo", "Bo"]


def test_in_a_resort_two_builds_both_count_and_a_button_that_has_turned_round_does_not(tabs, server):
    table = Table(page := tabs(), server, "lido")
    page.keyboard.press("b")
    button(page, "Kiosk").click()
    table.bo_plays("build", definitionId="kiosk", x=1, y=3, rotation=0)
    expect(page.locator(".log-move")).to_have_count(1)
    page.mouse.click(*pixel_of(page, 1, 3))
    has_toasted(page, "", tone="warn")
    page.mouse.click(*pixel_of(page, 6, 3))
    expect(page.locator(".log-move")).to_have_count(2)
    table.reads()

    mine, shut = view_of(page)["buildings"][-1]["id"], button(page, "Close for now")
    spot = middle(shut)
    table.bo_plays("close_building", buildingId=mine)
    expect(shut).to_have_count(0)
    page.mouse.click(spot[0] - 20, spot[1])
    table.is_told("Bo chose first")
    assert table.movers() == ["Bo", "Ada", "Bo"]


def test_a_person_can_move_at_a_table_with_an_ai_that_never_pauses(tabs, server):
    tabs.expecting("409")
    page = seated(tabs(viewport=PHONE), server, "harbour")
    table = urlsplit(page.url).path
    ai = server.guest(token=ask(page, server, f"{table}/tokens", name="Hasty")["token"])
    ai.http.put(f"{table}/seats/r")
    moves, stop = [], threading.Event()

    def hurry():
        while not stop.is_set():
            move = {"clientId": str(len(moves)), "sceneSeq": ai.snapshot(table)["sceneSeq"], "run": "r"}
            moves.append(ai.http.post(f"{table}/actions", json={"actionId": "work", **move}))
            stop.wait(0.2)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(hurry)
        try:
            wait_until(lambda: len(moves) > 1)
            expect(wander(page)).to_be_disabled()
            page.keyboard.press("2")
            has_toasted(page, "AI players will wait for you")
            with page.expect_response("**/actions") as played:
                wander(page).click()
            assert played.value.json()["ok"]
            made = len(moves)
            wait_until(lambda: any(each.status_code == 200 for each in moves[made:]))
        finally:
            stop.set()
