"""The ASGI application: the catalog's routes, the socket, the web client and whatever a host adds."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from re import Pattern

from msgspec import Raw
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, RedirectResponse, Response
from starlette.routing import compile_path
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fateline.content.kinds import known_kinds
from fateline.core.results import wire_bytes
from fateline.server.host_api import HostApi
from fateline.server.requests import Request
from fateline.server.site import Site, cookie_header, security_headers
from fateline.server.sockets import Socket
from fateline.table.calls import Call, Handler
from fateline.table.protocol.openapi import openapi
from fateline.table.protocol.problems import refusal
from fateline.table.protocol.replies import Failure
from fateline.table.protocol.routes import PAGES, ROUTES, SOCKET, STATIC, Route
from fateline.table.service import BY_NAME, HANDLERS, TableService, refusal_for
from fateline.web.files import KINDS_MODULE, PACKAGE, folder_of, kinds_module, web_files

WEB = PACKAGE / "web"
Headers = Sequence[tuple[bytes, bytes]]
_JSON = ((b"content-type", b"application/json"), (b"cache-control", b"no-store"))
_ADVICE = {401: [(b"www-authenticate", b"Bearer")], 429: [(b"retry-after", b"1")], 503: [(b"retry-after", b"1")]}
_PAGES = [compile_path(path)[0] for path in PAGES]
_SOCKET = compile_path(SOCKET)[0]
_MEDIA_TYPES = {".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml"}
"""Windows takes these from its registry, which may have them wrong, and a browser then refuses the file."""


def create_app(service: TableService, site: Site, host_api: HostApi | None = None) -> ASGIApp:
    return _App(service, site, host_api or HostApi())


class _App:
    def __init__(self, service: TableService, site: Site, host_api: HostApi) -> None:
        self._service = service
        self._site = site
        self._host_api = host_api
        service.deps.traces = host_api.traces
        catalog = (*ROUTES, *host_api.routes)
        document = cache(lambda: Raw(wire_bytes(openapi(catalog))))

        async def describe(_: Call) -> Raw:
            return document()

        handlers = {**HANDLERS, BY_NAME["openapi"]: describe, **host_api.routes}
        self._paths: dict[Pattern[str], dict[str, tuple[Route, Handler]]] = {}
        for route in catalog:
            self._paths.setdefault(compile_path(route.path)[0], {})[route.method] = route, handlers[route]
        self._files = StaticFiles(directory=PACKAGE)
        self._published = web_files(["web", *map(folder_of, known_kinds().values())])
        self._kinds_module = kinds_module(known_kinds().values())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return
        request = Request(scope, receive)
        host = request.header(b"host")
        reply = _Reply(scope, send, self._site.is_secure(host, scope["scheme"], request.header(b"origin")))
        try:
            # A load balancer asks for `/up` by address, and learns nothing from it.
            if not self._site.answers_to(host) and scope["path"] != BY_NAME["health"].path:
                raise refusal("unknown_host")
            await self._route(request, receive, reply)
        except Exception as error:
            refused = refusal_for(error)
            if not reply.has_begun:
                await reply.json(refused.status, Failure(refused.problem, refused.snapshot))

    async def _route(self, request: Request, receive: Receive, reply: "_Reply") -> None:
        path: str = request.scope["path"]
        if request.scope["type"] == "websocket":
            return await self._upgrade(request, receive, reply)
        allowed: list[str] = []
        method = "GET" if request.scope["method"] == "HEAD" else request.scope["method"]
        for pattern, methods in self._paths.items():
            if match := pattern.fullmatch(path):
                if method in methods:
                    return await self._answer(request, reply, *methods[method], match.groupdict())
                allowed += methods
        for prefix, app in self._host_api.mounts.items():
            if f"{path}/".startswith(f"{prefix.rstrip('/')}/"):
                await self._require_operator(request)
                return await app(request.scope, receive, reply.send)
        is_page = any(page.fullmatch(path) for page in _PAGES)
        if is_page or path.startswith(f"{STATIC}/"):
            if method == "GET":
                name = "web/index.html" if is_page else path.removeprefix(f"{STATIC}/")
                return await self._file(name, request, receive, reply)
            allowed.append("GET")
        elif method == "GET" and not path.startswith("/v1/") and "text/html" in request.header(b"accept"):
            # A person mistyped an address, and the client has a page that says so.
            return await FileResponse(WEB / "index.html", 404)(request.scope, receive, reply.send)
        reply.extra = [(b"allow", ", ".join(allowed).encode())] if allowed else []
        raise refusal("method_not_allowed" if allowed else "not_found")

    async def _answer(
        self, request: Request, reply: "_Reply", route: Route, handler: Handler, params: Mapping[str, str]
    ) -> None:
        if route.access == "host":
            await self._require_operator(request)
        call = await self._admit(request, route, params, needs_origin=route.method != "GET")
        call.query = request.query(route.query)
        if route.body is not None:
            call.body = await request.body(route.body, call.deps.limits.body_bytes)
        result = await self._service.answer(call, handler)
        if call.new_cookie is not None:
            reply.extra = [cookie_header(call.new_cookie, reply.is_secure)]
        await reply.json(200, result)

    async def _upgrade(self, request: Request, receive: Receive, reply: "_Reply") -> None:
        await receive()
        match = _SOCKET.fullmatch(request.scope["path"])
        if match is None:
            raise refusal("not_found")
        call = await self._admit(request, BY_NAME["bootstrap"], match.groupdict(), needs_origin=True)
        if call.credential is None:
            raise refusal("unauthenticated")
        subscriber = call.live_tables.admit(call.credential)
        try:
            reply.has_begun = True
            await Socket(self._service, call, subscriber, receive, reply.raw_send).serve()
        except OSError:  # The client left during the handshake.
            pass
        finally:
            call.live_tables.dismiss(subscriber, call.table.table_id)

    async def _admit(self, request: Request, route: Route, params: Mapping[str, str], *, needs_origin: bool) -> Call:
        bearer = request.bearer
        cookie = request.cookie if bearer is None else None
        is_from_this_site = request.header(b"origin") in self._site.origins
        if cookie and needs_origin and not is_from_this_site:
            raise refusal("foreign_origin")
        call = await self._service.admit(route, params, bearer or cookie, request.address)
        call.cookie, call.is_from_this_site = cookie, is_from_this_site
        return call

    async def _require_operator(self, request: Request) -> None:
        token, authorize = request.bearer, self._host_api.authorize
        if not (token and authorize and await authorize(token)):
            raise refusal("unauthenticated")

    async def _file(self, name: str, request: Request, receive: Receive, reply: "_Reply") -> None:
        if name == "catalog.html":
            target = f"{STATIC}/web/catalog.html?{request.scope['query_string'].decode('latin-1')}"
            return await RedirectResponse(target)(request.scope, receive, reply.send)
        if name == KINDS_MODULE:
            headers = {"cache-control": "no-cache", "content-type": _MEDIA_TYPES[".js"]}
            return await Response(self._kinds_module, headers=headers)(request.scope, receive, reply.send)
        if name not in self._published:
            raise refusal("not_found")
        try:
            response = await self._files.get_response(name, request.scope)
        except (HTTPException, OSError, ValueError):
            raise refusal("not_found") from None
        response.headers["cache-control"] = "no-cache"
        if response.status_code == 200 and (media_type := _MEDIA_TYPES.get(Path(name).suffix)):
            response.headers["content-type"] = media_type
        return await response(request.scope, receive, reply.send)


class _Reply:
    """The one way out, so that nothing leaves without the security headers."""

    def __init__(self, scope: Scope, send: Send, is_secure: bool) -> None:
        self.raw_send = send
        self.is_secure = is_secure
        self.has_begun = False
        self.extra: Headers = ()
        self._prefix = "websocket." if scope["type"] == "websocket" else ""

    async def send(self, message: Message) -> None:
        if not self.has_begun:
            self.has_begun = True
            message = {**message, "headers": [*message.get("headers", ()), *security_headers(self.is_secure)]}
        await self.raw_send(message)

    async def json(self, status: int, value: object) -> None:
        body = wire_bytes(value)
        headers = [*_JSON, (b"content-length", b"%d" % len(body)), *self.extra, *_ADVICE.get(status, ())]
        try:
            await self.send({"type": f"{self._prefix}http.response.start", "status": status, "headers": headers})
            await self.send({"type": f"{self._prefix}http.response.body", "body": body})
        except OSError:  # The client has gone.
            return
