"""What the author's panel adds to the server under `--watch`.

The key comes in a header or a socket's first frame. Unlike a cookie, a browser never sends it unasked: not for another
site's page, and not to another program on this machine.
"""

import asyncio
import hmac
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import msgspec
from starlette import routing
from starlette.requests import Request
from starlette.responses import Response
from starlette.websockets import WebSocket, WebSocketDisconnect

from fateline.core.results import wire_bytes
from fateline.desk.examination import NoAnswer
from fateline.desk.panel.handlers import Handlers
from fateline.desk.panel.panel import Page, Panel
from fateline.desk.panel.protocol import KEY_HEADER, REDEEM, ROUTES, SOCKET, Hello
from fateline.server.site import Site
from fateline.table.calls import Handler
from fateline.table.protocol.frames import Close
from fateline.table.protocol.problems import Refusal, refusal
from fateline.table.protocol.routes import Route

_Endpoint = Callable[[Request], Awaitable[Response]]
_HELLO_SECONDS = 10
_DISCONNECTED = (OSError, RuntimeError, WebSocketDisconnect)


class DeskApi:
    def __init__(self, panel: Panel, key: str, origin: str) -> None:
        self._panel = panel
        self._key = key.encode()
        self.address = f"{origin}/#author={key}"
        """It makes a browser the author's. A browser sends no fragment, so no log or referrer has the key."""
        handlers = Handlers(panel, key, origin)
        self.handlers: dict[Route, Handler] = {route: getattr(handlers, route.name) for route in ROUTES}

    def guarded(self, route: Route, endpoint: _Endpoint) -> _Endpoint:
        async def for_the_author(request: Request) -> Response:
            if route is not REDEEM and not self._is_key(request.headers.get(KEY_HEADER, "")):
                raise refusal("forbidden")
            try:
                return await endpoint(request)
            except NoAnswer as error:
                raise Refusal(409, "no_answer", str(error)) from None

        return for_the_author

    def socket_route(self, site: Site) -> routing.WebSocketRoute:
        return routing.WebSocketRoute(SOCKET, partial(self._serve, site))

    async def _serve(self, site: Site, websocket: WebSocket) -> None:
        if websocket.headers.get("origin") not in site.origins:
            raise refusal("foreign_origin")
        with suppress(*_DISCONNECTED, TimeoutError):
            await websocket.accept()
            if not await asyncio.wait_for(self._hears_key(websocket), _HELLO_SECONDS):
                return await websocket.close(int(Close.POLICY))
            async with self._panel.opened() as page:
                writing = asyncio.create_task(self._write(websocket, page))
                try:
                    while await self._hears_key(websocket):
                        self._panel.looked_at(page)
                finally:
                    writing.cancel()
        return None

    async def _write(self, websocket: WebSocket, page: Page) -> None:
        with suppress(*_DISCONNECTED):
            while await page.has_news.wait():
                page.has_news.clear()
                destination, page.destination = page.destination, None
                for frame in filter(None, (self._panel.status(), destination)):
                    await websocket.send_text(wire_bytes(frame).decode())

    async def _hears_key(self, websocket: WebSocket) -> bool:
        try:
            return self._is_key(msgspec.json.decode((await websocket.receive()).get("text") or "", type=Hello).key)
        except (msgspec.MsgspecError, RecursionError):
            return False

    def _is_key(self, given: str) -> bool:
        return hmac.compare_digest(given.encode(errors="replace"), self._key)
