"""Listing a guest's games, and deleting one."""

from contextlib import suppress
from dataclasses import replace

from fateline.core.reasons import GameError
from fateline.sessions.queries import Glance, glance_at
from fateline.table.calls import Call
from fateline.table.handlers.membership import close_table
from fateline.table.handlers.operations import require_own_session
from fateline.table.health import is_outage
from fateline.table.inputs import page_size
from fateline.table.protocol.replies import Done, Games, GameSummary
from fateline.table.protocol.routes import BY_NAME
from fateline.table.store.guests import StoredGame
from fateline.table.store.records import TableRecord

_PAGE = 100
_MOST_GLANCES = 10_000


async def list_games(call: Call) -> Games:
    size = page_size(call.query.limit, _PAGE, _PAGE)
    before = call.query.before and call.query.before.partition("_")[::2]
    found = await call.deps.store.read(lambda reader: reader.games.page(call.principal.id, before, size + 1))
    games = tuple([await _summary(call, game) for game in found[:size]])
    return Games(games, f"{games[-1].played_at}_{games[-1].session_id}" if len(found) > size else None)


async def delete_game(call: Call) -> Done:
    guest_id, session_id = call.principal.id, await require_own_session(call, call.params["session"])
    if table := await call.deps.store.read(lambda reader: reader.table_at(session_id)):
        await close_for_removal(call, table)
    await call.deps.store.write(lambda writer: writer.games.remove(guest_id, session_id), table)
    call.deps.spawn(call.live_tables.poll())
    return Done()


async def close_for_removal(call: Call, table: TableRecord) -> None:
    """Let its members see a table close before it goes. One whose game can no longer be shown goes all the same."""
    closing = replace(call, route=BY_NAME["close_table"], params={"table": table.table_id}, known_table=table)
    with suppress(GameError):
        await close_table(closing)


async def _summary(call: Call, game: StoredGame) -> GameSummary:
    seen = await _glance(call, game)
    return GameSummary(
        session_id=game.session_id,
        campaign_id=game.campaign_id,
        title=seen.title,
        table_id=game.table_id,
        status=game.status,
        move_count=seen.move_count,
        started_at=game.created_at,
        played_at=game.updated_at,
        excerpt=seen.excerpt,
        ending=seen.ending,
        sealed=game.sealed,
    )


async def _glance(call: Call, game: StoredGame) -> Glance:
    known, key = call.deps.glances, (game.session_id, game.revision, call.locale)
    if key not in known:
        try:
            seen = await glance_at(call.deps.sessions, game.session_id, call.locale)
        except GameError as error:
            if is_outage(error):
                raise
            return Glance(game.campaign_id, game.log_length, "", None)  # It can't be opened, but can be deleted.
        if len(known) >= _MOST_GLANCES:
            del known[next(iter(known))]
        known[key] = seen
    return known[key]
