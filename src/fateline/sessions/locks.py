"""One queue for each key, kept only while somebody holds it."""

import asyncio
from collections import deque


class Locks:
    """A lock domain. Waiters go in the order they came, and taking a free key never suspends."""

    def __init__(self) -> None:
        self._waiting: dict[str, deque[asyncio.Future[None]] | None] = {}

    def __call__(self, key: str) -> "_Held":
        return _Held(self._waiting, key)


class _Held:
    __slots__ = ("_key", "_waiting")

    def __init__(self, waiting: dict[str, deque[asyncio.Future[None]] | None], key: str) -> None:
        self._waiting = waiting
        self._key = key

    async def __aenter__(self) -> None:
        if self._key not in self._waiting:
            self._waiting[self._key] = None
            return
        queue = self._waiting[self._key] = self._waiting[self._key] or deque()
        turn = asyncio.get_running_loop().create_future()
        queue.append(turn)
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():  # The lock was handed over just before the cancellation.
                await self.__aexit__()
            raise

    async def __aexit__(self, *exception: object) -> None:
        queue = self._waiting[self._key]
        while queue:
            turn = queue.popleft()
            if not turn.done():
                turn.set_result(None)
                return
        del self._waiting[self._key]
