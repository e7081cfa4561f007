import asyncio
from typing import Annotated

import typer

from fateline.cli.support import DatabaseOption, JsonOption, columns, say, say_json


def command(
    name: Annotated[
        str | None, typer.Argument(metavar="RUN", help="A run's id or its player: show its turns and reasoning.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="How many to list, besides those not ended.")] = 20,
    as_json: JsonOption = False,
    database: DatabaseOption = None,
) -> None:
    """List the latest runs, or show one."""
    from fateline.cli.commands.games import _formatting as formatting
    from fateline.cli.commands.games._client import connect_to_host
    from fateline.cli.commands.games._following import TurnPrinter

    async def show(name: str) -> None:
        async with connect_to_host(database) as client:
            run = await client.find(name)
            if as_json:
                return say_json(run)
            turns = TurnPrinter(client, run.run_id, in_full=True)
            await turns.print_new(unfinished_too=True)
            if run.turns and not turns.count:
                say("Its turns are no longer kept.")
            return say(formatting.summary_of(run))

    async def list_them() -> None:
        async with connect_to_host(database) as client:
            runs = await client.overview(limit)
        if as_json:
            return say_json({"runs": runs})
        if not runs:
            return say("No runs yet. Start one with: fateline games run GAME")
        say(columns(formatting.RUN_HEADINGS, [formatting.run_row(run) for run in runs]))
        if any(run.state == "uncertain" for run in runs):
            say("\nAn uncertain run blocks its player until it is proven over. Try: fateline games recover")
        return None

    asyncio.run(list_them() if name is None else show(name))
