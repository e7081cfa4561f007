"""The parts of the store's interface that concern a guest as a whole, and their games.

Both are reached through a `Reader` or a `Writer`. Only a writer's may be asked to change anything.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from fateline.core.results import Status
from fateline.table.protocol.replies import Holder, Usage
from fateline.table.store.records import Credential, TableRecord

OPERATOR_ID = "game-host"
"""The principal who owns the game host's tables. It is no guest, and has no quota."""


class StoredGame(NamedTuple):
    session_id: str
    campaign_id: str
    revision: int
    status: Status
    log_length: int
    sealed: bool
    created_at: str
    updated_at: str
    table_id: str | None


class Guests(Protocol):
    def lock(self) -> None:
        """Wait for every other transaction that signs a guest in, merges, erases or prunes."""

    def usage(self, guest_id: str) -> Usage | None: ...

    def holder(self, guest_id: str) -> Holder | None: ...

    def credential(self, digest: str) -> Credential | None: ...

    def digests_of(self, guest_id: str) -> Sequence[str]:
        """Those of all their credentials."""

    def keep_newest_cookies(self, guest_id: str, count: int) -> None: ...

    def link_credential(self, digest: str, leader: str) -> None:
        """Have a credential end when the credential `leader` does."""

    def end_other_credentials(self, guest_id: str, digest: str) -> Sequence[str]:
        """All but this one and those that are linked with it. Returns their digests."""

    def key_owner(self, digest: str) -> str | None: ...

    def key_salt(self, guest_id: str) -> bytes | None:
        """That of the recovery key that the guest is shown."""

    def replace_keys(self, guest_id: str, digest: str, salt: bytes) -> None: ...

    def grant_attempt(self, grant_id: str) -> str | None:
        """The digest of the attempt that spent a grant, which is empty if it named none. None if it is unspent."""

    def spend_grant(self, grant_id: str, expires_at: float, attempt: str) -> None: ...

    def void_grants(self, guest_id: str, until: int) -> None:
        """Spend, beyond any attempt's repeating, all their grants that are dated that second or earlier."""

    def grants_void_until(self, guest_id: str) -> int:
        """It is 0 if none is void."""

    def visited_tables(self, guest_id: str) -> Sequence[str]:
        """Every table, open or closed, at which the guest has ever been a member, in the order to lock them in."""

    def reattribute(self, table: TableRecord, old_id: str, new_id: str) -> None:
        """Make one guest's part of a table's log another's, and give its last snapshot the members of `table`."""

    def anonymize(self, table: TableRecord, guest_id: str) -> None:
        """Take a guest's name and chat out of a table's log, and give its last snapshot the members of `table`."""

    def transfer_sessions(self, old_id: str, new_id: str) -> None:
        """With the saves and the progress. Like a move, a transaction takes sessions before it locks a table."""

    def transfer(self, old_id: str, new_id: str) -> None:
        """Give a guest's credentials, keys and charges to another, and remove the first."""

    def remove_sessions(self, guest_id: str) -> None:
        """With the saves and the progress."""

    def remove(self, guest_id: str) -> None:
        """With their credentials, keys and charges."""


class Games(Protocol):
    """A game is a session that has not been superseded, as one is by going back at its table."""

    def page(self, guest_id: str, before: tuple[str, str] | None, limit: int) -> Sequence[StoredGame]:
        """The last played first. `before` is an `updated_at` and a session's id."""

    def remove(self, guest_id: str, session_id: str) -> None:
        """With the sessions that it superseded, and the tables that show any of them."""

    def make_room(self, guest_id: str) -> bool:
        """Remove one of a guest's superseded sessions, or else their unused turns. Returns whether there was any."""

    def remove_table(self, table_id: str) -> None:
        """With its log, invitations, seats and AI players."""
