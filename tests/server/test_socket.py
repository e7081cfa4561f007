"""The socket's protocol and its limits."""

import gc
import json
import socket as sockets
from contextlib import ExitStack
from weakref import WeakSet

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.frames import Frame, Opcode

from fateline.table import live_tables, subscribers
from fateline.table.live_table import LiveTable
from fateline.table.subscribers import Subscriber
from tests.server.local import id_of, running
from tests.server.process import wait_until


def ready(guest, table, *arguments, **options):
    socket = guest.socket(table, *arguments, **options)
    socket.next("ready")
    return socket


def settled(socket):
    """Once the pong is here, so is every frame that was queued before it."""
    socket.send("ping")
    socket.next("pong")
    return socket


def test_chat_is_acknowledged_to_its_sender_and_logged_once_for_all(ann, bo, table):
    with ready(ann, table, 2) as hers, ready(bo, table, 2) as his:
        for request_id, body in (("1", " <b>Hi</b> "), ("2", "<b>Hi</b>"), ("3", "Other"), ("4", " ")):
            his.send("chat.send", request_id, clientId="c", body=body)
        settled(his), settled(hers)

    (entry,) = hers.seen("entry")
    assert (entry["author"], entry["event"]["body"]) == ({"id": bo.id, "name": "Bo"}, "<b>Hi</b>")
    assert his.seen("ack") == [{"entry": entry, "duplicate": False}, {"entry": entry, "duplicate": True}]
    assert [error["code"] for error in his.seen("error")] == ["idempotency_conflict", "invalid_request"]
    assert [frame["requestId"] for frame in his.frames if "requestId" in frame] == ["1", "2", "3", "4"]
    assert not [frame for frame in hers.frames if "requestId" in frame or frame["type"] == "play.scene"]


def test_a_cursor_is_backfilled_unless_it_is_past_the_head_or_too_far_behind(engine, tmp_path):
    with running(engine, "sqlite://", backfill=60, queue_frames=10) as local:
        ann = local.guest()
        table = ann.open("harbour")
        for number in range(61):
            ann.post(f"{table}/chat", clientId=str(number), body="Hello")
        with ready(ann, table, 2) as socket:
            assert [entry["seq"] for entry in settled(socket).seen("entry")] == list(range(3, 63))
        for cursor in (1, 63):
            with ann.socket(table, cursor) as socket:
                assert (socket.close_code(), socket.frames) == (4409, [{"type": "play.resync", "payload": {}}])


UNREAD = {"max_queue": 1, "compression": None}
PING = json.dumps({"type": "play.ping"})
CONNECT = json.dumps({"type": "play.connect", "payload": {"protocol": 1, "lastSeq": 1}})


@pytest.mark.parametrize(
    ("messages", "code", "errors"),
    [
        ([PING], 1008, 1),
        ([CONNECT.replace('"protocol": 1', '"protocol": 2')], 1008, 1),
        ([CONNECT, CONNECT], 1008, 1),
        ([CONNECT, "{", b"bytes", PING, '{"type": "play.act"}'], 1008, 3),
        ([CONNECT, *[PING] * 50], 1008, 1),
        ([CONNECT, " " * 65_537], 1009, 0),
    ],
    ids=["no connect", "other protocol", "second connect", "undecodable", "too fast", "too large"],
)
def test_a_client_that_breaks_the_protocol_is_closed(ann, table, messages, code, errors):
    with ann.socket(table, None) as socket:
        for message in messages:
            socket.connection.send(message)
        assert (socket.close_code(), len(socket.seen("error"))) == (code, errors)


def test_a_message_in_endless_empty_fragments_is_cut_off(ann, table):
    with ready(ann, table) as socket, pytest.raises(ConnectionClosed):  # noqa: PT012
        socket.connection.send(["", *[""] * 1100, PING])
        socket.next("pong")


def test_a_message_in_a_few_fragments_is_put_together(ann, table):
    with ready(ann, table) as socket:
        socket.connection.send([PING[:5], "", PING[5:]])
        assert socket.next("pong") == {}


def test_text_that_is_not_utf_8_closes_the_socket(ann, table):
    with ready(ann, table) as socket:
        socket.connection.send(b"\xff", text=True)
        assert socket.close_code() == 1007


def test_chat_that_arrives_together_with_the_close_is_stored(ann, table):
    chat = json.dumps({"type": "play.chat.send", "payload": {"clientId": "c", "body": "Bye"}})
    frames = Frame(Opcode.TEXT, chat.encode()), Frame(Opcode.CLOSE, b"")
    with ready(ann, table) as watcher, ready(ann, table) as leaver:
        leaver.connection.socket.sendall(b"".join(frame.serialize(mask=True) for frame in frames))
        assert watcher.next("entry", lambda entry: entry["event"]["kind"] == "chat")["event"]["body"] == "Bye"


def test_a_refused_upgrade_gets_a_problem_and_the_security_headers(ann):
    with pytest.raises(InvalidStatus) as refused:
        ann.socket("/tables/unknown")
    reply = refused.value.response
    assert (reply.status_code, json.loads(reply.body)["error"]["code"]) == (404, "not_found")
    assert (reply.headers["content-type"], reply.headers["x-frame-options"]) == ("application/json", "DENY")


def test_only_large_frames_are_deflated(ann):
    world = ann.open("sunny-intervals")
    with ann.socket(world, None) as socket:
        (extension,), sizes = socket.connection.protocol.extensions, []
        decode = extension.decode
        extension.decode = lambda frame, **rest: sizes.append((frame.rsv1, len(frame.data))) or decode(frame, **rest)
        socket.send("connect", protocol=1, lastSeq=1)
        shown = socket.next("ready")["snapshot"]
        settled(socket)
    assert (shown, [deflated for deflated, _ in sizes[:3]]) == (ann.snapshot(world), [True, False, False])
    assert sizes[0][1] < len(json.dumps(shown)) / 3


def test_a_little_that_would_inflate_to_a_great_deal_is_cut_off(ann, table):
    with ready(ann, table) as socket:
        protocol = socket.connection.protocol
        frame = Frame(Opcode.TEXT, PING.ljust(60_000).encode()).serialize(mask=True, extensions=protocol.extensions)
        socket.connection.socket.sendall(frame * 20)
        assert socket.close_code() == 1009


def test_a_socket_must_connect_in_ten_seconds_and_speak_every_seventy_five(local, ann, table):
    with ann.socket(table, None) as mute, ready(ann, table) as idle, ready(ann, table) as lively:
        settled(idle)
        local.advance(10)
        assert mute.close_code() == 1008
        local.advance(64)
        settled(lively)
        local.advance(1)
        assert idle.close_code() == 4408
        assert settled(lively).seen("pong") == [{}, {}]


def test_typing_lapses_unless_renewed_and_is_merged_across_tabs(local, ann, bo, table):
    with ready(ann, table) as watcher, ready(bo, table) as tab, ready(bo, table) as other_tab:

        def typists(socket=None, seconds=0, **payload):
            if socket:
                socket.send("chat.send" if "body" in payload else "typing", **payload)
                settled(socket)
            local.advance(seconds)
            return settled(watcher).seen("typing")[-1]["memberIds"]

        assert typists(tab, 2.5, active=True) == typists(tab, 2.5, active=True) == [bo.id]
        assert typists(seconds=0.5) == []
        assert typists(tab, active=True) == typists(other_tab, active=True) == typists(tab, active=False) == [bo.id]
        assert typists(tab, clientId="c", body="Hello") == []
        assert typists(tab, active=True) == [bo.id]
        tab.connection.close()
        assert watcher.next("typing") == {"memberIds": []}
        other_tab.connection.close()
        watcher.next("presence")

    assert len(watcher.seen("typing")) == 6
    assert [each["memberIds"] for each in watcher.seen("presence")] == [[ann.id], sorted([ann.id, bo.id]), [ann.id]]


@pytest.mark.slow
@pytest.mark.parametrize(
    "limit", [{"queue_frames": 20}, {"queue_bytes": 300_000}, {}], ids=["frames", "bytes", "in all"]
)
def test_a_stalled_reader_is_closed_and_delays_nobody(engine, limit, monkeypatch):
    if not limit:
        monkeypatch.setattr(subscribers, "_ALL_QUEUES_BYTES", 300_000)
    with running(engine, "sqlite://", **limit) as local, sockets.socket() as narrow:
        ann = local.guest()
        table = ann.open("harbour")
        bo = ann.seat(table, local.guest())
        narrow.setsockopt(sockets.SOL_SOCKET, sockets.SO_RCVBUF, 4096)
        narrow.connect(("127.0.0.1", local.port))
        with ready(ann, table) as healthy, ready(bo, table, options={"sock": narrow, **UNREAD}) as stalled:
            for number in range(70):
                seq = ann.post(f"{table}/chat", clientId=str(number), body="🙂" * 4000)["entry"]["seq"]
                healthy.next("entry", lambda entry, seq=seq: entry["seq"] == seq)
            wait_until(lambda: settled(healthy).seen("presence")[2:])
            assert stalled.close_code() == 1013

        seqs = [entry["seq"] for entry in stalled.seen("entry")]
        assert seqs == list(range(1, len(seqs) + 1))
        assert len(seqs) < 60


def test_a_reader_that_falls_behind_gets_only_the_newest_scene(local, ann, table):
    with sockets.socket() as narrow:
        narrow.setsockopt(sockets.SOL_SOCKET, sockets.SO_RCVBUF, 4096)
        narrow.connect(("127.0.0.1", local.port))
        with ready(ann, table, options={"sock": narrow, **UNREAD}) as slow:
            for number in range(40):
                ann.post(f"{table}/chat", clientId=str(number), body="🙂" * 4000)
            last = [ann.act(table, "work") for _ in range(5)][-1]
            assert slow.next("scene")["snapshot"] == last["snapshot"]
    assert [entry["seq"] for entry in slow.seen("entry")] == list(range(1, 47))


def test_what_guests_can_make_the_server_hold_is_bounded(engine, monkeypatch):
    def tracked(kind):
        made = WeakSet()
        monkeypatch.setattr(live_tables, kind.__name__, lambda *arguments: made.add(one := kind(*arguments)) or one)
        return made

    monkeypatch.setattr(live_tables, "MOST_SOCKETS_EACH", 3)
    monkeypatch.setattr(live_tables, "_IDLE_TABLES", 4)
    all_tables, all_subscribers = tracked(LiveTable), tracked(Subscriber)
    with running(engine, "sqlite://") as local:
        ann = local.guest()
        for number in range(12):
            ready(ann, table := ann.open("harbour"), locale=f"x{number}").connection.close()
        wait_until(lambda: not local.service.live_tables.all_watched())
        with ExitStack() as stack:
            for _ in range(3):
                stack.enter_context(ready(ann, table))
            assert len(all_subscribers) >= 3
            with pytest.raises(InvalidStatus, match="429"):
                ann.socket(table)
        wait_until(lambda: gc.collect() >= 0 and not all_subscribers)
        assert len(all_tables) == 4


def test_a_socket_that_a_busy_table_keeps_waiting_is_not_blamed(local, ann, table):
    with ready(ann, table, 1) as first:
        live = local.service.live_tables.watched(id_of(table))
        local.run(live.lock.acquire())
        with ann.socket(table, 1) as second:
            wait_until(lambda: live.users)
            local.advance(11)
            local.loop.call_soon_threadsafe(live.lock.release)
            assert second.next("ready")["seq"] == settled(first).seen("ready")[0]["seq"]
