"""Simulations, played in Chromium against a real server."""

import re

import pytest
from playwright.sync_api import expect

from tests.browsers import PHONE
from tests.server.process import Server
from tests.web.support import joined, seated, too_wide

MARKUP = "<img src=x onerror=alert(1)>"
STALL = f"""
id: stall
title: Stall
kind: simulation
description: About {MARKUP}
status: Status {MARKUP}
start: {{cash: 300}}
weeks: 5
goals:
  nest_egg: {{name: Goal {MARKUP}, text: Save 250 by week 3., when: savings >= 250 and week >= 3}}
rules:
  time: 6
  action_times: {{eat: 1, rest: 1}}
homes:
  attic: {{name: Home {MARKUP}, rent: 10}}
items:
  radio: {{name: Radio {MARKUP}, text: Text {MARKUP}, cost: 20}}
  yacht: {{cost: 5, needs: week > 9, locked: Locked {MARKUP}}}
events:
  wallet:
    name: Event {MARKUP}
    text: Prose {MARKUP}
    choices:
      keep: {{text: Keep {MARKUP}, say: Outcome {MARKUP}, do: cash += 60}}
      fly: {{text: Fly away., needs: week > 9, locked: You have no wings.}}
      leave: {{text: Leave it.}}
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulations")
    (folder / "stall.yaml").write_text(STALL, encoding="utf-8")
    with Server(folder, folder / "stall.yaml") as server:
        yield server


def in_week(page, number):
    expect(page.get_by_role("heading", name=f"Week {number} of 5")).to_be_visible()


def button(page, name):
    return page.get_by_role("button", name=re.compile(f"^{re.escape(name)}"))


def planned(page, *labels):
    expect(page.locator("li.sim-entry > :first-child")).to_have_text(list(labels))


def test_a_game_is_played_to_its_end_by_keyboard_across_a_reload_and_markup_stays_text(tabs, server, axe):
    page = seated(tabs(), server, "stall")
    for text in ("About", "Status", "Goal", "Home"):
        expect(page.locator(".sim")).to_contain_text(f"{text} {MARKUP}")
    page.keyboard.type("1223")
    planned(page, "Eat", "Rest", "Rest", "Exercise")
    page.keyboard.press("Backspace")
    button(page, "Buy something").press("Enter")
    expect(button(page, "Buy: Yacht")).to_be_disabled()
    expect(button(page, "Buy: Yacht")).to_contain_text(f"Locked {MARKUP}")
    expect(button(page, f"Buy: Radio {MARKUP}")).to_be_focused()
    page.keyboard.press("Enter")
    planned(page, "Eat", "Rest", "Rest", f"Buy: Radio {MARKUP}")
    expect(page.get_by_role("region", name="The plan")).to_contain_text(re.compile("2 of 6 time left.*week's end270"))
    page.keyboard.press("e")

    in_week(page, 2)
    expect(page.get_by_role("article", name="Last week")).to_be_focused()
    expect(page.get_by_role("region", name=f"Event {MARKUP}")).to_contain_text(f"Prose {MARKUP}")
    expect(button(page, "Fly away.")).to_contain_text("You have no wings.")
    expect(button(page, "End week 2")).to_be_disabled()
    page.keyboard.press("1")
    planned(page, f"Keep {MARKUP}")

    page.reload()
    expect(page.get_by_role("article", name="Last week")).to_contain_text("0 in, 30 out, leaving 270")
    page.keyboard.press("r")
    planned(page, f"Keep {MARKUP}", "Eat", "Rest", "Rest")
    button(page, "Deposit savings").press("Enter")
    page.keyboard.type("270.01\n")
    assert page.get_by_label("Amount, up to 270").evaluate("input => input.validationMessage").startswith("Type an")
    page.get_by_label("Amount, up to 270").fill("250.5")
    page.keyboard.press("Enter")
    planned(page, f"Keep {MARKUP}", "Eat", "Rest", "Rest", "Deposit 250.50")
    assert axe(page) == []
    page.keyboard.press("e")

    expect(page.get_by_role("article", name="Last week")).to_contain_text(f"Outcome {MARKUP}")
    assert page.locator("main img").count() == 0
    page.keyboard.press("e")
    expect(page.get_by_role("region", name="You made it")).to_be_focused()
    page.reload()
    slider = page.get_by_role("slider", name="Money by week")
    expect(slider).to_have_attribute("aria-valuetext", "Week 3: Cash 59.50, Savings 250.50")
    slider.press("Home")
    expect(slider).to_have_attribute("aria-valuetext", "Start: Cash 300, Savings 0")

    page.get_by_role("tab", name="Journal").press("Enter")
    button(page, "Go back to week 2").press("Enter")
    page.keyboard.press("Enter")
    in_week(page, 2)
    expect(button(page, "Leave it.")).to_be_enabled()


def test_players_share_a_plan_on_any_screen_and_a_spectator_only_watches(tabs, server):
    owner = seated(tabs(), server, "stall")
    friend = joined(tabs(viewport=PHONE), server, owner, "Bo")
    watcher = joined(tabs(), server, owner, "Cy", "spectator")
    button(owner, "Eat").click()
    planned(friend, "Eat")
    button(friend, "Rest").click()
    button(friend, "Plan (2)").click()
    button(friend, "Remove: Eat").click()
    planned(watcher, "Rest")
    log = watcher.request.get(watcher.url.replace("/tables/", "/v1/tables/") + "/history").json()["entries"]
    assert [entry["event"]["label"].split(": ")[1] for entry in log[-3:]] == ["Eat", "Rest", "Eat"]
    assert too_wide(friend) == []

    expect(button(watcher, "Eat")).to_be_disabled()
    assert watcher.get_by_role("region", name="The plan").get_by_role("button").count() == 0
    expect(watcher.locator(".sim-opening")).not_to_contain_text("Plan a week")
    expect(watcher.locator(".sim-tile kbd")).to_have_count(0)
    watcher.keyboard.type("1e")
    watcher.get_by_role("tab", name="Charts").click()
    for page, opener in ((friend, "Chat"), (owner, "Menu")):  # Keys do not reach a game that is covered.
        page.get_by_role("button", name=opener, exact=True).click()
        page.get_by_role("button", name=opener, exact=True).press("1")
        page.get_by_role("button", name=opener, exact=True).click()
    planned(owner, "Rest")
    button(owner, "Exercise").click()
    planned(owner, "Rest", "Exercise")
    button(owner, "End week 1").click()
    expect(watcher.get_by_role("slider", name="Money by week")).to_have_value("1")
    in_week(friend, 2)
    button(friend, "Leave it.").click()
    button(owner, "Change").click()
    planned(watcher)
    button(owner, "Leave it.").click()
    button(owner, "End week 2").click()
    button(owner, "End week 3").dispatch_event("click", {"detail": 2})  # The second half of a double click.
    button(owner, "Eat").click()
    planned(watcher, "Eat")
    in_week(watcher, 3)


def test_the_examples_are_accessible(catalog, axe):
    assert axe(catalog("simulation", viewport=PHONE)) == []
