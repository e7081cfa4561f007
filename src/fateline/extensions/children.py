"""A game in a child process, with proof of its end that survives a crash of the host.

The child leads its own process group, and inherits the lock on a file. So even a grandchild that leaves the group, or a
child whose id was never recorded, shows as alive for as long as that lock is held.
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

from fateline.core.plain_text import harmless
from fateline.extensions import processes
from fateline.extensions.errors import RunError
from fateline.extensions.ports import Guard, Host, Receipt

_INHERITED = ("PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ")
_LONGEST_LINE = 64 * 1024 * 1024
_PATIENCE_SECONDS = 2.0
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
        """Save the receipt, and spawn in `state_dir`. Of the host's environment it gets only the path and locale."""
        import fcntl

        await self._host.ledger.save_receipt(self._run_id, self._receipt)
        home = self._host.state_dir
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self._errors = _ErrorTail()
        with self._errors.writer as errors, self._lock.open("w") as lock:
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
        self._keeper = asyncio.create_task(_kept(process))
        self._receipt = {**self._receipt, "pid": process.pid, "started": processes.start_time(process.pid)}
        await self._host.ledger.save_receipt(self._run_id, self._receipt)

    async def wait(self) -> int:
        """Its exit status, once it has exited. That tells a crash from a game's end, and is no proof: `end` is."""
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

        is_proven = await _soon(is_reaped_and_gone) or await _ended(self._receipt, is_reaped_and_gone, None)
        if said := self._errors.take():
            level = logging.INFO if process.returncode == 0 else logging.WARNING
            _log.log(level, "The process of run %s (exit status %s) said:\n%s", self._run_id, process.returncode, said)
        return is_proven

    @staticmethod
    async def recover(receipt: Receipt, guard: Guard) -> bool:
        """For `Projection.recover`. It stops that very child, if it still runs, and never one that reuses its id."""
        return _is_gone(receipt) or await _ended(receipt, lambda: _is_gone(receipt), guard)


class _ErrorTail:
    """The last lines written to `writer`. It is read all along, or a child that says much would block."""

    def __init__(self) -> None:
        reading, writing = os.pipe()
        os.set_blocking(reading, False)
        self._reader, self.writer = os.fdopen(reading, "rb", 0), os.fdopen(writing, "wb", 0)
        self._kept = b""
        self._is_cut = False
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(reading, self._read)

    def take(self) -> str:
        """Whole lines only: the end of a secret that was cut in two would escape redaction."""
        if not self._reader.closed:
            self._read()
        kept, self._kept = self._kept.partition(b"\n")[2] if self._is_cut else self._kept, b""
        return harmless(kept.decode(errors="replace").strip())

    def _read(self) -> None:
        chunk = self._reader.read(1024 * 1024)
        if chunk == b"":
            self._loop.remove_reader(self._reader.fileno())
            self._reader.close()
        elif chunk:
            self._is_cut |= len(self._kept) + len(chunk) > _ERROR_BYTES
            self._kept = (self._kept + chunk)[-_ERROR_BYTES:]


async def _kept(process: asyncio.subprocess.Process) -> None:
    """When the loop ends, as the host does, a child that its connector has forgotten is not left behind."""
    try:
        await process.wait()
    except asyncio.CancelledError:
        if process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            await asyncio.wait_for(process.wait(), _PATIENCE_SECONDS)
        raise


async def _ended(receipt: Receipt, is_proven: Callable[[], bool], guard: Guard | None) -> bool:
    for number in (signal.SIGTERM, signal.SIGKILL):
        if guard is not None:
            await guard()
        if _group_lives(receipt):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(receipt["pid"], number)
        if await _soon(is_proven):
            return True
    return False


async def _soon(holds: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not holds():
        if time.monotonic() > deadline:
            return False
        await asyncio.sleep(0.02)
    return True


def _group_lives(receipt: Receipt) -> bool:
    if "pid" not in receipt or receipt["boot"] != processes.boot_id():
        return False
    leader = processes.start_time(receipt["pid"])
    if leader is not None and leader != receipt["started"]:
        return False  # An id is given out again only once its group is empty.
    # Without its leader, the group is known to be this run's only while the lock is held.
    return (leader is not None or not _is_free(receipt["lock"])) and processes.group_lives(receipt["pid"])


def _is_gone(receipt: Receipt) -> bool:
    if "pid" in receipt and receipt["boot"] == processes.boot_id():
        is_reused = processes.start_time(receipt["pid"]) not in (None, receipt["started"])
        if not is_reused and processes.group_lives(receipt["pid"]):
            return False
    if not _is_free(receipt["lock"]):
        return False
    if receipt["machine"] != platform.node():
        # Another machine's processes can't be seen. Only the very file, kept or shared since, speaks for them.
        return Path(receipt["lock"]).exists()
    Path(receipt["lock"]).unlink(missing_ok=True)
    return True


def _is_free(lock: str) -> bool:
    import fcntl

    try:
        with Path(lock).open() as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except FileNotFoundError:
        return True
    except OSError:
        return False
    return True
