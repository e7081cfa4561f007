"""Connects an upgraded connection to the ASGI application, through the sans-I/O layer of `websockets`.

uvicorn's own protocols have no settings for what this one does: limit fragments, unread pongs and inflation, compress
only large frames, and send a close frame to a client that has stopped reading.
"""

import asyncio
import logging
from typing import cast
from urllib.parse import unquote

from starlette.types import ASGIApp, Message, Scope
from websockets.frames import CloseCode, Frame, Opcode
from websockets.http11 import Request, Response
from websockets.protocol import State
from websockets.server import ServerProtocol

from fateline.server.deflating import LargeFrameDeflate, serialized
from fateline.server.http_protocol import InTurn
from fateline.table.protocol.values import Limits

_MOST_FRAGMENTS = _MOST_UNREAD_PONGS = 1024
_SLICE_BYTES = 1024
"""One read can bring tens of thousands of tiny frames, so it is parsed in slices that each take their turn."""
_CLOSE_SECONDS = 10
_log = logging.getLogger("uvicorn.error")
OUTLET = "fateline.outlet"
"""The key, in a socket's scope, of its `Outlet`."""


class WebSocketProtocol(asyncio.Protocol):
    """uvicorn hands it the connection and replays the upgrade request. It is in `running` while the application is."""

    def __init__(self, app: ASGIApp, in_turn: InTurn, running: set["WebSocketProtocol"], **_uvicorn: object) -> None:
        self._app = app
        self._in_turn = in_turn
        self._running = running
        self._deflate = LargeFrameDeflate()
        self._peer = ServerProtocol(extensions=[self._deflate], max_size=Limits().body_bytes, logger=_log)
        self._task: asyncio.Task[None] | None = None
        self._parsing: asyncio.Task[None] | None = None
        self._unparsed = bytearray()
        self._inbox: asyncio.Queue[Message] = asyncio.Queue()
        self._fragments: list[Frame] = []
        self._writable = asyncio.Event()
        self._writable.set()
        self._unread_pongs = 0
        self._has_sent_close = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast("asyncio.Transport", transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self._inbox.put_nowait({"type": "websocket.disconnect", "code": CloseCode.ABNORMAL_CLOSURE})
        self._writable.set()

    def pause_writing(self) -> None:
        self._writable.clear()

    def resume_writing(self) -> None:
        self._writable.set()

    def data_received(self, data: bytes) -> None:
        self._deflate.inflated = 0
        if self._task is None:
            return self._parse(data)
        self._unparsed += data
        self._transport.pause_reading()  # Until it is parsed, and the application has taken all that is waiting.
        self._parsing = self._parsing or asyncio.create_task(self._parse_in_turns())
        return None

    def is_ready(self) -> bool:
        return self._writable.is_set() and not (self._has_sent_close or self._transport.is_closing())

    def send_now(self, texts: tuple[str, ...]) -> None:
        self._transport.write(serialized(texts, self._deflate.window_bits))

    def close(self, code: int) -> None:
        """Queue a close frame, even behind unread frames, and give the client some time to answer it."""
        self._inbox.put_nowait({"type": "websocket.disconnect", "code": code})
        if self._peer.state is State.OPEN:
            self._has_sent_close = True
            self._peer.send_close(code)
            self._flush()
            self._read_on()
            asyncio.get_running_loop().call_later(_CLOSE_SECONDS, self._transport.close)

    def shut_down(self) -> None:
        self.close(CloseCode.SERVICE_RESTART)
        self._transport.close()

    async def _parse_in_turns(self) -> None:
        while self._unparsed and not self._transport.is_closing():
            await self._in_turn(self._transport, self._scope, self._parse_slice())
            if self._unparsed:
                await asyncio.sleep(0)
        self._parsing = None
        self._read_on()

    async def _parse_slice(self) -> None:
        data, self._unparsed[:_SLICE_BYTES] = bytes(self._unparsed[:_SLICE_BYTES]), b""
        self._parse(data)

    def _read_on(self) -> None:
        if not self._parsing and (self._inbox.empty() or self._has_sent_close) and not self._transport.is_closing():
            self._transport.resume_reading()

    def _parse(self, data: bytes) -> None:
        self._peer.receive_data(data)
        events = self._peer.events_received()
        for event in () if self._peer.parser_exc else events:
            if isinstance(event, Request):
                self._start(event)
            elif isinstance(event, Frame):
                self._take(event)
            if len(self._fragments) > _MOST_FRAGMENTS or self._unread_pongs >= _MOST_UNREAD_PONGS:
                return self._transport.abort()
        if self._task is None and self._peer.handshake_exc and not events:
            own_refusal = b"".join(self._peer.data_to_send())  # Later releases name the cause, as with a 431.
            self._transport.write(own_refusal or self._peer.reject(400, "The upgrade can't be read.\n").serialize())
            return self._transport.close()
        return self._flush()

    def _start(self, request: Request) -> None:
        self._response: Response = self._peer.accept(request)
        if self._response.status_code != 101:
            return self._peer.send_response(self._response)
        path, _, query = request.path.partition("?")
        headers = request.headers.raw_items()
        self._scope: Scope = {
            "type": "websocket",
            "asgi": {"version": "3.0", "spec_version": "2.4"},
            "scheme": "ws",
            "client": (self._transport.get_extra_info("peername") or ("", 0))[:2],
            "path": unquote(path),
            "query_string": query.encode(),
            "headers": [(name.lower().encode(), text.encode("latin-1", "surrogateescape")) for name, text in headers],
            "extensions": {"websocket.http.response": {}},
            OUTLET: self,
        }
        self._inbox.put_nowait({"type": "websocket.connect"})
        self._running.add(self)
        self._task = asyncio.create_task(self._run())
        return None

    def _take(self, frame: Frame) -> None:
        if frame.opcode is Opcode.PING:
            self._unread_pongs = 0 if self._writable.is_set() else self._unread_pongs + 1
        elif frame.opcode in (Opcode.TEXT, Opcode.BINARY, Opcode.CONT) and not self._has_sent_close:
            self._fragments.append(frame)
            if frame.fin:
                fragments, self._fragments = self._fragments, []
                data = b"".join(each.data for each in fragments)
                try:
                    content = {"text": data.decode()} if fragments[0].opcode is Opcode.TEXT else {"bytes": data}
                except UnicodeDecodeError:
                    return self._peer.fail(CloseCode.INVALID_DATA)
                self._inbox.put_nowait({"type": "websocket.receive", **content})
        return None

    async def _run(self) -> None:
        try:
            await self._in_turn(self._transport, self._scope, asyncio.sleep(0))  # An upgrade is a request too.
            await self._app(self._scope, self._receive, self._send)
        finally:
            self._running.remove(self)
            if not self._has_sent_close:
                self._transport.close()

    async def _receive(self) -> Message:
        message = await self._inbox.get()
        self._read_on()
        return message

    async def _send(self, message: Message) -> None:
        if message["type"] == "websocket.close":
            return self.close(message["code"])
        await self._writable.wait()
        if self._transport.is_closing() or self._has_sent_close:
            raise ConnectionResetError
        match message["type"]:
            case "websocket.send":
                return self.send_now((message["text"],))
            case "websocket.accept":
                self._peer.send_response(self._response)
            case "websocket.http.response.start":
                self._denial = message
            case "websocket.http.response.body":
                response = self._peer.reject(self._denial["status"], message["body"].decode())
                del response.headers["content-type"], response.headers["content-length"]
                response.headers.update([(name.decode(), text.decode()) for name, text in self._denial["headers"]])
                self._peer.send_response(response)
        return self._flush()

    def _flush(self) -> None:
        if (chunks := self._peer.data_to_send()) and not self._transport.is_closing():
            self._transport.write(b"".join(chunks))
            if b"" in chunks:  # `websockets` asks for the end of the stream.
                self._transport.close()
                self.connection_lost(None)  # The transport calls it only once the client has read everything.
