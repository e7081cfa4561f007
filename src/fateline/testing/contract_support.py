"""What the rules of the storage contract share."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec

from fateline.core.errors import FatelineError
from fateline.sessions.errors import Conflict, is_conflict

S = TypeVar("S")
Outage = Callable[[], AbstractContextManager[object]]

AWKWARD_JSON = '{"z":1.0,"a":[1e+21,9007199254740993,"\\u0000\\\\","é e\u0301 🎲 \u2028 \'%s; --"], "a":{}}\r\n '
"""Changed by anything that parses, sorts, trims, normalises or re-encodes it."""

LONG_JSON = '{"text":"' + "long ago " * 40_000 + '"}'


class RuleViolation(FatelineError):
    """An adapter broke one rule. The message says what was seen, and its likely cause."""


@dataclass(frozen=True)
class StoreUnderTest(Generic[S]):
    store: S
    second: S
    outage: Outage | None

    def racers(self) -> Sequence[S]:
        return [self.store, self.second] * 4


def new_id() -> str:
    return f"contract-{secrets.token_hex(8)}"


def lookalikes(key: str) -> list[str]:
    """Other keys, which a careless comparison takes for this one."""
    return [key.upper(), key + " ", key + "x", key[:-1], key[:-1] + "_", key[:-1] + "%", key.replace("o", "ö")]


def require(holds: bool, violation: str) -> None:
    if not holds:
        raise RuleViolation(violation)


def require_same(found: object, written: msgspec.Struct, if_missing: str) -> None:
    require(found is not None, if_missing)
    for name, value in msgspec.structs.asdict(written).items():
        read = getattr(found, name)
        require(
            read == value and type(read) is type(value),
            f"`{name}` was written as {value!r:.100} and read as {read!r:.100}. Store exactly what you are given: "
            "keep JSON and timestamps as text, and add nothing to them.",
        )


async def conflicts(write: Awaitable[None]) -> bool:
    """Whether a write that may lose to another was refused. Any other failure is a violation."""
    try:
        await write
    except Exception as error:
        require(
            is_conflict(error),
            f"a lost update raised {error!r:.200}, which reaches players as storage_failure. Raise `Conflict`, or an "
            f'exception whose `name` is "{Conflict.name}".',
        )
        return True
    return False


async def only_winner(writes: Sequence[Awaitable[None]]) -> int:
    """Race writes of one revision, and give the index of the one that was accepted."""
    outcomes = await asyncio.gather(*map(conflicts, writes), return_exceptions=True)
    for outcome in outcomes:
        if isinstance(outcome, BaseException):
            raise outcome
    require(
        outcomes.count(False) == 1,
        f"{outcomes.count(False)} of {len(writes)} racing writes of one revision were accepted. Compare and write in "
        "one atomic step, such as UPDATE ... WHERE revision = ?.",
    )
    return outcomes.index(False)


async def require_plain_failure(write: Awaitable[object]) -> None:
    try:
        await write
    except Exception as error:
        require(not is_conflict(error), "an outage was raised as a conflict. Only a lost update is one.")
    else:
        raise RuleViolation(
            "a write returned during an outage. Return only once it is durable, and let failures be raised."
        )
