"""Remakes the manual's pictures: `python -m tests.web.screenshot`."""

import tempfile

from playwright.sync_api import expect

from tests.browsers import Tabs, chromium
from tests.server.process import Server
from tests.support import ROOT
from tests.web.support import choose, joined, prose, say, seated

PICTURE = ROOT / "docs" / "images" / "browser.png"
DESK = PICTURE.with_name("desk.png")


def take(tabs, server):
    ada = seated(tabs(viewport={"width": 1480, "height": 900}, color_scheme="light"), server, "faithful-rendering")
    bo, cyd = (joined(tabs(), server, ada, name) for name in ("Bo", "Cyd"))
    choose(ada, "Ask what happens")
    say(bo, "Shot either way. Good to know.")
    choose(ada, "Swear in Vessine")
    choose(ada, "word for word")
    say(cyd, "You kept the hairdresser in?")
    choose(ada, "has made a joke")
    say(bo, "That's our brother on the list. Cough!")
    say(ada, "Miss Quill is writing all this down.")
    cyd.get_by_role("textbox", name="Message").fill("Cough")
    expect(ada.get_by_text("Cyd is typing")).to_be_visible()
    ada.evaluate("document.activeElement.blur()")
    ada.mouse.move(0, 0)
    PICTURE.parent.mkdir(exist_ok=True)
    ada.screenshot(path=PICTURE)


def take_desk(tabs, server):
    page = tabs(server.authors_url, viewport={"width": 1480, "height": 900}, color_scheme="light")
    page.get_by_label("Play from").fill("the_ticket")
    page.keyboard.press("Enter")
    page.get_by_text("Played to").click()
    expect(page.get_by_role("tab", name="Check no findings")).to_be_visible()
    prose(page).locator("p").last.click()
    expect(page.get_by_role("tab", name="Source")).to_have_attribute("aria-selected", "true")
    page.wait_for_load_state("networkidle")
    expect(page.locator(".desk-lines .traced").first).to_be_visible()
    page.evaluate("document.activeElement.blur()")
    page.mouse.move(0, 0)
    page.screenshot(path=DESK)


if __name__ == "__main__":
    for work, arguments in {take: ["faithful-rendering"], take_desk: ["left-luggage", "--watch"]}.items():
        with tempfile.TemporaryDirectory() as folder, Server(folder, *arguments) as server, chromium() as browser:
            opened = Tabs(browser)
            work(opened, server)
            opened.close()
