"""A game in a child process, with proof of its end that survives a crash of the host.

The child leads its own process group, and inherits a file lock. While that lock is held the game counts as alive, which
covers a grandchild that left the group, and a child whose id was never recorded.
"""

import asyncio
import logging
import os
import platform
import signal
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from fateline.agents.errors import RunError
from fateline.core.plain_text import terminal_safe
from fateline.extensions import processes
from fateline.extensions.ports import Guard, Host, Receipt

_INHERITED = ("PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ")
_LONGEST_LINE = 64 * 1024 * 1024
_EXIT_SECONDS = 2.0
_ERROR_BYTES = 4096

_log = logging.getLogger(__name__)


class ChildProcess:
    """Use `start`, then the streams `stdin` and `stdout`, then `end` in a `finally`, whatever happened before."""

    stdin: asyncio.StreamWriter
    stdout: asyncio.StreamReader

    def __init__(self, host: Host, run_id: str) -> None:
        self._host = host
        self._run_id = run_id
        self._lock = host.state_dir / f"{run_id}.lock"
        self._process: asyncio.subprocess.Process | None = None
        self._receipt: Receipt = {"lock": str(self._lock), "machine": platform.node(), "boot": processes.boot_id()}

    async def start(self, command: Sequence[str], *, env: Mapping[str, str] | None = None) -> None:
        """Save the receipt, and spawn in `state_dir`. The child inherits only `PATH`, the locale and the time zone."""
        import fcntl

        await self._host.ledger.save_receipt(self._run_id, self._receipt)
        home = self._host.state_dir
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self._errors = _StderrTail()
        with self._errors.writer as errors, self._lock.open("wb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            try:
                process = self._process = await asyncio.create_subprocess_exec(
                    *command,
                    stdin=asyncio.subprocess.PIPE,
                    stdout=asyncio.subprocess.PIPE,
                    stderr=errors,
                    env={**inherited, "HOME": str(home), **(env or {})},
                    cwd=home,
                    pass_fds=[lock.fileno()],
                    start_new_session=True,
                    limit=_LONGEST_LINE,
                )
            except OSError as error:
                raise RunError(f"{Path(command[0]).name} can't be started: {error.strerror}.") from None
        assert process.stdin is not None
        assert process.stdout is not None
        self.stdin, self.stdout = process.stdin, process.stdout
        self._watcher = asyncio.create_task(_kill_on_cancel(process))
        self._receipt = {**self._receipt, "pid": process.pid, "started": processes.start_time(process.pid)}
        await self._host.ledger.save_receipt(self._run_id, self._receipt)

    async def wait(self) -> int:
        """Wait for the exit status, which tells a crash from a normal exit. Only `end` proves that it is gone."""
        assert self._process is not None
        return await self._process.wait()

    async def end(self) -> bool:
        """Close its input, then signal its group. True if it is proven gone, or was never spawned."""
        process = self._process
        if process is None:
            return _is_gone(self._receipt)
        self.stdin.close()

        def is_reaped_and_gone() -> bool:
            return process.returncode is not None and _is_gone(self._receipt)

        is_proven = await _poll(is_reaped_and_gone) or await _terminate(self._receipt, is_reaped_and_gone)
        if tail := self._errors.take():
            level = logging.INFO if process.returncode == 0 else logging.WARNING
            _log.log(level, "The process of run %s (exit status %s) said:\n%s", self._run_id, process.returncode, tail)
        return is_proven

    @staticmethod
    async def recover(receipt: Receipt, guard: Guard) -> bool:
        """For `Projection.recover`. Stops the receipt's child if it still runs, never one that reused its id."""
        return _is_gone(receipt) or await _terminate(receipt, lambda: _is_gone(receipt), guard)


class _StderrTail:
    """The last lines written to `writer`. The pipe is drained continuously, so that the child never blocks on it."""

    def __init__(self) -> None:
        reading, writing = os.pipe()
        os.set_blocking(reading, False)
        self._reader, self.writer = os.fdopen(reading, "rb", 0), os.fdopen(writing, "wb", 0)
        self._tail = b""
        self._is_cut = False
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(reading, self._read)

    def take(self) -> str:
        """Whole lines only: the end of a secret that was cut in two would escape redaction."""
        if not self._reader.closed:
            self._read()
        tail, self._tail = self._tail.partition(b"\n")[2] if self._is_cut else self._tail, b""
        return terminal_safe(tail.decode(errors="replace").strip())

    def _read(self) -> None:
        chunk = self._reader.read(1024 * 1024)
        if chunk == b"":
            self._loop.remove_reader(self._reader.fileno())
            self._reader.close()
        elif chunk:
            self._is_cut |= len(self._tail) + len(chunk) > _ERROR_BYTES
            self._tail = (self._tail + chunk)[-_ERROR_BYTES:]


async def _kill_on_cancel(process: asyncio.subprocess.Process) -> None:
    """Kill the child when its event loop shuts down, in case the connector never called `end`."""
    try:
        await process.wait()
    except asyncio.CancelledError:
        if process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            await asyncio.wait_for(process.wait(), _EXIT_SECONDS)
        raise


async def _terminate(receipt: Receipt, is_proven: Callable[[], bool], guard: Guard | None = None) -> bool:
    """Send SIGTERM, then SIGKILL. True once `is_proven` is."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        if guard is not None:
            await guard()
        if _is_own_group_alive(receipt):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(receipt["pid"], number)
        if await _poll(is_proven):
            return True
    return False


async def _poll(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + _EXIT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            return False
        await asyncio.sleep(0.02)
    return True


def _is_own_group_alive(receipt: Receipt) -> bool:
    if "pid" not in receipt or receipt["boot"] != processes.boot_id():
        return False
    leader = processes.start_time(receipt["pid"])
    if leader is not None and leader != receipt["started"]:
        return False  # The id has been reused, which happens only once its group is empty.
    # Without its leader, the group is known to be this run's only while the lock is held.
    return (leader is not None or not _is_unlocked(receipt["lock"])) and processes.is_group_alive(receipt["pid"])


def _is_gone(receipt: Receipt) -> bool:
    if "pid" in receipt and receipt["boot"] == processes.boot_id():
        is_reused = processes.start_time(receipt["pid"]) not in (None, receipt["started"])
        if not is_reused and processes.is_group_alive(receipt["pid"]):
            return False
    if not _is_unlocked(receipt["lock"]):
        return False
    if receipt["machine"] != platform.node():
        # Another machine's processes can't be seen. A free lock is proof only if the same file is here.
        return Path(receipt["lock"]).exists()
    Path(receipt["lock"]).unlink(missing_ok=True)
    return True


def _is_unlocked(lock: str) -> bool:
    import fcntl

    try:
        with Path(lock).open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except FileNotFoundError:
        return True
    except OSError:
        return False
    return True
