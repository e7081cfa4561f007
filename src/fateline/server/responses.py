"""JSON responses, and the middleware that every response passes through."""

from collections.abc import Mapping
from contextlib import suppress

from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fateline.core.results import wire_bytes
from fateline.server.site import Site
from fateline.table.protocol.problems import Refusal, refusal
from fateline.table.protocol.replies import Failure
from fateline.table.protocol.routes import BY_NAME
from fateline.table.service import refusal_for

_STATUS_HEADERS = {401: {"www-authenticate": "Bearer"}, 429: {"retry-after": "1"}, 503: {"retry-after": "1"}}


def json_response(value: object, status: int = 200, headers: Mapping[str, str] = {}) -> Response:
    return Response(wire_bytes(value), status, {"cache-control": "no-store", **headers}, "application/json")


def failure_response(refused: Refusal, headers: Mapping[str, str] = {}) -> Response:
    failure = Failure(refused.problem, refused.snapshot)
    return json_response(failure, refused.status, {**_STATUS_HEADERS.get(refused.status, {}), **headers})


class SiteMiddleware:
    """Refuses an unknown `Host`, answers any exception with a problem, and adds the security headers to a response."""

    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app = app
        self._site = site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return
        connection, has_started = HTTPConnection(scope), False

        async def send_with_headers(message: Message) -> None:
            nonlocal has_started
            if message["type"].endswith("http.response.start"):
                headers = [*message.get("headers", ()), *self._site.security_headers(connection)]
                message = {**message, "headers": headers}
            has_started = True
            await send(message)

        try:
            # A load balancer asks for `/up` by IP address, and the answer reveals nothing.
            if not self._site.answers_to(connection) and scope["path"] != BY_NAME["health"].path:
                raise refusal("unknown_host")
            if scope["path"].endswith("\n"):  # Starlette's patterns would match it as if the newline were not there.
                raise refusal("not_found")
            await self._app(scope, receive, send_with_headers)
        except Exception as error:
            refused = refusal_for(error)
            if not has_started:
                with suppress(OSError):  # The client has gone.
                    await failure_response(refused)(scope, receive, send_with_headers)
