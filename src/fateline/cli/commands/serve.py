"""`fateline serve`: play in the browser, alone or together."""

from typing import Annotated

import typer

from fateline.cli.support import DatabaseOption, TraceOption


def command(
    content: Annotated[
        list[str] | None,
        typer.Argument(metavar="CONTENT", help="Source files, portable files or folders. Default: bundled games."),
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free one.")] = 8765,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    origin: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="Where browsers reach this server, if not at its own address. Repeatable."),
    ] = None,
    proxy: Annotated[
        list[str] | None,
        typer.Option(metavar="ADDRESS", help="An address or network whose X-Forwarded headers are true. Repeatable."),
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Write with the author's panel, and follow edits.")] = False,
    sealed: Annotated[bool, typer.Option("--sealed", help="No looking ahead, going back or choosing seeds.")] = False,
    writes_per_second: Annotated[int, typer.Option(min=1, max=100_000, metavar="N", help="For each player.")] = 10,
    quota: Annotated[
        float,
        typer.Option(min=0.001, max=1_000_000, metavar="TIMES", help="Multiply what each guest may store by this."),
    ] = 1,
    database: DatabaseOption = None,
    trace: TraceOption = None,
    editor: Annotated[int | None, typer.Option(min=1, hidden=True)] = None,
) -> None:
    """Play in the browser, alone or together."""
    from fateline.cli.serving import ServeOptions, run

    lists = content or [], origin or [], proxy or []
    run(ServeOptions(*lists, host, port, watch, sealed, writes_per_second, database, trace, quota, editor))
