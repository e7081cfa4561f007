"""Makes `localhost`, `127.0.0.1` and `::1` one place, by sending each page that is opened at an alias to one origin.

A browser keeps cookies by host name, so a guest at the alias is carried over, in three more redirects:

1. The main origin gives the browser a nonce, as a cookie.
2. The alias signs a ticket that names its credential and that nonce.
3. The main origin takes the ticket only from the browser with the nonce, so nobody can have a link merge them with
   someone else.

No redirect has a fragment, so the browser keeps the one that it began with.
"""

from collections.abc import Awaitable, Callable
from urllib.parse import quote, urlencode

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from fateline.server.cookies import Cookies
from fateline.server.site import Site
from fateline.table.calls import Call
from fateline.table.handlers.signing_in import carry_over
from fateline.table.protocol.problems import refusal
from fateline.table.tokens import digest_of, issue_ticket, new_token, read_ticket

CARRY = "/carry"
_NONCE_SECONDS = 60


class Loopback:
    """`identify` gives a call with the credential of a request's cookie, if it has a good one."""

    def __init__(self, site: Site, cookies: Cookies, identify: Callable[[Request], Awaitable[Call]]) -> None:
        self._site = site
        self._cookies = cookies
        self._identify = identify
        self._nonce_name = f"{cookies.name}_nonce"

    async def redirect(self, request: Request) -> Response | None:
        """The answer to a browser that opens a page at an alias. None for any other request."""
        main = self._site.main_origin_for(alias := request.headers.get("host", ""))
        if main is None or "text/html" not in request.headers.get("accept", ""):
            return None
        query = request.scope["query_string"].decode("latin-1")
        page = quote(request.scope["path"]) + (f"?{query}" if query else "")
        if (await self._identify(request)).credential is None:
            return _redirect(main + page)
        return _redirect(f"{main}{CARRY}?{urlencode({'alias': alias, 'page': page})}")

    async def carry(self, request: Request) -> Response:
        asked, host = request.query_params, request.headers.get("host", "")
        page, main = asked.get("page", ""), self._site.main_origin_for(asked.get("alias", ""))
        if main is None or not page.startswith("/"):
            raise refusal("not_found")
        onward = {"alias": asked["alias"], "page": page}
        call, nonce = await self._identify(request), request.cookies.get(self._nonce_name)
        key, now = call.deps.signing_key, call.deps.timing.time()
        if self._site.main_origin_for(host):
            ticket = issue_ticket(key, call.credential.digest, asked.get("nonce", ""), now) if call.credential else ""
            response = _redirect(f"{main}{CARRY}?{urlencode({**onward, 'ticket': ticket})}")
        elif "ticket" not in asked:
            nonce = nonce if nonce and nonce.isascii() and nonce.isalnum() else digest_of(new_token())
            alias = f"{main.partition(':')[0]}://{asked['alias']}"
            response = _redirect(f"{alias}{CARRY}?{urlencode({**onward, 'nonce': digest_of(nonce)})}")
            self._cookies.set(request, response, self._nonce_name, nonce, _NONCE_SECONDS)
        else:
            if nonce and (digest := read_ticket(key, asked["ticket"], digest_of(nonce), now)):
                await carry_over(call, digest)
            response = _redirect(main + page)
        await self._cookies.update(request, call, response)
        return response


def _redirect(url: str) -> Response:
    return RedirectResponse(url, headers={"cache-control": "no-store"})
