"""Who the author is under `serve --watch`, what reaches everyone else, and an editor's way in."""

import asyncio
import json
import os
import stat
import subprocess
import sys
from contextlib import contextmanager

import httpx2
import psutil
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from fateline.cli.authors import watches_of
from fateline.cli.play_from_here import play_from_here
from fateline.desk.examination import NoAnswer, Place
from fateline.desk.panel.protocol import KEY_HEADER, REDEEM, ROUTES
from fateline.table.protocol.routes import TABLE_READS
from tests.server.process import PATIENCE, Server, wait_until

pytestmark = pytest.mark.slow

STORY = """\
# id: vault # title: Vault
VAR combination = 4711
-> door
=== door
A door. // The butler did it.
* [Knock] -> hall
=== hall
~ combination = RANDOM(1, 6)
A hall.
+ {combination == 6} [Open the vault] -> vault
+ [Leave] -> END
=== vault
Gold.
* [Take it] -> END
* [Spin the dial]
    ~ combination = RANDOM(1, 100000000)
    It stops at {combination}.
    * * {combination == 7} [Pull] It opens. -> END
    * * [Give up] -> bench
=== bench
You sit.
-> END
* [Stand] -> END
"""
SECRETS = ("combination", "butler", "hidden-name", "cupboard")


class Watch:
    def __init__(self, folder):
        self.source = folder / "hidden-name.ink"
        self.source.write_text(STORY, encoding="utf-8")
        self.server = Server(folder, self.source, "--watch")

    @property
    def key(self):
        return self.server.authors_url.partition("#author=")[2]

    def author(self):
        guest = self.server.guest("Author")
        guest.http.headers[KEY_HEADER] = self.key
        return guest

    def socket(self, origin=None):
        address = f"ws://127.0.0.1:{self.server.port}/v1/desk/realtime"
        return connect(address, origin=origin or self.server.url, proxy=None, open_timeout=PATIENCE)

    @contextmanager
    def panel(self):
        with self.socket() as socket:
            socket.send(json.dumps({"key": self.key}))
            yield socket

    def edit(self, old, new):
        self.source.write_text(self.source.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def next_frame(socket, where):
    while not where(frame := json.loads(socket.recv(PATIENCE))):
        pass
    return frame


@pytest.fixture(scope="module")
def watch(tmp_path_factory):
    started = Watch(tmp_path_factory.mktemp("watch"))
    with started.server:
        yield started


@pytest.fixture
def as_its_user(watch, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(watch.server.folder / "data"))


def test_every_route_of_the_panel_needs_the_key_even_from_the_tables_owner(watch):
    owner = watch.server.guest()
    table = owner.open("vault").rpartition("/")[2]
    for route in ROUTES:
        path = route.path.removeprefix("/v1").format(table=table)
        for given in ({}, {KEY_HEADER: ""}, {KEY_HEADER: watch.key[:-1]}, {KEY_HEADER: "é".encode()}):
            reply = owner.http.request(route.method, path, json={"ticket": watch.key}, headers=given)
            assert reply.json()["error"]["code"] == ("invalid_grant" if route is REDEEM else "forbidden"), route.name
        asking = {"Origin": "https://elsewhere.example", "Access-Control-Request-Headers": KEY_HEADER}
        assert not [name for name in owner.http.options(path, headers=asking).headers if "access-control" in name]


@pytest.mark.parametrize("hello", ['{"key": "wrong"}', '{"key": "\\ud800"}', "{}", "[" * 5000, b"\0"], ids=range(5))
def test_a_socket_without_the_key_is_told_nothing(watch, hello):
    with watch.socket() as socket, pytest.raises(ConnectionClosed) as closed:  # noqa: PT012
        socket.send(hello)
        socket.recv(PATIENCE)
    assert closed.value.rcvd.code == 1008


def test_another_sites_page_gets_no_socket(watch):
    with pytest.raises(InvalidStatus, match="403"):
        watch.socket("https://elsewhere.example")


def test_the_key_opens_only_the_sources_and_the_authors_own_tables(watch):
    author, other = watch.author(), watch.server.guest()
    assert author.post("/desk/source", file=str(watch.source))["lines"][1] == "VAR combination = 4711"
    for file in (watch.server.folder / "served.db", f"{watch.source}.lock", f"{watch.source}/../data/x", "\0"):
        assert author.http.post("/desk/source", json={"file": str(file)}).status_code == 409
    table = other.open("vault")
    assert author.http.get(f"/desk{table}/inspection").status_code == 404
    other.seat(table, author)
    assert author.http.post(f"/desk{table}/arrive", json={"target": "node:hall"}).status_code == 403


def test_a_guest_at_the_authors_table_learns_no_fault_variable_file_or_key(watch):
    author, guest = watch.author(), watch.server.guest()
    table = author.open("vault")
    invitation = author.post(f"{table}/invites", role="player")
    heard = [invitation, author.post(f"{table}/grants"), guest.post("/invites/accept", code=invitation["code"])]
    with guest.socket(table) as socket, watch.panel() as panel:
        socket.next("ready")
        author.post(f"/desk{table}/arrive", target={"file": str(watch.source), "line": 9})
        watch.edit("-> hall", "-> cupboard")
        [fault] = next_frame(panel, lambda status: status["faults"])["faults"]
        assert (fault["finding"]["line"], fault["text"]) == (6, "* [Knock] -> cupboard")
        reads = [each.path.removeprefix("/v1/tables/{table}") for each in TABLE_READS]
        paths = ["/shelf", "/campaigns", "/openapi.json", *(table + each for each in reads if each.count("{") == 0)]
        heard += (guest.http.get(path).text for path in paths)
        with guest.socket(table) as late:
            heard.append(late.next("ready"))
        watch.edit("-> cupboard", "-> hall // Mended.")
        assert socket.next("watch")["faulty"] is False
    everything = json.dumps([heard, socket.frames])
    assert [secret for secret in (*SECRETS, watch.key, "/v1/desk") if secret in everything] == []
    assert watch.server.output.count(watch.key) == 1


def test_play_from_here_rolls_real_dice_and_can_be_read_back_and_undone(watch):
    author = watch.author()
    table = author.open("vault")
    arrived = author.post(f"/desk{table}/arrive", target={"file": str(watch.source), "line": 13})
    assert (arrived["labels"], arrived["note"]) == (["Knock", "Open the vault"], "")
    turns = author.get(f"{table}/story")["turns"]
    assert [turn["passages"][0]["text"] for turn in turns] == ["A door.", "A hall.", "Gold."]
    author.post(f"{table}/branch", atActionCount=1, sceneSeq=author.snapshot(table)["sceneSeq"])
    [variable] = (each for each in author.get(f"/desk{table}/inspection")["variables"] if not each["isCount"])
    assert (variable["before"], variable["value"]) == ("4711", "6")
    for target in ("node:hall", "node:bench") * 2 + ("node:hall",):
        author.post(f"/desk{table}/arrive", target=target)
    assert len(author.get("/sessions")["games"]) == 1


def test_play_from_here_saves_a_game_that_has_moves_of_its_own_and_only_once(watch):
    author = watch.author()
    table = author.open("vault")

    def arrive(target):
        return author.post(f"/desk{table}/arrive", target=target)["isKept"]

    assert [arrive("node:vault"), arrive("node:hall"), author.get("/saves")] == [False, False, []]
    author.act(table, "leave")
    assert arrive("node:vault")
    [save] = author.get("/saves")
    author.post(f"{table}/branch", atActionCount=1, sceneSeq=author.snapshot(table)["sceneSeq"])
    assert not arrive("node:hall")
    loaded = author.post(f"{table}/load", saveId=save["saveId"], sceneSeq=author.snapshot(table)["sceneSeq"])
    assert (save["name"], loaded["moveCount"], loaded["scene"]["status"]) == ("Game set aside", 2, "ended")
    assert [arrive("node:hall"), author.get("/saves")] == [False, [save]]
    author.act(table, "leave")
    assert arrive("node:hall")
    author.act(table, "leave")
    saves = author.get("/saves")
    assert [arrive("node:hall"), author.get("/saves")] == [True, saves]


def test_what_stands_after_a_divert_is_played_towards_and_a_line_past_the_end_is_refused(watch):
    author = watch.author()
    path = f"/desk{author.open('vault')}/arrive"
    arrived = author.post(path, target={"file": str(watch.source), "line": 23})
    assert (arrived["labels"][-1], arrived["note"][:20]) == ("Give up", "No game comes there.")
    refused = author.http.post(path, json={"target": {"file": str(watch.source), "line": 99}})
    assert refused.json()["error"]["message"] == "That file ends at line 23."


def test_a_route_whose_dice_no_seed_gives_can_be_read_back_and_undone(watch):
    author = watch.author()
    table = author.open("vault")
    assert author.post(f"/desk{table}/arrive", target={"file": str(watch.source), "line": 18})["note"] == ""
    snapshot = author.post(f"{table}/branch", atActionCount=3, sceneSeq=author.snapshot(table)["sceneSeq"])
    assert [each["text"] for each in snapshot["passages"]] == ["It stops at 7."]
    assert author.get(f"/desk{table}/inspection")["variables"][0]["value"] == "7"
    assert [each["line"] for each in author.post(f"/desk{table}/passage", turn=3, passage=0)["places"]] == [17]


@pytest.mark.usefixtures("as_its_user")
def test_an_editor_gets_a_ticket_that_works_once_or_else_the_open_panel(watch, tmp_path):
    (link := tmp_path / "link").symlink_to(watch.source.parent)
    story = link / watch.source.name
    url = wait_until(lambda: asyncio.run(play_from_here(story, Place(str(story), 9))))
    origin, _, ticket = url.partition("/#play=")
    assert (origin, watch.key in url) == (watch.server.url, False)
    first, second = (httpx2.post(origin + REDEEM.path, json={"ticket": ticket}, trust_env=False) for _ in range(2))
    destination = {"type": "go", "target": {"file": str(watch.source), "line": 9}, "campaignId": "vault"}
    assert (first.json(), second.status_code) == ({"key": watch.key, "destination": destination}, 401)

    with watch.panel() as panel:
        next_frame(panel, bool)
        for old, new in (("Gold.", "Silver."), ("did it.", "did not.")):
            watch.edit(old, new)
            assert asyncio.run(play_from_here(story, Place(str(story), 9))) is None
            assert new in "".join(watch.author().post("/desk/source", file=str(watch.source))["lines"])
            assert next_frame(panel, lambda frame: frame["type"] == "go") == destination


def test_the_key_is_private_and_outlasts_a_restart_and_without_watch_there_is_no_panel(watch):
    [file] = (watch.server.folder / "data").rglob("key")
    assert file.read_text() == watch.key
    assert os.name != "posix" or [stat.S_IMODE(each.stat().st_mode) for each in (file, file.parent)] == [0o600, 0o700]
    before = watch.key
    watch.server.restart()
    assert watch.key == before
    database = f"sqlite:///{watch.server.folder / 'plain.db'}"
    with Server(watch.server.folder, watch.source, database=database) as plain:
        guest = plain.guest()
        paths = ["/static/web/desk/index.js", "/static/kinds/story/web/desk/index.js", *(each.path for each in ROUTES)]
        assert {guest.http.get(plain.url + path, headers={KEY_HEADER: before}).status_code for path in paths} == {404}
        assert "desk" not in guest.http.get(f"{plain.url}/static/web/kinds.js").text
        assert "author" not in plain.output


EDITOR = """\
import asyncio, sys
from pathlib import Path
from fateline.cli.play_from_here import play_from_here
for _ in range(2):
    print(asyncio.run(play_from_here(Path(sys.argv[1]), "node:hall")), flush=True)
input()
"""


def test_an_editor_starts_one_watch_which_ends_when_the_editor_is_killed(tmp_path):
    source = Watch(tmp_path).source
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", EDITOR, source], **pipes) as editor:
        try:
            origins = {editor.stdout.readline().partition("/#play=")[0] for _ in range(2)}
            [running] = watches_of(source)
            process = psutil.Process(running.pid)
            assert (origins, running.url.startswith("http://127.0.0.1:")) == ({running.url}, True)
        finally:
            editor.kill()
    wait_until(lambda: not process.is_running() or process.status() == psutil.STATUS_ZOMBIE)
    assert list(watches_of(source)) == []


def test_an_editor_is_told_why_a_watch_cannot_start(tmp_path, monkeypatch):
    monkeypatch.setenv("FATELINE_DB", "nonsense://")
    with pytest.raises(NoAnswer, match=r"The game can't be opened\. (?!Traceback).*nonsense"):
        asyncio.run(play_from_here(Watch(tmp_path).source, "node:hall"))


TALE = """\
id: tale
title: {title}
variables:
  lit: false
scenes:
  {first}:
    text: {text}
    choices:
      light: {{text: Light the lamp., do: lit = true}}
      down: {{text: Go down., if: lit, goto: cellar}}
  cellar: {{text: A cellar., ending: win}}
"""


def test_a_yaml_story_is_played_to_a_line_though_the_database_has_a_namesake(tmp_path):
    for name, text in {"hall": "Nobody has swept here for years.", "porch": "Rain drums on a tin roof."}.items():
        (source := tmp_path / name / "tale.yaml").parent.mkdir()
        source.write_text(TALE.format(title=name, first=name, text=text), encoding="utf-8")
        with Server(tmp_path, source, "--watch") as server:
            author = server.guest()
            author.http.headers[KEY_HEADER] = server.authors_url.partition("=")[2]
            [held_id] = (each["campaignId"] for each in author.get("/shelf")["campaigns"])
            table = author.open(held_id)
            arrived = author.post(f"/desk{table}/arrive", target={"file": str(source), "line": 11})
            assert arrived["labels"] == ["Light the lamp.", "Go down."]
            assert author.get(f"{table}/story")["turns"][0]["body"]["text"] == text
            assert author.get(f"/desk{table}/inspection")["variables"][0]["value"] == "true"
    assert held_id != "tale"
