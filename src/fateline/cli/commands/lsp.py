"""`fateline lsp`: the language server."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from fateline.desk.examination import Place


def command(
    stdio: Annotated[bool, typer.Option("--stdio", help="The default, which some editors ask for.")] = True,
) -> None:
    """Help an editor with ink and YAML, over the Language Server Protocol. The editor runs this itself."""
    from fateline.cli.examining import BackgroundExaminer
    from fateline.lsp.server import serve

    raise typer.Exit(serve(BackgroundExaminer, _play_from_here))


async def _play_from_here(story: Path, target: "Place | str") -> str | None:
    from fateline.cli.play_from_here import play_from_here

    return await play_from_here(story, target)
