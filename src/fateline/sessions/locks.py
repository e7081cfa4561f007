"""One queue for each key, kept only while somebody holds it."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Locks:
    """A lock domain. Waiters go in the order they came, and taking a free key never suspends."""

    def __init__(self) -> None:
        self._waiting: dict[str, deque[asyncio.Future[None]] | None] = {}

    @asynccontextmanager
    async def __call__(self, key: str) -> AsyncIterator[None]:
        if not self.take(key):
            await self.wait_for(key)
        try:
            yield
        finally:
            self.release(key)

    def take(self, key: str) -> bool:
        """Take a key if it is free. A move uses this directly, since `async with` would be a twentieth of its cost."""
        if key in self._waiting:
            return False
        self._waiting[key] = None
        return True

    async def wait_for(self, key: str) -> None:
        """Queue for a key that `take` has just refused."""
        queue = self._waiting[key] = self._waiting[key] or deque()
        turn = asyncio.get_running_loop().create_future()
        queue.append(turn)
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():  # The lock was handed over just before the cancellation.
                self.release(key)
            raise

    def release(self, key: str) -> None:
        queue = self._waiting[key]
        while queue:
            turn = queue.popleft()
            if not turn.done():
                turn.set_result(None)
                return
        del self._waiting[key]
