"""The ASGI application: routes requests to the table service, the web client and the game host."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from typing import TYPE_CHECKING

from msgspec import Raw
from starlette import routing
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket

from fateline.core.results import wire_bytes
from fateline.server.cipher import AesCipher
from fateline.server.cookies import Cookies
from fateline.server.game_files import file_response
from fateline.server.host_api import HostApi
from fateline.server.loopback import CARRY, Loopback
from fateline.server.pages import WebClient, not_found
from fateline.server.requests import bearer_token, headers_of, read_body, read_query, until_disconnected
from fateline.server.responses import SiteMiddleware, failure_response, json_response
from fateline.server.site import Site
from fateline.server.sockets import TableSocket
from fateline.table.calls import Call, Handler
from fateline.table.handlers.game_files import FileReply
from fateline.table.protocol.openapi import openapi
from fateline.table.protocol.problems import refusal
from fateline.table.protocol.routes import BY_NAME, PAGES, ROUTES, SOCKET, STATIC, Route
from fateline.table.protocol.values import GUEST_HEADER
from fateline.table.service import HANDLERS, TableService
from fateline.table.tokens import digest_of
from fateline.words.catalogs import Catalogs

if TYPE_CHECKING:
    from fateline.server.desk_api import DeskApi

Endpoint = Callable[[Request], Awaitable[Response]]
_IMPORT_SECONDS = 120
_GUEST_HEADER = GUEST_HEADER.lower().encode()


def create_app(
    service: TableService,
    site: Site,
    host_api: HostApi | None = None,
    words: Catalogs | None = None,
    desk: "DeskApi | None" = None,
) -> ASGIApp:
    """The service must be running."""
    host_api = host_api or HostApi()
    service.deps.traces, service.deps.cipher = host_api.traces, AesCipher()
    service.deps.serves_files = True
    cookies = Cookies(service.deps, site)
    api, catalog = _Api(service, site, host_api, cookies), (*ROUTES, *host_api.routes)
    client = WebClient(words or Catalogs(), with_desk=desk is not None)
    loopback = Loopback(site, cookies, api.visitor)
    document = cache(lambda: Raw(wire_bytes(openapi(catalog, cookies.name))))

    async def page(request: Request) -> Response:
        return await loopback.redirect(request) or await client.file(request)

    async def describe(_: Call) -> Raw:
        return document()

    handlers = {**HANDLERS, BY_NAME["openapi"]: describe, **host_api.routes}
    endpoints: dict[str, dict[str, Endpoint]] = defaultdict(dict)
    for route in catalog:
        endpoints[route.path][route.method] = partial(api.answer, route, handlers[route])
    for path in PAGES:
        endpoints[path]["GET"] = page
    endpoints[f"{STATIC}/{{name:path}}"]["GET"] = client.file
    endpoints[CARRY]["GET"] = loopback.carry
    routes: list[routing.BaseRoute] = [routing.WebSocketRoute(SOCKET, api.serve_socket)]
    if desk is not None:
        routes.append(desk.socket_route(site))
        for route, handler in desk.handlers.items():
            endpoints[route.path][route.method] = desk.guarded(route, partial(api.answer, route, handler))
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
        await self.host_api.require_operator(bearer_token(scope))
        await self.app(scope, receive, send)


@dataclass
class _Api:
    """Turns requests and websocket upgrades into calls of the table service."""

    service: TableService
    site: Site
    host_api: HostApi
    cookies: Cookies
    _importers: set[str] = field(default_factory=set)

    async def answer(self, route: Route, handler: Handler, request: Request) -> Response:
        if route.access == "host":
            await self.host_api.require_operator(bearer_token(request.scope))
        believed = headers_of(request.scope).get(_GUEST_HEADER, b"").decode("latin-1") or None
        call = await self._admit(request, route, believed, needs_origin=route.method != "GET")
        call.query = read_query(request.scope, route.query)
        if route.name == "import_save":
            reply = await self._import(request, call, handler)
        else:
            if route.body is not None:
                call.body = await read_body(request, route.body, call.deps.limits.body_bytes)
            reply = await self.service.answer(call, handler)
        if isinstance(reply, FileReply):
            return file_response(request, reply)
        response = json_response(reply)
        if call.cookie or call.new_cookie is not None:
            await self.cookies.update(request, call, response)
        return response

    async def serve_socket(self, websocket: WebSocket) -> None:
        believed = websocket.query_params.get("guest") or None
        call = await self._admit(websocket, BY_NAME["bootstrap"], believed, needs_origin=True)
        await TableSocket(self.service, call, websocket).serve()

    async def visitor(self, request: Request) -> Call:
        """Who opens a page, which needs nobody to be signed in."""
        call = Call(self.service.deps, self.service.live_tables, BY_NAME["shelf"], {})
        await self.service.identify(call, tokens := self.cookies.tokens(request.cookies))
        call.cookie = _token_of(call, tokens)
        return call

    async def _admit(
        self, connection: HTTPConnection, route: Route, believed: str | None, *, needs_origin: bool
    ) -> Call:
        scope = connection.scope
        bearer = bearer_token(scope)
        cookies = self.cookies.tokens(connection.cookies) if bearer is None else []
        is_from_this_site = headers_of(scope).get(b"origin", b"").decode("latin-1") in self.site.origins
        if cookies and needs_origin and not is_from_this_site:
            raise refusal("foreign_origin")
        address, tokens = scope["client"][0] if scope.get("client") else "", [bearer] if bearer else cookies
        call = await self.service.admit(route, scope["path_params"], tokens, address, believed)
        call.cookie, call.is_from_this_site = _token_of(call, cookies), is_from_this_site
        return call

    async def _import(self, request: Request, call: Call, handler: Handler) -> object:
        """A file may be large, so the server holds one at a time for each guest."""
        if (guest_id := call.principal.id) in self._importers:
            raise refusal("rate_limited", "Another file is being imported.")
        self._importers.add(guest_id)
        try:
            call.body = await read_body(request, call.route.body, call.deps.limits.import_bytes, _IMPORT_SECONDS)
            async with until_disconnected(request):
                return await self.service.answer(call, handler)
        finally:
            self._importers.remove(guest_id)


def _token_of(call: Call, cookies: Sequence[str]) -> str | None:
    """The one that the caller was identified by."""
    if call.credential is None or not cookies:
        return None
    return cookies[-1] if len(cookies) == 1 or digest_of(cookies[0]) != call.credential.digest else cookies[0]
