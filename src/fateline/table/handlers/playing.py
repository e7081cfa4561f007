"""Moves, ticks and chat, and pointing a table at another session."""

from collections.abc import Awaitable, Callable
from typing import Any, Literal

from msgspec.structs import asdict, replace

from fateline.content.kinds import known_kinds
from fateline.core.reasons import GameError
from fateline.sessions.errors import warning
from fateline.sessions.results import MoveResult, SaveSummary, SessionHandle
from fateline.sessions.undoing import go_back
from fateline.table.access import may_act
from fateline.table.calls import Call
from fateline.table.encoding import scene_of
from fateline.table.handlers.operations import load_own_save, new_game, save_session
from fateline.table.inputs import chat_text, fingerprint
from fateline.table.live_table import LiveTable
from fateline.table.protocol.problems import Refusal, refusal
from fateline.table.protocol.replies import ActionReply, ChatReply, Done, Outcome, PreviewReply, TickReply
from fateline.table.protocol.requests import Move, TableMove
from fateline.table.protocol.table import PAUSED, Acted, AnyEvent, Clock, Entry, Said, SessionChanged, Snapshot
from fateline.table.rebuilds import catch_up
from fateline.table.store.records import Change, Receipt, TableRecord, changed
from fateline.table.store.store import DuplicateKey

_HOLD_SECONDS, _HOLD_POLL_SECONDS = 8, 0.2


async def act(call: Call) -> ActionReply:
    asked: TableMove = call.body
    content = fingerprint("action", asked.scene_seq, asked.action_id, asked.params or {}, asked.run)
    receipt = Receipt(call.principal.id, asked.client_id, content)

    def check(table: TableRecord) -> None:
        call.check(table)
        if call.principal.table_id is not None and asked.run not in call.member_at(table).runs:
            raise refusal("not_seated")
        _require_current(call, table, _independent_since(table, asked.action_id))

    def describe(table: TableRecord, before: SessionHandle, move: MoveResult) -> Change:
        notice, kept = _acted(table, before, asked.action_id, move), replace(receipt, outcome=_outcome_of(move))
        since = None if move.updated else _independent_since(table, asked.action_id)
        fields = {} if since is None else {"independent_since": since, "ai_held_until": table.ai_held_until}
        return _change_for_move(call, table, move, notice, receipt=kept, **fields)

    if call.principal.table_id is not None:
        await _wait_while_held(call)
    async with call.locked_table() as live:
        # A repeated request fails as stale or as a duplicate key, so only a failed move needs to look for a receipt.
        try:
            move, change = await live.move(asked, call.locale, check, describe)
        except DuplicateKey:
            move, change, refused = None, None, refusal("idempotency_conflict")
        except Refusal as error:
            move, change, refused = None, None, error
        if change is None and (earlier := await _stored_receipt(call, receipt)) and earlier[1].outcome:
            await live.refresh()
            return _action_reply(earlier[1].outcome, earlier[0], await live.snapshot(call.locale), duplicate=True)
        if move is None:
            raise await _with_details(call, live, refused)
        return _action_reply(_outcome_of(move), change.entries[0] if change else None, await live.snapshot(call.locale))


async def hold_ai(call: Call) -> Done:
    """Give a person time to read and choose: no AI moves until the next turn, or for a few seconds."""

    def decide(table: TableRecord) -> Change:
        call.check(table)
        return changed(table, call.deps.now(), None, ai_held_until=call.deps.timing.time() + _HOLD_SECONDS)

    if call.principal.table_id is None:  # An AI holds up nobody.
        async with call.locked_table() as live:
            await live.update(decide)
    return Done()


async def tick(call: Call) -> TickReply:
    def check(table: TableRecord) -> None:
        _require_clock(call, table)
        clock = table.clock
        if not clock.speed or (clock.driver_id, clock.clock_id) != (call.principal.id, call.body.clock_id):
            raise refusal("not_driving")

    async with call.locked_table() as live:
        asked = Move(_require_clock(call, live.record), {"ticks": call.body.ticks})
        move, _ = await live.move(asked, call.locale, check, lambda table, _, move: _change_for_move(call, table, move))
        return TickReply(move.ok, move.error, live.record.stamp)


async def set_clock(call: Call) -> TickReply:
    def decide(table: TableRecord) -> Change:
        _require_clock(call, table)
        clock = PAUSED if table.ended else Clock(call.body.speed, call.principal.id, call.body.clock_id)
        return changed(table, call.deps.now(), None, clock=clock)

    async with call.locked_table() as live:
        table = (await live.update(decide)).after
    return TickReply(not table.ended, warning("session_ended") if table.ended else None, table.stamp)


async def preview(call: Call) -> PreviewReply:
    table, asked = call.table, call.body
    call.check(table)
    if not (table.settings.allow_preview or asked.action_id in known_kinds()[table.kind_id].safe_previews):
        raise refusal("preview_disabled")
    move = await call.deps.sessions.preview_action(table.session_id, asked.action_id, asked.params, locale=call.locale)
    return PreviewReply(**asdict(_outcome_of(move)), scene=scene_of(move.scene) if asked.scene else None)


async def chat(call: Call) -> ChatReply:
    text, client_id = chat_text(call.body.body, call.deps.limits), call.body.client_id
    receipt = Receipt(call.principal.id, client_id, fingerprint("chat", text))

    def decide(table: TableRecord) -> Change:
        call.check(table)
        return changed(table, call.deps.now(), call.author, Said(text, client_id), receipt=receipt)

    async with call.locked_table() as live:
        try:
            return ChatReply((await live.update(decide)).entries[0], duplicate=False)
        except (DuplicateKey, Refusal) as error:
            is_removed = isinstance(error, Refusal) and error.problem.code != "table_closed"
            if not is_removed and (earlier := await _stored_receipt(call, receipt)):
                return ChatReply(earlier[0], duplicate=True)
            raise


async def save(call: Call) -> SaveSummary:
    call.check(call.table)
    return await save_session(call, call.table.session_id)


async def load(call: Call) -> Snapshot:
    return await _switch(call, "load", lambda _: load_own_save(call, call.body.save_id))


async def branch(call: Call) -> Snapshot:
    sessions, count = call.deps.sessions, call.body.at_action_count
    return await _switch(call, "branch", lambda at: go_back(sessions, at.session_id, count, call.locale))


async def restart(call: Call) -> Snapshot:
    async def again(table: TableRecord) -> SessionHandle:
        # If the table's game is no longer on offer, its id may now start an unrelated one.
        for player in (None, call.principal.id):  # Only a game in an experiment needs the profile to be read.
            games = (await call.deps.sessions.list_campaigns(player)).campaigns
            if any(each.campaign_id == table.campaign_id for each in games):
                return await new_game(call, table.campaign_id)
        raise GameError("unknown_campaign", table.campaign_id)

    return await _switch(call, "restart", again)


async def _switch(
    call: Call, cause: Literal["load", "branch", "restart"], start: Callable[[TableRecord], Awaitable[SessionHandle]]
) -> Snapshot:
    def check(table: TableRecord) -> None:
        call.check(table)
        _require_current(call, table)

    async with call.locked_table() as live:
        try:
            check(live.record)
            handle = await start(live.record)
            await live.switch(SessionChanged(cause, handle.session_id), handle, call.author, check)
        except Refusal as error:
            await live.refresh()
            raise await _with_details(call, live, error) from None
        await catch_up(call.deps, live)
        live.cache_handle(handle, call.locale)
        return await live.snapshot(call.locale)


async def _wait_while_held(call: Call) -> None:
    """The move waits, for one hold's length at most, so that an AI's program need know nothing of holds."""
    timing = call.deps.timing
    table: TableRecord | None = call.table
    deadline = timing.time() + _HOLD_SECONDS
    while table and timing.time() < min(table.ai_held_until, deadline) and may_act(table.member(call.principal.id)):
        await timing.sleep(_HOLD_POLL_SECONDS)
        table = await call.deps.store.read(lambda reader: reader.table(call.table.table_id))
    call.known_table = table


def _acted(table: TableRecord, before: SessionHandle, action_id: str, move: MoveResult) -> Acted:
    """The log's event for an accepted move, with the label that the action had on the scene it was chosen from."""
    label = next((action.plain_label for action in before.scene.actions if action.id == action_id), action_id)
    detail = known_kinds()[before.kind_id].move_detail(action_id, before.scene, move.scene)
    return Acted(action_id, label if detail is None else f"{label}: {detail}", move.action_count, table.scene_seq)


def _outcome_of(move: MoveResult) -> Outcome:
    return Outcome(move.ok, move.error, move.passages, move.messages, move.changes, move.achievements)


def _action_reply(outcome: Outcome, entry: Entry | None, snapshot: Snapshot, *, duplicate: bool = False) -> ActionReply:
    seq, played_on = (entry.seq, entry.event.played_on) if entry and isinstance(entry.event, Acted) else (None, None)
    return ActionReply(**asdict(outcome), seq=seq, duplicate=duplicate, snapshot=snapshot, played_on=played_on)


def _change_for_move(
    call: Call, table: TableRecord, move: MoveResult, *events: AnyEvent, receipt: Receipt | None = None, **fields: Any
) -> Change:
    if move.updated:
        events = (*events, SessionChanged("update", table.session_id))
    ended = move.scene.status != "active"
    fields |= {"session_revision": move.revision, "ended": ended, "clock": PAUSED if ended else table.clock}
    return changed(table, call.deps.now(), call.author, *events, receipt=receipt, **fields)


async def _stored_receipt(call: Call, receipt: Receipt) -> tuple[Entry, Receipt] | None:
    table_id = call.table.table_id
    found = await call.deps.store.read(lambda reader: reader.receipt(table_id, receipt.member_id, receipt.client_id))
    if found is not None and found[1].fingerprint != receipt.fingerprint:
        raise refusal("idempotency_conflict")
    return found


async def _with_details(call: Call, live: LiveTable, refused: Refusal) -> Refusal:
    code, run = refused.problem.code, getattr(call.body, "run", None)
    if code == "stale_scene":
        return refusal(code, snapshot=await live.snapshot(call.locale))
    if code == "not_seated" and run is not None:
        seat = await call.deps.store.read(lambda reader: reader.seat(call.table.table_id, run))
        if seat is not None and seat.ended_at is not None:
            return refusal("seat_ended")
    return refused


def _independent_since(table: TableRecord, action_id: str) -> int | None:
    """For an independent action, the oldest `scene_seq` on which it means what it means now."""
    if action_id not in known_kinds()[table.kind_id].independent_actions:
        return None
    return table.independent_since or table.scene_seq


def _require_current(call: Call, table: TableRecord, since: int | None = None) -> None:
    if not (since or table.scene_seq) <= call.body.scene_seq <= table.scene_seq:
        raise refusal("stale_scene")


def _require_clock(call: Call, table: TableRecord) -> str:
    """The action that the table's clock submits."""
    call.check(table)
    if (action_id := known_kinds()[table.kind_id].clock_action) is None:
        raise refusal("no_clock")
    return action_id
