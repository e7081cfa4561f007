"""One websocket, from the upgrade to the close."""

import asyncio
from contextlib import suppress
from dataclasses import replace

import msgspec
from starlette.types import Receive, Send

from fateline.table.access import require
from fateline.table.calls import Call
from fateline.table.handlers.playing import chat
from fateline.table.listeners import Listener, frame_text
from fateline.table.parts import report
from fateline.table.protocol import frames
from fateline.table.protocol.frames import ClientFrame, Close, ServerFrame
from fateline.table.protocol.problems import Refusal, refusal
from fateline.table.protocol.requests import Chat, Nothing
from fateline.table.protocol.values import PROTOCOL
from fateline.table.room import Room
from fateline.table.service import BY_NAME, PlayService, refusal_for
from fateline.table.timing import Meter

_decode = msgspec.json.Decoder(ClientFrame).decode
_BACKFILL_PAGE = 50
_PARTING_SECONDS = 10


class Socket:
    def __init__(self, service: PlayService, call: Call, listener: Listener, receive: Receive, send: Send) -> None:
        self._service = service
        self._parts = service.parts
        self._call = call
        self._listener = listener
        self._receive = receive
        self._send = send
        self._frames = Meter(self._parts.limits.frames_per_second)
        self._undecodable = 0
        self._room: Room | None = None
        self._writing: asyncio.Task[None] | None = None

    async def serve(self) -> None:
        listener = self._listener
        await self._send({"type": "websocket.accept"})
        reading = asyncio.create_task(self._read())
        try:
            await listener.closed.wait()
            if self._writing:
                self._writing.cancel()
            with suppress(OSError, RuntimeError, TimeoutError):  # The client may have gone, or stopped reading.
                async with asyncio.timeout(_PARTING_SECONDS):
                    if listener.close_code is not None:
                        for text in listener.last_words:
                            await self._write(text)
                        await self._send({"type": "websocket.close", "code": int(listener.close_code)})
                    await reading  # It may be storing a message.
        finally:
            for task in filter(None, (reading, self._writing)):
                task.cancel()

    async def _read(self) -> None:
        listener, limits = self._listener, self._parts.limits
        try:
            while (message := await self._receive())["type"] == "websocket.receive" and not listener.close_code:
                now, text = self._parts.timing.monotonic(), message.get("text")
                if len(message.get("bytes") or (text or "").encode()) > limits.body_bytes:
                    listener.close(Close.TOO_LARGE)
                elif not self._frames.allows(None, now):
                    self._part(refusal("rate_limited"))
                else:
                    listener.deadline = now + limits.idle_seconds  # First, since the table may keep it waiting.
                    await self._handle(text)
        except Exception as error:
            report(error)
            listener.close(Close.FAILED)
        finally:
            listener.close(None)

    async def _handle(self, text: str | None) -> None:
        try:
            frame: ClientFrame = _decode(text or "")
        except (msgspec.MsgspecError, RecursionError) as error:
            self._undecodable += 1
            self._tell(refusal("invalid_request", str(error)[:200] if text else "Send JSON as text."))
            if self._room is None or self._undecodable >= self._parts.limits.undecodable_frames:
                self._listener.close(Close.POLICY)
            return
        if isinstance(frame, frames.ConnectFrame) and self._room is None:
            self._listener.has_asked = True
            await self._connect(frame)
        elif isinstance(frame, frames.ConnectFrame) or self._room is None:
            self._part(refusal("invalid_request", "Send play.connect first, and once."), frame.request_id)
        elif isinstance(frame, frames.SendChatFrame):
            await self._chat(self._room, frame.payload, frame.request_id)
        elif isinstance(frame, frames.SendTypingFrame):
            self._room.company.set_typing(self._listener, frame.payload.active and not self._room.table.closed)
        else:
            self._push(frames.PongFrame(Nothing(), request_id=frame.request_id))

    async def _connect(self, frame: frames.ConnectFrame) -> None:
        asked, listener, call = frame.payload, self._listener, self._call
        if asked.protocol != PROTOCOL:
            return self._part(refusal("invalid_request", f"This server speaks protocol {PROTOCOL}."), frame.request_id)
        # Under the room's lock nothing is passed on, so no entry falls between the snapshot and the subscription.
        async with call.room() as room:
            await room.refresh()
            rendering = await room.rendering(asked.locale)
            table = room.table
            try:
                require(call.route.access, call.principal, table, call.params)
            except Refusal:
                return listener.close(Close.NOT_A_MEMBER)
            if not 0 <= table.seq - asked.last_seq <= self._parts.limits.backfill:
                self._push(frames.ResyncFrame(Nothing(), request_id=frame.request_id))
                return listener.close(Close.RESYNC)
            if listener.closed.is_set():
                return None
            ready = frames.Ready(
                call.member_at(table), rendering.snapshot, table.seq, call.parts.limits, call.parts.watch
            )
            first = frame_text(frames.ReadyFrame(ready, request_id=frame.request_id))
            listener.locale, listener.clock_id, listener.shown = asked.locale, asked.clock_id, rendering
            room.listeners.add(listener)
            room.company.arrived(listener)
            self._room = room
            self._writing = asyncio.create_task(self._deliver([first], asked.last_seq, table.seq))
        return None

    async def _deliver(self, opening: list[str], after_seq: int, head_seq: int) -> None:
        try:
            await self._write(opening.pop())
            for seq in range(after_seq, head_seq, _BACKFILL_PAGE):
                await self._backfill(seq, min(seq + _BACKFILL_PAGE, head_seq))
            while True:
                await self._write(await self._listener.next_frame())
        except (OSError, RuntimeError):  # The client has gone, which the reader will see.
            pass
        except Exception as error:
            report(error)
            self._listener.close(Close.FAILED)

    async def _backfill(self, after_seq: int, last_seq: int) -> None:
        table_id = self._call.table.table_id
        for entry in await self._parts.store.read(lambda reader: reader.entries(table_id, after_seq, last_seq)):
            await self._write(frame_text(frames.EntryFrame(entry)))

    async def _chat(self, room: Room, asked: Chat, request_id: str | None) -> None:
        call = replace(self._call, route=BY_NAME["chat"], known_table=room.table, body=asked)
        try:
            self._service.charge(call.route, call.principal.id)
            self._push(frames.AckFrame(await chat(call), request_id=request_id))
        except Exception as error:
            self._tell(refusal_for(error), request_id)

    def _part(self, refused: Refusal, request_id: str | None = None) -> None:
        self._tell(refused, request_id)
        self._listener.close(Close.POLICY)

    def _tell(self, refused: Refusal, request_id: str | None = None) -> None:
        self._push(frames.ErrorFrame(refused.problem, request_id=request_id))

    def _push(self, frame: ServerFrame) -> None:
        self._listener.push(frame_text(frame))

    async def _write(self, text: str) -> None:
        await self._send({"type": "websocket.send", "text": text})
