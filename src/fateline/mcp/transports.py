"""Serving over standard input and output, or over streamable HTTP."""

import hmac
import ipaddress
import socket
from typing import Any

import uvicorn
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

MAX_REQUEST_BYTES = 256 * 1024


async def serve_stdio(server: Server[Any]) -> None:
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


async def serve_http(server: Server[Any], listener: socket.socket, token: str | None) -> None:
    """Serve at `/mcp` until interrupted. Without a token, only requests addressed to this machine are answered."""
    # A web page can reach a loopback port through a name that it controls, but it cannot know the token.
    hosts = [f"{name}:*" for name in ("localhost", url_host(listener.getsockname()[0]))]
    security = TransportSecuritySettings(
        enable_dns_rebinding_protection=token is None,
        allowed_hosts=hosts,
        allowed_origins=[f"http://{host}" for host in hosts],
    )
    app: ASGIApp = server.streamable_http_app(
        json_response=True, stateless_http=True, max_request_body_size=MAX_REQUEST_BYTES, transport_security=security
    )
    config = uvicorn.Config(app if token is None else _require_token(token, app), log_level="warning", ws="none")
    await uvicorn.Server(config).serve([listener])


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def url_host(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _require_token(token: str, app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(given.encode("latin-1"), token.encode()):
                refusal = JSONResponse({"error": "a bearer token is required"}, 401, {"WWW-Authenticate": "Bearer"})
                return await refusal(scope, receive, send)
        return await app(scope, receive, send)

    return guarded
