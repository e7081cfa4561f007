"""An editor's "play from here": find the watch of a story or start one, and have its panel go to a place."""

import asyncio
import os
import socket
import subprocess
import sys
import tempfile
import time
import zlib
from collections import defaultdict
from pathlib import Path

import httpx2
import msgspec

from fateline.cli.authors import author_key, watches_of
from fateline.desk.examination import NoAnswer, Place
from fateline.desk.panel.protocol import KEY_HEADER, SHOW, Show, Shown

_STARTING_SECONDS, _REPLY_SECONDS, _POLL_SECONDS = 120, 60, 0.05
_PORTS = range(18_765, 19_765)

_started: list[subprocess.Popen[bytes]] = []
"""Each ends by itself once this process has, however that ends."""
_starting: defaultdict[Path, asyncio.Lock] = defaultdict(asyncio.Lock)


async def play_from_here(story: Path, target: Place | str) -> str | None:
    """The URL to open, which works once, or None if a panel that is already open has gone there.

    `story` is the main file, and `target` a line or the name of a witness. It is the saved files that are played.
    Raises `NoAnswer`.
    """
    try:
        request = Show(str(story.absolute()), target)
        async with _starting[story.resolve()]:
            shown = await _show(story, request) or await _start_and_show(story, request)
    except OSError as error:
        raise NoAnswer(f"The game can't be opened. {error}") from None
    return shown.url


async def _show(story: Path, request: Show) -> Shown | None:
    """None if no watch of the story answers."""
    headers = {KEY_HEADER: author_key(), "content-type": "application/json"}
    for watch in watches_of(story):
        async with httpx2.AsyncClient(trust_env=False, timeout=_REPLY_SECONDS) as client:
            try:
                reply = await client.post(watch.url + SHOW.path, content=msgspec.json.encode(request), headers=headers)
            except httpx2.TransportError:
                continue
        if reply.is_success:
            return msgspec.json.decode(reply.content, type=Shown)
    return None


async def _start_and_show(story: Path, request: Show) -> Shown:
    command = [sys.executable, "-P", "-m", "fateline", "serve", str(story.absolute()), "--watch"]
    command += ["--editor", str(os.getpid()), "--port", str(_port_for(story))]
    with tempfile.TemporaryFile() as output:
        no_window = getattr(subprocess, "CREATE_NO_WINDOW", 0)
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, creationflags=no_window
        )
        _started.append(process)
        deadline = time.monotonic() + _STARTING_SECONDS
        while process.poll() is None and time.monotonic() < deadline:
            if shown := await _show(story, request):
                return shown
            await asyncio.sleep(_POLL_SECONDS)
        process.kill()
        _started.remove(process)
        await asyncio.to_thread(process.wait)
        output.seek(0)
        why = output.read().decode(errors="replace").strip() or "Its server did not start."
    raise NoAnswer(f"The game can't be opened. {why}")


def _port_for(story: Path) -> int:
    """The same each time if it is free, so that the browser keeps its settings and an open page finds the watch."""
    port = _PORTS[zlib.crc32(os.fsencode(story.resolve())) % len(_PORTS)]
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return 0
    return port
