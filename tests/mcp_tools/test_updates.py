"""What a model is told of an update."""

import pytest
from mcp import Client

from fateline.mcp.server import mcp_server
from fateline.storage import MemoryStore
from tests.mcp_tools.support import call
from tests.updates.support import DECLARED, RENAMED, TYPO, Live, harbour

pytestmark = pytest.mark.anyio


async def test_the_result_that_brings_an_update_in_says_so_and_no_update_is_a_move():
    live = Live(harbour())
    async with Client(mcp_server(live.sessions)) as client:
        game = {"sessionId": (await call(client, "start_game", campaignId="harbour", profileId="ai"))["sessionId"]}
        live.publish(harbour(TYPO))
        results = [await call(client, "choose", **game, actionId="work") for _ in "ab"]
        save = await call(client, "save_game", **game)
        live.publish(harbour(DECLARED))
        results += [await call(client, "continue_game", **game) for _ in "ab"]
        results.append(await call(client, "branch_session", **game, atActionCount=results[-1]["undoAt"]))
        results.append(await call(client, "load_game", saveId=save["saveId"]))
        assert (await call(client, "list_saves", profileId="ai"))["saves"] == [save]
    assert [each.get("updated", False) for each in results] == [True, False, True, False, True, True]
    assert [each["moveCount"] for each in results] == [1, 2, 2, 2, 1, 2]
    assert (save["moveCount"], save["savedAtSeq"]) == (2, 3)


async def test_why_a_stored_game_does_not_fit_names_nothing_of_it():
    game = await Live(harbour(), persistence=(store := MemoryStore())).start("work")
    async with Client(mcp_server(Live(harbour(RENAMED), persistence=store).sessions)) as client:
        error = (await client.call_tool("continue_game", {"sessionId": game})).structured_content["error"]
    assert (error["code"], "coins" in error["message"]) == ("save_requires_migration", False)
