"""What a host may supply to `Sessions`, and the records that cross to its storage."""

import secrets
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import lru_cache
from typing import Protocol, TypeGuard, TypeVar, runtime_checkable

import msgspec

from fateline.core.campaign import Campaign

T = TypeVar("T")


class SessionRecord(msgspec.Struct, frozen=True, kw_only=True):
    """A session without its turns. `head` is the canonical state without the log."""

    session_id: str
    campaign_id: str
    campaign_version: str
    status: str
    kind_version: str
    head: str
    log_length: int
    last_turn: int
    """The position of the turn that the last action made; 0 before any."""
    revision: int
    attempts: int
    replay_compatible: bool
    sealed: bool
    audience: str
    profile_id: str | None
    created_at: str
    updated_at: str


class TurnRecord(msgspec.Struct, frozen=True):
    """Position 0 is a game's opening, and position n is log entry n - 1 with the text that it led to."""

    position: int
    data: str


class SaveRecord(msgspec.Struct, frozen=True, kw_only=True):
    save_id: str
    campaign_id: str
    campaign_version: str
    name: str | None
    saved_at: str
    saved_at_seq: int
    session_id: str | None
    """The session it was made from. For an imported one, None or the id of a log."""
    sealed: bool
    audience: str
    profile_id: str | None
    blob: str
    """The save envelope, whole or with its log stored apart."""


class ProfileRecord(msgspec.Struct, frozen=True):
    profile_id: str
    revision: int
    document: str


class Persistence(Protocol):
    """Durable sessions and saves. Store the text you are given, and return from a write only once it is durable."""

    async def get_session(self, session_id: str) -> SessionRecord | None: ...

    async def put_session(self, record: SessionRecord, turns: Sequence[TurnRecord], joined: object = None) -> None:
        """Replace the record and append the turns, all or nothing.

        Raise `Conflict` unless the stored revision is one below the record's, or the record's is 0 and none is stored.
        `joined` is what the host passed for its own writes to share this transaction, or None.
        """

    async def get_turns(self, session_id: str, start: int, stop: int) -> Sequence[TurnRecord]:
        """The turns from position `start` up to but not including `stop`, in order."""

    async def latest_sessions(self, profile_id: str) -> Sequence[SessionRecord]:
        """For each campaign, the profile's session with the greatest (`updated_at`, `session_id`). Any order."""

    async def get_save(self, save_id: str) -> SaveRecord | None: ...

    async def put_save(self, record: SaveRecord) -> None: ...

    async def list_saves(self, profile_id: str) -> Sequence[SaveRecord]:
        """All of that profile's saves and no other's, in any order. `blob` may be left empty."""

    async def delete_save(self, save_id: str, saved_at: str) -> bool:
        """Remove the save only while its stamp is `saved_at`, and say whether it was removed."""


class BranchingPersistence(Persistence, Protocol):
    """One in which a session can share the start of another's log. With any other, that is copied."""

    async def put_branch(self, record: SessionRecord, turns: Sequence[TurnRecord], log_id: str, shared: int) -> None:
        """Store a new session, whose first `shared` turns are those of a log. A session's log has its id."""


class LogKeepingPersistence(BranchingPersistence, Protocol):
    """One that keeps the turns of each save's `session_id` as long as the save, which then need not hold its log."""

    async def put_log(self, log_id: str, profile_id: str | None, turns: Sequence[TurnRecord]) -> None:
        """Store a log that belongs to no session."""

    async def put_save_on_log(self, record: SaveRecord) -> None:
        """`put_save`, but raise `Conflict` if its turns have been removed."""


# An adapter says what it shares in its own class. A subclass or a wrapper may encode or expire records in its own way.
def can_branch(persistence: Persistence) -> TypeGuard[BranchingPersistence]:
    return "sessions" in vars(type(persistence)).get("shares_logs_among", ())


def keeps_logs(persistence: Persistence) -> TypeGuard[LogKeepingPersistence]:
    return "saves" in vars(type(persistence)).get("shares_logs_among", ())


class ProfileStore(Protocol):
    async def get_profile(self, profile_id: str) -> ProfileRecord | None: ...

    async def put_profile(self, record: ProfileRecord) -> None:
        """Compare and swap: the revision rule and the `Conflict` are those of `put_session`."""


class Clock(Protocol):
    def now(self) -> str:
        """ISO 8601, in a form that sorts as text."""


class RecordIdSource(Protocol):
    """Ids must be unique within the store, and must not derive from a game."""

    def new_session_id(self) -> str: ...

    def new_save_id(self) -> str: ...


class Channel(Protocol):
    """Says which epoch a session should be on. It is asked after an action, and on resume, load and branch."""

    async def version_for(self, campaign_id: str, session_id: str, current_version: str, bucket_key: str) -> str | None:
        """A version that the engine's content holds, or None to stay. If it raises, the session stays.

        `bucket_key` is what experiments spread players by: the session's profile id, or else its seed.
        """


@runtime_checkable
class OfferingChannel(Channel, Protocol):
    """A channel that also says where new sessions start, as an archive does."""

    async def offered_to(self, bucket_key: str | None) -> Mapping[str, Campaign]:
        """The epoch of each campaign for that player, in catalog order. None stands for one who is in no experiment."""

    def assignments(self, campaign_id: str, version: str, bucket_key: str) -> Mapping[str, str]:
        """The variants that led this player to that epoch, to be stamped on records."""


class Executor(Protocol):
    """Runs a long resolution. `asyncio.to_thread` is one."""

    def __call__(self, work: Callable[[], T], /) -> Awaitable[T]: ...


class SystemClock:
    def now(self) -> str:
        microseconds = str(time.time_ns() // 1000)
        return f"{_second(microseconds[:-6])}.{microseconds[-6:]}Z"


@lru_cache(maxsize=1)
def _second(since_epoch: str) -> str:
    # Formatting a date would be a tenth of the cost of a move.
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(int(since_epoch)))


class RandomRecordIds:
    def new_session_id(self) -> str:
        return secrets.token_hex(16)

    def new_save_id(self) -> str:
        return secrets.token_hex(16)


async def run_inline(work: Callable[[], T], /) -> T:
    return work()
