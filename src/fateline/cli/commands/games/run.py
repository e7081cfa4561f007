import asyncio
from pathlib import Path
from typing import Annotated

import typer

from fateline.cli.commands.games._input import read_script
from fateline.cli.support import FAULTS_FOUND, DatabaseOption, JsonOption

_LONGEST_SCRIPT = 48 * 1024


def command(
    game: Annotated[
        str | None,
        typer.Argument(metavar="GAME", help="A source file, a game's id, a destination, or an installed module."),
    ] = None,
    mind: Annotated[
        str | None, typer.Option(metavar="NAME", help="random (the default), search, or one of `games minds`.")
    ] = None,
    script: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Play the moves in FILE, one to a line, as the scripted mind.")
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Play at a new table, and print a link to it.")] = False,
    table: Annotated[str | None, typer.Option(metavar="ID", help="Play at a table that is already open.")] = None,
    at: Annotated[str | None, typer.Option(metavar="DESTINATION", help="Where GAME is played. Default: here.")] = None,
    player: Annotated[str | None, typer.Option(metavar="NAME", help="Default: the mind's name.")] = None,
    seed: Annotated[str | None, typer.Option(help="Repeats the game's dice and the mind's choices.")] = None,
    max_turns: Annotated[int, typer.Option(min=1, max=1_000_000, metavar="N", help="Stop after this many.")] = 1000,
    max_seconds: Annotated[
        float, typer.Option(min=0.001, max=604_800, metavar="S", help="Stop after this long.")
    ] = 3600,
    pace: Annotated[
        float | None, typer.Option(min=0, max=3600, metavar="S", help="Seconds for each turn. Default: 1 at a table.")
    ] = None,
    detach: Annotated[bool, typer.Option("--detach", help="Leave the run to `fateline serve`, and return.")] = False,
    as_json: JsonOption = False,
    database: DatabaseOption = None,
) -> None:
    """Start an automated player on a game, and print its moves. Ctrl-C stops it."""
    from fateline.cli.commands.games._running import new_run, play, resolve_game

    where, built = resolve_game(game, at, table, database)
    lines = None if script is None else read_script(script, _LONGEST_SCRIPT)
    new = new_run(
        where,
        mind=mind or ("random" if lines is None else "scripted"),
        script=lines,
        player=player,
        seed=seed,
        tableId=table,
        watch=watch,
        maxTurns=max_turns,
        maxSeconds=max_seconds,
        paceSeconds=pace,
    )
    is_file = bool(built) and Path(game or "").exists()

    if not asyncio.run(play(new, built, is_file, database, detach, as_json)):
        raise typer.Exit(FAULTS_FOUND)
