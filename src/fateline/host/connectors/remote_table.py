"""One AI token's requests to a table on another server. They go to that origin alone: no redirect, and no proxy."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import httpx2
import msgspec

from fateline.extensions import RunError
from fateline.table.protocol.problems import Refusal
from fateline.table.protocol.replies import Problem
from fateline.table.protocol.routes import BY_NAME

_TABLE_PATH = re.compile(r"/tables/([A-Za-z0-9_-][A-Za-z0-9_.:-]{0,127})/?")
_ANSWER_SECONDS = 20
_LONGEST_REPLY = 32 * 1024 * 1024
_WAITS = (0.1, 0.25, 0.5, 1, 2, 4)


class NoResponse(RunError):
    """No answer came from the server, so the request may or may not have been carried out."""


@dataclass(frozen=True)
class Address:
    origin: str
    table_id: str

    @classmethod
    def of(cls, url: str) -> "Address":
        """From the address of a table's page. Raises `ValueError`."""
        parts = urlsplit(url.strip())
        path = _TABLE_PATH.fullmatch(parts.path)
        if parts.scheme not in ("http", "https") or not parts.hostname or path is None or parts.port == 0:
            raise ValueError("it is not a table's address")
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise ValueError("it may hold a secret")
        try:
            return cls(str(httpx2.URL(f"{parts.scheme}://{parts.netloc}")), path[1])
        except httpx2.InvalidURL:
            raise ValueError("its host is not valid") from None


class RemoteTable:
    def __init__(self, http: httpx2.AsyncClient, address: Address, run_id: str) -> None:
        self._http = http
        self._address = address
        self._run_id = run_id

    async def ask(self, route: str, body: object = None) -> Any:
        """One attempt. Raises `Refusal` for the service's own refusal, and `NoResponse` for anything else."""
        origin, known = self._address.origin, BY_NAME[route]
        path = known.path.format(table=self._address.table_id, run=self._run_id)
        content = None if body is None else msgspec.json.encode(body)
        try:
            async with (
                asyncio.timeout(_ANSWER_SECONDS),
                self._http.stream(known.method, path, content=content) as reply,
            ):
                if 300 <= reply.status_code < 400:
                    raise RunError(f"{origin} redirects, which is never followed. Approve the table's real address.")
                data = bytearray()
                async for chunk in reply.aiter_raw():
                    data += chunk
                    if len(data) > _LONGEST_REPLY:
                        raise RunError(f"{origin} sent a reply of over {_LONGEST_REPLY:,} bytes.")
        except (httpx2.HTTPError, TimeoutError) as error:
            cause = " Its certificate is not trusted." if "CERTIFICATE_VERIFY_FAILED" in str(error) else ""
            raise NoResponse(f"{origin} can't be reached.{cause}") from None
        try:
            answer = json.loads(data)
            if reply.status_code == 200:
                return answer
            problem = msgspec.convert(answer["error"], Problem)
        except (ValueError, LookupError, TypeError, RecursionError):
            raise NoResponse(f"{origin} answered with status {reply.status_code}, and not as Fateline does.") from None
        raise Refusal(reply.status_code, problem.code, problem.message)

    async def ask_with_retries(self, route: str, body: object, before_retry: Callable[[], Awaitable[None]]) -> Any:
        """Retry after a rate limit or a lost reply. The server recognizes a repeated seat or action."""
        for wait in _WAITS:
            try:
                return await self.ask(route, body)
            except NoResponse:
                pass
            except Refusal as error:
                if error.status not in (429, 503):
                    raise
            await asyncio.sleep(wait)
            await before_retry()
        return await self.ask(route, body)


@asynccontextmanager
async def connect_to_table(address: Address, token: str, run_id: str) -> AsyncIterator[RemoteTable]:
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json", "Accept-Encoding": "identity"}
    async with httpx2.AsyncClient(
        base_url=address.origin,
        headers=headers,
        follow_redirects=False,
        trust_env=False,
        timeout=None,
        verify=address.origin.startswith("https:"),  # Loading certificates is slow, and plain HTTP has no use for them.
    ) as http:
        yield RemoteTable(http, address, run_id)
