"""A TCP relay on loopback, between a client and the tests' PostgreSQL, that cuts a connection at COMMIT.

with Relay(postgres.new_database()) as relay, SqlStore(relay.url) as store:
    relay.cut_commit(is_delivered=True)
"""

import select
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

_COMMIT = b"COMMIT\0"


@dataclass
class _Cut:
    is_delivered: bool
    stays_down: bool
    is_silent: bool
    after: bytes
    then: object


class Relay:
    def __init__(self, url):
        self._port = urlsplit(url).port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = url.replace(f":{self._port}/", f":{self._listener.getsockname()[1]}/")
        self.cuts = 0
        self._cut, self._is_down = None, False
        self._lock, self._stop = threading.Lock(), threading.Event()
        self._threads = [threading.Thread(target=self._accept)]

    def __enter__(self):
        self._threads[0].start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        for thread in self._threads:
            thread.join()
        self._listener.close()

    def cut_commit(self, *, is_delivered, stays_down=False, is_silent=False, after=b"", then=lambda: None):
        """Cut the next COMMIT of a transaction that has sent the bytes `after`.

        `is_delivered`: the server commits, and only its reply is lost. `stays_down`: nothing gets through until
        `restore`. `is_silent`: the server is not told of the cut. `then` is called before the client is.
        """
        self._cut = _Cut(is_delivered, stays_down, is_silent, after, then)

    def go_down(self):
        self._is_down = True

    def restore(self):
        self._is_down = False

    def _accept(self):
        while not self._stop.is_set():
            if select.select([self._listener], [], [], 0.05)[0]:
                thread = threading.Thread(target=self._serve, args=(self._listener.accept()[0],))
                thread.start()
                self._threads.append(thread)

    def _serve(self, client):
        with suppress(OSError), client, socket.create_connection(("127.0.0.1", self._port)) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            sent = bytearray()
            while not (self._stop.is_set() or self._is_down):
                for source in select.select([client, server], [], [], 0.05)[0]:
                    if not (data := source.recv(1 << 16)) or self._is_down:
                        return
                    if source is client:
                        sent += data
                        if data.endswith(_COMMIT):
                            if cut := self._claim(sent):
                                self._carry_out(cut, data, client, server)
                                return
                            sent.clear()
                    (server if source is client else client).sendall(data)

    def _claim(self, sent):
        with self._lock:
            if self._cut is None or self._cut.after not in sent:
                return None
            cut, self._cut = self._cut, None
            self.cuts += 1
            return cut

    def _carry_out(self, cut, commit, client, server):
        if cut.is_delivered:
            server.sendall(commit)
            server.recv(1 << 16)
        cut.then()
        self._is_down = cut.stays_down
        client.shutdown(socket.SHUT_RDWR)
        if cut.is_silent:
            self._stop.wait()
