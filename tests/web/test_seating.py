"""Seating an AI player from the page."""

import threading
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from fateline.host.folder import HostFolder
from fateline.host.minds import save_endpoint
from tests.agents.service import FakeService, failure, stream
from tests.browsers import PHONE, has_toasted
from tests.commands import run_fateline
from tests.server.process import wait_until
from tests.web.support import ask, joined, too_wide

STORY = "faithful-rendering"


@pytest.fixture
def folder(site):
    return HostFolder.of(site.database)


def people(page):
    if not page.get_by_role("tab", name="People").is_visible():
        page.locator("#open-people").click()
    page.get_by_role("tab", name="People").click()
    return page.get_by_role("tabpanel")


def seating(page, token=None):
    people(page).get_by_role("button", name="Seat an AI").click()
    dialog = page.get_by_role("dialog", name="Seat an AI")
    if token:
        dialog.get_by_label("Owner’s token").fill(token)
        dialog.get_by_role("button", name="Continue").click()
    return dialog


def test_a_seated_model_plays_while_the_host_and_no_spectator_reads_its_reasoning(play, tabs, site, folder, axe):
    page, watcher, frames = play(STORY), tabs(), []
    watcher.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    joined(watcher, site, page, "Bo", "spectator")
    tabs.expecting("401")
    first, second = threading.Event(), threading.Event()
    replies = stream("I weigh <b>it</b>. " * 200, first, "Then I swear.\nMOVE: 1"), "MOVE: 1", stream(second, "MOVE: 1")
    with FakeService(*replies) as service:
        save_endpoint(folder, "sage", {"url": service.url, "model": "small"}, None)
        dialog = seating(page, "flo_wrong")
        expect(dialog.get_by_role("alert")).to_contain_text("not this server’s token")
        expect(dialog).to_contain_text("fateline games token")
        dialog.get_by_label("Owner’s token").fill(f" {folder.owner_token()} ")
        page.keyboard.press("Enter")
        dialog.get_by_label("Mind").select_option("sage")
        assert axe(page) == []
        dialog.get_by_role("button", name="Brisk").click()
        dialog.get_by_role("button", name="Seat it").click()

        page.get_by_role("tab", name="AI debug").click()
        expect(page.locator(".trace")).to_contain_text("I weigh <b>it</b>.")
        expect(page.locator(".trace .badge")).to_have_text("Thinking")
        first.set()
        expect(page.locator(".trace")).to_have_count(3)
        expect(page.locator(".trace").last.locator("pre", has_text="I weigh")).to_contain_text("Then I swear.")
        for each in (page, watcher):
            expect(each.locator(".turn.current")).to_have_attribute("data-turn", "2")

        expect(people(watcher)).to_contain_text("Sage")
        expect(watcher.get_by_role("tab")).to_have_count(2)
        expect(watcher.get_by_role("button", name="Seat an AI")).to_have_count(0)
        assert any("Sage" in frame for frame in frames)
        assert [frame for frame in frames if "ai_debug" in frame or "I weigh" in frame] == []
        assert watcher.request.get(page.url.replace("/tables/", "/v1/tables/") + "/ai/turns").status == 403

        people(page).get_by_role("button", name="Stop Sage").click()  # In the middle of a thought.
        expect(people(watcher)).not_to_contain_text("Sage")
        second.set()
    owner = {"Authorization": f"Bearer {folder.owner_token()}"}

    def outcomes():
        runs = page.request.get(f"{site.url}/v1/games/runs", headers=owner).json()["runs"]
        return [run["outcome"] for run in runs if (run["player"], run["state"]) == ("Sage", "ended")]

    assert wait_until(outcomes) == ["stopped"]


def test_stop_needs_no_token_and_the_reasoning_stays_however_much_follows(play, site, folder):
    page, never = play(STORY), threading.Event()
    table, owner = urlsplit(page.url).path, {"Authorization": f"Bearer {folder.owner_token()}"}
    with FakeService(stream("Let me see. " * 200, never)) as service:
        save_endpoint(folder, "slow", {"url": service.url, "model": "small"}, None)
        asked = {"requestId": table[-24:], "tableId": table[-24:], "mind": "slow"}
        run = page.request.post(f"{site.url}/v1/games/runs", headers=owner, data=asked).json()["runId"]
        wait_until(lambda: service.asked)
        people(page).get_by_role("button", name="Stop slow").click()
        wait_until(lambda: page.request.get(f"{site.url}/v1/games/runs/{run}", headers=owner).json()["endedAt"])
        never.set()
    for line in range(51):
        ask(page, site, f"{table}/chat", clientId=str(line), body="And so on.")
    page.reload()
    people(page)
    page.get_by_role("tab", name="AI debug").click()
    expect(page.locator(".trace")).to_contain_text("Let me see.")


def test_the_token_lasts_as_long_as_the_page_and_a_failed_run_says_why(play, folder):
    page = play(STORY, viewport=PHONE)
    with FakeService(failure(401)) as service:
        save_endpoint(folder, "locked", {"url": service.url, "model": "small"}, None)
        expect(seating(page, folder.owner_token()).get_by_label("Mind")).to_be_visible()
        assert folder.owner_token() not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")
        page.reload()
        dialog = seating(page, folder.owner_token())
        dialog.get_by_label("Mind").select_option("locked")
        assert too_wide(page) == []
        dialog.get_by_role("button", name="Seat it").click()
        has_toasted(page, "401", tone="bad")

    dialog = seating(page)
    dialog.get_by_role("button", name="Forget the token").click()
    expect(dialog.get_by_label("Owner’s token")).to_be_visible()


def test_the_commands_shown_for_an_ai_from_elsewhere_seat_it(play):
    page = play(STORY)
    dialog = seating(page)
    dialog.get_by_role("button", name="From elsewhere").click()
    dialog.get_by_role("button", name="Make a token").click()
    token = dialog.get_by_label("Its token").input_value()
    commands = [text.split()[1:] for text in dialog.locator(".commands").all_inner_texts()]
    commands[-1] += ["--pace", "0", "--max-turns", "2"]
    for command in commands:
        run = run_fateline(*command, input=token)
        assert run.returncode == 0, run.stdout + run.stderr
    expect(page.locator(".turn.current")).to_have_attribute("data-turn", "2")
