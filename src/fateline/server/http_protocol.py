"""uvicorn's HTTP protocol over httptools, with the limits that httptools leaves to its user.

httptools parses all that one read brings, and keeps a header in memory however long it grows. An exception in one of
its callbacks stops it, and uvicorn then answers 400 and closes the connection.
"""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, cast

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from starlette.types import Scope
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MOST_HEAD_BYTES, MOST_HEADERS = 64 * 1024, 256
MOST_PIPELINED = 16
MOST_CHUNKS_TOGETHER = 4096
HAS_ARRIVED = "fateline.has_arrived"
"""In a request's scope once one `receive` would give all the rest of its body, so that reading it needs no timer."""
InTurn = Callable[[asyncio.Transport, Scope, Coroutine[Any, Any, None]], Coroutine[Any, Any, None]]
"""Does a connection's work when the guest of this scope is next served, and at their expense."""


class HttpProtocol(HttpToolsProtocol):
    """`report` is given each new connection's transport, which ASGI does not expose."""

    def __init__(self, report: Callable[[Any], None], in_turn: InTurn, **from_uvicorn: Any) -> None:
        super().__init__(**from_uvicorn)
        self._report = report
        self._in_turn = in_turn
        self._resuming: asyncio.Task[None] | None = None
        self.parser = self._parser = _Parser(self)
        self._parser.set_dangerous_leniencies(lenient_data_after_close=True)

    def connection_made(self, transport: Any) -> None:
        self._report(transport)
        super().connection_made(transport)

    def on_header(self, name: bytes, value: bytes) -> None:
        if len(self.headers) >= MOST_HEADERS:
            raise HttpParserError("too many headers")
        super().on_header(name, value)

    def on_headers_complete(self) -> None:
        parser, headers = self._parser, self.headers
        if len(self.pipeline) >= MOST_PIPELINED:
            raise HttpParserError("too many requests at once")
        if parser.undelivered > MOST_HEAD_BYTES and len(self._head(headers)) > MOST_HEAD_BYTES:
            raise HttpParserError("too long a head")
        parser.undelivered = 0
        if parser.should_upgrade() and dict(headers).get(b"upgrade", b"websocket").lower() != b"websocket":
            parser.declined = self._head([each for each in headers if each[0] != b"upgrade"])
        else:
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._parser.undelivered = 0
        self._parser.chunks += 1
        if self._parser.chunks > MOST_CHUNKS_TOGETHER:
            raise HttpParserError("too many chunks")
        if self.cycle.response_complete and not self._resuming:
            # The rest of a refused body is read and dropped, or the client might never see the refusal.
            self.transport.pause_reading()
            self._resuming = asyncio.create_task(
                self._in_turn(self.transport, cast("Scope", self.scope), self._resume())
            )
        super().on_body(body)

    def on_message_complete(self) -> None:
        if not self._parser.declined:
            cast("Scope", self.scope)[HAS_ARRIVED] = True
            super().on_message_complete()

    async def _resume(self) -> None:
        self._resuming = None
        if not self.transport.is_closing():
            self.transport.resume_reading()

    def _head(self, headers: list[tuple[bytes, bytes]]) -> bytes:
        line = b"%s %s HTTP/%s" % (self._parser.get_method(), self.url, self._parser.get_http_version().encode())
        return b"\r\n".join([line, *map(b": ".join, headers), b"", b""])


class _Parser(HttpRequestParser):
    undelivered = 0
    """Bytes that have been fed since a head or a piece of a body came out."""
    chunks = 0
    declined = b""
    """The head of a request that offered an upgrade, as Java's client does to HTTP/2, without that offer.

    httptools takes every offer as accepted and skips the body, so the request is parsed again.
    """

    def feed_data(self, data: Any) -> None:
        self.undelivered += len(data)
        self.chunks = 0
        try:
            super().feed_data(data)
        except HttpParserUpgrade as upgrade:
            if not self.declined:
                raise
            head, self.declined = self.declined, b""
            self.feed_data(head + data[upgrade.args[0] :])
        if self.undelivered > MOST_HEAD_BYTES:
            raise HttpParserError("too long a head")
