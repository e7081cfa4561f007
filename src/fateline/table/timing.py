"""The service's clocks, and its rate limiter."""

import asyncio
import time
from datetime import UTC, datetime


class Timing:
    """The system's clocks. Tests supply their own."""

    def time(self) -> float:
        """Seconds since 1970, for what is stored."""
        return time.time()

    def monotonic(self) -> float:
        return time.monotonic()

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


class RateLimiter:
    """Allows each key `rate` uses a second, and a second's worth at once."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._paid_until: dict[object, float] = {}

    def allows(self, key: object, now: float) -> bool:
        owed = max(0.0, self._paid_until.get(key, now) - now) + 1 / self._rate
        if owed > 1 + 1e-6:
            return False
        self._paid_until[key] = now + owed
        return True

    def forget_idle(self, now: float) -> None:
        self._paid_until = {key: until for key, until in self._paid_until.items() if until > now}
