"""Keeps what each guest stores within their quotas.

A request that adds a session, a table or a save is counted first, and a guest makes one at a time. For small
writes, such as moves, usage is measured only after as many of them as could have filled the space that was left.
"""

from typing import Any

from fateline.sessions.locks import Locks
from fateline.table.calls import Call, Handler
from fateline.table.dependencies import Dependencies
from fateline.table.protocol.problems import refusal
from fateline.table.protocol.replies import Usage
from fateline.table.protocol.values import Limits
from fateline.table.store.guests import OPERATOR_ID
from fateline.table.store.store import Reader
from fateline.table.tokens import digest_of

_ADDS = {
    **dict.fromkeys(("create_session", "branch_session", "load_game", "load", "restart"), ("games",)),
    **dict.fromkeys(("save_game", "save", "import_save"), ("saves",)),
    "open_table": ("games", "tables"),
    "accept_invite": ("tables",),
    "branch": ("games",),
}
_MOVES = frozenset({"act", "tick"})
"""These grow the owner's session, whoever makes them."""
_SMALL_WRITES = _MOVES | {"submit_action", "chat", "rename", "invite", "issue_ai_token"}
_SMALL_WRITES |= {"change_settings", "set_role", "take_seat", "end_seat"}
_LARGEST_SMALL_WRITE = 256 * 1024
_SHARE_FOR_OTHERS = 0.9
"""Of an owner's bytes. Other players' moves stop there, so that the owner's own games go on."""
_MOST_REMEMBERED = 50_000


def quota_of(limits: Limits) -> Usage:
    return Usage(limits.guest_games, limits.guest_tables, limits.guest_saves, limits.guest_bytes)


class Quotas:
    def __init__(self, deps: Dependencies) -> None:
        self._deps = deps
        self._locks = Locks()
        self._writes_left: dict[str, int] = {}

    async def run(self, handler: Handler, call: Call) -> Any:
        """Answer the call, unless it would store more for a guest who is at a quota."""
        if call.route.name in _SMALL_WRITES:
            for payer in _payers(call):
                if left := self._writes_left.get(payer):
                    self._writes_left[payer] = left - 1
                else:
                    self._allow(payer, await self._require_room(call, payer, ()))
        elif counts := _added_by(call):
            async with self._locks(call.principal.id):
                call.space_left = await self._require_room(call, call.principal.id, counts)
                self._allow(call.principal.id, call.space_left)
                try:
                    return await handler(call)
                finally:
                    if call.route.name == "import_save":
                        self._writes_left.pop(call.principal.id, None)
        return await handler(call)

    def _allow(self, payer: str, space: int) -> None:
        """`space` was measured before a write, which takes its share."""
        if len(self._writes_left) >= _MOST_REMEMBERED:
            self._writes_left.clear()
        reserved = int(self._deps.limits.guest_bytes * (1 - _SHARE_FOR_OTHERS))
        self._writes_left[payer] = max(0, (space - reserved) // _LARGEST_SMALL_WRITE - 1)

    async def _require_room(self, call: Call, payer: str, counts: tuple[str, ...]) -> int:
        """Returns the bytes that are left."""
        store, quota = self._deps.store, quota_of(self._deps.limits)
        if payer == OPERATOR_ID:
            return quota.bytes
        usage = await store.read(lambda reader: reader.guests.usage(payer))
        most = quota.bytes if payer == call.principal.id else int(quota.bytes * _SHARE_FOR_OTHERS)
        while usage and usage.bytes >= most and await store.write(lambda writer: writer.games.make_room(payer)):
            usage = await store.read(lambda reader: reader.guests.usage(payer))
        if usage is None:  # The guest has just been merged or erased.
            raise refusal("guest_changed" if payer == call.principal.id else "not_found")
        codes = [f"too_many_{name}" for name in counts if getattr(usage, name) >= getattr(quota, name)]
        if usage.bytes >= most:
            codes.append("out_of_space" if payer == call.principal.id else "host_out_of_space")
        if codes and not await store.read(lambda reader: _is_repeated(call, reader)):
            raise refusal(codes[0])
        return max(0, quota.bytes - usage.bytes)


def _added_by(call: Call) -> tuple[str, ...]:
    if call.route.name == "open_table" and call.body.session_id is not None:
        return ("tables",)
    if call.route.name == "branch" and not call.table.ended:  # Going back replaces a game, unless it is finished.
        return ()
    return _ADDS.get(call.route.name, ())


def _payers(call: Call) -> tuple[str, ...]:
    caller = call.principal
    if caller.table_id is not None:
        return (call.table.owner.id,)
    if call.route.name in _MOVES and call.table.owner.id != caller.id:
        return caller.id, call.table.owner.id
    return (caller.id,)


def _is_repeated(call: Call, reader: Reader) -> bool:
    """Whether what the call asks for is stored already, so that it takes no more room."""
    match call.route.name:
        case "act" | "chat":
            return reader.receipt(call.table.table_id, call.principal.id, call.body.client_id) is not None
        case "take_seat" | "end_seat":
            return reader.seat(call.table.table_id, call.params["run"]) is not None
        case "open_table":
            return call.body.session_id is not None and reader.table_at(call.body.session_id) is not None
        case "accept_invite":
            table = (invite := reader.invite(digest_of(call.body.code))) and reader.table(invite.table_id)
            return bool(table and table.member(call.principal.id))
    return False
