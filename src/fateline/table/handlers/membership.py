"""Invitations, roles, AI seats and settings, and closing a table."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, TypeVar

from msgspec.structs import replace

from fateline.table.access import may_act
from fateline.table.calls import Call
from fateline.table.dependencies import Dependencies
from fateline.table.handlers.lobby import summary
from fateline.table.inputs import name_text
from fateline.table.protocol.problems import refusal
from fateline.table.protocol.replies import Done, Identity, Invite, Invites, IssuedInvite, Seat, TableSummary
from fateline.table.protocol.table import PAUSED, Closed, Member, MemberChanged, Person, Settings, SettingsChanged
from fateline.table.store.records import Change, Credential, InviteRecord, Principal, TableRecord, changed
from fateline.table.store.store import Writer
from fateline.table.timing import iso
from fateline.table.tokens import digest_of, new_id, new_token

T = TypeVar("T")
How = Literal["joined", "left", "removed", "role"]
MOST_INVITES, MOST_SEATS = 100, 8


async def invite(call: Call) -> IssuedInvite:
    asked, code, now = call.body, new_token(), call.deps.timing.time()
    terms = asked.role, asked.uses, now + asked.expires_in_seconds
    record = InviteRecord(digest_of(code), new_id(), call.table.table_id, *terms)

    def work(writer: Writer, table: TableRecord) -> tuple[None, None]:
        if len(writer.invites(table.table_id, now)) >= MOST_INVITES:
            raise refusal("table_full", "Withdraw some invitations first.")
        writer.put_invite(record)
        return None, None

    await _edit(call, work)
    return IssuedInvite(record.id, record.role, record.uses_left, iso(record.expires_at), code, f"/#invite={code}")


async def list_invites(call: Call) -> Invites:
    found = await call.deps.store.read(lambda reader: reader.invites(call.table.table_id, call.deps.timing.time()))
    return Invites(tuple(Invite(each.id, each.role, each.uses_left, iso(each.expires_at)) for each in found))


async def revoke_invite(call: Call) -> Done:
    if not await _edit(call, lambda writer, table: (None, writer.delete_invite(table.table_id, call.params["invite"]))):
        raise refusal("not_found")
    return Done()


async def accept_invite(call: Call) -> TableSummary:
    digest, me = digest_of(call.body.code), call.principal

    def work(writer: Writer, table: TableRecord) -> tuple[Change | None, None]:
        if table.member(me.id):
            return None, None
        found = writer.invite(digest)
        if found is None or table.closed or found.uses_left < 1 or found.expires_at <= call.deps.timing.time():
            raise refusal("invalid_invite")
        writer.put_invite(replace(found, uses_left=found.uses_left - 1))
        return _joined(call.deps, table, me.person, Member(me.id, me.name, found.role, ())), None

    known = await call.deps.store.read(lambda reader: (found := reader.invite(digest)) and reader.table(found.table_id))
    if not known:
        raise refusal("invalid_invite")
    async with call.live_tables.locked(known) as live:
        await live.edit(work)
        return summary(call, live.record)


async def issue_ai_token(call: Call) -> Identity:
    return await _edit(call, adding_ai(call.deps, call.body.name, call.author))


def adding_ai(
    deps: Dependencies, name: str, by: Person | None
) -> Callable[[Writer, TableRecord], tuple[Change, Identity]]:
    def work(writer: Writer, table: TableRecord) -> tuple[Change, Identity]:
        if table.closed:
            raise refusal("table_closed")
        ai, token = Principal(new_id(), name_text(name), table.table_id), new_token()
        writer.put_principal(ai)
        writer.put_credential(Credential(digest_of(token), ai, None))
        return _joined(deps, table, by, Member(ai.id, ai.name, "ai", ())), Identity(ai.person, token)

    return work


async def set_role(call: Call) -> Member:
    def work(_: Writer, table: TableRecord) -> tuple[Change | None, Member]:
        member = _named_member(call, table)
        if member.role in ("owner", "ai"):
            raise refusal("fixed_role")
        after = replace(member, role=call.body.role)
        return None if after == member else _member_changed(call, table, "role", after), after

    return await _edit(call, work)


async def remove_member(call: Call) -> Done:
    def work(writer: Writer, table: TableRecord) -> tuple[Change, Done]:
        member = _named_member(call, table)
        if member.role == "owner":
            raise refusal("fixed_role", "The owner can close the table instead.")
        _end_seats(call, writer, [member])
        how: How = "left" if member.id == call.principal.id else "removed"
        return _member_changed(call, table, how, replace(member, runs=()), stays=False), Done()

    return await _edit(call, work)


async def get_seat(call: Call) -> Seat:
    seat = await call.deps.store.read(lambda reader: reader.seat(call.table.table_id, call.params["run"]))
    if seat is None:
        raise refusal("not_found")
    _require_own(call, seat)
    return seat


async def take_seat(call: Call) -> Seat:
    run = call.params["run"]
    if call.principal.table_id is None:
        raise refusal("forbidden", "Only an AI player's token takes a seat.")

    def work(writer: Writer, table: TableRecord) -> tuple[Change | None, Seat]:
        if seat := writer.seat(table.table_id, run):
            _require_own(call, seat)
            if seat.ended_at is not None:
                raise refusal("seat_ended")
            return None, seat
        member = call.member_at(table)
        call.check(table)
        if len(member.runs) >= MOST_SEATS:
            raise refusal("table_full", "End one of this player's seats first.")
        writer.put_seat(seat := Seat(table.table_id, run, member.id, call.deps.now(), None))
        return _member_changed(call, table, "role", replace(member, runs=(*member.runs, run))), seat

    async with call.locked_table() as live:
        return await live.edit(work)


async def end_seat(call: Call) -> Seat:
    run, claimant = call.params["run"], call.principal.table_id and call.principal.id

    def work(writer: Writer, table: TableRecord) -> tuple[Change | None, Seat]:
        seat = writer.seat(table.table_id, run) or Seat(table.table_id, run, claimant, None, None)
        _require_own(call, seat)
        if seat.ended_at is not None:
            return None, seat
        writer.put_seat(seat := replace(seat, ended_at=call.deps.now()))
        member = table.member(seat.member_id or "")
        if member is None or run not in member.runs:
            return None, seat
        left = tuple(each for each in member.runs if each != run)
        return _member_changed(call, table, "role", replace(member, runs=left)), seat

    async with call.locked_table() as live:
        return await live.edit(work)


async def change_settings(call: Call) -> Done:
    def work(_: Writer, table: TableRecord) -> tuple[Change | None, Done]:
        asked, old = call.body, table.settings
        new = Settings(
            old.allow_preview if asked.allow_preview is None else asked.allow_preview,
            old.debug_for_players if asked.debug_for_players is None else asked.debug_for_players,
        )
        change = changed(table, call.deps.now(), call.author, SettingsChanged(new), settings=new)
        return None if new == old else change, Done()

    return await _edit(call, work)


async def close_table(call: Call) -> Done:
    def work(writer: Writer, table: TableRecord) -> tuple[Change | None, bool]:
        if table.closed or table.stamp != shown.stamp:
            return None, table.closed
        _end_seats(call, writer, table.members)
        members = tuple(replace(member, runs=()) for member in table.members)
        last: dict[str, Any] = {"members": members, "clock": PAUSED, "closed": True}
        change = changed(table, call.deps.now(), call.author, Closed(), **last)
        writer.keep_last_snapshot(replace(shown, stamp=change.after.stamp, **last))
        return change, True

    async with call.locked_table() as live:
        while True:
            shown = await live.snapshot(call.locale)
            if await live.edit(work):
                return Done()


async def _edit(call: Call, work: Callable[[Writer, TableRecord], tuple[Change | None, T]]) -> T:
    def checked(writer: Writer, table: TableRecord) -> tuple[Change | None, T]:
        call.check(table)
        return work(writer, table)

    async with call.locked_table() as live:
        return await live.edit(checked)


def _joined(deps: Dependencies, table: TableRecord, by: Person | None, member: Member) -> Change:
    if len(table.members) >= deps.limits.members:
        raise refusal("table_full")
    return changed(table, deps.now(), by, MemberChanged("joined", member), members=(*table.members, member))


def _member_changed(call: Call, table: TableRecord, how: How, member: Member, *, stays: bool = True) -> Change:
    members = tuple(member if each.id == member.id else each for each in table.members if stays or each.id != member.id)
    stops = table.clock.driver_id == member.id and not (stays and may_act(member))
    event, clock = MemberChanged(how, member), PAUSED if stops else table.clock
    return changed(table, call.deps.now(), call.author, event, members=members, clock=clock)


def _named_member(call: Call, table: TableRecord) -> Member:
    member = table.member(call.params["member"])
    if member is None:
        raise refusal("not_found")
    return member


def _require_own(call: Call, seat: Seat) -> None:
    if call.principal.table_id is not None and seat.member_id not in (None, call.principal.id):
        raise refusal("seat_taken")


def _end_seats(call: Call, writer: Writer, members: Iterable[Member]) -> None:
    for run in (run for member in members for run in member.runs):
        if seat := writer.seat(call.table.table_id, run):
            writer.put_seat(replace(seat, ended_at=call.deps.now()))
