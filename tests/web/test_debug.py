"""The AI debug panel, with traces that the test writes as a game host would."""

from playwright.sync_api import expect

from tests.server.local import running
from tests.support import engine_of, harbour
from tests.web.support import ask, from_menu, joined, seated


def test_the_owner_follows_an_ai_players_turn_as_it_is_written(tabs, tmp_path, axe):
    with running(engine_of(harbour()), f"sqlite:///{tmp_path / 'served.db'}") as server:
        ada = seated(tabs(), server, "harbour")
        bo = joined(tabs(), server, ada, "Bo")
        table = ada.url.rpartition("/")[2]
        session = ada.request.get(f"{server.url}/v1/tables/{table}/bootstrap").json()["snapshot"]["sessionId"]
        texts = ["<b>Told</b> before the panel opened"]

        def think(*more):
            texts.extend(more)
            server.notebook.write(table, "turn-1", session, *texts)
            server.announce(table, "turn-1")

        server.notebook.write(table, "turn-1", session, *texts)
        ask(ada, server, f"/tables/{table}/tokens", name="Pilot")
        ada.get_by_role("tab", name="AI debug").click()
        entries = ada.locator(".trace pre")
        expect(entries).to_have_text(texts)
        think("Streamed")
        expect(entries).to_have_text(texts)
        with ada.expect_response("**/ai/turns/turn-1"):
            think(*(f"More than one frame holds, {number}" for number in range(40)))
        expect(entries).to_have_text(texts)
        think("long " * 4000 + "END")
        ada.get_by_role("button", name="Show all of it").click()
        expect(entries.last).to_contain_text("END")
        assert axe(ada) == []

        expect(bo.get_by_text("Pilot joined.")).to_be_visible()
        expect(bo.get_by_role("tab")).to_have_text(["Chat", "People"])
        from_menu(ada, "Settings")
        ada.get_by_role("switch", name="Show AI debug to players").check()
        bo.get_by_role("tab", name="AI debug").click()
        expect(bo.locator(".trace pre")).to_have_count(len(texts))
        for page in (ada, bo):
            page.close()
