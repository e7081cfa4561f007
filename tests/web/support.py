"""A static server, and short cuts to a table."""

import json
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

POLICY = "default-src 'self'; require-trusted-types-for 'script'"


class _Files(SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Content-Security-Policy", POLICY)
        super().end_headers()

    def log_message(self, *_):
        """Requests are not logged."""


@contextmanager
def static_site(folder):
    """The URL of a folder of files, served under a strict content security policy."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Files, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def ask(page, server, path, **body):
    """A POST below /v1, as the page's guest."""
    reply = page.request.post(f"{server.url}/v1{path}", data=json.dumps(body), headers=_headers(server))
    assert reply.ok, reply.text()
    return reply.json()


def _headers(server):
    return {"Origin": server.url, "Content-Type": "application/json"}


def seated(page, server, campaign_id, seed="test", name="Ada"):
    ask(page, server, "/guests", name=name)
    table = ask(page, server, "/tables", campaignId=campaign_id, seed=seed)
    page.goto(f"{server.url}/tables/{table['tableId']}")
    page.locator("main.screen > *").wait_for()
    return page
