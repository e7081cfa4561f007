import re
from typing import Annotated

import typer

from fateline.cli.commands.games._input import database_of, read_secret
from fateline.cli.support import CommandError, DatabaseOption, JsonOption, say, say_json

command = typer.Typer(rich_markup_mode=None)
_Name = Annotated[str, typer.Argument(metavar="NAME", help="An extension's id, alone or followed by - and more.")]


@command.callback(invoke_without_command=True)
def names(context: typer.Context, database: DatabaseOption = None, as_json: JsonOption = False) -> None:
    """List the names of the secrets that are kept for extensions."""
    from fateline.host.folder import CREDENTIALS, HostFolder

    if context.invoked_subcommand is None:
        stored = sorted(HostFolder.of(database).read(CREDENTIALS))
        if as_json:
            say_json({"credentials": stored})
        else:
            say("\n".join(stored) or "None yet. Store one with: fateline games credentials add NAME")


@command.command()
def add(context: typer.Context, name: _Name, database: DatabaseOption = None) -> None:
    """Store or replace a secret, read from standard input. Only the extension that its name starts with gets it."""
    from fateline.host.folder import CREDENTIALS, HostFolder

    if not re.fullmatch(r"[a-z][a-z0-9-]{0,127}", name):
        raise CommandError("A credential's name is an extension's id, and then lower-case letters, digits and -.")
    secret = read_secret(name)
    with HostFolder.of(database_of(context, database)).editing(CREDENTIALS) as credentials:
        credentials[name] = secret
    say(f"Stored {name}.")


@command.command()
def remove(context: typer.Context, name: _Name, database: DatabaseOption = None) -> None:
    """Delete a secret."""
    from fateline.host.folder import CREDENTIALS, HostFolder

    with HostFolder.of(database_of(context, database)).editing(CREDENTIALS) as credentials:
        if credentials.pop(name, None) is None:
            raise CommandError(f"There is no credential named {name}.")
    say(f"Removed {name}.")
