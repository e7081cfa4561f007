"""Reads a request's headers, bearer token, query string and JSON body, and refuses what is malformed."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import lru_cache
from typing import Any

import msgspec
from starlette.datastructures import QueryParams
from starlette.requests import ClientDisconnect, Request
from starlette.types import Scope

from fateline.server.http_protocol import HAS_ARRIVED
from fateline.table.protocol.problems import Refusal, refusal

_BODY_SECONDS = 20
_SHORT_QUERY = 64
_HEADERS = "fateline.headers"


def headers_of(scope: Scope) -> dict[bytes, bytes]:
    """The first value of each, by its name in lower case. Starlette's `Headers` searches the list for every name."""
    headers: dict[bytes, bytes] | None = scope.get(_HEADERS)
    if headers is None:
        headers = scope[_HEADERS] = dict(reversed(scope["headers"]))
    return headers


def bearer_token(scope: Scope) -> str | None:
    scheme, _, token = headers_of(scope).get(b"authorization", b"").decode("latin-1").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def read_query(scope: Scope, shape: Any) -> Any:
    """The query string as a `shape`. A parameter with an empty value counts as left out."""
    query = scope["query_string"]
    return (_remembered_query if len(query) <= _SHORT_QUERY else _parsed_query)(query, shape)


def _parsed_query(query: bytes, shape: Any) -> Any:
    values = {name: value for name, value in QueryParams(query).multi_items() if value}
    if any(value.lower() == "null" for value in values.values()):  # msgspec would convert it to None.
        raise refusal("invalid_request", "Leave a parameter out, instead of sending null.")
    try:
        return msgspec.convert(values, shape, strict=False)
    except msgspec.ValidationError as error:
        raise _malformed(error) from None


_remembered_query = lru_cache(maxsize=256)(_parsed_query)
"""Most requests give only a locale, and every shape is frozen."""


async def read_body(request: Request, shape: Any, most_bytes: int, seconds: int | None = None) -> Any:
    """The JSON body as a `shape`. An empty body counts as `{}`."""
    headers = headers_of(request.scope)
    declared = headers.get(b"content-length", b"")
    if declared.isdigit() and int(declared[:20]) > most_bytes:
        raise refusal("too_large")
    if HAS_ARRIVED in request.scope and (message := await request.receive())["type"] == "http.request":
        data = message["body"]
    else:
        data = await _read_bytes(request, most_bytes, seconds or _BODY_SECONDS)
    if len(data) > most_bytes:
        raise refusal("too_large")
    if data and headers.get(b"content-type", b"").partition(b";")[0].strip().lower() != b"application/json":
        raise refusal("not_json")
    try:
        return msgspec.json.decode(data or b"{}", type=shape)
    except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
        raise _malformed(error) from None


async def _read_bytes(request: Request, most_bytes: int, seconds: int) -> bytearray:
    """All of the body, or enough to show that it is too large."""
    data = bytearray()
    with suppress(TimeoutError, ClientDisconnect):
        async with asyncio.timeout(seconds):
            async for chunk in request.stream():
                data += chunk
                if len(data) > most_bytes:
                    break
        return data
    raise refusal("invalid_request", "Its body did not all arrive.")


@asynccontextmanager
async def until_disconnected(request: Request) -> AsyncIterator[None]:
    """Cancel the work inside if the client goes. Its body must have been read."""

    async def watch(limit: asyncio.Timeout) -> None:
        await request.receive()
        limit.reschedule(0)

    try:
        async with asyncio.timeout(None) as limit:
            watcher = asyncio.create_task(watch(limit))
            try:
                yield
            finally:
                watcher.cancel()
    except TimeoutError:
        raise refusal("invalid_request", "Its sender has gone.") from None


def _malformed(error: Exception) -> Refusal:
    # msgspec's messages describe only what the client sent, so they are safe to send back.
    return refusal("invalid_request", str(error)[:200] if isinstance(error, msgspec.MsgspecError) else "")
