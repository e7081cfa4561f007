"""Resolves the game of `fateline games run`, starts the run and follows it."""

import asyncio
import secrets
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from fateline.authoring.source import BuiltDocument
from fateline.cli.commands.games._client import HostClient, HostRefusedError, connect_to_host
from fateline.cli.commands.games._following import TurnPrinter, interruption, wait_for_end, wait_for_other_runs
from fateline.cli.commands.games._formatting import summary_of
from fateline.cli.content import read_content, registry_of
from fateline.cli.support import CommandError, complain, say, say_json
from fateline.content.bundled import bundled_games
from fateline.content.versions import id_of
from fateline.host.approvals import destinations, installed_modules
from fateline.host.folder import HostFolder
from fateline.host.records import BUNDLED, NATIVE, NewRun, Run, StartedRun


async def play(
    new: NewRun, built: Sequence[BuiltDocument], is_file: bool, database: str | None, detach: bool, as_json: bool
) -> bool:
    """Start a run and follow it. Returns whether it went well."""
    async with connect_to_host(database, built, takes_over=True) as client:
        if detach and client.election is not None:
            raise CommandError("--detach needs a host that stays. Start `fateline serve` first.")
        with interruption() as interrupted:
            started = await _start(client, new, built, is_file, database)
            _announce(started, as_json)
            run = started if detach else await _follow(client, started, interrupted, as_json)
            if as_json:
                say_json(run)
            if started.watch_url and client.election and sys.stdout.isatty() and not interrupted.is_set():
                complain("The table stays open until you press Ctrl-C.")
                await interrupted.wait()
            await wait_for_other_runs(client, interrupted, own_runs=1)
    return run.state != "uncertain" and run.outcome not in ("failed", "revoked")


def resolve_game(
    game: str | None, at: str | None, table: str | None, database: str | None
) -> tuple[dict[str, str | None], list[BuiltDocument]]:
    """The request's destination and game, with the content to offer if this machine has it."""
    folder = HostFolder.of(database)
    if at not in (None, NATIVE):
        return {"destination": at, "game": game}, []
    if at is None and game in {*destinations(folder), *installed_modules(folder)}:
        return {"destination": game}, []
    if game in BUNDLED and not Path(game).exists():
        raise CommandError(f"{game} is an extension, and needs a game: fateline games run GAME --at {game}")
    if game is None:
        if table is None:
            raise CommandError(f"Name a game: a file, or one of {', '.join(bundled_games())}.")
        return {}, read_content(())
    if not (Path(game).exists() or game in bundled_games()):
        if Path(game).suffix or len(Path(game).parts) > 1:
            raise CommandError(f"{game}: there is no such file or folder.")
        return {"game": game}, read_content(())  # It may have been published, or be offered by the running host.
    built = read_content([game])
    campaigns = list(registry_of(built).epochs().values())
    names = sorted({each.id for each in campaigns if not each.listing.hidden} or {each.id for each in campaigns})
    if len(names) != 1:
        raise CommandError(f"{game} holds {len(names)} games. Name the file of one.")
    return {"game": names[0]}, built


def new_run(where: dict[str, str | None], **fields: Any) -> NewRun:
    try:
        return msgspec.json.decode(
            msgspec.json.encode({"requestId": secrets.token_hex(16)} | where | fields), type=NewRun
        )
    except UnicodeError:
        raise CommandError("An argument is not valid Unicode.") from None
    except msgspec.ValidationError as error:
        field = str(error).rpartition("`$.")[2].rstrip("`").removesuffix("Id")
        raise CommandError(f"The {field} is empty, too long, or has a character that it can't have.") from None


async def _start(
    client: HostClient, new: NewRun, built: Sequence[BuiltDocument], is_file: bool, database: str | None
) -> StartedRun:
    """For a game that the server does not offer, create the session here, so that the game is not added to its list."""
    is_local = (
        client.election is None and new.table_id is None and (is_file or new.game in [id_of(b.document) for b in built])
    )
    if not (is_local and is_file):
        try:
            return await client.start(new)
        except HostRefusedError as error:
            if not (is_local and error.code == "unknown_campaign"):
                raise

    from fateline.cli.backend import open_backend

    async with open_backend(built, database=database) as backend:
        session = await backend.sessions.create_session(new.game or "", new.seed, audience="ai")
    return await client.start(msgspec.structs.replace(new, session_id=session.session_id))


def _announce(run: StartedRun, as_json: bool) -> None:
    tell = complain if as_json else say
    tell(f"{run.player} plays {run.game or run.destination} in run {run.run_id}.")
    if run.watch_url:
        tell(f"Watch at {run.watch_url} (for you alone: it shows the reasoning, and can make moves)")
        tell(f"Spectators: {run.share_url}")
    sys.stdout.flush()


async def _follow(client: HostClient, started: StartedRun, interrupted: asyncio.Event, as_json: bool) -> Run:
    turns = None if as_json else TurnPrinter(client, started.run_id, in_full=False)
    try:
        run = await wait_for_end(client, started.run_id, turns, interrupted)
    except OSError:  # Standard output was closed.
        await client.stop(started.run_id)
        raise
    if not as_json:
        say(summary_of(run))
        sys.stdout.flush()
    return run
