from typing import Annotated

import typer

from fateline.cli.support import DatabaseOption, say


def command(
    renew: Annotated[
        bool, typer.Option("--renew", help="Replace it. The runs that the old one started make no more moves.")
    ] = False,
    database: DatabaseOption = None,
) -> None:
    """Print the owner's token. The host's routes and its MCP endpoint ask for it."""
    from fateline.host.folder import HostFolder

    say(HostFolder.of(database).owner_token(renew=renew))
