import json
import os
import socket

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

import fateline
from fateline.sessions.transfer import session_state
from fateline.storage import SqlStore
from tests.commands import run_fateline
from tests.mcp_tools.support import call, http_server, over_stdio, refusal
from tests.support import engine_of, harbour

pytestmark = pytest.mark.anyio

TOKEN = "a-token-for-the-tests"
MOVES = {"wander": "2", "work": "1", "sail": "3"}


async def stored_state(profile_id):
    with SqlStore(os.environ["FATELINE_DB"]) as store:
        [record] = await store.latest_sessions(profile_id)
        engine = engine_of(harbour())
        return (await session_state(fateline.Sessions(engine, persistence=store), record.session_id)).state


@pytest.mark.slow
async def test_the_library_the_terminal_and_mcp_play_to_the_same_bytes(harbour_file):
    typed = "".join(f"{number}\n" for number in MOVES.values())
    assert run_fateline("play", harbour_file, "--seed", "s", "--profile", "typist", input=typed).returncode == 0
    async with over_stdio(harbour_file) as client:
        game = await call(client, "start_game", campaignId="harbour", seed="s", profileId="model")
        for action in MOVES:
            assert (await call(client, "choose", sessionId=game["sessionId"], actionId=action))["ok"]

    engine = engine_of(harbour())
    for profile_id in ("typist", "model"):
        stored = await stored_state(profile_id)
        # A game's id is drawn at random, and is the one input that the players did not give.
        state = engine.create_game("harbour", seed="s", game_id=stored.game_id).state
        for action in MOVES:
            state = engine.submit_action(state, action).state
        assert state.status == "ended"
        assert engine.serialize(stored) == engine.serialize(state)


@pytest.mark.slow
async def test_a_sealed_game_stays_sealed_on_an_open_server_and_its_events_are_traced(harbour_file, tmp_path):
    async with over_stdio(harbour_file, "--sealed", "--trace", tmp_path / "trace.jsonl") as client:
        session = {"sessionId": (await call(client, "start_game", campaignId="harbour"))["sessionId"]}
        await call(client, "choose", **session, actionId="work")
    async with over_stdio(harbour_file) as client:
        assert (await call(client, "continue_game", **session))["actionCount"] == 1
        assert await refusal(client, "branch_session", **session, atActionCount=0) == "session_sealed"
    records = [json.loads(line) for line in (tmp_path / "trace.jsonl").read_text().splitlines()]
    [accepted] = [record for record in records if record["name"] == "core.action.accepted"]
    assert (accepted["sessionId"], accepted["data"]) == (session["sessionId"], {"actionId": "work"})


@pytest.mark.slow
async def test_http_listens_on_loopback_and_answers_only_requests_addressed_to_it(harbour_file):
    with http_server(harbour_file) as url:
        assert url.startswith("http://127.0.0.1:")
        async with Client(url) as client:
            assert (await call(client, "start_game", campaignId="harbour"))["scene"]["status"] == "active"
        assert httpx2.post(url, json={}, headers={"Origin": "http://elsewhere.example"}).status_code == 403
        assert httpx2.post(url, json={}, headers={"Host": "elsewhere.example:80"}).status_code == 421
        assert httpx2.post(url, json={"padding": "x" * 300_000}).status_code == 413


@pytest.mark.slow
async def test_with_a_token_only_its_bearer_is_served(harbour_file):
    with http_server(harbour_file, "--token", TOKEN) as url:
        for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": f"Basic {TOKEN}"}):
            assert httpx2.post(url, json={}, headers=headers).status_code == 401
        bearer = httpx2.AsyncClient(headers={"Authorization": f"Bearer {TOKEN}"})
        async with bearer, Client(streamable_http_client(url, http_client=bearer)) as client:
            assert len((await call(client, "list_campaigns"))["campaigns"]) == 1


@pytest.mark.parametrize(
    ("arguments", "said"),
    [(["--host", "0.0.0.0"], "FATELINE_MCP_TOKEN"), (["--http", "--token", "short"], "at least 16")],
)
def test_an_unsafe_server_does_not_start(harbour_file, arguments, said):
    run = run_fateline("mcp", harbour_file, *arguments)
    assert (run.returncode, said in run.stderr) == (2, True)


def test_a_port_in_use_is_named(harbour_file):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        run = run_fateline("mcp", harbour_file, "--port", port)
    assert (run.returncode, f"port {port}" in run.stderr) == (2, True)
