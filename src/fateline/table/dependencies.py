"""The objects that every part of the table service uses, and how it logs a failure."""

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from fateline.core.reasons import GameError
from fateline.sessions.queries import Glance
from fateline.sessions.service import Sessions
from fateline.table.health import Health, is_outage
from fateline.table.protocol.debug import AiTrace, AiTurn
from fateline.table.protocol.table import WatchNotice
from fateline.table.protocol.values import Limits
from fateline.table.save_files import Cipher
from fateline.table.store.signals import Signal
from fateline.table.store.store import Store
from fateline.table.timing import Timing, iso

log = logging.getLogger("fateline.play")
Language = Callable[[str, str], str | None]
"""From a campaign's id and a locale to the locale whose text that gives, or None for the source language."""


class Followed(NamedTuple):
    """The session in which a game goes on after an edit, and what its table is told. Any visitor may read that."""

    session_id: str
    message: str


class Traces(Protocol):
    """The game host's record of what AI players thought."""

    async def turns(self, table_id: str, before: str | None, limit: int) -> Sequence[AiTurn]:
        """A table's newest `limit` turns that are older than the turn `before`, newest first."""

    async def trace(self, table_id: str, turn_id: str) -> AiTrace | None:
        """None for a turn at any other table."""


@dataclass
class Dependencies:
    """The service's ports and limits. It also tracks background tasks and sends signals to other processes."""

    sessions: Sessions
    store: Store
    timing: Timing
    limits: Limits
    language: Language
    health: Health
    cipher: Cipher | None = None
    """Without one, as in an export, saves are downloaded as plain files."""
    serves_files: bool = False
    """If not, as in an export, a game's files lie in a folder beside the page."""
    traces: Traces | None = None
    watch: WatchNotice | None = None
    follow: Callable[[str, str], Awaitable[Followed | None]] | None = None
    """Replays a session on rebuilt content, given its id and its owner's. It gives None for one that is up to date."""
    signing_key: bytes = b""
    process: str = field(default_factory=lambda: secrets.token_hex(8))
    tasks: set[asyncio.Task[None]] = field(default_factory=set)
    glances: dict[tuple[str, int, str | None], Glance] = field(default_factory=dict)
    """By session, revision and locale."""
    _unsent: dict[object, Signal] = field(default_factory=dict)
    _is_sending: bool = False

    def now(self) -> str:
        return iso(self.timing.time())

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def signal(self, signal: Signal, key: object = None) -> None:
        """Queue a signal for the other processes. It replaces an unsent one with the same key."""
        if self.store.is_shared:
            self._unsent.pop(key or signal, None)
            self._unsent[key or signal] = signal
            if not self._is_sending:
                self._is_sending = True
                self.spawn(self._send())

    async def _send(self) -> None:
        try:
            while self._unsent:
                signals, self._unsent = list(self._unsent.values()), {}
                await self.store.send(signals)
        finally:
            self._is_sending = False

    def report(self, error: BaseException) -> None:
        """Log a failure, or take note of an outage."""
        self.health.note(error)
        report(error)

    def _finished(self, task: asyncio.Task[None]) -> None:
        self.tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self.report(error)


def report(error: BaseException) -> None:
    """Log a failure for the operator. An outage is left to `Health`, which logs it once."""
    if is_outage(error):
        return
    if isinstance(error, GameError):
        log.warning("%s", error.__cause__ or error)
    else:
        log.error("The server met a fault.", exc_info=error)
