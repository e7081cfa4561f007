"""The limits on connections that are slow, silent or too many. Each test has a server of its own on loopback."""

import asyncio
import json
import socket
from contextlib import contextmanager, suppress

import pytest
from websockets.frames import Frame, Opcode

from fateline.server import http_protocol, requests, serving
from tests.server.local import running
from tests.server.process import PATIENCE, wait_until
from tests.server.test_socket import CONNECT, ready, settled

UPGRADE = (
    f"Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {'A' * 22}==\r\n"
)


@pytest.fixture(params=[serving.new_event_loop, asyncio.SelectorEventLoop], ids=["uvloop", "asyncio"])
def local(engine, monkeypatch, request):
    """Windows has no uvloop."""
    monkeypatch.setattr(asyncio.events, "new_event_loop", request.param)
    monkeypatch.setattr(serving, "_SWEEP_SECONDS", 0.05)
    with running(engine, "sqlite://") as started:
        yield started


@contextmanager
def connected(local):
    """A connection with a small receive buffer, which soon fills if the test does not read."""
    with socket.socket() as client:
        client.settimeout(PATIENCE)
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        client.connect(("127.0.0.1", local.port))
        yield client


def head(guest, line, more=""):
    host, token = guest.http.base_url.netloc.decode(), guest.http.headers["authorization"]
    return f"{line} HTTP/1.1\r\nHost: {host}\r\nAuthorization: {token}\r\n{more}\r\n".encode()


def join_without_reading(client, guest, table):
    client.sendall(head(guest, f"GET /v1{table}/realtime", UPGRADE))
    assert client.recv(12) == b"HTTP/1.1 101"
    client.sendall(Frame(Opcode.TEXT, CONNECT.encode()).serialize(mask=True))


def fill_the_buffers(guest, table):
    for number in range(40):
        guest.post(f"{table}/chat", clientId=str(number), body="🙂" * 4000)


def present(watcher):
    return settled(watcher).seen("presence")[-1]["memberIds"]


def test_a_connection_that_never_finishes_its_headers_is_dropped(local, ann, table, monkeypatch):
    with ready(ann, table) as websocket, connected(local) as slow:
        slow.sendall(b"GET /up HTTP/1.1\r\nHost: ")
        monkeypatch.setattr(serving, "_STALLED_SECONDS", -1)
        with suppress(ConnectionResetError):
            assert slow.recv(1) == b""
        assert settled(websocket).seen("pong") == [{}]


def test_a_request_that_never_finishes_its_body_is_refused(local, ann, monkeypatch):
    monkeypatch.setattr(requests, "_BODY_SECONDS", 0.01)
    with connected(local) as slow, slow.makefile("rb") as reply:
        slow.sendall(head(ann, "PUT /v1/me", "Content-Length: 9\r\nConnection: close\r\n") + b"{")
        problem = json.loads(reply.read().partition(b"\r\n\r\n")[2])["error"]
    assert problem["message"].endswith("Its body did not all arrive.")


def test_a_connection_that_reads_nothing_is_dropped(local, ann, bo, table, monkeypatch):
    with ready(ann, table) as watcher, connected(local) as stalled:
        join_without_reading(stalled, bo, table)
        watcher.next("presence", lambda payload: bo.id in payload["memberIds"])
        fill_the_buffers(ann, table)
        assert bo.id in present(watcher)
        monkeypatch.setattr(serving, "_STALLED_SECONDS", -1)
        assert watcher.next("presence") == {"memberIds": [ann.id]}


def test_pings_are_answered_until_the_pongs_go_unread(local, ann, bo, table):
    with ready(ann, table) as watcher, connected(local) as deaf:
        assert all(watcher.connection.ping().wait(PATIENCE) for _ in range(1100))
        join_without_reading(deaf, bo, table)
        watcher.next("presence", lambda payload: bo.id in payload["memberIds"])
        ping = Frame(Opcode.PING, b"p" * 125).serialize(mask=True)
        with suppress(ConnectionError):
            deaf.sendall(ping * 10_000)
        assert watcher.next("presence") == {"memberIds": [ann.id]}


def test_requests_are_refused_while_too_many_connections_are_open(local, ann, table, monkeypatch):
    monkeypatch.setattr(serving, "MOST_CONNECTIONS", 4)
    with ready(ann, table), connected(local):
        assert ann.http.get("/shelf").status_code == 200
        with connected(local) as fourth:
            fourth.sendall(head(ann, "GET /up"))
            assert fourth.recv(12) == b"HTTP/1.1 503"
    wait_until(lambda: ann.http.get("/shelf").status_code == 200)


def test_stopping_closes_sockets_with_1012_and_does_not_wait_for_a_stalled_reader(local, ann, bo, table, caplog):
    with ready(ann, table) as watcher, connected(local) as stalled:
        join_without_reading(stalled, bo, table)
        watcher.next("presence", lambda payload: bo.id in payload["memberIds"])
        fill_the_buffers(ann, table)
        settled(watcher)
        local.server.stop()
        assert watcher.close_code() == 1012
        wait_until(local.loop.is_closed)
    assert not caplog.records, "uvicorn logs an error if it has to wait out the grace period"


@pytest.mark.parametrize("line", ["POST /v1/tables/any/realtime", "GET /v1/tables/any/realtime"])
def test_a_malformed_upgrade_is_answered_with_a_status(local, ann, line):
    with connected(local) as client:
        client.sendall(head(ann, line, UPGRADE.replace("13", "12")))
        assert client.recv(10) == b"HTTP/1.1 4"


def test_an_upgrade_with_too_many_headers_is_told_so(local, ann):
    with connected(local) as client:
        client.sendall(head(ann, "GET /v1/tables/any/realtime", UPGRADE + "X: y\r\n" * 200))
        assert client.recv(12) == b"HTTP/1.1 431"


def replies_to(local, *pieces):
    """All that the server sends before it closes the connection."""
    received = b""
    with connected(local) as client:
        with suppress(ConnectionError):
            for piece in pieces:
                client.sendall(piece)
        with suppress(ConnectionError):
            while more := client.recv(65536):
                received += more
    return received


CLOSE, CHUNKED = "Connection: close\r\n", "Transfer-Encoding: chunked\r\nContent-Type: application/json\r\n"


@pytest.mark.parametrize(
    ("more", "status"),
    [
        (f"X: {'y' * 60_000}\r\n", b"200"),
        (f"X: {'y' * 70_000}\r\n", b"400"),
        ("X: y\r\n" * 250, b"200"),
        ("X: y\r\n" * 260, b"400"),
    ],
    ids=["long", "too long", "many", "too many"],
)
def test_headers_are_limited(local, ann, more, status):
    assert replies_to(local, head(ann, "GET /v1/shelf", CLOSE + more))[9:12] == status


@pytest.mark.parametrize("where", ["path", "header", "trailer"])
def test_a_line_that_never_ends_is_cut_off(local, ann, where):
    start = {
        "path": b"GET /",
        "header": b"GET / HTTP/1.1\r\nX: ",
        "trailer": head(ann, "PUT /v1/me", CHUNKED) + b"1\r\n{\r\n0\r\nX: ",
    }[where]
    assert replies_to(local, start, *[b"y" * 16384] * 64)[9:12] in (b"400", b"")  # A reset may overtake the reply.


def test_a_few_requests_may_be_sent_at_once_and_a_flood_may_not(local, ann):
    few = head(ann, "GET /v1/shelf") * http_protocol.MOST_PIPELINED
    assert replies_to(local, few + head(ann, "GET /v1/shelf", CLOSE)).count(b"HTTP/1.1 200") == 17
    assert replies_to(local, few * 3).startswith(b"HTTP/1.1 400")


@pytest.mark.parametrize(("padding", "status"), [(100, b"200"), (5000, b"400")])
def test_a_body_may_come_in_chunks_but_not_in_thousands_at_once(local, ann, padding, status):
    chunks = b"".join(b"1\r\n%c\r\n" % each for each in b'{"name": "Annie"}' + b" " * padding)
    assert replies_to(local, head(ann, "PUT /v1/me", CLOSE + CHUNKED) + chunks + b"0\r\n\r\n")[9:12] == status


def test_a_client_that_sends_all_of_too_large_a_body_reads_its_refusal_and_goes_on(local, ann):
    request = head(ann, "PUT /v1/me", "Content-Length: 3000000\r\n") + b" " * 3_000_000
    replies = replies_to(local, request, head(ann, "GET /v1/shelf", CLOSE))
    assert (replies[9:12], replies.count(b"HTTP/1.1 200")) == (b"413", 1)


def test_an_offer_of_http_2_is_declined_and_the_body_is_read(local, ann):
    body = b'{"name": "Annie"}'
    offer = "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAEAAEAA\r\n"
    request = head(ann, "PUT /v1/me", f"{offer}Content-Type: application/json\r\nContent-Length: {len(body)}\r\n")
    replies = replies_to(local, request + body + head(ann, "GET /v1/shelf", CLOSE))
    assert (replies.count(b"HTTP/1.1 200"), replies.count(b'"name":"Annie"')) == (2, 2)


def test_a_socket_that_sends_a_great_deal_at_once_is_answered_in_order(local, ann, table):
    pings = [Frame(Opcode.PING, b"%d" % number) for number in range(900)]
    with connected(local) as client, client.makefile("rb") as replies:
        client.sendall(head(ann, f"GET /v1{table}/realtime", UPGRADE))
        while replies.readline().strip():
            pass
        client.sendall(b"".join(ping.serialize(mask=True) for ping in pings))
        pongs = b"".join(Frame(Opcode.PONG, ping.data).serialize(mask=False) for ping in pings)
        assert replies.read(len(pongs)) == pongs
