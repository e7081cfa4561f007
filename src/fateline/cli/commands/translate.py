from pathlib import Path
from typing import Annotated

import typer

from fateline.authoring.translating.catalogs import PSEUDO
from fateline.authoring.translating.updating import check_locales, update_catalogs
from fateline.cli.content import read_content
from fateline.cli.streams import command_line
from fateline.cli.support import FAULTS_FOUND, CommandError, JsonOption, complain, say, say_json
from fateline.content.translations import ENGINE
from fateline.core.locales import normal_locale


def command(
    content: Annotated[str, typer.Argument(metavar="CONTENT", help="A source file, a portable file or a folder.")],
    locales: Annotated[
        list[str] | None,
        typer.Argument(metavar="LOCALE", help="Any more content, then locales to add, such as fr or pt-BR."),
    ] = None,
    pseudo: Annotated[
        bool, typer.Option("--pseudo", help="Add the locale `pseudo`, which shows untranslated text.")
    ] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; exit with 1 unless all is translated.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Make or update a game's PO files. They go in `locales` beside it, and the report says how much is done."""
    # A folder called `fr` is no reason to read `fr` as content.
    more = [each for each in locales or () if not normal_locale(each) and Path(each).exists()]
    asked = [*(each for each in locales or () if each not in more), *([PSEUDO] if pseudo else [])]
    try:
        check_locales(asked)
    except ValueError as error:
        raise CommandError(str(error)) from None
    report, findings = update_catalogs(read_content([content, *more]), asked, write=not check)
    if not report:
        raise CommandError(f"There are no translations yet. Add one with: {command_line('translate', content, 'fr')}")
    if as_json:
        say_json({"files": report, "findings": findings})
    else:
        say("\n".join(each.described() for each in report))
    for finding in findings:
        complain(str(finding))
    if any(each.severity == "error" for each in findings):
        raise typer.Exit(FAULTS_FOUND)
    if check and any(each.translated < each.total for each in report if not Path(each.file).name.startswith(ENGINE)):
        raise typer.Exit(FAULTS_FOUND)
