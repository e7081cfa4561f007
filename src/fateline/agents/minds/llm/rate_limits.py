"""When a service may next be called. All the runs of a process that use one model share its limiter."""

import asyncio
import contextlib
import math
import re
import threading
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from functools import cache

_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


class RateLimiter:
    def __init__(self) -> None:
        self._lock = threading.Lock()  # An installed module's runs are on a thread of their own.
        self._free_at = 0.0

    @property
    def seconds_left(self) -> float:
        return self._free_at - time.monotonic()

    def delay(self, seconds: float) -> None:
        with self._lock:
            self._free_at = max(self._free_at, time.monotonic() + seconds)

    async def acquire(self, interval: float) -> None:
        """Return when a call may start, and keep the next one `interval` seconds behind it."""
        while True:
            with self._lock:
                if (wait := self.seconds_left) <= 0:
                    self._free_at = time.monotonic() + interval
                    return
            await asyncio.sleep(wait)


@cache
def limiter_for(url: str, model: str) -> RateLimiter:
    return RateLimiter()


def requested_delay(headers: Mapping[str, str], tokens_needed: int) -> float | None:
    """The seconds that a response asks us to wait, by `Retry-After` or by a rate limit that is used up."""
    if (milliseconds := _number(headers.get("retry-after-ms"))) is not None:
        return milliseconds / 1000
    if (seconds := _number(headers.get("retry-after"))) is not None:
        return seconds
    with contextlib.suppress(ValueError, OverflowError):
        if date := parsedate_tz(headers.get("retry-after", "")):
            now = parsedate_tz(headers.get("date", ""))  # The service's clock may differ from ours.
            return max(0.0, mktime_tz(date) - (mktime_tz(now) if now else time.time()))
    waits = [
        _duration(headers.get(f"x-ratelimit-reset-{thing}", ""))
        for thing, needed in (("requests", 1), ("tokens", tokens_needed))
        if (left := _number(headers.get(f"x-ratelimit-remaining-{thing}"))) is not None and left < needed
    ]
    return max(waits, default=0) or None


def _number(text: str | None) -> float | None:
    try:
        value = float(text or "")
    except ValueError:
        return None
    return value if math.isfinite(value) and value >= 0 else None


def _duration(text: str) -> float:
    """Such as `6m0s` or `20ms`, or bare seconds."""
    parts = re.findall(r"([0-9]{1,9}(?:\.[0-9]{1,9})?)(ms|s|m|h)", text)
    return _number(text) or sum(float(amount) * _UNITS[unit] for amount, unit in parts)
