"""How session operations fail."""

import functools
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, ParamSpec, TypeVar

from fateline.core.errors import FatelineError
from fateline.core.reasons import CORE_PREFIX, CORE_REASONS, GameError
from fateline.core.results import Reason

P = ParamSpec("P")
T = TypeVar("T")


class SessionError(GameError):
    """An operation that failed. Switch on `code`; `operation` is the name of the method."""

    def __init__(self, operation: str, code: str, detail: str = "") -> None:
        super().__init__(code, detail)
        self.operation = operation
        self.args = (operation, code, detail)


class Conflict(FatelineError):
    """Raised by a storage adapter when another writer changed the record first, and for nothing else."""

    name = "SessionPersistenceConflict"


def is_conflict(error: Exception) -> bool:
    # By name, so that an adapter need not import this package, or this copy of it.
    return getattr(error, "name", None) == Conflict.name


async def call_storage(call: Callable[P, Awaitable[T]], *args: P.args, **kwargs: P.kwargs) -> T:
    """Call a storage adapter. Its exception becomes the cause of a `GameError`, where only operators see it."""
    try:
        return await call(*args, **kwargs)
    except Exception as error:
        if is_conflict(error):
            raise GameError("concurrent_modification") from error
        is_unknown = isinstance(error, GameError) and error.code == "outcome_unknown"
        raise GameError("outcome_unknown" if is_unknown else "storage_failure") from error


def may_have_landed(error: GameError) -> bool:
    """Of a write that `call_storage` failed. Only Fateline's own adapters say for certain that one did not."""
    is_unexplained = error.code == "storage_failure" and not isinstance(error.__cause__, FatelineError)
    return error.code == "outcome_unknown" or is_unexplained


def operation(method: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, Coroutine[Any, Any, T]]:
    """Turn each `GameError` that the method raises into a `SessionError` with the method's name."""

    @functools.wraps(method)
    async def named(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return await method(*args, **kwargs)
        except GameError as error:
            raise SessionError(method.__name__, error.code, error.detail) from error.__cause__

    return named


def warning(code: str) -> Reason:
    return Reason(code, CORE_PREFIX + code, CORE_REASONS[code])
