"""`fateline serve` as an operator or an author meets it."""

import itertools
import re
import signal
import socket as sockets
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from tests.commands import run_fateline
from tests.server.process import PATIENCE, Server, wait_until
from tests.server.test_socket import ready, settled
from tests.translating.support import entries, fill_in, translate

TALE = """id: tale
title: A Tale
scenes:
  gate:
    text: A gate.
    choices:
      enter: {text: Enter., goto: yard}
  yard:
    text: A yard.
    choices:
      wait: {text: Wait., goto: yard}
      leave: {text: Leave., goto: road}
  road: {text: A road., ending: win}
"""


@pytest.fixture
def tale(tmp_path):
    (tmp_path / "story").mkdir()
    (path := tmp_path / "story" / "tale.yaml").write_text(TALE)
    return path


def text_of(holder):
    return holder["snapshot"]["scene"]["body"]["text"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "is in use. Stop what has it, or choose another with --port."),
        (["--origin", "games.example.org"], "--origin: games.example.org is not an origin."),
        (["--proxy", "nginx"], "--proxy: nginx is not an address"),
        (["--watch", "--sealed"], "Give one of them."),
        (["--port", "0", "absent.yaml"], "absent.yaml: there is no such file"),
    ],
    ids=["port in use", "origin", "proxy", "watch and sealed", "content"],
)
def test_what_keeps_it_from_starting_is_explained(arguments, message):
    with sockets.create_server(("127.0.0.1", 0)) as taken:
        run = run_fateline("serve", "--port", taken.getsockname()[1], *arguments)
    assert (run.returncode, message in run.stderr, len(run.stderr.splitlines())) == (2, True, 1), run.stderr


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT], ids=lambda how: how.name)
def test_a_shutdown_closes_sockets_and_answers_the_move_under_way(tale, tmp_path, how):
    with Server(tmp_path, tale) as server, ThreadPoolExecutor() as pool:
        ann, other = server.guest(), sqlite3.connect(tmp_path / "served.db", isolation_level=None)
        table = ann.open("tale")
        with ready(ann, table) as socket, sockets.create_connection(("127.0.0.1", server.port), PATIENCE) as click:
            other.execute("BEGIN IMMEDIATE")
            body = '{"clientId": "c", "sceneSeq": 1, "actionId": "enter"}'
            head = f"POST /v1{table}/actions HTTP/1.1\r\nHost: localhost:{server.port}\r\nContent-Length: {len(body)}"
            click.sendall(
                f"{head}\r\nContent-Type: application/json\r\nAuthorization: Bearer {ann.token}\r\n\r\n{body}".encode()
            )
            settled(settled(socket))
            stopping = pool.submit(lambda: (server.process.send_signal(how), server.process.wait(PATIENCE))[1])
            assert socket.close_code() == 1012
            other.close()
            assert (click.recv(100)[:12], stopping.result()) == (b"HTTP/1.1 200", 0)

        assert server.output == f"Play at {server.url}/\nPress Ctrl+C to stop.\n"
        assert not (tmp_path / "served.db-wal").exists()


@pytest.mark.slow
def test_behind_a_proxy_it_answers_to_its_origin_and_counts_by_the_forwarded_address(tale, tmp_path):
    arguments = ["--origin", "https://Games.example.org:443/", "--proxy", "127.0.0.1"]
    with Server(tmp_path, tale, *arguments, writes_per_second=1) as server, httpx2.Client(trust_env=False) as client:

        def sign_in(address, origin="https://games.example.org"):
            headers = {"Host": "games.example.org", "Origin": origin, "X-Forwarded-For": address}
            return client.post(f"{server.url}/v1/guests", headers=headers)

        assert [sign_in(f"10.0.0.{n}").headers["set-cookie"].endswith("Secure") for n in range(5)] == [True] * 5
        assert wait_until(lambda: sign_in("10.0.0.1").status_code == 429)
        assert sign_in("10.0.0.9", server.url).status_code == 403
        assert server.output.startswith("Play at https://games.example.org/ ")


@pytest.mark.slow
def test_a_publication_and_a_translation_reach_an_open_table(tale, tmp_path):
    translate(tale, "fr")
    (po,) = (tale.parent / "locales").glob("tale*.po")
    fill_in(po, {key: "Une cour." for key, message in entries(po).items() if message.id == "A yard."})
    with Server(tmp_path, tale) as server:
        ann = server.guest()
        table, idle = ann.open("tale"), ann.open("tale")
        with ready(ann, table, 1, locale="fr-CA") as french, ready(ann, table, 1, locale="de") as german:
            moved = ann.act(table, "enter")
            assert [text_of(each) for each in (french.next("scene"), german.next("scene"), moved)] == [
                "Une cour.",
                *["A yard."] * 2,
            ]

            tale.write_text(TALE.replace("A yard.", "A wide yard.").replace("A gate.", "A new gate."))
            assert run_fateline("publish", tale, "--db", server.database).returncode == 0
            moved = ann.post(f"{table}/actions", clientId="c", sceneSeq=moved["seq"], actionId="wait")
            assert text_of(moved) == text_of(german.next("scene")) == "A wide yard."

        assert [entry["event"].get("cause") for entry in german.seen("entry")] == [None, None, "update"]
        assert ann.act(table, "leave", sceneSeq=moved["snapshot"]["sceneSeq"])["ok"]
        whole = ann.get(f"{table}/story")["turns"]
        assert [turn["actionCount"] for turn in whole] == [0, 1, 3, 4]
        for before, limit in itertools.product(range(-1, 7), (1, 2, 3)):
            below = [turn for turn in whole if turn["actionCount"] < before]
            page = ann.get(f"{table}/story", beforeActionCount=before, limit=limit)
            assert (page["turns"], page["hasMore"]) == (below[-limit:], len(below) > limit)
        assert (text_of(ann.get(f"{idle}/bootstrap")), ann.get("/shelf")["locales"]) == (
            "A new gate.",
            {"tale": ["fr"]},
        )


@pytest.mark.slow
def test_watch_replays_open_tables_on_each_save_or_prints_the_fault(tale, tmp_path):
    def saved(text):
        (draft := tale.with_suffix(".draft")).write_text(text)
        draft.replace(tale)
        return socket.next("watch")

    with Server(tmp_path, tale, "--watch") as server:
        ann = server.guest()
        table = ann.open("tale")
        ann.act(table, "enter"), ann.act(table, "wait")
        with ready(ann, table) as socket:
            assert saved(TALE.replace("A yard.", "A wet yard.")) == {
                "message": "Rebuilt, and replayed 2 moves.",
                "faulty": False,
            }
            assert text_of(socket.next("scene")) == "A wet yard."

            tale.write_text(TALE.replace("goto: road", "goto: raod"))
            wait_until(lambda: f"{tale}:12:" in server.output)
            tale.unlink()
            wait_until(lambda: "tale.yaml: there is no such file" in server.output)
            assert ann.get("/shelf")["watch"] == {"message": "Rebuilt.", "faulty": False}

            assert "1 of 2 moves" in saved(re.sub(r" +wait:.*\n", "", TALE))["message"]
            assert saved(TALE.replace("A yard.", "A dry yard."))["message"] == "Rebuilt, and replayed 2 moves."
        assert (text_of(ann.get(f"{table}/bootstrap")), ann.snapshot(table)["actionCount"]) == ("A dry yard.", 2)
        assert server.stop() == 0
