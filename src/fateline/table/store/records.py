"""The stored records, and `changed`, which makes every change to a table and its log."""

from typing import Any

from msgspec.structs import replace

from fateline.table.protocol.replies import Outcome
from fateline.table.protocol.table import Acted, AnyEvent, Clock, Entry, Member, Person, Said, SessionChanged, Settings
from fateline.table.protocol.values import GuestRole, Wire


class Principal(Wire, frozen=True):
    """A guest, whose id is also their profile's, or an AI, which belongs to the one table `table_id`."""

    id: str
    name: str
    table_id: str | None = None

    @property
    def person(self) -> Person:
        return Person(self.id, self.name)


class Credential(Wire, frozen=True):
    """A cookie or a bearer token, known only by its digest. Times here are seconds since 1970."""

    digest: str
    principal: Principal
    expires_at: float | None

    def is_valid_at(self, now: float) -> bool:
        return self.expires_at is None or now < self.expires_at


class InviteRecord(Wire, frozen=True):
    digest: str
    id: str
    table_id: str
    role: GuestRole
    uses_left: int
    expires_at: float


class Admission(Wire, frozen=True):
    """The invitation that a guest last came by, and the `seq` of their last demotion and removal, or 0."""

    guest_id: str
    invite_id: str | None = None
    demoted_at: int = 0
    removed_at: int = 0


class TableRecord(Wire, frozen=True, kw_only=True):
    """`session_revision` is the revision of the session that the table's scene shows.

    If the latest moves were independent actions, `independent_since` is the `scene_seq` that the first was played on.
    AI players wait until `ai_held_until`, in seconds since 1970.
    """

    table_id: str
    seq: int
    scene_seq: int
    stamp: int
    session_id: str
    session_revision: int
    campaign_id: str
    kind_id: str
    ended: bool
    closed: bool
    members: tuple[Member, ...]
    settings: Settings
    clock: Clock
    updated_at: str
    independent_since: int | None = None
    ai_held_until: float = 0
    admissions: tuple[Admission, ...] = ()

    @property
    def version(self) -> int:
        """Rises with every change. Chat raises only `seq`, and a tick only `stamp`."""
        return self.seq + self.stamp

    @property
    def owner(self) -> Member:
        return self.members[0]

    def member(self, member_id: str) -> Member | None:
        for member in self.members:
            if member.id == member_id:
                return member
        return None

    def names_beside(self, member_id: str) -> list[str]:
        return [member.name for member in self.members if member.id != member_id]


class Receipt(Wire, frozen=True):
    """Kept to answer a repeated request. `fingerprint` is a hash of its content. Only an action has an outcome."""

    member_id: str
    client_id: str
    fingerprint: str
    outcome: Outcome | None = None


class Change(Wire, frozen=True):
    """A table before and after, and the entries between. The receipt belongs to the first entry."""

    before: TableRecord
    after: TableRecord
    entries: tuple[Entry, ...]
    receipt: Receipt | None


def changed(
    table: TableRecord, at: str, author: Person | None, *events: AnyEvent, receipt: Receipt | None = None, **fields: Any
) -> Change:
    """The change that logs `events`, sets `fields` and advances the table's counters."""
    entries = tuple(Entry(seq, at, author, event) for seq, event in enumerate(events, table.seq + 1))
    scene_seq = table.scene_seq
    for entry in entries:
        if isinstance(entry.event, Acted | SessionChanged):
            scene_seq = entry.seq
    if scene_seq != table.scene_seq:
        fields = {"independent_since": None, "ai_held_until": 0} | fields
    is_chat = len(events) == 1 and isinstance(events[0], Said)
    counters = {"seq": table.seq + len(entries), "scene_seq": scene_seq, "stamp": table.stamp + (not is_chat)}
    return Change(table, replace(table, updated_at=at, **counters, **fields), entries, receipt)
