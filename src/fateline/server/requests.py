"""Reads a request's bearer token, query string and JSON body, and refuses what is malformed."""

import asyncio
from contextlib import suppress
from typing import Any

import msgspec
from starlette.requests import ClientDisconnect, HTTPConnection, Request

from fateline.table.protocol.problems import Refusal, refusal

_BODY_SECONDS = 20


def bearer_token(connection: HTTPConnection) -> str | None:
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def read_query(request: Request, shape: Any) -> Any:
    """The query string as a `shape`. A parameter with an empty value counts as left out."""
    values = {name: value for name, value in request.query_params.multi_items() if value}
    if any(value.lower() == "null" for value in values.values()):  # msgspec would convert it to None.
        raise refusal("invalid_request", "Leave a parameter out, instead of sending null.")
    try:
        return msgspec.convert(values, shape, strict=False)
    except msgspec.ValidationError as error:
        raise _malformed(error) from None


async def read_body(request: Request, shape: Any, most_bytes: int, seconds: int = _BODY_SECONDS) -> Any:
    """The JSON body as a `shape`. An empty body counts as `{}`."""
    data = await _read_bytes(request, most_bytes, seconds)
    if data and request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise refusal("not_json")
    try:
        return msgspec.json.decode(data or b"{}", type=shape)
    except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
        raise _malformed(error) from None


async def _read_bytes(request: Request, most_bytes: int, seconds: int) -> bytearray:
    declared = request.headers.get("content-length", "")
    if declared.isascii() and declared.isdigit() and int(declared[:20]) > most_bytes:
        raise refusal("too_large")
    data = bytearray()
    with suppress(TimeoutError, ClientDisconnect):
        async with asyncio.timeout(seconds):
            async for chunk in request.stream():
                data += chunk
                if len(data) > most_bytes:
                    raise refusal("too_large")
        return data
    raise refusal("invalid_request", "Its body did not all arrive.")


def _malformed(error: Exception) -> Refusal:
    # msgspec's messages describe only what the client sent, so they are safe to send back.
    return refusal("invalid_request", str(error)[:200] if isinstance(error, msgspec.MsgspecError) else "")
