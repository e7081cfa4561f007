"""The frames of one websocket at a table, from the upgrade to the close."""

import asyncio
from contextlib import suppress
from dataclasses import replace

import msgspec
from starlette.websockets import WebSocket, WebSocketDisconnect

from fateline.server.websocket_protocol import OUTLET
from fateline.table.access import require
from fateline.table.calls import Call
from fateline.table.handlers.playing import chat
from fateline.table.live_table import LiveTable
from fateline.table.protocol import frames
from fateline.table.protocol.frames import ClientFrame, Close, ServerFrame
from fateline.table.protocol.problems import Refusal, refusal
from fateline.table.protocol.requests import Chat, Nothing
from fateline.table.protocol.routes import BY_NAME
from fateline.table.protocol.values import PROTOCOL
from fateline.table.rebuilds import catch_up, tell_pages
from fateline.table.service import TableService, refusal_for
from fateline.table.subscribers import frame_text, turn_away
from fateline.table.timing import RateLimiter

_decode = msgspec.json.Decoder(ClientFrame).decode
_BACKFILL_PAGE = 50
_CLOSING_SECONDS = 10
_DISCONNECTED = (OSError, RuntimeError, WebSocketDisconnect)
"""What a send raises once the client has gone."""


class TableSocket:
    """Raises `Refusal` if the caller has too many sockets open. Otherwise it must be served."""

    def __init__(self, service: TableService, call: Call, websocket: WebSocket) -> None:
        if call.credential is None:
            raise refusal("unauthenticated")
        self._service = service
        self._deps = service.deps
        self._call = call
        self._websocket = websocket
        self._subscriber = call.live_tables.admit(call.credential)
        self._frames = RateLimiter(self._deps.limits.frames_per_second)
        self._undecodable = 0
        self._live: LiveTable | None = None
        self._writing: asyncio.Task[None] | None = None

    async def serve(self) -> None:
        subscriber, reading = self._subscriber, None
        try:
            with suppress(*_DISCONNECTED, TimeoutError):
                await self._websocket.accept()
                reading = asyncio.create_task(self._read())
                await subscriber.closed.wait()
                if self._writing:
                    self._writing.cancel()
                async with asyncio.timeout(_CLOSING_SECONDS):  # The client may have stopped reading.
                    if subscriber.close_code is not None:
                        for text in subscriber.final_frames:
                            await self._websocket.send_text(text)
                        await self._websocket.close(int(subscriber.close_code))
                    await reading  # It may be storing a chat message.
        finally:
            for task in filter(None, (reading, self._writing)):
                task.cancel()
            self._call.live_tables.dismiss(subscriber, self._call.table.table_id)

    async def _read(self) -> None:
        subscriber, limits, receive = self._subscriber, self._deps.limits, self._websocket.receive
        try:
            while (message := await receive())["type"] == "websocket.receive" and not subscriber.close_code:
                now, text = self._deps.timing.monotonic(), message.get("text")
                if len(message.get("bytes") or (text or "").encode()) > limits.body_bytes:
                    subscriber.close(Close.TOO_LARGE)
                elif not self._frames.allows(None, now):
                    self._close_with_error(refusal("rate_limited"))
                else:
                    subscriber.deadline = now + limits.idle_seconds  # Set first: handling may wait for a lock.
                    await self._service.scheduler.run_frame(self._call, self._handle(text))
        except Exception as error:
            self._deps.report(error)
            subscriber.close(Close.FAILED)
        finally:
            subscriber.close(None)

    async def _handle(self, text: str | None) -> None:
        try:
            frame: ClientFrame = _decode(text or "")
        except (msgspec.MsgspecError, RecursionError) as error:
            self._undecodable += 1
            self._push_error(refusal("invalid_request", str(error)[:200] if text else "Send JSON as text."))
            if self._live is None or self._undecodable >= self._deps.limits.undecodable_frames:
                self._subscriber.close(Close.POLICY)
            return
        if isinstance(frame, frames.ConnectFrame) and self._live is None:
            self._subscriber.has_sent_connect = True
            await self._connect(frame)
        elif isinstance(frame, frames.ConnectFrame) or self._live is None:
            self._close_with_error(refusal("invalid_request", "Send play.connect first, and once."), frame.request_id)
        elif isinstance(frame, frames.SendChatFrame):
            await self._chat(self._live, frame.payload, frame.request_id)
        elif isinstance(frame, frames.SendTypingFrame):
            self._live.presence.set_typing(self._subscriber, frame.payload.active and not self._live.record.closed)
        else:
            self._push(frames.PongFrame(Nothing(), request_id=frame.request_id))

    async def _connect(self, frame: frames.ConnectFrame) -> None:
        asked, subscriber, call = frame.payload, self._subscriber, self._call
        if asked.protocol != PROTOCOL:
            return self._close_with_error(
                refusal("invalid_request", f"This server speaks protocol {PROTOCOL}."), frame.request_id
            )
        # The table's lock holds back broadcasts, so no entry falls between the snapshot and the subscription.
        async with call.locked_table() as live:
            await live.refresh()
            await catch_up(self._deps, live)
            encoded = await live.encoded(asked.locale)
            table = live.record
            try:
                require(call.route.access, call.principal, table, call.params)
            except Refusal:
                return await turn_away(self._deps, [subscriber])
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
            tell_pages(live)
            self._live = live
            self._writing = asyncio.create_task(self._deliver([first], asked.last_seq, table.seq))
        return None

    async def _deliver(self, opening: list[str], after_seq: int, head_seq: int) -> None:
        """Send `play.ready`, the backfill, then the queue. `opening` is emptied, so that a large frame is freed."""
        try:
            await self._websocket.send_text(opening.pop())
            for seq in range(after_seq, head_seq, _BACKFILL_PAGE):
                page = self._backfill(seq, min(seq + _BACKFILL_PAGE, head_seq))
                await self._service.scheduler.run_frame(self._call, page)
            while True:
                await self._websocket.send_text(await self._subscriber.next_frame(self._websocket.scope.get(OUTLET)))
        except _DISCONNECTED:  # `_read` sees it too, and closes the subscriber.
            pass
        except Exception as error:
            self._deps.report(error)
            self._subscriber.close(Close.FAILED)

    async def _backfill(self, after_seq: int, last_seq: int) -> None:
        table_id = self._call.table.table_id
        for entry in await self._deps.store.read(lambda reader: reader.entries(table_id, after_seq, last_seq)):
            await self._websocket.send_text(frame_text(frames.EntryFrame(entry)))

    async def _chat(self, live: LiveTable, asked: Chat, request_id: str | None) -> None:
        call = replace(self._call, route=BY_NAME["chat"], known_table=live.record, body=asked)
        try:
            self._service.check_rate(call.route, call.principal.id)
            self._push(frames.AckFrame(await self._service.answer(call, chat), request_id=request_id))
        except Exception as error:
            self._push_error(refusal_for(error), request_id)

    def _close_with_error(self, refused: Refusal, request_id: str | None = None) -> None:
        self._push_error(refused, request_id)
        self._subscriber.close(Close.POLICY)

    def _push_error(self, refused: Refusal, request_id: str | None = None) -> None:
        self._push(frames.ErrorFrame(refused.problem, request_id=request_id))

    def _push(self, frame: ServerFrame) -> None:
        self._subscriber.push(frame_text(frame))
