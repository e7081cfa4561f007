"""Checks that a storage adapter keeps the promises `Sessions` relies on. They need no test framework.

The checks write records under new random ids and leave them there, so give them a scratch database.
"""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TypeVar

from fateline.core.errors import FatelineError
from fateline.sessions.ports import Persistence, ProfileStore
from fateline.testing.contract_persistence import PERSISTENCE_RULES
from fateline.testing.contract_profiles import PROFILE_RULES
from fateline.testing.contract_support import Outage, RuleViolation, StoreUnderTest

S = TypeVar("S")


class ContractError(FatelineError, AssertionError):
    """`violations` maps the name of each rule that the adapter broke to what was seen and its likely cause."""

    def __init__(self, violations: Mapping[str, str]) -> None:
        super().__init__(dict(violations))
        self.violations = dict(violations)

    def __str__(self) -> str:
        lines = [f"  {rule}: {seen}" for rule, seen in self.violations.items()]
        return "\n".join(["The adapter breaks the storage contract.", *lines])


async def check_persistence(
    store: Persistence, *, second: Persistence | None = None, outage: Outage | None = None
) -> None:
    """Raise `ContractError` naming every rule that the adapter breaks.

    `second` is another adapter over the same storage, as another process would have. With it, the checks read through
    one what they wrote through the other, and race the two. `outage` makes a context manager inside which writes
    cannot succeed. With it, they check that a failure is raised, and not as a conflict.
    """
    await _check(PERSISTENCE_RULES, StoreUnderTest(store, store if second is None else second, outage))


async def check_profile_store(
    store: ProfileStore, *, second: ProfileStore | None = None, outage: Outage | None = None
) -> None:
    """What `check_persistence` is to `Persistence`."""
    await _check(PROFILE_RULES, StoreUnderTest(store, store if second is None else second, outage))


async def _check(rules: Sequence[Callable[[StoreUnderTest[S]], Awaitable[None]]], subject: StoreUnderTest[S]) -> None:
    violations = {}
    first_error = None
    for rule in rules:
        try:
            await rule(subject)
        except RuleViolation as violation:
            violations[rule.__name__] = str(violation)
        except Exception as error:
            violations[rule.__name__] = f"a call that should succeed raised {error!r:.300}"
            first_error = first_error or error
    if violations:
        raise ContractError(violations) from first_error
