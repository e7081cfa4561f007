"""The loads that one guest can put on a server within its usual limits, for `benchmarks.fairness`."""

import asyncio
import itertools
import json
import time
from collections import Counter
from contextlib import suppress

from websockets.frames import Frame, Opcode

from tests.server.process import Guest

RESORT, LONG_STORY = "resort-500", "long-loop"
MOVES, RESORTS, SOCKETS = 1500, 8, 64
UPGRADE = (
    f"Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {'A' * 22}==\r\n"
)
DEFLATE = "Sec-WebSocket-Extensions: permessage-deflate\r\n"
PING = Frame(Opcode.PING, b"").serialize(mask=True)


def prepare(guest: Guest):
    """Store what the loads work on. The server's limits must be lifted meanwhile."""
    resort = f"/sessions/{guest.post('/sessions', campaignId=RESORT, seed='bench')['sessionId']}"
    for _ in range(6):
        guest.post(f"{resort}/actions", actionId="advance_ticks", params={"ticks": 100})
    save = guest.post(f"{resort}/saves")["saveId"]
    copies = [f"/sessions/{guest.post(f'/saves/{save}/load')['sessionId']}" for _ in range(RESORTS)]
    tables = [f"/tables/{guest.post('/tables', saveId=save)['tableId']}" for _ in range(RESORTS)]
    story = f"/sessions/{guest.post('/sessions', campaignId=LONG_STORY)['sessionId']}"
    for _ in range(MOVES):
        guest.post(f"{story}/actions", actionId="again")
    told = f"/tables/{guest.post('/tables', saveId=guest.post(f'{story}/saves')['saveId'])['tableId']}"
    for number in range(200):
        guest.post(f"{told}/chat", clientId=str(number), body="🙂" * 4000)
    places = {"resort": resort, "save": save, "copies": copies, "tables": tables, "story": story, "told": told}
    return places | {"token": guest.token, "quiet": guest.open(LONG_STORY)}


class Loads:
    """Each public coroutine is a load, which runs until it is cancelled. `statuses` counts the server's answers."""

    def __init__(self, port, places):
        self.port, self.statuses = port, Counter()
        vars(self).update(places)

    async def resort_in_play(self):
        table = self.tables[0]
        await self._run_clock(table)
        await asyncio.gather(self._socket(table), self._repeat(f"{table}/ticks", {"clockId": "c"}, every=0.1))

    async def long_previews(self):
        move = {"actionId": "advance_ticks", "params": {"ticks": 1000}}
        await self._many(20, [f"{self.resort}/preview"], move)

    async def short_previews(self):
        await self._many(20, [f"{each}/preview" for each in self.copies], _ticks(1))

    async def long_moves(self):
        await self._many(RESORTS, [f"{each}/actions" for each in self.copies], _ticks(1000))

    async def ticks_at_many_tables(self):
        for table in self.tables:
            await self._run_clock(table)
        ticking = self._many(RESORTS, [f"{each}/ticks" for each in self.tables], {"clockId": "c"})
        await asyncio.gather(ticking, *(self._socket(table) for table in self.tables * (SOCKETS // RESORTS)))

    async def branches_and_loads(self):
        await asyncio.gather(
            self._many(4, [f"{self.resort}/branches"], {"atActionCount": 3}),
            self._many(4, [f"{self.story}/branches"], {"atActionCount": MOVES - 1}),
            self._many(4, [f"/saves/{self.save}/load", f"{self.resort}/saves"], {}),
        )

    async def new_tables(self):
        await self._many(8, ["/tables"], {"campaignId": RESORT})

    async def views(self):
        await self._many(20, [*(f"{each}/bootstrap" for each in self.tables), f"{self.resort}/view", "/shelf"])

    async def long_reads(self):
        await asyncio.gather(
            self._many(8, [f"{self.told}/story?limit=1000", f"{self.told}/strings"]),
            self._many(4, [f"{self.story}/resume"], {"transcript": True}),
        )

    async def long_history(self):
        await self._many(20, [f"{self.told}/history?limit=200"])

    async def typing_on_many_sockets(self):
        frames = [_frame("typing", active=active) for active in (True, False)]
        await asyncio.gather(*(self._socket(self.quiet, frames, every=0.025) for _ in range(SOCKETS)))

    async def pings_on_many_sockets(self):
        async def ping():
            while True:
                with suppress(ConnectionError):  # It is dropped if its pongs go unread.
                    await self._socket(self.quiet, [PING * 2000], every=0.1)

        await asyncio.gather(*(ping() for _ in range(SOCKETS)))

    async def reconnecting_sockets(self):
        async def reconnect():
            while True:
                await self._socket(self.told, stay=False)

        await asyncio.gather(*(reconnect() for _ in range(16)))

    async def large_bodies(self):
        move = {"actionId": "again", "params": {str(number): 0 for number in range(5000)}}
        await asyncio.gather(
            self._many(8, [f"{self.story}/preview"], move), self._many(2, ["/saves"], {"text": "A" * 15_000_000})
        )

    async def oversized_bodies(self):
        await self._many(50, [f"{self.told}/chat"], {"body": "A" * 20_000_000}, patient=False)

    async def refused_requests(self):
        await self._many(200, ["/sessions/none/actions", f"{self.told}/chat"], {}, patient=False)

    async def unknown_tokens(self):
        self.token = "unknown"
        await self._many(200, ["/shelf"], patient=False)

    async def _run_clock(self, table):
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        writer.write(self._request(f"{table}/clock", {"clockId": "c", "speed": 10}))
        assert await _status(reader) == 200
        writer.close()

    async def _many(self, connections, paths, body=None, *, patient=True):
        chosen = itertools.islice(itertools.cycle(paths), connections)
        await asyncio.gather(*(self._repeat(path, body, patient=patient) for path in chosen))

    async def _repeat(self, path, body, *, every=0.0, patient=True):
        request, due = self._request(path, body), time.monotonic()
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        while True:
            writer.write(request)
            self.statuses[status := await _status(reader)] += 1
            due = max(due + every, time.monotonic() - every)
            await asyncio.sleep(0.1 if status == 429 and patient else due - time.monotonic())

    async def _socket(self, table, frames=(), *, every=0.0, stay=True):
        while True:
            reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
            writer.write(self._request(f"{table}/realtime", None, UPGRADE + (DEFLATE if stay else "")))
            self.statuses[status := await _status(reader)] += 1
            if status == 101:
                break
            writer.close()
            await asyncio.sleep(0.1)
        writer.write(_frame("connect", protocol=1, lastSeq=0))

        async def send():
            for frame in itertools.cycle(frames):
                await asyncio.sleep(every)
                writer.write(frame)
                await writer.drain()

        async def read():
            while await reader.read(1 << 20):
                pass

        if stay:
            await asyncio.gather(send(), read())
        else:
            await reader.readexactly(500_000)
        writer.close()

    def _request(self, path, body, more=""):
        data = b"" if body is None else json.dumps(body).encode()
        head = f"{'GET' if body is None else 'POST'} /v1{path} HTTP/1.1\r\nHost: 127.0.0.1:{self.port}\r\n"
        more += f"Content-Type: application/json\r\nContent-Length: {len(data)}\r\n" if data else ""
        return f"{head}Authorization: Bearer {self.token}\r\n{more}\r\n".encode() + data


NAMES = [name for name in vars(Loads) if not name.startswith("_")]


async def _status(reader):
    head = (await reader.readuntil(b"\r\n\r\n")).lower()
    await reader.readexactly(int(head.partition(b"content-length: ")[2].partition(b"\r")[0] or 0))
    return int(head[9:12])


def _ticks(count):
    return {"actionId": "advance_ticks", "params": {"ticks": count}}


def _frame(kind, **payload):
    return Frame(Opcode.TEXT, json.dumps({"type": f"play.{kind}", "payload": payload}).encode()).serialize(mask=True)
