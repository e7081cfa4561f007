"""The browser's key-value database, and a buffer over it that lets play go on when it is full or disabled."""

import asyncio
from bisect import bisect_left, insort
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Literal, Protocol

from fateline.core.errors import FatelineError

TextsByKey = Mapping[str, str | None]
"""None stands for no record."""

Trouble = Literal["full", "unavailable"]


class Records(Protocol):
    """Keys are ASCII. Any call may raise `RecordsError`."""

    async def read(self, start: str, stop: str) -> Mapping[str, str]:
        """The records from the key `start` up to but not including `stop`, in order."""

    async def commit(self, expected: TextsByKey, changes: TextsByKey) -> bool:
        """Make all the changes if every key of `expected` holds just that, or else none. Returns whether it did."""


class RecordsError(FatelineError):
    def __init__(self, trouble: Trouble) -> None:
        super().__init__(trouble)
        self.trouble = trouble


async def text_at(records: Records, key: str) -> str | None:
    return (await records.read(key, key + "\0")).get(key)


async def texts_under(records: Records, prefix: str) -> Mapping[str, str]:
    return await records.read(prefix, prefix + "\x7f")


class BufferedRecords:
    """Records whose commits never fail. What `durable` refuses waits in memory, with all that follows, until `retry`.

    `report` is told whenever `trouble` changes. With no `durable`, nothing outlasts the page.
    """

    def __init__(self, durable: Records | None, report: Callable[[Trouble | None], object]) -> None:
        self.trouble: Trouble | None = None
        self._durable = durable
        self._report = report
        self._waiting: dict[str, str | None] = {}
        self._waiting_keys: list[str] = []
        self._expected: dict[str, str | None] = {}
        """What `durable` must still hold for the waiting changes to apply."""
        self._unconditional: set[str] = set()
        """The waiting keys that were written whatever `durable` holds, as a save is."""
        self._committing = asyncio.Lock()
        if durable is None:
            self._set_trouble("unavailable")

    async def read(self, start: str, stop: str) -> Mapping[str, str]:
        keys = self._waiting_keys[bisect_left(self._waiting_keys, start) : bisect_left(self._waiting_keys, stop)]
        waiting = {key: self._waiting[key] for key in keys}
        stored = await self._durable.read(start, stop) if self._durable else {}
        if not waiting:
            return stored
        return {key: text for key, text in sorted({**stored, **waiting}.items()) if text is not None}

    async def commit(self, expected: TextsByKey, changes: TextsByKey) -> bool:
        async with self._committing:
            if self._durable and not self._waiting:
                try:
                    return await self._durable.commit(expected, changes)
                except RecordsError as error:
                    self._set_trouble(error.trouble)
            for key, text in expected.items():
                with suppress(RecordsError):  # What can't be read now is checked by `retry`.
                    if await text_at(self, key) != text:
                        return False
            self._expected |= {key: text for key, text in expected.items() if key not in self._waiting}
            for key in changes.keys() - self._waiting.keys():
                insort(self._waiting_keys, key)
            self._waiting.update(changes)
            if not expected:
                self._unconditional.update(changes)
            return True

    async def retry(self) -> None:
        """Store what is waiting, all at once. If another tab has played since, its game stands and our saves stay."""
        async with self._committing:
            if self._durable is None or self.trouble is None:
                return
            try:
                if not await self._durable.commit(self._expected, self._waiting):
                    await self._durable.commit({}, {key: self._waiting[key] for key in self._unconditional})
            except RecordsError as error:
                self._set_trouble(error.trouble)
            else:
                self._waiting, self._waiting_keys, self._expected, self._unconditional = {}, [], {}, set()
                self._set_trouble(None)

    def _set_trouble(self, trouble: Trouble | None) -> None:
        if trouble != self.trouble:
            self.trouble = trouble
            self._report(trouble)
