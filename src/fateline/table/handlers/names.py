"""A guest's name, and the tables that show it."""

from msgspec.structs import replace

from fateline.table.calls import Call
from fateline.table.handlers.signing_in import LISTED_TABLES
from fateline.table.inputs import name_text
from fateline.table.live_table import LiveTable
from fateline.table.protocol.replies import Identity
from fateline.table.protocol.table import MemberChanged
from fateline.table.store.records import Change, Principal, TableRecord, changed


async def rename(call: Call) -> Identity:
    principal = replace(call.principal, name=name_text(call.body.name))
    await call.deps.store.write(lambda writer: writer.put_principal(principal))
    # Tables beyond this limit get the name when the guest next opens them.
    for table in await call.deps.store.read(lambda reader: reader.tables_of(principal.id, LISTED_TABLES)):
        async with call.live_tables.locked(table) as live:
            await sync_name(call, live, principal)
    return Identity(principal.person, None)


async def sync_name(call: Call, live: LiveTable, principal: Principal) -> None:
    def renaming(table: TableRecord, latest: Principal) -> Change | None:
        member = table.member(latest.id)
        if member is None or member.name == latest.name or table.closed:
            return None
        renamed = replace(member, name=latest.name)
        members = tuple(renamed if each is member else each for each in table.members)
        return changed(table, call.deps.now(), latest.person, MemberChanged("renamed", renamed), members=members)

    if renaming(live.record, principal):
        await live.edit(lambda writer, table: (renaming(table, writer.principal(principal.id) or principal), None))
