"""The play service under load, over loopback. Run from the checkout: python -m benchmarks.serve_load [--help]

Prints JSON, and exits with 1 if a target is missed. A real `fateline serve`, with its usual limits, hosts tables of
five guests who take turns at a bundled story. Clicks come at random times whether or not the server keeps up, and each
is timed from when it was due until the last socket of its table has the scene. A checkout of 9770b78 gets the same
clicks, in alternate rounds. Then the server is killed, to see that all it acknowledged was stored. Last, one table runs
the 500-guest resort, if ../shared is here.
"""

import argparse
import asyncio
import gc
import json
import math
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
import zlib
from contextlib import ExitStack
from pathlib import Path

import msgspec

from tests.server.process import Server
from tests.storage.postgres import find_programs, running_postgres
from tests.support import ROOT

STORY, SEATS = "telling-the-bees", 5
RESORT = ROOT.parent / "shared" / "bench" / "resort-500.json"
BASELINE = "9770b78"
PATIENCE, ROUND_SECONDS = 30, 10
TARGETS = {
    "movesPerSecond": lambda figure: figure >= 295,
    "p99Milliseconds": lambda figure: figure < 150,
    "cpuBesideBaseline": lambda figure: figure <= 0.5,
    "peakMegabytes": lambda figure: figure < 500,
    "lostOrRepeated": lambda figure: figure == 0,
    "worldTicksPerSecond": lambda figure: figure >= 9.9,
}


class Mark(msgspec.Struct):
    stamp: int


class Payload(msgspec.Struct):
    seq: int = 0
    snapshot: Mark | None = None


class Frame(msgspec.Struct):
    type: str
    payload: Payload


decode_frame = msgspec.json.Decoder(Frame).decode


# The clients are written by hand because they share the cores with the server, and a library's would take more of them.
class Http:
    async def open(self, port, address):
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", port)
        self.head = f"Host: 127.0.0.1:{port}\r\nX-Forwarded-For: {address}\r\nContent-Type: application/json\r\n"
        return self

    async def ask(self, token, path, body=None):
        data = b"" if body is None else msgspec.json.encode(body)
        line = f"{'GET' if body is None else 'POST'} /v1{path} HTTP/1.1\r\nAuthorization: Bearer {token}\r\n"
        self.writer.write(f"{line}{self.head}Content-Length: {len(data)}\r\n\r\n".encode() + data)
        head = await self.reader.readuntil(b"\r\n\r\n")
        reply = await self.reader.readexactly(int(head.partition(b"content-length: ")[2].partition(b"\r")[0]))
        if head.startswith(b"HTTP/1.1 429"):
            await asyncio.sleep(0.1)
            return await self.ask(token, path, body)
        assert head.startswith(b"HTTP/1.1 200"), reply
        return msgspec.json.decode(reply)


class Socket(asyncio.Protocol):
    def __init__(self, table, port, token):
        self.table, self.port, self.token = table, port, token
        self.buffer, self.is_upgraded = b"", False
        self.seq = self.stamp = self.faults = self.received = 0

    def connection_made(self, transport):
        self.transport = transport
        lines = [
            f"GET /v1{self.table.path}/realtime HTTP/1.1",
            f"Host: 127.0.0.1:{self.port}",
            f"Authorization: Bearer {self.token}",
            "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13",
            "Sec-WebSocket-Extensions: permessage-deflate",
            f"Sec-WebSocket-Key: {'A' * 22}==\r\n\r\n",
        ]
        transport.write("\r\n".join(lines).encode())

    def send(self, kind, payload):
        data = msgspec.json.encode({"type": kind, "payload": payload})
        self.transport.write(bytes([0x81, 0x80 | len(data), 0, 0, 0, 0]) + data)

    def data_received(self, data):
        self.received += len(data)
        data = self.buffer + data
        if not self.is_upgraded and b"\r\n\r\n" in data:
            assert data.startswith(b"HTTP/1.1 101"), data
            self.is_upgraded, data = True, data.partition(b"\r\n\r\n")[2]
            self.send("play.connect", {"protocol": 1, "lastSeq": 0, "locale": "en-GB"})
        while self.is_upgraded and len(data) >= 2:
            start = {126: 4, 127: 10}.get(data[1], 2)
            end = start + (data[1] if start == 2 else int.from_bytes(data[2:start]))
            if len(data) < end:
                break
            if data[0] == 0x81:
                self.take(decode_frame(data[start:end]))
            elif data[0] == 0xC1:
                self.take(decode_frame(zlib.decompressobj(-15).decompress(data[start:end] + b"\0\0\xff\xff")))
            data = data[end:]
        self.buffer = data

    def take(self, frame):
        if frame.type == "play.entry":
            self.faults += frame.payload.seq != self.seq + 1
            self.seq = frame.payload.seq
        elif frame.payload.snapshot:
            self.faults += frame.payload.snapshot.stamp <= self.stamp
            self.stamp = frame.payload.snapshot.stamp
            self.table.delivered()


class Table:
    async def open(self, number, ports, campaign_id):
        self.http = await Http().open(ports[number % len(ports)], f"10.0.{number // 250}.{number % 250 + 1}")
        self.tokens = [(await self.http.ask("", "/guests", {"bearer": True}))["token"] for _ in range(SEATS)]
        opened = await self.http.ask(self.tokens[0], "/tables", {"campaignId": campaign_id, "seed": "bench"})
        self.path = f"/tables/{opened['tableId']}"
        invite = await self.ask("/invites", {})
        for token in self.tokens[1:]:
            await self.http.ask(token, "/invites/accept", {"code": invite["code"]})
        self.snapshot = (await self.ask("/bootstrap"))["snapshot"]
        self.clicks, self.due, self.latencies, self.sockets = 0, {}, [], []
        return self

    async def connect(self, ports):
        for index, token in enumerate(self.tokens):
            self.sockets.append(socket := Socket(self, ports[index % len(ports)], token))
            await asyncio.get_running_loop().create_connection(lambda made=socket: made, "127.0.0.1", socket.port)
        await until(lambda: all(socket.stamp for socket in self.sockets))

    async def ask(self, path, body=None, seat=0):
        return await self.http.ask(self.tokens[seat], f"{self.path}{path}?locale=en-GB", body)

    async def act(self, action_id, params=None, seat=0):
        self.clicks += 1
        click = {"clientId": f"c{self.clicks}", "sceneSeq": self.snapshot["sceneSeq"], "actionId": action_id}
        reply = await self.ask("/actions", click | {"params": params}, seat)
        assert reply["ok"], reply["error"]
        self.snapshot = reply["snapshot"]
        return self.snapshot["scene"]["view"]["kindView"]

    async def play(self, times, chance):
        for due in times:
            await asyncio.sleep(due - time.perf_counter())
            self.due[self.snapshot["stamp"] + 1] = due
            if offered := [each["id"] for each in self.snapshot["scene"]["actions"] if each["available"]]:
                await self.act(chance.choice(offered), seat=self.clicks % SEATS)
            else:
                self.snapshot = await self.ask("/restart", {"sceneSeq": self.snapshot["sceneSeq"]})
            if self.clicks % 20 == 0:
                for socket in self.sockets:
                    socket.send("play.ping", {})

    def delivered(self):
        everywhere = min(socket.stamp for socket in self.sockets)
        for stamp in [stamp for stamp in self.due if stamp <= everywhere]:
            self.latencies.append(time.perf_counter() - self.due.pop(stamp))


async def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition() and time.monotonic() < deadline:
        await asyncio.sleep(0.01)


def cpu_seconds(servers):
    fields = (Path(f"/proc/{each.process.pid}/stat").read_text().rpartition(")")[2].split() for each in servers)
    return sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(servers):
    texts = (Path(f"/proc/{each.process.pid}/status").read_text() for each in servers)
    return round(sum(int(text.partition("VmHWM:")[2].split()[0]) for text in texts) / 1024)


def milliseconds(latencies, share):
    return round(1000 * sorted(latencies)[min(len(latencies) - 1, int(share * len(latencies)))], 1)


class Crowd:
    """The tables of one service, and what playing at them has cost so far."""

    async def open(self, servers, options):
        self.servers, self.options, self.chance = servers, options, random.Random(1)
        ports = [server.port for server in servers]
        self.tables = await asyncio.gather(*(Table().open(number, ports, STORY) for number in range(options.tables)))
        await asyncio.gather(*(table.connect(ports) for table in self.tables))
        self.seconds = self.server_cpu = self.client_cpu = 0
        return self

    async def play(self, seconds):
        began, spent, own = time.perf_counter(), cpu_seconds(self.servers), time.process_time()
        each = math.ceil(self.options.rate * seconds / len(self.tables))
        plans = [sorted(began + self.chance.uniform(0, seconds) for _ in range(each)) for _ in self.tables]
        await asyncio.gather(*(table.play(plan, self.chance) for table, plan in zip(self.tables, plans, strict=True)))
        await until(lambda: not any(table.due for table in self.tables))
        self.seconds += time.perf_counter() - began
        self.server_cpu += cpu_seconds(self.servers) - spent
        self.client_cpu += time.process_time() - own

    def figures(self):
        latencies = [latency for table in self.tables for latency in table.latencies]
        return {
            "tables": len(self.tables),
            "sockets": sum(not socket.transport.is_closing() for table in self.tables for socket in table.sockets),
            "movesPerSecond": round(len(latencies) / self.seconds, 1),
            "p50Milliseconds": milliseconds(latencies, 0.5),
            "p99Milliseconds": milliseconds(latencies, 0.99),
            "worstMilliseconds": milliseconds(latencies, 1),
            "serverCpuMillisecondsPerMove": round(1000 * self.server_cpu / len(latencies), 2),
            "clientCpuMillisecondsPerMove": round(1000 * self.client_cpu / len(latencies), 2),
            "peakMegabytes": peak_megabytes(self.servers),
        }

    async def faults_after_a_kill(self):
        for server in self.servers:
            server.restart()
        faults, http = 0, await Http().open(self.servers[0].port, "10.1.0.1")
        for table in self.tables:
            stored, acknowledged = await http.ask(table.tokens[0], f"{table.path}/bootstrap"), table.snapshot
            faults += len(table.due) + (stored["snapshot"] != acknowledged)
            faults += sum(socket.faults + (socket.seq != stored["seq"]) for socket in table.sockets)
        return faults


async def crowds(servers, baseline, options):
    """The two take turns, so that a machine whose speed drifts treats both alike."""
    theirs = await Crowd().open(baseline, options) if baseline else None
    ours = await Crowd().open(servers, options)
    gc.freeze()
    rounds = math.ceil(options.seconds / ROUND_SECONDS) if theirs else 1
    for _ in range(rounds):
        for crowd in filter(None, (theirs, ours)):
            await crowd.play(options.seconds / rounds)
    figures = ours.figures()
    if theirs:
        figures |= {BASELINE: theirs.figures(), "cpuBesideBaseline": round(ours.server_cpu / theirs.server_cpu, 2)}
    return figures | {"lostOrRepeated": await ours.faults_after_a_kill()}


def checked_out(commit, folder):
    """The sources of a commit of this repository, as the value of PYTHONPATH."""
    archive = subprocess.run(["git", "archive", commit, "src"], cwd=ROOT, capture_output=True, check=False)
    if archive.returncode:
        sys.exit(f"Git can't find {commit} here. Run this in a full clone, or give --alone.")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return str(Path(folder) / "src")


async def resort(servers, seconds):
    ports = [server.port for server in servers]
    table = await Table().open(0, ports, json.loads(RESORT.read_text(encoding="utf-8"))["campaign"]["id"])
    view = table.snapshot["scene"]["view"]["kindView"]
    for building in [each for each in view["buildings"] if each["definitionId"] in ("drinks-stall", "snack-bar")]:
        view = await table.act("hire_staff", {"definitionId": "vendor"})
        await table.act("assign_staff", {"staffId": view["staff"][-1]["id"], "buildingId": building["id"]})
    while view["tick"] < 500:
        view = await table.act("advance_ticks", {"ticks": 100})
    await table.connect(ports)
    stamp = (await table.ask("/clock", {"clockId": "bench", "speed": 10}))["stamp"]
    began, spent, received = time.perf_counter(), cpu_seconds(servers), table.sockets[0].received
    for tick in range(ticks := 10 * seconds):
        table.due[stamp + 1] = began + tick / 10
        await asyncio.sleep(table.due[stamp + 1] - time.perf_counter())
        stamp = (await table.ask("/ticks", {"clockId": "bench"}))["stamp"]
    await until(lambda: not table.due)
    return {
        "worldGuests": len(view["guests"]),
        "worldTicksPerSecond": round(len(table.latencies) / max(seconds, time.perf_counter() - began), 1),
        "worldP50Milliseconds": milliseconds(table.latencies, 0.5),
        "worldP99Milliseconds": milliseconds(table.latencies, 0.99),
        "worldCpuMillisecondsPerTick": round(1000 * (cpu_seconds(servers) - spent) / ticks, 1),
        "worldKilobytesPerFrame": round((table.sockets[0].received - received) / ticks / 1000),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=200)
    parser.add_argument("--rate", type=int, default=300, help="moves a second, over all tables")
    parser.add_argument("--seconds", type=int, default=30)
    parser.add_argument("--postgres", type=int, metavar="PROCESSES", help="serve from PostgreSQL, not SQLite")
    parser.add_argument("--alone", action="store_true", help=f"do not measure {BASELINE} beside it")
    parser.add_argument("--folder", help="where the SQLite file goes: a RAM disk flushes nothing")
    options = parser.parse_args()
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 16384), most))
    with ExitStack() as stack:
        postgres = stack.enter_context(running_postgres(find_programs())) if options.postgres else None
        arguments = [STORY, *([RESORT] if RESORT.exists() else []), "--proxy", "127.0.0.1"]

        def started(commit=None):
            folder = stack.enter_context(tempfile.TemporaryDirectory(dir=options.folder))
            settings = {"database": postgres and postgres.new_database(), "writes_per_second": None}
            settings["environment"] = {"PYTHONPATH": checked_out(commit, folder)} if commit else None
            return [stack.enter_context(Server(folder, *arguments, **settings)) for _ in range(options.postgres or 1)]

        baseline, servers = None if options.alone else started(BASELINE), started()
        figures = asyncio.run(crowds(servers, baseline, options))
        if RESORT.exists():
            figures |= asyncio.run(resort(servers, min(options.seconds, 10)))
    missed = [name for name, is_met in TARGETS.items() if name in figures and not is_met(figures[name])]
    print(json.dumps(figures | {"missed": missed}, indent=2))
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
