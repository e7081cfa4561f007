"""One websocket, from the upgrade to the close."""

import asyncio
from contextlib import suppress
from dataclasses import replace

import msgspec
from starlette.types import Receive, Send

from fateline.table.access import require
from fateline.table.calls import Call
from fateline.table.dependencies import report
from fateline.table.handlers.playing import chat
from fateline.table.live_table import LiveTable
from fateline.table.protocol import frames
from fateline.table.protocol.frames import ClientFrame, Close, ServerFrame
from fateline.table.protocol.problems import Refusal, refusal
from fateline.table.protocol.requests import Chat, Nothing
from fateline.table.protocol.values import PROTOCOL
from fateline.table.service import BY_NAME, TableService, refusal_for
from fateline.table.subscribers import Subscriber, frame_text
from fateline.table.timing import RateLimiter

_decode = msgspec.json.Decoder(ClientFrame).decode
_BACKFILL_PAGE = 50
_PARTING_SECONDS = 10


class Socket:
    def __init__(self, service: TableService, call: Call, subscriber: Subscriber, receive: Receive, send: Send) -> None:
        self._service = service
        self._deps = service.deps
        self._call = call
        self._subscriber = subscriber
        self._receive = receive
        self._send = send
        self._frames = RateLimiter(self._deps.limits.frames_per_second)
        self._undecodable = 0
        self._live: LiveTable | None = None
        self._writing: asyncio.Task[None] | None = None

    async def serve(self) -> None:
        subscriber = self._subscriber
        await self._send({"type": "websocket.accept"})
        reading = asyncio.create_task(self._read())
        try:
            await subscriber.closed.wait()
            if self._writing:
                self._writing.cancel()
            with suppress(OSError, RuntimeError, TimeoutError):  # The client may have gone, or stopped reading.
                async with asyncio.timeout(_PARTING_SECONDS):
                    if subscriber.close_code is not None:
                        for text in subscriber.last_words:
                            await self._write(text)
                        await self._send({"type": "websocket.close", "code": int(subscriber.close_code)})
                    await reading  # It may be storing a message.
        finally:
            for task in filter(None, (reading, self._writing)):
                task.cancel()

    async def _read(self) -> None:
        subscriber, limits = self._subscriber, self._deps.limits
        try:
            while (message := await self._receive())["type"] == "websocket.receive" and not subscriber.close_code:
                now, text = self._deps.timing.monotonic(), message.get("text")
                if len(message.get("bytes") or (text or "").encode()) > limits.body_bytes:
                    subscriber.close(Close.TOO_LARGE)
                elif not self._frames.allows(None, now):
                    self._part(refusal("rate_limited"))
                else:
                    subscriber.deadline = now + limits.idle_seconds  # First, since the table may keep it waiting.
                    await self._handle(text)
        except Exception as error:
            report(error)
            subscriber.close(Close.FAILED)
        finally:
            subscriber.close(None)

    async def _handle(self, text: str | None) -> None:
        try:
            frame: ClientFrame = _decode(text or "")
        except (msgspec.MsgspecError, RecursionError) as error:
            self._undecodable += 1
            self._tell(refusal("invalid_request", str(error)[:200] if text else "Send JSON as text."))
            if self._live is None or self._undecodable >= self._deps.limits.undecodable_frames:
                self._subscriber.close(Close.POLICY)
            return
        if isinstance(frame, frames.ConnectFrame) and self._live is None:
            self._subscriber.has_asked = True
            await self._connect(frame)
        elif isinstance(frame, frames.ConnectFrame) or self._live is None:
            self._part(refusal("invalid_request", "Send play.connect first, and once."), frame.request_id)
        elif isinstance(frame, frames.SendChatFrame):
            await self._chat(self._live, frame.payload, frame.request_id)
        elif isinstance(frame, frames.SendTypingFrame):
            self._live.presence.set_typing(self._subscriber, frame.payload.active and not self._live.record.closed)
        else:
            self._push(frames.PongFrame(Nothing(), request_id=frame.request_id))

    async def _connect(self, frame: frames.ConnectFrame) -> None:
        asked, subscriber, call = frame.payload, self._subscriber, self._call
        if asked.protocol != PROTOCOL:
            return self._part(refusal("invalid_request", f"This server speaks protocol {PROTOCOL}."), frame.request_id)
        # Under the room's lock nothing is passed on, so no entry falls between the snapshot and the subscription.
        async with call.locked_table() as live:
            await live.refresh()
            encoded = await live.encoded(asked.locale)
            table = live.record
            try:
                require(call.route.access, call.principal, table, call.params)
            except Refusal:
                return subscriber.close(Close.NOT_A_MEMBER)
            if not 0 <= table.seq - asked.last_seq <= self._deps.limits.backfill:
                self._push(frames.ResyncFrame(Nothing(), request_id=frame.request_id))
                return subscriber.close(Close.RESYNC)
            if subscriber.closed.is_set():
                return None
            ready = frames.Ready(call.member_at(table), encoded.snapshot, table.seq, call.deps.limits, call.deps.watch)
            first = frame_text(frames.ReadyFrame(ready, request_id=frame.request_id))
            subscriber.locale, subscriber.clock_id, subscriber.shown = asked.locale, asked.clock_id, encoded
            live.subscribers.add(subscriber)
            live.presence.arrived(subscriber)
            self._live = live
            self._writing = asyncio.create_task(self._deliver([first], asked.last_seq, table.seq))
        return None

    async def _deliver(self, opening: list[str], after_seq: int, head_seq: int) -> None:
        try:
            await self._write(opening.pop())
            for seq in range(after_seq, head_seq, _BACKFILL_PAGE):
                await self._backfill(seq, min(seq + _BACKFILL_PAGE, head_seq))
            while True:
                await self._write(await self._subscriber.next_frame())
        except (OSError, RuntimeError):  # The client has gone, which the reader will see.
            pass
        except Exception as error:
            report(error)
            self._subscriber.close(Close.FAILED)

    async def _backfill(self, after_seq: int, last_seq: int) -> None:
        table_id = self._call.table.table_id
        for entry in await self._deps.store.read(lambda reader: reader.entries(table_id, after_seq, last_seq)):
            await self._write(frame_text(frames.EntryFrame(entry)))

    async def _chat(self, live: LiveTable, asked: Chat, request_id: str | None) -> None:
        call = replace(self._call, route=BY_NAME["chat"], known_table=live.record, body=asked)
        try:
            self._service.charge(call.route, call.principal.id)
            self._push(frames.AckFrame(await chat(call), request_id=request_id))
        except Exception as error:
            self._tell(refusal_for(error), request_id)

    def _part(self, refused: Refusal, request_id: str | None = None) -> None:
        self._tell(refused, request_id)
        self._subscriber.close(Close.POLICY)

    def _tell(self, refused: Refusal, request_id: str | None = None) -> None:
        self._push(frames.ErrorFrame(refused.problem, request_id=request_id))

    def _push(self, frame: ServerFrame) -> None:
        self._subscriber.push(frame_text(frame))

    async def _write(self, text: str) -> None:
        await self._send({"type": "websocket.send", "text": text})
