"""What one guest may store and ask for, and how the server tells of an outage."""

import asyncio
import itertools
import logging
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from fateline.core.reasons import GameError
from fateline.storage import StorageError
from tests.server.local import code_of, id_of, running
from tests.server.process import wait_until
from tests.server.visitors import games_of, played, switch
from tests.storage.relay import Relay
from tests.support import play

QUOTA = 40_000
_numbers = itertools.count()


@pytest.fixture(scope="module")
def local(engine, tmp_path_factory):
    limits = {"guest_games": 3, "guest_tables": 2, "guest_saves": 2, "guest_bytes": QUOTA}
    with running(engine, tmp_path_factory.mktemp("quotas") / "games.db", **limits) as started:
        yield started


def used(guest):
    return guest.get("/me")["usage"]["bytes"]


def until_refused(request):
    return next(reply for n in range(1000) if (reply := request(n)).status_code != 200)


def say(guest, table, size=2000):
    return guest.http.post(f"{table}/chat", json={"clientId": f"said-{next(_numbers)}", "body": "a" * size})


def test_requests_at_once_do_not_pass_a_count(ann, table):
    def tried(path, **body):
        with ThreadPoolExecutor(6) as pool:
            replies = list(pool.map(lambda _: ann.http.post(path, json=body), range(6)))
        return sum(each.is_success for each in replies), {code_of(each) for each in replies if not each.is_success}

    assert tried("/tables", campaignId="harbour") == (1, {(409, "too_many_tables")})
    assert tried("/sessions", campaignId="harbour") == (1, {(409, "too_many_games")})
    assert tried(f"{table}/save") == (2, {(409, "too_many_saves")})
    save_id, session_id = ann.get("/saves")[0]["saveId"], ann.snapshot(table)["sessionId"]
    assert tried(f"/saves/{save_id}/load") == (0, {(409, "too_many_games")})
    assert tried(f"/sessions/{session_id}/branches", atActionCount=0) == (0, {(409, "too_many_games")})
    assert tried("/saves", **{"text": ann.get(f"/saves/{save_id}/file")["text"]})[0] == 0

    assert ann.post("/tables", sessionId=session_id)["tableId"] == id_of(table)
    ann.act(table, "work")
    assert switch(ann, table, "branch", atActionCount=0)["moveCount"] == 0
    ann.http.delete(f"/sessions/{games_of(ann)[-1]['sessionId']}")
    assert ann.open("harbour")


def test_going_back_from_an_ending_needs_room_for_another_game(ann):
    table = played(ann, "work", "work", "sail")
    others = [ann.post("/sessions", campaignId="harbour")["sessionId"] for _ in range(2)]
    reply = ann.http.post(f"{table}/branch", json={"sceneSeq": ann.snapshot(table)["sceneSeq"], "atActionCount": 0})
    assert code_of(reply) == (409, "too_many_games")
    ann.http.delete(f"/sessions/{others[0]}")
    assert switch(ann, table, "branch", atActionCount=0)["moveCount"] == 0
    assert len(games_of(ann)) == 3


def _reopen(guest, table, n):
    session_id = games_of(guest)[0]["sessionId"]
    reply = guest.http.post("/tables", json={"sessionId": session_id})
    return guest.http.post(f"/tables/{reply.json()['tableId']}/close") if reply.is_success else reply


def _invite(guest, table, n):
    reply = guest.http.post(f"{table}/invites")
    return say(guest, table) if reply.status_code == 409 and code_of(reply)[1] == "table_full" else reply


def _add_ai(guest, table, n):
    reply = guest.http.post(f"{table}/tokens", json={"name": f"Robot {n}"})
    return guest.http.delete(f"{table}/members/{reply.json()['me']['id']}") if reply.is_success else reply


def _move(guest, table, n):
    body = {"clientId": str(n), "sceneSeq": guest.snapshot(table)["sceneSeq"], "actionId": "wander"}
    return guest.http.post(f"{table}/actions", json=body)


FILLERS = {
    "chat": lambda guest, table, n: say(guest, table),
    "moves": _move,
    "names": lambda guest, table, n: guest.http.put("/me", json={"name": f"Name {n}"}),
    "settings": lambda guest, table, n: guest.http.post(f"{table}/settings", json={"allowPreview": n % 2 == 0}),
    "seats": lambda guest, table, n: guest.http.delete(f"{table}/seats/run-{n}"),
    "AI players": _add_ai,
    "invitations": _invite,
    "closed tables": _reopen,
}


@pytest.mark.parametrize("way", FILLERS)
def test_every_way_to_store_something_ends_at_the_quota_and_deleting_makes_room(ann, table, way):
    refused = until_refused(lambda n: FILLERS[way](ann, table, n))

    assert code_of(refused) == (409, "out_of_space")
    assert QUOTA <= used(ann) < QUOTA + 3000
    assert ann.get(f"{table}/bootstrap")
    assert ann.http.post(f"{table}/close").is_success
    assert ann.http.delete(f"/sessions/{games_of(ann)[0]['sessionId']}").is_success
    assert used(ann) == 0
    assert played(ann, "work")


def test_chat_is_charged_to_its_author_or_for_an_ai_to_the_owner(local, ann, bo, table):
    ai = local.guest(token=ann.post(f"{table}/tokens", name="Robot")["token"])
    ai.http.put(f"{table}/seats/run")
    before = used(ann)
    bo.post(f"{table}/chat", clientId="first", body="Hello")

    assert code_of(until_refused(lambda _: say(bo, table))) == (409, "out_of_space")
    assert bo.post(f"{table}/chat", clientId="first", body="Hello")["duplicate"]
    with bo.socket(table) as live:
        live.send("chat.send", clientId="by-socket", body="Hello")
        assert live.next("error")["code"] == "out_of_space"
    assert used(ann) == before

    cy = ann.seat(table, local.guest())
    assert code_of(until_refused(lambda _: say(ai, table))) == (409, "host_out_of_space")
    assert code_of(_move(cy, table, 0)) == (409, "host_out_of_space")
    assert 0.9 * QUOTA <= used(ann) < QUOTA
    assert _move(ann, table, 1).is_success
    assert ai.http.delete(f"{table}/seats/run").is_success


def test_what_going_back_left_is_removed_before_a_guest_is_refused(ann, table):
    while used(ann) < QUOTA * 0.8:
        ann.act(table, "wander")
    ann.act(table, "work")
    switch(ann, table, "branch", atActionCount=0)
    left = used(ann)

    assert all(say(ann, table).is_success for _ in range((QUOTA - left) // 2000 + 3))


def test_an_import_must_fit_the_space_that_is_left(local, ann):
    text = local.engine.save(play(local.engine, "harbour", *["wander"] * 300).state)
    assert len(text) < QUOTA / 2
    assert code_of(ann.http.post("/saves", json={"text": text})) == (409, "out_of_space")
    assert used(ann) == 0


def test_an_import_stops_when_its_sender_goes(local, ann, monkeypatch):
    began, ended = threading.Event(), threading.Event()

    async def endless(work):
        began.set()
        try:
            await asyncio.Event().wait()
        finally:
            ended.set()

    monkeypatch.setattr(local.sessions, "_executor", endless)
    body = b'{"text": "{}"}'
    head = f"POST /v1/saves HTTP/1.1\r\nHost: 127.0.0.1:{local.port}\r\nContent-Length: {len(body)}\r\n"
    head += f"Content-Type: application/json\r\nAuthorization: {ann.http.headers['authorization']}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", local.port)) as sender:
        sender.sendall(head.encode() + body)
        assert began.wait(60)
    assert ended.wait(60)


def test_usage_is_seldom_measured_yet_a_larger_quota_holds(engine, tmp_path):
    with running(engine, tmp_path / "games.db", guest_bytes=3_000_000) as local:
        ann, reads = local.guest(), []
        table, read = ann.open("harbour"), local.service.deps.store.read
        local.service.deps.store.read = lambda work: reads.append(work) or read(work)
        wide = {"body": "\U0001f41d" * 4000}
        for n in range(20):
            ann.post(f"{table}/chat", clientId=f"early-{n}", **wide)
        assert len(reads) <= 2
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda n: ann.http.post(f"{table}/chat", json={"clientId": str(n), **wide}), range(200)))
        assert 3_000_000 <= used(ann) < 3_100_000


def test_reads_are_limited_for_each_principal(engine, tmp_path):
    with running(engine, tmp_path / "games.db", reads_per_second=5) as local:
        ann, bo = local.guest(), local.guest()
        paths = ["/shelf", "/saves", "/tables/none/story", "/me", "/sessions", "/me"]
        assert [ann.http.get(path).status_code for path in paths] == [200, 200, 404, 200, 200, 429]
        assert bo.get("/shelf")
        assert ann.open("harbour")
        local.advance(1)
        assert ann.get("/shelf")


def test_up_fails_while_writes_do_and_the_outage_is_logged_as_it_begins_and_ends(engine, tmp_path, caplog):
    with running(engine, tmp_path / "games.db") as local, caplog.at_level(logging.WARNING):
        ann, store, tries = local.guest(), local.service.deps.store, []
        table, write = ann.open("harbour"), store.write

        async def full(*arguments):
            tries.append(arguments)
            raise StorageError("The disk is full.")

        def up():
            return ann.http.get(f"{local.url}/up").status_code

        assert up() == 200
        store.write = full
        local.advance(1)
        assert ({up() for _ in range(10)}, len(tries)) == ({503}, 1)
        for _ in range(5):
            assert (code_of(say(ann, table)), ann.http.get("/shelf").status_code) == ((503, "storage_failure"), 200)
            local.advance(1)
        assert [each.message.rpartition(". ")[2] for each in caplog.records] == ["The disk is full."]

        store.write = write
        wait_until(lambda: local.advance(1) or len(caplog.records) > 1)
        local.advance(10)
        assert (up(), len(caplog.records), "is back" in caplog.records[1].message) == (200, 2, True)


def test_an_unknown_outcome_is_retryable_only_where_a_repeat_would_be_recognised(local, ann, table, monkeypatch):
    session = f"/sessions/{ann.post('/sessions', campaignId='harbour')['sessionId']}"

    async def lost(*_):
        raise GameError("outcome_unknown")

    monkeypatch.setattr(local.store, "put_session", lost)
    replies = [
        _move(ann, table, 0),
        ann.http.post(f"{session}/actions", json={"actionId": "work", "expectedRevision": 0}),
        ann.http.post(f"{session}/actions", json={"actionId": "work"}),
        ann.http.post("/sessions", json={"campaignId": "harbour"}),
    ]
    assert {code_of(each) for each in replies} == {(503, "outcome_unknown")}
    assert [each.json()["error"]["retryable"] for each in replies] == [True, True, False, False]
    assert "expectedRevision" in replies[2].json()["error"]["message"]


@pytest.mark.slow
@pytest.mark.parametrize("retry", [{}, {"expectedRevision": 1}])
def test_a_move_whose_commit_goes_unanswered_counts_once(engine, postgres, retry):
    with Relay(postgres.new_database()) as relay, running(engine, relay.url, timeout=0.3) as local:
        ann = local.guest()
        session_id = ann.post("/sessions", campaignId="harbour")["sessionId"]
        path = f"/sessions/{session_id}/actions"
        relay.cut_commit(is_delivered=True, after=session_id.encode())
        assert ann.post(path, actionId="work")["moveCount"] == 1

        relay.cut_commit(is_delivered=True, stays_down=True, after=session_id.encode())
        unknown = ann.http.post(path, json={"actionId": "work"})
        relay.restore()
        assert code_of(unknown) == (503, "outcome_unknown")
        assert "expectedRevision 1" in unknown.json()["error"]["message"]
        assert ann.post(path, actionId="work", **retry)["moveCount"] == 2
        assert (relay.cuts, games_of(ann)[0]["moveCount"]) == (2, 2)
