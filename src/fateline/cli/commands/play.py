"""`fateline play`: the terminal client over the database."""

import asyncio
import gc
import os
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace

from fateline.authoring.source import BuiltDocument
from fateline.cli.backend import Backend, open_backend
from fateline.cli.content import catalogs_beside, read_content
from fateline.cli.opening import LocalSaveFiles, session_at
from fateline.cli.support import FAULTS_FOUND, CommandError, DatabaseOption, TraceOption
from fateline.content.garbage_collection import collector_paused
from fateline.core.engine import silenced
from fateline.core.findings import ContentError
from fateline.sessions.results import SessionHandle
from fateline.terminal.app import play
from fateline.terminal.commands import SOURCE_LANGUAGE
from fateline.terminal.context import Player
from fateline.terminal.lines import print_reload
from fateline.terminal.menu import next_build
from fateline.terminal.terminal import Terminal, counted
from fateline.words.choosing import best_locale, wanted_languages

_INTERRUPTED = 130


def command(
    content: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="CONTENT",
            help="Source files, portable files, folders or bundled ids. Default: the bundled games.",
        ),
    ] = None,
    seed: Annotated[str | None, typer.Option(help="Start a new game whose dice follow from this text.")] = None,
    new: Annotated[bool, typer.Option("--new", help="Start a new game instead of resuming.")] = False,
    profile: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Whose progress and saves to use. Default: player, or author with --at."),
    ] = None,
    locale: Annotated[
        str | None, typer.Option(metavar="CODE", help="A language, such as pt-BR, or source. Default: the system's.")
    ] = None,
    watch: Annotated[
        bool, typer.Option("--watch", help="Rebuild when a source is saved, and replay to the same place.")
    ] = False,
    at: Annotated[
        Path | None, typer.Option(metavar="FIXTURE", help="Open the game where a replay fixture ends.")
    ] = None,
    save_file: Annotated[Path | None, typer.Option("--import", metavar="FILE", help="Open a save file.")] = None,
    database: DatabaseOption = None,
    trace: TraceOption = None,
) -> None:
    """Play in the terminal. Every move is stored, so stop whenever you like."""
    if (at is not None) + (save_file is not None) + (new or seed is not None) > 1:
        raise CommandError("Choose one way to begin: --at, --import, or a new game with --new or --seed.")
    arguments = content or []
    with collector_paused():
        built = _first_build(arguments) if watch else read_content(arguments)
        gc.freeze()  # The kinds' modules and the documents are never freed, so the collector need not scan them.
    # With --at, the default profile is separate, so that the author's own game and progress are not changed.
    profile_id = profile if profile is not None else "author" if at else "player"

    async def run() -> None:
        async with AsyncExitStack() as stack:
            backend = await stack.enter_async_context(
                open_backend(built, database=database, trace=trace, watched=watch)
            )
            player = Player(
                backend.sessions, Terminal.standard(), LocalSaveFiles(backend), backend.games, profile_id, locale, seed
            )
            playing = await _watch(stack, backend, arguments, built, player) if watch else built
            if watch and not playing:
                raise typer.Exit(FAULTS_FOUND)
            player.catalogs, player.languages = catalogs_beside(playing), wanted_languages(os.environ)
            if locale is None:
                offered = [each for game in (await player.catalog()).campaigns for each in game.locales]
                player.locale, player.is_locale_asked = best_locale(player.languages, offered), False
            elif locale.lower() == SOURCE_LANGUAGE:
                player.locale = None
            opened = await _at_fixture(backend, player, at) if at else None
            if save_file is not None:
                save = await player.save_files.import_file(save_file, profile_id)
                opened = await backend.sessions.load_game(save.save_id, locale=player.locale)
            await play(player, opened, fresh=new or seed is not None)

    try:
        asyncio.run(run())
    except KeyboardInterrupt:
        raise typer.Exit(_INTERRUPTED) from None


def _first_build(arguments: Sequence[str]) -> list[BuiltDocument]:
    from fateline.cli.watching import first_build

    return first_build(arguments)


async def _watch(
    stack: AsyncExitStack, backend: Backend, arguments: Sequence[str], built: Sequence[BuiltDocument], player: Player
) -> Sequence[BuiltDocument]:
    """Start watching, and wait for sources that build. It gives none if the author leaves first."""
    from fateline.cli.watching import watching

    player.watch = watch = await stack.enter_async_context(watching(backend, arguments, built, player.profile_id))
    with suppress(EOFError):
        if not built:
            print_reload(player.terminal, await watch.reload(None))
        if not watch.built:
            await next_build(player)
    return watch.built


async def _at_fixture(backend: Backend, player: Player, path: Path) -> SessionHandle:
    from fateline.replay.fixtures import read_fixture
    from fateline.replay.running import Unrunnable, run

    try:
        fixture = read_fixture(path)
        name = fixture.config.campaign_id
        config = replace(fixture.config, campaign_id=backend.held_ids.get(name, name))
        state, outcome = run(silenced(backend.engine), replace(fixture, config=config))
    except ContentError as error:
        raise CommandError(str(error)) from None
    except Unrunnable as error:
        raise CommandError(f"{path}: {error}. [{error.reason}]") from None
    if refused := [each for each in outcome.decisions if not each.accepted]:
        first = f"the first at index {refused[0].index} [{refused[0].reason}]"
        player.terminal.warn(f"{path}: the game refused {counted(len(refused), 'submission')}, {first}.")
    return await session_at(backend, state, player.profile_id, player.locale)
