"""The browser's cookie: its name for this database, finding it in a request, and renewing it."""

import asyncio
from collections.abc import Mapping

from starlette.requests import HTTPConnection
from starlette.responses import Response

from fateline.server.site import Site
from fateline.table.calls import Call
from fateline.table.dependencies import Dependencies
from fateline.table.protocol.openapi import COOKIE
from fateline.table.tokens import COOKIE_SECONDS, derived_key

_RENEWAL_SECONDS = 60
_RENEWAL_PATIENCE = 1
_MOST_RENEWALS = 10_000


class Cookies:
    """Browsers share cookies between ports, so each database has a name of its own. `COOKIE` is the name that all once
    shared: it counts only where the database knows its token."""

    def __init__(self, deps: Dependencies, site: Site) -> None:
        self._deps = deps
        self._site = site
        self.name = f"{COOKIE}_{derived_key(deps.signing_key, 'cookie name')[:4].hex()}"
        self._renewed_at: dict[str, float] = {}

    def tokens(self, cookies: Mapping[str, str]) -> list[str]:
        """Those to try, in turn."""
        return [token for name in (self.name, COOKIE) if (token := cookies.get(name))]

    async def update(self, connection: HTTPConnection, call: Call, response: Response) -> None:
        """Set the cookie that a handler asked for, or renew the one that came."""
        has_shared_name = call.cookie is not None and connection.cookies.get(COOKIE) == call.cookie
        token = call.new_cookie
        if token is None and call.cookie and (await self._renew(call) or has_shared_name):
            token = call.cookie
        if token is not None:
            self.set(connection, response, self.name, token, COOKIE_SECONDS)
        if has_shared_name:
            self.set(connection, response, COOKIE, "", 0)

    def set(self, connection: HTTPConnection, response: Response, name: str, value: str, seconds: int) -> None:
        """An empty value removes the cookie."""
        text = f"{name}={value}; Max-Age={seconds if value else 0}; Path=/; HttpOnly; SameSite=Lax"
        response.headers.append("set-cookie", f"{text}; Secure" if self._site.is_secure(connection) else text)

    async def _renew(self, call: Call) -> bool:
        credential, now = call.credential, self._deps.timing.time()
        if credential is None or credential.expires_at is None:
            return False
        # A credential that was read from an open socket still has the time from when that connected.
        last = max(credential.expires_at - COOKIE_SECONDS, self._renewed_at.get(credential.digest, 0))
        if now - last <= _RENEWAL_SECONDS:
            return False
        if len(self._renewed_at) >= _MOST_RENEWALS:
            self._renewed_at.clear()
        self._renewed_at[credential.digest] = now
        # The reply is ready, and is sent even if the store is slow or can't be written to.
        writing = self._deps.store.write(
            lambda writer: writer.renew_credential(credential.digest, now + COOKIE_SECONDS)
        )
        await asyncio.wait([self._deps.spawn(writing)], timeout=_RENEWAL_PATIENCE)
        return True
