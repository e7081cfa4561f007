"""Serves the web client: its one HTML page, and its files under `/static`."""

import asyncio
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, RedirectResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

from fateline.content.kinds import known_kinds
from fateline.table.protocol.problems import refusal
from fateline.table.protocol.routes import STATIC
from fateline.web.catalogs import WordModules
from fateline.web.files import KINDS_MODULE, PACKAGE, folder_of, kinds_module, web_files
from fateline.words.catalogs import Catalogs

_INDEX = "web/index.html"
_MEDIA_TYPES = {".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml"}
"""On Windows, Python reads media types from the registry. If one is wrong there, a browser refuses the file."""


class WebClient:
    def __init__(self, catalogs: Catalogs, *, with_desk: bool = False) -> None:
        self._files = StaticFiles(directory=PACKAGE)
        self._published = web_files(["web", *map(folder_of, known_kinds().values())], with_desk=with_desk)
        self._kinds_module = kinds_module(known_kinds().values(), with_desk=with_desk)
        self._words = WordModules(catalogs, self._published.values())

    async def file(self, request: Request) -> Response:
        """The file that the path parameter `name` gives, or the page if there is no such parameter."""
        name = request.path_params.get("name", _INDEX)
        if name == "catalog.html":
            query = request.scope["query_string"].decode("latin-1")
            return RedirectResponse(f"{STATIC}/web/catalog.html?{query}".removesuffix("?"))
        if name == KINDS_MODULE:
            return Response(self._kinds_module, headers={"cache-control": "no-cache"}, media_type=_MEDIA_TYPES[".js"])
        if name in self._words.names:
            module = await asyncio.to_thread(self._words.module, name)
            return Response(module, headers={"cache-control": "no-cache"}, media_type=_MEDIA_TYPES[".js"])
        if name not in self._published:
            raise refusal("not_found")
        try:
            response = await self._files.get_response(name, request.scope)
        except (HTTPException, OSError, ValueError):
            raise refusal("not_found") from None
        response.headers["cache-control"] = "no-cache"
        if response.status_code == 200 and (media_type := _MEDIA_TYPES.get(Path(name).suffix)):
            response.headers["content-type"] = media_type
        return response


async def not_found(scope: Scope, receive: Receive, send: Send) -> None:
    """A browser gets the web client, which has a page for a mistyped address. Any other client gets a problem."""
    is_page = scope.get("method") in ("GET", "HEAD") and not scope["path"].startswith("/v1/")
    if not (is_page and "text/html" in Request(scope).headers.get("accept", "")):
        raise refusal("not_found")
    await FileResponse(PACKAGE / _INDEX, 404)(scope, receive, send)
