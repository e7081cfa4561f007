import json

import jsonschema
import pytest
from mcp import Client, MCPError

import fateline
from fateline.mcp.server import mcp_server
from tests.mcp_tools.support import call, refusal
from tests.support import engine_of, harbour

pytestmark = pytest.mark.anyio

REQUIRED = {
    "list_campaigns": [],
    "start_game": ["campaignId"],
    "continue_game": ["sessionId"],
    "get_scene": ["sessionId"],
    "get_state": ["sessionId"],
    "get_strings": ["sessionId"],
    "choose": ["sessionId", "actionId"],
    "preview_action": ["sessionId", "actionId"],
    "save_game": ["sessionId"],
    "load_game": ["saveId"],
    "list_saves": ["profileId"],
    "branch_session": ["sessionId", "atActionCount"],
    "delete_save": ["profileId", "saveId", "expectedSavedAt"],
}


def connected(**options):
    return Client(mcp_server(fateline.Sessions(engine_of(harbour()), **options)))


async def test_there_are_exactly_thirteen_tools_and_none_takes_an_audience():
    async with connected() as client:
        tools = (await client.list_tools()).tools
    assert {tool.name: tool.input_schema["required"] for tool in tools} == REQUIRED
    for tool in tools:
        jsonschema.Draft202012Validator.check_schema(tool.input_schema)
        assert "audience" not in tool.input_schema["properties"]
        assert tool.description


async def test_every_tool_works_and_none_shows_anything_hidden():
    seen = {}

    async def use(tool, **arguments):
        result = await client.call_tool(tool, arguments)
        assert not result.is_error
        assert json.loads(result.content[0].text) == result.structured_content
        seen.setdefault(tool, []).append(result.structured_content)
        return result.structured_content

    async with connected() as client:
        [listed] = (await use("list_campaigns"))["campaigns"]
        game = await use("start_game", campaignId=listed["campaignId"], seed="MARKER-seed", profileId="ada")
        session = {"sessionId": game["sessionId"]}
        preview = await use("preview_action", **session, actionId="wander")
        move = await use("choose", **session, actionId="wander", expectedRevision=game["revision"])
        assert [passage["text"] for passage in move["passages"]][:2] == ["A lane, and a coin.", "A yard. Now 2."]
        assert preview["scene"] == move["scene"] == await use("get_scene", **session)
        assert await use("get_state", **session) == move["scene"]["view"]
        assert "Steps." in (await use("get_strings", **session))["strings"].values()
        assert len((await use("continue_game", **session, transcript=True))["transcript"]) == 2
        save = await use("save_game", **session, name="After the dice")
        assert (await use("list_saves", profileId="ada"))["saves"] == [save]
        assert (await use("load_game", saveId=save["saveId"]))["scene"] == move["scene"]
        assert (await use("branch_session", **session, atActionCount=move["undoAt"]))["scene"] == game["scene"]
        await use("delete_save", profileId="ada", saveId=save["saveId"], expectedSavedAt=save["savedAt"])
        assert (await use("list_saves", profileId="ada"))["saves"] == []
    assert seen.keys() == REQUIRED.keys()
    assert "MARKER" not in json.dumps(seen)


async def test_a_refused_move_is_a_result_and_a_failed_call_has_a_code():
    async with connected() as client:
        session = {"sessionId": (await call(client, "start_game", campaignId="harbour"))["sessionId"]}
        locked = await call(client, "choose", **session, actionId="sail")
        assert (locked["ok"], locked["error"]["code"]) == (False, "requirement_unmet")
        assert await refusal(client, "choose", **session, actionId="work", expectedRevision=7) == (
            "concurrent_modification"
        )
        assert await refusal(client, "get_scene", sessionId="nobody") == "unknown_session"
        assert await refusal(client, "start_game", campaignId="nothing") == "unknown_campaign"
        assert await refusal(client, "start_game", campaignId="harbour", audience="player") == "invalid_argument"
        assert await refusal(client, "choose", **session, actionId=1) == "invalid_argument"
        assert await refusal(client, "choose", **session, actionId="work", params={"a": {}}) == "invalid_argument"
        with pytest.raises(MCPError, match="no such tool"):
            await client.call_tool("export_session", session)


async def test_a_sealed_server_gives_no_way_to_learn_a_roll():
    async with connected(sealed=True) as client:
        assert await refusal(client, "start_game", campaignId="harbour", seed="s") == "session_sealed"
        game = await call(client, "start_game", campaignId="harbour")
        session = {"sessionId": game["sessionId"]}
        preview = await call(client, "preview_action", **session, actionId="wander")
        assert (preview["ok"], preview["scene"], preview["passages"]) == (True, game["scene"], [])
        assert await refusal(client, "branch_session", **session, atActionCount=0) == "session_sealed"
        save = await call(client, "save_game", **session)
        assert await refusal(client, "load_game", saveId=save["saveId"]) == "session_sealed"
