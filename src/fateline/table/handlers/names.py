"""A guest's name, and the tables that show it."""

from msgspec.structs import replace

from fateline.table.calls import Call
from fateline.table.inputs import name_text
from fateline.table.live_table import LiveTable
from fateline.table.naming import is_among
from fateline.table.protocol.problems import refusal
from fateline.table.protocol.replies import Identity
from fateline.table.protocol.table import MemberChanged
from fateline.table.store.records import Change, Principal, TableRecord, changed
from fateline.table.store.store import Writer


async def rename(call: Call) -> Identity:
    principal = replace(call.principal, name=name_text(call.body.name))

    def work(writer: Writer) -> list[TableRecord]:
        tables = writer.tables_of(principal.id)
        if principal != call.principal and any(_clashes(table, principal) for table in tables):
            raise refusal("name_taken")
        _put_if_known(writer, principal)
        return tables

    tables = await _sync_all(call, await call.deps.store.write(work), principal)
    if principal != call.principal and any(_clashes(table, principal) for table in tables):  # Someone was quicker.
        await call.deps.store.write(lambda writer: _put_if_known(writer, call.principal))
        await _sync_all(call, tables, call.principal)
        raise refusal("name_taken")
    return Identity(principal.person, None)


async def sync_name(call: Call, live: LiveTable, principal: Principal) -> None:
    """Show the guest's name at the table, unless someone there has it."""

    def renaming(table: TableRecord, latest: Principal) -> Change | None:
        member = table.member(latest.id)
        if member is None or member.name == latest.name or table.closed or _clashes(table, latest):
            return None
        renamed = replace(member, name=latest.name)
        members = tuple(renamed if each is member else each for each in table.members)
        return changed(table, call.deps.now(), latest.person, MemberChanged("renamed", renamed), members=members)

    if renaming(live.record, principal):
        await live.edit(lambda writer, table: (renaming(table, writer.principal(principal.id) or principal), None))


async def _sync_all(call: Call, tables: list[TableRecord], principal: Principal) -> list[TableRecord]:
    synced = []
    for table in tables:
        async with call.live_tables.locked(table) as live:
            await sync_name(call, live, principal)
            synced.append(live.record)
    return synced


def _put_if_known(writer: Writer, principal: Principal) -> None:
    """A guest who has just been merged or erased is not brought back."""
    if writer.principal(principal.id) is None:
        raise refusal("guest_changed")
    writer.put_principal(principal)


def _clashes(table: TableRecord, principal: Principal) -> bool:
    return is_among(principal.name, table.names_beside(principal.id))
