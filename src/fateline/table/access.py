"""Who may do what at a table. These rules run on each request, and again inside the transaction that it writes."""

from collections.abc import Mapping

from fateline.table.protocol.problems import refusal
from fateline.table.protocol.routes import Access
from fateline.table.protocol.table import Member
from fateline.table.store.records import Principal, TableRecord


def require(access: Access, principal: Principal, table: TableRecord | None, params: Mapping[str, str]) -> None:
    if access == "guest":
        if principal.table_id is not None:
            raise refusal("forbidden", "An AI player's token works only at its table.")
        return
    if table is None:
        raise refusal("not_found")
    if access == "seat" and principal.table_id == table.table_id:
        return
    member = table.member(principal.id)
    if member is None:
        raise refusal("not_found")
    if member.role == "owner" or (access == "owner_or_self" and params.get("member") == member.id):
        return
    if access == "debug" and may_debug(table, member):
        return
    if not (access == "spectator" or (access == "player" and member.role != "spectator")):
        raise refusal("forbidden")
    if not may_watch(member):
        raise refusal("not_seated")


def may_watch(member: Member | None) -> bool:
    return member is not None and (member.role != "ai" or bool(member.runs))


def may_act(member: Member | None) -> bool:
    return member is not None and member.role != "spectator" and may_watch(member)


def may_debug(table: TableRecord, member: Member | None) -> bool:
    role = member and member.role
    return role == "owner" or (role == "player" and table.settings.debug_for_players)
