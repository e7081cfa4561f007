"""Builds in a process of their own, so that a long one holds up no request and the next edit can cut it short."""

import asyncio
import json
import sys
from collections.abc import Mapping
from contextlib import suppress
from itertools import count

import msgspec

from fateline.core.findings import Finding

_LONGEST_ANSWER = 2**30


class Build(msgspec.Struct, frozen=True):
    findings: list[Finding]
    is_pack: bool = False
    """If so, it can't be played or checked by itself."""
    looked_at: dict[str, str] = {}
    """The stamps of what it read besides the sources."""

    @classmethod
    def failed(cls, main: str, why: str) -> "Build":
        message = f"the build stopped: {why}. Run fateline build to see more."
        return cls([Finding("internal_error", "", message, "error", file=main)])

    @property
    def errors(self) -> list[Finding]:
        return [each for each in self.findings if each.severity == "error"]


class Builder:
    """Its worker takes a line of JSON for each build, and answers all but those that a later line overtakes."""

    def __init__(self) -> None:
        self._worker: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()
        self._numbers = count()

    async def start(self) -> None:
        async with self._turn:
            await self._started()

    async def build(self, main: str, sources: Mapping[str, str]) -> Build:
        async with self._turn:
            for _ in range(2):  # The worker may have been killed while it was idle.
                worker, number = await self._started(), next(self._numbers)
                assert worker.stdin is not None
                assert worker.stdout is not None
                worker.stdin.write(json.dumps([number, main, sources]).encode() + b"\n")
                while (line := await worker.stdout.readline()).endswith(b"\n"):
                    answered, build = json.loads(line)
                    if answered == number:
                        return msgspec.convert(build, Build)
                await self.close()
            return Build.failed(main, "its process ended, perhaps for want of memory")

    async def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker is not None:
            with suppress(ProcessLookupError):
                worker.kill()
            await worker.communicate()

    async def _started(self) -> asyncio.subprocess.Process:
        if self._worker is None:
            command, pipe = (sys.executable, "-P", "-m", "fateline.lsp.build_worker"), asyncio.subprocess.PIPE
            self._worker = await asyncio.create_subprocess_exec(
                *command, stdin=pipe, stdout=pipe, limit=_LONGEST_ANSWER
            )
        return self._worker
