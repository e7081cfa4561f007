import asyncio
from typing import Annotated

import typer

from fateline.cli.support import NOT_PROVEN, DatabaseOption, say


def command(
    name: Annotated[
        str | None, typer.Argument(metavar="RUN", help="A run's id or its player. Default: every uncertain run.")
    ] = None,
    database: DatabaseOption = None,
) -> None:
    """Free an uncertain run's player. Looks for proof that the run has ended, and stops it if need be."""
    from fateline.cli.commands.games._client import connect_to_host

    async def recover() -> bool:
        async with connect_to_host(database) as client:
            if name is None:
                runs = [run for run in await client.runs(10_000, held=True) if run.state == "uncertain"]
            else:
                runs = [await client.find(name)]
            after = await asyncio.gather(*(client.recover(run.run_id) for run in runs))
            any_uncertain = any(run.state == "uncertain" for run in after)
            loaded = {entry.id for entry in (await client.catalog()).extensions} if any_uncertain else set()
        for run in after:
            if run.state == "ended":
                say(f"Run {run.run_id} has ended, and {run.player} is free of it.")
            elif run.state != "uncertain":
                say(f"Run {run.run_id} is {run.state}, so there is nothing to recover.")
            elif run.extension_id in loaded:
                say(f"Run {run.run_id} still blocks {run.player}: {run.extension_id} has no proof that it ended.")
            else:
                say(f"Run {run.run_id} still blocks {run.player}: it needs {run.extension_id}, which is not loaded.")
        if not after:
            say("No run is uncertain.")
        return not any_uncertain

    if not asyncio.run(recover()):
        raise typer.Exit(NOT_PROVEN)
