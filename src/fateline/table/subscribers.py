"""A socket as the service sees it: a bounded queue of outgoing frames, which never blocks the sender."""

import asyncio
from collections import deque
from dataclasses import dataclass

from fateline.core.results import wire_bytes
from fateline.table.encoding import EncodedSnapshot
from fateline.table.protocol.frames import Close, ServerFrame
from fateline.table.protocol.values import Limits
from fateline.table.store.records import Credential

_ALL_QUEUES_BYTES = 128 * 1024 * 1024
_SMALL_QUEUE_BYTES = 32 * 1024


def frame_text(frame: ServerFrame) -> str:
    return wire_bytes(frame).decode()


@dataclass(slots=True)
class Backlog:
    """The bytes in all the queues of a process, so that many slow readers together are bounded too."""

    size: int = 0


class Subscriber:
    def __init__(self, credential: Credential, limits: Limits, backlog: Backlog, deadline: float) -> None:
        self.credential = credential
        self.digest = credential.digest
        self.member_id = credential.principal.id
        self.locale: str | None = None
        self.clock_id: str | None = None
        self.deadline = deadline
        """It is closed if it sends nothing before this time."""
        self.has_sent_connect = False
        self.shown: EncodedSnapshot | None = None
        """The last scene delivered; None until it has connected."""
        self.closed = asyncio.Event()
        self.close_code: Close | None = None
        self.final_frames: list[str] = []
        self._limits = limits
        self._backlog = backlog
        self._frames: deque[tuple[str, int]] = deque()
        self._size = 0
        self._scene: EncodedSnapshot | None = None
        self._filled = asyncio.Event()

    def push(self, text: str) -> None:
        if self.closed.is_set():
            return
        size = len(text) if text.isascii() else len(text.encode())
        self._frames.append((text, size))
        self._count(size)
        exceeds_total = self._backlog.size > _ALL_QUEUES_BYTES and self._size > _SMALL_QUEUE_BYTES
        if len(self._frames) > self._limits.queue_frames or self._size > self._limits.queue_bytes or exceeds_total:
            self.close(Close.TOO_SLOW)
        self._filled.set()

    def show(self, scene: EncodedSnapshot) -> None:
        """Queue a scene in place of any that is still waiting."""
        latest = self._scene or self.shown
        if latest is not None and scene.stamp > latest.stamp:
            self._scene = scene
            self._filled.set()

    async def next_frame(self) -> str:
        while True:
            if self._frames:
                text, size = self._frames.popleft()
                self._count(-size)
                return text
            if self._scene is not None and self.shown is not None:
                before, self.shown, self._scene = self.shown, self._scene, None
                return self.shown.frame_after(before)
            self._filled.clear()
            await self._filled.wait()

    def close(self, code: Close | None) -> None:
        """Pass None if the client closed the socket."""
        if self.closed.is_set():
            return
        if code in (Close.POLICY, Close.RESYNC) and self._size <= _SMALL_QUEUE_BYTES:  # An error frame explains it.
            self.final_frames = [text for text, _ in self._frames]
        self.close_code = code
        self._frames.clear()
        self._count(-self._size)
        self.closed.set()

    def _count(self, size: int) -> None:
        self._size += size
        self._backlog.size += size
