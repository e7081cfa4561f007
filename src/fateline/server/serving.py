"""Runs the application under uvicorn, and limits the connections that clients can hold open."""

import asyncio
import signal
import socket
import sys
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

import uvicorn
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from fateline.server.http_protocol import HttpProtocol
from fateline.server.requests import headers_of
from fateline.server.responses import failure_response
from fateline.server.websocket_protocol import WebSocketProtocol
from fateline.table.protocol.problems import Refusal
from fateline.table.scheduling import Scheduler

MOST_CONNECTIONS = 8000
_KEEP_ALIVE_SECONDS, _STALLED_SECONDS, _GRACE_SECONDS = 30, 60, 10
_TICK_SECONDS, _SWEEP_SECONDS = 0.1, 1.0


def new_event_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "linux" or sys.platform == "darwin":
        import uvloop

        return uvloop.new_event_loop()
    return asyncio.new_event_loop()


@dataclass(slots=True)
class _Connection:
    transport: asyncio.Transport
    progressed_at: float
    requests: int = 0
    """Those that the application is working on. An open websocket counts as one."""
    unsent: int = 0


class Server:
    """uvicorn has no timeout for a client that never finishes its headers or never reads, so this watches for both."""

    def __init__(self, app: ASGIApp, proxies: Sequence[str] = (), scheduler: Scheduler | None = None) -> None:
        """`scheduler` is that of the application's table service."""
        self._scheduler = scheduler or Scheduler()
        self._app = scheduled = partial(self._scheduled, app)
        if proxies:
            self._app = cast("Any", ProxyHeadersMiddleware(cast("Any", scheduled), list(proxies)))
        self._connections: dict[object, _Connection] = {}
        self._websockets: set[WebSocketProtocol] = set()
        config = uvicorn.Config(
            self._handle,
            interface="asgi3",
            lifespan="off",
            http=cast("Any", partial(HttpProtocol, self._track, self._in_turn_or_drop)),
            ws=cast("Any", partial(WebSocketProtocol, self._handle, self._in_turn_or_drop, self._websockets)),
            proxy_headers=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=_GRACE_SECONDS,
            server_header=False,
            access_log=False,
            log_config=None,
            log_level="error",
        )
        self._uvicorn = uvicorn.Server(config)

    async def serve(self, listener: socket.socket, on_ready: Callable[[], None]) -> None:
        """Serve until `stop`, SIGINT or SIGTERM. Then close websockets with 1012, and let running requests finish."""
        with ExitStack() as stack:
            if threading.current_thread() is threading.main_thread():
                # uvicorn raises a signal again once it has stopped. These absorb it, so the caller can clean up.
                for number in (signal.SIGINT, signal.SIGTERM):
                    stack.callback(signal.signal, number, signal.signal(number, lambda *_: self.stop()))
            stack.callback(asyncio.create_task(self._watch()).cancel)
            on_ready()
            await self._uvicorn.serve([listener])
            self._close_websockets()
            deadline = time.monotonic() + _GRACE_SECONDS
            while self._websockets and time.monotonic() < deadline:  # One may be storing a chat message.
                await asyncio.sleep(_TICK_SECONDS)

    def stop(self) -> None:
        """May be called from any thread."""
        self._uvicorn.should_exit = True

    def _track(self, transport: asyncio.Transport) -> None:
        address = (transport.get_extra_info("peername") or ())[:2]
        self._connections[address] = _Connection(transport, time.monotonic())

    async def _handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and len(self._connections) >= MOST_CONNECTIONS:
            return await PlainTextResponse("Service Unavailable", 503, {"connection": "close"})(scope, receive, send)
        connection = self._connections.get(scope["client"])
        if connection is None:  # The client left as it was accepted.
            return await self._app(scope, receive, send)
        connection.requests += 1
        try:
            return await self._app(scope, receive, send)
        except asyncio.CancelledError:  # The time for stopping is up, and uvicorn would log a traceback for each.
            connection.transport.abort()
            return await asyncio.sleep(0)
        finally:
            connection.requests -= 1
            connection.progressed_at = time.monotonic()

    def _scheduled(self, app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> Awaitable[None]:
        work = cast("Coroutine[Any, Any, None]", app(scope, receive, send))
        try:
            return self._in_turn(scope, work) if scope["type"] == "http" else work
        except Refusal as refused:
            return failure_response(refused, {"connection": "close"})(scope, receive, send)

    async def _in_turn_or_drop(
        self, transport: asyncio.Transport, scope: Scope, work: Coroutine[Any, Any, None]
    ) -> None:
        """For a protocol's own work, which has no reply to refuse with."""
        try:
            await self._in_turn(scope, work)
        except Refusal:
            transport.abort()

    def _in_turn(self, scope: Scope, work: Coroutine[Any, Any, None]) -> Awaitable[None]:
        headers = headers_of(scope)
        credentials = headers.get(b"authorization"), headers.get(b"cookie")
        address = scope["client"][0] if scope["client"] else ""
        return self._scheduler.serve(hash(credentials) if any(credentials) else None, address, work)

    async def _watch(self) -> None:
        sweep_at = 0.0
        while not self._uvicorn.should_exit:
            if (now := time.monotonic()) >= sweep_at:
                self._drop_stalled(now)
                sweep_at = now + _SWEEP_SECONDS
            await asyncio.sleep(_TICK_SECONDS)
        while True:
            self._close_websockets()
            await asyncio.sleep(_SWEEP_SECONDS)
            # A closing transport stays open until its peer has read everything, and uvicorn would wait for that.
            for transport in (each.transport for each in self._connections.values()):
                if transport.is_closing() and transport.get_write_buffer_size():
                    transport.abort()

    def _close_websockets(self) -> None:
        for websocket in self._websockets:
            websocket.shut_down()

    def _drop_stalled(self, now: float) -> None:
        """Forget closed connections, and abort those that for long have sent no whole request or have read nothing."""
        for address, connection in list(self._connections.items()):
            unsent = connection.transport.get_write_buffer_size()
            if connection.transport.is_closing() and not unsent:
                del self._connections[address]
            elif unsent != connection.unsent or (connection.requests and not unsent):
                connection.unsent, connection.progressed_at = unsent, now
            elif now - connection.progressed_at > _STALLED_SECONDS:
                connection.transport.abort()
