"""What an author sees in the page: a watched source, and its translations."""

import shutil

import pytest
from playwright.sync_api import expect

from fateline.authoring import translate
from tests.commands import run_fateline
from tests.server.process import Server, wait_until
from tests.web.support import choose, from_menu, prose, seated

SOURCE = """\
id: ferry
title: {title}
scenes:
  quay:
    text: The quay.
    choices:
      board: {{text: Board., goto: {onward}}}
  deck:
    text: {deck}
    choices:
      wait: {{text: Wait., goto: deck}}
      land: {{text: Land., goto: shore}}
  shore: {{text: The shore., ending: win}}
"""


def write(path, title="Ferry", deck="The deck.", onward="deck"):
    path.write_text(SOURCE.format(title=title, deck=deck, onward=onward), encoding="utf-8")


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    source = tmp_path_factory.mktemp("source") / "ferry.yaml"
    write(source)
    translate(source, "pseudo")
    with Server(tmp_path_factory.mktemp("server"), source, "--watch") as server:
        yield server, source


def test_the_language_changes_in_mid_game_and_is_remembered(tabs, watched):
    page = seated(tabs(), watched[0], "ferry")
    choose(page, "Board.")
    from_menu(page, "Settings")
    page.get_by_label("Language of the games").select_option("pseudo")
    expect(page.locator(".prose")).to_contain_text(["⟦", "⟦"])
    page.locator(".choice").first.click()
    expect(page.locator(".prose")).to_contain_text(["⟦", "⟦", "⟦"])
    page.goto(watched[0].url)
    expect(page.get_by_role("heading", level=3)).to_contain_text("⟦")


def test_saving_a_source_updates_the_open_pages_and_a_fault_leaves_them_as_they_are(tabs, watched):
    server, source = watched
    page, shelf = seated(tabs(), server, "ferry"), tabs(server.url)
    choose(page, "Board.")
    expect(shelf.get_by_role("heading", level=3)).to_have_text("Ferry")

    write(source, deck="The wet deck.", onward="dekc")
    wait_until(lambda: 'ferry.yaml:7:35: no scene "dekc"' in server.output)
    choose(page, "Wait.")
    expect(prose(page)).to_have_text("The deck.")
    assert "dekc" not in page.content() + shelf.content()

    write(source, title="Night Ferry", deck="The wet deck.")
    expect(page.locator(".prose")).to_have_text(["The quay.", "The wet deck.", "The wet deck."])
    expect(page.get_by_role("heading", level=1)).to_have_text("Night Ferry")
    expect(shelf.get_by_role("heading", level=3)).to_have_text("Night Ferry")
    for each in (page, shelf):
        expect(each.get_by_role("alert")).to_have_count(0)


def test_a_publication_reaches_the_open_page_with_its_next_move(tabs, watched, tmp_path):
    server, source = watched
    page = seated(tabs(), server, "ferry")
    shutil.copy(source.with_name("ferry.yaml.lock"), tmp_path)
    write(tmp_path / "ferry.yaml", title="Last Ferry", deck="The new deck.")
    assert run_fateline("publish", tmp_path / "ferry.yaml", "--db", server.database).returncode == 0
    page.get_by_role("button", name="Board.").click()
    expect(prose(page)).to_have_text("The new deck.")
    expect(page.get_by_role("heading", level=1)).to_have_text("Last Ferry")
