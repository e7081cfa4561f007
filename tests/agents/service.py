"""A chat-completions service on a free local port, which answers as it is told to."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Asked(NamedTuple):
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return "\n".join(message["content"] or "" for message in self.body["messages"])


class Raw(NamedTuple):
    """A reply of any status. `parts` are bytes, JSON data, or an `Event` to wait for before going on."""

    status: int
    parts: tuple = ()
    headers: dict = {}


def event(delta=None, finish=None, **rest):
    choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish}]
    return f"data: {json.dumps({'choices': choices, **rest})}\r\n\r\n".encode()


def stream(*parts, usage=(100, 10), headers=None):
    """Text is content, a dict is a delta, and an `Event` is a pause."""
    deltas = [{"content": part} if isinstance(part, str) else part for part in parts]
    events = [event(each) if isinstance(each, dict) else each for each in deltas]
    counted = [event(usage={"prompt_tokens": usage[0], "completion_tokens": usage[1]})] if usage else []
    ending = [event({}, "stop"), *counted, b"data: [DONE]\n\n"]
    return Raw(200, (b": hello\n\n", *events, *ending), {"content-type": "text/event-stream", **(headers or {})})


def tool_call(name, arguments):
    """With its arguments in two pieces, as services send them."""
    first = {"index": 0, "id": "call-1", "function": {"name": name, "arguments": arguments[:3]}}
    return stream({"tool_calls": [first]}, {"tool_calls": [{"index": 0, "function": {"arguments": arguments[3:]}}]})


def failure(status, message="", **headers):
    return Raw(status, ({"error": {"message": message}},), {k.replace("_", "-"): v for k, v in headers.items()})


class FakeService:
    """Gives the replies in turn, and the last one for ever. Each is text, a `Raw`, or a function of what was asked."""

    def __init__(self, *replies):
        self.asked = []
        self._replies = replies
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.service = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def reply_to(self, asked):
        reply = self._replies[min(len(self.asked), len(self._replies) - 1)]
        self.asked.append(asked)
        reply = reply(asked) if callable(reply) else reply
        return stream(reply) if isinstance(reply, str) else reply


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.service.reply_to(Asked(self.path, headers, body))
        self.send_response_only(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        try:
            self.end_headers()
            for part in reply.parts:
                if isinstance(part, threading.Event):
                    part.wait(30)
                else:
                    self.wfile.write(part if isinstance(part, bytes) else json.dumps(part).encode())
        except ConnectionError:
            pass
