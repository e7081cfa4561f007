"""Reading an HTTP request: its credential, its query and its body."""

import asyncio
from functools import cache
from typing import Any
from urllib.parse import parse_qsl

import msgspec
from starlette.requests import cookie_parser
from starlette.types import Receive, Scope

from fateline.table.protocol.openapi import COOKIE
from fateline.table.protocol.problems import Refusal, refusal

_BODY_SECONDS = 20


class Request:
    __slots__ = ("_receive", "headers", "scope")

    def __init__(self, scope: Scope, receive: Receive) -> None:
        self.scope = scope
        self._receive = receive
        self.headers: dict[bytes, bytes] = dict(scope["headers"])

    def header(self, name: bytes) -> str:
        return self.headers.get(name, b"").decode("latin-1")

    @property
    def address(self) -> str:
        return str((self.scope.get("client") or ("",))[0])

    @property
    def bearer(self) -> str | None:
        scheme, _, token = self.header(b"authorization").partition(" ")
        return token.strip() if scheme.lower() == "bearer" else None

    @property
    def cookie(self) -> str | None:
        # An HTTP/2 proxy may pass each cookie in a header of its own.
        text = b"; ".join(value for name, value in self.scope["headers"] if name == b"cookie")
        return cookie_parser(text.decode("latin-1")).get(COOKIE) or None

    def query(self, shape: Any) -> Any:
        text: bytes = self.scope["query_string"]
        values = dict(parse_qsl(text.decode("latin-1"))) if text else {}
        if any(value.lower() == "null" for value in values.values()):  # It would be taken for one left out.
            raise refusal("invalid_request", "Leave a parameter out, instead of sending null.")
        try:
            return msgspec.convert(values, shape, strict=False)
        except msgspec.ValidationError as error:
            raise _unreadable(error) from None

    async def body(self, shape: Any, most_bytes: int) -> Any:
        data = await self._read(most_bytes)
        if data and self.header(b"content-type").partition(";")[0].strip().lower() != "application/json":
            raise refusal("not_json")
        try:
            return _decoder(shape).decode(data or b"{}")
        except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
            raise _unreadable(error) from None

    async def _read(self, most_bytes: int) -> bytes:
        declared = self.header(b"content-length")
        if declared.isascii() and declared.isdigit() and int(declared[:20]) > most_bytes:
            raise refusal("too_large")
        data = bytearray()
        try:
            async with asyncio.timeout(_BODY_SECONDS):
                while (message := await self._receive())["type"] == "http.request":
                    data += message.get("body", b"")
                    if len(data) > most_bytes:
                        raise refusal("too_large")
                    if not message.get("more_body"):
                        return bytes(data)
        except TimeoutError:
            pass
        raise refusal("invalid_request", "Its body did not all arrive.")


async def read_body(request: Any, shape: Any, most_bytes: int) -> Any:
    return await Request(request.scope, request.receive).body(shape, most_bytes)


@cache
def _decoder(shape: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(shape)


def _unreadable(error: Exception) -> Refusal:
    # A decoder's message speaks only of what the client sent.
    return refusal("invalid_request", str(error)[:200] if isinstance(error, msgspec.MsgspecError) else "")
