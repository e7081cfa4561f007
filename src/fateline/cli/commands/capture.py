"""`fateline capture`: a stored game as a replay fixture."""

import asyncio
import sys
from pathlib import Path
from typing import Annotated

import typer

from fateline.cli.hosting import hosting
from fateline.cli.support import CommandError, DatabaseOption, say
from fateline.replay import Fixture, ReplayOutcome, fixture_of, outcome_path, run, to_text
from fateline.sessions.transfer import export_session


def command(
    session: Annotated[str, typer.Argument(help="The id of a stored session.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write FILE and its outcome file. Default: print it."),
    ] = None,
    name: Annotated[str, typer.Option(help="What the fixture is called.")] = "captured game",
    database: DatabaseOption = None,
) -> None:
    """Turn a stored game into a replay fixture, which holds its seed and moves and nothing of its player."""
    fixture, outcome = asyncio.run(_captured(session, name, database))
    if output is None:
        sys.stdout.buffer.write(to_text(fixture).encode())
        return
    files = {output: to_text(fixture), outcome_path(output): to_text(outcome)}
    for path in files:
        if path.exists():
            raise CommandError(f"{path} exists already. Name another file.")
    for path, text in files.items():
        path.write_text(text, encoding="utf-8", newline="\n")
    say(f"Wrote {output} and {outcome_path(output)}.")


async def _captured(session_id: str, name: str, database: str | None) -> tuple[Fixture, ReplayOutcome]:
    # No content is named: the database holds every epoch that its games were played on.
    async with hosting([], database=database) as host:
        stored = await export_session(host.sessions, session_id)
        if not stored.replay_compatible:
            raise CommandError("This game was converted from other content, so no fixture can replay it.")
        fixture = fixture_of(host.engine, stored.state, name)
        return fixture, run(host.engine, fixture).outcome
