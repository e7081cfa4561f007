"""Printing a run's turns as they are made."""

import asyncio
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from fateline.cli.commands.games._client import Client
from fateline.cli.commands.games._wording import turn_lines
from fateline.cli.support import complain, say
from fateline.host.records import Run

_POLL_SECONDS = 0.1
_FAREWELL_SECONDS = 2.0


class Turns:
    def __init__(self, client: Client, run_id: str, *, whole: bool) -> None:
        self._client = client
        self._run_id = run_id
        self._whole = whole
        self._last: str | None = None
        self.count = 0

    async def print_new(self, *, unfinished_too: bool = False) -> None:
        while True:
            page = await self._client.turns(self._run_id, self._last)
            for trace in page.turns:
                if trace.turn.status == "running" and not unfinished_too:
                    return
                self._last, self.count = trace.turn.id, self.count + 1
                for line in turn_lines(self.count, trace, whole=self._whole):
                    say(line)
            sys.stdout.flush()
            if not page.has_more:
                return


async def settled(client: Client, run_id: str, turns: Turns | None = None, stop: asyncio.Event | None = None) -> Run:
    """Wait until it has ended or is in doubt. Setting `stop` stops it."""
    while True:
        run = await client.run(run_id)
        if turns is not None:
            await turns.print_new()
        if run.state in ("ended", "uncertain"):
            return run
        if stop is not None and stop.is_set() and run.state != "stopping":
            await client.stop(run_id)
        await asyncio.sleep(_POLL_SECONDS)


async def outlast_others(client: Client, leave: asyncio.Event, own_runs: int) -> None:
    """Other commands may have started runs through this process. They get a moment to read how those ended, too."""
    if client.own is None or not client.own.is_host or client.own.host.started <= own_runs:
        return
    host, quiet_since = client.own.host, time.monotonic()
    if host.playing and not leave.is_set():
        complain("Other runs use this process as their host, so it stays until they end. Ctrl-C stops them.")
    while not leave.is_set() and time.monotonic() < quiet_since + _FAREWELL_SECONDS:
        await asyncio.sleep(_POLL_SECONDS)
        quiet_since = time.monotonic() if host.playing else quiet_since


@contextmanager
def interruption() -> Iterator[asyncio.Event]:
    """Set by the first Ctrl-C, SIGTERM or hang-up. The next has its usual effect."""
    loop, event = asyncio.get_running_loop(), asyncio.Event()
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    usual = {number: handler for number in numbers if (handler := signal.getsignal(number)) != signal.SIG_IGN}

    def restore() -> None:
        for number, handler in usual.items():
            with suppress(TypeError):
                signal.signal(number, handler)

    def interrupted(number: int, frame: object) -> None:
        restore()
        loop.call_soon_threadsafe(event.set)

    for number in usual:
        signal.signal(number, interrupted)
    try:
        yield event
    finally:
        restore()
