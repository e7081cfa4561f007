"""How much of the processor each guest has used lately, and what that entitles them to."""

import math
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass

HALF_LIFE = 1.0
LIGHT_SECONDS = 0.07
"""A guest whose fading total is under this, as at a steady 5% of a core, is never held back."""
LOOP_SHARE = 0.3
"""Of the event loop, for one guest while others are about. A resort of 500 guests needs about 0.2."""
FREE_DEBT, MOST_DEBT = 0.6, 1.0
"""A burst, such as opening a large world, costs no wait, and no wait is much over a second."""
PATIENCE_EARNED, MOST_PATIENCE = 2.0, 0.1
"""Each second of work earns two of being held back, so under constant traffic heavy work still has a third."""
ACTIVE_SECONDS = 60
"""An open page pings more often than this, so someone who is only reading counts as being about."""


@dataclass(slots=True, eq=False)
class Account:
    """A guest with their AI players, or the unidentified requests from one address."""

    key: str
    seen_at: float
    settled_at: float
    used: float = 0.0
    """CPU seconds, fading."""
    debt: float = 0.0
    """CPU seconds that could not be paused, less the share that time has paid off."""
    patience: float = MOST_PATIENCE
    """How much longer its work may be held back. It runs down while `is_held`."""
    is_held: bool = False
    requests: int = 0
    """Running or waiting."""
    table_id: str | None = None
    """Where its latest request was made."""
    is_at_home: bool = False
    """Whether that request was the owner's, or a tick. Those are not delayed for the sake of the table's members."""

    def charge(self, seconds: float, unpausable: float) -> None:
        self.used += seconds
        self.debt += unpausable
        self.patience += PATIENCE_EARNED * seconds

    def settle(self, now: float) -> None:
        passed, self.settled_at = now - self.settled_at, now
        self.used *= 0.5 ** (passed / HALF_LIFE)
        self.debt = min(max(0.0, self.debt - passed * LOOP_SHARE), MOST_DEBT)
        self.patience = max(0.0, min(self.patience, MOST_PATIENCE) - passed * self.is_held)

    def is_far_above(self, other: "Account") -> bool:
        return self.used > LIGHT_SECONDS and self.used > 2 * other.used

    def rest(self) -> float:
        """Seconds until its debt is small enough for another request, or it is light again."""
        fading = HALF_LIFE * math.log2(max(1.0, self.used / LIGHT_SECONDS))
        return min((self.debt - FREE_DEBT) / LOOP_SHARE, fading)


class Accounts:
    """The accounts that have been used lately, the latest last."""

    def __init__(self) -> None:
        self._accounts: OrderedDict[str, Account] = OrderedDict()

    def open(self, key: str, now: float) -> Account:
        if account := self._accounts.get(key):
            self._accounts.move_to_end(key)
            account.seen_at = now
            account.settle(now)
            return account
        for _ in range(min(2, len(self._accounts))):  # More than are added, so that idle ones do not pile up.
            old_key, oldest = next(iter(self._accounts.items()))
            if oldest.requests:
                self.open(old_key, now)
            elif now - oldest.seen_at > ACTIVE_SECONDS:
                del self._accounts[old_key]
        account = self._accounts[key] = Account(key, now, now)
        return account

    def active(self, now: float) -> Iterator[Account]:
        for account in reversed(self._accounts.values()):
            if now - account.seen_at > ACTIVE_SECONDS:
                return
            yield account
