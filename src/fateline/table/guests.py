"""Merging one guest into another, and erasing one. Each is the work of one transaction."""

from typing import Any

from msgspec.structs import replace

from fateline.table.access import may_act
from fateline.table.admissions import after_merge
from fateline.table.naming import numbered
from fateline.table.protocol.replies import Holder
from fateline.table.protocol.table import PAUSED, Member, MemberChanged, Person
from fateline.table.store.records import Change, Principal, TableRecord, changed
from fateline.table.store.store import Writer

ERASED = Person("erased", "Former guest")
_RANKS = ("spectator", "player", "owner")


def holds_anything(holder: Holder) -> bool:
    return bool(holder.games or holder.tables or holder.saves or holder.has_progress)


def merge(writer: Writer, old_id: str, new: Principal, now: str) -> None:
    """Everything of the guest `old_id` becomes the other's, even the ways to sign in."""
    writer.guests.transfer_sessions(old_id, new.id)
    for table_id in writer.guests.visited_tables(old_id):
        change = _with_guest_replaced(writer.locked(table_id), old_id, new, now)
        writer.apply(change)
        writer.guests.reattribute(change.after, old_id, new.id)
    writer.guests.transfer(old_id, new.id)


def erase(writer: Writer, guest_id: str, now: str, *, keeps_chat: bool = False) -> None:
    """Remove a guest and all that they own. Others' tables keep their entries, but not their name or words."""
    writer.guests.remove_sessions(guest_id)
    for table_id in writer.guests.visited_tables(guest_id):
        table = writer.locked(table_id)
        if table.owner.id == guest_id:
            writer.games.remove_table(table_id)
            continue
        if member := table.member(guest_id):
            members = tuple(each for each in table.members if each is not member)
            writer.apply(change := _with_members(table, members, now, None, MemberChanged("left", member)))
            table = change.after
        if not keeps_chat:
            writer.guests.anonymize(table, guest_id)
    writer.guests.remove(guest_id)


def _with_guest_replaced(table: TableRecord, old_id: str, new: Principal, now: str) -> Change:
    old, present = table.member(old_id), table.member(new.id)
    admissions = after_merge(table, old_id, new.id)
    if old is None:
        return changed(table, table.updated_at, None, admissions=admissions)
    if present is None:
        name = numbered(new.name, (each.name for each in table.members if each is not old))
        merged = Member(new.id, name, old.role, ())
        events = [MemberChanged("renamed", merged)]
    else:
        merged = replace(present, role=max(old.role, present.role, key=_RANKS.index))
        events = [MemberChanged("left", old), *([MemberChanged("role", merged)] if merged != present else [])]
    # The merged guest takes the earlier place, since the first is the owner's.
    members = tuple(dict.fromkeys(merged if each in (old, present) else each for each in table.members))
    return _with_members(table, members, now, Person(old.id, old.name), *events, admissions=admissions)


def _with_members(
    table: TableRecord,
    members: tuple[Member, ...],
    now: str,
    author: Person | None,
    *events: MemberChanged,
    **fields: Any,
) -> Change:
    """A closed table's log has ended, so it gets no entry."""
    is_driven = any(each.id == table.clock.driver_id and may_act(each) for each in members)
    fields |= {"members": members, "clock": table.clock if is_driven else PAUSED}
    return changed(table, now, author, *(() if table.closed else events), **fields)
