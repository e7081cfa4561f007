"""The shelf, and opening a table."""

from fateline.core.reasons import GameError
from fateline.sessions.results import SessionHandle
from fateline.table.calls import Call
from fateline.table.handlers.operations import list_campaigns, list_saves, load_own_save, new_game, require_own_session
from fateline.table.live_table import session_switch
from fateline.table.protocol.problems import game_refusal, refusal
from fateline.table.protocol.replies import Done, Shelf, Tables, TableSummary
from fateline.table.protocol.table import PAUSED, Member, SessionChanged, Settings
from fateline.table.store.records import TableRecord
from fateline.table.store.store import DuplicateKey
from fateline.table.tokens import new_id


async def health(call: Call) -> Done:
    if not await call.deps.health.is_writable():
        raise game_refusal(GameError("storage_failure"))
    return Done()


async def shelf(call: Call) -> Shelf:
    catalog, saves, tables = await list_campaigns(call), await list_saves(call), await list_tables(call)
    locales = {campaign.campaign_id: campaign.locales for campaign in catalog.campaigns}
    sealed, watch = call.deps.sessions.sealed, call.deps.watch
    return Shelf(tables.tables, call.principal.person, catalog.campaigns, saves, locales, sealed, watch)


async def list_tables(call: Call) -> Tables:
    tables = await call.deps.store.read(lambda reader: reader.tables_of(call.principal.id))
    return Tables(tuple(summary(call, table) for table in tables))


async def open_table(call: Call) -> TableSummary:
    asked = call.body
    if [asked.campaign_id, asked.session_id, asked.save_id].count(None) != 2:
        raise refusal("invalid_request", "Give one of campaignId, sessionId and saveId.")
    if asked.campaign_id is not None:
        return await _open_new(call, await new_game(call, asked.campaign_id, asked.seed))
    if asked.seed is not None:
        raise refusal("invalid_request", "Only a new game takes a seed.")
    if asked.save_id is not None:
        return await _open_new(call, await load_own_save(call, asked.save_id))
    return await open_for_session(call, await require_own_session(call, asked.session_id))


async def open_for_session(call: Call, session_id: str) -> TableSummary:
    return await _find_open(call, session_id) or await _open_new(
        call, await call.deps.sessions.resume_session(session_id)
    )


def summary(call: Call, table: TableRecord) -> TableSummary:
    game, role = (table.campaign_id, table.kind_id, table.session_id), call.member_at(table).role
    return TableSummary(table.table_id, *game, role, table.members, table.ended, table.closed, table.updated_at)


async def _open_new(call: Call, handle: SessionHandle) -> TableSummary:
    me, session_id = call.principal, handle.session_id
    bare = TableRecord(
        table_id=new_id(),
        seq=0,
        scene_seq=0,
        stamp=0,
        session_id=session_id,
        session_revision=handle.revision,
        campaign_id=handle.campaign_id,
        kind_id=handle.kind_id,
        ended=False,
        closed=False,
        members=(Member(me.id, me.name, "owner", ()),),
        settings=Settings(allow_preview=call.body.allow_preview, debug_for_players=False),
        clock=PAUSED,
        updated_at="",
    )
    change = session_switch(bare, call.deps.now(), me.person, SessionChanged("start", session_id), handle)
    try:
        return summary(call, await call.deps.store.write(lambda writer: writer.open_table(change), change.after))
    except DuplicateKey:  # Another request has just opened one for this session.
        if found := await _find_open(call, session_id):
            return found
        raise refusal("session_at_table") from None


async def _find_open(call: Call, session_id: str) -> TableSummary | None:
    table = await call.deps.store.read(lambda reader: reader.table_at(session_id))
    if table is not None and table.member(call.principal.id) is None:
        raise refusal("session_at_table")
    return None if table is None else summary(call, table)
