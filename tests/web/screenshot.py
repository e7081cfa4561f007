"""Remakes the README's picture: `python -m tests.web.screenshot`."""

import tempfile

from playwright.sync_api import expect

from tests.browsers import Tabs, chromium
from tests.server.process import Server
from tests.support import ROOT
from tests.web.support import choose, joined, say, seated

PICTURE = ROOT / "docs" / "images" / "browser.png"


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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Server(folder, "faithful-rendering") as server, chromium() as browser:
        opened = Tabs(browser)
        take(opened, server)
        opened.close()
