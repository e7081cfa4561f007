import asyncio
import sys

from fateline.cli.support import CommandError, DatabaseOption


def command(database: DatabaseOption = None) -> None:
    """Show extensions and runs live in the terminal. Keys stop and recover them."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise CommandError("The screen needs a terminal. On a pipe, use `games extensions` and `games runs`.")
    from fateline.cli.commands.games._client import connect_to_host
    from fateline.cli.commands.games._following import interruption, wait_for_other_runs
    from fateline.cli.commands.games._screen import HostScreen

    async def show() -> None:
        async with connect_to_host(database, takes_over=True) as client:
            screen = HostScreen(client)
            await screen.run_async()
            if screen.fault is not None:
                raise screen.fault
            with interruption() as interrupted:
                await wait_for_other_runs(client, interrupted, own_runs=0)

    asyncio.run(show())
