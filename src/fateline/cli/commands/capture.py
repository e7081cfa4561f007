"""`fateline capture`: a stored game as a replay fixture."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace

from fateline.cli.backend import Backend, open_backend
from fateline.cli.streams import say_file
from fateline.cli.support import CommandError, DatabaseOption, say
from fateline.core.reasons import GameError
from fateline.core.saves import Loaded
from fateline.replay.fixtures import Fixture, ReplayOutcome, fixture_of, outcome_path, to_text
from fateline.replay.running import run
from fateline.sessions.arguments import checked_name
from fateline.sessions.transfer import session_state


def command(
    session: Annotated[
        str,
        typer.Argument(metavar="SESSION", help="The id of a stored session, or of a game, for the last one played."),
    ],
    profile: Annotated[
        str, typer.Option(metavar="NAME", help="Whose last game, if SESSION is a game's id.")
    ] = "player",
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write FILE and its outcome file. Default: print it."),
    ] = None,
    database: DatabaseOption = None,
) -> None:
    """Turn a stored game into a replay fixture. It holds the seed and moves, and nothing of the player."""
    fixture, outcome = asyncio.run(_captured(session, profile, database))
    if output is None:
        say_file(to_text(fixture))
        return
    files = {output: to_text(fixture), outcome_path(output): to_text(outcome)}
    for path in files:
        if path.exists():
            raise CommandError(f"{path} exists already. Name another file.")
    for path, text in files.items():
        path.write_text(text, encoding="utf-8", newline="\n")
    say(f"Wrote {output} and {outcome_path(output)}.")


async def _captured(wanted: str, profile_id: str, database: str | None) -> tuple[Fixture, ReplayOutcome]:
    # No content is named: the database holds every epoch that its games were played on.
    async with open_backend([], database=database, must_exist=True) as backend:
        stored = await _stored(backend, wanted, profile_id)
        if not stored.replay_compatible:
            raise CommandError("This game was converted from other content, so no fixture can replay it.")
        fixture = fixture_of(backend.engine, stored.state, "captured game")
        # A fixture is replayed on sources, which know nothing of the id that this database holds the game under.
        config = replace(fixture.config, campaign_id=backend.engine.campaign(stored.state).own_id)
        return replace(fixture, config=config), run(backend.engine, fixture).outcome


async def _stored(backend: Backend, wanted: str, profile_id: str) -> Loaded:
    records = await backend.store.latest_sessions(checked_name(profile_id, "a profile id"))
    last_played = {record.campaign_id: record.session_id for record in records}
    for record in sorted(records, key=lambda each: each.updated_at):  # A game may be held under another id.
        if campaign := backend.archive.epoch(record.campaign_id, record.campaign_version):
            last_played[campaign.own_id] = record.session_id
    try:
        return await session_state(backend.sessions, last_played.get(wanted, wanted))
    except GameError as error:
        if error.code != "unknown_session":
            raise
        played = ", ".join(sorted(last_played)) or "nothing"
        raise GameError(
            error.code, f"a game's id will do too, and the profile {profile_id} has played {played}"
        ) from None
