import asyncio
from typing import Annotated

import typer

from fateline.cli.support import NOT_PROVEN, DatabaseOption, say


def command(
    name: Annotated[str, typer.Argument(metavar="RUN", help="A run's id, or the player that is in it.")],
    database: DatabaseOption = None,
) -> None:
    """Stop a run, and wait for proof that it has left its game."""
    from fateline.cli.commands.games._client import connect_to_host
    from fateline.cli.commands.games._following import wait_for_end
    from fateline.cli.commands.games._formatting import summary_of

    async def stop() -> bool:
        async with connect_to_host(database) as client:
            asked = await client.stop((await client.find(name)).run_id)
            if asked.state == "ended" and asked.answer == "not_active":
                say(f"Run {asked.run_id} had already ended.")
            run = await wait_for_end(client, asked.run_id)
            say(summary_of(run))
            return run.state == "ended"

    if not asyncio.run(stop()):
        raise typer.Exit(NOT_PROVEN)
