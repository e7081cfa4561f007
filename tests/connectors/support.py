"""Tables on another server, a relay that stands between a host and that server, and a host's child processes."""

import json
import threading
from contextlib import suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil

from tests.support import ROOT

EXAMPLE = ROOT / "examples" / "zmachine"
DROP = "drop"


class FarTable:
    """A new table of Ann's with a token for an AI, approved in `home` as the destination `name`."""

    def __init__(self, home, server, name="far", game="harbour", *, through=None, seed="s"):
        self.ann = server.guest()
        self.path = self.ann.open(game, seed=seed)
        self.token = self.ann.post(f"{self.path}/tokens", name="Visitor")["token"]
        home.store(f"remote-{name}", self.token)
        home.approve(name, "remote", table=(through or server).url + self.path, credential=f"remote-{name}")

    def seat(self, run_id):
        return self.ann.get(f"{self.path}/seats/{run_id}")

    def moves(self):
        return self.ann.snapshot(self.path)["actionCount"]


class Relay:
    """Passes requests on. `meddle(method, path, forward)` may answer `(status, body, headers)` or `DROP` instead."""

    def __init__(self, target):
        self.target = target
        self.seen = []
        self.meddle = self.honest
        self._port = 0

    @staticmethod
    def honest(method, path, forward):
        return forward()

    @property
    def url(self):
        return f"http://127.0.0.1:{self._port}"

    def __enter__(self):
        self.open()
        return self

    def __exit__(self, *_):
        self.shut()

    def open(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", self._port), _Relaying)
        self._server.relay, self._port = self, self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()

    def shut(self):
        """Connections are refused until it is opened again."""
        self._server.shutdown()
        self._server.server_close()


class _Relaying(BaseHTTPRequestHandler):
    def relay(self):
        relay, body = self.server.relay, self.rfile.read(int(self.headers.get("content-length", 0)))
        relay.seen.append((self.command, self.path, self.headers["authorization"]))

        def forward():
            connection = HTTPConnection(relay.target.removeprefix("http://"), timeout=60)
            headers = {name: self.headers[name] for name in ("authorization", "content-type")}
            connection.request(self.command, self.path, body or None, headers)
            with connection.getresponse() as reply:
                answer = reply.status, json.loads(reply.read()), {}
            connection.close()
            return answer

        if (answer := relay.meddle(self.command, self.path, forward)) != DROP:
            with suppress(OSError):
                self.send_response(answer[0])
                for name, value in answer[2].items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(json.dumps(answer[1]).encode())

    do_GET = do_POST = do_PUT = do_DELETE = relay

    def log_message(self, *_):
        """Requests are kept in `seen`."""


def children_of(home):
    """Every live process that runs in one of the host's state folders, whoever its parent is by now."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if Path(process.cwd()).is_relative_to(home.folder.path) and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


async def played(owner, **body):
    return await owner.reaches(await owner.start(**body), "ended")


async def entries(owner, run, *kinds):
    turns = (await owner.ok("GET", f"/runs/{run['runId']}/turns"))["turns"]
    return [entry["text"] for turn in turns for entry in turn["entries"] if entry["kind"] in kinds]


class Puppet:
    """A mind that plays what `choose(observation)` gives, and remembers what it was shown."""

    def __init__(self, choose):
        self._choose = choose
        self.seen = []

    async def decide(self, observation):
        self.seen.append(observation)
        return await self._choose(observation)
