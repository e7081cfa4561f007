"""A real `fateline serve` in a process of its own, for tests and benchmarks.

with Server(folder, "telling-the-bees") as server:   # Any arguments of the command follow the folder.
    server.url                                  # http://127.0.0.1:PORT
    server.kill(); server.start()               # Or `restart()`. The port and the database stay.
    ann = server.guest("Ann")                   # A program's view of it: see `Guest`.
"""

import itertools
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import httpx2
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

PATIENCE = 60
_numbers = itertools.count(1)


class Server:
    """`writes_per_second` is lifted, since a test clicks faster than a person. Give None for the real limit."""

    def __init__(self, folder, *arguments, database=None, writes_per_second=10_000, environment=None):
        self.folder = Path(folder)
        self.database = database or f"sqlite:///{self.folder / 'served.db'}"
        self.port = 0
        self.process = None
        self._arguments = [*arguments, *(["--writes-per-second", writes_per_second] if writes_per_second else [])]
        self._log = self.folder / f"server-{next(_numbers)}.log"
        self._environment = {"XDG_DATA_HOME": str(self.folder / "data"), **(environment or {})}
        self._guests = []

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        for guest in self._guests:
            guest.http.close()
        self.kill()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def authors_url(self):
        """Under `--watch`, the address that has the author's key."""
        return re.search(r"Write at (\S+)", self.output)[1]

    @property
    def output(self):
        """All that it has printed since it last started."""
        return self._log.read_text(encoding="utf-8")

    def start(self):
        arguments = ["serve", *self._arguments, "--port", self.port, "--db", self.database]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "fateline", *map(str, arguments)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | self._environment,
            )
        try:
            wait_until(lambda: "Ctrl+C" in self.output or self.process.poll() is not None)
            assert self.process.poll() is None, self.output
        except BaseException:
            self.kill()
            raise
        self.port = int(re.search(r"(?:Play at (?!.*listening)|listening at )http://[^/]+:(\d+)/", self.output)[1])
        return self

    def kill(self):
        """As `kill -9` does."""
        self.process.kill()
        self.process.wait()

    def stop(self):
        """Ask it to shut down, and return its exit code."""
        self.process.terminate()
        return self.process.wait(PATIENCE)

    def restart(self):
        self.kill()
        self.start()

    def guest(self, name=None, *, token=None):
        """A new guest, or with `token` one who has signed in at another process."""
        self._guests.append(Guest(self.url, name, token))
        return self._guests[-1]


class Guest:
    """A program with a bearer token. Paths are below /v1."""

    def __init__(self, url, name, token=None):
        self.url = url
        self.http = httpx2.Client(base_url=f"{url}/v1", timeout=PATIENCE, trust_env=False, verify=False)
        if token is None:
            identity = self.post("/guests", bearer=True, **({"name": name} if name else {}))
            self.id, token = identity["me"]["id"], identity["token"]
        self.token = token
        self.http.headers["Authorization"] = f"Bearer {token}"

    def get(self, path, **query):
        return _accepted(self.http.get(path, params=query))

    def post(self, path, **body):
        return _accepted(self.http.post(path, json=body))

    def open(self, campaign_id, **body):
        """Open a table, and return its path."""
        return f"/tables/{self.post('/tables', campaignId=campaign_id, **body)['tableId']}"

    def seat(self, table, guest, role="player"):
        guest.post("/invites/accept", code=self.post(f"{table}/invites", role=role)["code"])
        return guest

    def snapshot(self, table, **query):
        return self.get(f"{table}/bootstrap", **query)["snapshot"]

    def act(self, table, action_id, **body):
        body = {"clientId": f"click-{next(_numbers)}", "sceneSeq": self.snapshot(table)["sceneSeq"]} | body
        return self.post(f"{table}/actions", actionId=action_id, **body)

    def credentials(self):
        return {"Authorization": f"Bearer {self.token}"}

    def socket(self, table, last_seq=0, *, options=None, query="", **payload):
        """A socket that has sent `play.connect`, unless `last_seq` is None."""
        address = f"ws{self.url.removeprefix('http')}/v1{table}/realtime{query}"
        settings = {"proxy": None, "max_size": None, "max_queue": None, "open_timeout": PATIENCE} | (options or {})
        socket = Socket(connect(address, additional_headers=self.credentials(), **settings))
        if last_seq is not None:
            socket.send("connect", protocol=1, lastSeq=last_seq, **payload)
        return socket


class Socket:
    def __init__(self, connection):
        self.connection = connection.__enter__()
        self.frames = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.connection.close()

    def send(self, kind, request_id=None, **payload):
        named = {"requestId": request_id} if request_id else {}
        self.connection.send(json.dumps({"type": f"play.{kind}", "payload": payload, **named}))

    def next(self, kind, where=lambda payload: True):
        """The payload of the next such frame. Every frame read on the way is kept in `frames`."""
        while True:
            self.frames.append(frame := json.loads(self.connection.recv(PATIENCE)))
            if frame["type"] == f"play.{kind}" and where(frame["payload"]):
                return frame["payload"]

    def seen(self, kind):
        return [frame["payload"] for frame in self.frames if frame["type"] == f"play.{kind}"]

    def close_code(self):
        """Read until the server closes it."""
        try:
            self.next("never")
        except ConnectionClosed as closed:
            return closed.rcvd and closed.rcvd.code


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "It never came about."
        time.sleep(0.02)
    return found


def _accepted(response):
    assert response.status_code == 200, response.text
    return response.json()
