"""The play service's routes, for one player at one table. The web client can't tell this from a server."""

from collections.abc import Awaitable, Callable
from typing import Any

import msgspec

from fateline.core.reasons import GameError
from fateline.export.browser.table import PLAYER, TABLE_ID, Table
from fateline.sessions.results import SaveSummary
from fateline.table import presenting
from fateline.table.protocol import replies as out
from fateline.table.protocol.problems import Refusal, refusal, refusal_of
from fateline.table.protocol.routes import ROUTES, SOCKET
from fateline.table.protocol.table import Clock, Person, Snapshot
from fateline.table.protocol.values import Limits


class Call(msgspec.Struct):
    """The client's `Call`. `answer` puts the route's own types in place of `query` and `body`."""

    path: dict[str, str] = {}
    query: Any = {}
    body: Any = {}

    @property
    def locale(self) -> str | None:
        return getattr(self.query, "locale", None)


class Answer(msgspec.Struct):
    """`snapshot` is what a server would send over the socket, after a tick or a change of the clock."""

    status: int
    body: object
    snapshot: Snapshot | None = None


async def answer(table: Table, name: str, call: Call) -> Answer:
    try:
        if name not in _HANDLERS or call.path.get("table", TABLE_ID) != TABLE_ID:
            raise refusal("not_found")
        route = _ROUTES[name]
        try:
            body = route.body and msgspec.convert(call.body, route.body)
            call = Call(call.path, msgspec.convert(call.query, route.query), body)
        except msgspec.ValidationError as error:
            raise refusal("invalid_request", f"{error}.") from None
        await table.catch_up(call.locale)
        reply = await _HANDLERS[name](table, call)
        return Answer(200, reply, await table.snapshot() if isinstance(reply, out.TickReply) else None)
    except GameError as error:
        refused = refusal_of(error)
    except Refusal as error:
        refused = error
    return Answer(refused.status, out.Failure(refused.problem, refused.snapshot))


async def _shelf(table: Table, call: Call) -> out.Shelf:
    catalog = await table.sessions.list_campaigns(PLAYER.id, locale=call.locale)
    return presenting.shelf_of(Person(PLAYER.id, PLAYER.name), catalog, await _list_saves(table, call), ())


async def _list_saves(table: Table, call: Call) -> tuple[SaveSummary, ...]:
    return await table.sessions.list_saves(PLAYER.id)


async def _delete_save(table: Table, call: Call) -> out.Done:
    await table.sessions.delete_save(PLAYER.id, call.path.get("save", ""), call.query.saved_at)
    await table.tidy()
    return out.Done()


async def _open_table(table: Table, call: Call) -> out.TableSummary:
    if call.body.save_id is not None:
        await table.move_to(await table.sessions.load_game(call.body.save_id, locale=call.locale))
    elif call.body.campaign_id is not None:
        await table.restart(call.body.seed)
    handle = await table.handle()
    game = handle.campaign_id, handle.kind_id, handle.session_id
    return out.TableSummary(TABLE_ID, *game, PLAYER.role, (PLAYER,), handle.scene.status != "active", False, "")


async def _bootstrap(table: Table, call: Call) -> out.Bootstrap:
    snapshot = await table.snapshot()
    (campaign,) = (await table.sessions.list_campaigns(PLAYER.id, locale=call.locale)).campaigns
    history, socket = await _history(table, call), SOCKET.format(table=TABLE_ID)
    return out.Bootstrap(PLAYER, snapshot, campaign, campaign.locales, history, 0, socket, Limits(), None)


async def _history(table: Table, call: Call) -> out.History:
    """With nobody to tell, the table keeps no log."""
    return out.History((), False)


async def _story(table: Table, call: Call) -> out.Story:
    return presenting.story_page(await table.transcript(), call.query.before_action_count, call.query.limit)


async def _table_strings(table: Table, call: Call) -> dict[str, str]:
    return await table.sessions.get_strings((await table.handle()).session_id, locale=call.locale)


async def _act(table: Table, call: Call) -> out.ActionReply:
    await table.require_scene(call.body.scene_seq)
    move = await table.submit(call.body.action_id, call.body.params)
    seq = table.scene_seq if move.ok else None
    return presenting.action_reply(presenting.outcome_of(move), seq, await table.snapshot())


async def _preview(table: Table, call: Call) -> out.PreviewReply:
    handle, asked = await table.handle(), call.body
    if not presenting.may_preview(presenting.STARTING_SETTINGS, handle.kind_id, asked.action_id):
        raise refusal("preview_disabled")
    move = await table.sessions.preview_action(handle.session_id, asked.action_id, asked.params, locale=call.locale)
    return presenting.preview_reply(move, with_scene=asked.scene)


async def _set_clock(table: Table, call: Call) -> out.TickReply:
    handle, asked = await table.handle(), call.body
    if handle.kind_id != presenting.CLOCKED_KIND:
        raise refusal("no_clock")
    runs = asked.speed and handle.scene.status == "active"
    table.set_clock(Clock(asked.speed, PLAYER.id, asked.clock_id) if runs else presenting.PAUSED)
    return out.TickReply(True, None, table.stamp)


async def _tick(table: Table, call: Call) -> out.TickReply:
    if table.clock.clock_id != call.body.clock_id:
        raise refusal("not_driving", snapshot=await table.snapshot())
    move = await table.submit(presenting.TICK, {"ticks": call.body.ticks}, is_tick=True)
    return out.TickReply(move.ok, move.error, table.stamp)


async def _save(table: Table, call: Call) -> SaveSummary:
    return await table.sessions.save_game((await table.handle()).session_id, call.body.name)


async def _load(table: Table, call: Call) -> Snapshot:
    await table.require_scene(call.body.scene_seq)
    await table.move_to(await table.sessions.load_game(call.body.save_id, locale=call.locale))
    return await table.snapshot()


async def _branch(table: Table, call: Call) -> Snapshot:
    await table.require_scene(call.body.scene_seq)
    source = (await table.handle()).session_id
    await table.move_to(await table.sessions.branch_session(source, call.body.at_action_count, locale=call.locale))
    return await table.snapshot()


async def _restart(table: Table, call: Call) -> Snapshot:
    await table.require_scene(call.body.scene_seq)
    await table.restart()
    return await table.snapshot()


_ROUTES = {route.name: route for route in ROUTES}
_HANDLERS: dict[str, Callable[[Table, Call], Awaitable[object]]] = {
    "shelf": _shelf,
    "list_saves": _list_saves,
    "delete_save": _delete_save,
    "open_table": _open_table,
    "bootstrap": _bootstrap,
    "history": _history,
    "story": _story,
    "table_strings": _table_strings,
    "act": _act,
    "preview": _preview,
    "set_clock": _set_clock,
    "tick": _tick,
    "save": _save,
    "load": _load,
    "branch": _branch,
    "restart": _restart,
}
