"""A new kind gets the generic screen, served and exported."""

import re

from playwright.sync_api import expect

from tests.browsers import static_host
from tests.export.support import offline
from tests.new_kind.support import SEED, output_of
from tests.programs import program
from tests.server.process import Server
from tests.web.support import seated


def test_served(game, tabs, tmp_path):
    with Server(tmp_path, game) as server:
        page = seated(tabs(), server, "one-round", SEED)
        win_on(page.locator("main.screen"))
        page.goto(server.url)
        expect(page.get_by_role("main")).to_contain_text(re.compile("Dice.*One Round of Pig|One Round of Pig.*Dice"))


def win_on(screen):
    expect(screen).to_contain_text("Roll first.")
    screen.get_by_role("button", name="Roll").click()
    expect(screen).to_contain_text("You roll a 4.")
    screen.get_by_role("button", name="Bank").click()
    expect(screen).to_contain_text("You have banked 4 and hold 0.")
    expect(screen.get_by_role("button", name="Roll")).to_have_count(0)


def test_exported(game, tabs, tmp_path):
    program("npm")
    output_of("export", game, "--bundle", "-o", "web")
    with static_host(tmp_path / "web") as url:
        page = tabs(url, **offline(url))
        screen = page.locator("main.screen")
        screen.get_by_role("button", name="Roll").click(timeout=120_000)
        expect(screen).to_contain_text(re.compile(r"You roll a \d\."), timeout=120_000)
        rolled = re.search(r"You roll a \d\.", screen.text_content())[0]
        page.reload()
        expect(screen).to_contain_text(rolled, timeout=120_000)
