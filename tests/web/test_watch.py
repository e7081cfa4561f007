"""The author's page under `--watch`, when it was not looking as the story was edited."""

from playwright.sync_api import expect

from tests.server.process import Server, wait_until
from tests.watch.support import HOUSE, TO_THE_ROOF, write
from tests.web.support import choose, prose, seated


def test_a_game_keeps_its_place_through_a_broken_start_the_shelf_a_restart_and_a_new_id(tabs, tmp_path):
    source = write(tmp_path / "story" / "house.ink", "INCLUDE parts/sky.ink\n" + HOUSE)
    with Server(tmp_path, source, "--watch") as server:
        wait_until(lambda: 'there is no file "sky.ink"' in server.output)
        write(source.parent / "parts" / "sky.ink", "")
        wait_until(lambda: "Rebuilt." in server.output)
        page = seated(tabs(), server, "house")
        for label in TO_THE_ROOF:
            choose(page, label)

        page.goto(server.url)
        with_a_menu = HOUSE.replace("A hall,", "Who are you?\n* [A thief]\n* [A cook]\n- A hall,")
        write(source, "# title: Wet House\n" + with_a_menu.replace("A roof", "A wet roof"))
        expect(page.get_by_role("heading", name="Wet House").first).to_be_visible()
        page.get_by_role("button", name="Continue").first.click()
        expect(prose(page)).to_have_text("A wet roof, high over the town. You have 5.")
        expect(page.get_by_text('Rebuilt, and replayed 3 moves. Chose "A thief" for you.').first).to_be_visible()

        table = page.url
        page.goto("about:blank")
        server.kill()
        write(source, "# id: manor\n# identity: brand-new\n" + with_a_menu.replace("A roof", "A dry roof"))
        server.start()
        page.goto(table)
        expect(prose(page)).to_have_text("A dry roof, high over the town. You have 5.")
        choose(page, "Wave")
