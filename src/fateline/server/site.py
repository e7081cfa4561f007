"""The origins that this server answers to, and its security and cookie headers."""

import re
from collections.abc import Iterable

from starlette.requests import HTTPConnection

from fateline.table.protocol.openapi import COOKIE
from fateline.table.tokens import COOKIE_SECONDS

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; "
    "font-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"DENY"),
    # Under `no-referrer`, a browser may send this site's own writes with `Origin: null`.
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
]
_HEADERS_ON_HTTPS = [*_HEADERS, (b"strict-transport-security", b"max-age=31536000")]
_ORIGIN = re.compile(r"(https?)://([a-z0-9_.-]+|\[[0-9a-f:.]+\])(?::([0-9]{1,5}))?/?")
_USUAL_PORTS = {"http": 80, "https": 443}


def normal_origin(text: str) -> str:
    """An origin in the form that a browser sends. Raises `ValueError`."""
    match = _ORIGIN.fullmatch(text.strip().lower())
    if match is None or int(match[3] or 0) > 65535:
        raise ValueError(
            f"{text} is not an origin. Give a scheme, a host and any port, as in https://games.example.org"
        )
    scheme, host, port = match[1], match[2], int(match[3] or _USUAL_PORTS[match[1]])
    return f"{scheme}://{host}" if port == _USUAL_PORTS[scheme] else f"{scheme}://{host}:{port}"


class Site:
    """Pages from `origins` may use the cookie. Requests may also be addressed to `aliases`, which are origins too."""

    def __init__(self, origins: Iterable[str], aliases: Iterable[str] = ()) -> None:
        self.origins = frozenset(map(normal_origin, origins))
        self._is_https: dict[str, bool] = {}
        for origin in sorted({*self.origins, *map(normal_origin, aliases)}, reverse=True):
            scheme, _, host = origin.partition("://")
            for name in (host, f"{host}:{_USUAL_PORTS[scheme]}"):
                self._is_https[name] = scheme == "https"

    def answers_to(self, connection: HTTPConnection) -> bool:
        return connection.headers.get("host", "").lower() in self._is_https

    def security_headers(self, connection: HTTPConnection) -> list[tuple[bytes, bytes]]:
        return _HEADERS_ON_HTTPS if self._is_secure(connection) else _HEADERS

    def cookie_header(self, connection: HTTPConnection, token: str) -> str:
        """The value of `Set-Cookie`. An empty token removes the cookie."""
        text = f"{COOKIE}={token}; Max-Age={COOKIE_SECONDS if token else 0}; Path=/; HttpOnly; SameSite=Lax"
        return f"{text}; Secure" if self._is_secure(connection) else text

    def _is_secure(self, connection: HTTPConnection) -> bool:
        host, origin = connection.headers.get("host", ""), connection.headers.get("origin", "")
        by_origin = origin in self.origins and origin.startswith("https:")
        return connection.scope["scheme"] in ("https", "wss") or by_origin or self._is_https.get(host.lower(), False)
