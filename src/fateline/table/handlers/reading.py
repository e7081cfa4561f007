"""What a member may read of a table."""

from fateline.core.reasons import CORE_PREFIX
from fateline.core.results import wire_bytes
from fateline.sessions.files import files_of_turns
from fateline.sessions.queries import campaign_of, last_turns
from fateline.table.calls import Call
from fateline.table.file_urls import FileUrls, with_cover
from fateline.table.handlers.names import sync_name
from fateline.table.inputs import page, page_size
from fateline.table.protocol.debug import AiTrace, AiTurns
from fateline.table.protocol.problems import refusal
from fateline.table.protocol.replies import Bootstrap, History, Story
from fateline.table.protocol.routes import SOCKET
from fateline.table.protocol.table import Snapshot
from fateline.table.rebuilds import catch_up

_STORY_PAGE, _LONGEST_STORY_PAGE = 200, 1000
_TURNS_PAGE, _LONGEST_TURNS_PAGE = 20, 50


async def bootstrap(call: Call) -> Bootstrap:
    deps = call.deps
    async with call.locked_table() as live:
        await sync_name(call, live, call.principal)
        await catch_up(deps, live)
        snapshot = await live.fresh_snapshot(call.locale)
        table = live.record
    recent = await deps.store.read(lambda reader: reader.history(table.table_id, page(table.seq + 1)))
    # Progress is the caller's own: the owner's would show achievements from other games.
    catalog = await deps.sessions.list_campaigns(call.principal.id, locale=call.locale)
    campaign = next((each for each in catalog.campaigns if each.campaign_id == table.campaign_id), None)
    campaign = campaign or await campaign_of(deps.sessions, table.session_id, call.locale)
    return Bootstrap(
        me=call.member_at(table),
        snapshot=snapshot,
        campaign=with_cover(deps, campaign),
        locales=campaign.locales,
        history=recent,
        seq=table.seq,
        socket_url=f"{SOCKET.format(table=table.table_id)}?guest={call.principal.id}",
        limits=deps.limits,
        watch=deps.watch,
    )


async def table_strings(call: Call) -> dict[str, str]:
    strings = await call.deps.sessions.get_strings(call.table.session_id, locale=call.locale)
    if not call.table.closed:
        return strings
    shown = wire_bytes(await _last_snapshot(call))
    return {key: text for key, text in strings.items() if key.startswith(CORE_PREFIX) or wire_bytes(key) in shown}


async def history(call: Call) -> History:
    asked = page(call.query.before_seq, call.query.limit)
    return await call.deps.store.read(lambda reader: reader.history(call.table.table_id, asked))


async def story(call: Call) -> Story:
    session_id, before = call.table.session_id, call.query.before_action_count
    size = story_page_size(call)
    until = (await _last_snapshot(call)).action_count if call.table.closed else None
    turns = await last_turns(call.deps.sessions, session_id, size + 1, before=before, until=until, locale=call.locale)
    files = await files_of_turns(call.deps.sessions, session_id, turns[-size:])
    urls = FileUrls(call.deps, "table_file", call.table.table_id)
    return Story(session_id, turns[-size:], len(turns) > size, urls.of_all(files))


def story_page_size(call: Call) -> int:
    return page_size(call.query.limit, _STORY_PAGE, _LONGEST_STORY_PAGE)


async def list_ai_turns(call: Call) -> AiTurns:
    size, traces = page_size(call.query.limit, _TURNS_PAGE, _LONGEST_TURNS_PAGE), call.deps.traces
    turns = await traces.turns(call.table.table_id, call.query.before, size + 1) if traces else ()
    return AiTurns(tuple(turns[:size]), len(turns) > size)


async def get_ai_turn(call: Call) -> AiTrace:
    traces = call.deps.traces
    trace = await traces.trace(call.table.table_id, call.params["turn"]) if traces else None
    if trace is None:
        raise refusal("not_found")
    return trace


async def _last_snapshot(call: Call) -> Snapshot:
    async with call.locked_table() as live:
        return await live.snapshot(call.locale)
