"""The names that this server answers to, and the headers that keep its pages to themselves."""

import re
from collections.abc import Iterable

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
    """As a browser would send it. Raises `ValueError`."""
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

    def answers_to(self, host: str) -> bool:
        return host.lower() in self._is_https

    def is_secure(self, host: str, scheme: str, origin: str) -> bool:
        by_origin = origin in self.origins and origin.startswith("https:")
        return scheme in ("https", "wss") or by_origin or self._is_https.get(host.lower(), False)


def security_headers(is_secure: bool) -> list[tuple[bytes, bytes]]:
    return _HEADERS_ON_HTTPS if is_secure else _HEADERS


def cookie_header(token: str, is_secure: bool) -> tuple[bytes, bytes]:
    text = f"{COOKIE}={token}; Max-Age={COOKIE_SECONDS if token else 0}; Path=/; HttpOnly; SameSite=Lax"
    return b"set-cookie", (f"{text}; Secure" if is_secure else text).encode()
