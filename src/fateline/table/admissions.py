"""What an invitation is worth to a guest: one that predates their demotion or removal does not undo it."""

from collections.abc import Sequence

from msgspec.structs import replace

from fateline.table.protocol.values import GuestRole
from fateline.table.store.records import Admission, InviteRecord, TableRecord
from fateline.table.tokens import new_id


def new_invite_id(table: TableRecord) -> str:
    """It begins with the table's `seq`, which orders it among demotions and removals as no process's clock could."""
    return f"{table.seq}.{new_id()}"


def role_given(table: TableRecord, guest_id: str, invite: InviteRecord) -> GuestRole | None:
    known, made_at = admission_of(table, guest_id), _made_at(invite)
    if made_at < known.removed_at:
        return None
    return "spectator" if made_at < known.demoted_at else invite.role


def admission_of(table: TableRecord, guest_id: str) -> Admission:
    """An earlier release kept none, so a spectator without one may have been demoted after any of its invitations."""
    member = table.member(guest_id)
    unknown = Admission(guest_id, demoted_at=1 if member and member.role == "spectator" else 0)
    return next((each for each in table.admissions if each.guest_id == guest_id), unknown)


def may_have_come_by(known: Admission, invite: InviteRecord) -> bool:
    """An earlier release did not note which of its invitations a guest came by."""
    return invite.id == known.invite_id if known.invite_id else "." not in invite.id


def with_admission(table: TableRecord, new: Admission, usable: Sequence[InviteRecord]) -> tuple[Admission, ...]:
    """Those who have gone are forgotten once no `usable` invitation predates their demotion or removal."""
    oldest = min(map(_made_at, usable), default=table.seq)
    others = (each for each in table.admissions if each.guest_id != new.guest_id)
    return *(
        each for each in others if table.member(each.guest_id) or oldest < max(each.demoted_at, each.removed_at)
    ), new


def after_merge(table: TableRecord, old_id: str, new_id: str) -> tuple[Admission, ...]:
    """The table's admissions once one guest has become part of another."""
    old, new = admission_of(table, old_id), admission_of(table, new_id)
    if old not in table.admissions:
        return table.admissions
    merged = replace(
        new,
        invite_id=new.invite_id or old.invite_id,
        demoted_at=max(old.demoted_at, new.demoted_at),
        removed_at=max(old.removed_at, new.removed_at),
    )
    return *(each for each in table.admissions if each not in (old, new)), merged


def _made_at(invite: InviteRecord) -> int:
    """An earlier release's ids have no `seq`, and predate every demotion and removal on record."""
    seq, dot, _ = invite.id.partition(".")
    return int(seq) if dot else 0
