"""Async locks by key. A key takes memory only while its lock is held."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Locks:
    """Waiters get a lock in the order they came, and taking a free lock never suspends."""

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
        """Take a lock if it is free."""
        if key in self._waiting:
            return False
        self._waiting[key] = None
        return True

    async def wait_for(self, key: str) -> None:
        """Queue for a key that `take` has just refused."""
        queue = self._waiting[key] = self._waiting[key] or deque()
        waiter = asyncio.get_running_loop().create_future()
        queue.append(waiter)
        try:
            await waiter
        except asyncio.CancelledError:
            if not waiter.cancelled():  # The lock was handed over just before the cancellation.
                self.release(key)
            raise

    def release(self, key: str) -> None:
        queue = self._waiting[key]
        while queue:
            waiter = queue.popleft()
            if not waiter.done():
                waiter.set_result(None)
                return
        del self._waiting[key]
