"""Short cuts to a table."""

import json
from urllib.parse import urlsplit

from playwright.sync_api import expect


def ask(page, server, path, **body):
    """A POST below /v1, as the page's guest."""
    reply = page.request.post(f"{server.url}/v1{path}", data=json.dumps(body), headers=_headers(server))
    assert reply.ok, reply.text()
    return reply.json()


def _headers(server):
    return {"Origin": server.url, "Content-Type": "application/json"}


def seated(page, server, campaign_id, seed="test", name="Ada"):
    ask(page, server, "/guests", name=name)
    table = ask(page, server, "/tables", campaignId=campaign_id, seed=seed)
    page.goto(f"{server.url}/tables/{table['tableId']}")
    page.locator("main.screen > *").wait_for()
    return page


def joined(page, server, host, name, role="player"):
    """A new guest's page at the table that the host's page shows."""
    path = urlsplit(host.url).path
    ask(page, server, "/guests", name=name)
    ask(page, server, "/invites/accept", code=ask(host, server, f"{path}/invites", role=role)["code"])
    page.goto(host.url)
    return page


def prose(page):
    """The newest text of a story."""
    return page.locator(".turn.current .prose")


def choose(page, label):
    """Clicks a story's choice, and waits for the turn that it leads to."""
    turn = int(page.locator(".turn.current").get_attribute("data-turn"))
    page.get_by_role("list", name="Choices").get_by_role("button", name=label).click()
    expect(page.locator(".turn.current")).to_have_attribute("data-turn", str(turn + 1))


def say(page, text):
    page.get_by_role("textbox", name="Message").fill(text)
    page.keyboard.press("Enter")


def from_menu(page, item):
    page.get_by_role("button", name="Menu", exact=True).click()
    page.locator("#table-menu").get_by_role("button", name=item).click()


def too_wide(page):
    """Whatever can be scrolled sideways, though it should not."""
    return page.evaluate("""() => [...document.querySelectorAll("html, main, aside, dialog, .log")]
        .filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.tagName)""")


def followed(page):
    """A page that a "Continue on another device" link has opened, in a browser with no games, once it has agreed."""
    page.get_by_role("button", name="Continue as").click()
    page.locator("main.screen > *").wait_for()
    return page


def from_account(page, item):
    """On the shelf, chooses from what the guest's name opens."""
    page.get_by_title("Your name, key and games").click()
    page.get_by_role("dialog").get_by_role("button", name=item).click()


def downloaded(page, button):
    """The file that a click on this button downloads."""
    with page.expect_download() as download:
        button.click()
    return download.value.path()


def upload(page, button, path):
    with page.expect_file_chooser() as chooser:
        button.click()
    chooser.value.set_files(path)


def press(within, name):
    """Clicks the last button with this in its name, which is a dialog's if one is open."""
    within.get_by_role("button", name=name).last.click()


def games(within):
    return within.get_by_role("list", name="Your games").get_by_role("listitem")
