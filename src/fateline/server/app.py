"""The ASGI application: routes requests to the table service, the web client and the game host."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial

from msgspec import Raw
from starlette import routing
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket

from fateline.core.results import wire_bytes
from fateline.server.host_api import HostApi
from fateline.server.pages import WebClient, not_found
from fateline.server.requests import bearer_token, read_body, read_query
from fateline.server.responses import SiteMiddleware, failure_response, json_response
from fateline.server.site import Site
from fateline.server.sockets import TableSocket
from fateline.table.calls import Call, Handler
from fateline.table.protocol.openapi import COOKIE, openapi
from fateline.table.protocol.problems import refusal
from fateline.table.protocol.routes import BY_NAME, PAGES, ROUTES, SOCKET, STATIC, Route
from fateline.table.service import HANDLERS, TableService

Endpoint = Callable[[Request], Awaitable[Response]]


def create_app(service: TableService, site: Site, host_api: HostApi | None = None) -> ASGIApp:
    host_api = host_api or HostApi()
    service.deps.traces = host_api.traces
    api, client, catalog = _Api(service, site, host_api), WebClient(), (*ROUTES, *host_api.routes)
    document = cache(lambda: Raw(wire_bytes(openapi(catalog))))

    async def describe(_: Call) -> Raw:
        return document()

    handlers = {**HANDLERS, BY_NAME["openapi"]: describe, **host_api.routes}
    endpoints: dict[str, dict[str, Endpoint]] = defaultdict(dict)
    for route in filter(handlers.__contains__, catalog):
        endpoints[route.path][route.method] = partial(api.answer, route, handlers[route])
    for path in (*PAGES, f"{STATIC}/{{name:path}}"):
        endpoints[path]["GET"] = client.file
    routes: list[routing.BaseRoute] = [routing.WebSocketRoute(SOCKET, api.serve_socket)]
    routes += (routing.Route(path, _ByMethod(methods)) for path, methods in endpoints.items())
    for prefix, app in host_api.mounts.items():  # Starlette's `Mount` would not match the prefix itself.
        routes += (routing.Route(path, _OperatorOnly(app, host_api)) for path in (prefix, f"{prefix}/{{rest:path}}"))
    return SiteMiddleware(routing.Router(routes, redirect_slashes=False, default=not_found), site)


@dataclass
class _ByMethod:
    """All the endpoints of one path. With a route for each method, Starlette's `Allow` would name only the first."""

    endpoints: Mapping[str, Endpoint]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if endpoint := self.endpoints.get("GET" if scope["method"] == "HEAD" else scope["method"]):
            response = await endpoint(Request(scope, receive))
        else:
            response = failure_response(refusal("method_not_allowed"), {"allow": ", ".join(self.endpoints)})
        with suppress(OSError):  # The client has gone.
            await response(scope, receive, send)


@dataclass
class _OperatorOnly:
    app: ASGIApp
    host_api: HostApi

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self.host_api.require_operator(bearer_token(HTTPConnection(scope)))
        await self.app(scope, receive, send)


@dataclass
class _Api:
    """Turns requests and websocket upgrades into calls of the table service."""

    service: TableService
    site: Site
    host_api: HostApi

    async def answer(self, route: Route, handler: Handler, request: Request) -> Response:
        if route.access == "host":
            await self.host_api.require_operator(bearer_token(request))
        call = await self._admit(request, route, needs_origin=route.method != "GET")
        call.query = read_query(request, route.query)
        if route.body is not None:
            call.body = await read_body(request, route.body, call.deps.limits.body_bytes)
        response = json_response(await self.service.answer(call, handler))
        if call.new_cookie is not None:
            response.headers["set-cookie"] = self.site.cookie_header(request, call.new_cookie)
        return response

    async def serve_socket(self, websocket: WebSocket) -> None:
        call = await self._admit(websocket, BY_NAME["bootstrap"], needs_origin=True)
        await TableSocket(self.service, call, websocket).serve()

    async def _admit(self, connection: HTTPConnection, route: Route, *, needs_origin: bool) -> Call:
        bearer = bearer_token(connection)
        cookie = (connection.cookies.get(COOKIE) or None) if bearer is None else None
        is_from_this_site = connection.headers.get("origin") in self.site.origins
        if cookie and needs_origin and not is_from_this_site:
            raise refusal("foreign_origin")
        address = connection.client.host if connection.client else ""
        call = await self.service.admit(route, connection.path_params, bearer or cookie, address)
        call.cookie, call.is_from_this_site = cookie, is_from_this_site
        return call
