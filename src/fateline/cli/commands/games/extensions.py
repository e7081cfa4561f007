import asyncio
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fateline.cli.commands.games._input import database_of, pairs_of
from fateline.cli.support import CommandError, DatabaseOption, JsonOption, columns, say, say_json

if TYPE_CHECKING:
    from fateline.host.modules import Module

command = typer.Typer(rich_markup_mode=None)
_LOADING_SECONDS = 5


@command.callback(invoke_without_command=True)
def catalog(context: typer.Context, as_json: JsonOption = False, database: DatabaseOption = None) -> None:
    """List the extensions that connect players to games, with their players and health."""
    if context.invoked_subcommand is not None:
        return
    from fateline.cli.commands.games._client import connect_to_host
    from fateline.cli.commands.games._formatting import EXTENSION_HEADINGS, extension_rows

    async def show() -> None:
        async with connect_to_host(database) as client:
            deadline = time.monotonic() + _LOADING_SECONDS
            found = await client.catalog()
            while any(each.state == "loading" for each in found.unloaded) and time.monotonic() < deadline:
                found = await client.catalog()
        if as_json:
            say_json(found)
        else:
            say(columns(EXTENSION_HEADINGS, list(extension_rows(found))))

    asyncio.run(show())


@command.command()
def add(
    context: typer.Context,
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A Python file, or a folder with an __init__.py.")],
    options: Annotated[list[str] | None, typer.Argument(metavar="KEY=VALUE", help="Options; not secrets.")] = None,
    database: DatabaseOption = None,
) -> None:
    """Install a module, or change its path or options. It is trusted code, and runs with all your rights."""
    from fateline.cli.commands.games._inspection import inspect_module
    from fateline.extensions.descriptor import overlaps, owns
    from fateline.extensions.registry import MOST_ENTRIES
    from fateline.host.approvals import MODULES
    from fateline.host.folder import CREDENTIALS, HostFolder
    from fateline.host.records import BUNDLED
    from fateline.host.redaction import Redactor

    pairs, path = pairs_of(options), path.expanduser().absolute()
    if not path.exists():
        raise CommandError(f"{path}: there is no such file or folder.")
    folder = HostFolder.of(database_of(context, database))
    name, fault = asyncio.run(inspect_module(path, folder, lambda it: (it.extension.id, _fault_in(pairs, it))))
    with folder.editing(MODULES) as modules:
        others = [*BUNDLED, *(other for other in modules if other != name)]
        if clash := next((other for other in others if overlaps(name, other)), None):
            raise CommandError(f"The id {name} overlaps {clash}, so the two would share credentials. Choose another.")
        if len(others) >= MOST_ENTRIES:
            raise CommandError(f"A host takes at most {MOST_ENTRIES} extensions.")
        earlier = modules.get(name)
        modules[name] = {"path": str(path), "options": pairs}
    moved = f", in place of {earlier['path']}" if earlier and earlier["path"] != str(path) else ""
    say(f"{'Updated' if earlier else 'Installed'} {name}{moved}. A host that is running loads it when it is restarted.")
    if fault:
        say(f"Its options are not enough to play with: {Redactor(folder).text(fault)}")
        say(f"Add it again with others, or approve a destination: fateline games destinations add NAME {name} ...")
    if readable := sorted(each for each in folder.read(CREDENTIALS) if owns(name, each)):
        say(f"It can read these credentials: {', '.join(readable)}.")


@command.command()
def remove(
    context: typer.Context, name: Annotated[str, typer.Argument(metavar="ID")], database: DatabaseOption = None
) -> None:
    """Remove a module and its destinations. Refused while one of its runs is not known to have ended."""
    from fateline.cli.commands.games._client import connect_to_host

    async def ask() -> None:
        async with connect_to_host(database_of(context, database)) as client:
            await client.remove(name)

    asyncio.run(ask())
    say(f"Removed {name}.")


def _fault_in(options: dict[str, str], module: "Module") -> str | None:
    """Why the options are not valid settings. They need not be, so the module is installed anyway."""
    try:
        module.extension.settings.parse(dict(options))
    except ValueError as error:
        return str(error)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return None
