"""Follows a run: prints its turns, and waits for it to end."""

import asyncio
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from fateline.cli.commands.games._client import HostClient
from fateline.cli.commands.games._formatting import turn_lines
from fateline.cli.support import complain, say
from fateline.extensions.states import accepts, is_active
from fateline.host.records import Run

_POLL_SECONDS = 0.1
_LINGER_SECONDS = 2.0


class TurnPrinter:
    def __init__(self, client: HostClient, run_id: str, *, in_full: bool) -> None:
        self._client = client
        self._run_id = run_id
        self._in_full = in_full
        self._last: str | None = None
        self.count = 0

    async def print_new(self, *, unfinished_too: bool = False) -> None:
        while True:
            page = await self._client.turns(self._run_id, self._last)
            for trace in page.turns:
                if trace.turn.status == "running" and not unfinished_too:
                    return
                self._last, self.count = trace.turn.id, self.count + 1
                for line in turn_lines(self.count, trace, in_full=self._in_full):
                    say(line)
            sys.stdout.flush()
            if not page.has_more:
                return


async def wait_for_end(
    client: HostClient, run_id: str, turns: TurnPrinter | None = None, stop: asyncio.Event | None = None
) -> Run:
    """Wait until the run has ended. If it becomes uncertain, try one recovery. Setting `stop` stops it."""
    while True:
        run = await client.run(run_id)
        if turns is not None:
            await turns.print_new()
        if not is_active(run.state):
            return await client.recover(run_id) if accepts(run.state, "recovered") else run
        if stop is not None and stop.is_set() and accepts(run.state, "stop_requested"):
            await client.stop(run_id)
        await asyncio.sleep(_POLL_SECONDS)


async def wait_for_other_runs(client: HostClient, leave: asyncio.Event, own_runs: int) -> None:
    """Stay up for runs that other commands started in this process, and briefly after, to serve the results."""
    if client.election is None or not client.election.is_host or client.election.host.runs_started <= own_runs:
        return
    host, quiet_since = client.election.host, time.monotonic()
    if host.active and not leave.is_set():
        complain("Other runs use this process as their host, so it stays until they end. Ctrl-C stops them.")
    while not leave.is_set() and time.monotonic() < quiet_since + _LINGER_SECONDS:
        await asyncio.sleep(_POLL_SECONDS)
        quiet_since = time.monotonic() if host.active else quiet_since


@contextmanager
def interruption() -> Iterator[asyncio.Event]:
    """Set by the first Ctrl-C, SIGTERM or hang-up. The next has its previous effect."""
    loop, event = asyncio.get_running_loop(), asyncio.Event()
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    previous = {number: handler for number in numbers if (handler := signal.getsignal(number)) != signal.SIG_IGN}

    def restore() -> None:
        for number, handler in previous.items():
            with suppress(TypeError):
                signal.signal(number, handler)

    def interrupted(number: int, frame: object) -> None:
        restore()
        loop.call_soon_threadsafe(event.set)

    for number in previous:
        signal.signal(number, interrupted)
    try:
        yield event
    finally:
        restore()
