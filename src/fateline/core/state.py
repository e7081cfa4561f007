"""A game's state, with the fields that all kinds share, and its log."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, TypeAlias

import msgspec

from fateline.core.decoding import StrictModel
from fateline.core.errors import FatelineError
from fateline.core.results import Params, Status


class ActionEntry(StrictModel, frozen=True):
    seq: int
    action_id: str
    params: Params | None = None


class EpochEntry(StrictModel, frozen=True):
    """A move to other content: an adoption, which replays, or a migration, which does not."""

    seq: int
    system: Literal["content", "migration"]
    from_: str = msgspec.field(name="from")
    to: str
    derived: dict[str, Any] | None = None
    """What the adoption worked out, as a patch to the state that `Rules.carry` gives. It holds hidden values."""


LogEntry: TypeAlias = ActionEntry | EpochEntry


def entry_from(data: Any) -> LogEntry:
    """Raises `msgspec.ValidationError`."""
    if isinstance(data, dict) and "system" in data:
        return msgspec.convert(data, EpochEntry)
    return msgspec.convert(data, ActionEntry)


class UnreadLog(FatelineError, LookupError):
    """A log was read whose start is still in storage. Whoever holds the storage can fetch it and try again."""


class Log:
    """An immutable list that shares all but its last entry with the log before it, so appending costs nothing.

    `Log(n)` stands for `n` entries that are still in storage. It can be appended to but not read.
    """

    __slots__ = ("last", "length", "previous")

    def __init__(self, length: int = 0, last: LogEntry | None = None, previous: "Log | None" = None) -> None:
        self.length = length
        self.last = last
        self.previous = previous

    @classmethod
    def of(cls, entries: Iterable[LogEntry], unread: int = 0) -> "Log":
        log = cls(unread)
        for entry in entries:
            log = cls(log.length + 1, entry, log)
        return log

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[LogEntry]:
        entries, unread = self.in_memory()
        if unread:
            raise UnreadLog("the start of this log is still in storage")
        return iter(entries)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Log) and self.in_memory() == other.in_memory()

    def __hash__(self) -> int:
        return self.length

    def __reduce__(self) -> tuple[Any, ...]:
        # Flat, because pickling link by link would overflow the stack in a long game.
        return Log.of, self.in_memory()

    def __repr__(self) -> str:
        return f"<Log of {self.length}>"

    def in_memory(self) -> tuple[list[LogEntry], int]:
        """The entries that can be read, and how many before them are still in storage."""
        entries, log = [], self
        while log.last is not None and log.previous is not None:
            entries.append(log.last)
            log = log.previous
        entries.reverse()
        return entries, log.length


class GameState(msgspec.Struct, frozen=True):
    """A game at one moment. It stays valid after later moves. It holds hidden values: never send it to a client."""

    game_id: str
    kind_id: str
    campaign_id: str
    campaign_version: str
    seed: str
    status: Status
    kind_state: Any
    log: Log
    format_version: int = 1
    """2 once the log holds a move to other content."""
