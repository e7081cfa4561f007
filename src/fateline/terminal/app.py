"""The main loop: the menu, then the chosen game on its kind's screen, then the menu again."""

import contextlib
from collections.abc import Awaitable, Callable
from typing import TypeAlias

from fateline.content.kinds import known_kinds, load_part
from fateline.core.reasons import GameError
from fateline.sessions.errors import SessionError
from fateline.sessions.results import CampaignSummary, SessionHandle
from fateline.terminal import generic
from fateline.terminal.context import Context, Next, Player
from fateline.terminal.lines import error_message
from fateline.terminal.menu import choose_game, next_build
from fateline.words import t

Screen: TypeAlias = Callable[[Context], Awaitable[Next]]
"""Plays the game in the context until the player leaves it."""

_CANNOT_RESUME = ("save_requires_migration", "migration_failed", "invalid_state", "unknown_campaign")


async def play(player: Player, opened: SessionHandle | None = None, *, fresh: bool = False) -> None:
    """Play until the player quits or input ends.

    It starts in `opened`, or else in the only game, or else at the menu. With `fresh`, no game is resumed the first
    time that it is picked.
    """
    visited: set[str] = set()
    only = player.games[0] if len(player.games) == 1 else None
    player.speak(player.locale)
    opened = opened and await player.caught_up(opened)
    with contextlib.suppress(EOFError):
        while True:
            if opened is None:
                game = (await player.summary(only) if only else None) or await choose_game(player)
                if game is None:
                    return
                try:
                    opened = await _open(player, game, fresh and game.campaign_id not in visited)
                except GameError as error:
                    if player.watch is None:
                        raise
                    player.terminal.warn(error_message(error))
                    if not await next_build(player):
                        return
                    continue
            visited.add(opened.campaign_id)
            if await _run_screen(Context(player, opened)) is Next.QUIT:
                return
            opened = only = None


async def _open(player: Player, game: CampaignSummary, fresh: bool) -> SessionHandle:
    if player.watch and not fresh and (handle := await player.switched(await player.watch.resumed(game.campaign_id))):
        return handle
    if game.resume_session_id is not None and not fresh:
        try:
            return await player.sessions.resume_session(game.resume_session_id, locale=player.locale)
        except SessionError as error:
            if error.code not in _CANNOT_RESUME:
                raise
            player.terminal.warn(t("Your last game can't be resumed. {reason}", reason=error_message(error)))
            if not await player.terminal.confirm(t("Start a new one?")):
                raise
    return await player.new_game(game.campaign_id)


async def _run_screen(context: Context) -> Next:
    step = Next.SHOW
    while step is Next.SHOW:
        screen: Screen = load_part(known_kinds()[context.handle.kind_id].terminal, generic.run)
        step = await screen(context)
    return step
