"""Running the application under uvicorn, with bounds on what a client can make it hold."""

import asyncio
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.protocol import State

from fateline.server.deflating import Deflation
from fateline.table.protocol.values import Limits

MOST_CONNECTIONS = 8000
_MOST_CONTROL_FRAMES = 1024
_BATCH_BYTES = 16 * 1024
_KEEP_ALIVE_SECONDS, _STALLED_SECONDS, _GRACE_SECONDS = 30, 60, 10


class _Socket(WebSocketsSansIOProtocol):
    """Sends frames that are ready together in one write, and limits the frames that never reach the application."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._unflushed = self._unread_pongs = 0
        self._deflation = Deflation()
        self.conn.available_extensions = [self._deflation]

    def data_received(self, data: bytes) -> None:
        self._deflation.inflated = 0
        super().data_received(data)

    async def send(self, message: Any) -> None:
        text = message.get("text")
        if text and self._unflushed + len(text) < _BATCH_BYTES and self._is_open() and self.writable.is_set():
            if not self._unflushed:
                self.loop.call_soon(self._flush)
            self._unflushed += len(text)
            self.conn.send_text(text.encode())
            return
        if message["type"] == "websocket.close":  # A reader that has stalled must still be told.
            self._flush()
            self.writable.set()
        await super().send(message)

    def handle_ping(self) -> None:
        self._unread_pongs = 0 if self.writable.is_set() else self._unread_pongs + 1
        if self._unread_pongs < _MOST_CONTROL_FRAMES:
            super().handle_ping()
        else:
            self.transport.abort()

    def handle_cont(self, event: Any) -> None:
        if len(self.frames) < _MOST_CONTROL_FRAMES:
            super().handle_cont(event)
        else:
            self.transport.abort()

    def _is_open(self) -> bool:
        return self.conn.state is State.OPEN and not self.transport.is_closing()

    def _flush(self) -> None:
        self._unflushed = 0
        if (output := b"".join(self.conn.data_to_send())) and not self.transport.is_closing():
            self.transport.write(output)


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, on_ready: Callable[[], None]) -> None:
        super().__init__(config)
        self._on_ready = on_ready
        self._waiting: dict[Any, tuple[object, float]] = {}

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._on_ready()

    async def on_tick(self, counter: int) -> bool:
        if counter % 10 == 0:
            self._drop_stalled(time.monotonic())
        return await super().on_tick(counter)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # A transport stays open until its peer has read everything, and the shutdown would wait for that.
        timer = asyncio.get_running_loop().call_later(1, self._drop_closing)
        await super().shutdown(sockets)
        timer.cancel()

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Unlike uvicorn's own, this does not raise the signal again, so the caller goes on to close the database."""
        wanted = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
        earlier = {number: signal.signal(number, self.handle_exit) for number in wanted}
        try:
            yield
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler)

    def _drop_stalled(self, now: float) -> None:
        """Drop connections that have long been sending no whole request, or reading nothing."""
        waiting: dict[Any, tuple[object, float]] = {}
        connection: Any
        for connection in list(self.server_state.connections):
            cycle, unsent = getattr(connection, "cycle", None), connection.transport.get_write_buffer_size()
            is_between_requests = not isinstance(connection, _Socket) and (cycle is None or cycle.response_complete)
            if is_between_requests or unsent:
                state, since = self._waiting.get(connection, (None, now))
                waiting[connection] = (cycle, unsent), since if state == (cycle, unsent) else now
                if now - waiting[connection][1] > _STALLED_SECONDS:
                    connection.transport.abort()
        self._waiting = waiting

    def _drop_closing(self) -> None:
        for connection in list(self.server_state.connections):
            if connection.transport.is_closing():
                connection.transport.abort()


async def serve(app: ASGIApp, listener: socket.socket, proxies: Sequence[str], on_ready: Callable[[], None]) -> None:
    """Serve until SIGINT or SIGTERM. Then close the sockets with 1012, and let the requests under way finish."""
    await server_of(app, proxies, on_ready).serve([listener])


def server_of(app: ASGIApp, proxies: Sequence[str], on_ready: Callable[[], None]) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        interface="asgi3",
        lifespan="off",
        http="h11",
        ws=_Socket,
        ws_max_size=Limits().body_bytes,
        ws_ping_interval=None,
        proxy_headers=bool(proxies),
        forwarded_allow_ips=list(proxies),
        limit_concurrency=MOST_CONNECTIONS,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_GRACE_SECONDS,
        server_header=False,
        access_log=False,
        log_config=None,
        log_level="error",
    )
    return _Server(config, on_ready)
