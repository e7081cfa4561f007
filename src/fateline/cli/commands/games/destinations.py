import asyncio
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fateline.cli.commands.games._input import database_of, pairs_of
from fateline.cli.support import CommandError, DatabaseOption, JsonOption, columns, say, say_json
from fateline.core.findings import did_you_mean

if TYPE_CHECKING:
    from fateline.host.modules import Module

command = typer.Typer(rich_markup_mode=None)
_Name = Annotated[str, typer.Argument(metavar="NAME", help="What runs call it.")]


@command.callback(invoke_without_command=True)
def approved(context: typer.Context, database: DatabaseOption = None, as_json: JsonOption = False) -> None:
    """List the places where players may be sent."""
    if context.invoked_subcommand is not None:
        return None
    from fateline.host.approvals import destinations
    from fateline.host.folder import HostFolder

    found = sorted(destinations(HostFolder.of(database)).items())
    if as_json:
        listed = [{"name": name, "extension": each.extension, "settings": each.settings} for name, each in found]
        return say_json({"destinations": listed})
    rows = [(name, each.extension, " ".join(map("=".join, each.settings.items()))) for name, each in found]
    hint = "None yet. Approve one with: fateline games destinations add NAME EXTENSION KEY=VALUE..."
    return say(columns(("DESTINATION", "EXTENSION", "SETTINGS"), rows) if rows else hint)


@command.command()
def add(
    context: typer.Context,
    name: _Name,
    extension: Annotated[str, typer.Argument(metavar="EXTENSION", help="The id of the extension that reaches it.")],
    settings: Annotated[list[str] | None, typer.Argument(metavar="KEY=VALUE", help="Not secrets.")] = None,
    database: DatabaseOption = None,
) -> None:
    """Approve a destination, or change one. A run that is there under other settings makes no more moves."""
    from fateline.cli.commands.games._inspection import inspect_module
    from fateline.cli.game_host import bundled_modules
    from fateline.extensions.descriptor import ID
    from fateline.host.approvals import DESTINATIONS, installed_modules
    from fateline.host.folder import HostFolder
    from fateline.host.records import BUNDLED

    pairs, database = pairs_of(settings), database_of(context, database)
    folder = HostFolder.of(database)
    installed = installed_modules(folder)
    known = [*BUNDLED, *installed]
    if not ID.fullmatch(name):
        raise CommandError("A destination's name is a lower-case letter, and then up to 63 letters, digits and -.")
    if name in known:
        raise CommandError(f"{name} is the id of an extension. Give the destination another name.")
    if extension not in known:
        raise CommandError(f"There is no extension with the id {extension}.{did_you_mean(extension, known)}")
    if extension in installed:
        asyncio.run(inspect_module(Path(installed[extension].path), folder, lambda module: _check(module, pairs)))
    else:
        _check(next(each for each in asyncio.run(bundled_modules(database)) if each.extension.id == extension), pairs)
    with folder.editing(DESTINATIONS) as entries:
        entries[name] = {"extension": extension, "settings": pairs}
    say(f"Approved {name}. Send a player there with: fateline games run --at {name}")


@command.command()
def remove(context: typer.Context, name: _Name, database: DatabaseOption = None) -> None:
    """Withdraw approval. A run that is there makes no more moves."""
    from fateline.host.approvals import DESTINATIONS
    from fateline.host.folder import HostFolder

    with HostFolder.of(database_of(context, database)).editing(DESTINATIONS) as entries:
        if entries.pop(name, None) is None:
            raise CommandError(f"There is no destination named {name}.")
    say(f"Removed {name}.")


def _check(module: "Module", pairs: Mapping[str, str]) -> None:
    try:
        module.extension.settings.parse(dict(pairs))
    except ValueError as error:
        raise CommandError(f"{module.extension.id}: {error}") from None
