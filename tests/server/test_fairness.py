"""The scheduler as `fateline serve` wires it. The order of replies is tested here, and their times in benchmarks."""

import json
import select
import socket
from contextlib import ExitStack

import pytest

from fateline.table.scheduling import MOST_REQUESTS_EACH
from tests.server.process import PATIENCE, Server
from tests.server.test_connections import head


@pytest.mark.slow
def test_a_guests_long_moves_are_limited_and_another_guest_plays_before_any_of_them_ends(tmp_path):
    with Server(tmp_path, "sunny-intervals", "telling-the-bees") as server, ExitStack() as stack:
        hog, ann = server.guest("Hog"), server.guest("Ann")
        table = ann.open("telling-the-bees")
        resorts = [hog.post("/sessions", campaignId="sunny-intervals") for _ in range(MOST_REQUESTS_EACH + 1)]
        body = json.dumps({"actionId": "advance_ticks", "params": {"ticks": 1000}}).encode()
        more = f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n"
        clients = []
        for resort in resorts:
            clients.append(stack.enter_context(socket.create_connection(("127.0.0.1", server.port), PATIENCE)))
            clients[-1].sendall(head(hog, f"POST /v1/sessions/{resort['sessionId']}/actions", more) + body)
        (refused,), _, _ = select.select(clients, [], [], PATIENCE)
        assert refused.recv(12) == b"HTTP/1.1 429"

        moved = ann.act(table, ann.snapshot(table)["scene"]["actions"][0]["id"])["snapshot"]
        assert ann.post(f"{table}/branch", sceneSeq=moved["sceneSeq"], atActionCount=0)["actionCount"] == 0
        assert select.select(clients, [], [], 0)[0] == [refused]
