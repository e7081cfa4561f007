import secrets
import time
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from fateline.cli.commands.games._input import read_script
from fateline.cli.support import FAULTS_FOUND, CommandError, DatabaseOption, JsonOption, say, say_json
from fateline.core.canonical import MAX_DOCUMENT_BYTES

_MOST_SEEDS = 1_000_000


def command(
    content: Annotated[
        list[str], typer.Argument(metavar="CONTENT", help="Source files, portable files, folders or bundled ids.")
    ],
    minds: Annotated[
        list[str] | None, typer.Option("--mind", metavar="NAME", help="Who plays. May be repeated. Default: random.")
    ] = None,
    seeds: Annotated[
        int, typer.Option(metavar="N", min=1, max=_MOST_SEEDS, help="How often each mind plays each game.")
    ] = 20,
    seed: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What the games' seeds are made from. Default: a new secret.")
    ] = None,
    unsealed: Annotated[bool, typer.Option("--unsealed", help="Let the search mind look ahead.")] = False,
    script: Annotated[Path | None, typer.Option(metavar="FILE", help="The moves of the scripted mind.")] = None,
    max_moves: Annotated[int | None, typer.Option(metavar="N", min=1, help="Stop a game after N moves.")] = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=256, help="Games at once. Default: one for each core.")
    ] = None,
    fixtures: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where the fixtures go. Default: a new folder in evaluations/.")
    ] = None,
    as_json: JsonOption = False,
    database: DatabaseOption = None,
) -> None:
    """Play minds on games over many seeds, and compare them.

    Exits with 1 if a mind failed in some game.
    """
    from fateline.agents.evaluation.report import report_of, table_of
    from fateline.agents.evaluation.running import evaluate
    from fateline.agents.evaluation.trials import Options
    from fateline.agents.workers import usable_cores
    from fateline.cli.checking import progress_line
    from fateline.cli.content import read_content, registry_of
    from fateline.host.folder import HostFolder
    from fateline.host.minds import create_mind

    campaigns = list(registry_of(read_content(list(dict.fromkeys(content)))).campaigns())
    names = list(dict.fromkeys([*(minds or ()), *["scripted"] * (script is not None)])) or ["random"]
    lines = read_script(script, MAX_DOCUMENT_BYTES) if script else None
    seed = secrets.token_hex(12) if seed is None else seed
    options = Options(seed, _empty_folder(fixtures), not unsealed, max_moves, lines)
    try:
        make_mind = partial(create_mind, folder=HostFolder.of(database))
        with progress_line("games played") as progress:
            runs = evaluate(campaigns, names, seeds, options, make_mind, workers or usable_cores(), progress)
    except ValueError as error:
        raise CommandError(str(error)) from None
    report = report_of(runs, options)
    if as_json:
        say_json(report)
    else:
        say("\n".join(table_of(report)))
    if any(run.failed for run in runs):
        raise typer.Exit(FAULTS_FOUND)


def _empty_folder(given: Path | None) -> Path:
    if given is None:
        return Path("evaluations", f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}")
    if any(given.glob("*.fixture.json")):
        raise CommandError(f"{given} holds fixtures already. Name another folder.")
    return given
